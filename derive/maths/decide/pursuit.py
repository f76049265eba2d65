"""The points that are chosen, once those drawn at random have not refuted a claim."""

from __future__ import annotations

import math
from functools import partial
from itertools import chain, islice, product
from operator import itemgetter

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.decide import goals
from derive.maths.decide.branches import branches
from derive.maths.decide.claim import STANDARD_FUNCTIONS
from derive.maths.decide.evaluation.unknowns import Style, Unknowns, rounded
from derive.maths.decide.far_out import is_wave, largest_constant
from derive.maths.decide.hypotheses.patterns import Constraint
from derive.maths.decide.hypotheses.rewording import ORDERS
from derive.maths.decide.residues import period, steps_in
from derive.maths.decide.results import Refuted
from derive.maths.decide.search import Found, GapAt, Trend, descend, go_far, grow, troughs_sink
from derive.maths.decide.trial import MOST_DRAWS, STRICT, STYLES, WORK_FOR_MORE_POINTS, Trial
from derive.maths.numeric.draws import uniform
from derive.maths.numeric.needs import is_kink

SEARCH_STEPS = 200
MOST_EDGES = 40
MOST_BRANCHES = 12
LAST_COUNTED = 64
LONGEST_DRAWN_PERIOD, LONGEST_PERIOD = 24, 2000
DESCENTS = 4
# The largest counts at which an inequality is tried, where they are cheap and where they are not.
LARGEST_COUNT, LARGEST_SIZE = 1024, 16
_PAST_KINKS = 4, -4, 8, -8, 16, -16, 40
_BRANCH_STYLES = Style.PLAIN, Style.SIGNED, Style.LARGE, Style.SIGNED, Style.UNIT, Style.SIGNED


class _Ended(Exception):
    """A search has found a counterexample, or has used up its work."""

    def __init__(self, refuted: Refuted | None) -> None:
        self.refuted = refuted


class Pursuit:
    """What it sees at each point is noted in the trial."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.sampler, self.budget = trial, trial.sampler, trial.budget
        self.theory, self.goal = trial.theory, trial.goal

    def run(self) -> Refuted | None:
        return (
            self._branch() or self._sweep() or self._pass_kinks() or self._cycle() or self._search()
        )

    def _branch(self) -> Refuted | None:
        """Try some points in each of the ways in which a hypothesis can hold."""
        stop = self.budget.left - 3 * WORK_FOR_MORE_POINTS
        found = branches(self.theory, self.budget)
        ways = list(islice(self.budget.within(WORK_FOR_MORE_POINTS, found), MOST_BRANCHES))
        for seed, style in enumerate(_BRANCH_STYLES, MOST_DRAWS):
            for way in ways:
                if self.budget.left < stop:
                    return None
                if refuted := self.trial.attempt(self.sampler.start(style, seed), way):
                    return refuted
        return None

    def _generic_start(self) -> Unknowns | None:
        return next((u for *_, u in self.trial.closest if u.style.is_generic), None)

    def _sweep(self) -> Refuted | None:
        """Take one unknown at a time to each of its edges, integers first, and keep the rest."""
        start = self._generic_start()
        if start is None or self.trial.is_exhausted:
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
            if refuted := self.trial.attempt(start.with_values({key: value})):
                return refuted
        return None

    def _pass_kinks(self) -> Refuted | None:
        """A maximum or a modulus may change its formula only far out, or very near 0."""
        start = self._generic_start()
        has_kinks = any(map(is_kink, self.theory.written_out(self.goal).walk()))
        if start is None or not has_kinks or self.trial.estimates:
            return None
        stop, problems = self.budget.left - WORK_FOR_MORE_POINTS, self.trial.problems.copy()
        values = [way * fmpq(10) ** power for power in _PAST_KINKS for way in (1, -1)]
        for value, (key, within) in product(values, list(start.ranges.items())):
            is_free = key in start.values and not (within.count or within.choices or within.fixed)
            if self.budget.left < stop:
                break
            if (
                is_free
                and within.admits(value)
                and (refuted := self.trial.attempt(start.with_values({key: value})))
            ):
                return refuted
        self.trial.problems = problems  # what goes wrong so far out says little of the claim
        return None

    def _cycle(self) -> Refuted | None:
        """Try a whole period of its remainders, or else note that an exception may lie in it."""
        trial, goal = self.trial, self.theory.written_out(self.goal)
        steps = steps_in(goal)
        if not steps or not trial.closest or trial.is_exhausted:
            return None
        letters = sorted(build.group(*steps).symbols - STANDARD_FUNCTIONS, key=repr)
        length = max(period(steps, letter) for letter in letters)
        is_bound = goal.data in ORDERS and largest_constant(goal) > LONGEST_DRAWN_PERIOD
        if length <= LONGEST_DRAWN_PERIOD and not is_bound:
            return None
        doubt = "its remainders or floors may have an exception that is too rare to be drawn"
        before, trial.beyond = trial.beyond, doubt
        start = trial.closest[0][-1]
        keys = list(start.values)
        if len(keys) != 1 or not (within := start.ranges[keys[0]]).whole:
            return None
        stop = self.budget.left - 3 * WORK_FOR_MORE_POINTS
        reach = min(max(length, LAST_COUNTED), LONGEST_PERIOD)
        ends = [int(end.floor()) for end in (within.low, within.high) if isinstance(end, fmpq)]
        for middle in ends or [0]:
            for value in map(fmpq, range(middle - reach, middle + reach + 1)):
                if self.budget.left < stop:
                    return None
                if within.admits(value) and (
                    refuted := trial.attempt(start.with_values({keys[0]: value}))
                ):
                    return refuted
        if 1 < length <= reach and not within.prime:
            trial.beyond = before
        return None

    def _search(self) -> Refuted | None:
        """Go on from the points at which an inequality came closest to failing."""
        if (
            self.goal.data not in (*ORDERS, "≠")
            or self.trial.is_exhausted
            or not self.trial.closest
        ):
            return None
        stop = self.budget.left - 2 * WORK_FOR_MORE_POINTS
        for step in range(SEARCH_STEPS):
            if self.budget.left < stop:
                break
            *_, start = sorted(self.trial.closest)[
                int(uniform("start", step) ** 3 * min(len(self.trial.closest), 8))
            ]
            if refuted := self.trial.attempt(self._nudged(start, step)):
                return refuted
        if self.goal.data in STRICT and (refuted := self._with_equal_sides()):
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
        count, problems = len(self.trial.gaps), self.trial.problems.copy()
        if refuted := self.trial.attempt(unknowns):
            raise _Ended(refuted)
        self.trial.problems = problems  # what goes wrong so far out says little of the claim
        return self.trial.gaps[-1] if len(self.trial.gaps) > count else None

    def _starts(self) -> list[Found]:
        """Where the sides are equal there is often no way down, so those are passed over."""
        apart = [each for each in self.trial.gaps if 1e-9 < each[0] < math.inf]
        generic = [each for each in apart if each[1].style.is_generic]
        return [*sorted(apart, key=itemgetter(0))[:1], *generic[: DESCENTS - 1]]

    def _descend(self, gap_at: GapAt) -> None:
        for start in self._starts():
            descend(start, gap_at)

    def _go_far(self, gap_at: GapAt) -> None:
        for _, start in self._starts()[1:2] if not self.trial.estimates else ():
            if go_far(start, gap_at) is Trend.CLOSES:
                self.trial.beyond = (
                    "its sides keep closing in as a number in it nears an end of its range"
                )

    def _ride(self, gap_at: GapAt) -> None:
        has_waves = any(map(is_wave, self.theory.parts))
        for _, start in self._starts()[1:2] if has_waves and not self.trial.estimates else ():
            self.trial.has_uneven_waves = troughs_sink(start, gap_at)

    def _grow(self, gap_at: GapAt) -> None:
        for _, start in self._starts()[:2]:
            is_plain = not (self.theory.random or any(p.shape for p in self.theory.parts))
            largest = LAST_COUNTED if is_plain else LARGEST_SIZE
            largest = LARGEST_COUNT if start.longest > LAST_COUNTED else largest
            for key in [key for key in start.values if start.ranges[key].count]:
                is_endless = start.ranges[key].high is None and start.ranges[key].whole
                trend = grow(start, key, gap_at, largest) if is_endless else Trend.UNCLEAR
                if trend is Trend.CLOSES:
                    self.trial.beyond = "its sides keep closing in as a count in it grows"
                elif trend is Trend.LEVELS:
                    self.trial.levelled.update(key[:1] if isinstance(key, tuple) else ())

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
        return start.without([key]).in_style(STYLES[step % len(STYLES)], ("search", step))

    def _with_equal_sides(self) -> Refuted | None:
        tie = build.relation("=", *self.goal.args)
        for *_, start in sorted(self.trial.closest)[:40:10]:
            point = self.sampler.settle(start, self.trial.outcome, (Constraint(tie, tie),))
            moved = point is not None and point.unknowns.values != start.values
            if (
                point
                and moved
                and not point.estimated
                and not point.unknowns.redraws.keys() - start.redraws.keys()
            ):
                side = goals.shown(point.scope.value(self.goal.args[0]))
                return self.trial.refuted(point, goals.Outcome(False, (side, side)))
        return None
