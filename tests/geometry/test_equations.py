import re
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from derive.deriving.catalog.quadratic import results
from derive.geometry import quadrics
from derive.geometry.api import boundaries
from derive.maths.algebra import build
from generated import quadratic, univariate

TEXTBOOK = [[3, 6], [3, -2]], [[["0.5", 0], [0, 2]], [[2, 0], [0, 2]]]
means = st.fractions(-5, 5, max_denominator=4)
scales = st.fractions(F(1, 4), 4, max_denominator=4)


def left_side(latex, x):
    """Our own output, read without the code that wrote it."""
    text = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"(\1/\2)", latex.removesuffix(" = 0"))
    text = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", text)
    text = re.sub(r"\\ln (\S+)", r"log(\1)", text)
    text = re.sub(r"x_\{?(\d+)\}?", r"x[\1-1]", text).replace("^", "**")
    text = re.sub(r"(?<=[\d)\]]) (?=[xl])", "*", text)
    return eval(text, {"x": x, "log": np.log})


def test_the_textbook_example():
    (boundary,) = boundaries(*TEXTBOOK)
    assert boundary.rounded == "x₂ = 0.1875 x₁² − 1.125 x₁ + 3.514213"
    assert boundary.equation == (
        r"-\frac{3}{4} x_1^2 + \frac{9}{2} x_1 + 4 x_2 - \frac{59}{4} + \ln 2 = 0"
    )
    assert boundary.exact


@given(st.sampled_from([2, 3, 11]), st.integers(0, 10**6), st.booleans())
def test_the_left_side_is_the_difference_of_the_kernels_discriminants(size, seed, as_floats):
    random = np.random.default_rng(seed)
    roots = random.integers(-2, 3, (2, size, size))
    covariances = roots @ roots.mT + np.eye(size, dtype=int)
    parameters = random.integers(-4, 5, (2, size)), covariances, random.integers(1, 5, 2)
    if as_floats:
        parameters = [part / 7 for part in parameters]
    x = random.normal(size=size)
    first, second = quadratic.discriminants(quadratic.prepare(*parameters), x)
    (boundary,) = boundaries(*parameters)
    assert left_side(boundary.equation, x) == pytest.approx(first - second, abs=1e-9)
    assert not (as_floats and boundary.exact)


def test_the_equation_follows_the_derivation(monkeypatch):
    derived = results()
    doubled = replace(derived, w=build.multiply(build.TWO, derived.w))
    monkeypatch.setattr(quadrics, "_derived", lambda: doubled)
    assert "+ 9 x_1 + 8 x_2" in boundaries(*TEXTBOOK)[0].equation


def test_classes_far_from_the_origin_get_more_digits():
    found = boundaries([10**9, 10**9 + 1], [1, 1])
    assert found[0].rounded == "x = 1000000000.5"
    assert "x < 1000000000.5" in str(found)


@given(means, scales, means, scales, scales)
def test_two_classes_on_a_line_agree_with_the_univariate_kernels(mu1, s1, mu2, s2, prior):
    found = boundaries([mu1, mu2], [s1**2, s2**2], [1, prior])
    parameters = [float(value) for value in (mu1, s1, mu2, s2, 1, prior)]
    if len(found.intervals) > 1:
        roots = [root for root in univariate.boundaries(*parameters) if np.isfinite(root)]
        assert [interval.low for interval in found.intervals[1:]] == pytest.approx(roots, abs=1e-9)
    for low, high, winner in found.intervals:
        ends = np.clip([low, high], -1e6, 1e6)
        odds = univariate.log_odds(ends @ [0.37, 0.63], *parameters)
        assert (odds >= 0) == (winner == 0)


@given(st.lists(st.tuples(means, scales, scales), min_size=2, max_size=5))
def test_the_bayes_error_agrees_with_quadrature(classes):
    mu, sigma, prior = np.array(classes, object).T
    found = boundaries(mu, sigma**2, prior)
    mu, sigma, prior = np.array(classes, float).T[..., None]
    x = np.linspace(-35, 35, 20_001)
    weighted = prior / prior.sum() * stats.norm.pdf(x, mu, sigma)
    error = 1 - integrate.trapezoid(weighted.max(axis=0), x)
    assert found.bayes_error == pytest.approx(error, abs=1e-5)
    lows, highs, winners = zip(*found.intervals, strict=True)
    assert (lows[0], lows[1:], highs[-1]) == (-np.inf, highs[:-1], np.inf)
    assert np.diff(winners).all()


def test_a_tiny_bayes_error_keeps_its_digits():
    assert boundaries([0, 60], [1, 1]).bayes_error == pytest.approx(stats.norm.sf(30), 1e-12, 0)


def test_a_class_that_only_ties_gets_no_interval():
    assert boundaries([0, 0], [1, 4], [1, 2]).intervals == ((-np.inf, np.inf, 1),)
    three_way = boundaries([-1, 1, 1], [1, 1, "1/4"], [2, 2, "1e-9"])
    assert three_way.intervals == ((-np.inf, 0, 0), (0, np.inf, 1))
    # All three weighted densities are equal at 0, and the third is the least on one side.
    meeting = boundaries([-1, 1, 2], [1, 1, 4], [1, 1, 2])
    assert [interval.winner for interval in meeting.intervals] == [2, 0, 1, 2]
    assert meeting.intervals[1].high == 0
