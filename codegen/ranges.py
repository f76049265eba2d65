"""How far an index reaches, when it is shifted or its limits depend on another counter."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression

Limits = tuple[Expression, Expression, Expression]  # a counter, its first value and its last
Interval = tuple[Expression, Expression]


def extent(index: Expression, sums: Sequence[Limits]) -> Interval:
    """The least and greatest value of an index under these sums, the outermost first."""
    low = high = sympy.S(index)
    for counter, first, last in reversed(sums):
        low, high = _at_end(low, counter, first, last), _at_end(high, counter, last, first)
    return low, high


def _at_end(
    index: Expression, counter: Expression, start: Expression, end: Expression
) -> Expression:
    step = sympy.expand(index.xreplace({counter: counter + 1}) - index)
    if not step.is_Integer:
        raise CodegenError(f"{index} must change by a fixed whole number with {counter}")
    return sympy.expand(index.xreplace({counter: sympy.S(start if step > 0 else end)}))


def hull(intervals: Sequence[Interval]) -> Interval | None:
    """The shortest interval that holds them all, given that none is empty and no size negative."""

    def at_most(low: Expression, high: Expression) -> bool:
        gaps = (high - low - slack for slack in (0, *(last - first for first, last in intervals)))
        return any(map(_has_no_minus, gaps))

    lows, highs = zip(*intervals, strict=True)
    # An end that is surely the furthest goes before one that is so only if no interval is empty.
    for precedes in (lambda low, high: _has_no_minus(high - low), at_most):
        first = next((a for a in lows if all(precedes(a, b) for b in lows)), None)
        last = next((a for a in highs if all(precedes(b, a) for b in highs)), None)
        if first is not None and last is not None:
            return first, last
    return None


def _has_no_minus(gap: Expression) -> bool:
    return all(factor >= 0 for factor in sympy.expand(gap).as_coefficients_dict().values())


def from_one(interval: Interval, to_size: bool) -> Interval:
    """An interval such as 2…n − 1, lengthened to 1…n − 1, or with `to_size` to 1…n."""
    low, high = interval
    if not (low.is_Integer and low >= 1):
        return interval
    short, size = high.as_coeff_Add()
    return sympy.S.One, size if to_size and short < 0 and size.is_Symbol else high
