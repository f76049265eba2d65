"""Repairs that work out what a number should have been, where no small change of it would do."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import NoValue, real_parts
from derive.reading.facts.search import Variant
from derive.reading.model import EditKind, Side
from derive.reading.repair.repair import Repair
from derive.reading.repair.search import Test, repairs_of_row

# The kinds of edit that a side has few of.
QUICK = frozenset({EditKind.SIGN, EditKind.EXPONENT, EditKind.NUMBER})


def repairs_at(
    point: Point | None,
    sides: tuple[Side, Side],
    editable: Sequence[int],
    ready: Variant,
    test: Test,
    kinds: Collection[EditKind],
    budget: Budget,
) -> Iterator[tuple[Repair, Term, Term]]:
    """Those of `repairs_of_row`, and then numbers that make the sides agree at the point."""
    others = set(kinds) - {EditKind.NUMBER}
    for at in editable:
        yield from repairs_of_row(sides, (at,), ready, test, others, budget)
        if point and EditKind.NUMBER in kinds:
            solving = _solving(sides, ready, point)
            yield from repairs_of_row(solving, (at,), ready, test, {EditKind.NUMBER}, budget)


def _solving(sides: tuple[Side, Side], ready: Variant, point: Point) -> tuple[Side, Side]:
    """The sides, whose edits now also change a number by as much as makes them agree there."""
    left, right = sides[0].term, sides[1].term
    assert left is not None and right is not None

    def gaps(first: Term, second: Term) -> list[float]:
        return [*map(float, real_parts(point.value(build.subtract(ready(first), ready(second)))))]

    def shift(own: Term, other: Term, one_more: Term) -> float | None:
        """By the secant rule, which is exact for a coefficient or a term."""
        try:
            pairs = zip(gaps(own, other), gaps(one_more, other), strict=False)
            return next((old / (old - new) for old, new in pairs if old != new), None)
        except (NoValue, Undefined, build.ShapeError):
            return None

    def solving(side: Side, own: Term, other: Term) -> Side:
        return replace(side, edits=lambda kinds: side.edits(kinds, partial(shift, own, other)))

    return solving(sides[0], left, right), solving(sides[1], right, left)


def as_printed(side: Side, value: float) -> Repair | None:
    """A side that is one decimal becomes the value, to as many places."""
    if side.term is None or side.term.op is not Op.NUMBER or side.last_digit is None:
        return None
    written = side.term.data

    def shift(one_more: Term) -> float | None:
        step = one_more.number and one_more.number - written
        return (value - written) / step if step else None

    edit = next(side.edits({EditKind.NUMBER}, shift), None)
    return Repair(((side, edit),), unique=True, telling=False) if edit else None
