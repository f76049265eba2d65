"""A fault of ours while reading one row costs that row only."""

import pytest

from derive import check_text
from derive.reading.notation import derivatives, runs, survey

NOTE = "$$(a+1)^2 = a^2 + 2a + 1$$\n\nAnd\n\n$$\\frac{q}{2} = 3$$\n\nAlso\n\n$$2 + 2 = 5$$\n"


def failing_on_q(original, error, text_of):
    def broken(*arguments):
        if "q" in text_of(*arguments):
            raise error
        return original(*arguments)

    return broken


@pytest.mark.parametrize("error", [KeyError("lost"), RecursionError()])
@pytest.mark.parametrize(
    ("owner", "name", "text_of"),
    [
        (runs, "parse", lambda tokens: [token.text for token in tokens]),
        (derivatives, "fraction", lambda _, node: node.latex),
        (survey._Surveyor, "run", lambda _, run: run.sides[0].latex),
    ],
)
def test_the_other_rows_are_still_judged(monkeypatch, owner, name, text_of, error):
    monkeypatch.setattr(owner, name, failing_on_q(getattr(owner, name), error, text_of))
    report = check_text(NOTE)
    verdicts = {step.line: step.verdict for step in report.steps}
    assert (verdicts[1], verdicts[9]) == ("proved", "wrong")
    assert verdicts.get(5) == "unchecked" or [notice.line for notice in report.warnings] == [5]


@pytest.mark.parametrize(
    "note",
    [
        "@fig-one shows it.\n\n$$1 + 1 = 2$$",
        "With $y(x)$ given, $2y (dy/dx) = 1$ and $y(dy/dx) = 2$.\n\n$$1 + 1 = 2$$",
    ],
)
def test_pages_that_are_read_without_a_failure(note):
    report = check_text(note)
    assert not report.warnings
    assert report.steps[-1].verdict == "proved"
    assert not {step.code for step in report.steps} & {"internal-error", "over-limit"}
