"""Evaluating both sides of a claimed identity, under each variant in turn."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows import counterexamples
from derive.maths.decide.rows.senses import EXACTLY, Sense
from derive.maths.decide.rows.working_out import Calculus, may_have_closed_form
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import DrawStyle
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting

SEARCH_WORK = 3_000
SEARCH_WORK_PER_NODE = 20
LARGEST_STEP = 600
MOST_ATTEMPTS = 10
MOST_SET_ASIDE = 10


@dataclass(frozen=True)
class Attempt:
    """`ready` is `variant` carried on until it can be evaluated. `point` is None if it cannot."""

    variant: Variant
    ready: Variant
    point: Point | None
    agreement: Agreement
    closed: bool

    @property
    def sides(self) -> tuple[Term, Term]:
        return self.ready.left, self.ready.right


def sample(
    terms: tuple[Term, ...], setting: Setting, count: int, style: DrawStyle = DrawStyle.VARIED
) -> Iterator[Point]:
    return counterexamples.sample(terms, setting.assumptions, setting.budget, count, style)


class Attempts:
    """They only steer the search, and show how the sides differ. The engine gives the verdict."""

    def __init__(self, setting: Setting, sense: Sense = EXACTLY) -> None:
        self.setting, self.sense = setting, sense
        self.set_aside: list[Variant] = []

    @cached_property
    def _calculus(self) -> Calculus:
        return Calculus(self.setting.normalizer, self.sense)

    def of(self, left: Term, right: Term, to_agree: bool = False) -> Iterator[Attempt]:
        """The sides as written, at any cost, and then as many variants as the search allows.

        If they are `to_agree`, a variant whose letters show that they cannot is only set aside.
        """
        to_agree &= self.sense == EXACTLY
        variants = self.setting.search.variants(left, right, balanced=to_agree)
        yield from self._under_each([next(variants)], to_agree)
        work = SEARCH_WORK + SEARCH_WORK_PER_NODE * min(left.size + right.size, LARGEST_STEP)
        related = (v for v in variants if not all(v.unshared) or self._brings_in_parameters(v))
        others = self._under_each(related, to_agree)
        yield from islice(self.setting.budget.within(work, others), MOST_ATTEMPTS)

    def _under_each(self, variants: Iterable[Variant], to_agree: bool) -> Iterator[Attempt]:
        for variant in variants:
            if to_agree and any(variant.lone_letters) and not self._brings_in_parameters(variant):
                self.set_aside.append(variant)
                if len(self.set_aside) > MOST_SET_ASIDE:
                    return
            else:
                yield from self.under(variant)

    def _brings_in_parameters(self, variant: Variant) -> bool:
        """The mean of X under a known law is written in other letters than X."""
        means = (side.has(Op.EXPECTATION, Op.COVARIANCE) for side in (variant.left, variant.right))
        return bool(self.setting.assumptions.laws) and any(means)

    def under(self, variant: Variant) -> Iterator[Attempt]:
        plain = self._carried_on(variant, closed=False)
        if plain is None:
            return
        yield self._evaluated(variant, plain, closed=False)
        if may_have_closed_form(build.group(variant.left, variant.right), self.setting.assumptions):
            closed = self._carried_on(variant, closed=True)
            if closed and (closed.left, closed.right) != (plain.left, plain.right):
                yield self._evaluated(variant, closed, closed=True)

    def _carried_on(self, variant: Variant, closed: bool) -> Variant | None:
        sides = variant.left, variant.right
        rest = Variant(*sides, self._calculus.rewrites(*sides, closed))
        try:
            left, right = map(rest, sides)
        except (Undefined, build.ShapeError):
            return None
        rewrites = variant.rewrites + rest.rewrites
        return Variant(left, right, rewrites, variant.facts, is_evaluated=True)

    def _evaluated(self, variant: Variant, ready: Variant, closed: bool) -> Attempt:
        sides = ready.left, ready.right
        point = next(sample(sides, self.setting, 3), None)
        found = counterexamples.agreement(point, *sides) if point else Agreement.UNKNOWN
        return Attempt(variant, ready, point, found, closed)
