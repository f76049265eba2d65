"""A check that starts from the rulings of an earlier one."""

from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import check
from derive.app.project.outcome import check_guarded
from derive.app.project.settings import Settings
from derive.judging.chains import ChainJudge
from derive.judging.library.matcher import LibraryMatcher
from derive.maths.algebra.budget import OverBudget
from derive.text.backstop import OUT_OF_TIME
from derive.text.documents import read_text
from derive.text.latex import recent
from tests.judging.verdicts import MARK, notes_in

NOTES = [
    MARK.sub("", note)
    for path in sorted(Path(__file__).with_name("marked").glob("*.txt"))
    for note in notes_in(path).values()
]
EDITS = {
    "in a row": [
        lambda line: line.replace("+", "-", 1),
        lambda line: line.replace("-", "+", 1),
        lambda line: line.replace("2", "3", 1),
        lambda line: line.replace("x", "y"),
        lambda line: line.replace("=", " =  ", 1),
    ],
    "of lines": [
        lambda line: "",
        lambda line: f"\n\n{line}",
        lambda line: f"## Another case\n{line}",
    ],
    "of a declaration": [
        lambda line: f"Suppose that $x > 0$.\n\n{line}",
        lambda line: f"Let $x$ be a vector, and let $A$ be a matrix.\n\n{line}",
        lambda line: f"Here $a$ grows with time.\n\n{line}",
        lambda line: line.replace("Let", "Then"),
    ],
    "of a macro": [
        lambda line: f"$\\renewcommand{{\\frac}}[2]{{(#1)(#2)}}$\n\n{line}",
        lambda line: f"$\\def\\sigma{{(-s)}} \\let\\sin\\cos \\let\\ln\\exp$\n\n{line}",
    ],
}


def report(text, rulings):
    """In full, with every span."""
    checked = check_guarded(
        "note.md", lambda: read_text(text, "markdown"), Settings(Path()), rulings
    )
    assert checked.error is None
    return repr(checked)


def cold(text):
    with patch.multiple(recent, _recent=recent._Recent(), MOST_KEPT=0):
        return report(text, None)


def calls_of(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *parts: calls.append(parts[1]) or method(*parts))
    return calls


@pytest.mark.parametrize("kind", EDITS)
@settings(max_examples=20, deadline=None, derandomize=True)
@given(notes=st.lists(st.sampled_from(NOTES), min_size=1, max_size=2), data=st.data())
def test_after_an_edit_the_report_is_that_of_a_cold_run(kind, notes, data):
    lines, rulings = "\n".join(notes).split("\n"), {}
    report("\n".join(lines), rulings)
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = data.draw(st.sampled_from(EDITS[kind]))(lines[at])
    assert report("\n".join(lines), rulings) == cold("\n".join(lines))


def test_a_formula_is_read_with_the_macro_as_it_is_now():
    text, rulings = r"$\newcommand{\twice}{2}$ So $$(a + b) + (a + b) = \twice (a + b)$$", {}
    before, edited = report(text, rulings), text.replace("{2}", "{3}")
    assert before != report(edited, rulings) == cold(edited)


def test_the_cache_decides_again_only_what_the_edit_reaches(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    note = tmp_path / "note.md"
    squares = (f"# Part\n\n$$y = (a + {n})^2 = a^2 + {2 * n} a + {n * n}$$\n" for n in range(1, 30))
    note.write_text(text := "\n".join(squares))
    assert check(note).ok
    decided = calls_of(monkeypatch, ChainJudge, "_rule")
    note.write_text("A new first line.\n\n" + text.replace("+ 20 a", "- 20 a"))
    assert len(check(note).wrong) == 1
    assert 0 < len(decided) <= 8


def test_a_damaged_ruling_is_decided_again():
    text, rulings = "$$y = (a + 1)^2 = a^2 + 2a + 1$$", {}
    report(text, rulings)
    assert rulings
    assert report(text, dict.fromkeys(rulings, b"cos\nsystem\n.")) == cold(text)


def test_a_slip_is_not_looked_into_again_while_another_row_is_typed(monkeypatch):
    rows = "z = 1 + c", "u = 2", "v = 3", "w = 4", "y = (a + 1)^2 = a^2 - 2a + 1"
    text, rulings = "\n\n".join(f"# Part\n\nWe have\n$${row}$$" for row in rows), {}
    report(text, rulings)
    longer = text.replace("1 + c", "1 + c + c^2")
    expected = cold(longer)
    decided = calls_of(monkeypatch, ChainJudge, "_rule")
    assert report(longer, rulings) == expected
    assert "WRONG" in expected
    assert {case.link.left.latex for case in decided} <= {"z", "u"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Solve\n$$2x + 6 = 10$$\nso\n$$2x = 10 + 6$$", "line 4 holds"),
        ("Let\n$$u = a + 1$$\nThen\n$$u^2 = (a + 1)^2 = a^2 - 2a + 1$$", "WRONG"),
        (
            r"The normal density is $$f(x) = \frac{1}{\sqrt{2\pi}\sigma} e^{-(x-\mu)^2/\sigma^2}$$",
            "WRONG_FORMULA",
        ),
        (r"The sigmoid is $$s(x) = \frac{1}{1 + e^{-x}}$$", "KNOWN_RESULT"),
    ],
)
def test_lines_put_in_above_move_a_finding_without_deciding_it(monkeypatch, text, said):
    rulings, moved = {}, f"\n\n{text}"
    report(text, rulings)
    expected = cold(moved)
    decided = calls_of(monkeypatch, ChainJudge, "_rule")
    compared = calls_of(monkeypatch, LibraryMatcher, "_compare")
    assert report(moved, rulings) == expected
    assert said in expected
    assert not decided
    assert not compared


@pytest.mark.parametrize(("limit", "tries"), [("it needs more work", 1), (OUT_OF_TIME, 2)])
def test_a_row_that_ran_out_of_work_is_not_tried_again(limit, tries):
    text, rulings = "$$(a + 1)^2 = a^2 + 2a + 1$$", {}
    with patch.object(ChainJudge, "_rule", side_effect=OverBudget(limit)) as rule:
        assert report(text, rulings) == report(text, rulings)
    assert rule.call_count == tries
