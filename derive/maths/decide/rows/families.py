"""Whether a formula with constants in it can be every solution of a differential equation."""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.slopes import derivative_order
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue

POINTS = 3


def order_in(term: Term, function: Term) -> int:
    """That of the highest derivative of the function in the term."""
    if term.op is Op.SYMBOL:
        base, order = derivative_order(term)
        return order if base.data == function.data else 0
    inner = max((order_in(part, function) for part in term.args), default=0)
    is_of_it = term.op is Op.DERIVATIVE and any(
        s.data == function.data for s in term.args[0].symbols
    )
    return inner + is_of_it


def has_free_constants(
    formula: Term,
    variable: Term,
    constants: Set[Term],
    count: int,
    known: Assumptions,
    budget: Budget,
) -> bool:
    """False if the constants cannot set the formula and its first derivatives independently."""
    if len(constants) < count or not count:
        return not count
    slopes = [formula]
    while len(slopes) < count:
        slopes.append(build.derivative(slopes[-1], variable))
    rows = [[build.derivative(slope, c) for c in sorted(constants, key=repr)] for slope in slopes]
    jacobian = resolve(build.matrix(rows), Normalizer(known, budget))
    volume = build.determinant(build.multiply(jacobian, build.transpose(jacobian)))
    with suppress(NoValue):
        found = {
            compare(point.value(volume), 0) for point in points([volume], known, budget, POINTS)
        }
        return found != {Agreement.EQUAL}
    return True
