"""Deciding a claim that an equation has the same solutions as the one before."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from derive.algebra import build
from derive.algebra.assumptions import Trait
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.calculus.resolve import resolve
from derive.decide import evidence, repair
from derive.decide.attempts import sample
from derive.decide.conditions import stated_conditions
from derive.decide.outcome import Outcome, Repair, Setting, unchecked
from derive.decide.proof import Proof, prove_equivalent, prove_implies
from derive.decide.refute import (
    is_certifiable,
    movable,
    satisfies,
    solution_that_fails,
    solutions_of,
)
from derive.decide.residuals import Equation
from derive.decide.variants import Variant
from derive.meaning.claims import Side
from derive.numeric.compare import Agreement
from derive.numeric.point import Point
from derive.numeric.values import NoValue, show
from derive.results import Code, Verdict

MOST_VARIANTS = 8
VARIANTS_TO_PROVE = 3
FURTHEST = 2
SEARCH_WORK = 1_500
PROOF_WORK = 1_000
PROOF_WORK_PER_NODE = 100
WORK_PER_POINT = 4_000
POINTS_TO_COMPARE = 3
POINTS_WITHOUT_A_PROOF = 8
FEWEST_SOLUTIONS = 5
REPAIRS_TO_CONFIRM = 40
DECORATIONS = ("\\hat{%s}", "\\tilde{%s}", "\\widehat{%s}", "%s^*", "%s^{*}", "%s_{\\mathrm{")


def undecorated(symbol: Term, among: frozenset[Term]) -> Term | None:
    """The θ that `θ̂`, `θ*` or `θ_ML` estimates."""
    for other in sorted(among, key=repr):
        alike = other.args == symbol.args and other.shape == symbol.shape
        if alike and any(symbol.data.startswith(form % other.data) for form in DECORATIONS):
            return other
    return None


def _pair(term: Term) -> Equation:
    return term.args[0], term.args[1]


@dataclass(frozen=True)
class Solutions:
    """Solutions of one equation, split by whether they satisfy the other."""

    kept: list[Point]
    lost: list[Point]


class Deduction:
    """Ask `proved` first, then `tested`, and `diagnose` only if those give nothing."""

    def __init__(
        self, before: Equation, line: int, left: Side, right: Side, setting: Setting
    ) -> None:
        assert left.term is not None and right.term is not None
        self.line = line
        self.sides = left, right
        self.after = left.term, right.term
        self.setting = setting
        earlier, now = build.group(*before).symbols, build.group(*self.after).symbols
        hats = {
            plain_form: symbol
            for symbol in now - earlier
            if (plain_form := undecorated(symbol, earlier - now))
        }
        self.before = _pair(build.substitute(build.group(*before), hats))
        self.unknown = setting.unknown and hats.get(setting.unknown, setting.unknown)

    @cached_property
    def _variants(self) -> list[Variant]:
        """Only those in which the rows could be about the same thing."""
        rows = build.group(*self.before), build.group(*self.after)
        found = self.setting.budget.within(
            SEARCH_WORK, self.setting.search.variants(*rows, MOST_VARIANTS)
        )
        return sorted((v for v in found if not all(v.unshared)), key=lambda v: v.distance)

    @cached_property
    def closest(self) -> Variant | None:
        """With its derivatives taken."""
        for variant in self._variants:
            if variant.distance > FURTHEST:
                break
            ready = variant.then(lambda term: resolve(term, self.setting.normalizer))
            if is_certifiable(ready.left, ready.right):
                return ready
        return None

    def _prove(self, after: Equation, variant: Variant) -> Proof | None:
        known, budget = self.setting.assumptions, self.setting.budget
        return prove_equivalent(self.before, after, known, self.unknown, variant, budget)

    def _follows(self, variant: Variant, proof: Proof | None) -> Outcome:
        message = f"it has the same solutions as line {self.line}"
        if proof:
            return Outcome(Verdict.TESTED, Code.FOLLOWS, message, proof, variant.facts)
        conditions = stated_conditions([variant.left, variant.right], self.setting.assumptions)
        message += " at every point tried, but no proof was found"
        return Outcome(
            Verdict.TESTED, Code.FOLLOWS, message, None, variant.facts, tuple(conditions)
        )

    def _first_proof(
        self, prove: Callable[[Variant], Proof | None]
    ) -> tuple[Variant, Proof] | None:
        """A row far from this one in what it mentions gets little effort."""
        variants = self._variants[:VARIANTS_TO_PROVE]
        near = variants and variants[0].distance <= FURTHEST
        work = PROOF_WORK + PROOF_WORK_PER_NODE * build.group(*self.after).size * bool(near)
        proofs = self.setting.budget.within(work, ((each, prove(each)) for each in variants))
        return next(((variant, proof) for variant, proof in proofs if proof), None)

    def proved(self) -> Outcome | None:
        found = self._first_proof(lambda variant: self._prove(self.after, variant))
        return found and self._follows(*found)

    def picks_one_root(self) -> Outcome | None:
        """For a row that lists one solution among others."""
        known, budget = self.setting.assumptions, self.setting.budget
        found = self._first_proof(
            lambda v: prove_implies(self.after, self.before, known, v, budget)
        )
        message = f"it is one of the solutions of line {self.line}"
        return found and replace(self._follows(*found), message=message)

    def tested(self) -> Outcome | None:
        variant = self.closest
        if variant is None or self._forward.lost or not self._forward.kept:
            return None
        before, after = _pair(variant.left), _pair(variant.right)
        forward = self._solutions(before, after, POINTS_WITHOUT_A_PROOF)
        backward = self._solutions(after, before, POINTS_WITHOUT_A_PROOF)
        if forward.lost or len(forward.kept) < FEWEST_SOLUTIONS:
            return None
        if not backward.lost:
            return self._follows(variant, None) if backward.kept else None
        return self._implied(variant, None)

    def gained_root(self) -> Outcome | None:
        """The row follows, but more than the row before solves it."""
        variant = self.closest
        if variant is None or variant.distance or self.unknown is None or self.unknown.shape:
            return None
        if self._forward.lost:
            return None
        known, budget = self.setting.assumptions, self.setting.budget
        found = self._first_proof(
            lambda v: prove_implies(self.before, self.after, known, v, budget)
        )
        backward = found and self._solutions(
            _pair(variant.right), _pair(variant.left), POINTS_TO_COMPARE
        )
        return self._implied(*found) if found and backward and backward.lost else None

    def _implied(self, variant: Variant, proof: Proof | None) -> Outcome:
        message = f"every solution of line {self.line} solves it"
        warning = f"this row has solutions that line {self.line} lacks; check them at the end"
        gained = self.unknown is not None and self.unknown.shape is None
        return replace(
            self._follows(variant, proof), message=message, warning=warning if gained else None
        )

    @cached_property
    def _forward(self) -> Solutions:
        assert self.closest is not None
        rows = _pair(self.closest.left), _pair(self.closest.right)
        return self._solutions(*rows, POINTS_TO_COMPARE)

    def _solutions(self, true: Equation, other: Equation, count: int) -> Solutions:
        searches = (
            self._solutions_at(p, true, other) for p in sample((*true, *other), self.setting, count)
        )
        found = list(self.setting.budget.within(WORK_PER_POINT * (count + 1), searches))
        return Solutions(
            [root for each in found for root in each.kept],
            [root for each in found for root in each.lost],
        )

    def _solutions_at(self, point: Point, true: Equation, other: Equation) -> Solutions:
        """Only a lost root in the unknown counts: one in another symbol may be a special case."""
        for variable in movable(true, self.unknown)[:3]:
            by_result: dict[Agreement, list[Point]] = {result: [] for result in Agreement}
            with suppress(NoValue):
                for root in solutions_of(true, variable, point, self.setting.budget):
                    by_result[satisfies(root, other)].append(root)
            kept, lost = by_result[Agreement.EQUAL], by_result[Agreement.DIFFERENT]
            if kept or lost:
                return Solutions(kept, lost if variable == self.unknown or not kept else [])
        return Solutions([], [])

    def lost_root(self) -> Outcome | None:
        variant, unknown = self.closest, self.unknown
        if variant is None or unknown is None or unknown.shape or variant.distance > 1:
            return None
        if not self._forward.kept or not self._forward.lost or not self.picks_one_root():
            return None
        values = [root.value(unknown) for root in self._forward.lost]
        name = plain(unknown)
        if all(v < 0 for v in values) and not self.setting.assumptions.holds(unknown, Trait.REAL):
            message = f"it follows only if {name} is not negative; say so, or keep both signs"
            return unchecked(Code.UNSTATED_CONDITION, message)
        lost = (
            f"the solution {name} = {show(values[0])}"
            if all(v == values[0] for v in values)
            else "a solution"
        )
        return self._wrong(variant, Code.LOST_ROOT, f"it loses {lost} of line {self.line}", None)

    def diagnose(self, needs_repair: bool) -> Outcome | None:
        """None if the row may simply be a new statement."""
        variant = self.closest
        if variant is None or not self._forward.lost:
            return variant and self._undefined(variant)
        mend = self._repair(variant, self._forward.lost)
        if mend is None and (needs_repair or not evidence.has_same_cast(variant, self.setting)):
            return None
        if mend is None and build.group(variant.left, variant.right).has(Op.EXPECTATION, Op.CALL):
            return None
        if mend is None and self._picks_a_branch(variant):
            message = f"it gives only some solutions of line {self.line}; say which range is meant"
            return unchecked(Code.UNSTATED_CONDITION, message)
        message = f"it does not follow from line {self.line}"
        message += f": {mend.description}" if mend else ""
        return self._wrong(variant, Code.DOES_NOT_FOLLOW, message, mend)

    def _picks_a_branch(self, variant: Variant) -> bool:
        """As taking an arctangent does."""
        backward = self._solutions(_pair(variant.right), _pair(variant.left), POINTS_TO_COMPARE)
        return bool(backward.kept) and not backward.lost

    def _undefined(self, variant: Variant) -> Outcome | None:
        before = _pair(variant.left)
        if self._forward.kept or not evidence.is_undefined(
            variant.left, variant.right, self.setting
        ):
            return None
        roots = self._solutions(before, before, POINTS_TO_COMPARE).kept
        mend = self._repair(variant, roots) if roots else None
        message = f"this row has no value where line {self.line} has"
        message += f": {mend.description}" if mend else ""
        return Outcome(Verdict.WRONG, Code.UNDEFINED, message, facts=variant.facts, repair=mend)

    def _wrong(
        self, variant: Variant, code: Code, message: str, mend: Repair | None
    ) -> Outcome | None:
        setting, rows = self.setting, (_pair(variant.left), _pair(variant.right))
        example = solution_that_fails(
            *rows, setting.assumptions, self.unknown, setting.budget, f"line {self.line}"
        )
        if example is None:
            return None
        return Outcome(Verdict.WRONG, code, message, None, variant.facts, (), example, mend)

    def _repair(self, variant: Variant, roots: list[Point]) -> Repair | None:
        budget = self.setting.budget

        def test(left: Term, right: Term, ready: Variant) -> bool:
            row = ready(left), ready(right)
            return all(satisfies(root, row) is Agreement.EQUAL for root in roots)

        def confirmed(found: Iterator[tuple[Repair, Term, Term]]) -> Iterator[Repair]:
            for mend, left, right in islice(found, REPAIRS_TO_CONFIRM):
                if self._prove((left, right), variant):
                    yield mend

        kinds = evidence.telling_edits(self.after, self.setting)
        of_row = confirmed(repair.repairs_of_row(self.sides, (1, 0), variant, test, kinds, budget))
        found = list(islice(of_row, 2))
        of_definition = None
        for mend, mended in repair.repairs_of_definitions(
            self.after, self.setting.pending, variant, test, budget
        ):
            if proof := self._prove(self.after, mended):
                of_definition = replace(mend, proof=proof)
                break
        if not found and not of_definition and not any(variant.unshared):
            found = list(
                islice(
                    confirmed(repair.repairs_of_both_sides(self.sides, variant, test, budget)), 1
                )
            )
        first = replace(found[0], unique=len(found) == 1) if found else None
        return repair.likelier(first, of_definition, build.group(*self.before))
