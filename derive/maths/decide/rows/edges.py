"""The places where a claim that holds at random points may still fail."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.limits import JUMPS
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue

SIMPLE_POINTS = 12
POINTS_PER_TIE = 2
MOST_TIES = 6
_CHANCE = Op.EXPECTATION, Op.COVARIANCE


def differ_at_an_edge(left: Term, right: Term, known: Assumptions, budget: Budget) -> bool:
    """Whether they differ where a function jumps, or where two free indices are equal."""
    whole = build.group(left, right)
    jumps = any(part.op is Op.FUNCTION and part.data in JUMPS for part in whole.walk())
    if jumps and _differ(whole, known.with_ends(whole), budget, SIMPLE_POINTS, DrawStyle.SIMPLE):
        return True
    indices = {index for symbol in whole.symbols for index in symbol.args} & whole.symbols
    pairs = combinations(sorted(indices, key=repr), 2) if whole.has(*_CHANCE) else iter(())
    for _, (first, second) in zip(range(MOST_TIES), pairs, strict=False):
        if not any({first, second} <= each.symbols for each in known.inequalities):
            tied = build.substitute(whole, {second: first})
            if _differ(tied, known, budget, POINTS_PER_TIE, DrawStyle.VARIED):
                return True
    return False


def _differ(sides: Term, known: Assumptions, budget: Budget, count: int, style: DrawStyle) -> bool:
    with suppress(NoValue):
        return any(
            compare(*map(point.value, sides.args)) is Agreement.DIFFERENT
            for point in points(sides.args, known, budget, count, style)
        )
    return False
