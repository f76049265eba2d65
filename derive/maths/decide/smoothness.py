"""What points that are drawn from smooth, monotone functions cannot speak for."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import ForAll, Has, Property
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.rewording import ORDERS
from derive.maths.decide.hypotheses.theory import Theory

_KINKED = frozenset({"abs", "sign", "floor", "ceiling", "max", "min", "arcsin", "arccos"})
_ORDERED = Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.NORM
_MONOTONE_IF_INJECTIVE = frozenset(
    {Property.CONTINUOUS, Property.SMOOTH, Property.CONVEX, Property.CONCAVE}
    | {Property.MONOTONE, Property.INCREASING, Property.DECREASING}
)


def unsampled_kinks(theory: Theory, budget: Budget) -> str:
    """A critical point is found as a zero of the slope, though it may also be a kink."""
    for each in theory.given:
        if isinstance(each, Has) and each.trait is Property.CRITICAL:
            assert isinstance(each.subject, Term)
            parts = theory.dependence.unfolded([each.subject])
            if any(_may_kink(part, theory, budget) for part in parts):
                return "its function may have a kink, and that is a critical point too"
    return ""


def _may_kink(part: Term, theory: Theory, budget: Budget) -> bool:
    if part.op is Op.POWER and part.args[0].symbols:
        power = part.args[1].number
        if power is not None and (power.denominator == 1 or power > 1):
            return False
        return Normalizer(theory.assumptions, budget).sign(part.args[0]) != 1
    if part.op is Op.SYMBOL:
        return len(theory.definitions.get(family(part), ())) > 1
    return part.op in (Op.CASES, Op.NORM) or (part.op is Op.FUNCTION and part.data in _KINKED)


def unsampled_jumps(theory: Theory) -> str:
    """A one-to-one function is drawn monotone, which only a continuous one has to be."""
    loose = {
        name
        for name, call in theory.calls.items()
        for traits in [theory.traits_of(call.args[0])]
        if Property.ONE_TO_ONE in traits and not traits & _MONOTONE_IF_INJECTIVE
    }
    stated = (g.relation if isinstance(g, ForAll) else g for g in theory.given)
    whole = build.group(theory.goal, *(each for each in stated if isinstance(each, Term)))
    for part in whole.walk() if loose else ():
        is_ordered = part.op in _ORDERED or (
            part.op in (Op.RELATION, Op.FUNCTION) and part.data in (*ORDERS, *_KINKED)
        )
        if is_ordered and loose & theory.dependence.families(part):
            return "a one-to-one function need not be monotone, unless it is said to be continuous"
    return ""
