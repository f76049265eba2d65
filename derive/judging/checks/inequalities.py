"""Deciding an inequality: one that holds for all values, or one that follows from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import islice

from derive.judging.checks import explanations
from derive.judging.checks.asking import proof_of, refutation_of
from derive.judging.checks.attempts import Attempt, Attempts, sample
from derive.judging.checks.equations import rows_of
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Seek, Tested, Theorem
from derive.maths.decide.rows.claims import Greater, SameOrder
from derive.maths.decide.rows.counterexamples import (
    Counterexample,
    counterexample_in,
    is_certifiable,
    order,
    sides_at,
    values_at,
)
from derive.maths.decide.rows.solution_sets import carry_over
from derive.maths.kernel.conditions import stated_conditions
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.rewriting import Working
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import DrawStyle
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
MOST_VARIANTS = 6
_UNPROVED = " at every point tried, but no proof was found"


def larger_first(relation: Relation, left: Term, right: Term) -> Equation:
    return (right, left) if relation in RISING else (left, right)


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
        self._failed: list[tuple[Attempt, results.Refuted]] = []

    def holds(self) -> Holds | None:
        setting = self.setting
        for attempt in islice(Attempts(setting).of(*self.pair), MOST_VARIANTS):
            if attempt.point is None or any(side.shape for side in attempt.sides):
                continue
            claim = Greater(*attempt.sides, self.strict, known=setting.assumptions)
            if order(attempt.point, attempt.sides) == -1:
                found = decide(
                    replace(claim, at=(attempt.point,)), setting.budget, Seek.COUNTEREXAMPLE
                )
            elif theorem := self._proof(attempt.variant):
                return Holds(Code.IDENTITY, "it holds", attempt.variant.facts, result=theorem)
            else:
                found = decide(claim, setting.budget, Seek.TEST)
            if isinstance(found, results.Refuted):
                self._failed.append((attempt, found))
            elif isinstance(found, Confirmed):
                conditions = tuple(stated_conditions(attempt.sides, setting.assumptions))
                message = "it holds" + _UNPROVED * isinstance(found, Tested)
                return Holds(
                    Code.IDENTITY, message, attempt.ready.facts, result=found, conditions=conditions
                )
        return None

    def _proof(self, variant: Variant) -> Theorem | None:
        known, script = self.setting.assumptions, variant.script
        return proof_of(Greater(*self.pair, self.strict, known=known, script=script), self.setting)

    def diagnose(self) -> Refuted | None:
        for attempt, failing in self._failed:
            ready, setting = attempt.ready, self.setting
            if explanations.gaps_in_letters(ready, setting):
                continue
            backwards = self._is_backwards(attempt)
            is_tied = names(build.group(*attempt.sides)) & setting.ordered
            anywhere = explanations.is_declared(ready, setting) and not is_tied
            if backwards or (anywhere and not explanations.gaps_in(ready, setting)):
                mend = replace(reversal(self.link), telling=False) if backwards else None
                example = self._example(attempt, failing)
                return Refuted(
                    Code.FALSE_INEQUALITY, "it fails", ready.facts, example, mend, result=failing
                )
        return None

    def _is_backwards(self, attempt: Attempt) -> bool:
        signs = set()
        for point in many_points(attempt.sides, self.setting):
            signs.add(sign := order(point, attempt.sides))
            if sign == 1:
                return False
        return -1 in signs

    def _example(self, attempt: Attempt, failing: results.Refuted) -> Counterexample | None:
        way = -1 if self.link.relation in RISING else 1
        if failing.point is None:
            return counterexample_in(replace(failing, sides=failing.sides[::way]))
        left, right = attempt.sides[::way]
        simple = sample(attempt.sides, self.setting, SIMPLE_POINTS, DrawStyle.SIMPLE)
        point = next((each for each in simple if order(each, attempt.sides) == -1), failing.point)
        return Counterexample(values_at(point, (left, right)), sides_at(point, (left, right)))


def decide_order(row: StatedRow, link: Link, setting: Setting) -> Holds | Refuted | None:
    """Whether the link follows from the inequality in `row`."""
    before, line = larger_first(row.relation, row.left, row.right), row.span.line
    assert link.left.term is not None and link.right.term is not None
    after = larger_first(link.relation, link.left.term, link.right.term)
    rows, setting = (build.group(*before), build.group(*after)), _without(after, setting)
    variants = [v for v in setting.search.variants(*rows, MOST_VARIANTS) if not all(v.unshared)]
    message, strict = (
        f"it follows from line {line}",
        (row.relation in STRICT, link.relation in STRICT),
    )

    def proved(pair: Equation, variant: Variant) -> Holds | None:
        claim = SameOrder(before, pair, strict, known=setting.assumptions, script=variant.script)
        proof = proof_of(claim, setting)
        return Holds(Code.FOLLOWS, message, variant.facts, result=proof) if proof else None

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

    def failure(points: Iterable[Point]) -> results.Refuted | None:
        claim = SameOrder(first, second, strict, known=setting.assumptions, at=tuple(points))
        return refutation_of(claim, setting)

    found = list(many_points((*first, *second), setting))
    # A bound that has moved only a little shows at the edge of the one before.
    edge = carry_over(
        first, second, None, setting.assumptions, setting.budget, POINTS_ON_THE_EDGE
    ).lost
    failing = failure((*found, *edge))
    mend = _repair(link, variant, first, found, proved, setting) if failing else None
    if mend is None and explanations.gaps_in(variant, setting):
        return None
    if mend is None and not explanations.is_declared(variant, setting):
        # Where the page gives no signs, a failure counts only among positive values.
        positive = sample((*first, *second), setting, POINTS, DrawStyle.POSITIVE)
        signed = all(
            setting.normalizer.sign(s) for s in build.group(*first, *second).symbols if not s.shape
        )
        failing = failing if signed else failure(positive)
    if not failing or not failing.point:
        return None
    shown = second[:: -1 if link.relation in RISING else 1]
    summary = f"line {line} holds, but here {sides_at(failing.point, (shown[0], shown[1]))}"
    example = Counterexample(values_at(failing.point, (*first, *second)), summary)
    message = f"it does not follow from line {line}"
    return Refuted(Code.FALSE_INEQUALITY, message, variant.facts, example, mend, result=failing)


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
