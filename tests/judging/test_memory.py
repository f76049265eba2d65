"""A check that starts from the rulings of an earlier one."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from derive import check
from derive.app.report.data import render
from derive.judging.chains import ChainJudge
from derive.judging.checker import check_document
from derive.text.documents import read_text
from tests.judging.verdicts import MARK, notes_in

NOTES = [
    MARK.sub("", note)
    for path in sorted(Path(__file__).with_name("marked").glob("*.txt"))
    for note in notes_in(path).values()
]
EDITS = [
    lambda line: "",
    lambda line: f"Suppose that $x > 0$.\n\n{line}",
    lambda line: f"\n\n{line}",
    lambda line: f"## Another case\n{line}",
    lambda line: line.replace("+", "-", 1),
    lambda line: line.replace("-", "+", 1),
    lambda line: line.replace("2", "3", 1),
    lambda line: line.replace("x", "y"),
    lambda line: line.replace("Let", "Then"),
]


def report(text, rulings=None):
    return render([check_document(read_text(text, "markdown"), rulings=rulings)])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(NOTES), min_size=1, max_size=2), st.sampled_from(EDITS), st.data())
def test_after_an_edit_the_report_is_that_of_a_cold_run(notes, edit, data):
    lines, rulings = "\n".join(notes).split("\n"), {}
    report("\n".join(lines), rulings)
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = edit(lines[at])
    assert report("\n".join(lines), rulings) == report("\n".join(lines))


def test_the_cache_decides_again_only_what_the_edit_reaches(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    note = tmp_path / "note.md"
    squares = (f"# Part\n\n$$y = (a + {n})^2 = a^2 + {2 * n} a + {n * n}$$\n" for n in range(1, 30))
    note.write_text(text := "\n".join(squares))
    assert check(note).ok
    decided, rule = [], ChainJudge._rule
    monkeypatch.setattr(ChainJudge, "_rule", lambda *parts: decided.append(1) or rule(*parts))
    note.write_text("A new first line.\n\n" + text.replace("+ 20 a", "- 20 a"))
    assert len(check(note).wrong) == 1
    assert 0 < len(decided) <= 8


def test_a_damaged_ruling_is_decided_again():
    text, rulings = "$$y = (a + 1)^2 = a^2 + 2a + 1$$", {}
    cold = report(text, rulings)
    assert rulings
    assert report(text, dict.fromkeys(rulings, b"cos\nsystem\n.")) == cold


def test_a_slip_is_not_looked_into_again_while_another_row_is_typed(monkeypatch):
    rows = "z = 1 + c", "u = 2", "v = 3", "w = 4", "y = (a + 1)^2 = a^2 - 2a + 1"
    text, rulings = "\n\n".join(f"# Part\n\nWe have\n$${row}$$" for row in rows), {}
    report(text, rulings)
    longer = text.replace("1 + c", "1 + c + c^2")
    cold = report(longer)
    decided, rule = [], ChainJudge._rule
    monkeypatch.setattr(
        ChainJudge, "_rule", lambda *parts: decided.append(parts[1]) or rule(*parts)
    )
    assert report(longer, rulings) == cold
    assert '"wrong"' in cold
    assert {case.link.left.latex for case in decided} <= {"z", "u"}
