"""The places where a claim that holds at random points may still fail."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.indices import dimensions_in, subscripts
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.limits import JUMPS
from derive.maths.decide.rows.restating import may_be_none
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue

SIMPLE_POINTS = 12
POINTS_PER_TIE = 2
MOST_TIES, MOST_COUNTS = 6, 3
_CHANCE = Op.EXPECTATION, Op.COVARIANCE


def differ_at_an_edge(left: Term, right: Term, known: Assumptions, budget: Budget) -> bool:
    """Whether they differ where a function jumps, a count is 0, or two indices are equal."""
    whole = build.group(left, right)
    jumps = any(part.op is Op.FUNCTION and part.data in JUMPS for part in whole.walk())
    if jumps and _differ(whole, known.with_ends(whole), budget, SIMPLE_POINTS, DrawStyle.SIMPLE):
        return True
    for count in _counts_from_zero(whole, known)[:MOST_COUNTS]:
        empty, *bounds = (
            build.substitute(e, {count: build.ZERO}) for e in (whole, *known.inequalities)
        )
        there = replace(known, inequalities=tuple(bounds))
        if _differ(empty, there, budget, 1, DrawStyle.VARIED):
            return True
    indices = subscripts(whole) & whole.symbols
    pairs = combinations(sorted(indices, key=repr), 2) if whole.has(*_CHANCE) else iter(())
    for _, (first, second) in zip(range(MOST_TIES), pairs, strict=False):
        if not any({first, second} <= each.symbols for each in known.inequalities):
            tied = build.substitute(whole, {second: first})
            if _differ(tied, known, budget, POINTS_PER_TIE, DrawStyle.VARIED):
                return True
    return False


def _counts_from_zero(whole: Term, known: Assumptions) -> list[Term]:
    """The ends of sums and products from 0, which are otherwise drawn from 2 up."""
    parts = whole.walk() if whole.has(Op.SUM, Op.PRODUCT) else ()
    ranges = (part.args[2:] for part in parts if part.op in (Op.SUM, Op.PRODUCT))
    ends = build.group(
        *(own[1] for own in ranges if len(own) == 2 and own[0] == build.ZERO)
    ).symbols
    counts = (ends & whole.symbols) - dimensions_in(whole)
    return sorted((s for s in counts if may_be_none(s, known)), key=repr)


def _differ(sides: Term, known: Assumptions, budget: Budget, count: int, style: DrawStyle) -> bool:
    with suppress(NoValue):
        return any(
            compare(*map(point.value, sides.args)) is Agreement.DIFFERENT
            for point in points(sides.args, known, budget, count, style)
        )
    return False
