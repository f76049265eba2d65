"""A slip put into a sound row is caught on that row alone, and never passes."""

import re
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import Verdict, check_text

NOTES = files("derive.deriving.catalog") / "notes"
SLIPS = [
    (r"(?<=[\w})] )\+(?= )|(?<=[})])\+", "-"),
    (r"(?<=[\w})] )-(?= )|(?<=[})=])-", "+"),
    (r"(?<![_^{\d])2(?![}])", "3"),
    (r"\^2", ""),
    (r"(?<=mu_)1|(?<=sigma_)1", "2"),
    (r"\^\{-1\}", ""),
    (r"\\frac\{1\}\{2\}", ""),
]


def planted(text, start):
    """The text with one slip in the maths after `start`, and the line that it is on."""
    for display in re.finditer(r"\$\$.*?\$\$", text, re.DOTALL):
        for pattern, slip in SLIPS if display.start() > start else ():
            for match in re.compile(pattern).finditer(text, *display.span()):
                line = text.count("\n", 0, match.start()) + 1
                yield text[: match.start()] + slip + text[match.end() :], line


def sound_notes():
    univariate = (NOTES / "univariate.md").read_text(encoding="utf-8")
    (slip,) = check_text(univariate).wrong
    for edit in sorted(slip.edits, key=lambda edit: -edit.span.start):
        univariate = univariate[: edit.span.start] + edit.text + univariate[edit.span.end :]
    quadratic = (NOTES / "quadratic.md").read_text(encoding="utf-8")
    expansion = next(s for s in check_text(quadratic).steps if s.code == "identity")
    for text, first in ((univariate, slip), (quadratic, expansion)):
        yield text, text.rindex("$$", 0, first.span.start) - 1


@pytest.fixture(scope="module")
def slips():
    return [list(planted(text, start)) for text, start in sound_notes()]


@settings(max_examples=30)
@given(st.data())
def test_a_slip_in_the_reference_formulas_is_caught_on_its_row(slips, data):
    text, line = data.draw(st.sampled_from(slips).flatmap(st.sampled_from))
    wrong = check_text(text).wrong
    assert [step.line <= line <= step.end_line for step in wrong] == [True]


@given(st.lists(st.integers(1, 9), min_size=4, max_size=4), st.integers(0, 2), st.integers(1, 5))
def test_a_wrong_coefficient_never_passes(numbers, place, error):
    a, b, c, d = numbers
    right = [a * c, a * d + b * c, b * d]
    slipped = [value + error * (at == place) for at, value in enumerate(right)]
    for (p, q, r), verdict in ((right, Verdict.PROVED), (slipped, Verdict.WRONG)):
        note = f"$$f = ({a}s + {b}t)({c}s + {d}t) = {p}s^2 + {q}st + {r}t^2$$"
        assert check_text(note).steps[-1].verdict is verdict
