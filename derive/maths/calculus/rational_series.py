"""Series whose terms are a ratio of polynomials with numeric coefficients."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq, fmpq_poly

from derive.maths.algebra.build import PI
from derive.maths.algebra.shorthand import plus, raised, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Stuck

HIGHEST_DEGREE = 12
FURTHEST_POLE = 200

Ratio = tuple[fmpq_poly, fmpq_poly]


def rational_series(body: Term, k: Term, low: Term) -> Term:
    """The sum from `low` on, if the poles are integers below it and at most double."""
    if low.number is None or low.data % 1:
        raise Stuck
    top, bottom = _ratio(body, k)
    poles = bottom.roots()
    if sum(order for _, order in poles) < bottom.degree() or top.degree() > bottom.degree() - 2:
        raise Stuck
    rational, basel = fmpq(0), fmpq(0)
    for pole, order in poles:
        first = int(low.data) - pole
        if order > 2 or pole.q != 1 or not 1 <= first <= FURTHEST_POLE:
            raise Stuck
        rest = bottom // fmpq_poly([-pole, 1]) ** order
        value = top(pole) / rest(pole)
        slope = (top.derivative()(pole) - value * rest.derivative()(pole)) / rest(pole)
        simple, double = (slope, value) if order == 2 else (value, 0)
        # The weights of the simple poles add up to 0, so their harmonic series cancel.
        basel += double
        rational -= sum(simple / j + fmpq(double) / j**2 for j in range(1, int(first)))
    return plus(_fraction(rational), times(_fraction(basel / 6), raised(PI, 2)))


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _ratio(term: Term, k: Term) -> Ratio:
    """Nothing cancels, so a term that has no value still shows as a pole."""
    one = fmpq_poly([1])
    if term == k:
        return fmpq_poly([0, 1]), one
    if term.op is Op.NUMBER:
        return one * fmpq(term.data.numerator, term.data.denominator), one
    if term.op is Op.POWER and term.args[1].number in range(-HIGHEST_DEGREE, HIGHEST_DEGREE):
        base, power = _ratio(term.args[0], k), int(term.args[1].data)
        parts = [base if power > 0 else _reciprocal(base)] * abs(power)
    elif term.op is Op.DIVIDE:
        parts = [_ratio(term.args[0], k), _reciprocal(_ratio(term.args[1], k))]
    elif term.op in (Op.ADD, Op.MULTIPLY):
        parts = [_ratio(arg, k) for arg in term.args]
    else:
        raise Stuck
    top, bottom = one * int(term.op is not Op.ADD), one
    for upper, lower in parts:
        top = top * lower + upper * bottom if term.op is Op.ADD else top * upper
        bottom *= lower
        if max(top.degree(), bottom.degree()) > HIGHEST_DEGREE:
            raise Stuck
    return top, bottom


def _reciprocal(ratio: Ratio) -> Ratio:
    top, bottom = ratio
    if top.is_zero() or bottom.degree() > 0:
        raise Stuck
    return bottom, top
