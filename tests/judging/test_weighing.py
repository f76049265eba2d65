"""What the model makes of a suspect, and what a finding says."""

import logging
import math

import pytest

from derive import Verdict, check_text
from derive.judging.model import SUSPECTS, described, shipped
from tests.judging.test_marked_notes import NOTES
from tests.judging.verdicts import MARK

SLIP = "$$y = (a + b)^2 = a^2 - 2ab + b^2$$"


def doubts(note):
    return [each for each in check_text(note).warnings if each.is_doubt]


def test_every_feature_has_a_weight_with_the_sign_of_its_prior():
    weights = shipped().slip
    assert set(weights) == {"intercept", *described()}
    assert all(weights[name] * own["prior"] >= 0 for name, own in described().items())


def test_every_feature_that_is_measured_is_described(caplog):
    with caplog.at_level(logging.DEBUG, SUSPECTS.name):
        for note in list(NOTES.values())[::6]:
            check_text(MARK.sub("", note))
    found = [vars(each).get("features") or each.finding.features for each in caplog.records]
    measured = {name for features in found for name in features}
    assert len(measured) > 30
    assert measured <= set(described())


def test_the_features_of_a_finding_add_up_to_its_chance():
    (step,) = check_text(SLIP).wrong
    odds = math.exp(shipped().slip["intercept"] + sum(part for _, part in step.features))
    assert step.chance == pytest.approx(odds / (1 + odds), abs=0.01)
    assert "a sign mends it" in dict(step.features) or "one small edit mends it" in dict(
        step.features
    )


def test_a_failure_that_repeats_is_less_likely_a_slip():
    row = "$$y_{n} = (a + b)^2 + {n} = a^2 + b^2 + {n}$$\n\n"
    alone, repeated = (
        check_text("".join(row.format(n=n) for n in range(1, count + 1))) for count in (1, 6)
    )
    chances = [each.chance or 0 for each in (*repeated.steps, *repeated.warnings)]
    assert max(chances) < alone.wrong[0].chance


def test_a_row_that_is_not_reported_leaves_no_slip_behind():
    note = "Working modulo 2, $$y = (a + b)^2 = a^2 + b^2 = b^2 + a^2 = (b + a)^2$$"
    steps = check_text(note).steps
    assert [step.verdict for step in steps][1::2] == [Verdict.UNCHECKED, Verdict.UNCHECKED]
    assert not any(step.inherits for step in steps)


@pytest.mark.parametrize(
    ("note", "fix"),
    [
        ("$$v = (2-5)^2 + (10-5)^2 = 9 + 16$$", "= 9 + 25"),
        ("$$z = (a + 2b)^3 = a^3 + 6a^2b + 9ab^2 + 8b^3$$", "= a^3 + 6a^2b + 12ab^2 + 8b^3"),
        (r"Then $$P = \frac{0.95 \times 0.01}{0.059} \approx 0.181$$", r"\approx 0.161"),
        ("$$z = (a + b)^2 + c^2 = a^2 + 2 a d + b^2 + c^2$$", "= a^2 + 2 a b + b^2 + c^2"),
        (r"$$z = m g (h + k)^2 = m (h^2 + 2hk + k^2)$$", "= g m (h^2 + 2hk + k^2)"),
        (
            r"$$\frac n\lambda - \sum_{i=1}^n x_i = 0$$ So $$\hat\lambda = \frac1n \sum_{i=1}^n x_i$$",
            r"\hat\lambda = \frac{n}{\sum_{i=1}^n x_i}",
        ),
    ],
)
def test_the_fix_is_the_one_that_the_author_would_make(note, fix):
    report = check_text(note)
    assert [each.fix for each in (*report.wrong, *report.warnings)] == [fix]


def test_decimals_are_answered_in_decimals():
    (step,) = check_text(r"$$P = \frac{0.95 \times 0.01}{0.059} \approx 0.181$$").wrong
    assert step.evaluation == "the left side is 0.16102 and the right side is 0.181"


def test_a_derivative_set_to_zero_is_held_to_its_objective():
    note = r"$$\ell = n\ln\mu - \mu s$$ Differentiate with respect to $\mu$ and set to zero: $$%s$$"
    assert check_text(note % r"\frac n\mu - s = 0").steps[-1].verdict is Verdict.PROVED
    assert check_text(note % r"\frac n\mu + s = 0").steps[-1].verdict is Verdict.WRONG


def test_each_factor_of_a_product_may_be_the_one_that_is_zero():
    note = "Factoring gives $$(2x - y)(x + 3y) = 0$$ So, either $2x - y = 0$ or $x + 3y = 0$."
    assert [step.verdict for step in check_text(note).steps][1:] == [Verdict.PROVED] * 2
