"""Comparing two equations numerically, by trying the solutions of one in the other."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Term
from derive.maths.decide.rows.counterexamples import movable, satisfies, solutions_of
from derive.maths.kernel.residuals import Equation
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue

FEW_POINTS = 3
WORK_PER_POINT = 4_000
VARIABLES_TRIED = 3


@dataclass(frozen=True)
class Solutions:
    """Solutions of one equation, split by whether they satisfy the other."""

    kept: list[Point]
    lost: list[Point]
    set_aside: int = 0  # those lost in another symbol than the unknown, where that is not 0


def carry_over(
    true: Equation,
    other: Equation,
    unknown: Term | None,
    known: Assumptions,
    budget: Budget,
    count: int = FEW_POINTS,
    thorough: bool = True,
) -> Solutions:
    """Unless `thorough`, it ends at a point where no solution carries over."""
    drawn = points((*true, *other), known, budget, count)
    searches = (_at(point, true, other, unknown, budget) for point in drawn)
    found = []
    with suppress(NoValue):
        for each in budget.within(WORK_PER_POINT * (count + 1), searches):
            found.append(each)
            if each.lost and not each.kept and not thorough:
                break
    kept = [root for each in found for root in each.kept]
    lost = [root for each in found for root in each.lost]
    return Solutions(kept, lost, sum(each.set_aside for each in found))


def _at(
    point: Point, true: Equation, other: Equation, unknown: Term | None, budget: Budget
) -> Solutions:
    """Only a lost root in the unknown counts: one in another symbol may be a special case."""
    # An equation that holds on a whole region has no roots to compare.
    isolated = satisfies(point, true) is not Agreement.EQUAL
    for variable in movable(true, unknown)[: VARIABLES_TRIED * isolated]:
        by_result: dict[Agreement, list[Point]] = {result: [] for result in Agreement}
        with suppress(NoValue):
            for root in solutions_of(true, variable, point, budget):
                by_result[satisfies(root, other)].append(root)
        kept, lost = by_result[Agreement.EQUAL], by_result[Agreement.DIFFERENT]
        if kept and variable != unknown:
            return Solutions(kept, [], sum(root.value(variable) != 0 for root in lost))
        if kept or lost:
            return Solutions(kept, lost)
    return Solutions([], [])
