"""Deciding that two numbers are close."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Term
from derive.maths.decide.results import Obstacle, Open, Refuted, Result, Seek, Tested
from derive.maths.decide.rows.claims import Within
from derive.maths.decide.rows.counterexamples import is_certifiable
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import NoValue, real_parts


def floats_at(point: Point, term: Term) -> list[float]:
    return [float(cell) for cell in real_parts(point.value(term))]


def gap_at(point: Point, first: Term, second: Term) -> float:
    return max(map(abs, floats_at(point, build.subtract(first, second))))


def decide_within(claim: Within, budget: Budget, seek: Seek) -> Result:
    points, sides = claim.suspected(), build.group(claim.left, claim.right)
    if not points or not is_certifiable(sides):
        return Open(Obstacle.UNSUPPORTED, "its sides have no values to compare")
    try:
        for point in points:
            if not gap_at(point, claim.left, claim.right) <= claim.tolerance:
                return Refuted(sides, point=point)
    except (NoValue, build.ShapeError) as fault:
        return Open(Obstacle.UNDEFINED, str(fault))
    return Tested(len(points), exhaustive=not sides.symbols)
