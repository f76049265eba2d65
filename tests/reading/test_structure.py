import json

import pytest

from derive.judging.lint.page import typos_in
from derive.reading.candidates.page import read_page
from derive.reading.evidence import Proposal
from derive.reading.model import Relation
from derive.text.documents import read
from derive.text.results import Code
from tests.reading.pages import last_link, links_of, page_of, rows_of


@pytest.mark.parametrize(
    ("latex", "rows"),
    [
        (r"a &= b \\ &= c", ["a = b", "b = c"]),
        (r"a &= b \\ c &= d", ["a = b", "c = d"]),
        (r"a &= b \\ -c &= d", ["a = b", "-c = d"]),
        (r"a &= b \\ &\quad - c \\ &= d", ["a = b - c", "b - c = d"]),
        (r"a &= b + \\ & + c", ["a = b + c"]),
        (r"a = \\ b", ["a = b"]),
        (r"& a + b \\ =& c", ["a + b = c"]),
        (r"a &=& b \nonumber \\[2pt] &\le& c", ["a = b", "b ≤ c"]),
        ("a &= b\nc &= d", ["a = b", "c = d"]),
        ("a &= b\n-c &= d", ["a = b", "-c = d"]),
        ("a = b\nf(x) = d", ["a = b", "f(x) = d"]),
        ("a = b\n(c + d) = e", ["a = b (c + d)", "b (c + d) = e"]),
        (r"a = b, \quad c = d.", ["a = b", "c = d"]),
        (r"a = b \qquad c = d", ["a = b", "c = d"]),
        (r"a &= b & c &= d \\ &= e", ["a = b", "b = e", "c = d"]),
        (r"a = b \text{ and } c = d", ["a = b", "c = d"]),
        (r"a = b \Rightarrow c = d", ["a = b", "c = d"]),
        (r"a &= b && \text{(by symmetry)} \\ &= c", ["a = b", "b = c"]),
        (r"a = b \quad (x > 0)", ["a = b", "x > 0"]),
        (r"a = b, \; i = 1, \dots, n", ["a = b", r"i = 1, \dots, n"]),
        (r"H_0: \; a = b", ["a = b"]),
        (r"\boxed{a = b}", ["a = b"]),
        (r"a &= b \\ \intertext{and so} &= c", ["a = b", "b = c"]),
        (r"a &= (b \\ &= c \\ &= d", ["a = (b", "(b = c", "c = d"]),
        (r"\begin{multline} a = b \\ c \end{multline}", ["a = b c"]),
        (r"\begin{array}{rl} a & = b \\ & = c \end{array}", ["a = b", "b = c"]),
        (r"a + b", ["a + b other a + b"]),
    ],
)
def test_rows(latex, rows):
    assert rows_of(f"$$ {latex} $$") == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("$$a = b$$\n$$= c$$", ["a = b", "b = c"]),
        ("$$a = b$$\n$$+ c$$", ["a = b + c"]),
        ("$$a =$$\n$$b$$", ["a = b"]),
        ("So $a = b$\n$$= c$$", ["a = b", "b = c"]),
        ("$$a = b$$\nand, as $x = y$,\n$$= c$$", ["a = b", "b = c", "x = y"]),
        ("Here $a + b$ is $> 0$.", []),
    ],
)
def test_rows_across_formulas(text, rows):
    assert rows_of(text) == rows


def test_a_link_covers_its_own_row_only():
    page = page_of("$$\na\n&= b \\\\\n&= c\n+ d \\\\\ne &=\nf\n$$")
    assert [link.span.text for link in links_of(page)] == ["= b", "= c\n+ d", "e &=\nf"]


def test_labels_and_citations():
    text = r"""\begin{align} a &= b \label{one} \\ c &\overset{\eqref{one}}{=} d \tag{2} \end{align}
    By \eqref{one}, \[ e = f \quad \text{by (2)} \]"""
    first, second, third = page_of(text, "latex").chains
    assert (first.labels, second.labels) == (("one",), ("2",))
    assert (second.links[0].cited, third.cited, third.links[0].cited) == (
        ("one",),
        ("one",),
        ("2",),
    )


@pytest.mark.parametrize(
    ("sign", "relation"),
    [
        (":=", Relation.DEFINED),
        (r"\stackrel{\text{def}}{=}", Relation.DEFINED),
        (r"\overset{d}{=}", Relation.OTHER),
        (r"\not=", Relation.UNEQUAL),
        ("≤", Relation.AT_MOST),
        (r"\underset{2}{\overset{1}{\gtrless}}", Relation.GREATER),
    ],
)
def test_signs(sign, relation):
    assert last_link(f"$$ a {sign} b $$").relation is relation


@pytest.mark.parametrize(
    ("words", "cue"),
    [
        ("Define", Proposal.DEFINITION),
        ("Setting the derivative to zero,", Proposal.CONSTRAINT),
        ("The two classes tie here.", Proposal.CONSTRAINT),
        ("Dividing by two,", Proposal.CONSEQUENCE),
        ("Expanding,", Proposal.IDENTITY),
        ("We drop the terms without the class. This leaves", Proposal.UP_TO_CONSTANT),
        ("If the design is balanced,", Proposal.CONDITION),
        ("Here $a$ has zero mean. Next, we have", Proposal.CONDITION),
        ("By Jensen's inequality", Proposal.CITATION),
        ("$$c = d$$\nwhere", Proposal.EXPLANATION),
    ],
)
def test_cues(words, cue):
    assert page_of(f"{words}\n$$a = b$$").chains[-1].evidence.hints(cue)
    assert not page_of("We have\n$$a = b$$").chains[-1].evidence.items


@pytest.mark.parametrize("words", ["If we expand it,", "If $c = 1$,", "If $a$ is positive,"])
def test_a_condition_that_is_read_is_not_unread(words):
    assert not page_of(f"{words}\n$$a = b$$").chains[-1].evidence.hints(Proposal.CONDITION)


def test_a_theorem_concludes_after_then():
    page = page_of("**Theorem:** Let\n$$a = b$$\nThen\n$$c = d$$\n**Proof:** Note\n$$e = f$$")
    assert [chain.evidence.hints(Proposal.GOAL) for chain in page.chains] == [False, True, False]


def test_round_brackets_are_read_as_meant_and_reported():
    page = page_of(r"$$ \sqrt(a + b) = e^(a + b) $$")
    braced = last_link(r"$$ \sqrt{a + b} = e^{a + b} $$")
    (link,) = links_of(page)
    assert (link.left.term, link.right.term) == (braced.left.term, braced.right.term)
    assert [notice.code for notice in page.warnings] == [Code.ROUND_BRACKETS] * 2
    assert [(e.span.text, e.text) for e in page.warnings[0].edits] == [("(", "{"), (")", "}")]


def test_a_stray_index_is_a_possible_typo():
    (notice,) = typos_in(page_of("$$ g_i = a_i b_i + a_j c_i $$").text)
    assert (notice.code, notice.fault.text) == (Code.POSSIBLE_TYPO, "j")
    assert not list(typos_in(page_of("$$ g_i - g_j = a_i b_i - a_j c_i $$").text))


@pytest.mark.parametrize(
    ("text", "exempt"),
    [
        ("\\begin{align}\na &= b \\\\\n&= c \\\\ % derive: ignore\n&= d\n\\end{align}", "c"),
        ("\\begin{align}\na &= b \\\\\n% derive: ignore\n&= c \\\\\n&= d\n\\end{align}", "c"),
        ("% derive: ignore\n\\begin{align}\na &= b \\\\\n&= c\n\\end{align}\n\\[d = e\\]", "bc"),
        ("% derive: ignore\nFor $x = y$:\n\\[a = b\\]\n\\[d = e\\]", "b"),
        ("Wrongly $a = b$. % derive: ignore\n\\[d = e\\]", "b"),
        ("\\[a = b\\]\n% derive: ignore\n", ""),
    ],
)
def test_exemptions(text, exempt):
    links = links_of(page_of(text, "latex"))
    assert "".join(link.right.latex for link in links if link.exempt) == exempt


@pytest.mark.parametrize("folder", ["reference", "cases/gauss", "cases/course", "cases/reports"])
def test_every_labelled_line_has_a_link_with_terms(shared, folder):
    for name, labels in json.loads((shared / folder / "expected.json").read_text()).items():
        links = links_of(read_page(read(shared / folder / name, shared)))
        for line in labels["holds"]:
            found = [link for link in links if link.span.line <= line <= link.span.end_line]
            assert found, (name, line)
            assert all(link.left.term and link.right.term for link in found), (name, line)
