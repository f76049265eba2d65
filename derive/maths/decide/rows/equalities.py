"""Deciding that two sides are equal for all values."""

from __future__ import annotations

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.decide.explicit import decide_explicit
from derive.maths.decide.results import (
    FEWEST_POINTS,
    NO_COUNTEREXAMPLE,
    NO_PROOF,
    POINTS_BEFORE_A_PROOF,
    Obstacle,
    Open,
    Refuted,
    Result,
    Seek,
    Tested,
)
from derive.maths.decide.rows.claims import Defined, Equal, Normalised
from derive.maths.decide.rows.counterexamples import (
    OPAQUE,
    agreement,
    candidates,
    is_certifiable,
    sample,
    stand_ins_suffice,
)
from derive.maths.decide.rows.edges import differ_at_an_edge
from derive.maths.decide.rows.needs import to_converge
from derive.maths.decide.rows.restating import claim_under
from derive.maths.decide.rows.senses import EXACTLY, UpTo
from derive.maths.decide.rows.working_out import Calculus, rewritten
from derive.maths.kernel import inference
from derive.maths.kernel.conditions import domain_conditions, stated_conditions
from derive.maths.kernel.inference import Theorem
from derive.maths.kernel.residuals import Equation
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.values import NoValue, fingerprint
from derive.maths.numeric.values import Undefined as OutsideDomain

POINTS_WITHOUT_A_PROOF = 24
POINTS_BY_QUADRATURE = 6
POINTS_FOR_RANGE = 5
WORK_TO_REFUTE = 20_000
_EITHER_SIGN = frozenset({Trait.REAL, Trait.NONZERO})
_STOOD_IN = Open(Obstacle.UNSUPPORTED, "stand-in values cannot tell whether the sides are equal")


def decide_equal(claim: Equal, budget: Budget, seek: Seek) -> Result:
    if seek is Seek.PROOF or claim.sense.up_to is UpTo.SCALAR:
        return _proof(claim, budget) or NO_PROOF
    is_worked_out = claim.sense == EXACTLY and not (claim.script or claim.by_quadrature)
    if seek is Seek.COUNTEREXAMPLE and is_worked_out:
        return _counterexample(claim, budget) or NO_COUNTEREXAMPLE
    normalizer = Normalizer(claim.known, budget)
    try:
        left, right = (rewritten(s, claim.script, normalizer) for s in (claim.left, claim.right))
        sides = Calculus(normalizer, claim.sense).sides(left, right, claim.closed)
    except (Undefined, build.ShapeError) as fault:
        return Open(Obstacle.UNDEFINED, str(fault))
    if claim.by_quadrature:
        found = _by_quadrature(claim, sides, budget)
    else:
        found = _by_points_and_proof(claim, sides, normalizer)
    if not isinstance(found, Tested):
        return found
    conditions = stated_conditions([claim.left, claim.right, *sides], claim.known)
    conditions += domain_conditions((claim.left, claim.right), claim.known)
    needs = to_converge((left, right), claim.known, budget)
    if claim.sense == EXACTLY and (refuted := _by_true_values(left, right, needs, normalizer)):
        return refuted
    return replace(found, conditions=(*conditions, *map(plain, needs)), assumed=needs)


def _by_true_values(
    left: Term, right: Term, needs: tuple[Term, ...], normalizer: Normalizer
) -> Refuted | None:
    """The search that an explicit claim gets. It costs too much for the rows that have a proof.

    What a page means by a probability or a mean turns on more than its assumptions say.
    """
    if build.group(left, right).has(Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE):
        return None
    with suppress(Undefined, build.ShapeError):
        goal = build.relation("=", *Calculus(normalizer).sides(left, right))
        claim = claim_under(goal, normalizer.assumptions, needs)
        result = decide_explicit(claim, Budget(WORK_TO_REFUTE), Seek.COUNTEREXAMPLE)
        return result if isinstance(result, Refuted) else None
    return None


def _proof(claim: Equal, budget: Budget) -> Theorem | None:
    left, right, variables = claim.left, claim.right, claim.sense.variables
    known, script = claim.known, claim.script
    match claim.sense.up_to:
        case UpTo.NOTHING:
            return inference.prove_equal(left, right, known, script, budget)
        case UpTo.SCALAR:
            return inference.prove_proportional(left, right, known, script, budget)
        case UpTo.INTEGRATION_CONSTANT:
            return inference.prove_same_derivative(left, right, variables[0], known, script, budget)
    as_factor = claim.sense.up_to is UpTo.FACTOR
    return inference.prove_up_to_constant(left, right, variables, as_factor, known, script, budget)


def _refuted(sides: Equation, point: Point | None = None, reason: str = "") -> Refuted:
    return Refuted(build.group(*sides), reason=reason, point=point)


def _by_points_and_proof(claim: Equal, sides: Equation, normalizer: Normalizer) -> Result:
    known, budget, is_certain = claim.known, normalizer.budget, is_certifiable(*sides)
    drawn, agreed = sample(sides, known, budget, POINTS_WITHOUT_A_PROOF), list[Point]()

    def first_to_differ(count: int) -> Result | None:
        for point in islice(drawn, count):
            if (found := agreement(point, *sides)) is Agreement.DIFFERENT:
                return _refuted(sides, point) if is_certain else _STOOD_IN
            if found is Agreement.EQUAL:
                agreed.append(point)
        return None

    if failure := first_to_differ(POINTS_BEFORE_A_PROOF):
        return failure
    if narrows_range(*sides, claim.general, known, budget):
        return _refuted(sides, reason="the right side has no value for part of the stated range")
    if claim.sense == EXACTLY and is_certain and differ_at_an_edge(*sides, known, budget):
        return _refuted(sides, reason="the sides differ at an edge of their range")
    if theorem := _proof(claim, budget):
        return theorem
    if is_certain and _differ_in_sign(*sides, normalizer):
        return _refuted(sides, reason="one side is always the larger")
    if not stand_ins_suffice(sides, known):
        return _STOOD_IN
    if failure := first_to_differ(POINTS_WITHOUT_A_PROOF):
        return failure
    if len(agreed) < FEWEST_POINTS or _are_one_point(agreed, build.group(*sides)):
        return Open(Obstacle.UNDEFINED, "too few points were found at which it has a value")
    return Tested(len(agreed))


def _are_one_point(points: Sequence[Point], sides: Term) -> bool:
    """As all are for √(1 − n²), if n counts something."""
    letters = list(sides.symbols)
    if not letters or sides.has(*OPAQUE) or any(each.args or each.shape for each in letters):
        return False
    return len({tuple(fingerprint(p.value(each)) for each in letters) for p in points}) == 1


def _differ_in_sign(left: Term, right: Term, normalizer: Normalizer) -> bool:
    """Catches a difference too small for the balls, like that of 1 + e⁻⁵⁰⁰ from 1."""
    with suppress(Undefined):
        is_scalar = not (left.shape or right.shape)
        return is_scalar and normalizer.sign(build.subtract(left, right)) is not None
    return False


def _by_quadrature(claim: Equal, sides: Equation, budget: Budget) -> Result:
    whole, agreed = build.group(*sides), 0
    can_be_integrated = whole.has(Op.INTEGRAL) and not whole.has(Op.LIMIT, *OPAQUE)
    drawn = sample(sides, claim.known, budget, 2 * POINTS_BY_QUADRATURE * can_be_integrated)
    for point in map(with_quadrature, drawn):
        found = agreement(point, *sides)
        if found is Agreement.DIFFERENT:
            return _refuted(sides, point)
        if found is Agreement.UNKNOWN and not agreed:
            break
        agreed += found is Agreement.EQUAL
        if agreed == POINTS_BY_QUADRATURE:
            return Tested(agreed)
    return Open(Obstacle.UNSUPPORTED, "its integrals could not be bounded")


def _counterexample(claim: Equal, budget: Budget) -> Refuted | None:
    """Unless some points are suspected, one that can be checked by hand."""
    sides = claim.left, claim.right
    with suppress(NoValue, OverBudget, ArithmeticError):
        if not claim.at:
            normalizer = Normalizer(claim.known, budget)
            sides = resolve(claim.left, normalizer), resolve(claim.right, normalizer)
        drawn = claim.suspected() if claim.at else candidates(sides, claim.known, budget)
        for point in drawn if is_certifiable(*sides) else ():
            if agreement(point, *sides) is Agreement.DIFFERENT:
                return _refuted(sides, point)
    return None


def narrows_range(
    left: Term, right: Term, general: Set[Term], known: Assumptions, budget: Budget
) -> bool:
    """Whether the right side lacks a value for some of what may take either sign."""
    real = {s for s in general & right.symbols if known.stated(s) <= _EITHER_SIGN}
    if not real or not right.has(Op.FUNCTION, Op.POWER):
        return False
    # Drawn signs may never be negative together, which is where ln(uv) and ln u + ln v part.
    negative = {symbol.data: frozenset({Trait.NEGATIVE}) for symbol in real}
    for assumptions in (known, replace(known, traits={**known.traits, **negative})):
        for point in sample((left,), assumptions, budget, POINTS_FOR_RANGE):
            try:
                point.value(right)
            except OutsideDomain as fault:
                if fault.term and fault.term.symbols and fault.term.symbols <= real:
                    return True
            except NoValue:
                continue
    return False


def decide_defined(claim: Defined, budget: Budget, seek: Seek) -> Result:
    normalizer, defined = Normalizer(claim.known, budget), 0
    with suppress(Undefined):
        for term in (claim.before, claim.after):
            normalizer.simplify(term)
            defined += 1
    return Refuted(claim.after, reason="it has no value") if defined == 1 else NO_COUNTEREXAMPLE


def decide_normalised(claim: Normalised, budget: Budget, seek: Seek) -> Result:
    return inference.prove_by_normalising(claim.left, claim.right) or NO_PROOF
