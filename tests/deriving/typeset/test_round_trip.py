"""Typeset, then parse: the same expression comes back."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.deriving.typeset import lines
from derive.maths.algebra import build as b
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.printing import Style, latex
from derive.maths.algebra.terms import Op
from derive.maths.kernel.inference import prove_equal
from derive.reading.candidates.formula import read_formula
from derive.reading.candidates.page import read_page
from derive.text.documents import read_text

n, i = b.symbol("n"), b.symbol("i")
x, sigma = b.symbol("x"), b.symbol(r"\sigma", b.ONE)
u, v = b.symbol("u", shape=(n, b.ONE)), b.symbol(r"\mu", i, shape=(n, b.ONE))
A, S = b.symbol("A", shape=(n, n)), b.symbol(r"\Sigma", i, shape=(n, n))
ASSUMPTIONS = Assumptions({sigma: frozenset({Trait.POSITIVE})})


def combined(inner, unary, binary):
    return st.builds(lambda f, p: f(p), st.sampled_from(unary), inner) | st.builds(
        lambda f, p, q: f(p, q), st.sampled_from(binary), inner, inner
    )


def positive(term):
    return b.add(b.power(term, b.TWO), sigma)


MATRICES = st.recursive(
    st.sampled_from([A, S, b.inverse(S)]),
    lambda inner: combined(inner, [b.transpose, b.negate], [b.add, b.subtract, b.multiply]),
    max_leaves=3,
)
LEAVES = st.one_of(
    st.sampled_from([x, sigma, b.PI, b.symbol("w", i, b.ZERO), b.symbol(r"\hat{\beta}")]),
    st.sampled_from([2, -3, Fraction(1, 2), Fraction(-5, 7)]).map(b.number),
    MATRICES.map(lambda M: b.multiply(b.transpose(b.subtract(u, v)), M, u)),
    MATRICES.map(b.trace),
    st.sampled_from([b.determinant(S), b.norm(u), b.probability("p", [b.symbol("c", b.ONE)])]),
)
UNARY = [
    b.negate,
    lambda p: b.power(p, b.TWO),
    lambda p: b.sqrt(positive(p)),
    lambda p: b.function("log", positive(p)),
    lambda p: b.multiply(b.function("log", sigma), p),
    lambda p: b.function("exp", p),
    lambda p: b.function("abs", p),
    lambda p: b.bind(Op.SUM, b.multiply(p, b.symbol("y", b.symbol("k"))), b.symbol("k"), b.ONE, n),
]
BINARY = [b.add, b.subtract, b.multiply, lambda p, q: b.divide(p, positive(q))]
SCALARS = st.recursive(LEAVES, lambda inner: combined(inner, UNARY, BINARY), max_leaves=6)
STYLES = st.builds(
    Style,
    st.booleans(),
    st.sampled_from(["T", r"\top"]),
    st.sampled_from([r"\ln", r"\log"]),
    st.sampled_from([r"\exp", "e"]),
)


@given(SCALARS, STYLES)
def test_typeset_then_parse_gives_the_same_expression(term, style):
    (parsed,), _ = read_formula(latex(term, style), symbols=term.symbols)
    assert parsed == term or prove_equal(parsed, term, ASSUMPTIONS)


@settings(max_examples=15)
@given(st.lists(SCALARS, min_size=6, max_size=9))
def test_breaking_a_line_does_not_change_what_it_says(terms):
    def parsed(body):
        page = read_page(read_text(rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"))
        return [link.right.term for chain in page.chains for link in chain.links]

    text = latex(b.multiply(b.TWO, b.add(*terms)), Style(bold=True))
    whole = parsed(f"z &= {text}")
    assert (
        parsed(r" \\ ".join(lines.aligned([lines.Equation("z", "=", text)])[0])) == whole != [None]
    )
