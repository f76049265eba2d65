import re

import pytest

from derive.app.report import html
from derive.app.report.maths.mathml import formula
from derive.text.documents import read_text
from derive.text.documents.written import as_written
from derive.text.results import Code, FileReport, Step, Verdict
from derive.text.source import Span
from tests.app.project.samples import RIGHT, WRONG, run
from tests.app.report.browser import CHROMIUM, measure
from tests.app.report.test_typesetting import text, tree

needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
ROW = " & ".join([r"\cos\alpha \sin\beta \sin\gamma - \sin\alpha \cos\gamma"] * 4)
SUM = " + ".join(f"{n}a^{n}b" for n in range(2, 10))


def page_of(note):
    return run("check", "-", "--format", "html", input=note).stdout


def rows_of(note):
    return [tree(row) for row in re.findall(r'"maths">(.*?)</div>', page_of(note))]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"M = \begin{bmatrix*}[r] 1 & -2 \end{bmatrix*}", "M=[1−2]"),
        (r"f = \begin{cases*} 1 & if $x \leq 0$ \end{cases*}", "f={1ifx≤0"),
        (r"g = \SI{9.8}{\kilo\meter\per\second\squared}", "g=9.8kms−2"),
        (r"\num{1.5e3} = 1500", "1.5×103=1500"),
        (r"q = \prescript{n}{}{C}_k", "q=Ckn"),
        (r"r = \textcolor[rgb]{1,0,0}{s}", "r=s"),
    ],
)
def test_a_row_looks_as_its_author_wrote_it(latex, shown):
    assert text(rows_of(f"$${latex}$$")[-1]).replace("\u2063", "") == shown


def test_rules_and_spaces_stay_where_they_are():
    (row,) = rows_of(
        r"$$M = \begin{array}{*{2}{c}|c} 1&2&3 \\ \hline 4&5&\text{if $u$} \end{array}$$"
    )
    styles = {text(cell): cell.get("style", "") for cell in row.iter("mtd")}
    assert [cell for cell in styles if "border-right" in styles[cell]] == ["2", "5"]
    assert [cell for cell in styles if "border-top" in styles[cell]] == ["4", "5", "ifu"]
    assert row.find(".//mtext").text == "if\xa0"


@pytest.mark.parametrize("latex", [r"\foo{a}{b}", r"\text{a \foo}", r"\si{\furlong}"])
def test_what_cannot_be_typeset_shows_its_source(latex):
    assert tree(formula(latex)).find("code").text == latex


def test_a_fact_from_words_is_shown_with_its_sentence():
    document = read_text("First. Let $s$ be the sum of $a$ and $b$. More.\n\n$$s = a - b$$")
    source, row = document.blocks[0].span.source, document.blocks[-1].span
    step = Step(row, Verdict.WRONG, Code.NOT_EQUAL, "no", uses=(Span(source, 7, 11),))
    page = html.render([as_written(FileReport("a.md", (step,)), document, "")])
    shown = re.search(r'compared source.*?"maths">(.*?)</div>', page)[1]
    assert text(tree(shown)) == "Letsbethesumofaandb."


def test_a_card_names_the_line_that_the_terminal_does():
    note = WRONG.replace("a^2 -", "a^2\n-")
    assert "-:4:1: wrong" in run("check", "-", input=note).stdout
    assert re.search(r"<h3>.*line 4<", page_of(note))


def test_a_long_fraction_folds_and_a_wide_matrix_says_its_width():
    assert len(tree(formula(rf"\frac{{{SUM} + {SUM}}}{{2}}")).findall(".//mfrac//mtr")) > 2
    assert tree(formula(r"\frac{a + b}{2}")).find(".//mtr") is None
    assert tree(formula(rf"\begin{{matrix}}{ROW}\end{{matrix}}"))[0].get("class") == "ems-60"


@needs_browser
def test_sizes_filters_and_folding_in_a_browser(course, tmp_path):
    note = rf"$$M = \begin{{matrix}}{ROW}\end{{matrix}}$$" + "\n\n$$y = \\Big(x\\Big)^2$$"
    course({"c/a.md": note, "c/b.md": WRONG, "c/c.md": RIGHT, "c/d.md": "$1 + 1 = 2$"})
    script = """
      click(".contents a");
      await new Promise(done => setTimeout(done, 100));
      const cells = all("mtd"), [open, close] = all("mo[minsize]");
      seen.spill = Math.max(...cells.map(cell => box(cell.lastChild).right - box(cell).right));
      seen.brackets = [box(open).height > 24, box(close).height == box(open).height];
      click(".file summary");
      seen.folded = shown(".rows > li").length;
      all(".file").forEach(file => file.open = true);
      click("#only-untested");
      seen.untested = shown(".rows > li").map(row => row.dataset.kind);
      seen.files = shown(".file").length;
    """
    seen = measure(run("check", "c", "--format", "html").stdout, script, tmp_path)
    assert seen.pop("spill") <= 0
    assert seen == {"brackets": [True, True], "folded": 0, "untested": ["given"] * 4, "files": 3}
