import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.maths.algebra.printing import plain
from derive.reading.model import EditKind
from tests.reading.pages import last_link

PREAMBLE = r"""
$\newcommand{\T}{^{\mathsf T}} \newcommand{\quadratic}[2]{#1\T #2 #1} \newcommand{\half}{\tfrac12}
\newcommand{\inv}[1]{\left(#1\right)^{-1}}$
Let $x$, $\mu_1$ and $\mu_2$ be vectors of length $d$, and let $A$ be a $d \times d$ matrix.
Let $a$, $b$, $n$, $\sigma_1$ and $\sigma_2$ be scalars, with $a^T = a$.

$$ 0 \to """

ATOMS = ["a", "b", "3", r"\sigma_1", r"\sigma^2_2", r"\half", r"{\sigma}_1^2", r"\ln |A|"]
ATOMS += [r"\quadratic{(x - \mu_1)}{A^{-1}}", r"x^T \inv{A} \mu_2", r"\|x\|^2", r"\frac12"]
FORMS = ["{} + {}", "{} - {}", r"\frac{{{}}}{{{}}}", r"({}) \cdot ({})", r"e^{{{}}} ({})"]
FORMS += [r"\sqrt{{{}}} \left[ {} \right]", r"\ln({}) - \sum_{{i=1}}^n ({})^2"]
FORMS += [r"\underbrace{{{}}}_{{c}} + \textcolor{{red}}{{{}}}", "{} \\\\\n & + {}"]
formulas = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS[:-1]), inner, inner),
    max_leaves=4,
)


def applied(text, replacements):
    for replacement in sorted(replacements, key=lambda r: -r.span.start):
        text = text[: replacement.span.start] + replacement.text + text[replacement.span.end :]
    return text


@given(st.builds(str.format, st.sampled_from(FORMS), formulas, formulas), st.randoms())
def test_applying_an_edit_and_reading_again_gives_its_term(latex, random):
    text = f"{PREAMBLE}{latex} $$"
    side = last_link(text).right
    edits = list(side.edits())
    for edit in random.sample(edits, min(len(edits), 6)):
        if edit.term() is not None:
            again = last_link(applied(text, edit.replacements)).right
            assert plain(again.term) == plain(edit.term()), edit.description
            assert again.latex == edit.latex()


@pytest.mark.parametrize(
    ("written", "mended", "kind"),
    [
        (r"e^{a - b}", r"e^{a + b}", EditKind.SIGN),
        (r"e^a", r"e^{-a}", EditKind.SIGN),
        (r"-a b", r"a b", EditKind.SIGN),
        (r"\int_0^{-a} b \, db", r"\int_0^{a} b \, db", EditKind.SIGN),
        (r"a + \ln b", r"a + 2 \ln b", EditKind.FACTOR),
        (r"\half a", r"a", EditKind.FACTOR),
        (r"\frac14 a", r"\frac12 a", EditKind.FACTOR),
        (r"a \sigma_2^2", r"a \sigma_2", EditKind.EXPONENT),
        (r"\sigma_1^2 / \sigma_2^2", r"\sigma_1 / \sigma_2", EditKind.EXPONENT),
        (r"\sigma_1 - \sigma_2", r"\sigma_2 - \sigma_1", EditKind.INDEX),
        (r"x A x", r"x^T A x", EditKind.TRANSPOSE),
        (r"\quadratic{x}{A}", r"\quadratic{x}{A^{-1}}", EditKind.INVERSE),
        (r"\frac{a}{b}", r"\frac{b}{a}", EditKind.ORDER),
        (r"\ln \ln a", r"\ln a", EditKind.FUNCTION),
    ],
)
def test_offers_the_repair_in_the_authors_notation(written, mended, kind):
    side = last_link(f"{PREAMBLE}{written} $$").right
    edit = next(edit for edit in side.edits() if edit.latex() == mended)
    assert edit.kind is kind
    assert edit.term() == last_link(f"{PREAMBLE}{mended} $$").right.term


def test_only_the_kinds_asked_for_are_offered():
    side = last_link(f"{PREAMBLE} 2a - b^2 $$").right
    wanted = [edit.latex() for edit in side.edits() if edit.kind is EditKind.EXPONENT]
    assert wanted
    assert [edit.latex() for edit in side.edits({EditKind.EXPONENT})] == wanted


def test_signs_come_first():
    kinds = [edit.kind for edit in last_link(f"{PREAMBLE} 2a - b^2 $$").right.edits()]
    assert kinds == sorted(kinds, key=lambda kind: kind is not EditKind.SIGN)
