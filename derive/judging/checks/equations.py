"""Confirming that an equation follows from the one before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from derive.judging.checks.asking import proof_of, refutation_of
from derive.judging.checks.outcomes import Holds, Open
from derive.maths.algebra import build
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Obstacle, Seek, Tested, Theorem
from derive.maths.decide.rows.claims import Follows
from derive.maths.decide.rows.counterexamples import agreement, is_certifiable
from derive.maths.decide.rows.solution_sets import Solutions, carry_over
from derive.maths.kernel.polynomials import as_polynomial, real_roots
from derive.maths.kernel.residuals import Equation, branches
from derive.maths.kernel.rewriting import Working
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.reading.facts.rows import undecorated
from derive.reading.facts.search import Variant, Worked
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.text.results import Code

MOST_VARIANTS = 8
VARIANTS_TO_PROVE = 3
FURTHEST = 2
SEARCH_WORK = 1_500
PROOF_WORK = 1_000
PROOF_WORK_PER_NODE = 100


def rows_of(variant: Variant) -> tuple[Equation, Equation]:
    before, after = variant.left.args, variant.right.args
    return (before[0], before[1]), (after[0], after[1])


class Deduction:
    """The row `left = right` as coming from `before`, which stands on `line`."""

    def __init__(
        self, before: Equation, line: int, left: Side, right: Side, setting: Setting
    ) -> None:
        assert left.term is not None and right.term is not None
        self.line = line
        self.sides = left, right
        self.after = left.term, right.term
        self.setting = setting
        earlier, now = build.group(*before).symbols, build.group(*self.after).symbols
        hats = {old: new for new in now - earlier if (old := undecorated(new, earlier - now))}
        self.before = build.substitute(before[0], hats), build.substitute(before[1], hats)
        self.unknown = setting.unknown and hats.get(setting.unknown, setting.unknown)

    @cached_property
    def _variants(self) -> list[Variant]:
        """Only those in which the rows could be about the same thing."""
        rows = build.group(*self.before), build.group(*self.after)
        search = self.setting.search.variants(*rows, MOST_VARIANTS, balanced=True)
        found = self.setting.budget.within(SEARCH_WORK, search)
        return sorted((v for v in found if not all(v.unshared)), key=lambda v: v.distance)

    @cached_property
    def closest(self) -> Variant | None:
        """With its derivatives taken, if it can be evaluated."""
        for variant in self._variants:
            if variant.distance <= FURTHEST:
                ready = variant.then(Worked(Working.RESOLVE, self.setting.normalizer))
                if is_certifiable(ready.left, ready.right):
                    return ready
        return None

    def solutions(self, direction: int) -> Solutions:
        """Those of the row before tried in this one, or the reverse if `direction` is -1."""
        if self.closest is None:
            return Solutions([], [])
        true, other = rows_of(self.closest)[::direction]
        is_rounded = any(side.last_digit for side in self.sides)
        return carry_over(
            true,
            other,
            self.unknown,
            self.setting.assumptions,
            self.setting.budget,
            thorough=is_rounded,
        )

    @cached_property
    def forward(self) -> Solutions:
        return self.solutions(1)

    def prove(self, after: Equation, variant: Variant) -> Theorem | None:
        known, script = self.setting.assumptions, variant.script
        claim = Follows(self.before, after, self.unknown, True, known=known, script=script)
        return proof_of(claim, self.setting)

    def prove_implies(self, first: Equation, second: Equation, variant: Variant) -> Theorem | None:
        claim = Follows(first, second, known=self.setting.assumptions, script=variant.script)
        return proof_of(claim, self.setting)

    def _worked_out(self, direction: int) -> Follows:
        assert self.closest is not None
        true, other = rows_of(self.closest)[::direction]
        return Follows(true, other, self.unknown, known=self.setting.assumptions)

    def refutation(self, direction: int, roots: Sequence[Point]) -> results.Refuted | None:
        """`roots` are some that `solutions` lost."""
        return refutation_of(replace(self._worked_out(direction), at=tuple(roots)), self.setting)

    def _by_proof(self, prove: Callable[[Variant], Theorem | None], message: str) -> Holds | None:
        """A row far from this one in what it mentions gets little effort."""
        variants = self._variants[:VARIANTS_TO_PROVE]
        near = bool(variants) and variants[0].distance <= FURTHEST
        work = PROOF_WORK + PROOF_WORK_PER_NODE * build.group(*self.after).size * near
        for variant, proof in self.setting.budget.within(work, ((v, prove(v)) for v in variants)):
            if proof:
                return Holds(Code.FOLLOWS, message, variant.facts, result=proof)
        return None

    def proved(self) -> Holds | None:
        message = f"it has the same solutions as line {self.line}"
        return self._by_proof(partial(self.prove, self.after), message)

    def picks_one_root(self) -> Holds | None:
        if self._omits_a_root:
            return None
        message = f"it is one of the solutions of line {self.line}"
        return self._by_proof(partial(self.prove_implies, self.after, self.before), message)

    @cached_property
    def _omits_a_root(self) -> bool:
        """Answers that are listed together claim to be all that a polynomial has."""
        answers, gap = set(self.setting.answers), build.subtract(*self.before)
        if len(answers) < 2 or (polynomial := as_polynomial(gap)) is None or not self.unknown:
            return False
        listed = [value for answer in answers for value in branches(answer)]
        return len(listed) < len(real_roots(polynomial)) and any(
            all(agreement(root, self.unknown, value) is Agreement.DIFFERENT for value in listed)
            for root in self.forward.lost
        )

    def gained_root(self) -> Holds | None:
        if self.closest is None or self.closest.distance or self.forward.lost:
            return None
        message = f"every solution of line {self.line} solves it"
        outcome = self._by_proof(partial(self.prove_implies, self.before, self.after), message)
        return self._with_warning(outcome) if outcome and self.solutions(-1).lost else outcome

    def tested(self) -> Holds | Open | None:
        if self.closest is None or self.forward.lost or not self.forward.kept:
            return None
        result = decide(self._worked_out(1), self.setting.budget, Seek.TEST)
        if isinstance(result, results.Open) and result.reason is Obstacle.UNSTATED:
            message = f"{result.message} of line {self.line}; say which range is meant"
            return Open(Code.UNSTATED_CONDITION, message)
        if not isinstance(result, Tested):
            return None
        message = f"{result.points} solutions of line {self.line} solve it, but no proof was found"
        outcome = Holds(Code.FOLLOWS, message, self.closest.facts, result=result)
        gains = refutation_of(self._worked_out(-1), self.setting)
        return self._with_warning(outcome) if gains else outcome

    def _with_warning(self, outcome: Holds) -> Holds:
        if self.unknown is None or self.unknown.shape:
            return outcome
        warning = f"this row has solutions that line {self.line} lacks; check them at the end"
        return replace(outcome, warning=warning)
