"""Random terms over a fixed cast of symbols."""

from fractions import Fraction

from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Op

x, y, s, p, n, d, i, X, Y = map(build.symbol, ["x", "y", "s", "p", "n", "d", "i", "X", "Y"])
A, B, S = (build.symbol(name, shape=(d, d)) for name in "ABS")
u, v, Z = (build.symbol(name, shape=(d, build.ONE)) for name in "uvZ")

KNOWN = Assumptions(
    {
        "s": frozenset({Trait.POSITIVE}),
        "p": frozenset({Trait.PROBABILITY}),
        "n": frozenset({Trait.POSITIVE, Trait.INTEGER}),
        "S": frozenset({Trait.POSITIVE_DEFINITE}),
        **dict.fromkeys("XYZ", frozenset({Trait.RANDOM})),
    }
)


def _function(name):
    return lambda term: build.function(name, term)


def _grow_scalar(parts):
    exponents = st.sampled_from([2, 3, -1, Fraction(1, 2), Fraction(-3, 2)]).map(build.number)
    return st.one_of(
        st.builds(build.add, parts, parts),
        st.builds(build.subtract, parts, parts),
        st.builds(build.multiply, parts, parts),
        st.builds(build.divide, parts, parts),
        st.builds(build.power, parts, exponents | st.sampled_from([n, x])),
        *(parts.map(_function(name)) for name in ("exp", "log", "abs", "sin", "cos", "gamma")),
        parts.map(lambda body: build.bind(Op.SUM, body, i, build.ONE, n)),
        parts.map(lambda body: build.bind(Op.PRODUCT, body, i, build.ONE, n)),
        parts.map(build.expectation),
    )


def _grow_matrix(parts):
    return st.one_of(
        st.builds(build.add, parts, parts),
        st.builds(build.subtract, parts, parts),
        st.builds(build.multiply, parts, parts),
        st.builds(build.multiply, st.sampled_from([x, s, build.TWO]), parts),
        parts.map(build.transpose),
        parts.map(build.inverse),
        parts.map(build.expectation),
    )


outer = [build.multiply(a, build.transpose(b)) for a, b in ((u, v), (u, u), (Z, u), (Z, Z))]
matrices = st.recursive(
    st.sampled_from([A, B, S, build.identity(d), *outer]), _grow_matrix, max_leaves=5
)
vectors = st.sampled_from([u, v, Z])
from_matrices = st.one_of(
    matrices.map(build.trace),
    matrices.map(build.determinant),
    st.builds(lambda a, m, b: build.multiply(build.transpose(a), m, b), vectors, matrices, vectors),
)
leaves = st.sampled_from([x, y, s, p, n, X, Y, build.symbol("a", i), build.ONE, build.TWO])
scalars = st.recursive(leaves, _grow_scalar, max_leaves=6)
mixed = st.recursive(leaves | from_matrices, _grow_scalar, max_leaves=3)
