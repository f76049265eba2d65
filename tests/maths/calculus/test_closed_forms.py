import pytest

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op
from derive.maths.calculus.resolve import close, resolve
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.point import NotEvaluable
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.sampling import points
from tests.maths.numeric.shorthand import (
    T,
    absolute,
    arrays,
    assume,
    at,
    binomial,
    chance,
    cos,
    cov,
    density,
    det,
    diff,
    digamma,
    erf,
    exp,
    eye,
    factorial,
    function,
    gamma,
    half,
    integral,
    law,
    limit,
    limit_above,
    log,
    mean,
    oo,
    phi,
    pi,
    product,
    scalars,
    sin,
    sqrt,
    term,
    total,
    trace,
)

a, b, c, s, m, t, x, y, z, f, p, r, i, k, n, d = scalars("a b c s m t x y z f p r i k n d")
X, Y, R, G, B, K, P, U, L = scalars("X Y R G B K P U L")
S, A = arrays("S A", d, d)
u, v, w, V = arrays("u v w V", d)
KNOWN = assume(
    laws=[
        (X[i], law("normal", m, s**2)),
        (G, law("gamma", a, b)),
        (B, law("beta", a, b)),
        (K, law("binomial", n, p)),
        (P, law("poisson", a)),
        (U, law("uniform", m, t)),
        (L, law("bernoulli", p)),
        (V, law("normal", u, S)),
    ],
    independent=["X"],
    positive="a b s n",
    integer="n",
    probability="p",
    positive_definite="S",
    random="X Y G B K P U L V",
)
BELL = exp(-((x - m) ** 2) / (2 * s**2)) / (sqrt(2 * pi) * s)
BETA = function("beta")(a, b)
PMF = binomial(n, k) * p**k * (1 - p) ** (n - k)
QUADRATIC = (w - u).t * S**-1 * (w - u)

INTEGRALS = [
    (integral(x**3 * (1 - x), x, 0, 1), T(1) / 20),
    (integral(3 * c * x**2, x, 0, 2), 8 * c),
    (integral((x - (m + t) / 2) ** 2, x, m, t), (t - m) ** 3 / 12),
    (integral(x ** (a - 1), x, 0, b), b**a / a),
    (integral(x ** (-a - 1), x, b, oo), b**-a / a),
    (integral(1 / x, x, a, b), log(b / a)),
    (integral(x * log(x), x, 0, 1), T(-1) / 4),
    (integral(1 / (x * (x + 1)), x, 1, 2), log(T(4) / 3)),
    (integral(1 / (x * (x + 1)), x, 1, oo), log(2)),
    (integral(1 / (1 + x**2), x, -oo, oo), pi),
    (integral(x * sin(x), x, 0, pi), pi),
    (integral(cos(x) ** 2, x, 0, 2 * pi), pi),
    (integral(b * exp(-b * x), x, 0, t), 1 - exp(-b * t)),
    (integral(x**2 * exp(-b * x), x, 0, oo), 2 / b**3),
    (integral(x * exp(b * x), x, -oo, t), exp(b * t) * (t / b - 1 / b**2)),
    (integral(x**a * exp(-b * x), x, 0, oo), gamma(a + 1) / b ** (a + 1)),
    (integral(log(x) * x ** (a - 1) * exp(-x), x, 0, oo), gamma(a) * digamma(a)),
    (integral(x ** (-a - 1) * exp(-b / x), x, 0, oo), gamma(a) / b**a),
    (integral(exp(-((x / b) ** a)), x, 0, oo), b * gamma(1 + 1 / a)),
    (integral(x**a * (1 - x) ** (b - 1), x, 0, 1), BETA * a / (a + b)),
    (
        integral(log(1 - x) * x ** (a - 1) * (1 - x) ** (b - 1), x, 0, 1),
        BETA * (digamma(b) - digamma(a + b)),
    ),
    (integral(x ** (a - 1) / (1 + x) ** (a + b), x, 0, oo), BETA),
    (integral((x - 1) ** (a - 1) * (3 - x) ** (b - 1), x, 1, 3), 2 ** (a + b - 1) * BETA),
    (integral(BELL, x, -oo, oo), 1),
    (integral(BELL, x, -oo - m, oo - m), 1),
    (integral((x - m) ** 4 * BELL, x, -oo, oo), 3 * s**4),
    (integral(exp(t * x) * BELL, x, -oo, oo), exp(m * t + s**2 * t**2 / 2)),
    (integral(BELL, x, t, oo), phi((m - t) / s)),
    (integral(BELL, x, t, c), phi((c - m) / s) - phi((t - m) / s)),
    (integral(absolute(x - m) * BELL, x, -oo, oo), s * sqrt(2 / pi)),
    (integral(exp(x) / (1 + exp(x)) ** 2, x, -oo, oo), 1),
    (integral(x * sqrt(1 + x**2), x, 0, 1), (2 * sqrt(2) - 1) / 3),
    (integral(x, x, 0, x), x**2 / 2),
]
OTHERS = [
    (total(p**k * r[t + k + 1], k, 0, oo), r[t + 1] + p * total(p**k * r[t + k + 2], k, 0, oo)),
    (total(1 / k**2, k, 1, oo), pi**2 / 6),
    (total(1 / k - 1 / (k + 2), k, 1, oo), 3 * half),
    (total(1 / (k**2 * (k + 1)), k, 2, oo), pi**2 / 6 - 3 * half),
    (limit(binomial(n, k) * (a / n) ** k, n, oo), a**k / factorial(k)),
    (integral(function("max")(0, x) * exp(-(x**2) / 2), x, -oo, oo), 1),
    (integral(function("min")(x, a) * exp(-x), x, 0, oo), 1 - exp(-a)),
    (integral(x * BELL, x, X), m),
    (integral(density(x, law("exponential", b)), x, -oo, -a), 0),
    (total(chance([x, y]), x, build.symbol(r"\mathcal{X}")), chance([y])),
    (integral(exp(-w.t * w / 2), w, build.symbol(r"\mathbb{R}^d")), (2 * pi) ** (d / 2)),
    (integral(exp(a * y - exp(y)), y, -oo, oo), gamma(a)),
    (integral(exp(-((log(x) - m) ** 2) / 2), x, 0, oo), sqrt(2 * pi) * exp(m + half)),
    (integral(integral(x * y, y, 0, x), x, 0, 1), T(1) / 8),
    (integral(density(x, law("gamma", a, b)), x, -oo, oo), 1),
    (integral(x * density(x, law("gamma", a, b)), x, X), a / b),
    (integral(density(x, law("exponential", b)), x, -oo, a), 1 - exp(-a * b)),
    (integral(density(w, law("dirichlet", u)), w), 1),
    (density(-a, law("exponential", b)), 0),
    (integral(exp(-QUADRATIC / 2), w), (2 * pi) ** (d / 2) * sqrt(det(S))),
    (integral(w * w.t * density(w, law("normal", u, S)), w), S + u * u.t),
    (integral(chance([y], [x]) * chance([x]), x), chance([y])),
    (total(chance([x, y]), x, X), chance([y])),
    (
        integral(integral(chance([x, y]) * log(chance([y])), y, Y), x, X),
        integral(chance([y]) * log(chance([y])), y, Y),
    ),
    (integral(f(x), x, m, t) + integral(f(x), x, t, c), integral(f(y), y, m, c)),
    (integral(f((x - m) / s), x, -oo, t), s * integral(f(z), z, -oo, (t - m) / s)),
    (integral(f(-x), x, 0, oo), integral(f(x), x, -oo, 0)),
    (integral(diff(f(x), x), x, m, t), f(t) - f(m)),
    (total(i, i, 1, n), n * (n + 1) / 2),
    (total((x[i] + i) * i, i, 1, n), total(i * x[i], i, 1, n) + n * (n + 1) * (2 * n + 1) / 6),
    (total(i, i, 1, 10**9), 500000000500000000),
    (total(r**k, k, 0, n), (1 - r ** (n + 1)) / (1 - r)),
    (total(k * (1 - p) ** (k - 1) * p, k, 1, oo), 1 / p),
    (total(p**k / k, k, 1, oo), -log(1 - p)),
    (total(t**k / factorial(k), k, 0, oo), exp(t)),
    (total((-1) ** k / factorial(k), k, 0, oo), exp(-1)),
    (total(a ** (k - 1) / factorial(k - 1), k, 1, oo), exp(a)),
    (total(k * (k - 1) * a**k / factorial(k), k, 2, oo), a**2 * exp(a)),
    (total(binomial(n, k) * a**k * b ** (n - k), k, 0, n), (a + b) ** n),
    (total(binomial(n, k), k, 1, n - 1), 2**n - 2),
    (total(k**2 * PMF, k, 0, n), n * p * (1 - p) + n**2 * p**2),
    (total(binomial(k + a - 1, k) * p**k, k, 0, oo), (1 - p) ** -a),
    (total(k * density(k, law("poisson", a)), k, 0, oo), a),
    (total(x[i + 1] - x[i], i, 0, n - 1), x[n] - x[0]),
    (total(1 / i - 1 / (i + 1), i, 1, n), 1 - 1 / (n + 1)),
    (total(x[i], i, 1, n + 1), total(x[k], k, 1, n) + x[n + 1]),
    (product(x[i - 1], i, 1, n), x[0] * product(x[i], i, 1, n - 1)),
    (limit((2 * k**2 + 2 * k) / (x - k - 1), x, oo), 0),
    (limit((3 * x**2 + c) / (x**2 - x), x, oo), 3),
    (limit(x**a * exp(-b * x), x, oo), 0),
    (limit((1 + t / x) ** x, x, oo), exp(t)),
    (limit(sqrt(x**2 + x) - x, x, oo), half),
    (limit(p**k, k, oo), 0),
    (limit(erf((x - m) / s), x, -oo), -1),
    (limit(x * (1 - phi(x)), x, oo), 0),
    (limit(sin(x) / x, x, 0), 1),
    (limit((exp(t * x) - 1 - t * x) / x**2, x, 0), t**2 / 2),
    (limit((a**x - 1) / x, x, 0), log(a)),
    (limit_above(x * log(x), x, 0), 0),
    (limit_above(x**x, x, 0), 1),
    (limit_above(1 / x, x, 0), oo),
    (limit((S + x * eye(d)) ** -1, x, 0), S**-1),
    (at(-x * exp(-b * x), x, oo) - at(x**2 * log(x), x, 0) + at(x**2, x, 3), 9),
    (mean((X[1] - t) ** 2), s**2 + (m - t) ** 2),
    (mean(X[k] ** 4), m**4 + 6 * m**2 * s**2 + 3 * s**4),
    (cov(total(X[i], i, 1, n), total(X[i], i, 1, n)), n * s**2),
    (diff(mean(exp(t * X[1])), t), (m + s**2 * t) * exp(m * t + s**2 * t**2 / 2)),
    (mean(log(G)), digamma(a) - log(b)),
    (mean(exp(t * G)), (b / (b - t)) ** a),
    (mean(log(B)), digamma(a) - digamma(a + b)),
    (mean(exp(t * K)), (1 - p + p * exp(t)) ** n),
    (mean(P**3), a**3 + 3 * a**2 + a),
    (mean(U**3), (t**4 - m**4) / (4 * (t - m))),
    (mean(exp(t * L)), 1 - p + p * exp(t)),
    (mean(V.t * A * V), u.t * A * u + trace(A * S)),
    (cov(A * V, A * V), A * S * A.t),
    (mean(exp(v.t * V)), exp(v.t * u + v.t * S * v / 2)),
]


@pytest.mark.parametrize(("left", "right"), INTEGRALS + OTHERS, ids=repr)
def test_closed_forms(left, right):
    normalizer = Normalizer(KNOWN)
    sides = [close(term(side), normalizer) for side in (left, right)]
    assert normalizer.is_zero(build.subtract(*sides)), normalizer.simplify(sides[0])


@pytest.mark.parametrize(("left", "right"), INTEGRALS, ids=repr)
def test_quadrature_agrees_with_the_closed_forms(left, right):
    point = with_quadrature(next(points([term(right)], KNOWN, Budget(), 1)))
    assert compare(point.value(term(left)), point.value(term(right))) is Agreement.EQUAL


@pytest.mark.parametrize(
    "expression",
    [
        integral(f(x), x, 0, 1),
        integral(1 / x, x, 0, 1),
        integral(1 / x, x, 1, oo),
        integral(x**-2, x, -1, 1),
        integral(sqrt(x), x, -2, -1),
        total(p**k, k, 0, oo),
    ],
    ids=repr,
)
def test_quadrature_refuses_what_it_cannot_bound(expression):
    with pytest.raises(NotEvaluable):
        with_quadrature(next(points([], KNOWN, Budget(), 1))).value(term(expression))


@pytest.mark.parametrize(
    "expression",
    [
        integral(x**-2, x, -1, 1),
        integral(1 / x, x, -t, t),
        integral(1 / x, x, 0, 1),
        integral(1 / (1 + x), x, 0, oo),
        integral(exp(b * x), x, 0, oo),
        integral(exp(x**2), x, -oo, oo),
        integral(exp(t * x**2), x, 0, 1),
        integral(x / (1 + x**2), x, -oo, oo),
        integral(sin(x), x, 0, oo),
        integral(exp(-x) / x, x, 0, oo),
        integral(x**2, x),
        integral(exp(c * x), x, -oo, oo),
        integral(chance([x]), x, R[1]),
        integral(density(x, law("normal", 0, 1)), x, R),
        integral(chance([x]), x, 0, t),
        integral(chance([y], [x]), x),
        integral(exp(QUADRATIC), w),
        integral(exp(-(x[1] ** 2)) * total(x[i], i, 1, n), x[1], -oo, oo),
        total(chance([c[i]]), i, 1, n),
        total(2**k, k, 0, oo),
        total((-1) ** k, k, 0, oo),
        total(1 / k, k, 1, oo),
        total(k, k, 1, oo),
        limit(absolute(x) / x, x, 0),
        limit(1 / x, x, 0),
        limit(exp(t * x), x, oo),
        limit(sin(x), x, oo),
        limit(1 / (c * x + 1), x, oo),
        integral(x / (x**2 - 2), x, -2, 2),
        limit(function("floor")(x), x, 1),
        limit(f(x), x, 0),
        limit(y, x, oo),
        limit(x[k], k, oo),
        limit(x, x, oo) - limit(x + 1, x, oo),
        mean(Y),
        mean(G * B),
        mean(G, B),
        mean(f(G)),
    ],
    ids=repr,
)
def test_what_diverges_or_is_unknown_stays_open(expression):
    result = close(term(expression), Normalizer(KNOWN))
    assert result.has(Op.INTEGRAL, Op.SUM, Op.LIMIT, Op.EXPECTATION)


@pytest.mark.parametrize(
    ("difference", "careless"),
    [(integral(f(x + 1) - f(x), x, -oo, oo), 0), (total(x[i + 1] - x[i], i, 1, oo), -x[1])],
    ids=repr,
)
def test_parts_that_may_diverge_are_not_shifted_apart(difference, careless):
    normalizer = Normalizer(KNOWN)
    assert not normalizer.is_zero(close(term(difference - careless), normalizer))


def test_an_integral_with_no_limits_is_definite_only_if_its_variable_is_gone():
    def closed(left, right):
        return close(build.group(term(left), term(right)), Normalizer(KNOWN))

    for kernel, value in [
        (x ** (a - 1) * (1 - x) ** (b - 1), BETA),
        (x ** (a - 1) * exp(-x), gamma(a)),
        (BELL, 1),
    ]:
        assert Normalizer(KNOWN).is_zero(build.subtract(*closed(integral(kernel, x), value).args))
    assert closed(integral(BELL, x), phi((x - m) / s)).has(Op.INTEGRAL)


def test_convergence_is_recorded_as_a_condition():
    normalizer = Normalizer(KNOWN)
    close(term(integral(exp(t * x - b * x), x, 0, oo)), normalizer)
    assert normalizer.sign(term(b - t)) == 1
    assert len(normalizer.assumed) == 1


def test_the_variable_of_integration_does_not_inherit_a_free_symbols_sign():
    normalizer = Normalizer(KNOWN)
    result = close(term(integral(absolute(a), a, -1, 1) + integral(log(x), x, 0, 1)), normalizer)
    assert normalizer.is_zero(result)
    assert normalizer.sign(term(x)) is None


def test_a_density_is_not_written_out_beyond_its_support():
    convolution = integral(f(x) * density(t - x, law("exponential", b)), x, -oo, oo)
    assert resolve(term(convolution), Normalizer(KNOWN)).has(Op.DENSITY)


@pytest.mark.parametrize(
    "series",
    [total(1 / k, k, 1, oo), total(k / (k + 1) ** 2, k, 1, oo), total(1 / (k - 3) ** 2, k, 1, oo)],
    ids=repr,
)
def test_a_rational_series_that_diverges_or_meets_a_pole_stays_open(series):
    assert close(term(series), Normalizer(KNOWN)).has(Op.SUM)
