import zipfile

import pytest

from derive import check
from derive.text.documents import DocumentError, read
from derive.text.documents.model import Heading, Skipped
from tests.text.documents.blocks import formulas, of_kind

SPACES = 'xmlns:w="urn:w" xmlns:m="urn:m" xmlns:o="urn:o" xmlns:mc="urn:mc"'


def tag(name, *parts):
    return f"<{name}>{''.join(parts)}</{name}>"


def option(name, value):
    return f'<m:{name} m:val="{value}"/>'


def r(text, *options):
    return tag("m:r", tag("m:rPr", *options), tag("m:t", text))


def e(*parts):
    return tag("m:e", *parts)


def text(words):
    return tag("w:r", tag("w:t", words))


def display(*rows):
    return tag("w:p", tag("m:oMathPara", *(tag("m:oMath", row) for row in rows)))


@pytest.fixture
def saved(tmp_path):
    def save(body, **parts):
        with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
            for name, xml in {"document": tag("w:body", body), **parts}.items():
                archive.writestr(f"word/{name}.xml", f"<w:{name} {SPACES}>{xml}</w:{name}>")
        return tmp_path / "a.docx"

    return save


SQUARE = tag("m:sSup", e(r("x")), tag("m:sup", r("2")))
DELETED_FRACTION = tag("m:f", tag("m:fPr", tag("m:ctrlPr", "<w:del/>")), tag("m:num", r("a")))
OPEN_BRACE = tag("m:dPr", option("begChr", "{"), option("endChr", ""))
NO_BAR = tag(
    "m:f", tag("m:fPr", option("type", "noBar")), tag("m:num", r("n")), tag("m:den", r("k"))
)
INLINE = tag("m:oMath", r("a=b"))
CELLS = (tag("w:tc", tag("w:p", part)) for part in ("", INLINE, text("(2.1)")))


@pytest.mark.parametrize(
    ("body", "latex"),
    [
        (display(r("a") + tag("w:ins", r("+b")) + tag("w:del", r("+c"))), "a+b"),
        (display(r("a") + tag("m:r", tag("w:ins", tag("m:t", "+b")))), "a+b"),
        (display(r("a") + tag("m:r", tag("w:del", tag("m:t", "+c")))), "a"),
        (display(tag("w:moveFrom", r("c")) + tag("w:moveTo", r("d"))), "d"),
        (display(DELETED_FRACTION), "a"),
        (display(r("a") + tag("m:r", tag("w:rPr", "<w:vanish/>"), tag("m:t", "+c"))), "a"),
        (display(r("a=b") + tag("m:r", "<w:br/>"), r("=c")), r"a=b\\=c"),
        (display(r("a=b") + r("+c", "<m:brk/>")), "a=b+c"),
        (display(tag("m:eqArr", e(r("a&amp;=b#(1)")), e(r("&amp;=c")))), r"a&=b\tag{1}\\&=c"),
        (tag("w:p", tag("w:r", "<w:tab/>"), INLINE, text(" (3)")), r"a=b\tag{3}"),
        (tag("w:tbl", tag("w:tr", *CELLS)), r"a=b\tag{2.1}"),
        (display(tag("m:nary", e(r("𝑥ⅆ𝑥")))), r"\intx\mathrm{d}x"),
        (display(tag("m:d", e(NO_BAR))), r"\binom{n}{k}"),
        (
            display(tag("m:d", OPEN_BRACE, e(tag("m:eqArr", e(r("1")))))),
            r"\begin{cases}1\end{cases}",
        ),
        (display(r("v", option("sty", "bi")) + r("=2ab")), r"\boldsymbol{v}=2ab"),
        (display(r("c=2ab", option("sty", "p")) + tag("m:rad", e(r("4")))), r"c=2ab\sqrt{4}"),
        (display(r("Var", option("sty", "p")) + r("(X)")), r"\operatorname{Var}(X)"),
        (display(SQUARE + r(" if x&gt;0")), r"x^{2}\text{if}x>0"),
        (display(r(r"\frac{a}{b}")), r"\frac{a}{b}"),
    ],
)
def test_equations_become_latex(saved, body, latex):
    path = saved(body)
    assert formulas(read(path, path.parent)) == [f"$${latex}$$"]


def test_headings_boxes_footnotes_and_mathtype(saved):
    heading = tag("w:p", tag("w:pPr", '<w:pStyle w:val="Titre1"/>'), text("Carrés"))
    box = tag("w:txbxContent", display(r("b")))
    both = tag("w:p", tag("w:r", tag("mc:Choice", box), tag("mc:Fallback", box)))
    old = tag("w:p", tag("w:r", tag("w:object", '<o:OLEObject ProgID="Equation.DSMT4"/>')))
    path = saved(
        heading + both + old,
        styles='<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>',
        footnotes=tag("w:footnote", display(r("c"))),
    )
    document = read(path, path.parent)
    assert [block.text for block in of_kind(Heading, document)] == ["Carrés"]
    assert formulas(document) == ["$$b$$", "$$c$$"]
    (skipped,) = of_kind(Skipped, document)
    assert (skipped.span.line, "MathType" in skipped.message) == (3, True)


def test_a_comment_in_the_margin_is_a_derive_comment(saved):
    body = tag("w:p", tag("m:oMath", r("1+1=3")), tag("w:r", '<w:commentReference w:id="0"/>'))
    comment = f'<w:comment w:id="0">{tag("w:p", text("derive: ignore"))}</w:comment>'
    assert [step.code for step in check(saved(body, comments=comment)).steps] == ["exempt"]


@pytest.mark.parametrize("body", ["<w:p>", "<w:p>" * 5000 + "</w:p>" * 5000], ids=["cut", "deep"])
def test_a_damaged_file_says_so(saved, body):
    path = saved(body)
    with pytest.raises(DocumentError, match="damaged"):
        read(path, path.parent)
