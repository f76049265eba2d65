"""Deciding a claim that two sides are equal for all values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from derive.judging.checks import explanations
from derive.judging.checks.attempts import Attempt, Attempts, sample
from derive.judging.checks.outcomes import Holds
from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import is_zero as is_zero_as_written
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import (
    agreement,
    is_certifiable,
    stand_ins_suffice,
)
from derive.maths.decide.rows.edges import differ_at_an_edge
from derive.maths.decide.rows.needs import to_converge
from derive.maths.kernel.conditions import domain_conditions, stated_conditions
from derive.maths.kernel.inference import Theorem, hides_a_variable, prove_equal
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.sampling import DrawStyle
from derive.reading.facts.search import Rewrite, Variant, names
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.text.results import Code

POINTS_BEFORE_A_PROOF = 3
POINTS_WITHOUT_A_PROOF = 24
POINTS_BY_QUADRATURE = 6
FEWEST_POINTS = 8
PROOFS_WITHOUT_A_POINT = 3
CLOSEST = 2


def _prove_exactly(left: Term, right: Term, variant: Variant, setting: Setting) -> Theorem | None:
    return prove_equal(left, right, setting.assumptions, variant.script, setting.budget)


def _remoteness(attempt: Attempt) -> tuple[int, bool, bool]:
    return explanations.remoteness(attempt.ready)


@dataclass(frozen=True)
class Goal:
    """A sense of "equal": the two sides are so if `finish` makes them equal outright."""

    code: Code = Code.IDENTITY
    claim: str = "the two sides are equal"
    denial: str = "the two sides are not equal"
    variables: tuple[Term, ...] = ()
    finish: Rewrite | None = None
    prove: Callable[[Term, Term, Variant, Setting], Theorem | None] = _prove_exactly
    admits: Callable[[Variant], bool] = lambda _: True


EXACTLY = Goal()


class Identity:
    """If `holds` gives nothing, `failures` are the attempts that it made, the closest first."""

    def __init__(self, left: Side, right: Side, setting: Setting, goal: Goal = EXACTLY) -> None:
        assert left.term is not None and right.term is not None
        self.sides = left, right
        self.terms = left.term, right.term
        if goal.variables:  # and then any other symbol is meant to vanish
            free = names(left.term) | explanations.free_names(self.terms, setting)
            setting = replace(setting, variables=goal.variables, free=free)
        self.setting = setting
        self.goal = goal
        self.variant: Variant | None = None  # the one under which it held
        self.attempts = Attempts(setting, goal.finish)
        self._failures: list[Attempt] = []
        self.holds_in_part: Attempt | None = None
        self.vanishes = False

    def holds(self) -> Holds | None:
        if self._is_hopeless:
            return None
        blind = PROOFS_WITHOUT_A_POINT
        for attempt in self.attempts.of(*self.terms, to_agree=True):
            if not self._admits(attempt.variant):
                continue
            if attempt.agreement is Agreement.EQUAL and self._is_vacuous(attempt):
                self.vanishes = True
                continue
            if attempt.agreement is Agreement.UNKNOWN:
                blind -= 1
            if attempt.agreement is Agreement.EQUAL or (attempt.point is None and blind >= 0):
                if outcome := self.confirmed(*self.terms, attempt):
                    self.variant = attempt.variant
                    return outcome
                if attempt.point is not None:
                    self.holds_in_part = self.holds_in_part or attempt
            self._failures.append(attempt)
        for attempt in sorted(self._failures, key=_remoteness)[:1]:
            if self.by_quadrature(attempt) is Agreement.EQUAL:
                return self._tested(attempt, "by quadrature at several points")
        return None

    @cached_property
    def _is_hopeless(self) -> bool:
        """As a definition is, whose name is new."""
        return self.goal is EXACTLY and self.setting.search.cannot_balance(*self.terms)

    @cached_property
    def failures(self) -> list[Attempt]:
        """Of the variants that could not hold, only the closest are ever evaluated."""
        found = self._failures
        if self._is_hopeless:
            found = [*self.attempts.of(*self.terms, to_agree=True)]
        least = sorted(attempt.ready.distance for attempt in found)[:CLOSEST]
        aside = sorted(filter(self._admits, self.attempts.set_aside), key=lambda v: v.distance)
        for variant in aside[:CLOSEST]:
            if len(least) < CLOSEST or variant.distance <= least[-1]:
                found = [*found, *self.attempts.under(variant)]
        return sorted(found, key=lambda each: (_remoteness(each), len(each.variant.rewrites) > 0))

    def _admits(self, variant: Variant) -> bool:
        hides = hides_a_variable(variant.script, self.goal.variables)
        return not hides and self.goal.admits(variant) and not self._mixes_two_cases(variant)

    def _mixes_two_cases(self, variant: Variant) -> bool:
        """One formula for the left side is enough. A second comes from another case."""
        return len({fact.link for fact in variant.facts if fact.left == self.terms[0]}) > 1

    def _is_vacuous(self, attempt: Attempt) -> bool:
        """Distant or rival facts that make all of the row 0 would confirm it whatever it said."""
        written, is_zero, facts = (
            self.terms[1],
            self.setting.normalizer.is_zero,
            attempt.variant.facts,
        )
        rivals = any(a.link is not b.link and a.left == b.right for a, b in product(facts, facts))
        doubtful = rivals or not self.setting.distant.isdisjoint(facts)
        doubtful |= bool(facts) and written.op is Op.DERIVATIVE
        if not doubtful or not written.symbols or is_zero_as_written(self.terms[0]):
            return False
        with suppress(Undefined, build.ShapeError):
            return self.goal is EXACTLY and is_zero(attempt.ready.right) and not is_zero(written)
        return False

    def _agreements(self, attempt: Attempt, count: int, style: DrawStyle) -> Iterator[Agreement]:
        for point in sample(attempt.sides, self.setting, count, style):
            yield agreement(point, *attempt.sides)

    def confirmed(self, left: Term, right: Term, attempt: Attempt) -> Holds | None:
        found = self._agreements(attempt, POINTS_WITHOUT_A_PROOF, DrawStyle.VARIED)
        results = list(islice(found, POINTS_BEFORE_A_PROOF))
        if Agreement.DIFFERENT in results or explanations.narrows_range(
            *attempt.sides, self.setting
        ):
            return None
        known, is_exact = (
            self.setting.assumptions,
            self.goal is EXACTLY and is_certifiable(*attempt.sides),
        )
        if is_exact and differ_at_an_edge(*attempt.sides, known, self.setting.budget):
            return None
        if proof := self.goal.prove(left, right, attempt.variant, self.setting):
            return Holds(self.goal.code, self.goal.claim, attempt.variant.facts, proof)
        if explanations.surely_differ(*attempt.sides, self.setting):
            return None
        if not stand_ins_suffice(attempt.sides, self.setting.assumptions):
            return None
        for result in found:
            if result is Agreement.DIFFERENT:
                return None
            results.append(result)
        agreed = results.count(Agreement.EQUAL)
        return self._tested(attempt, f"at {agreed} points") if agreed >= FEWEST_POINTS else None

    def _tested(self, attempt: Attempt, how: str) -> Holds:
        assumptions = self.setting.assumptions
        conditions = stated_conditions([*self.terms, *attempt.sides], assumptions)
        conditions += domain_conditions(self.terms, assumptions)
        message = f"{self.goal.claim} {how}, but no proof was found"
        rewritten = attempt.variant.left, attempt.variant.right
        needs = to_converge(rewritten, assumptions, self.setting.budget)
        listed = (*conditions, *map(plain, needs))
        return Holds(self.goal.code, message, attempt.variant.facts, needs=needs, conditions=listed)

    def by_quadrature(self, attempt: Attempt) -> Agreement:
        whole = build.group(*attempt.sides)
        if not whole.has(Op.INTEGRAL) or whole.has(Op.LIMIT, *explanations.OPAQUE):
            return Agreement.UNKNOWN
        agreed = 0
        for point in sample(attempt.sides, self.setting, 2 * POINTS_BY_QUADRATURE):
            result = agreement(with_quadrature(point), *attempt.sides)
            if result is Agreement.DIFFERENT or (result is Agreement.UNKNOWN and not agreed):
                return result
            agreed += result is Agreement.EQUAL
            if agreed == POINTS_BY_QUADRATURE:
                return Agreement.EQUAL
        return Agreement.UNKNOWN
