"""Deciding an inequality: one that holds for all values, or one that follows from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.calculus.resolve import resolve
from derive.claims import Edit, EditKind, Link, Relation, Side
from derive.decide import evidence, repair
from derive.decide.attempts import Attempts, sample
from derive.decide.conditions import stated_conditions
from derive.decide.equations import rows_of
from derive.decide.outcome import Outcome, Repair, Setting, holding, wrong
from derive.decide.proof import prove_greater, prove_same_order
from derive.decide.refute import Counterexample, agreement, is_certifiable, sides_at, values_at
from derive.decide.residuals import Equation
from derive.decide.rows import RISING, STRICT, Row
from derive.decide.solution_sets import carry_over
from derive.decide.variants import Variant
from derive.numeric.compare import Agreement
from derive.numeric.point import Point
from derive.numeric.sampling import Style
from derive.numeric.values import NoValue
from derive.results import Code
from derive.source import Replacement

_REVERSED = {
    Relation.LESS: ">",
    Relation.AT_MOST: "\\ge ",
    Relation.GREATER: "<",
    Relation.AT_LEAST: "\\le ",
}
POINTS = 48
POINTS_ON_THE_EDGE = 6
SIMPLE_POINTS = 24
FEWEST_POINTS = 24
MOST_VARIANTS = 6


def larger_first(relation: Relation, left: Term, right: Term) -> Equation:
    return (right, left) if relation in RISING else (left, right)


def order(point: Point, pair: Equation) -> int | None:
    """The sign of the first minus the second."""
    if agreement(point, *pair) is Agreement.EQUAL:
        return 0
    try:
        return {True: 1, False: -1, None: None}[point.holds(build.relation(">", *pair))]
    except NoValue:
        return None


def many_points(terms: tuple[Term, ...], setting: Setting) -> list[Point]:
    simple = sample(terms, setting, SIMPLE_POINTS, Style.SIMPLE)
    return [*simple, *sample(terms, setting, POINTS)]


def _without(pair: Equation, setting: Setting) -> Setting:
    """An inequality that the page states is among its assumptions, and must not prove itself."""
    known = setting.assumptions
    others = tuple(each for each in known.inequalities if set(each.args) != set(pair))
    return replace(setting, assumptions=replace(known, inequalities=others))


def _reversal(link: Link) -> Repair:
    sign = _REVERSED[link.relation]
    description = "the inequality should point the other way"
    replacements = (
        Replacement(link.sign, sign if link.sign.text[-1:].isalpha() else sign.strip()),
    )
    edit = Edit(EditKind.SIGN, description, replacements, lambda: None, sign.strip)
    return Repair(((Side(link.sign, link.sign.text, link.sign.text, None), edit),), unique=True)


def is_reversal(outcome: Outcome) -> bool:
    """Whether the repair is to the relation sign, which has no term."""
    return outcome.repair is not None and outcome.repair.edits[0][0].term is None


def _tested(code: Code, message: str, variant: Variant, setting: Setting) -> Outcome:
    conditions = tuple(stated_conditions([variant.left, variant.right], setting.assumptions))
    message += " at every point tried, but no proof was found"
    return holding(code, message, variant.facts, conditions=conditions)


def decide_bound(link: Link, setting: Setting, claimed: bool) -> Outcome | None:
    """`claimed` says that the row is no premise. None if it is neither confirmed nor refuted."""
    assert link.left.term is not None and link.right.term is not None
    pair = larger_first(link.relation, link.left.term, link.right.term)
    strict, setting = link.relation in STRICT, _without(pair, setting)
    refuted = None
    for attempt in islice(Attempts(setting).of(*pair), MOST_VARIANTS):
        variant, ready = attempt.variant, attempt.ready
        if attempt.point is None or any(side.shape for side in attempt.sides):
            continue
        if order(attempt.point, attempt.sides) != -1:
            proof = prove_greater(*pair, strict, setting.assumptions, variant, setting.budget)
            if proof:
                return holding(Code.IDENTITY, "it holds", variant.facts, proof)
        elif not claimed or refuted or not evidence.has_same_cast(ready, setting):
            continue
        if not is_certifiable(*attempt.sides):
            continue
        found = [
            (order(point, attempt.sides), point) for point in many_points(attempt.sides, setting)
        ]
        orders = [sign for sign, _ in found if sign is not None]
        failing = [point for sign, point in found if sign == -1 or (strict and sign == 0)]
        # Samples of an unknown function need not reach its whole range.
        known = not build.group(*attempt.sides).has(Op.CALL, Op.PROBABILITY, Op.DERIVATIVE)
        if (
            not failing
            and known
            and (
                len(orders) >= FEWEST_POINTS
                or not attempt.ready.left.symbols | attempt.ready.right.symbols
            )
        ):
            return _tested(Code.IDENTITY, "it holds", ready, setting)
        backwards = -1 in orders and 1 not in orders
        certain = backwards or (
            evidence.is_closed(ready, setting) and evidence.is_declared(ready, setting)
        )
        if failing and claimed and known and certain and evidence.has_same_cast(ready, setting):
            shown = attempt.sides[:: -1 if link.relation in RISING else 1]
            example = Counterexample(
                values_at(failing[0], shown), sides_at(failing[0], (shown[0], shown[1]))
            )
            mend = _reversal(link) if backwards else None
            refuted = wrong(Code.FALSE_INEQUALITY, "it fails", ready.facts, example, mend)
    return refuted


def decide_order(row: Row, link: Link, setting: Setting, needs_repair: bool) -> Outcome | None:
    """Whether the link follows from the inequality in `row`."""
    before, line = larger_first(row.relation, row.left, row.right), row.span.line
    assert link.left.term is not None and link.right.term is not None
    after = larger_first(link.relation, link.left.term, link.right.term)
    rows, setting = (build.group(*before), build.group(*after)), _without(after, setting)
    variants = [v for v in setting.search.variants(*rows, MOST_VARIANTS) if not all(v.unshared)]
    message = f"it follows from line {line}"

    def proved(pair: Equation, variant: Variant) -> Outcome | None:
        proof = prove_same_order(before, pair, setting.assumptions, variant, setting.budget)
        return holding(Code.FOLLOWS, message, variant.facts, proof) if proof else None

    for variant in variants:
        if outcome := proved(after, variant):
            return outcome
    if not variants or any(side.shape for side in (*before, *after)):
        return None
    variant = min(variants, key=lambda each: each.distance)
    variant = variant.then(lambda term: resolve(term, setting.normalizer))
    first, second = rows_of(variant)
    if not is_certifiable(*first, *second):
        return None

    def failures(points: Iterable[Point]) -> list[Point]:
        inside = {1} if row.relation in STRICT else {0, 1}
        return [p for p in points if order(p, first) in inside and order(p, second) == -1]

    found = many_points((*first, *second), setting)
    # A bound that has moved only a little shows at the edge of the one before.
    edge = carry_over(first, second, None, setting, POINTS_ON_THE_EDGE).lost
    failing = failures((*found, *edge))
    mend = _repair(link, variant, first, found, proved, setting) if failing else None
    if mend is None and (needs_repair or not evidence.is_closed(variant, setting)):
        return None
    if mend is None and not evidence.is_declared(variant, setting):
        # Where the page gives no signs, a failure counts only among positive values.
        positive = sample((*first, *second), setting, POINTS, Style.POSITIVE)
        signed = all(
            setting.normalizer.sign(s) for s in build.group(*first, *second).symbols if not s.shape
        )
        failing = failing if signed else failures(positive)
    if not failing:
        return None
    shown = second[:: -1 if link.relation in RISING else 1]
    summary = f"line {line} holds, but here {sides_at(failing[0], (shown[0], shown[1]))}"
    example = Counterexample(values_at(failing[0], (*first, *second)), summary)
    message = f"it does not follow from line {line}"
    return wrong(Code.FALSE_INEQUALITY, message, variant.facts, example, mend)


def _repair(
    link: Link,
    variant: Variant,
    first: Equation,
    found: Sequence[Point],
    proved: Callable[[Equation, Variant], Outcome | None],
    setting: Setting,
) -> Repair | None:
    assert link.left.term is not None and link.right.term is not None
    if proved(larger_first(link.relation, link.right.term, link.left.term), variant):
        return _reversal(link)

    def test(left: Term, right: Term, ready: Variant) -> bool:
        row = larger_first(link.relation, ready(left), ready(right))
        return all(order(point, first) == order(point, row) for point in found)

    sides = link.left, link.right
    kinds = evidence.telling_edits(first, setting)
    for mend, left, right in repair.repairs_of_row(
        sides, (1, 0), variant, test, kinds, setting.budget
    ):
        if proved(larger_first(link.relation, left, right), variant):
            return mend
    return None
