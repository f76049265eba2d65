"""No note in a folder goes unchecked without a word."""

import os
from pathlib import Path

import pytest

from derive import check
from tests.app.project.samples import RIGHT, WARNED, WRONG, run

SLIP = "(a+b)^2 = a^2 - 2ab + b^2"


def paths(*named):
    return [Path(file.path).name for file in check(*named, jobs=1).files]


def page(body):
    return f"<!DOCTYPE html>\n<html><body>\n{body}\n</body></html>"


def test_a_word_file_beside_an_unrelated_text(shared):
    assert paths(shared / "cases/sources/walk") == ["align-only.html", "hw.docx", "hw.txt"]


@pytest.mark.parametrize("body", [f"<p>So ${SLIP}$.</p>", rf"\begin{{align}} {SLIP} \end{{align}}"])
def test_a_page_is_a_note_whatever_marks_its_maths(course, body):
    course({"a.html": page(body), "menu.html": page("<p>It costs $5, or $8 for two.</p>")})
    assert paths(".") == ["a.html"]
    assert len(check(".").wrong) == 1


def test_a_rendering_is_left_out_only_if_its_source_has_every_equation(course):
    course({"a.md": WRONG, "a.html": page(WRONG.replace("&", "&amp;").replace("^2", "^{2}"))})
    assert paths(".") == ["a.md"]
    course({"a.md": RIGHT})
    assert paths(".") == ["a.html", "a.md"]


def test_a_link_to_a_folder_elsewhere_is_mentioned(course):
    course({"notes/in/a.md": RIGHT, "other/b.md": WRONG})
    Path("notes/more").symlink_to("../other")
    Path("notes/again").symlink_to("in")
    (warning,) = check("notes").warnings
    assert "more is a link" in warning.message


def test_the_gitignore_of_the_working_folder_does_not_reach_a_neighbour(course, monkeypatch):
    course({"code/.git/HEAD": "", "code/.gitignore": "*.md", "notes/a.md": WRONG})
    monkeypatch.chdir("code")
    assert paths("../notes") == ["a.md"]


def test_an_ignored_folder_is_checked_if_it_is_named(course):
    course({".git/HEAD": "", ".gitignore": "old/", "a.md": RIGHT, "old/b.md": RIGHT})
    course({"old/.gitignore": "c.md", "old/c.md": RIGHT})
    assert (paths("."), paths("old")) == (["a.md"], ["b.md"])


@pytest.mark.parametrize("line", ["build\\", "!", "[z-a]", "x\fa.md"])
def test_a_line_of_gitignore_that_is_no_pattern_matches_nothing(course, line):
    course({".git/HEAD": "", ".gitignore": f"{line}\r\nb.md\r\n", "a.md": RIGHT, "b.md": WRONG})
    assert paths(".") == ["a.md"]


def test_an_exclusion_that_is_no_pattern_is_named(course):
    course({"derive.toml": "exclude = ['build\\']", "a.md": RIGHT})
    with pytest.raises(ValueError, match=r"exclude: 'build\\' is no pattern"):
        check(".")


@pytest.mark.parametrize(
    "options",
    [["--format=sarif"], ["--format=github"], ["--diff"], ["--baseline=b", "--update-baseline"]],
)
def test_notes_on_another_drive(course, monkeypatch, options):
    def as_on_windows(path, start="."):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    course({"a.tex": WARNED, "derive.toml": "exclude = ['old/']"})
    monkeypatch.setattr(os.path, "relpath", as_on_windows)
    assert run("check", "a.tex", "--no-cache", *options).exit_code == 0
