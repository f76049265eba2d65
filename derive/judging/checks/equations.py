"""Confirming that an equation follows from the one before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from derive.judging.checks.outcomes import Holds, Open
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import agreement, is_certifiable
from derive.maths.decide.rows.solution_sets import FEW_POINTS, Solutions, carry_over
from derive.maths.kernel.conditions import stated_conditions
from derive.maths.kernel.inference import Theorem, prove_equivalent, prove_implies
from derive.maths.kernel.polynomials import as_polynomial, real_roots
from derive.maths.kernel.residuals import Equation, branches
from derive.maths.kernel.rewriting import Working
from derive.maths.numeric.compare import Agreement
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
POINTS_WITHOUT_A_PROOF = 8
FEWEST_SOLUTIONS = 5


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

    def solutions(self, direction: int, count: int = FEW_POINTS) -> Solutions:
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
            count,
            thorough=is_rounded,
        )

    @cached_property
    def forward(self) -> Solutions:
        return self.solutions(1)

    def prove(self, after: Equation, variant: Variant) -> Theorem | None:
        known, budget = self.setting.assumptions, self.setting.budget
        return prove_equivalent(self.before, after, known, self.unknown, variant.script, budget)

    def _prove_implies(self, first: Equation, second: Equation, variant: Variant) -> Theorem | None:
        known, budget = self.setting.assumptions, self.setting.budget
        return prove_implies(first, second, known, variant.script, budget)

    def _by_proof(self, prove: Callable[[Variant], Theorem | None], message: str) -> Holds | None:
        """A row far from this one in what it mentions gets little effort."""
        variants = self._variants[:VARIANTS_TO_PROVE]
        near = bool(variants) and variants[0].distance <= FURTHEST
        work = PROOF_WORK + PROOF_WORK_PER_NODE * build.group(*self.after).size * near
        for variant, proof in self.setting.budget.within(work, ((v, prove(v)) for v in variants)):
            if proof:
                return Holds(Code.FOLLOWS, message, variant.facts, proof)
        return None

    def proved(self) -> Holds | None:
        message = f"it has the same solutions as line {self.line}"
        return self._by_proof(partial(self.prove, self.after), message)

    def picks_one_root(self) -> Holds | None:
        if self._omits_a_root:
            return None
        message = f"it is one of the solutions of line {self.line}"
        return self._by_proof(partial(self._prove_implies, self.after, self.before), message)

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
        outcome = self._by_proof(partial(self._prove_implies, self.before, self.after), message)
        return self._with_warning(outcome) if outcome and self.solutions(-1).lost else outcome

    def tested(self) -> Holds | Open | None:
        if self.closest is None or self.forward.lost or not self.forward.kept:
            return None
        forward, backward = (self.solutions(way, POINTS_WITHOUT_A_PROOF) for way in (1, -1))
        # Whatever is true at a few isolated roots would pass as their consequence.
        if (
            forward.lost
            or len(forward.kept) < FEWEST_SOLUTIONS
            or len(backward.lost) >= len(backward.kept)
        ):
            return None
        rows = [self.closest.left, self.closest.right]
        if self._may_be_singular(build.group(*rows)):
            return None
        if forward.set_aside:
            message = f"it gives only some solutions of line {self.line}; say which range is meant"
            return Open(Code.UNSTATED_CONDITION, message)
        conditions = tuple(stated_conditions(rows, self.setting.assumptions))
        message = (
            f"{len(forward.kept)} solutions of line {self.line} solve it, but no proof was found"
        )
        outcome = Holds(Code.FOLLOWS, message, self.closest.facts, conditions=conditions)
        return self._with_warning(outcome) if backward.lost else outcome

    def _may_be_singular(self, rows: Term) -> bool:
        """A matrix drawn at random is invertible, so a test says nothing of the others."""
        inverted = {
            p.args[0] for p in rows.walk() if p.op is Op.POWER and p.args[1] == build.MINUS_ONE
        }
        return any(
            symbol.shape
            and symbol.shape[0] == symbol.shape[1]
            and symbol not in build.group(*inverted).symbols
            and not self.setting.assumptions.holds(symbol, Trait.INVERTIBLE)
            for symbol in rows.symbols
        )

    def _with_warning(self, outcome: Holds) -> Holds:
        if self.unknown is None or self.unknown.shape:
            return outcome
        warning = f"this row has solutions that line {self.line} lacks; check them at the end"
        return replace(outcome, warning=warning)
