"""A known inequality may bound a part of a row, and be named beside it."""

import pytest

from derive import Verdict, check_text

CONFIRMED = (Verdict.PROVED, Verdict.TESTED)
TAIL = r"Let $X$ be random, $t > 0$ and $a > 0$. $$%s \quad \text{(%s)}$$"
MASS, MEAN = r"P(e^{tX} \ge e^{ta})", r"\frac{E[e^{tX}]}{e^{ta}}"
POSTERIOR = r"""Let $a > 0$ and $0 < t < 1$. The posterior is
$$p(t \mid D) \propto t^a (1 - t) \propto \mathrm{Beta}(t \mid a + 1, 2)$$
and so
$$%s$$"""


def last(text):
    return check_text(text).steps[-1].verdict


@pytest.mark.parametrize(
    "row", [rf"{MASS} \le {MEAN}", rf"2 {MASS} + 1 \le 2 {MEAN} + 1", rf"1 - {MASS} \ge 1 - {MEAN}"]
)
def test_a_law_bounds_what_rises_or_falls_with_its_part(row):
    assert last(TAIL % (row, "by Markov's inequality")) in CONFIRMED


@pytest.mark.parametrize(
    "row",
    [
        rf"1 - {MASS} \le 1 - {MEAN}",
        rf"c {MASS} \le c {MEAN}",
        rf"2 {MASS} \le {MEAN}",
        rf"({MASS} - 1)^2 \le ({MEAN} - 1)^2",
    ],
)
def test_it_confirms_no_other_bound(row):
    assert last(TAIL % (row, "by Markov's inequality")) not in CONFIRMED


def test_a_density_equals_only_the_one_that_it_is_proportional_to():
    assert last(POSTERIOR % r"p(t \mid D) = \mathrm{Beta}(t \mid a + 1, 2)") in CONFIRMED
    assert last(POSTERIOR % r"p(t \mid D) = \mathrm{Beta}(t \mid a, 2)") not in CONFIRMED
