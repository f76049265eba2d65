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
        (
            r"$$z = \frac{m v^2 + 2 m u v}{2} = \frac{v^2 + 2 u v}{2}$$",
            r"= m \frac{v^2 + 2 u v}{2}",
        ),
        (
            r"$$\frac n\lambda - \sum_{i=1}^n x_i = 0$$"
            r" So $$\hat\lambda = \frac1n \sum_{i=1}^n x_i$$",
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
    note = (
        r"Factoring gives $$(2x - y)(x + 3y) = 0$$ So $$2x - y = 0 \quad\text{or}\quad x + 3y = 0$$"
    )
    report = check_text(note)
    assert report.ok
    assert not report.warnings


@pytest.mark.parametrize(
    ("row", "unless", "given"),
    [
        ("$$v = p q + p^2 + c = p + c$$", "q = 1 − p", "q = 1 - p"),
        (
            "Let $A$ and $B$ be square matrices. $$C = (A + B)^2 = A^2 + 2AB + B^2$$",
            "A and B commute",
            "A B = B A",
        ),
    ],
)
def test_a_doubt_says_what_would_clear_it_and_gives_the_comment(monkeypatch, row, unless, given):
    monkeypatch.setitem(shipped().thresholds, "wrong", 1.0)
    monkeypatch.setitem(shipped().thresholds, "doubt", 0.0)
    (doubt,) = doubts(row)
    assert doubt.message.startswith(f"unless {unless}, ")
    assert doubt.comment == f"<!-- derive: verify given ${given}$ -->"
    assert not doubts(row.replace("$$", f"\n\n{doubt.comment}\n$$", 1))


def test_doubts_with_one_cause_are_reported_once():
    rows = (rf"$$s_{n} = \sum_{{i=1}}^{n} g(w_j)$$" for n in "ab")
    (doubt,) = doubts("\n\n".join(rows))
    assert doubt.message.endswith("; likewise on line 3")


@pytest.mark.parametrize("lead_in", ["", "We have", "Therefore"])
def test_an_equation_to_solve_is_not_even_doubted(lead_in):
    report = check_text(f"{lead_in} $$3a + 5 = a + 11$$")
    assert report.ok
    assert not report.warnings
