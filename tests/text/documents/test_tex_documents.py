import pytest

from derive.text.documents import read, read_text
from derive.text.documents.model import Directive, Heading, MacroDefinitions, Maths, Skipped
from tests.text.documents.blocks import formulas, maths, of_kind, words

CASES = {
    "comments": ("% $a$\n100\\% $b % $\n=c$", ["$b=c$"]),
    "closer in a comment": ("\\[a % \\]\n=b\\]", ["$$a=b$$"]),
    "row spacing": (r"\[a\\[2pt]b\] x\\[3pt] $c$", [r"$$a\\[2pt]b$$", "$c$"]),
    "comment after a row break": ("\\[a\\\\% c\nb\\]", [r"$$a\\b$$"]),
    "verbatim": (r"\verb|$a$%| \begin{verbatim}$b$\end{verbatim} \url{x%$} $c$", ["$c$"]),
    "iffalse": (r"\iffalse $a$ \fi $b$", ["$b$"]),
    "preamble": (r"\documentclass{x}\title{$a$}\begin{document}$b$\end{document}$c$", ["$b$"]),
    "be and ee": (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be \beta \ee", [r"$$\beta$$"]),
    "mixed pair": (r"\def\ee{\end{align}}\begin{align}a&=b\ee", ["$$a&=b$$"]),
    "nested pair": (
        r"\def\bs{\[\begin{split}}\def\es{\end{split}\]}\bs a&=b\es",
        ["$$a&=b$$"],
    ),
    "wrapper": (r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}}\eq{a={b}}", ["$$a={b}$$"]),
    "own environment": (r"\newenvironment{eq}{\[}{\]}\begin{eq}a=b\end{eq}", ["$$a=b$$"]),
    "dollars as a pair": (r"\def\dd{$$}\dd a=b \dd", ["$$a=b$$"]),
    "math environment": (r"\begin{math}a\end{math}\ensuremath{b}", ["$a$", "$b$"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_finds_the_maths(text, expected):
    assert maths(text, "latex") == expected


@pytest.mark.parametrize(
    "name", ["equation", "align*", "gather", "multline", "flalign", "eqnarray"]
)
def test_displays_keep_their_environment(name):
    display = rf"\begin{{{name}}}a=b\end{{{name}}}"
    assert maths(rf"\begin{{subequations}}{display}\end{{subequations}}", "latex") == [
        f"$${display}$$"
    ]


def test_a_wrapper_passes_on_its_label():
    text = r"\newcommand{\eq}[2]{\begin{equation}\label{#1}#2\end{equation}}\eq{one}{a=b}"
    (block,) = of_kind(Maths, read_text(text, "latex"))
    assert (block.latex, block.label) == ("a=b", "one")


@pytest.mark.parametrize(
    "definition",
    [
        r"\newcommand{\a}[2][x]{\frac{#1}{#2}}",
        r"\renewcommand*\a{\}}",
        r"\def\a#1#2{#1^{#2}}",
        r"\DeclareMathOperator*{\a}{arg\,max}",
        r"\DeclarePairedDelimiter\a\lvert\rvert",
        r"\let\a\alpha",
    ],
)
def test_definitions_are_taken_whole(definition):
    document = read_text(f"{definition} then", "latex")
    assert [block.latex for block in of_kind(MacroDefinitions, document)] == [definition]


def test_prose_headings_and_directives():
    text = (
        "\\newtheorem{mine}{Lemma}\\section*[s]{The \\emph{case}}\\label{s}\n% derive: s > 0\n"
        r"\begin{mine}By~\cref{a,b} and \cite[p.~3]{x} it is \textbf{so}.\end{mine}"
    )
    document = read_text(text, "latex")
    assert words(text, "latex") == r"Lemma: By \eqref{a}, \eqref{b} and it is so."
    assert [block.text for block in of_kind(Heading | Directive, document)] == ["The case", "s > 0"]


def read_project(folder, **files):
    for name, text in files.items():
        path = folder / name.replace("_", ".")
        path.write_text(text)
    return read(folder / "main.tex", folder)


def test_inputs_and_style_files(tmp_path):
    document = read_project(
        tmp_path,
        main_tex=r"\usepackage{amsmath,own}$a$\input{part}$c$",
        own_sty=r"\newcommand{\R}{\mathbb R} $no$",
        part_tex="\n$b$",
    )
    assert formulas(document) == ["$a$", "$b$", "$c$"]
    assert len(of_kind(MacroDefinitions, document)) == 1
    span = of_kind(Maths, document)[1].span
    assert (span.source.path, span.line) == (str(tmp_path / "part.tex"), 2)
    assert str(tmp_path / "amsmath.sty") in document.included


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("gone", "no such file"),
        ("main", "includes itself"),
        ("loop", "includes itself"),
        ("../secret", "outside the project"),
        ("link", "outside the project"),
        ("binary", "binary"),
        ("x" * 5000, "no such file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_input_costs_only_itself(tmp_path, name, reason):
    (tmp_path / "secret.tex").write_text("$secret$")
    project = tmp_path / "project"
    project.mkdir()
    (project / "link.tex").symlink_to(tmp_path / "secret.tex")
    document = read_project(
        project, main_tex=rf"\input{{{name}}}$a$", loop_tex=r"\input{main}", binary_tex="\0\1"
    )
    assert formulas(document) == ["$a$"]
    (skipped,) = of_kind(Skipped, document)
    assert reason in skipped.message


def test_inputs_that_multiply_are_cut_short(tmp_path):
    files = {f"f{n}_tex": rf"\input{{f{n + 1}}}" * 5 for n in range(15)}
    document = read_project(tmp_path, main_tex=r"\input{f0}$a$", f15_tex="x", **files)
    assert formulas(document) == ["$a$"]
    assert "more than 2,000 files" in of_kind(Skipped, document)[0].message
