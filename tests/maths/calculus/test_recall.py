"""A closed form that is kept must be indistinguishable from one that is worked out."""

import pytest

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op
from derive.maths.calculus.resolve import close


def decay(name):
    rate, x = build.symbol(name), build.symbol("x")
    body = build.function("exp", build.negate(build.multiply(rate, x)))
    return build.bind(Op.INTEGRAL, body, x, build.ZERO, build.INFINITY)


def closed(term, known, work=100_000):
    normalizer = Normalizer(known, Budget(work))
    return close(term, normalizer), normalizer.assumed, work - normalizer.budget.left


def test_it_has_the_same_conditions_and_costs_the_same_work():
    first, second = (closed(decay("kept"), Assumptions()) for _ in "ab")
    assert first == second
    assert first[1] and not first[0].has(Op.INTEGRAL)
    with pytest.raises(OverBudget):
        closed(decay("kept"), Assumptions(), first[2] // 2)


def test_it_is_not_used_under_other_assumptions():
    signs = Trait.POSITIVE, Trait.NEGATIVE
    converges, diverges = (closed(decay("s"), Assumptions({"s": frozenset({e})})) for e in signs)
    assert converges[0] != diverges[0]
