import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from derive import compile_formula

NORMAL = r"""With the standard deviation $\sigma$,
$$f(x) = \frac{1}{\sqrt{2\pi}\sigma} e^{-(x-\mu)^2/(2\sigma^2)}$$"""
LOGISTIC = r"""Let $y_i \in \{0, 1\}$ and $$\sigma(z) = \frac{1}{1+e^{-z}}$$ The loss is
$$f = -\sum_{i=1}^n \left[y_i\ln\sigma(\mathbf w^T\mathbf x_i)
+ (1-y_i)\ln(1-\sigma(\mathbf w^T\mathbf x_i))\right]$$"""
BINOMIAL = r"For $0 \le k \le n$ and $0 < p < 1$, $$f = \binom{n}{k} p^k (1-p)^{n-k}$$"
DISTANCE = r"The covariance matrix $\Sigma$ gives $$f = \mathbf x^T \Sigma^{-1} \mathbf x$$"
LIKELIHOOD = r"Let $0 < p_i < 1$. $$f = \ln\prod_{i=1}^n p_i$$"
SOFTPLUS = r"$$f(z) = \ln(1 + e^z)$$"


@pytest.mark.parametrize(
    ("note", "function"),
    [
        (NORMAL, lambda x, mu, sigma: stats.norm.pdf(x, mu, sigma)),
        (LOGISTIC, lambda w, x, y: np.logaddexp(0, (1 - 2 * y) * (x @ w)).sum()),
        (BINOMIAL, lambda n, k, p: stats.binom.pmf(k, n, p)),
        (DISTANCE, lambda x, Sigma: x @ np.linalg.solve(Sigma, x)),
        (LIKELIHOOD, lambda p, n: np.log(p[:n]).sum()),
        (SOFTPLUS, lambda z: np.logaddexp(np.float32(0), np.float32(z))),
        (r"Let $c = 2$. $$f = c x$$", lambda x: 2 * x),
        (r"Let $y \in \{-1, 1\}$ and $a < b$. $$f = y^2 |a - b|$$", lambda y, a, b: b - a),
        (r"$$\mathbf f = \operatorname{softmax}(\mathbf z)$$", lambda z: special.softmax(z)),
    ],
)
def test_a_right_function_passes(compiled, note, function):
    compiled(note, "f").assert_matches(function)


def naive_loss(w, x, y):
    p = 1 / (1 + np.exp(-x @ w))
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@pytest.mark.parametrize(
    ("note", "function", "message"),
    [
        (
            NORMAL,
            lambda x, mu, sigma: stats.norm.pdf(x, -mu, sigma),
            r"\(mu=1.0, sigma=1.0, x=1.0\)",
        ),
        (NORMAL, lambda x, mu, sigma: stats.norm.pdf(x, mu, sigma**2), r"mu=0.0, sigma=2.0, x=0.0"),
        (SOFTPLUS, lambda z: np.log(1 + np.exp(z)), r"z=1000.0\) gives inf, .* gives 1000.0"),
        (SOFTPLUS, lambda z: math.log1p(math.exp(z)), r"z=1000.0\) raises OverflowError"),
        (LOGISTIC, naive_loss, r"naive_loss\(w=\[[-\d.]+\], x=\[\[[-\d.]+\]\], y=\[\d\]\)"),
        (BINOMIAL, lambda n, k, p: special.comb(n, k) * p**k * (1 - p) ** (n - k), "n=2000"),
        (DISTANCE, lambda x, Sigma: x @ (x / np.diag(Sigma)), r"Sigma=\[\[.*\], \[.*\]\], x="),
        (LIKELIHOOD, lambda p: np.log(np.prod(p)), "gives -inf"),
        (r"Let $x \ge 0$. $$f = x^2$$", lambda x: np.exp(np.log(x)) ** 3 / x, r"x=0.0\) gives nan"),
        (r"$$f = 10^{-30} m x$$", lambda m, x: 2e-30 * m * x, r"m=1.0, x=1.0"),
        (r"$$\mathbf f = 2 \mathbf x$$", lambda x: 2 * x[0], r"has shape \(\) instead of \(2,\)"),
    ],
)
def test_a_fault_is_shown_at_a_simple_input(compiled, note, function, message):
    with pytest.raises(AssertionError, match=message):
        compiled(note, "f").assert_matches(function)


def test_other_keywords_are_named(compiled):
    with pytest.raises(TypeError, match="must take the keywords mu, sigma, x"):
        compiled(NORMAL, "f").assert_matches(lambda x, mean, scale: 0)


def test_a_sympy_formula_can_test_after_it_is_pickled():
    s = sp.Symbol("s", positive=True)
    f = pickle.loads(pickle.dumps(compile_formula(sp.sqrt(s), "f")))
    f.assert_matches(lambda s: math.sqrt(s))
    with pytest.raises(AssertionError):
        f.assert_matches(lambda s: s)
