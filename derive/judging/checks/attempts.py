"""Evaluating both sides of a claimed identity, under each variant in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from derive.maths.algebra import build
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close, resolve
from derive.maths.decide.rows.counterexamples import agreement
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue
from derive.reading.facts.search import Rewrite, Variant
from derive.reading.facts.setting import Setting

SEARCH_WORK = 3_000
SEARCH_WORK_PER_NODE = 20
LARGEST_STEP = 600
MOST_ATTEMPTS = 10
MOST_SET_ASIDE = 10

Calculus = Callable[[Term, Normalizer], Term]


@dataclass(frozen=True)
class Attempt:
    """`ready` is `variant` carried on until it can be evaluated. `point` is None if it cannot."""

    variant: Variant
    ready: Variant
    point: Point | None
    agreement: Agreement

    @property
    def sides(self) -> tuple[Term, Term]:
        return self.ready.left, self.ready.right


def may_have_closed_form(term: Term, setting: Setting) -> bool:
    if term.has(Op.INTEGRAL, Op.LIMIT):
        return True
    if term.has(Op.EXPECTATION, Op.COVARIANCE) and setting.assumptions.laws:
        return True
    return term.has(Op.SUM) and any(
        part.op is Op.SUM and (len(part.args) < 4 or build.INFINITY in part.args)
        for part in term.walk()
    )


def sample(
    terms: tuple[Term, ...], setting: Setting, count: int, style: DrawStyle = DrawStyle.VARIED
) -> Iterator[Point]:
    try:
        yield from points(terms, setting.assumptions, setting.budget, count, style)
    except NoValue:
        return


class Attempts:
    """`finish` turns a side into what must be equal, if that is not the side itself."""

    def __init__(self, setting: Setting, finish: Rewrite | None = None) -> None:
        self.setting = setting
        self.set_aside: list[Variant] = []
        self._finish = finish
        self._done: dict[tuple[Calculus, Term], Term] = {}

    def _calculus(self, operation: Calculus, variant: Variant) -> Rewrite:
        """A `dy/dx` on either side shows that y depends on x on both."""
        whole = build.group(variant.left, variant.right)
        parts = whole.walk() if whole.has(Op.DERIVATIVE) else ()
        hints = [part for part in parts if part.op is Op.DERIVATIVE and part.args[0].size < 4]

        def carry_out(term: Term) -> Term:
            key = operation, build.group(term, *hints)
            if key not in self._done:
                self._done[key] = operation(key[1], self.setting.normalizer).args[0]
            return self._done[key]

        return carry_out

    def of(self, left: Term, right: Term, to_agree: bool = False) -> Iterator[Attempt]:
        """The sides as written, at any cost, and then as many variants as the search allows.

        If they are `to_agree`, a variant whose letters show that they cannot is only set aside.
        """
        to_agree &= self._finish is None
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

    def _may_close(self, variant: Variant) -> bool:
        return may_have_closed_form(build.group(variant.left, variant.right), self.setting)

    def under(self, variant: Variant) -> Iterator[Attempt]:
        plain = self._carried_on(variant, resolve)
        if plain is None:
            return
        yield self._evaluated(variant, plain)
        if self._may_close(variant):
            closed = self._carried_on(variant, close)
            if closed and (closed.left, closed.right) != (plain.left, plain.right):
                yield self._evaluated(variant, closed)

    def _carried_on(self, variant: Variant, operation: Calculus) -> Variant | None:
        finish = (self._finish, self._calculus(resolve, variant)) if self._finish else ()
        rest = Variant(variant.left, variant.right, (self._calculus(operation, variant), *finish))
        try:
            left, right = rest(variant.left), rest(variant.right)
        except (Undefined, build.ShapeError):
            return None
        rewrites = variant.rewrites + rest.rewrites
        return Variant(left, right, rewrites, variant.facts, is_evaluated=True)

    def _evaluated(self, variant: Variant, ready: Variant) -> Attempt:
        sides = ready.left, ready.right
        point = next(sample(sides, self.setting, 3), None)
        found = agreement(point, *sides) if point else Agreement.UNKNOWN
        return Attempt(variant, ready, point, found)
