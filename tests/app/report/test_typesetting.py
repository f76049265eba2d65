import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.app.report.maths.conversion import MAX_LENGTH
from derive.app.report.maths.mathml import formula
from derive.app.report.maths.sentences import assignments, evaluation, sentence
from derive.text.documents import read
from derive.text.documents.model import Maths
from tests.app.report.browser import MARKUP


def tree(markup):
    return ElementTree.fromstring(f"<main>{markup}</main>")


def text(element):
    return re.sub(r"[\s\u2061]", "", "".join(element.itertext()))


def marked(markup):
    return [text(part) for part in tree(markup).iter() if part.get("class") == "differs"]


def round_the_gap(markup, tag):
    holders = (part for part in tree(markup).iter(tag) if part.findall(".//*[@class='gap']"))
    return [text(part) for part in holders]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"a \not= b", "a≠b"),
        (r"a \overset{\eqref{eq:sum}}{=} b", "a=(eq:sum)b"),
        (r"\begin{dcases} 1 & \text{if $t \ge 0$} \\ 0 \end{dcases}", "{1ift≥00"),
        (r"\text{Q\&A}", "Q&A"),
        ("a &lt; b", "a<b"),
        (r"f''_X(x) + g'''", "fX″(x)+g‴"),
        (r"&= \left( a + b \label{x} \nonumber \\[2pt]", "=(a+b"),
        (r"+ c \right) \textcolor{red}{3.25}", "+c)3.25"),
    ],
)
def test_ordinary_notation_shows_no_source(latex, shown):
    page = tree(formula(latex))
    assert page.find("code") is None
    assert text(page).replace("\u2063", "") == shown


def test_structure_that_carries_meaning_is_kept():
    power = tree(formula(r"\begin{bmatrix} a \\ b \end{bmatrix}^{-1}")).find(".//msup")
    assert [text(part) for part in power] == ["[ab]", "−1"]
    stack = tree(formula(r"\sum_{\substack{i<n \\ j<m}}^k x")).find(".//munderover")[1]
    assert [text(row) for row in stack.iter("mtr")] == ["i<n", "j<m"]
    assert text(tree(formula(r"\overline{k+l} + m")).find(".//*[@class='overline']")) == "k+l"
    cells = tree(formula(r"\begin{array}{cc|c} 1 & 2 & 3 \end{array}")).iter("mtd")
    assert [text(cell) for cell in cells if "border-right" in cell.get("style", "")] == ["2"]


def test_only_what_differs_is_marked():
    assert marked(formula(r"a \sigma_2^2 + b", against=r"a \sigma_2 + b")) == ["2"]
    assert marked(formula("p + q = a - b", against="= a + b")) == ["−"]
    row = tree(formula(r"\frac{1}{1+x} = 1 + \frac{1}{y}", against=r"= 1 + \frac{2}{y}"))
    assert [len(part.findall("*[@class='differs']")) for part in row.iter("mfrac")] == [0, 1]


def test_a_missing_symbol_leaves_a_gap_where_it_belongs():
    written, mended = (rf"\begin{{matrix}} 3 & {x} \end{{matrix}}" for x in ("4", "-4"))
    assert round_the_gap(formula(written, against=mended), "mtd") == ["4"]
    assert marked(formula("a + xy", against="a + 2xy")) == []
    assert round_the_gap(formula("a + xy", against="a + 2xy"), "mrow") == ["x"]


def test_a_correction_that_starts_at_its_sign_borrows_the_left_side():
    corrected = formula("= a + b", against="p + q = a - b")
    assert (text(tree(corrected)), marked(corrected)) == ("p+q=a+b", ["+"])


def test_the_maths_in_sentences_is_typeset():
    assert tree(sentence(r"`\frac{a}{b}` lacks a sign")).find(".//mfrac") is not None
    assert text(tree(sentence(r"`x^2 + \frac{1}{\lamb …`"))) == "x2+..."
    assert tree(sentence(r"`\foo` is not defined")).find("code").text == r"\foo"
    assert tree(assignments({"σ₁": "1/2"})).find(".//mfrac") is not None
    assert len(tree(evaluation("the left side is [[1, 0], [0, 1]]")).findall(".//mtd")) == 4


@given(st.lists(st.sampled_from([*MARKUP, *'<>&"{}^_x', r"\frac", r"\left("]), max_size=6))
def test_any_latex_becomes_inert_markup(pieces):
    for element in tree(formula("".join(pieces), against="x")).iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & set(element.attrib)


def test_no_formula_of_the_public_proofs_shows_its_source(shared):
    folder = shared / "real/proofs"
    blocks = (block for path in sorted(folder.glob("*.md")) for block in read(path, folder).blocks)
    formulas = {block.latex for block in blocks if isinstance(block, Maths)}
    rows = [row for x in formulas for row in (x.split("\\\\\n") if len(x) > MAX_LENGTH else [x])]
    pages = {row: tree(formula(row)) for row in rows}
    raw = [row for row, x in pages.items() if x.findall("code") or set(text(x)) & set("\\$&")]
    assert len(rows) > 2000
    assert raw == []
