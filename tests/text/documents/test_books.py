"""A chapter has the macros of its book, however the book gives them."""

from pathlib import Path

import pytest

from derive.app.api import check
from derive.text.documents import read
from derive.text.results import Code, Verdict
from tests.text.documents.blocks import formulas

SQUARE = r"\newcommand{\sq}[1]{(#1)^2}"
RIGHT = r"$$\sq{t+1} = t^2 + 2t + 1$$"
CHAPTER = "\\chapter{One}\n" + RIGHT


def main(body, preamble=SQUARE):
    return f"\\documentclass{{book}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def verdicts(*paths):
    return [step.verdict for step in check(*paths, jobs=1).steps]


LATEX_BOOKS = {
    "the file that includes it": {"main.tex": main(r"\include{part/one}")},
    "a path from macros": {
        "main.tex": main(r"\def\top{pa}\newcommand*{\here}{\top rt}\input{\here/one}")
    },
    "a macro that includes": {"b.tex": main(r"\newcommand{\ch}[1]{\input{part/#1}}\ch{one}")},
    "commented out": {"main.tex": main(r"%\include{part/one}")},
    "the right one of two": {
        "a.tex": main("", r"\def\sq#1{#1}"),
        "b.tex": main(r"\input{part/one}"),
    },
    "as defined where it stands": {"main.tex": main(r"\input{part/one}\def\sq#1{#1}")},
    "from an earlier chapter": {
        "main.tex": main(r"\input{zero}\input{part/one}", ""),
        "zero.tex": SQUARE,
    },
    "a magic comment": {
        "top/x.tex": main(""),
        "part/one.tex": "% !TEX root = ../top/x.tex\n" + RIGHT,
    },
    "subfiles": {
        "x.tex": main(""),
        "part/one.tex": r"\documentclass[../x]{subfiles}\begin{document}" + RIGHT,
    },
}


@pytest.mark.parametrize("files", LATEX_BOOKS.values(), ids=LATEX_BOOKS)
def test_a_chapter_checked_alone_finds_its_main_file(course, files):
    course({"part/one.tex": CHAPTER, **files})
    assert verdicts("part/one.tex") == [Verdict.PROVED]


def test_a_main_file_is_not_looked_for_outside_a_marked_project(course):
    course({"main.tex": main(r"\input{part/one}"), "part/one.tex": CHAPTER, "part/derive.toml": ""})
    assert verdicts("part/one.tex") == [Verdict.UNCHECKED]


def test_an_unrelated_document_lends_no_macros(course):
    course({"main.tex": main(""), "one.tex": CHAPTER})
    assert verdicts("one.tex") == [Verdict.UNCHECKED]


@pytest.mark.parametrize("target", [".", "main.tex"])
def test_each_row_of_a_book_is_reported_once(course, target):
    course({"main.tex": main(r"\input{a}\input{b}" + RIGHT), "b.tex": CHAPTER})
    course({"a.tex": CHAPTER + r"\input{section}", "section.tex": RIGHT})
    files = check(target, jobs=1).files
    assert {file.path: [step.verdict for step in file.steps] for file in files} == {
        name: [Verdict.PROVED] for name in ("main.tex", "a.tex", "b.tex", "section.tex")
    }


def test_a_cached_chapter_notices_its_book_change(course):
    course({"one.tex": CHAPTER})
    assert verdicts("one.tex") == [Verdict.UNCHECKED]
    course({"main.tex": main(r"\input{zero}\input{one}"), "zero.tex": ""})
    assert verdicts("one.tex") == [Verdict.PROVED]
    course({"zero.tex": r"\def\sq#1{(#1)^3}"})
    assert verdicts("one.tex") == [Verdict.WRONG]


SCRIPT = r'window.MathJax = {tex: {macros: {RR: "{\\bf R}", /* ours */ sq: ["(#1)^2", 1]}}};'
SITES = {
    "bookdown's preamble": {
        "_output.yml": "bookdown::pdf_book:\n  includes:\n    in_header: tex/preamble.tex",
        "tex/preamble.tex": SQUARE,
    },
    "bookdown's earlier chapter": {
        "_bookdown.yml": "rmd_files: [z.Rmd, part/one.md]",
        "z.Rmd": f"${SQUARE}$",
    },
    "Quarto's header": {
        "_quarto.yml": "format:\n  html:\n    include-in-header:\n      - file: m.html",
        "m.html": f"<script>{SCRIPT}</script>",
    },
    "Quarto's text": {"_quarto.yml": f"include-before-body:\n  text: |\n    $${SQUARE}$$"},
    "Quarto's folder": {"_quarto.yml": "", "part/_metadata.yml": f"header-includes: {SQUARE}"},
    "Jupyter Book": {
        "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n"
        '     sq: ["(#1)^2", 1]'
    },
    "MyST": {"myst.yml": "project:\n  math:\n    '\\sq': '(#1)^2'"},
    "Sphinx": {
        "conf.py": "raise SystemExit\nmathjax_config = {'TeX': {'Macros': {'sq': ['(#1)^2', 1]}}}"
    },
    "Sphinx's preamble": {"conf.py": f"latex_elements['preamble'] = r'{SQUARE}'"},
    "MkDocs": {
        "mkdocs.yml": "x: !!python/name:os.system\nextra_javascript: [js/m.js]",
        "docs/js/m.js": SCRIPT,
    },
    "Jekyll with KaTeX": {
        "_config.yml": "",
        "_includes/head.html": r'<script>render({macros: {"\\sq": "(#1)^2"}})</script>',
    },
    "front matter": {"part/one.md": "---\nmath:\n  '\\sq': '(#1)^2'\n---\n" + RIGHT},
    "a script in the page": {"part/one.md": f"<script>{SCRIPT}</script>\n\n{RIGHT}"},
}


@pytest.mark.parametrize("files", SITES.values(), ids=SITES)
def test_macros_from_a_sites_settings(course, files):
    course({"part/one.md": RIGHT, **files})
    assert verdicts("part/one.md") == [Verdict.PROVED]


def test_broken_settings_are_named_and_cost_nothing_else(course):
    course({"_quarto.yml": "a: [", "one.qmd": "$$2 + 2 = 4$$"})
    report = check("one.qmd")
    assert [step.verdict for step in report.steps] == [Verdict.PROVED]
    assert [(x.code, "_quarto.yml" in x.message) for x in report.warnings] == [
        (Code.NOT_READ, True)
    ]


CITATIONS = {
    "LaTeX": (
        "b.tex",
        r"By \eqref{e}",
        {
            "main.tex": main(r"\input{a}\input{b}"),
            "a.tex": r"$z$\section{A}Let $x$.\[y \label{e}\]" + "Here $c$.\n\n$$w$$",
        },
    ),
    "Quarto": (
        "b.qmd",
        "By @eq-e",
        {
            "_quarto.yml": "book:\n  chapters:\n    - part: One\n      chapters: [a.qmd, b.qmd]",
            "a.qmd": "$z$\n\n# A\nLet $x$.\n$$y$$ {#eq-e}\nHere $c$.\n\n$$w$$",
        },
    ),
    "bookdown": (
        "b.Rmd",
        r"By \@ref(eq:e)",
        {"_bookdown.yml": "", "a.Rmd": "# A\nLet $x$.\n$$y (\\#eq:e)$$\nHere $c$.\n\n$$w$$"},
    ),
    "Jupyter Book": (
        "b.md",
        "By {eq}`e`",
        {
            "_toc.yml": "root: a\nchapters:\n- file: b",
            "a.md": "# A\nLet $x$.\n```{math}\n:label: e\ny\n```\nHere $c$.\n\n$$w$$",
        },
    ),
}


@pytest.mark.parametrize(("name", "text", "files"), CITATIONS.values(), ids=CITATIONS)
def test_a_cited_equation_comes_with_its_passage(course, name, text, files):
    course({name: text, **files})
    (passage,) = read(Path(name), Path()).cited
    assert Path(passage.path).stem == "a"
    assert [text.replace(r"\label{e}", "") for text in formulas(passage)] == ["$x$", "$$y$$", "$c$"]
