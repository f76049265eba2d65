"""Deciding inequalities, and whether two of them say the same."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.explicit import decide_explicit
from derive.maths.decide.results import (
    NO_COUNTEREXAMPLE,
    NO_PROOF,
    Confirmed,
    Obstacle,
    Open,
    Refuted,
    Result,
    Seek,
)
from derive.maths.decide.rows.claims import Greater, KeepsOrder, SameOrder, SameRanking
from derive.maths.decide.rows.counterexamples import is_certifiable, order, sample
from derive.maths.decide.rows.restating import claim_under
from derive.maths.kernel import inference
from derive.maths.kernel.senses import ranking

POINTS_BEFORE_A_CLAIM = 6
WORK_PER_BOUND = 200_000


def can_be_sampled(*sides: Term) -> bool:
    """Samples of an unknown function need not reach its whole range."""
    unknown = build.group(*sides).has(Op.CALL, Op.PROBABILITY, Op.DERIVATIVE)
    return is_certifiable(*sides) and not unknown


def decide_greater(claim: Greater, budget: Budget, seek: Seek) -> Result:
    """Most rows that state a range fail at one of the first points. The rest are searched."""
    sides, known = (claim.larger, claim.smaller), claim.known
    if seek is Seek.PROOF or claim.script:
        return (
            inference.prove_greater(*sides, claim.strict, known, claim.script, budget) or NO_PROOF
        )
    if not can_be_sampled(*sides):
        return Open(Obstacle.UNSUPPORTED, "samples need not reach its whole range")
    goal = build.relation(">" if claim.strict else "≥", *sides)
    drawn = claim.suspected() if claim.at else sample(sides, known, budget, POINTS_BEFORE_A_CLAIM)
    for point in drawn:
        if order(point, sides) in ((-1, 0) if claim.strict else (-1,)):
            return Refuted(goal, point=point)
    if seek is Seek.COUNTEREXAMPLE:
        return NO_COUNTEREXAMPLE
    # Points that meet a page's many inequalities are dear, and a general bound needs none of them.
    whole, bare = (claim_under(goal, each) for each in (known, replace(known, inequalities=())))
    if bare != whole:
        result = decide_explicit(bare, Budget(WORK_PER_BOUND), seek)
        if isinstance(result, Confirmed):
            return result
    return decide_explicit(whole, Budget(WORK_PER_BOUND), seek)


def decide_same_order(claim: SameOrder, budget: Budget, seek: Seek) -> Result:
    before, after = claim.before, claim.after
    inside, outside = {1} if claim.strict[0] else {0, 1}, {0, -1} if claim.strict[1] else {-1}
    for point in claim.suspected() if not claim.script and is_certifiable(*before, *after) else ():
        if order(point, before) in inside and order(point, after) in outside:
            return Refuted(build.group(*after), point=point)
    if seek is Seek.COUNTEREXAMPLE:
        return NO_COUNTEREXAMPLE
    theorem = inference.prove_same_order(before, after, claim.known, claim.script, budget)
    return theorem if theorem and not (claim.strict[1] and theorem.nonzero) else NO_PROOF


def decide_keeps_order(claim: KeepsOrder, budget: Budget, seek: Seek) -> Result:
    return inference.prove_by_monotony(claim.before, claim.after, claim.known, budget) or NO_PROOF


def decide_same_ranking(claim: SameRanking, budget: Budget, seek: Seek) -> Result:
    first, second = ranking(claim.first), ranking(claim.second)
    for point in claim.suspected() if not claim.script and is_certifiable(*first, *second) else ():
        if {order(point, first), order(point, second)} == {1, -1}:
            return Refuted(build.group(*first, *second), point=point)
    if seek is Seek.COUNTEREXAMPLE:
        return NO_COUNTEREXAMPLE
    optima = claim.first, claim.second
    return inference.prove_same_ranking(*optima, claim.known, claim.script, budget) or NO_PROOF
