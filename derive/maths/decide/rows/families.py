"""Whether a formula with constants in it can be every solution of a differential equation."""

from __future__ import annotations

from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.slopes import derivative_order
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.decide.results import NO_COUNTEREXAMPLE, Refuted, Result, Seek
from derive.maths.decide.rows.claims import General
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


def decide_general(claim: General, budget: Budget, seek: Seek) -> Result:
    """The constants must set the formula and its first derivatives independently."""
    if not claim.order:
        return NO_COUNTEREXAMPLE
    if len(claim.constants) < claim.order:
        return Refuted(claim.formula, reason="it has too few constants")
    slopes, constants = [claim.formula], sorted(claim.constants, key=repr)
    while len(slopes) < claim.order:
        slopes.append(build.derivative(slopes[-1], claim.variable))
    rows = [[build.derivative(slope, constant) for constant in constants] for slope in slopes]
    jacobian = resolve(build.matrix(rows), Normalizer(claim.known, budget))
    volume = build.determinant(build.multiply(jacobian, build.transpose(jacobian)))
    with suppress(NoValue):
        drawn = points([volume], claim.known, budget, POINTS)
        if {compare(point.value(volume), 0) for point in drawn} == {Agreement.EQUAL}:
            return Refuted(claim.formula, reason="its constants are not independent")
    return NO_COUNTEREXAMPLE
