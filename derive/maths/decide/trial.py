"""Trying a claim at points: what was seen there, and what that shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from itertools import cycle

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import goals
from derive.maths.decide.claim import PREIMAGE, describe
from derive.maths.decide.evaluation.scope import Point
from derive.maths.decide.evaluation.unknowns import Style, Unknowns
from derive.maths.decide.far_out import beyond_the_points
from derive.maths.decide.hypotheses.patterns import Constraint
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.decide.points import Sampler
from derive.maths.decide.results import FEWEST_POINTS, Obstacle, Open, Refuted, Tested
from derive.maths.decide.search import Found
from derive.maths.kernel.conditions import domain_conditions
from derive.maths.numeric.values import Indeterminate, NotEvaluable, NoValue, Undefined, precise

# `Tested` needs the fewest points, some of them generic. More are tried while they are cheap.
FEWEST_GENERIC = 4
WORK_FOR_MORE_POINTS = 60_000
MOST_DRAWS = 120
MOST_FAILURES = 14
_TURNS = (
    "PLAIN SIGNED EDGE POSITIVE EDGE UNIT SIGNED EDGE LARGE "
    "WIDE EDGE SIGNED PLAIN EDGE WIDE UNIT EDGE LARGE"
)
STYLES = tuple(Style[name] for name in _TURNS.split())
STRICT = ("<", ">", "≠")


class Trial:
    """The points tried so far. `failure` says why one at which the goal failed did not count,
    and `beyond` why it may fail past those that were tried.
    """

    def __init__(self, theory: Theory, budget: Budget) -> None:
        self.theory, self.goal, self.budget = theory, theory.goal, budget
        self.sampler = Sampler(theory, budget)
        self.satisfied = self.held = self.generic = 0
        self.failure = self.special = self.beyond = ""
        self.is_exhausted = self.has_uneven_waves = False
        self.problems: Counter[type[NoValue]] = Counter()
        self.problem: NoValue | None = None
        self.closest: list[tuple[float, int, Unknowns]] = []
        self.gaps: list[Found] = []
        self.levelled: set[Hashable] = set()  # the counts along which the gap levels off
        self._started = budget.left
        self._draws = self._fresh()

    def _fresh(self) -> Iterator[Unknowns]:
        """Quadrature can miss a narrow peak, so it is kept to moderate values."""
        styles = (s for s in cycle(STYLES) if not (self.estimates and s is Style.WIDE))
        for seed, style in zip(range(MOST_DRAWS), styles, strict=False):
            yield self.sampler.start(style, seed)

    @property
    def estimates(self) -> bool:
        theory = self.theory
        scans = any(p.op in (Op.INTEGRAL, Op.OPTIMUM) or p == PREIMAGE for p in theory.parts)
        return bool(theory.laws or theory.flows or scans)

    @property
    def has_enough(self) -> bool:
        return self.held >= FEWEST_POINTS and self.generic >= FEWEST_GENERIC

    def run(self, wanted: int, *, hurried: bool = False) -> Refuted | None:
        failures = 0
        while (
            (self.held < wanted or (wanted > FEWEST_POINTS * 2 and not self.has_enough))
            and not self.is_exhausted
            and failures < MOST_FAILURES
        ):
            is_dear = self._started - self.budget.left > WORK_FOR_MORE_POINTS
            if is_dear and (hurried or self.has_enough):
                break
            if (unknowns := next(self._draws, None)) is None:
                break
            before = self.held
            if refuted := self.attempt(unknowns):
                return refuted
            failures = 0 if self.held > before else failures + 1
            if not self.satisfied and self._started - self.budget.left > self._started // 3:
                break
            if self.problems[NotEvaluable] > 1 and not self.held:
                break
        return None

    def attempt(self, unknowns: Unknowns, extra: tuple[Constraint, ...] = ()) -> Refuted | None:
        point = self.sampler.settle(unknowns, self.outcome, extra)
        if point is None:
            return None
        self.satisfied += 1
        try:
            found = self.outcome(point)
        except NoValue as problem:
            kind = next(
                k for k in (Indeterminate, NotEvaluable, Undefined) if isinstance(problem, k)
            )
            self.problems[kind] += 1
            self.problem = problem
            self.special = self.special or point.special
            return self._undefined(point, problem) if kind is Undefined else None
        self.is_exhausted = not point.touched
        if not found.holds:
            return self.refuted(point, found)
        if self._is_sound(point):
            self.special = self.special or point.special
            self.held += 1
            self.generic += self.sampler.is_generic(point)
            self.closest.append((found.slack, len(self.closest), point.unknowns))
            self.gaps.append((found.gap, point.unknowns))
        return None

    def outcome(self, point: Point) -> goals.Outcome:
        memo = point.scope.memo
        if "outcome" not in memo:
            try:
                memo["outcome"] = goals.outcome(point, self.goal)
            except NoValue as problem:
                memo["outcome"] = problem
        if isinstance(memo["outcome"], NoValue):
            raise memo["outcome"]
        return memo["outcome"]

    def _is_sound(self, point: Point) -> bool:
        """An equation that was met only locally says nothing of a function elsewhere."""
        if any(len(point.members.get(name, ())) > 1 for name in self.theory.local):
            self.problems[NotEvaluable] += 1
            self.problem = NotEvaluable("its functions are tied by an equation that is not solved")
            return False
        return True

    def refuted(self, point: Point, found: goals.Outcome) -> Refuted | None:
        if not self._is_sound(point):
            return None
        if doubt := self.theory.unexplained or point.doubtful:
            self.failure = doubt
            self.is_exhausted = True
            return None
        if point.estimated:
            try:
                if goals.outcome(point.at(point.unknowns, refinement=1), self.goal).holds:
                    return None
            except NoValue:
                return None

        @precise
        def admits(goal: Term) -> bool:
            point.budget = Budget(WORK_FOR_MORE_POINTS)
            with suppress(NoValue, OverBudget):
                return goals.outcome(point, self.theory.dependents.written_out(goal)).holds
            return False

        values = goals.values_at(point, self.goal)
        return Refuted(self.goal, values, found.sides, found.reason, self._taken(), admits)

    def _undefined(self, point: Point, problem: NoValue) -> Refuted | None:
        """That a goal is defined is taken for granted, unless it is stated of all real numbers."""
        culprit, theory = problem.term, self.theory
        if culprit is None or len(self.goal.args) != 2 or culprit.op not in (Op.FUNCTION, Op.POWER):
            return None
        if "divides" in str(problem) or not all(
            Trait.REAL in theory.traits_of(symbol) for symbol in culprit.symbols
        ):
            return None
        for side in self.goal.args:
            with suppress(NoValue):
                other = goals.shown(point.scope.value(side))
                reason = f"{plain(culprit)} has no value: {problem}; the other side is {other}"
                return self.refuted(point, goals.Outcome(False, reason=reason))
        return None

    def _taken(self) -> tuple[str, ...]:
        return tuple(map(describe, self.theory.taken))

    def unsatisfied(self) -> Open:
        message = "no point was found at which the hypotheses all hold"
        for source, _ in self.sampler.broken.most_common(1):
            message += f"; {describe(source)} may contradict the others"
        return Open(Obstacle.UNSATISFIED, message)

    def conclusion(self, is_never_equal: Callable[[], bool]) -> Tested | Open:
        if self.failure:
            return Open(Obstacle.UNSTATED, self.failure)
        is_complete = self.is_exhausted and self.held
        if not (is_complete or self.has_enough):
            if self.problem is None:
                return Open(
                    Obstacle.UNSATISFIED, "too few points were found that meet the hypotheses"
                )
            if isinstance(self.problem, Undefined):
                message = f"it has no value where the hypotheses hold: {self.problem}"
                return Open(Obstacle.UNDEFINED, message)
            return Open(Obstacle.UNSUPPORTED, str(self.problem))
        if self.special:
            return Open(Obstacle.UNSTATED, self.special)
        if self.beyond:
            return Open(Obstacle.UNPROVED, f"it holds at {self.held} points, but {self.beyond}")
        if not is_complete and (
            symbol := beyond_the_points(self.theory, self.levelled, self.budget)
        ):
            message = f"it holds at {self.held} points, but may fail for larger {plain(symbol)}"
            return Open(Obstacle.UNPROVED, message)
        is_strict = any(part.data in STRICT for part in _relations(self.goal))
        if is_strict and not is_complete and not is_never_equal():
            message = f"it holds at {self.held} points, but that cannot confirm a strict inequality"
            return Open(Obstacle.UNPROVED, message)
        conditions = [
            *self._taken(),
            *["its sums and integrals converge"] * bool(self.theory.endless),
        ]
        if self.problems[Undefined]:
            sides = [side for side in self.goal.args if side.op is not Op.RELATION]
            conditions += domain_conditions(sides, self.theory.assumptions) or ["it is defined"]
        return Tested(self.held, tuple(dict.fromkeys(conditions)), bool(is_complete))


def _relations(goal: Term) -> Iterator[Term]:
    yield goal
    for part in goal.args if goal.data in ("and", "or") else ():
        yield from _relations(part)
