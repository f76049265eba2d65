import math

import numpy as np
import pytest
from scipy import special, stats

from derive import Derivation, compile_formula

ORBIT = r"$$f = \frac{a(1 - e^2)}{1 + e x}$$"


@pytest.mark.parametrize(
    "words",
    [
        "The eccentricity $e$ fixes the distance",
        "An orbit with eccentricity $e$ has",
        "Let $e$ be the eccentricity, and",
        "Here $e$ denotes the eccentricity:",
        r"For $0 \le e < 1$ we have",
        "We call the eccentricity $e$, and",
    ],
)
def test_e_is_what_the_page_says(compiled, words):
    assert compiled(words + ORBIT, "f")(a=2, e=0.5, x=1) == 1


@pytest.mark.parametrize(
    "note",
    [
        r"With inflation $\pi$, the nominal rate is $$i = r + \pi$$",
        r"Inflation $\pi$ raises the nominal rate to $$i = r + \pi$$",
        r"The nominal rate is $$i = r + \pi$$ where $\pi$ is the rate of inflation.",
        r"With inflation $\pi$, $$i = r + 2\pi - \pi + \cos(2\pi) - 1$$",
    ],
)
def test_pi_is_what_the_page_says(compiled, note):
    assert compiled(note, "i")(r=1, pi=-3) == -2


@pytest.mark.parametrize(
    "note",
    [
        r"With Euler's number $e$ and the constant $\pi$, let $$f = \pi e x$$",
        r"Multiplying by $\pi$ and using $e$ gives $$f = \pi e x$$",
        r"Let $$f = \pi e x$$ where $e$ is the base of the natural logarithm.",
        "Let $$f = \\pi e x$$\n# Prices\nWe turn to inflation $\\pi$.",
    ],
)
def test_the_constants_are_otherwise_kept_and_listed(compiled, note):
    f = compiled(note, "f")
    assert f(x=1) == pytest.approx(math.pi * math.e)
    assert "π is the constant" in f.source and "e is the constant" in f.source


@pytest.mark.parametrize(
    ("note", "arguments", "value"),
    [
        (r"With $\theta$ in degrees, $$f = \sin\theta$$", {"theta": 30}, 0.5),
        (r"$$f = \cos(2\theta)$$ where $\theta$ is measured in degrees.", {"theta": 30}, 0.5),
        (
            r"The angle $\theta$ (in degrees) gives $$f = \tan(\theta + 15^\circ)$$",
            {"theta": 30},
            1,
        ),
        (r"With $\theta$ in degrees, $$f = \sin(90 - \theta) + \theta$$", {"theta": 60}, 60.5),
        (r"With $\theta$ in degrees, $$f = \sin(\pi\theta/180)$$", {"theta": 30}, 0.5),
        (r"With $\theta$ in degrees, $$f = 90^\circ - \theta$$", {"theta": 30}, 60),
        (r"With $\theta$ in degrees, let $$a = 2\theta$$ and $$f = \cos a$$", {"theta": 30}, 0.5),
        (r"With $\theta$ in degrees, let $\theta = 30$ and $$f = x \sin\theta$$", {"x": 2}, 1),
        (r"With $\theta$ in degrees, let $\theta = 30^\circ$ and $$f = x\sin\theta$$", {"x": 2}, 1),
        (r"With $f$ in degrees, $$f = \arctan(y/x)$$", {"x": 1, "y": 1}, 45),
        (r"With $a$ in degrees, let $$a = \arctan y$$ and $$f = \tan a$$", {"y": 2}, 2),
        (r"All angles are in degrees. $$f = \sin a + \cos b$$", {"a": 30, "b": 60}, 1),
        (
            r"With $a$ in degrees and $b$ in radians, $$f = \sin(a + b)$$",
            {"a": 90, "b": math.pi},
            -1,
        ),
        (r"With $p$ in degrees, $$f = \cos(w t + p)$$", {"w": math.pi, "t": 1, "p": 60}, -0.5),
        (r"With $t$ in degrees, $$f = \frac{d}{dt} \sin t$$", {"t": 0}, math.pi / 180),
        (r"The angle in degrees is $\theta$. $$f = \sin\theta$$", {"theta": 30}, 0.5),
        (r"$$f = \sin x^\circ$$", {"x_circ": 30}, 0.5),
        (r"With $\theta$ in radians, $$f = \sin\theta$$", {"theta": 1}, math.sin(1)),
        (r"With $T$ in degrees Celsius, $$f = \sin T$$", {"T": 1}, math.sin(1)),
    ],
)
def test_angles_are_in_the_unit_that_the_page_says(compiled, note, arguments, value):
    assert compiled(note, "f")(**arguments) == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "arguments", "value"),
    [
        (r"|\sigma| + 1", {"sigma": -3}, 4),
        (r"\sqrt{\sigma^2}", {"sigma": -3}, 3),
        (r"\ln \sigma^2", {"sigma": -3}, math.log(9)),
        (r"\max(\sigma_1, 0)", {"sigma_1": -3}, 0),
        (r"|\pi_k| + \operatorname{sgn}(\pi_k)", {"pi_k": -3}, 2),
        (
            r"\mathbf{a}^T \Lambda^T \mathbf{b}",
            {"Lambda": [[0, 1], [2, 0]], "a": [1, 0], "b": [0, 1]},
            2,
        ),
    ],
)
def test_a_convention_simplifies_nothing(compiled, formula, arguments, value):
    assert compiled(f"$$f = {formula}$$", "f")(**arguments) == pytest.approx(value)


def test_nor_does_it_in_a_derivation():
    assert compile_formula(Derivation("Size").start(r"f = |\sigma| + 1"))(sigma=-3) == 4


@pytest.mark.parametrize(
    ("formula", "arguments", "value"),
    [
        (r"\sqrt[3]{x}", {"x": [-8, 0, 27]}, [-2, 0, 3]),
        (r"x \sqrt[3]{-8}", {"x": 1}, -2),
        (r"x^{2/3} + x^{-1/5}", {"x": -1}, 0),
        (r"\sqrt[n]{x}", {"x": -32, "n": [5, 2]}, [-2, math.nan]),
        (r"\frac{d}{dx} \sqrt[3]{x}", {"x": -8}, 1 / 12),
        (r"\sqrt[4]{x} + x^{0.2}", {"x": -1}, math.nan),
    ],
)
def test_odd_roots_are_real(compiled, formula, arguments, value):
    np.testing.assert_allclose(compiled(f"$$f = {formula}$$", "f")(**arguments), value)


POISSON = r"\frac{\lambda^k e^{-\lambda}}{k!}"
BINOMIAL = r"\binom{n}{k} p^k (1-p)^{n-k}"
NORMAL = r"\frac{1}{\sqrt{2\pi}\sigma} e^{-x_i^2/(2\sigma^2)}"
X = np.linspace(-3, 3, 2000)


@pytest.mark.parametrize(
    ("formula", "arguments", "value"),
    [
        (POISSON, {"lambda_": [200, 0, 0], "k": [200, 0, 2]}, [stats.poisson.pmf(200, 200), 1, 0]),
        (POISSON, {"lambda_": -2, "k": 3}, -8 * math.exp(2) / 6),
        (rf"\ln{POISSON}", {"lambda_": 1, "k": 500}, stats.poisson.logpmf(500, 1)),
        (BINOMIAL, {"n": 2000, "k": 1000, "p": 0.5}, stats.binom.pmf(1000, 2000, 0.5)),
        (BINOMIAL, {"n": 3, "k": [0, 3, 4], "p": [0, 1, 0.5]}, [1, 1, 0]),
        (r"\binom{2000}{1000} p^{1000} (1-p)^{1000}", {"p": 0.5}, stats.binom.pmf(1000, 2000, 0.5)),
        (
            rf"\sum_{{k=0}}^m {BINOMIAL}",
            {"n": 2000, "m": 990, "p": 0.5},
            stats.binom.cdf(990, 2000, 0.5),
        ),
        (
            r"\frac{b^a x^{a-1} e^{-b x}}{\Gamma(a)}",
            {"a": 500, "b": 50, "x": 10},
            stats.gamma.pdf(10, 500, scale=0.02),
        ),
        (r"\frac{x^n}{c^n + x^n}", {"x": 100, "c": 100, "n": 400}, 0.5),
        (r"\frac{e^x - e^{-x}}{e^x + e^{-x}}", {"x": [-1000, 1000]}, [-1, 1]),
        (r"\frac{n^n}{n! e^n}", {"n": 1000}, stats.poisson.pmf(1000, 1000)),
        (rf"\ln\prod_{{i=1}}^n {NORMAL}", {"x": X, "sigma": 1}, stats.norm.logpdf(X).sum()),
        (r"\ln\sum_{k=1}^K \pi_k e^{-a_k}", {"pi": [0, 2, -1], "a": [0, 900, 900]}, -900),
        (r"\ln(p e^a + q e^b)", {"p": 3, "q": -2, "a": 900, "b": 900}, 900),
        (r"\ln\Phi(z)", {"z": -50}, special.log_ndtr(-50)),
    ],
)
def test_steep_factors_meet_as_logarithms(compiled, formula, arguments, value):
    np.testing.assert_allclose(compiled(f"$$f = {formula}$$", "f")(**arguments), value, rtol=1e-10)
