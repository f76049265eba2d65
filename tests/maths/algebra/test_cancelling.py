"""A letter that is said to matter to a term does."""

import pytest

from derive.maths.algebra import build
from derive.maths.algebra.cancelling import cannot_cancel
from derive.maths.algebra.terms import Op

a, x, n = map(build.symbol, "axn")


@pytest.mark.parametrize(
    "term",
    [
        build.add(a, build.subtract(x, x)),
        build.multiply(a, build.add(x, build.ONE)),
        build.divide(x, build.function("exp", a)),
    ],
)
def test_a_letter_written_once_among_generic_factors_cannot_cancel(term):
    assert cannot_cancel("a", term)


@pytest.mark.parametrize(
    "term",
    [
        build.subtract(a, a),
        build.multiply(a, build.subtract(x, x)),
        build.multiply(a, build.function("sin", build.multiply(n, build.PI))),
        build.power(a, build.subtract(build.ONE, build.ONE)),
        build.power(build.ONE, a),
        build.derivative(build.add(a, x), x),
        build.bind(Op.LIMIT, build.divide(a, n), n, build.INFINITY, data=""),
    ],
)
def test_a_letter_that_can_vanish_is_not_said_to_matter(term):
    assert not cannot_cancel("a", term)
