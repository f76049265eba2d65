"""The search for the facts under which two sides are equal for all values."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from derive.judging.checks import explanations
from derive.judging.checks.attempts import Attempt, Attempts
from derive.judging.checks.outcomes import Holds
from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.shorthand import is_zero as is_zero_as_written
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Result, Seek, Tested
from derive.maths.decide.rows import senses
from derive.maths.decide.rows.claims import Equal
from derive.maths.decide.rows.counterexamples import agreement
from derive.maths.kernel.rewriting import hides_a_variable
from derive.maths.numeric.compare import Agreement
from derive.reading.facts.search import Variant, names
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.text.results import Code

PROOFS_WITHOUT_A_POINT = 3
CLOSEST = 2


def _remoteness(attempt: Attempt) -> tuple[int, bool, bool]:
    return explanations.remoteness(attempt.ready)


@dataclass(frozen=True)
class Goal:
    """A sense of "equal", and how to word it."""

    code: Code = Code.IDENTITY
    claim: str = "the two sides are equal"
    denial: str = "the two sides are not equal"
    sense: senses.Sense = senses.EXACTLY
    admits: Callable[[Variant], bool] = lambda _: True


EXACTLY = Goal()


class Identity:
    """If `holds` gives nothing, `failures` are the attempts that it made, the closest first."""

    def __init__(self, left: Side, right: Side, setting: Setting, goal: Goal = EXACTLY) -> None:
        assert left.term is not None and right.term is not None
        self.sides = left, right
        self.terms = left.term, right.term
        if goal.sense.variables:  # and then any other symbol is meant to vanish
            free = names(left.term) | explanations.free_names(self.terms, setting)
            setting = replace(setting, variables=goal.sense.variables, free=free)
        self.setting = setting
        self.goal = goal
        self.variant: Variant | None = None  # the one under which it held
        self.attempts = Attempts(setting, goal.sense)
        self._failures: list[Attempt] = []
        self.holds_in_part: Attempt | None = None
        self.exception: results.Refuted | None = None  # where it fails, though not at random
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
                    if outcome.theorem is None and self._is_all_zero(attempt):
                        self.vanishes = True
                        continue
                    self.variant = attempt.variant
                    return outcome
                if attempt.point is not None:
                    self.holds_in_part = self.holds_in_part or attempt
            self._failures.append(attempt)
        for attempt in sorted(self._failures, key=_remoteness)[:1]:
            if isinstance(result := self.by_quadrature(attempt), Tested):
                return self._held(result, attempt, "by quadrature at several points")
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
        hides = hides_a_variable(variant.script, self.goal.sense.variables)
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

    def _is_all_zero(self, attempt: Attempt) -> bool:
        """Where the facts make each term of a row 0, a test would pass it with any sign in it."""
        if not (attempt.point and attempt.variant.facts and self.goal is EXACTLY):
            return False
        terms = [e for s in self.terms for e in (s.args if s.op is Op.ADD else (s,)) if e.symbols]
        with suppress(Undefined, build.ShapeError):
            found = {agreement(attempt.point, attempt.ready(each), build.ZERO) for each in terms}
            return len(terms) > 1 and found == {Agreement.EQUAL}
        return False

    def _claim(self, left: Term, right: Term, attempt: Attempt) -> Equal:
        general = explanations.free_symbols(attempt.ready.right, self.setting)
        known, script = self.setting.assumptions, attempt.variant.script
        return Equal(
            left, right, self.goal.sense, general, attempt.closed, known=known, script=script
        )

    def confirmed(self, left: Term, right: Term, attempt: Attempt) -> Holds | None:
        result = decide(self._claim(left, right, attempt), self.setting.budget)
        if isinstance(result, results.Refuted) and (left, right) == self.terms and not result.point:
            self.exception = self.exception or result
        return self._held(result, attempt) if isinstance(result, Confirmed) else None

    def by_quadrature(self, attempt: Attempt) -> Result | None:
        if not build.group(*attempt.sides).has(Op.INTEGRAL):
            return None
        claim = replace(self._claim(*self.terms, attempt), by_quadrature=True)
        return decide(claim, self.setting.budget, Seek.TEST)

    def _held(self, result: Confirmed, attempt: Attempt, how: str = "") -> Holds:
        message = self.goal.claim
        if isinstance(result, Tested):
            message += f" {how or f'at {result.points} points'}, but no proof was found"
        return Holds(self.goal.code, message, attempt.variant.facts, result=result)
