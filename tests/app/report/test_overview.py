from dataclasses import replace

from click import unstyle

from derive.app.report import overview, terminal
from derive.app.report.codes import explanations
from derive.text.results import Code, FileReport, Notice, Step, Verdict
from derive.text.source import Source, Span

ROW = Span(Source("c/a.md", "a = b"), 0, 5)
OPEN = Step(ROW, Verdict.UNCHECKED, Code.UNKNOWN_COMMAND, r"`\foo` is not defined")
QUIET = FileReport("c/a.md", (OPEN, Step(ROW, Verdict.PROVED, Code.IDENTITY, "equal")))
LOUD = FileReport(
    "c/z.md",
    (Step(ROW, Verdict.WRONG, Code.NOT_EQUAL, "unequal"),),
    (Notice(ROW, Code.POSSIBLE_SLIP, "doubted"),),
)


def shown(quiet_files, **options):
    reports = [*(replace(QUIET, path=f"c/{n}.md") for n in range(quiet_files)), LOUD]
    return unstyle(terminal.render(reports, **options))


def test_a_course_gets_errors_and_doubts_then_a_table_and_reasons():
    text = shown(3)
    assert "unchecked[" not in text
    assert text.index("unequal") < text.index("doubted") < text.index("c/    wrong  doubt")
    assert "z.md      1      1          ·       ·       ·      ·" in text
    assert "3  unknown-command" in text and r"\foo (3)" in text and "macro-files" in text


def test_single_unchecked_steps_are_listed_on_request_or_for_few_files():
    for text in (shown(3, verbose=True), shown(3, strict=True), shown(2)):
        assert "c/1.md:1:1: unchecked[" in text


def test_the_table_of_a_long_course_keeps_the_files_with_errors():
    table = shown(40).split("\n\n")[-3].splitlines()
    assert len(table) == 1 + overview.MAX_FILES
    assert table[-2].startswith("z.md") and table[-1].split()[:3] == ["27", "other", "files"]


def test_every_reason_for_unchecked_says_what_would_help():
    assert all(x.remedy for x in explanations().values() if x.kind == "unchecked")
