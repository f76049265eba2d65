"""The size of what two sides differ by, beside the O(…) or o(…) that is to cover it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count

from derive.maths.algebra import build
from derive.maths.algebra.growth import LITTLE_O, orders_in
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import is_infinite, plus, put
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.limits import limit, trend

HIGHEST_ORDER = 16
_ZERO, _ONE = build.ZERO, build.ONE


def excess(
    left: Term, right: Term, variable: Term, point: Term, normalizer: Normalizer
) -> bool | None:
    """Whether the difference is too large towards the point. None if that could not be told."""
    context = Context(normalizer.assumptions, normalizer.budget)
    left, right = _told_apart(build.group(left, right), count()).args
    nothing = dict.fromkeys(orders_in(build.group(left, right)), _ZERO)
    exact = build.substitute(right, nothing)
    gaps = [(build.subtract(build.substitute(left, nothing), exact), False)]
    gaps += [(size, _is_little(order)) for order, size in _sizes(left, True, normalizer)]
    allowed = [(size, _is_little(order)) for order, size in _sizes(right, False, normalizer)]
    if not allowed or any(side.has(Op.LIMIT, Op.INTEGRAL) for side in (left, right)):
        return None
    answers = set()
    for gap, is_slack in gaps:
        covers: set[bool | None] = set()
        for size, must_vanish in allowed:
            if _by_derivatives(gap, size, must_vanish and not is_slack, variable, point, context):
                covers.add(True)
                break
            try:
                found = trend(build.divide(gap, size), variable, point, context)
                covers.add(found <= (-1 if must_vanish and not is_slack else 0))
            except (Stuck, Undefined):
                covers.add(_is_bounded_wave(gap, size, must_vanish, variable, point, context))
        answers.add(False if True in covers else None if None in covers else True)
    return None if None in answers else True in answers


def _is_little(order: Term) -> bool:
    return order.args[0] == LITTLE_O


def _told_apart(term: Term, numbers: Iterator[int]) -> Term:
    """Each O(…) with a constant of its own, since O(h) − O(h) is not 0."""
    if not (orders := orders_in(term)):
        return term
    if term in orders:
        return build.call(*term.args, build.symbol(f"#order{next(numbers)}"))
    return build.rebuild(term, [_told_apart(part, numbers) for part in term.args])


def _sizes(side: Term, arbitrary: bool, normalizer: Normalizer) -> list[tuple[Term, Term]]:
    """Each O(…) with what it adds to the side, when the others add nothing.

    It stands for an `arbitrary` multiple of its size, or else for one that we may choose.
    """
    orders = orders_in(side)
    nothing = dict.fromkeys(orders, _ZERO)
    exact = build.substitute(side, nothing)
    values = {order: build.multiply(*order.args[1 : 2 + arbitrary]) for order in orders}
    fills = [{**nothing, order: values[order]} for order in orders]
    sizes = [build.subtract(build.substitute(side, fill), exact) for fill in fills]
    found = list(zip(orders, sizes, strict=True))
    together = build.substitute(side, values)
    crossed = build.subtract(together, build.add(exact, *sizes))
    if orders and not normalizer.is_zero(crossed):
        found.append((min(orders, key=_is_little), crossed))
    return [(order, size) for order, size in found if not normalizer.is_zero(size)]


def _by_derivatives(
    gap: Term, size: Term, must_vanish: bool, variable: Term, point: Term, context: Context
) -> bool:
    """By l'Hôpital's rule, where the size is a multiple of a whole power of the distance."""
    if is_infinite(point):
        return False
    with suppress(Stuck, Undefined):
        scale, powers = context.normalizer.factors(put(size, variable, plus(variable, point)))
        order = powers.pop(variable, Fraction(0))
        if (
            not scale
            or order not in range(HIGHEST_ORDER)
            or any(variable in p.symbols for p in powers)
        ):
            return False
        for taken in range(int(order) + 1):
            gap = differentiate(gap, variable, context) if taken else gap
            value = limit(gap, variable, point, "", context)
            is_last = taken == order and not must_vanish
            if is_infinite(value) or not (is_last or context.is_zero(value)):
                return False
            gap = context.simplify(gap)
        return True
    return False


def _is_bounded_wave(
    gap: Term, size: Term, must_vanish: bool, variable: Term, point: Term, context: Context
) -> bool | None:
    """True if each term of the gap is covered when its sines and cosines are taken for 1."""
    parts = gap.args if gap.op is Op.ADD else (gap,)
    for part in parts:
        factors = part.args if part.op is Op.MULTIPLY else (part,)
        bound = build.multiply(*(_ONE if each.data in ("sin", "cos") else each for each in factors))
        try:
            if trend(build.divide(bound, size), variable, point, context) > -must_vanish:
                return None
        except (Stuck, Undefined):
            return None
    return True
