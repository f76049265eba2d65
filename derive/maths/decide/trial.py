"""Trying a claim at points: what was seen there, and what that shows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, cycle, islice
from operator import itemgetter

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import goals
from derive.maths.decide.branches import branches
from derive.maths.decide.claim import PREIMAGE, describe
from derive.maths.decide.evaluation.scope import Point
from derive.maths.decide.evaluation.unknowns import Style, Unknowns, rounded
from derive.maths.decide.far_out import beyond_the_points, is_wave
from derive.maths.decide.hypotheses.patterns import Constraint
from derive.maths.decide.hypotheses.rewording import ORDERS
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.decide.points import Sampler
from derive.maths.decide.results import Obstacle, Open, Refuted, Tested
from derive.maths.decide.search import Found, GapAt, Trend, descend, go_far, grow, troughs_sink
from derive.maths.kernel.conditions import domain_conditions
from derive.maths.numeric.draws import uniform
from derive.maths.numeric.values import Indeterminate, NotEvaluable, NoValue, Undefined, precise

# `Tested` needs the fewest points, some of them generic. More are tried while they are cheap.
FEWEST_POINTS, FEWEST_GENERIC = 8, 4
WORK_FOR_MORE_POINTS = 60_000
MOST_DRAWS = 120
MOST_FAILURES = 14
SEARCH_STEPS = 200
MOST_EDGES = 40
MOST_BRANCHES = 12
LAST_COUNTED = 64
DESCENTS = 4
# The largest counts at which an inequality is tried, where they are cheap and where they are not.
LARGEST_COUNT, LARGEST_SIZE = 1024, 16
_STYLES = tuple(
    Style[name]
    for name in [
        "PLAIN",
        "SIGNED",
        "EDGE",
        "POSITIVE",
        "EDGE",
        "UNIT",
        "SIGNED",
        "EDGE",
        "LARGE",
        "WIDE",
        "EDGE",
        "SIGNED",
        "PLAIN",
        "EDGE",
        "WIDE",
        "UNIT",
        "EDGE",
        "LARGE",
    ]
)

_BRANCH_STYLES = Style.PLAIN, Style.SIGNED, Style.LARGE, Style.SIGNED, Style.UNIT, Style.SIGNED
_STRICT = ("<", ">", "≠")


class _Ended(Exception):
    """A search has found a counterexample, or has used up its work."""

    def __init__(self, refuted: Refuted | None) -> None:
        self.refuted = refuted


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
        self._gaps: list[Found] = []
        self._levelled: set[Hashable] = set()  # the counts along which the gap levels off
        self._started = budget.left
        self._draws = self._fresh()

    def _fresh(self) -> Iterator[Unknowns]:
        """Quadrature can miss a narrow peak, so it is kept to moderate values."""
        styles = (s for s in cycle(_STYLES) if not (self._estimates and s is Style.WIDE))
        for seed, style in zip(range(MOST_DRAWS), styles, strict=False):
            yield self.sampler.start(style, seed)

    @property
    def _estimates(self) -> bool:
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
            if refuted := self._try(unknowns):
                return refuted
            failures = 0 if self.held > before else failures + 1
            if not self.satisfied and self._started - self.budget.left > self._started // 3:
                break
            if self.problems[NotEvaluable] > 1 and not self.held:
                break
        return None

    def _try(self, unknowns: Unknowns, extra: tuple[Constraint, ...] = ()) -> Refuted | None:
        point = self.sampler.settle(unknowns, self._outcome, extra)
        if point is None:
            return None
        self.satisfied += 1
        try:
            found = self._outcome(point)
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
            return self._refuted(point, found)
        if self._is_sound(point):
            self.special = self.special or point.special
            self.held += 1
            self.generic += self.sampler.is_generic(point)
            self.closest.append((found.slack, len(self.closest), point.unknowns))
            self._gaps.append((found.gap, point.unknowns))
        return None

    def _outcome(self, point: Point) -> goals.Outcome:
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

    def _refuted(self, point: Point, found: goals.Outcome) -> Refuted | None:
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
                return self._refuted(point, goals.Outcome(False, reason=reason))
        return None

    def branch(self) -> Refuted | None:
        """Try some points in each of the ways in which a hypothesis can hold."""
        stop = self.budget.left - 3 * WORK_FOR_MORE_POINTS
        found = branches(self.theory, self.budget)
        ways = list(islice(self.budget.within(WORK_FOR_MORE_POINTS, found), MOST_BRANCHES))
        for seed, style in enumerate(_BRANCH_STYLES, MOST_DRAWS):
            for way in ways:
                if self.budget.left < stop:
                    return None
                if refuted := self._try(self.sampler.start(style, seed), way):
                    return refuted
        return None

    def sweep(self) -> Refuted | None:
        """Take one unknown at a time to each of its edges, integers first, and keep the rest."""
        start = next((u for *_, u in self.closest if u.style.is_generic), None)
        if start is None or self.is_exhausted:
            return None
        stop = self.budget.left - 2 * WORK_FOR_MORE_POINTS
        keys = sorted(start.values, key=lambda key: not start.ranges[key].whole)
        moves = ((key, value) for key in keys for value in start.ranges[key].edges)
        # Where it is cheap, every small integer is tried, since one exception is enough.
        counted = (
            (key, value)
            for value in map(fmpq, range(4, LAST_COUNTED + 1))
            for key in keys[:2]
            if start.longest > LAST_COUNTED and start.ranges[key].whole
            if start.ranges[key].admits(value)
        )
        # A claim with a 6 in it may hold up to size 6, and no further.
        beyond = (
            (key, value + 1)
            for value in [c for c in start.constants if start.longest <= c < LARGEST_SIZE][:2]
            for key in keys[:2]
            if start.ranges[key].count and start.ranges[key].admits(value + 1)
        )
        for key, value in chain(islice(moves, MOST_EDGES), beyond, counted):
            if self.budget.left < stop:
                break
            if refuted := self._try(start.with_values({key: value})):
                return refuted
        return None

    def search(self) -> Refuted | None:
        """Go on from the points at which an inequality came closest to failing."""
        if self.goal.data not in (*ORDERS, "≠") or self.is_exhausted or not self.closest:
            return None
        stop = self.budget.left - 2 * WORK_FOR_MORE_POINTS
        for step in range(SEARCH_STEPS):
            if self.budget.left < stop:
                break
            *_, start = sorted(self.closest)[
                int(uniform("start", step) ** 3 * min(len(self.closest), 8))
            ]
            if refuted := self._try(self._nudged(start, step)):
                return refuted
        if self.goal.data in _STRICT and (refuted := self._with_equal_sides()):
            return refuted
        for way in (self._descend, self._grow, self._go_far, self._ride):
            try:
                way(partial(self._gap_at, self.budget.left - WORK_FOR_MORE_POINTS))
            except _Ended as ended:
                if ended.refuted:
                    return ended.refuted
        return None

    def _gap_at(self, stop: int, unknowns: Unknowns) -> Found | None:
        if self.budget.left < stop:
            raise _Ended(None)
        count, problems = len(self._gaps), self.problems.copy()
        if refuted := self._try(unknowns):
            raise _Ended(refuted)
        self.problems = problems  # what goes wrong so far out says little of the claim
        return self._gaps[-1] if len(self._gaps) > count else None

    def _starts(self) -> list[Found]:
        """Where the sides are equal there is often no way down, so those are passed over."""
        apart = [each for each in self._gaps if 1e-9 < each[0] < math.inf]
        generic = [each for each in apart if each[1].style.is_generic]
        return [*sorted(apart, key=itemgetter(0))[:1], *generic[: DESCENTS - 1]]

    def _descend(self, gap_at: GapAt) -> None:
        for start in self._starts():
            descend(start, gap_at)

    def _go_far(self, gap_at: GapAt) -> None:
        for _, start in self._starts()[1:2] if not self._estimates else ():
            if go_far(start, gap_at) is Trend.CLOSES:
                self.beyond = (
                    "its sides keep closing in as a number in it nears an end of its range"
                )

    def _ride(self, gap_at: GapAt) -> None:
        has_waves = any(map(is_wave, self.theory.parts))
        for _, start in self._starts()[1:2] if has_waves and not self._estimates else ():
            self.has_uneven_waves = troughs_sink(start, gap_at)

    def _grow(self, gap_at: GapAt) -> None:
        for _, start in self._starts()[:2]:
            is_plain = not (self.theory.random or any(p.shape for p in self.theory.parts))
            largest = LAST_COUNTED if is_plain else LARGEST_SIZE
            largest = LARGEST_COUNT if start.longest > LAST_COUNTED else largest
            for key in [key for key in start.values if start.ranges[key].count]:
                is_endless = start.ranges[key].high is None and start.ranges[key].whole
                trend = grow(start, key, gap_at, largest) if is_endless else Trend.UNCLEAR
                if trend is Trend.CLOSES:
                    self.beyond = "its sides keep closing in as a count in it grows"
                elif trend is Trend.LEVELS:
                    self._levelled.update(key[:1] if isinstance(key, tuple) else ())

    @staticmethod
    def _nudged(start: Unknowns, step: int) -> Unknowns:
        keys = [key for key in start.values if not start.ranges[key].fixed]
        if not keys:
            return start
        key = keys[int(uniform("key", step) * len(keys))]
        if start.ranges[key].is_continuous and step % 3:
            now = float(start.values[key])
            size = (abs(now) + 0.01) * 10 ** (0.3 - 2 * uniform("size", step))
            value = rounded(now + size * (-1) ** step, 4)
            if start.ranges[key].admits(value):
                return start.with_values({key: value})
        return start.without([key]).in_style(_STYLES[step % len(_STYLES)], ("search", step))

    def _with_equal_sides(self) -> Refuted | None:
        tie = build.relation("=", *self.goal.args)
        for *_, start in sorted(self.closest)[:40:10]:
            point = self.sampler.settle(start, self._outcome, (Constraint(tie, tie),))
            moved = point is not None and point.unknowns.values != start.values
            if (
                point
                and moved
                and not point.estimated
                and not point.unknowns.redraws.keys() - start.redraws.keys()
            ):
                side = goals.shown(point.scope.value(self.goal.args[0]))
                return self._refuted(point, goals.Outcome(False, (side, side)))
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
            symbol := beyond_the_points(self.theory, self._levelled, self.budget)
        ):
            message = f"it holds at {self.held} points, but may fail for larger {plain(symbol)}"
            return Open(Obstacle.UNPROVED, message)
        is_strict = any(part.data in _STRICT for part in _relations(self.goal))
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
