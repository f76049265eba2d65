"""The model-labelled notes in cases/, and the two reference notes."""

import json
from pathlib import Path

import pytest

from derive import Verdict, check

CASES = Path(__file__).with_name("cases")
LABELS = {
    listing.with_name(name): labels
    for listing in sorted(CASES.glob("*/expected.json"))
    for name, labels in json.loads(listing.read_text()).items()
}


def verdicts_on(steps, line):
    return {step.verdict for step in steps if step.line <= line <= step.end_line}


@pytest.mark.parametrize("note", LABELS, ids=lambda note: note.name)
def test_slips_are_caught_and_valid_steps_confirmed(note):
    steps = check(note, cache=False).steps
    assert [step.line for step in steps if step.verdict is Verdict.WRONG] == LABELS[note]["wrong"]
    for line in LABELS[note]["holds"]:
        assert verdicts_on(steps, line) - {Verdict.GIVEN} in (
            {Verdict.PROVED},
            {Verdict.TESTED},
            {Verdict.PROVED, Verdict.TESTED},
        )


def test_the_wiki_has_one_slip_and_nine_proved_steps_after_it(shared):
    report = check(shared / "reference/univariate-wiki.txt", cache=False)
    (slip,) = report.wrong
    assert (slip.line, slip.end_line) == (18, 20)
    assert r"P(c_1)\sigma_2 e^" in slip.fix
    assert r"P(c_2)\sigma_1 e^" in slip.fix
    assert all(len(value) <= 3 for value in slip.counterexample.values())
    proved = {step.line: step for step in report.steps if step.verdict is Verdict.PROVED}
    assert [line for line in proved if line > 20] == [22, 26, 30, 34, 38, 42, 46, 56, 59]
    assert "a ≠ 0" in proved[59].conditions
    assert [(warning.line, warning.code) for warning in report.warnings] == [(59, "round-brackets")]


def test_the_quadratic_expansion_is_proved_for_a_symmetric_covariance(shared):
    report = check(shared / "reference/quadratic-classifier.txt", cache=False)
    (expansion,) = (step for step in report.steps if step.line == 19)
    assert expansion.verdict is Verdict.PROVED
    assert any("symmetric" in condition for condition in expansion.conditions)
    assert not report.wrong
