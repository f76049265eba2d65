"""Deciding that one equation follows from another, by a proof or by trying its solutions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import (
    NO_COUNTEREXAMPLE,
    NO_PROOF,
    Obstacle,
    Open,
    Refuted,
    Result,
    Seek,
    Tested,
)
from derive.maths.decide.rows.claims import Follows
from derive.maths.decide.rows.counterexamples import (
    is_certifiable,
    movable,
    satisfies,
    solutions_of,
)
from derive.maths.kernel.conditions import stated_conditions
from derive.maths.kernel.inference import prove_equivalent, prove_implies
from derive.maths.kernel.residuals import Equation
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue

FEW_POINTS = 3
WORK_PER_POINT = 4_000
VARIABLES_TRIED = 3
POINTS_WITHOUT_A_PROOF = 8
FEWEST_SOLUTIONS = 5


@dataclass(frozen=True)
class Solutions:
    """Solutions of one equation, split by whether they satisfy the other."""

    kept: list[Point]
    lost: list[Point]
    set_aside: int = 0  # those lost in another symbol than the unknown, where that is not 0


def decide_follows(claim: Follows, budget: Budget, seek: Seek) -> Result:
    """Only a proof goes by the script. Points need the equations with it carried out."""
    rows = claim.before, claim.after
    if seek in (Seek.PROOF, Seek.VERDICT):
        if claim.reversibly:
            theorem = prove_equivalent(*rows, claim.known, claim.unknown, claim.script, budget)
        else:
            theorem = prove_implies(*rows, claim.known, claim.script, budget)
        if theorem or seek is Seek.PROOF:
            return theorem or NO_PROOF
    if claim.script or not is_certifiable(*claim.before, *claim.after):
        return NO_PROOF
    if not claim.at:
        return _tested(claim, budget)
    for point in claim.suspected():
        if [satisfies(point, row) for row in rows] == [Agreement.EQUAL, Agreement.DIFFERENT]:
            return Refuted(build.group(*claim.after), point=point)
    return NO_COUNTEREXAMPLE


def _tested(claim: Follows, budget: Budget) -> Result:
    rows, known = (claim.before, claim.after), claim.known

    def solutions(true: Equation, other: Equation) -> Solutions:
        count = POINTS_WITHOUT_A_PROOF
        return carry_over(true, other, claim.unknown, known, budget, count, thorough=False)

    if (forward := solutions(claim.before, claim.after)).lost:
        return Refuted(build.group(*claim.after), point=forward.lost[0])
    backward = solutions(claim.after, claim.before)
    if claim.reversibly and backward.lost:
        return Refuted(build.group(*claim.before), point=backward.lost[0])
    # Whatever is true at a few isolated roots would pass as their consequence.
    if len(forward.kept) < FEWEST_SOLUTIONS or len(backward.lost) >= len(backward.kept):
        return Open(Obstacle.UNPROVED, "too few solutions were found")
    sides = [build.group(*row) for row in rows]
    if _may_be_singular(build.group(*sides), known):
        return Open(Obstacle.UNPROVED, "a matrix in it may be singular")
    if forward.set_aside:
        return Open(Obstacle.UNSTATED, "it gives only some solutions")
    return Tested(len(forward.kept), tuple(stated_conditions(sides, known)))


def _may_be_singular(rows: Term, known: Assumptions) -> bool:
    """A matrix drawn at random is invertible, so a test says nothing of the others."""
    inverted = {p.args[0] for p in rows.walk() if p.op is Op.POWER and p.args[1] == build.MINUS_ONE}
    return any(
        symbol.shape
        and symbol.shape[0] == symbol.shape[1]
        and symbol not in build.group(*inverted).symbols
        and not known.holds(symbol, Trait.INVERTIBLE)
        for symbol in rows.symbols
    )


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
