from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from hypothesis import assume as only_if
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op
from derive.maths.calculus.resolve import resolve
from derive.maths.numeric.point import NotEvaluable, Undefined
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import entries, grid
from tests.maths.numeric.shorthand import (
    T,
    arrays,
    assume,
    at,
    binder,
    chance,
    cos,
    cov,
    density,
    det,
    diag,
    diff,
    exp,
    eye,
    function,
    hadamard,
    integral,
    kron,
    law,
    log,
    mean,
    norm,
    oo,
    product,
    scalars,
    sin,
    term,
    total,
    trace,
)

a, b, s, t, x, y, z, f, g, i, j, n, d, X, Z = scalars("a b s t x y z f g i j n d X Z")
A, B, S = arrays("A B S", d, d)
u, v, w = arrays("u v w", d)
(W,) = arrays("W", n, d)
KNOWN = assume(positive="s", positive_definite="S", random="X Z", laws=[(Z, law("normal", t, 1))])
STEP = fmpq(1, 2**60)


def resolved(expression):
    return resolve(term(expression), Normalizer(KNOWN))


def check(body, variable):
    """Compare with central differences, entry by entry. False if there is no point to try."""
    body, variable = term(body), term(variable)
    result = resolved(diff(body, variable))
    assert not result.has(Op.DERIVATIVE)
    assert result.shape == build.derivative(body, variable).shape
    point = next(points([body, result, variable], KNOWN, Budget(), 1), None)
    if point is None:
        return False
    start = point.exact_value(variable)
    columns = []
    with ctx.workprec(256):
        for position in range(len(entries(start))):
            sides = []
            for step in (STEP, -STEP):
                cells = [cell + step * (k == position) for k, cell in enumerate(entries(start))]
                moved = grid(start.nrows(), start.ncols(), cells) if variable.shape else cells[0]
                sides.append(entries(point.with_values({variable: moved}).value(body)))
            columns.append([(up - down) / (2 * STEP) for up, down in zip(*sides, strict=True)])
        expected = [cell for row in zip(*columns, strict=True) for cell in row]
        for found, wanted in zip(entries(point.value(result)), expected, strict=True):
            assert not abs(found - wanted) > arb(1e-15) * (1 + abs(wanted))
    return True


def expressions(kind, depth):
    """Scalars (s), columns (v) and square matrices (m)."""
    leaves = {"s": [x, a, T(2), u.entry(j), t[j]], "v": [u, v], "m": [A, B, S]}[kind]
    if depth == 0:
        return st.sampled_from(leaves)
    rules = {
        "s": [
            ("ss", lambda p, q: p * q + p),
            ("ss", lambda p, q: p / (1 + q**2)),
            ("ss", lambda p, q: (1 + p**2) ** sin(q)),
            ("vv", lambda p, q: p.t * q),
            ("vmv", lambda p, m, q: p.t * m * q * p.t * q),
            ("m", trace),
            ("m", lambda m: log(det(m) ** 2)),
            ("v", norm),
            ("m", norm),
            ("s", lambda p: total(sin(p * t[i]), i, 1, n)),
            ("s", lambda p: product(p + t[i] ** 2, i, 1, n)),
            ("s", lambda p: 2 * mean(cos(p * X))),
        ],
        "v": [
            ("vv", lambda p, q: p - q),
            ("mv", lambda m, p: m * p),
            ("sv", lambda p, q: p * q),
            ("vs", lambda p, q: p / (1 + q**2)),
            ("v", lambda p: total(t[i] * B[i] * p, i, 1, n)),
        ],
        "m": [
            ("mm", lambda p, q: p * q.t),
            ("ms", lambda p, q: p + q * eye(d)),
            ("m", lambda p: (p + S) ** -1),
            ("m", lambda p: p**2),
            ("vv", lambda p, q: p * q.t + B),
        ],
    }[kind]
    return st.sampled_from(rules).flatmap(
        lambda rule: st.builds(rule[1], *(expressions(part, depth - 1) for part in rule[0]))
    )


def holds_at_a_point(body, variable):
    try:
        return check(body, variable)
    except (Undefined, NotEvaluable):
        return False


@settings(max_examples=120)
@given(expressions("s", 2) | expressions("s", 3), st.sampled_from([x, t[j], u, A]))
def test_gradients_match_differences(body, variable):
    only_if(variable is not u or not term(body).has(Op.ENTRY))
    only_if(holds_at_a_point(body, variable))


@given(expressions("v", 2), st.sampled_from([x, u]))
def test_jacobians_match_differences(body, variable):
    only_if(variable is x or not term(body).has(Op.ENTRY))
    only_if(holds_at_a_point(body, variable))


@given(expressions("m", 2))
def test_derivatives_of_matrices_match_differences(body):
    only_if(holds_at_a_point(body, x))


SMOOTH = {name for name, record in FUNCTIONS.items() if record.slope or record.means} | {
    "max",
    "min",
}


@pytest.mark.parametrize("name", sorted(SMOOTH))
def test_each_function_matches_differences(name):
    count = 2 if name in ("max", "min", "beta", "binomial") else 1
    assert check(function(name)(*[x / (1 + x**2), x**2][:count]), x)


@pytest.mark.parametrize(
    ("body", "variable"),
    [
        (trace(hadamard(A, B) * A), A),
        (v.t * diag(u) * u + diag(A).t * u, u),
        (diag(A).t * u, A),
        (norm(W * u - W * v) ** 2, W),
        (log(det(W.t * W)), W),
        (trace(kron(x * A, B + x * S)), x),
        (u.t * A, u),
        (cov(X * x, X**2 * x), x),
        (total((w[i] - u[i]).t * S**-1 * (w[i] - u[i]), i, 1, n), u[j]),
        (total(total(x[i] * x[j] * a[i, j], j, 1, n), i, 1, n), x[i]),
        (total(total(a[i, j] ** 2 * x[i], j, 1, n), i, 1, n), a[i, j]),
        (exp(x[i]) / total(exp(x[j]), j, 1, n), x[j]),
        (T(build.cases(term(x**2), term(x > 0), term(-x))), x),
    ],
    ids=repr,
)
def test_other_rules_match_differences(body, variable):
    assert check(body, variable)


def prime(head):
    return T(build.symbol(term(head).data + "'"))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (diff(log(s) + a / s**2, s**2), 1 / (2 * s**2) - a / s**4),
        (diff(log(det(S)) + u.t * S**-1 * u, S**-1), u * u.t - S),
        (diff((y - f(x)) ** 2, f(x)), 2 * (f(x) - y)),
        (diff(diff(u.t * A * u, u), u.t), A + A.t),
        (diff(u.t * A * u, u.entry(j)), ((A + A.t) * u).entry(j)),
        (diff(total(u.entry(j) ** 2, j, 1, d), u.entry(j)), 2 * u.entry(j)),
        (diff(f(g(x)), x), at(diff(f(y), y), y, g(x)) * prime(g)(x)),
        (diff(diff(f(x, y), x), y), diff(diff(f(x, y), y), x)),
        (diff(f(x, x), x), at(diff(f(x, y), x) + diff(f(x, y), y), y, x)),
        (diff(f(A * u), u), A.t * at(diff(f(v), v), v, A * u)),
        (diff(log(chance([y], [x])), x), diff(chance([y], [x]), x) / chance([y], [x])),
        (
            diff(integral(f(x, y), y, a, x**2), x),
            2 * x * f(x, x**2) + integral(diff(f(x, y), x), y, a, x**2),
        ),
        (diff(integral(f(x), x, -oo, x), x), f(x)),
        (diff(x * y**2, x) - 2 * x * y * diff(y, x), y**2),
        (diff(x * a + x[0], x), a),
        (diff(log(density(x, law("normal", a, s**2))), a), (x - a) / s**2),
    ],
    ids=repr,
)
def test_rules_with_unknown_parts(left, right):
    assert Normalizer(KNOWN).is_zero(resolved(left - right))


@pytest.mark.parametrize(
    "expression",
    [
        diff(y, x),
        diff(log(y), x),
        diff(diff(y, x), z),
        diff(2 * diff(y, x), z),
        diff(u.t, x),
        diff(y[i], x[i]),
        diff(2 * mean(Z**2), t),
        diff(2 * f(x), x[j]),
        diff(2 * y[t], t),
        diff(total(a, i, 1, n), n),
        diff(function("floor")(x), x),
        diff(trace(A ** Fraction(1, 2)), A),
        diff(binder(Op.OPTIMUM, "max")(x * y, y), x),
        diff(a * x + b, a + b),
        diff(T(build.symbol("f_{t}"))(x) ** 2, t),
        diff(total(exp(x[i]), i, 1, n), build.symbol("x_{c}")),
        diff(x[i] - build.symbol(r"\bar{x}"), x[i]),
    ],
    ids=repr,
)
def test_what_no_rule_covers_is_left(expression):
    assert resolved(expression).has(Op.DERIVATIVE)
