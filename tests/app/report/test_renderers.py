import json
from dataclasses import replace

from click import unstyle

from derive.app.report import data, github, sarif, terminal
from derive.text.results import Code, FileReport, Notice, Step, SymbolNote, Verdict
from derive.text.source import Replacement, Source, Span

SOURCE = Source("a, b.md", "y = (a+b)^2\n\t= a^2 - 2ab + b^2\n= \\foo\nr = \\sqrt(x)\n")


def span(text, source=SOURCE):
    start = source.text.index(text)
    return Span(source, start, start + len(text))


FIRST = span("y = (a+b)^2")
SLIP = Step(
    span("= a^2 - 2ab + b^2"),
    Verdict.WRONG,
    Code.NOT_EQUAL,
    "the sign is 100% wrong",
    counterexample={"a": "1", "b": "1"},
    fault=span("- 2ab"),
    fix="= a^{2} + 2ab + b^2",
    uses=(FIRST,),
)
REPORT = FileReport(
    SOURCE.path,
    (
        Step(FIRST, Verdict.PROVED, Code.IDENTITY, "equal", conditions=("a ≠ 0",)),
        SLIP,
        Step(span("= \\foo"), Verdict.UNCHECKED, Code.UNKNOWN_COMMAND, "define \\foo"),
    ),
    (Notice(span("\\sqrt(x)"), Code.ROUND_BRACKETS, "braces", (Replacement(span("(x)"), "{x}"),)),),
    (SymbolNote("a", "is a scalar", None),),
)
UNREAD = FileReport("c.md", error="it is binary")


def test_terminal():
    assert unstyle(terminal.render([REPORT, UNREAD])).splitlines() == [
        "a, b.md:2:8: wrong[not-equal]: the sign is 100% wrong",
        " 2 |     = a^2 - 2ab + b^2",
        "   |           ^^^^^",
        "   = checked against: line 1",
        "   = counterexample: a = 1, b = 1",
        "   = fix: = a^{2} + 2ab + b^2",
        "",
        "a, b.md:3:1: unchecked[unknown-command]: define \\foo",
        "a, b.md:4:5: warning[round-brackets]: braces",
        " 4 | r = \\sqrt(x)",
        "   |     ^^^^^^^^",
        "   = fix: \\sqrt{x}",
        "",
        "c.md: error: it is binary",
        "",
        "3 steps in 1 file: 1 proved, 0 tested, 1 wrong, 0 given, 1 unchecked; 1 warning;"
        " 1 file not checked.",
    ]


def test_verbose_adds_conditions_and_the_reading():
    text = unstyle(terminal.render([REPORT], verbose=True))
    assert "a  is a scalar (by convention)" in text
    assert "proved[identity]: equal\n    = assuming: a ≠ 0" in text


def test_a_repair_is_underlined_on_each_line_that_it_changes():
    edits = (Replacement(span("(a+b)"), ""), Replacement(span("2ab"), ""))
    step = replace(SLIP, span=Span(SOURCE, 0, SLIP.span.end), fault=span("(a+b)"), edits=edits)
    lines = unstyle(terminal.render([FileReport("a.md", (step,))])).splitlines()
    assert (lines[2], lines[4]) == ("   |     ^^^^^", "   |             ^^^")


def test_a_long_line_is_cut_round_the_fault_and_control_characters_are_shown_inert():
    source = Source("a.md", "x" * 900 + "\x1b]0;title\x07 slip " + "y" * 900)
    step = replace(SLIP, span=Span(source, 0, len(source.text)), fault=span("slip", source))
    _, line, carets, *_ = unstyle(terminal.render([FileReport("a.md", (step,))])).splitlines()
    assert len(line) < 160
    assert "\x1b" not in line
    assert line.index("slip") == carets.index("^^^^")


def test_json_has_the_promised_fields():
    in_cell = replace(SLIP, span=Span(Source("n.ipynb", "\na\nb", cell=3), 1, 4))
    content = json.loads(data.render([REPORT, UNREAD, FileReport("n.ipynb", (in_cell,))]))
    note, unread, notebook = content["files"]
    expected = {"line": 2, "end_line": 2, "verdict": "wrong", "code": "not-equal", "fix": SLIP.fix}
    assert note["steps"][1].items() >= {**expected, "conditions": []}.items()
    assert note["steps"][0]["counterexample"] is note["steps"][0]["fix"] is note["error"] is None
    assert note["warnings"][0].items() >= {"line": 4, "code": "round-brackets"}.items()
    assert (content["version"], unread["error"], unread["steps"]) == (1, "it is binary", [])
    assert notebook["steps"][0].items() >= {"cell": 3, "line": 2, "end_line": 3}.items()


def test_github_escapes_properties_and_messages(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    lines = github.render([REPORT, FileReport("x\n::warning::y", error="no")]).splitlines()
    assert lines[:2] == [
        "::error file=a%2C b.md,line=2,endLine=2,col=8,endColumn=13,title=derive%3A not-equal::"
        "the sign is 100%25 wrong%0Acounterexample: a = 1, b = 1%0Afix: = a^{2} + 2ab + b^2",
        "::error file=x%0A%3A%3Awarning%3A%3Ay,title=derive%3A not checked::no",
    ]
    assert [line.split()[0] for line in lines[2:]] == ["::notice", "::warning", "3"]


def test_sarif():
    log = json.loads(sarif.render([REPORT, UNREAD]))
    (run,) = log["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert (log["version"], run["invocations"][0]["executionSuccessful"]) == ("2.1.0", False)
    assert [result["level"] for result in results] == ["error", "note", "warning"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in results)
    assert "a^{{2}}" in results[0]["message"]["text"]
    assert results[0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.md"},
        "region": {"startLine": 2, "startColumn": 8, "endLine": 2, "endColumn": 13},
    }
