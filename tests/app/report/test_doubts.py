import json

import pytest
from click import unstyle

from derive.app.cli import checking
from derive.app.report import data, github, html, sarif, terminal
from derive.text.results import Code, FileReport, Notice
from derive.text.source import Replacement, Source, Span
from tests.app.project.samples import run

TEXT = "So\n$$y = a\n - b$$\n"


def doubted(path="note.md"):
    source = Source(path, TEXT)
    sign = Span(source, TEXT.index("-"), TEXT.index("-") + 1)
    doubt = Notice(
        Span(source, TEXT.index("y"), TEXT.index("b") + 1),
        Code.POSSIBLE_SLIP,
        "a sign may have slipped",
        latex="y = a - b",
        counterexample={"b": "1"},
        fault=sign,
        fix="y = a + b",
        suggestion=(Replacement(sign, "+"),),
        uses=(Span(Source("earlier.md", "\n$y = a + b$"), 2, 11),),
        evidence="one-edit",
    )
    return [FileReport(path, warnings=(doubt,))]


@pytest.mark.parametrize("format", [data, github, html, sarif, terminal])
def test_every_format_shows_a_doubt_and_its_fix(format):
    text = unstyle(format.render(doubted()))
    assert "possible-slip" in text and "y = a + b" in text


def test_json_gives_a_doubt_its_lines_its_evidence_and_the_file_of_its_source():
    (doubt,) = json.loads(data.render(doubted()))["files"][0]["warnings"]
    assert (doubt["line"], doubt["end_line"], doubt["evidence"]) == (2, 3, "one-edit")
    assert doubt["uses"] == [{"path": "earlier.md", "line": 2, "end_line": 2}]


def test_a_doubt_fails_only_a_strict_run_and_is_offered_but_never_applied(course, monkeypatch):
    course({"note.md": TEXT})
    monkeypatch.setattr(checking, "check_paths", lambda *_: doubted())
    assert run("check", "note.md").exit_code == 0
    assert run("check", "note.md", "--strict").exit_code == 1
    assert "+ + b$$" in run("check", "note.md", "--diff").stdout
    run("check", "note.md", "--fix", "--unsafe-fixes")
    with open("note.md") as note:
        assert note.read() == TEXT
