"""Showing that an equation does not follow from the one before, and mending it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import islice

from derive.judging.checks import explanations
from derive.judging.checks.asking import lack_of_a_value
from derive.judging.checks.constants import has_unnamed_constant
from derive.judging.checks.equations import Deduction, rows_of
from derive.judging.checks.outcomes import Gap, Holds, Open, Outcome, Refuted
from derive.judging.checks.rounding import within_rounding
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import (
    Counterexample,
    satisfies,
    sides_at,
    solution_that_fails,
    values_at,
)
from derive.maths.decide.rows.solution_sets import carry_over
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import show
from derive.reading.facts.search import Variant, names
from derive.reading.model import EditKind
from derive.reading.repair import search as repair
from derive.reading.repair.numbers import repairs_at
from derive.reading.repair.repair import Repair
from derive.text.results import Code

REPAIRS_TO_CONFIRM = 40
MOST_REPAIRS = 4
REPAIR_WORK = 40_000
# Among more letters than this, the one that we take for the unknown may be a size like the rest.
MOST_LETTERS_TO_SOLVE = 3


def lost_root(step: Deduction) -> Outcome | None:
    variant, unknown = step.closest, step.unknown
    if variant is None or unknown is None or unknown.shape or variant.distance > 1:
        return None
    if not step.forward.kept or not step.forward.lost or not step.picks_one_root():
        return None
    values, name = [root.value(unknown) for root in step.forward.lost], plain(unknown)
    if all(value < 0 for value in values) and not step.setting.assumptions.holds(
        unknown, Trait.REAL
    ):
        message = f"it follows only if {name} is not negative; say so, or keep both signs"
        return Open(Code.UNSTATED_CONDITION, message)
    has_parameters = len(names(variant.left)) > MOST_LETTERS_TO_SOLVE
    if has_parameters and all(value == 0 for value in values):
        return Open(Code.UNSTATED_CONDITION, f"it follows only if {name} is not 0; say so")
    always_the_same = all(value == values[0] for value in values)
    lost = f"the solution {name} = {show(values[0])}" if always_the_same else "a solution"
    return _refuted(step, variant, Code.LOST_ROOT, f"it loses {lost} of line {step.line}", None)


def rounded(step: Deduction) -> Holds | None:
    """The row follows, but for the rounding of its decimals."""
    digits = [side.last_digit for side in step.sides if side.last_digit]
    if step.closest is None or not digits or not step.forward.lost:
        return None
    _, after = rows_of(step.closest)
    if not (result := within_rounding(step.forward.lost, *after, step.setting)):
        return None
    message = f"it follows from line {step.line}, to the digits that are printed"
    return Holds(Code.ROUNDED, message, step.closest.facts, result=result)


def diagnose(step: Deduction, kinds: Set[EditKind] = repair.EVERY_KIND) -> Outcome | None:
    """None if the row may simply be a new statement."""
    variant = step.closest
    if variant is None or not step.forward.lost:
        return _undefined(step, variant) if variant else None
    mend = _repair(step, variant, step.forward.lost, kinds)
    gaps = explanations.gaps_in_letters(variant, step.setting)
    if build.group(variant.left, variant.right).has(Op.EXPECTATION, Op.CALL):
        gaps |= {Gap.UNKNOWN_FUNCTION}
    if has_unnamed_constant(variant.left) or _names_a_new_member(step):
        gaps |= {Gap.RELATED_LETTERS}
    if mend is None and variant.distance > 1 and gaps & {Gap.BRINGS_IN, Gap.DROPS}:
        return None
    if mend is None and not gaps:
        backward = step.solutions(-1)
        if backward.kept and not backward.lost:  # as on taking an arctangent
            message = f"it gives only some solutions of line {step.line}; say which range is meant"
            return Open(Code.UNSTATED_CONDITION, message)
    message = f"it does not follow from line {step.line}"
    failure = _refuted(step, variant, Code.DOES_NOT_FOLLOW, message, mend)
    return failure and replace(failure, gaps=gaps)


def _names_a_new_member(step: Deduction) -> bool:
    """A row about v₁ may tell something that one about v₂ alone could not."""
    before, after = (
        {(s.data, s.args) for s in build.group(*row).symbols if s.args and s.symbols == {s}}
        for row in (step.before, step.after)
    )
    return not after <= before


def false_root(step: Deduction) -> Refuted | None:
    """One of several answers, put back into the row that it should solve."""
    variant = step.closest
    backward = step.solutions(-1) if variant and not variant.distance else None
    if variant is None or backward is None or backward.kept or not backward.lost:
        return None
    (before, _), root = rows_of(variant), backward.lost[0]
    if any(side.last_digit for side in step.sides) or not (refuted := step.refutation(-1, [root])):
        return None
    summary = f"in line {step.line}, {sides_at(root, before)}"
    example = Counterexample(values_at(root, before), summary)
    budget = step.setting.budget

    def solves(left: Term, right: Term, ready: Variant) -> bool:
        return step.prove_implies((left, right), step.before, ready) is not None

    found = repair.repairs_of_row(step.sides, (1,), variant, solves, {EditKind.SIGN}, budget)
    mend = next((each for each, _, _ in found), None)
    message = f"it does not solve line {step.line}"
    return Refuted(Code.DOES_NOT_FOLLOW, message, variant.facts, example, mend, result=refuted)


def _undefined(step: Deduction, variant: Variant) -> Outcome | None:
    if step.forward.kept or not (
        lacking := lack_of_a_value(variant.left, variant.right, step.setting)
    ):
        return None
    before, _ = rows_of(variant)
    roots = carry_over(
        before, before, step.unknown, step.setting.assumptions, step.setting.budget
    ).kept
    mend = _repair(step, variant, roots, repair.EVERY_KIND) if roots else None
    message = f"this row has no value where line {step.line} has"
    return Refuted(Code.UNDEFINED, message, variant.facts, None, mend, result=lacking)


def _refuted(
    step: Deduction, variant: Variant, code: Code, message: str, mend: Repair | None
) -> Refuted | None:
    (before, after), source = rows_of(variant), f"line {step.line}"
    refuted = step.refutation(1, step.forward.lost)
    if refuted is None or (root := refuted.point) is None:
        return None

    def elaborate(failure: Refuted) -> Refuted:
        known = step.setting.assumptions
        example = solution_that_fails(before, after, known, step.unknown, Budget(), source)
        example = example or Counterexample(
            values_at(root, (*before, *after)), f"{source} holds, but here {sides_at(root, after)}"
        )
        return replace(failure, counterexample=example)

    return Refuted(code, message, variant.facts, None, mend, result=refuted, elaborate=elaborate)


def _as_copy(mend: Repair) -> Repair:
    return replace(mend, telling=False, copies=True)


def _repair(
    step: Deduction, variant: Variant, roots: Sequence[Point], wanted: Set[EditKind]
) -> Repair | None:
    """`roots` solve the row before, so they must solve the mended row."""
    setting, budget = step.setting, step.setting.budget

    def test(left: Term, right: Term, ready: Variant) -> bool:
        row = ready(left), ready(right)
        return all(satisfies(root, row) is Agreement.EQUAL for root in roots)

    def confirmed(found: Iterator[tuple[Repair, Term, Term]], most: int) -> list[Repair]:
        tried = islice(budget.within(REPAIR_WORK, found), REPAIRS_TO_CONFIRM)
        proved = (
            _as_copy(mend) if {left, right} == set(step.before) else mend
            for mend, left, right in tried
            if step.prove((left, right), variant)
        )
        return list(islice(proved, most))

    kinds = explanations.telling_edits(step.after, setting) & wanted
    found = repairs_at(roots[0], step.sides, (1, 0), variant, test, kinds, budget)
    of_row = confirmed(found, MOST_REPAIRS)
    if len(names(variant.right)) < 2:  # some number gives any equation the root of another
        of_row = [replace(e, telling=e.telling and e.kind is not EditKind.NUMBER) for e in of_row]
    mends = repair.repairs_of_definitions(step.after, setting.pending, variant, test, budget)
    proofs = (replace(mend, result=step.prove(step.after, mended)) for mend, mended in mends)
    of_definition = next((mend for mend in proofs if mend.result), None)
    if not (of_row or of_definition or any(variant.unshared)) and wanted == repair.EVERY_KIND:
        of_row = confirmed(repair.repairs_of_both_sides(step.sides, variant, test, budget), 1)
    first = of_row[0].among(of_row) if of_row else None
    return repair.likelier(first, of_definition, build.group(*step.before))
