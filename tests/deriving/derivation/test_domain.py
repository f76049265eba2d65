"""A root counts only where every row that led to it has a value."""

import pytest

from derive import Derivation, StepError
from derive.maths.algebra.printing import plain

POLE = r"\frac{x^2}{x-2} = \frac{4}{x-2}"


def start(formula, assume=(), variable="x"):
    return Derivation(assume=assume).start(formula, variable=variable)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (lambda: start("x^2/(x-2) = 4/(x-2)"), "x = −2"),
        (lambda: start(POLE).cancel(), "x = −2"),
        (lambda: start(POLE, variable=None).cancel().scale(3), "x = −2"),
        (lambda: start(POLE).then("x^2 = 4"), "x = −2"),
        (lambda: start(POLE).cancel().label("a").start("y").resume("a"), "x = −2"),
        (lambda: start(r"x^2 - 2 \ln x").differentiate("x").set_to_zero(), "x = 1"),
        (lambda: start(r"\frac{x^3 - x^2}{x}").expand().set_to_zero(), "x = 1"),
        (lambda: start("x^2 + x = 6", ["$x > 0$"]), "x = 2"),
        (lambda: start("x^2 - 4 x + 3 = 0", ["$x < 2$"]), "x = 1"),
        (lambda: start("(x - a) e^{x} = 0"), "x = a"),
    ],
)
def test_only_roots_in_the_domain_are_kept(page, expected):
    row = page().solve("x").last
    assert repr(row) == expected and not row.provided


@pytest.mark.parametrize(
    "page",
    [
        lambda: start(r"\frac{x}{x-2} = \frac{2}{x-2}"),
        lambda: start(r"\frac{x}{x-a} = \frac{a}{x-a}"),
        lambda: start(r"\sqrt{x} + x + 4 = \sqrt{x}"),
        lambda: start("x + 1 = 0", ["$x > 0$"]),
    ],
)
def test_an_equation_whose_only_root_is_excluded_has_no_solution(page):
    with pytest.raises(StepError, match="no solution"):
        page().solve("x")


def test_a_condition_that_the_root_does_not_settle_is_stated():
    row = start(r"\frac{x}{x-a} = \frac{b}{x-a}").cancel().scale(2).solve().last
    assert list(map(plain, row.provided)) == ["x − a ≠ 0"]


@pytest.mark.parametrize("row", [r"x = \pm 2", "x = 2"])
def test_a_stated_row_cannot_bring_the_pole_back(row):
    with pytest.raises(StepError):
        start(POLE).cancel().then(row)
