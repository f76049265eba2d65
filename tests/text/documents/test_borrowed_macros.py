"""A note that does not lead to its macros takes them from the project's files of definitions."""

import pytest

from derive.app.project.run import Options, check_paths

NOTE = r"$$(\first + \second)^2 = \first^2 + \double\first\second + \second^2$$"
MACROS = r"\newcommand{\first}{a} \newcommand{\second}{b} \newcommand{\double}{2}"


@pytest.fixture
def codes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(files, note=NOTE, cache=False):
        for name, text in {"derive.toml": "", "note.md": note, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (report,) = check_paths([tmp_path / "note.md"], Options(cache=cache))
        return [str(step.code) for step in report.steps]

    return check


@pytest.mark.parametrize("name", ["texmf/tex/mine.sty", "style/book.cls", "head.tex", "head.html"])
def test_a_file_of_definitions_is_found_anywhere_in_the_project(codes, name):
    assert codes({name: MACROS}) == ["identity"]


def test_the_borrowed_meaning_is_checked(codes):
    assert codes({"mine.sty": MACROS.replace("{2}", "{3}")}) == ["not-equal"]


def test_what_a_borrowed_macro_calls_on_is_borrowed_too(codes):
    files = {"a.sty": MACROS.replace("{2}", r"{\two}"), "b.sty": r"\def\two{2}"}
    assert codes(files) == ["identity"]


def test_files_that_disagree_lend_nothing(codes):
    assert codes({"a.sty": MACROS, "b.sty": MACROS.replace("{2}", "{3}")}) == ["unknown-command"]


def test_the_file_that_defines_most_is_preferred(codes):
    assert codes({"a.sty": r"\newcommand{\double}{3}", "b.sty": MACROS}) == ["identity"]


def test_one_name_in_common_may_be_chance(codes):
    assert codes({"a.sty": MACROS}, r"$$\double \cdot 3 = 5$$") == ["unknown-command"]


def test_another_document_lends_nothing(codes):
    paper = MACROS + r"\begin{document}\end{document}"
    assert codes({"paper.tex": paper}) == ["unknown-command"]


def test_a_known_command_keeps_its_meaning(codes):
    note = NOTE.replace(r"\double", r"\frac{\double}{1}")
    assert codes({"a.sty": MACROS + r"\renewcommand{\frac}[2]{7}"}, note) == ["identity"]


def test_the_settings_come_first(codes):
    files = {"a.sty": MACROS.replace("{2}", "{3}"), "derive.toml": r"macros = '\def\double{2}'"}
    assert codes(files) == ["identity"]


def test_a_new_file_of_definitions_outdates_the_cache(codes):
    assert codes({}, cache=True) == ["unknown-command"]
    assert codes({"a.sty": MACROS}, cache=True) == ["identity"]
