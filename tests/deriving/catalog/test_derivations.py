"""The derived results, against SciPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from derive.deriving import catalog
from derive.deriving.catalog import gaussian, quadratic, univariate
from derive.maths.algebra import build
from derive.maths.algebra.bridge import to_sympy
from derive.maths.algebra.printing import plain

X, MEANS = np.array([0.3, -1.2, 2.0]), np.array([[1.0, 0.5, -1.0], [-2.0, 0.0, 1.5]])
COVARIANCE = np.array([[2.0, 0.3, 0.1], [0.3, 1.0, -0.2], [0.1, -0.2, 0.5]])
LINE = {"mu_1": -1.0, "sigma_1": 0.7, "P(c_1)": 0.3, "mu_2": 2.0, "sigma_2": 1.9, "P(c_2)": 0.7}


def evaluate(derivation, label, values, term=None):
    row = derivation[label]
    expression = to_sympy(row.value(row.right if term is None else term), derivation.assumptions)
    symbols = sorted(expression.free_symbols | {sp.Symbol("d", real=True)}, key=str)
    arguments = [np.array((values | {"d": 3})[str(symbol)]) for symbol in symbols]
    arguments = [value[:, None] if value.ndim == 1 else value for value in arguments]
    return sp.lambdify(
        symbols, expression, [{"Trace": np.trace, "Determinant": np.linalg.det}, "scipy"]
    )(*arguments)


def joint(x, index):
    mean, sigma, prior = (LINE[name] for name in (f"mu_{index}", f"sigma_{index}", f"P(c_{index})"))
    return prior * stats.norm.pdf(x, mean, sigma)


def roots():
    derived = univariate.derivation()
    signs = (build.MINUS_ONE, build.ONE)
    both = (build.substitute(derived["roots"].right, {build.PLUS_MINUS: sign}) for sign in signs)
    return sorted(evaluate(derived, "roots", LINE, root) for root in both)


def test_the_classes_tie_at_both_roots():
    lower, upper = roots()
    assert lower < upper
    for root in (lower, upper):
        assert joint(root, 1) == pytest.approx(joint(root, 2))


def test_the_threshold_is_where_equal_variances_tie():
    threshold = evaluate(univariate.derivation(), "threshold", LINE | {"sigma": 1.3})
    densities = stats.norm.pdf(threshold, [-1.0, 2.0], 1.3)
    assert 0.3 * densities[0] == pytest.approx(0.7 * densities[1])


def test_the_discriminant_is_negative_where_one_class_wins_everywhere():
    assert evaluate(univariate.derivation(), "discriminant", LINE) > 0
    assert evaluate(univariate.derivation(), "discriminant", LINE | {"P(c_1)": 1e-3}) < 0


def test_the_bayes_error_is_the_integral_of_the_smaller_joint_density():
    lower, upper = roots()
    error = evaluate(catalog.load("bayes-error"), "two points", LINE | {"r": lower, "s": upper})
    smaller = integrate.quad(lambda x: min(joint(x, 1), joint(x, 2)), -20, 20, points=roots())[0]
    assert error == pytest.approx(smaller)


def test_the_quadratic_discriminant_drops_only_the_constant():
    values = {"x": X, "mu_i": MEANS[0], "Sigma_i": COVARIANCE, "p(omega_i)": 0.3}
    expected = stats.multivariate_normal.logpdf(X, MEANS[0], COVARIANCE) + np.log(0.3)
    score = evaluate(quadratic.derivation(), "weights", values)
    assert score == pytest.approx(expected + 1.5 * np.log(2 * np.pi))


@pytest.mark.parametrize(
    ("name", "covariance"), [("linear", COVARIANCE), ("nearest-mean", 1.3**2 * np.eye(3))]
)
def test_linear_scores_differ_by_the_log_odds(name, covariance):
    shared = {"x": X, "Sigma": covariance, "sigma": 1.3}
    gaps = [
        evaluate(catalog.load(name), "weights", shared | {"mu_i": mean, "p(omega_i)": prior})
        - np.log(prior * stats.multivariate_normal.pdf(X, mean, covariance))
        for mean, prior in zip(MEANS, (0.3, 0.7), strict=True)
    ]
    assert gaps[0] == pytest.approx(gaps[1])


def test_the_posterior_is_the_logistic_of_the_linear_score():
    values = {"x": X, "mu_1": MEANS[0], "mu_2": MEANS[1], "Sigma": COVARIANCE}
    values |= {"p(omega_1)": 0.3, "p(omega_2)": 0.7}
    joints = [stats.multivariate_normal.pdf(X, mean, COVARIANCE) for mean in MEANS]
    joints = np.array(joints) * [0.3, 0.7]
    score = evaluate(catalog.load("logistic"), "weights", values)
    assert special.expit(score) == pytest.approx(joints[0] / joints.sum())


def test_naive_bayes_has_one_term_for_each_feature():
    assert plain(catalog.load("naive-bayes")["discriminant"].right) == (
        "−½∑ₖ₌₁^d (1/σᵢₖ²)(xₖ − μᵢₖ)² − ∑ₖ₌₁^d ln(σᵢₖ) + ln(p(ωᵢ))"
    )


def test_the_results_follow_the_starting_density():
    def wider(x, mean, covariance):
        return gaussian.multivariate_density(x, mean, build.multiply(build.TWO, covariance))

    def shifted(x, mean, sigma):
        return gaussian.univariate_density(x, build.add(mean, build.ONE), sigma)

    assert quadratic.results(wider).W != quadratic.results().W
    assert univariate.results(shifted).b != univariate.results().b
    assert univariate.results(shifted).a == univariate.results().a


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="univariate, quadratic"):
        catalog.load("cubic")
