"""Points that satisfy the hypotheses of a claim."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import arb, fmpq

from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op
from derive.maths.decide.claim import Given, describe
from derive.maths.decide.evaluation.rules import RULES
from derive.maths.decide.evaluation.scope import Point
from derive.maths.decide.evaluation.taylor import is_nil
from derive.maths.decide.evaluation.unknowns import EmptyRange, Style, Unknowns, rounded
from derive.maths.decide.hypotheses.patterns import Constraint
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.decide.instances import Instance, instances
from derive.maths.numeric.draws import uniform
from derive.maths.numeric.values import Indeterminate, NotEvaluable, NoValue, Scalar, Undefined

MOST_ROUNDS = 14
REDRAWS_BEFORE_SOLVING = 4
MOST_FAILED_SOLVES = 4
WIDEST_SCAN = 40
MOST_SECANTS, FARTHEST_ROOT = 20, 10**9
WORK_TO_SETTLE = 120_000


class Sampler:
    """`broken` counts how often each hypothesis stood in the way."""

    def __init__(self, theory: Theory, budget: Budget) -> None:
        self.theory, self.budget = theory, budget
        self.broken: Counter[Given] = Counter()
        self._successes: Counter[bool] = Counter()
        self._stop, self._is_solved = 0, False
        numbers = {
            p.data for p in theory.parts if p.op is Op.NUMBER and abs(p.data) not in (0, 1, 2)
        }
        self.constants = [fmpq(n.numerator, n.denominator) for n in sorted(numbers, key=abs)[::-1]]
        heavy = any(p.shape or p.op in (Op.EXPECTATION, Op.COVARIANCE) for p in theory.parts)
        nested = any(p.op in (Op.SUM, Op.PRODUCT) and p.args[0].has(Op.SUM) for p in theory.parts)
        solved = any(each.term.data == "=" for each in theory.constraints)
        self.longest = 4 - solved if heavy else 8 if nested or solved or theory.random else 200

    def start(self, style: Style, seed: int) -> Unknowns:
        return Unknowns(style, seed, self.constants, self.longest)

    def settle(
        self, unknowns: Unknowns, use: Callable[[Point], object], extra: Sequence[Constraint] = ()
    ) -> Point | None:
        """A point near these unknowns that meets every hypothesis on what `use` evaluates."""
        self._stop = self.budget.left - WORK_TO_SETTLE // (1 if unknowns.style.is_generic else 3)
        margins: dict[Instance, Instance] = {}
        failures = 0
        for turn in range(MOST_ROUNDS):
            if self.budget.left < self._stop and not self._is_solved:
                return None
            point, self._is_solved = Point(self.theory, unknowns, self.budget, RULES), False
            try:
                met, broken = self._checked(point, use, extra)
            except (Undefined, Indeterminate):
                unknowns = unknowns.without(list(point.touched))
                continue
            if turn == 0 and unknowns.style is Style.EDGE and uniform(unknowns.seed) < 0.5:
                tight = [each for each in met if each.constraint.term.data in ("≤", "≥")]
                if tight := [each for each in tight if each.is_inequality]:
                    chosen = tight[int(uniform(unknowns.seed, "edge") * len(tight))]
                    margins[chosen] = replace(chosen, margin=fmpq(0))
                    equations = [each for each in (*met, *broken) if each.is_equation]
                    if moved := self._solved(point, [*equations, margins[chosen]], slide=False):
                        unknowns = moved
                        continue
                    margins.clear()
            if not broken:
                return point
            self.broken[broken[0].constraint.source] += 1
            broken = [each for each in broken if each.constraint in extra] or broken
            first = next((each for each in broken if not each.is_equation), broken[0])
            keys = self._keys(point, first)
            movable = any(unknowns.ranges[key].is_continuous for key in keys)
            has_equations = any(each.is_equation for each in (*met, *broken))
            if not keys:
                return None
            # An equation that a real number can meet may also be met by an integer's root.
            by_integer = turn == 0 and uniform(unknowns.seed, "whole") < 0.3
            if (by_integer or not movable) and (moved := self._at_whole_root(point, first, keys)):
                unknowns = moved
                continue
            if not movable:
                unknowns = self._scanned(point, first, keys, turn)
                continue
            patience = 1 if has_equations else REDRAWS_BEFORE_SOLVING
            if turn < patience if first.is_inequality else not any(b.is_equation for b in broken):
                unknowns = unknowns.without(self._some(keys, unknowns, turn))
                continue
            for each in broken:
                if each.is_inequality and (margin := self._margin(point, each, turn)) is not None:
                    margins[each] = replace(each, margin=margin)
            equations = [each for each in (*met, *broken) if each.is_equation]
            equations += [margins[each] for each in (*met, *broken) if each in margins]
            # Sliding keeps a point generic, and is the surer way where equations are not linear.
            is_surer = self._successes[True] > self._successes[False] + 1
            slide = is_surer or (
                unknowns.style.is_generic and uniform(unknowns.seed, "slide") < 0.6
            )
            moved = self._solved(point, equations, slide=slide) or self._solved(
                point, equations, slide=not slide
            )
            if moved is None:
                failures += 1
                if failures == MOST_FAILED_SOLVES:
                    return None
                margins.clear()
                stuck = [key for each in broken for key in self._keys(point, each)]
                moved = unknowns.without(list(dict.fromkeys(stuck)))
            unknowns = moved
        return None

    def _solved(
        self, point: Point, equations: Sequence[Instance], *, slide: bool
    ) -> Unknowns | None:
        from derive.maths.decide.solver import solve  # NumPy takes long to import

        attempts = (solve(point, equations, slide=slide) for _ in range(bool(equations)))
        found = next(self.budget.within(max(self.budget.left - self._stop, 0), attempts), None)
        self._successes[slide] += 1 if found else -1
        self._is_solved = found is not None
        if found and not slide:
            zeroed = (
                k for k, v in found.values.items() if v == 0 != point.unknowns.values.get(k, 0)
            )
            found.is_cornered |= any(True for _ in zeroed)
        return found

    def is_generic(self, point: Point) -> bool:
        """A few outcomes leave so little room that equations can force a variable to be constant,
        where more outcomes would not.
        """
        taken: dict[object, list[Scalar]] = defaultdict(list)
        for key in point.touched:
            match key:
                case ((name, _), (int(), *_), *_) if name in self.theory.random:
                    taken[key[0], key[2:]].append(point.unknowns.values[key])
        is_flat = any(own[1:] and all(is_nil(v - own[0]) for v in own) for own in taken.values())
        return point.unknowns.style.is_generic and not (point.unknowns.is_cornered or is_flat)

    def _checked(
        self, point: Point, use: Callable[[Point], object], extra: Sequence[Constraint]
    ) -> tuple[list[Instance], list[Instance]]:
        """The instances that hold and those that do not."""
        constraints = [*self.theory.constraints, *extra]
        answers: dict[Instance, bool] = {}

        def check(chosen: Sequence[Constraint]) -> bool:
            before = len(answers)
            for constraint in chosen:
                try:
                    for each in instances(point, constraint):
                        if each not in answers:
                            answers[each] = self._holds(point, each)
                except Indeterminate:
                    raise
                except NotEvaluable as problem:
                    source = describe(constraint.source)
                    point.doubtful = f"the hypothesis {source} could not be used: {problem}"
            return len(answers) > before

        general = [each for each in constraints if each.variables and not each.local]
        check([each for each in constraints if each not in general])
        is_settled = all(answers.values())
        if is_settled or (general and all(ok or each.is_equation for each, ok in answers.items())):
            try:
                use(point)
            except EmptyRange:
                raise
            except NoValue:
                pass
            for _ in range(4):
                if not check(general):
                    break
        met = [each for each, ok in answers.items() if ok]
        return met, [each for each, ok in answers.items() if not ok]

    @staticmethod
    def _holds(point: Point, instance: Instance) -> bool:
        try:
            return instance.holds(point)
        except (Undefined, Indeterminate):
            return False

    @staticmethod
    def _keys(point: Point, instance: Instance) -> list[object]:
        alone = point.at(point.unknowns)
        with suppress(NoValue):
            instance.holds(alone)
        return [key for key in alone.touched if not point.unknowns.ranges[key].fixed]

    @staticmethod
    def _some(keys: list[object], unknowns: Unknowns, turn: int) -> list[object]:
        return [key for key in keys if uniform(unknowns.seed, turn, key) < 0.7] or keys

    @staticmethod
    def _margin(point: Point, instance: Instance, turn: int) -> fmpq | None:
        try:
            gaps = replace(instance, margin=fmpq(0)).residuals(point)
        except NoValue:
            return None
        if type(gaps[0]) not in (arb, fmpq):
            return None
        size = min(abs(float(arb(gaps[0]))), 1.0) or 1.0
        share = 0.01 + 0.3 * uniform(point.unknowns.seed, turn, instance.label)
        return rounded(size * share, 1) * (1 if instance.constraint.term.data in ">≥" else -1)

    def _at_whole_root(
        self, point: Point, instance: Instance, keys: list[object]
    ) -> Unknowns | None:
        """Solve an equation for one integer, by the secant method with its steps rounded."""
        unknowns = point.unknowns
        whole = [k for k in keys if unknowns.ranges[k].whole and not unknowns.ranges[k].count]
        if not whole or not instance.is_equation:
            return None
        key = whole[int(uniform(unknowns.seed, "root") * len(whole))]
        place = unknowns.values[key]
        seen: list[tuple[Scalar, arb]] = []
        with suppress(NoValue):
            while len(seen) < MOST_SECANTS and abs(place) < FARTHEST_ROOT:
                moved = unknowns.with_values({key: place})
                gaps = instance.residuals(point.at(moved))
                if all(map(is_nil, gaps)):
                    return moved if unknowns.ranges[key].admits(place) else None
                seen.append((place, sum(map(arb, gaps))))
                step = fmpq(1)
                if seen[1:]:
                    (before, was), (_, now) = seen[-2:]
                    exact = now * (before - place) / (now - was)
                    if not abs(exact) < FARTHEST_ROOT:
                        break
                    step = fmpq(round(float(exact)) or (1 if exact > 0 else -1))
                place += step
                if any(place == each for each, _ in seen):
                    break
        return None

    def _scanned(self, point: Point, instance: Instance, keys: list[object], turn: int) -> Unknowns:
        """Look among nearby integers for one unknown's value, or else draw them all afresh."""
        unknowns = point.unknowns
        whole = [key for key in keys if unknowns.ranges[key].whole]
        for key in sorted(whole, key=lambda key: uniform(unknowns.seed, turn, key))[:3]:
            within = unknowns.ranges[key]
            for step in range(2, 8 if within.count else 2 * WIDEST_SCAN):
                value = unknowns.values[key] + step // 2 * (-1) ** step
                if within.admits(value):
                    moved = unknowns.with_values({key: value})
                    if self._holds(point.at(moved), instance):
                        return moved
        return unknowns.without(keys)
