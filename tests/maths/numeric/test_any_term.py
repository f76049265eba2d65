"""Whatever a page holds, evaluation and the rules end in a value or in a stated exception."""

from contextlib import suppress
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op
from derive.maths.calculus.resolve import close
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.point import show
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.roots import solutions
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue
from tests.maths.numeric.shorthand import (
    T,
    absolute,
    arrays,
    assume,
    at,
    binder,
    binomial,
    chance,
    cov,
    density,
    det,
    diag,
    diff,
    exp,
    factorial,
    function,
    gamma,
    hadamard,
    half,
    integral,
    kron,
    law,
    limit,
    log,
    mean,
    norm,
    oo,
    product,
    scalars,
    term,
    total,
    trace,
    vec,
)

a, x, f, i, n, d, X, Y = scalars("a x f i n d X Y")
S, Q, H = arrays("S Q H", d, d)
u, V = arrays("u V", d)
KNOWN = assume(
    [a < x, x[i] > 0],
    laws=[(X, law("binomial", n, half)), (V, law("normal", 0, S))],
    independent=["Y", "X Y"],
    positive_definite="S",
    orthonormal="Q",
    idempotent="H",
    random="X Y V",
)
LEAVES = [a, x, x, i, n, x[i], X, Y[i], S, Q, H, u, u.t, V, oo, -oo, half, T(0), T(-1), T(10**40)]
VARIABLES = st.sampled_from([x, i, u, x[i], S, n])
OPERATIONS = [
    *((2, operation) for operation in (T.__add__, T.__mul__, T.__truediv__, T.__pow__, T.entry)),
    *((2, operation) for operation in (kron, hadamard, diff, cov, mean, binomial, T.__lt__, f)),
    *((1, operation) for operation in (trace, det, norm, diag, vec, mean, exp, log, gamma, f)),
    (1, factorial),
    (1, absolute),
    (1, function("floor")),
    (2, lambda p, q: chance([p], [q])),
    (2, lambda p, q: density(p, law("gamma", q, 1))),
    (2, lambda p, q: density(p, law("normal", 0, q))),
    (2, lambda p, q: T(build.cases(term(p), term(x > 1), term(q)))),
    (2, lambda p, q: T(build.matrix([[term(p)], [term(q)]]))),
]
BINDINGS = [
    *((count, make) for count in (0, 1, 2, 2) for make in (total, product, integral)),
    (1, limit),
    (1, at),
    (0, binder(Op.OPTIMUM, "argmax")),
    (0, diff),
]


@st.composite
def terms(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 5)) == 0:
        return draw(st.sampled_from(LEAVES))
    first = draw(terms(depth - 1))
    with suppress(build.ShapeError):
        if draw(st.integers(0, 2)):
            count, operation = draw(st.sampled_from(OPERATIONS))
            return operation(first, *(draw(terms(depth - 1)) for _ in range(count - 1)))
        count, make = draw(st.sampled_from(BINDINGS))
        variable = draw(VARIABLES)
        ends = [draw(terms(1)) for _ in range(count)]
        if all(term(end).shape is None for end in ends):
            return make(first, variable, *ends)
    return first


@settings(max_examples=150)
@given(terms(), st.sampled_from(DrawStyle))
def test_evaluation_never_crashes(expression, style):
    whole, budget = term(expression), Budget(30_000)
    with suppress(NoValue, OverBudget):
        for point in points([whole], KNOWN, budget, 2, style):
            value = point.value(whole)
            assert compare(value, point.with_values({}).value(whole)) is not Agreement.DIFFERENT
            assert show(value) and all(point.describe([whole]).values())
            for variable in (x, u):
                list(islice(solutions(whole, term(variable), point, budget), 2))
            with_quadrature(point).value(whole)


@settings(max_examples=150)
@given(terms())
def test_the_rules_keep_the_shape(expression):
    with suppress(OverBudget):
        result = close(term(expression), Normalizer(KNOWN, Budget(30_000)))
        assert result.shape == term(expression).shape
