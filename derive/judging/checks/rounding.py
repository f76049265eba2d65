"""Deciding a step that rounds. The tolerance comes from the digits that are printed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.judging.checks.asking import confirmation_of
from derive.judging.checks.attempts import Attempt, Attempts, sample
from derive.judging.checks.outcomes import Gap, Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, jointly
from derive.maths.decide.rows.claims import Within
from derive.maths.decide.rows.counterexamples import (
    OPAQUE,
    Counterexample,
    is_certifiable,
    sides_at,
)
from derive.maths.decide.rows.tolerances import floats_at, gap_at
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import NoValue
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.reading.repair.numbers import as_printed
from derive.text.results import Code

MOST_PLACES = 30
# A smaller whole number after an equals sign is meant exactly.
LEAST_ROUNDED = 20
# Unrelated sides can come close at one point.
ROUNDING_POINTS = 3
# A whole number after ≈ may be rounded to tens or more: 1234 ≈ 1200.
LOOSE_SHARE = 0.05
CARRIED_SHARE = 0.01
SHORT_DECIMAL = 6
# The last digits that a program prints are noise.
FLOAT_PRECISION = 1e-14
JUST_UNDER, JUST_OVER = 1 - 1e-9, 1 + 1e-9


def _place(value: Fraction) -> Fraction | None:
    """1/100 for 0.54. A whole number is exact, and so is a fraction that no decimal spells."""
    places = (Fraction(1, 10**k) for k in range(1, MOST_PLACES))
    return None if value.denominator == 1 else next((p for p in places if value % p == 0), None)


def _terminates(point: Point, term: Term) -> bool:
    """Whether a short decimal spells the value exactly."""
    scaled = [value * 10**SHORT_DECIMAL for value in floats_at(point, term)]
    return all(abs(value - round(value)) < 1e-6 for value in scaled)


def _slack(
    point: Point, term: Term, finest: Fraction | None = None, coarsest: Fraction = Fraction(1)
) -> float:
    """How far the value moves if each decimal in it is off by one in its last place.

    `finest` is that place for a term that is one number, whose trailing zeros count.
    """
    total = 0.0
    for part in term.walk():
        place = (part is term and finest) or (part.op is Op.NUMBER and _place(part.data))
        if part.op is Op.NUMBER and place and place <= coarsest:
            moved = build.substitute(term, {part: build.number(part.data + place)})
            total += gap_at(point, term, moved)
    return total


def _numeric_attempts(left: Term, right: Term, setting: Setting) -> list[Attempt]:
    return [
        attempt
        for attempt in Attempts(setting).of(left, right)
        if attempt.point
        and is_certifiable(*attempt.sides)
        and not build.group(*attempt.sides).symbols
        and not build.group(*attempt.sides).has(*OPAQUE)
    ]


def decide_rounding(left: Side, right: Side, setting: Setting, approximate: bool) -> Outcome | None:
    """None if the step is not a matter of rounding numbers."""
    assert left.term is not None and right.term is not None
    is_decimal = left.last_digit is not None and left.term.op is Op.NUMBER
    if is_decimal and right.last_digit is None and not right.term.symbols:
        # A decimal may stand first, as in `0.139 = 5/36`. A misfit is left to the usual order.
        turned = decide_rounding(right, left, setting, approximate)
        if turned and not isinstance(turned, Refuted):
            return turned
    if not approximate and right.last_digit is None:
        return None
    outcomes: list[Outcome] = []
    for attempt in _numeric_attempts(left.term, right.term, setting):
        try:
            outcomes.append(_compare(attempt, right, approximate, setting))
        except (NoValue, build.ShapeError):
            continue
        if isinstance(outcomes[-1], Holds):
            return outcomes[-1]
    return min(outcomes, key=lambda outcome: isinstance(outcome, Refuted), default=None)


def _compare(attempt: Attempt, right: Side, approximate: bool, setting: Setting) -> Outcome:
    point, (exact, rounded) = attempt.point, attempt.sides
    assert point is not None
    error, size = gap_at(point, exact, rounded), max(map(abs, floats_at(point, exact)))
    slack = _slack(point, rounded, right.last_digit)
    if right.last_digit is None and rounded.op is Op.NUMBER:
        slack = 1.0
    facts = attempt.variant.facts
    # After an equals sign, a coarse rounding such as 0.75 to 0.8 is as likely a slip.
    tolerance = min(slack / 2 * JUST_OVER, LOOSE_SHARE * size * JUST_UNDER)
    tolerance = max(tolerance, slack * JUST_UNDER * approximate)
    claim = Within(exact, rounded, tolerance, known=setting.assumptions, at=(point,))
    if isinstance(result := decide(claim, setting.budget), Confirmed):
        message = "the two sides agree to the digits that are printed"
        return Holds(Code.ROUNDED, message, facts, result=result)
    summary = _in_decimals(point, attempt.sides, right) or sides_at(point, attempt.sides)
    carried = min(_slack(point, exact) / 2, LOOSE_SHARE * size)
    loose = approximate and right.last_digit is None and (not slack or error < LOOSE_SHARE * size)
    # No decimal could be exact here, so 0.01 for e⁻⁴·⁵ is a rounding, however coarse.
    loose |= error <= slack / 2 and not _terminates(point, exact)
    # Two printed numbers that are called close, and inputs that were themselves rounded.
    loose |= approximate and exact.op is Op.NUMBER and error < LOOSE_SHARE * size
    loose |= error <= slack / 2 + carried and error < CARRIED_SHARE * size
    loose |= error < FLOAT_PRECISION * size and slack < FLOAT_PRECISION * size
    if (
        loose
        or not isinstance(result, results.Refuted)
        or error < min(slack * JUST_UNDER, LOOSE_SHARE * size)
        or (approximate and error <= slack + carried)
    ):
        return Open(Code.APPROXIMATION, f"{summary}, which coarser rounding may explain")
    message = "the numbers differ by more than rounding"
    example = Counterexample({}, summary)
    mend = as_printed(right, floats_at(point, exact)[0]) if right.term == rounded else None
    inputs = _slack(point, exact, coarsest=Fraction(1, 100)) if rounded.op is Op.NUMBER else 0
    is_explained = inputs and error <= min((slack + inputs) / 2, LOOSE_SHARE * size)
    gaps = frozenset({Gap.ROUNDED_INPUTS} if is_explained else ())
    failure = Refuted(Code.NOT_EQUAL, message, facts, example, mend, result=result, gaps=gaps)
    return replace(failure, sides=attempt.sides, point=point)


def _in_decimals(point: Point, sides: tuple[Term, Term], right: Side) -> str | None:
    """A row in decimals is answered in decimals, with two more digits than it has."""
    if right.last_digit is None or sides[0].shape or len(floats_at(point, sides[0])) > 1:
        return None
    left, written = (floats_at(point, side)[0] for side in sides)
    digits = max(len(str(round(abs(written) / right.last_digit))) + 2, 4)
    return f"the left side is {left:.{digits}g} and the right side is {written:.{digits}g}"


def within_rounding(
    points: Iterable[Point], left: Term, right: Term, setting: Setting
) -> Confirmed | None:
    """Only decimals of two places or more count as rounded: 0.5 is a half."""
    found = []
    for point in points:
        try:
            slack = _slack(point, build.subtract(left, right), coarsest=Fraction(1, 100))
        except (NoValue, build.ShapeError):
            return None
        claim = Within(left, right, slack / 2 * JUST_UNDER, known=setting.assumptions, at=(point,))
        if not slack or not (result := confirmation_of(claim, setting)):
            return None
        found.append(result)
    return jointly(found) if found else None


def may_be_rounded(left: Term, right: Side, setting: Setting) -> bool:
    """Whether rounded coefficients, as in `x/3 = 0.333x`, could explain a mismatch."""
    if right.term is None:
        return False
    if right.last_digit is None:
        return _is_rounded_to_whole(left, right.term, setting)
    attempts = Attempts(setting).of(left, right.term)
    return any(
        within_rounding(sample(each.sides, setting, ROUNDING_POINTS), *each.sides, setting)
        for each in attempts
        if each.point
    )


def _is_rounded_to_whole(left: Term, right: Term, setting: Setting) -> bool:
    """As in `1000/3 = 333`."""
    if right.op is not Op.NUMBER or right.data.denominator != 1 or abs(right.data) < LEAST_ROUNDED:
        return False
    attempts = _numeric_attempts(left, right, setting)
    with suppress(NoValue):
        return any(each.point and gap_at(each.point, *each.sides) <= 0.5 for each in attempts)
    return False
