import pytest

from derive.app.api import check, check_text
from derive.judging import checker
from derive.text.results import Code, Verdict
from tests.app.project.samples import RIGHT, UNCHECKED, WRONG

CHAPTER = "\\begin{align}\ny &= \\sq{a+b} \\\\\n&= a^2 - 2ab + b^2\n\\end{align}\n"
SQUARE = r"\newcommand{\sq}[1]{(#1)^2}"


def paths(report):
    return [file.path for file in report.files]


def test_a_folder_is_walked_in_order_and_each_note_is_checked_once(course):
    hidden = [".git/x.md", "node_modules/x.md", "env/pyvenv.cfg", "env/x.md", "plot.png"]
    course({"b.md": RIGHT, "sub/a.MD": WRONG, "bad.md": b"\0", **dict.fromkeys(hidden, WRONG)})
    report = check(".", "b.md", "gone.md")
    assert paths(report) == ["b.md", "bad.md", "sub/a.MD", "gone.md"]
    assert [file.error is None for file in report.files] == [True, False, True, False]
    assert [step.line for step in report.wrong] == [3]
    assert not report.ok


def test_a_folder_without_notes_is_an_error(course):
    course({"empty/plot.png": ""})
    assert "no notes" in check("empty").files[0].error


@pytest.mark.parametrize("target", [".", "main.tex"])
def test_an_included_chapter_is_reported_once_under_its_own_name(course, target):
    course({"main.tex": SQUARE + r"$$z = 1$$ \input{a}", "a.tex": CHAPTER})
    files = {file.path: file for file in check(target).files}
    assert [step.verdict for step in files["a.tex"].steps] == [Verdict.GIVEN, Verdict.WRONG]
    assert len(files["main.tex"].steps) == 1


def test_an_excluded_chapter_is_not_reported(course):
    course({"main.tex": SQUARE + r"\input{a}", "a.tex": CHAPTER, "derive.toml": "exclude=['a.*']"})
    assert paths(check(".")) == ["main.tex"]


def test_files_that_include_each_other_are_both_reported(course):
    course({"a.tex": r"\input{b}" + RIGHT, "b.tex": r"\input{a}" + WRONG})
    report = check(".")
    assert (paths(report), len(report.wrong)) == (["a.tex", "b.tex"], 1)
    assert [warning.code for warning in report.warnings] == [Code.NOT_READ]


def test_a_settings_file_widens_the_project(course):
    course({"macros.tex": SQUARE, "week/a.tex": "\\input{../macros}\n" + CHAPTER})
    assert "outside the project" in check("week").warnings[0].message
    course({"derive.toml": ""})
    assert len(check("week").wrong) == 1


def test_an_exception_costs_one_file(course, monkeypatch):
    course({"a.md": RIGHT})
    monkeypatch.setattr(checker, "check_document", lambda *arguments: 1 / 0)
    assert "ZeroDivisionError" in check("a.md").files[0].error


@pytest.mark.parametrize(
    "settings",
    [
        {"derive.toml": f"macros = '{SQUARE}'"},
        {"pyproject.toml": f"[tool.derive]\nmacros = '{SQUARE}'"},
        {"derive.toml": "macro-files = ['own.sty']", "own.sty": f"% ours\n{SQUARE}"},
    ],
)
def test_shared_macros(course, settings):
    course({"week/a.tex": CHAPTER, **settings})
    assert len(check("week/a.tex").wrong) == 1


def test_shared_symbols_and_assumptions(course):
    course({"a.md": "$$(A + B)^2 = (A + B)(A + B) = A^2 + 2AB + B^2$$"})
    course({"b.md": r"$$y = \sqrt{t^2} = -t$$"})
    course({"derive.toml": "assumptions = ['t < 0']\n[symbols]\nA = 'a matrix'\nB = 'a matrix'"})
    assert check("a.md").steps[-1].verdict is Verdict.WRONG
    assert check("b.md").steps[-1].verdict in (Verdict.PROVED, Verdict.TESTED)


def test_excluded_paths_ignored_codes_and_limits(course):
    course({"a.md": UNCHECKED, "x/old/b.md": WRONG, "x/draft-1.md": WRONG, "x/c.md": RIGHT})
    course({"derive.toml": "exclude = ['old/', 'x/draft-*']\nignore = ['unknown-command']"})
    report = check(".")
    assert paths(report) == ["a.md", "x/c.md"]
    assert report.files[0].steps[-1].code is Code.EXEMPT
    course({"derive.toml": "limits.work = 1"})
    assert check("x/c.md").steps[-1].code is Code.OVER_LIMIT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "unknown key 'exlude'; did you mean 'exclude'"),
        ("[limits]\nwrk = 3", "did you mean 'limits.work'"),
        ("ignore = ['posible-typo']", "did you mean 'possible-typo'"),
        ("exclude = 'old'", "exclude must be a list"),
        ("limits.work = 0", "at least 1"),
        ("macro-files = ['../x.sty']", "outside the project"),
        ("macro-files = ['x.sty']", "x.sty: it cannot be opened"),
        (r'assumptions = ["\beta > 0"]', "single quotes"),
        (r'assumptions = ["\theta > 0"]', "single quotes"),
        (r'assumptions = ["\sigma > 0"]', "single quotes"),
        (r'macros = "\newcommand{\R}{x}"', "single quotes"),
        ("exclude = [", "derive.toml: "),
    ],
)
def test_bad_settings_name_the_key(course, text, message):
    course({"a.md": RIGHT, "derive.toml": text})
    with pytest.raises(ValueError, match=message):
        check("a.md")


def test_text_gives_typed_results_that_display():
    report = check_text(WRONG + "\n<script>alert(1)</script> <b>")
    assert [step.code for step in report.wrong] == [Code.NOT_EQUAL]
    assert "<text>:3:" in str(report)
    assert "<math" in report._repr_html_()
    assert "<text>" not in report._repr_html_()
    with pytest.raises(ValueError, match="did you mean 'latex'"):
        check_text(RIGHT, format="LaTex")
