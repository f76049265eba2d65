"""Deciding an inequality: one that holds for all values, or one that follows from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import islice

from derive.judging.checks import explanations
from derive.judging.checks.attempts import Attempt, Attempts, sample
from derive.judging.checks.equations import rows_of
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.engine import Result, decide
from derive.maths.decide.rows.claims import claim_under, counterexample_in
from derive.maths.decide.rows.counterexamples import (
    Counterexample,
    agreement,
    is_certifiable,
    sides_at,
    values_at,
)
from derive.maths.decide.rows.solution_sets import carry_over
from derive.maths.kernel.conditions import stated_conditions
from derive.maths.kernel.inference import Theorem, prove_greater, prove_same_order
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.rewriting import Working
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import DrawStyle
from derive.maths.numeric.values import NoValue
from derive.reading.facts.rows import RISING, STRICT, StatedRow
from derive.reading.facts.search import Variant, Worked, names
from derive.reading.facts.setting import Setting
from derive.reading.model import Edit, EditKind, Link, Relation, Side
from derive.reading.repair import search as repair
from derive.reading.repair.repair import Repair
from derive.text.results import Code
from derive.text.source import Replacement

_REVERSED = {
    Relation.LESS: ">",
    Relation.AT_MOST: "\\ge ",
    Relation.GREATER: "<",
    Relation.AT_LEAST: "\\le ",
}
POINTS = 48
POINTS_ON_THE_EDGE = 6
SIMPLE_POINTS = 24
POINTS_BEFORE_A_PROOF = 3
POINTS_BEFORE_A_CLAIM = 6
WORK_PER_BOUND = 200_000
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


def many_points(terms: tuple[Term, ...], setting: Setting) -> Iterator[Point]:
    yield from sample(terms, setting, SIMPLE_POINTS, DrawStyle.SIMPLE)
    yield from sample(terms, setting, POINTS)


def _without(pair: Equation, setting: Setting) -> Setting:
    """An inequality that the page states is among its assumptions, and must not prove itself."""
    known = setting.assumptions
    others = tuple(each for each in known.inequalities if set(each.args) != set(pair))
    return replace(setting, assumptions=replace(known, inequalities=others))


def reversal(link: Link) -> Repair:
    sign = _REVERSED[link.relation]
    description = "the inequality should point the other way"
    replacements = (
        Replacement(link.sign, sign if link.sign.text[-1:].isalpha() else sign.strip()),
    )
    edit = Edit(EditKind.SIGN, description, replacements, lambda: None, sign.strip)
    return Repair(((Side(link.sign, link.sign.text, link.sign.text, None), edit),), unique=True)


def _tested(code: Code, message: str, variant: Variant, setting: Setting) -> Holds:
    conditions = tuple(stated_conditions([variant.left, variant.right], setting.assumptions))
    message += " at every point tried, but no proof was found"
    return Holds(code, message, variant.facts, conditions=conditions)


class Bound:
    """An inequality that is to hold for all values. Ask `holds` first.

    `general` are the names that its sentence says "for all" of.
    """

    def __init__(self, link: Link, setting: Setting, general: Set[str] = frozenset()) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.link = link
        self.pair = larger_first(link.relation, link.left.term, link.right.term)
        self.strict = link.relation in STRICT
        self.setting = replace(_without(self.pair, setting), free={*setting.free, *general})
        if self.strict:
            known = self.setting.assumptions.with_ends(build.group(*self.pair))
            self.setting = replace(self.setting, assumptions=known)
        self._failed: list[tuple[Attempt, Point | results.Refuted]] = []

    def holds(self) -> Holds | None:
        known, budget = self.setting.assumptions, self.setting.budget
        for attempt in islice(Attempts(self.setting).of(*self.pair), MOST_VARIANTS):
            if attempt.point is None or any(side.shape for side in attempt.sides):
                continue
            if order(attempt.point, attempt.sides) == -1:
                self._failed.append((attempt, attempt.point))
                continue
            script = attempt.variant.script
            if theorem := prove_greater(*self.pair, self.strict, known, script, budget):
                return Holds(Code.IDENTITY, "it holds", attempt.variant.facts, theorem)
            found = self._decided(attempt) if _can_be_sampled(attempt) else None
            if isinstance(found, Point | results.Refuted):
                self._failed.append((attempt, found))
            elif isinstance(found, Theorem | results.Tested):
                return _tested(Code.IDENTITY, "it holds", attempt.ready, self.setting)
        return None

    def _decided(self, attempt: Attempt) -> Point | Result:
        """Most rows that state a range fail at one of the first points."""
        for point in sample(attempt.sides, self.setting, POINTS_BEFORE_A_CLAIM):
            if order(point, attempt.sides) in ((-1, 0) if self.strict else (-1,)):
                return point
        goal = build.relation(">" if self.strict else "≥", *attempt.sides)
        return decide(claim_under(goal, self.setting.assumptions), Budget(WORK_PER_BOUND))

    def diagnose(self) -> Refuted | None:
        for attempt, failing in self._failed:
            ready, setting = attempt.ready, self.setting
            if not _can_be_sampled(attempt) or explanations.gaps_in_letters(ready, setting):
                continue
            backwards = self._is_backwards(attempt)
            is_tied = names(build.group(*attempt.sides)) & setting.ordered
            anywhere = explanations.is_declared(ready, setting) and not is_tied
            if backwards or (anywhere and not explanations.gaps_in(ready, setting)):
                mend = replace(reversal(self.link), telling=False) if backwards else None
                example = self._example(attempt, failing)
                return Refuted(Code.FALSE_INEQUALITY, "it fails", ready.facts, example, mend)
        return None

    def _is_backwards(self, attempt: Attempt) -> bool:
        signs = set()
        for point in many_points(attempt.sides, self.setting):
            signs.add(sign := order(point, attempt.sides))
            if sign == 1:
                return False
        return -1 in signs

    def _example(self, attempt: Attempt, failing: Point | results.Refuted) -> Counterexample | None:
        way = -1 if self.link.relation in RISING else 1
        if isinstance(failing, results.Refuted):
            return counterexample_in(replace(failing, sides=failing.sides[::way]))
        left, right = attempt.sides[::way]
        simple = sample(attempt.sides, self.setting, SIMPLE_POINTS, DrawStyle.SIMPLE)
        point = next((each for each in simple if order(each, attempt.sides) == -1), failing)
        return Counterexample(values_at(point, (left, right)), sides_at(point, (left, right)))


def _can_be_sampled(attempt: Attempt) -> bool:
    """Samples of an unknown function need not reach its whole range."""
    unknown = build.group(*attempt.sides).has(Op.CALL, Op.PROBABILITY, Op.DERIVATIVE)
    return is_certifiable(*attempt.sides) and not unknown


def decide_order(row: StatedRow, link: Link, setting: Setting) -> Holds | Refuted | None:
    """Whether the link follows from the inequality in `row`."""
    before, line = larger_first(row.relation, row.left, row.right), row.span.line
    assert link.left.term is not None and link.right.term is not None
    after = larger_first(link.relation, link.left.term, link.right.term)
    rows, setting = (build.group(*before), build.group(*after)), _without(after, setting)
    variants = [v for v in setting.search.variants(*rows, MOST_VARIANTS) if not all(v.unshared)]
    message = f"it follows from line {line}"

    def proved(pair: Equation, variant: Variant) -> Holds | None:
        proof = prove_same_order(before, pair, setting.assumptions, variant.script, setting.budget)
        if proof is None or (link.relation in STRICT and proof.nonzero):
            return None
        return Holds(Code.FOLLOWS, message, variant.facts, proof)

    for variant in variants:
        if not _orders_differ(variant, setting) and (outcome := proved(after, variant)):
            return outcome
    if not variants or any(side.shape for side in (*before, *after)):
        return None
    variant = min(variants, key=lambda each: each.distance)
    variant = variant.then(Worked(Working.RESOLVE, setting.normalizer))
    first, second = rows_of(variant)
    if not is_certifiable(*first, *second):
        return None

    def failures(points: Iterable[Point]) -> list[Point]:
        inside = {1} if row.relation in STRICT else {0, 1}
        outside = {0, -1} if link.relation in STRICT else {-1}
        return [p for p in points if order(p, first) in inside and order(p, second) in outside]

    found = list(many_points((*first, *second), setting))
    # A bound that has moved only a little shows at the edge of the one before.
    edge = carry_over(
        first, second, None, setting.assumptions, setting.budget, POINTS_ON_THE_EDGE
    ).lost
    failing = failures((*found, *edge))
    mend = _repair(link, variant, first, found, proved, setting) if failing else None
    if mend is None and explanations.gaps_in(variant, setting):
        return None
    if mend is None and not explanations.is_declared(variant, setting):
        # Where the page gives no signs, a failure counts only among positive values.
        positive = sample((*first, *second), setting, POINTS, DrawStyle.POSITIVE)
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
    return Refuted(Code.FALSE_INEQUALITY, message, variant.facts, example, mend)


def _orders_differ(variant: Variant, setting: Setting) -> bool:
    """Whether one row holds and the other fails at a first point, so that no proof is sought."""
    first, second = rows_of(variant)
    if not is_certifiable(*first, *second) or any(side.shape for side in (*first, *second)):
        return False
    drawn = sample((*first, *second), setting, POINTS_BEFORE_A_PROOF)
    return any({order(point, first), order(point, second)} == {1, -1} for point in drawn)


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
        return reversal(link)

    def test(left: Term, right: Term, ready: Variant) -> bool:
        row = larger_first(link.relation, ready(left), ready(right))
        return all(order(point, first) == order(point, row) for point in found)

    sides = link.left, link.right
    kinds = explanations.telling_edits(first, setting)
    for mend, left, right in repair.repairs_of_row(
        sides, (1, 0), variant, test, kinds, setting.budget
    ):
        if proved(larger_first(link.relation, left, right), variant):
            return mend
    return None
