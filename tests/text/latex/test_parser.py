import pytest

from derive.text.latex.cleanup import clean
from derive.text.latex.macros import Macros
from derive.text.latex.parser import parse
from derive.text.latex.tokens import render, tokenize
from derive.text.latex.tree import NodeKind


def tree_of(latex):
    return parse(clean(Macros().expand(tokenize(latex))))


def outline(node):
    node = node.core
    if not node.children:
        return node.text
    parts = " ".join(outline(child) for child in node.children if child)
    return f"<{node.kind.name.lower()}{node.text} {parts}>"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac12 x", "<product <fraction 1 2> x>"),
        (r"x^2_i", "<script x i 2>"),
        (r"(a{)}^T", "<script <bracket( a> T>"),
        (r"|a||b|", "<product <bracket| a> <bracket| b>>"),
        (r"||a||", r"<bracket\| a>"),
        (r"\left| a |b| \right|", "<bracket| <product a <bracket| b>>>"),
        (r"p(a|b, c)", "<product p <bracket( <list|, a b c>>>"),
        (r"(P||Q)", "<bracket( <list‖ P Q>>"),
        (r"{n \choose k}", "<binomial n k>"),
        (r"a \cdot -b", r"<product a \cdot <sum <signed - b>>>"),
        (r"a \textcolor{red}{+ b}", "<sum <signed a> <signed + b>>"),
        (r"\mathrm{RSS} \, x", "<product RSS x>"),
        (r"10{,}000.5", "10000.5"),
        ("σ₁² − μ", r"<sum <signed <script \sigma 1 2>> <signed - \mu>>"),
    ],
)
def test_structure(latex, expected):
    assert outline(tree_of(latex)) == expected


@pytest.mark.parametrize(
    ("latex", "expanded"),
    [
        (r"\newcommand{\f}[2][z]{#1+#2} \f{a} \f[b]{c}", "z+a b+c"),
        (r"\def\f#1{(#1)} \def\g{\f} \g x", "(x)"),
        (r"\DeclareMathOperator*{\op}{op} \op", r"\operatorname{op}"),
        (r"\DeclarePairedDelimiter\abs||\abs*{x}", r"\left|x\right|"),
        (r"\def\f{a} \let\g\f \def\f{b} \g\f", "ab"),
        (r"\def\f{a} \providecommand{\f}{b} \f", "a"),
        (r"\let\old\phi \renewcommand{\phi}{\hat\old} \phi", r"\hat\phi"),
    ],
)
def test_macros(latex, expanded):
    assert render(Macros().expand(tokenize(latex))).strip() == expanded


def test_positions_survive_macros():
    latex = r"\def\sq#1{#1^2} a + \sq{\mu}"
    typed = {node.kind: latex[slice(*node.extent)] for node in tree_of(latex).walk() if node}
    assert typed[NodeKind.SCRIPT] == r"\sq{\mu}"
    assert typed[NodeKind.LETTER] == r"\mu"
