"""Whatever closed form the rules give for a random term must match a direct computation."""

import math
from contextlib import suppress
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op
from derive.maths.calculus.resolve import close
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue
from tests.maths.numeric.shorthand import (
    absolute,
    assume,
    binomial,
    cos,
    erf,
    exp,
    factorial,
    function,
    integral,
    limit,
    log,
    oo,
    scalars,
    sin,
    sqrt,
    term,
    total,
)

a, c, x, n = scalars("a c x n")
KNOWN = assume(positive="a n", integer="n")
THIRD = Fraction(1, 3)


def products(factors, most=3):
    return st.lists(st.sampled_from(factors), min_size=1, max_size=most).map(math.prod)


def closed(expression):
    """The closed form, if there is one, and points that meet its conditions."""
    normalizer = Normalizer(KNOWN)
    result = close(term(expression), normalizer)
    if result.has(Op.INTEGRAL, Op.SUM, Op.LIMIT):
        return result, []
    found = points([result, *normalizer.assumed], KNOWN, Budget(10**7), 2)
    return result, [point for point in found if all(map(point.holds, normalizer.assumed))]


INTEGRANDS = [
    *(x, x**2, x - c, 1 / x, x**a, sqrt(x), 1 - x, (1 - x) ** a, 1 / (x + 2), 1 / (x - 3)),
    *((x + a) ** -3, 1 / (1 + x**2), exp(-x), exp(c * x), exp(-a * x**2), exp(-1 / x), 2**x),
    *(log(x), log(1 + x), sin(x), cos(2 * x), absolute(x), absolute(x - 1), sqrt(x**2)),
]
ENDS = st.sampled_from([0, 0, 1, 2, -1, a, -a, c, oo, oo, -oo])


@settings(max_examples=150)
@given(products(INTEGRANDS), ENDS, ENDS)
def test_integrals_match_quadrature(body, low, high):
    expression = term(integral(body, x, low, high))
    result, found = closed(expression)
    for point in found:
        with suppress(NoValue):
            expected = with_quadrature(point).value(expression)
            assert compare(point.value(result), expected) is not Agreement.DIFFERENT


SUMMANDS = [
    *(x, x**2, x - 1, n - x, c**x, a ** (n - x), (-1) ** x, 2**-x, exp(c * x), 1 / (x + 1)),
    *(binomial(n, x), binomial(n + 1, x), binomial(n, x - 1), 1 / factorial(x), c[x], c[x + 1]),
]


@settings(max_examples=150)
@given(
    products(SUMMANDS),
    st.sampled_from([0, 1, 2]),
    st.sampled_from([n, n - 1, n + 1, 2 * n]),
)
def test_sums_match_term_by_term(body, low, high):
    expression = term(total(body, x, low, high))
    result = close(expression, Normalizer(KNOWN))
    for point in points([expression, result], KNOWN, Budget(10**7), 2):
        assert compare(point.value(result), point.value(expression)) is Agreement.EQUAL


GROWING = [
    *(x, 1 / x, sqrt(x), x + c, 1 / (2 * x + a), exp(-a * x), exp(1 / x), exp(c / x) - 1),
    *(log(1 + 1 / x), sin(1 / x), 1 - cos(1 / x), (1 + a / x) ** x, erf(x), (x**3 + 1) ** -THIRD),
    *(sqrt(x + 1) - sqrt(x), x**2 / (1 + x**2) - 1, log(x + 1) - log(x), function("arctan")(-x)),
]


@settings(max_examples=150)
@given(products(GROWING, 4))
def test_limits_match_a_far_value(body):
    result, found = closed(limit(body, x, oo))
    for point in found:
        far = float(point.with_values({term(x): 10**18}).value(term(body)))
        wanted = float(point.value(result))
        assert (
            far / wanted >= 0 and abs(far) > 1e5 if math.isinf(wanted) else abs(far - wanted) < 1e-5
        )
