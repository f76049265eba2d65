from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.reading.candidates.page import read_page
from derive.text.documents.model import Document, Maths, Prose
from derive.text.results import Code
from derive.text.source import Source, Span
from tests.reading.pages import links_of, page_of, side_of

PIECES = r"""x y A I d e p E N T f i n 0 1 2 .5 \mu \Sigma \pi + - \pm = = < \sim \in \to , ; : | \|
( ) ( ) [ ] \{ \} { } { } ^ _ ^ _ ' ! / \cdot \times \otimes & \\ \quad \frac \sqrt \sum \prod \int
\lim \log \det \max \arg \partial \nabla \dots \infty \hat \bar \mathbf \mathrm \mathbb \left \right
. \text{if} \text{a b} \text{} \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} \begin{align}
\end{align} \overset \underset \underbrace \boxed \color \label \langle \rangle \choose \def \m #1
\newcommand \Rightarrow \not \% ² α \binom \Delta \cup ^T _i ^{-1} _{i=1}^n (x) dx \frac{d}{dx}"""
WORDS = ["Let", "be a matrix", "is a vector", "and", "if", "are independent", "random", ". Then"]
soup = st.lists(st.sampled_from([*PIECES.split(), "\n"]), max_size=12).map(" ".join)
GAPS = r"""@ = @;@ + @;@ @;\frac{@}{@};(@)^T @;@^{@};{@}_{@};\sum_{@}^{@} @;\int_{@} @ d@;f(@, @)
;p(@ | @);E[@];|@|;\|@\|;[@]_{@}^{@};@ + \dots + @;@ \sim N(@, @);\frac{d @}{d @};\nabla_{@} @;@'(@)
;\begin{pmatrix} @ & @ \\ @ & @ \end{pmatrix};\begin{cases} @ & @ < @ \end{cases};\log @ @;@ / @
;\hat{@};\max_{@} @;@ \in \mathbb{R}^{@};@ > @;@ \otimes @;\mathrm{diag}(@)
;\langle @, @ \rangle;[@, @]"""


@st.composite
def filled(draw, inner):
    first, *rest = draw(st.sampled_from(GAPS.split(";"))).split("@")
    return first + "".join(f"{draw(inner)} {part}" for part in rest)


letters = st.sampled_from([*"xyAIni012", r"\mathbf{w}", "x_i", r"\Sigma", r"\dots", ""])
near_maths = st.recursive(letters, filled, max_leaves=8)


def read_all(parts):
    """Read prose and formulas, and use all that is offered lazily."""
    source = Source("<fuzz>", "".join(words + latex for words, latex, _ in parts))
    blocks, at = [], 0
    for words, latex, display in parts:
        blocks.append(Prose(words, Span(source, at, at := at + len(words))))
        blocks.append(Maths(latex, Span(source, at, at := at + len(latex)), display))
    for link in links_of(read_page(Document("<fuzz>", tuple(blocks)))):
        assert 0 <= link.span.start <= link.span.end <= len(source.text)
        list(link.other_readings())
        for side in (link.left, link.right):
            assert (side.term is None) != (side.problem is None)
            for edit in islice(side.edits(), 40):
                edit.term()
                assert edit.latex() or edit.replacements


pages = st.lists(st.tuples(st.sampled_from(WORDS), soup | near_maths, st.booleans()), max_size=4)


@settings(max_examples=300)
@given(pages)
def test_nothing_crashes_the_reader(parts):
    read_all(parts)


@pytest.mark.parametrize(
    ("latex", "code", "message"),
    [
        (r"a \frobnicate{b} + c", Code.UNKNOWN_COMMAND, r"`\frobnicate` is unknown"),
        (r"\begin{tikzcd} a \end{tikzcd}", Code.UNKNOWN_COMMAND, "`tikzcd` is unknown"),
        (r"(a + b", Code.SYNTAX, "`(` is never closed"),
        (r"a + b)", Code.SYNTAX, "never opened"),
        (r"a + \frac{b}", Code.SYNTAX, "missing after"),
        (r"a^b^c", Code.SYNTAX, "two superscripts"),
        (r"a \cdot \log", Code.SYNTAX, "no argument"),
        (r"x^23", Code.AMBIGUOUS, "only the first digit"),
        (r"2{a + b}", Code.AMBIGUOUS, "braces do not show"),
        (r"1 + 4 + \dots + n", Code.UNSUPPORTED, "pattern"),
        ("{" * 4000 + "a" + "}" * 4000, Code.OVER_LIMIT, "nested"),
        ("{" * 10_000 + "a" + "}" * 10_000, Code.OVER_LIMIT, "longer than"),
        ("(" * 500 + "a" + ")" * 500, Code.OVER_LIMIT, "nested"),
        (r"\sqrt" * 500 + " a", Code.OVER_LIMIT, "nested"),
        (r"\ln " * 500 + "a", Code.OVER_LIMIT, "nested"),
        (r"\sum_i " * 500 + "a", Code.OVER_LIMIT, "nested"),
        (r"\int " * 300 + "a" + " dx" * 300, Code.OVER_LIMIT, "nested"),
        ("-" * 500 + "a", Code.SYNTAX, "nothing after"),
        ("a" + "/a" * 500, Code.OVER_LIMIT, "slashes"),
        ("a" + "!'" * 500, Code.OVER_LIMIT, "scripts"),
        ("9" * 5000, Code.OVER_LIMIT, "digits"),
        (r"\def\loop{a\loop} \loop", Code.OVER_LIMIT, r"`\loop` expands without end"),
        (r"\def\loop{\loop} \loop", Code.OVER_LIMIT, "without end"),
        (r"\def\twice#1{\twice{#1#1}} \twice{a}", Code.OVER_LIMIT, "without end"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_side_gets_a_message_and_spoils_nothing_else(latex, code, message):
    first, second = links_of(page_of(f"$$ x = {latex} $$\n\nAnd\n\n$$ y = 2 $$"))
    problem = first.right.problem or first.caveat.problem
    assert problem.code is code
    assert message in problem.message
    assert first.left.term and second.left.term and second.right.term


@pytest.mark.parametrize(
    "form", ["({})", r"\frac{{1}}{{{}}}", "e^{{{}}}", "f(1 + 2 {})^2", "x_{{{}}}"]
)
def test_any_depth_is_read_or_refused(form):
    latex = "a"
    for depth in range(70):
        latex = form.format(latex)
        if depth % 7 == 0:
            side = side_of(latex)
            assert side.term or side.problem.code is Code.OVER_LIMIT
            assert depth > 10 or side.term
            for edit in islice(side.edits(), 3):
                edit.term()


def test_many_large_expansions_are_cut_off_and_later_formulas_still_read():
    macros = r"\def\a{" + "x" * 90 + r"}\def\b{" + r"\a" * 90 + "}"
    text = "$$" + macros + r"\phantom{\b}" * 20 + r"y = \b $$ and $$ z = 1 $$"
    first, second = links_of(page_of(text))
    assert first.right.problem.code is Code.OVER_LIMIT
    assert second.right.term


def test_a_problem_points_at_its_cause():
    assert side_of("a + ? b").problem.span.text == "?"
    (link,) = links_of(page_of(r"$$a + \frobnicate b$$"))
    assert link.caveat.problem.span.text == r"\frobnicate"


def test_what_a_document_skipped_is_reported():
    (notice,) = page_of("\\[ a = b \\]\n\\input{absent}", "latex").warnings
    assert (notice.code, notice.line) == (Code.NOT_READ, 2)
