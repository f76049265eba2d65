import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from derive import check
from derive.app.cli import main

SLIP = "$$(u+2)^2 = u^2 + 4u + 5$$\n"


def wrong_lines(path):
    return [step.line for step in check(path, cache=False).wrong]


def test_typst_keeps_its_lines_and_a_bad_formula_costs_no_other(course):
    text = "= Squares\n$ frac(1 $\n// $1 = 2$\n$\n  e^(2 u) &= (e^u)^2 \\\n  &= e^(u^2)\n$\n"
    course({"a.typ": text})
    assert wrong_lines("a.typ") == [6]
    assert CliRunner().invoke(main, ["check", "a.typ", "--fix", "--unsafe-fixes"]).exit_code
    with open("a.typ") as file:
        assert file.read() == text


def test_a_zip_is_read_as_a_folder_and_stays_inside_itself(course, tmp_path):
    with zipfile.ZipFile("p.zip", "w") as archive:
        archive.writestr(
            "main.tex", "\\documentclass{article}\\begin{document}\\input{c/one}\\end{document}"
        )
        archive.writestr("c/one.tex", SLIP)
        archive.writestr("../../stray.txt", "")
    (step,) = check("p.zip").wrong
    assert step.span.source.path == os.path.join("p.zip", "c", "one.tex")
    assert not list(tmp_path.parent.glob("stray.txt"))


def test_a_pdf_asks_for_its_source_and_is_counted_in_a_folder(course):
    course({"a.pdf": b"%PDF", "b.pdf": b"%PDF", "b.md": SLIP})
    assert "check its source" in check("a.pdf").files[0].error
    assert [each.message[:13] for each in check(".").warnings] == ["1 file (.pdf)"]


def test_a_folder_walk_honours_gitignore_and_exclude(course):
    files = dict.fromkeys(["a.md", "out/b.md", "c.draft.md", "keep.draft.md"], SLIP)
    settings = 'exclude = ["*.draft.md", "!keep.draft.md"]'
    course({**files, ".git/HEAD": "", ".gitignore": "out/", "derive.toml": settings})
    assert sorted(file.path for file in check(".").files) == ["a.md", "keep.draft.md"]


def test_a_style_file_stands_for_the_notes_beside_it(course):
    course({"own.sty": r"\def\q{3}", "a.tex": r"\usepackage{own} $(u+1)^\q = u^2 + 2u + 1$"})
    assert wrong_lines("own.sty") == [1]


def test_an_equation_cited_from_another_chapter_is_used(course):
    course(
        {
            "_quarto.yml": "book:\n  chapters: [a.qmd, b.qmd]\n",
            "a.qmd": "$$g(r) = r^3 + a r$$ {#eq-g}\n",
            "b.qmd": "Differentiating @eq-g,\n\n$$g'(r) = 3r^2 - a$$\n",
        }
    )
    assert wrong_lines("b.qmd") == [3]


def test_a_read_only_file_is_not_fixed(course):
    course({"a.md": "$e^(2x) = e^{2x}$"})
    os.chmod("a.md", 0o444)
    result = CliRunner().invoke(main, ["check", "a.md", "--fix"])
    assert (result.exit_code, "read-only" in result.output) == (2, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_no_wrong_step(course):
    course({"a.md": "$1 + 1 = 2$"})
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "derive", "check", "a.md"]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
