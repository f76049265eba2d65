from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.terms import Op
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.point import NotEvaluable, Undefined
from derive.maths.numeric.sampling import points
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
    det,
    diag,
    diff,
    exp,
    eye,
    factorial,
    function,
    gamma,
    hadamard,
    half,
    integral,
    kron,
    law,
    log,
    mean,
    norm,
    oo,
    product,
    scalars,
    sqrt,
    term,
    total,
    trace,
    vec,
)

a, b, c, x, y, z, f, i, j, k, n, d, m, X, Y, Z = scalars("a b c x y z f i j k n d m X Y Z")
A, B, S, Q, H, D = arrays("A B S Q H D", d, d)
u, v, e = arrays("u v e", d)
(W,) = arrays("W", n, d)
KNOWN = assume(
    positive_definite="S",
    orthonormal="Q e",
    idempotent="H",
    diagonal="D",
    random="X Y Z",
    independent=["X Y", "Z"],
)


def agreements(left, right, assumptions=KNOWN):
    sides = [term(left), term(right)]
    found = points(sides, assumptions, Budget(), 10)
    return [compare(*map(point.value, sides)) for point in found]


def blocks(*rows):
    return T(build.matrix([[term(block) for block in row] for row in rows]))


def anywhere():
    return next(points([], KNOWN, Budget(), 1))


IDENTITIES = [
    ((a + b) ** 2, a**2 + 2 * a * b + b**2),
    (log(a * b), log(a) + log(b)),
    (u.t * S * v, v.t * S * u),
    (u.t * u * A * v, A * v * trace(u * u.t)),
    (S**half * S**half, S),
    (S ** (-half) * S * S ** (-half), eye(d)),
    (Q.t * Q, eye(d)),
    (norm(e), 1),
    (H * H, H),
    (diag(diag(D)), D),
    ((W.t * W) ** -1 * W.t * W, eye(d)),
    (vec(A * B * S), kron(S.t, A) * vec(B)),
    (trace(A.t * B), total(total(hadamard(A, B).entry(i, j), i), j, 1, d)),
    (det(blocks([A, B], [0, S])), det(A) * det(S)),
    (total(x[i] - a, i, 1, n), total(x[j], j, 1, n) - n * a),
    (total(binomial(n, k), k, 0, n), 2**n),
    (binomial(n, k), factorial(n) / (factorial(k) * factorial(n - k))),
    (total(function("kronecker_delta")(i, j) * x[i], i, 1, n), x[j]),
    (log(product(x[i], i, 1, n)), total(log(x[i]), i, 1, n)),
    (f(a * (b + 1)), f(a * b + a)),
    (chance([a], [b]) * chance([b], letter="P"), chance([b, a])),
    (chance([a + a >= X]), chance([T(build.relation("≥", term(2 * a), term(X)))])),
    (mean(a * X + b), a * mean(X) + b),
    (mean(X * Y), mean(X) * mean(Y)),
    (cov(X, X), mean((X - mean(X)) ** 2)),
    (cov(total(Z[i], i, 1, n), total(Z[i], i, 1, n)), total(cov(Z[i], Z[i]), i, 1, n)),
    (mean(mean(X, Z)), mean(X)),
    (mean(X * Z, Z), Z * mean(X, Z)),
    (integral(a * f(x) + x, x, b, c), a * integral(f(y), y, b, c) - integral(z, z, c, b)),
    (total(2 * a**k, k, 0, oo), 2 * total(a**j, j, 0, oo)),
    (diff(f(x), x), at(diff(f(y), y), y, x)),
    (T(build.cases(term(a), term(a > 0), term(-a))), absolute(a)),
    (T(build.PLUS_MINUS) ** 2, 1),
]
NON_IDENTITIES = [
    (sqrt(a**2), a),
    (absolute(z - 40) + z, 40),
    (T(7) ** -140, T(7) ** -139),
    (T(1) / 3 + T(7) ** -140, T(1) / 3),
    (exp(T(-900)), 0),
    (A * B, B * A),
    (u.t * A * v, v.t * A * u),
    (trace(eye(n)), trace(eye(d))),
    (H, H.t),
    (det(Q), 1),
    (x[i], x[j]),
    (total(x[i] * y[i], i, 1, n), total(x[i], i, 1, n) * total(y[i], i, 1, n)),
    (total(x[i], i, a), total(x[i], i, b)),
    (f(a + b), f(a) + f(b)),
    (f(a, b), f(b, a)),
    (absolute(f(a)), f(a)),
    (chance([a], [b]), chance([b], [a])),
    (chance([a, b]), chance([a]) * chance([b])),
    (chance([a]), chance([a], letter="q")),
    (mean(X * Z), mean(X) * mean(Z)),
    (mean(X[1] * X[2]), mean(X[1]) * mean(X[2])),
    (mean(X, Z), mean(X)),
    (integral(absolute(x), x, -oo, oo), integral(x, x, -oo, oo)),
    (diff(y, x), 0),
    (diff(f(x, y), x), diff(f(x, y), y)),
    (T(build.PLUS_MINUS), 1),
    (binder(Op.OPTIMUM, "max")(f(x), x), binder(Op.OPTIMUM, "min")(f(x), x)),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES, ids=repr)
def test_identities_agree(left, right):
    found = agreements(left, right)
    assert Agreement.DIFFERENT not in found
    assert found.count(Agreement.EQUAL) >= 8


@pytest.mark.parametrize(("left", "right"), NON_IDENTITIES, ids=repr)
def test_other_equations_are_refuted(left, right):
    assert Agreement.DIFFERENT in agreements(left, right)


ORACLES = {
    "abs": abs,
    "ceiling": mpmath.ceil,
    "arcsin": mpmath.asin,
    "arccos": mpmath.acos,
    "arctan": mpmath.atan,
    "trigamma": lambda value: mpmath.psi(1, value),
    "normal_cdf": mpmath.ncdf,
    "real_part": mpmath.re,
    "imaginary_part": mpmath.im,
    "conjugate": mpmath.conj,
    "argument": mpmath.arg,
    "max": max,
    "min": min,
    "kronecker_delta": lambda first, second: first == second,
}


@pytest.mark.parametrize("name", sorted(n for n, f in FUNCTIONS.items() if not f.abbreviates))
@given(hundredths=st.tuples(st.integers(1, 99), st.integers(1, 99)))
def test_functions_match_mpmath(name, hundredths):
    count = 2 if name in ("max", "min", "beta", "binomial", "kronecker_delta") else 1
    arguments = [Fraction(value, 100) for value in hundredths[:count]]
    expected = (ORACLES.get(name) or getattr(mpmath, name))(*map(float, arguments))
    value = anywhere().value(term(function(name)(*arguments)))
    assert float(value) == pytest.approx(float(expected), rel=1e-11)


@pytest.mark.parametrize(
    "outside", [log(-(a**2)), 1 / (a - a), (u * u.t) ** -1, sqrt(T(-1)), gamma(0)], ids=repr
)
def test_terms_outside_their_domain_are_undefined(outside):
    with pytest.raises(Undefined):
        anywhere().value(term(outside))
    assert not list(points([term(outside)], KNOWN, Budget(), 5))


@pytest.mark.parametrize(
    "huge",
    [T(9) ** T(9) ** T(9) ** 9, total(i, i, 1, 10**12), eye(10**6)],
    ids=["tower", "sum", "matrix"],
)
def test_huge_terms_are_refused(huge):
    with pytest.raises(OverBudget):
        list(points([term(huge)], KNOWN, Budget(), 3))


def test_a_distribution_is_not_evaluable():
    with pytest.raises(NotEvaluable, match="distribution"):
        list(points([term(law("normal", 0, 1))], KNOWN, Budget(), 3))


def test_the_callers_precision_is_kept():
    with ctx.workprec(61):
        assert anywhere().value(term(exp(a))).rel_accuracy_bits() > 200
        assert ctx.prec == 61


def test_given_values_reach_members_of_families():
    point = anywhere().with_values({term(n): 2, term(x[1]): Fraction(1, 2), term(x[2]): arb(3)})
    assert point.value(term(total(x[i], i, 1, n))) == 3.5
    assert point.holds(term(x[1] < x[2])) is True
    assert point.holds(term(sqrt(T(2)) ** 2 < 2)) is None


def test_a_call_can_be_given_a_value():
    point = anywhere().with_values({term(f(2)): 7})
    assert point.value(term(total(f(i), i, 2, 2))) == 7
    assert point.value(term(f(3))) != 7


def test_wide_balls_are_neither_equal_nor_different():
    assert compare(arb(1, 0.01), arb(1)) is Agreement.UNKNOWN
    assert compare(arb(1e-200, 1e-201), arb(1e-200)) is Agreement.UNKNOWN
    assert compare(arb(0, 0.01), arb(0)) is Agreement.UNKNOWN
