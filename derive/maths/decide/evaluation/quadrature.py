"""Integrals by the double exponential rule, and infinite sums by Levin's transformation.

Each result is a ball whose radius is an estimate: the change between two finenesses.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

from flint import arb, fmpq

from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.scope import Point
from derive.maths.decide.evaluation.taylor import add, magnitude, multiply
from derive.maths.numeric.values import Indeterminate, TooLarge, Undefined, Value

Body = Callable[[Value], Value]

TOLERANCE = 2e-11
NEGLIGIBLE = 1e-22
FINEST_LEVEL = 6
# Further out, a node is too near the end of its interval for our precision.
FURTHEST_NODE = 4.6
LEVIN_ORDERS = 26, 34
MOST_TERMS = 400
FAR_TERM = 10**6


class Diverges(Undefined):
    """A sum, an integral or a limit has no value, not even an infinite one."""


@cache
def _node(time: float, unbounded: bool) -> tuple[arb, arb]:
    """How far it is from the start of the interval, as a share if that is bounded; its weight."""
    rate, speed = arb.pi() * arb(time).sinh(), arb.pi() * arb(time).cosh()
    if unbounded:
        reach = (rate / 2).exp()
        return reach, reach * speed / 2
    share = 1 / (1 + (-rate).exp())
    return share, speed * share / (1 + rate.exp())


def path(low: Value, high: Value, scale: Value) -> Callable[[float], tuple[Value, Value]]:
    """The point and the weight at each time, over an interval with at most one infinite end."""
    unbounded = type(low) is float or type(high) is float
    start, length = low, scale if unbounded else taylor.subtract(high, low)
    stride = length
    if type(low) is float:
        start, stride = high, taylor.negative(length)

    def at(time: float) -> tuple[Value, Value]:
        share, weight = _node(time, unbounded)
        return add(start, multiply(stride, share)), multiply(length, weight)

    return at


def integral(point: Point, body: Body, low: Value, high: Value, scale: Value = taylor.ONE) -> Value:
    """`scale` is roughly how far the body reaches towards an infinite end. May be ±∞."""
    point.estimated = True
    at = path(low, high, scale)

    def term(time: float) -> Value:
        point.budget.spend(3)
        place, weight = at(time)
        return multiply(weight, body(place))

    terms = [term(0.0)]
    extents, rest = [], arb(0)
    for direction in (-1, 1):
        found, last = _outwards(term, direction, terms)
        if type(last) is float:
            return last
        extents.append(found)
        rest += last
    so_far, size = taylor.total(terms), sum(map(magnitude, terms))
    estimate = multiply(fmpq(1, 2), so_far)
    for level in range(2, FINEST_LEVEL + point.refinement + 1):
        count = 2**level
        terms = [
            term(k / count) for k in range(int(extents[0] * count) + 1, int(extents[1] * count), 2)
        ]
        so_far, size = add(so_far, taylor.total(terms)), size + sum(map(magnitude, terms))
        before, estimate = estimate, multiply(fmpq(1, count), so_far)
        error = magnitude(taylor.subtract(estimate, before))
        if level >= 3 + 2 * point.refinement and not error > TOLERANCE * size / count:
            return taylor.widened(estimate, error + rest)
    raise Indeterminate("an integral could not be worked out precisely enough")


def _outwards(
    term: Callable[[float], Value], direction: int, terms: list[Value]
) -> tuple[float, Value]:
    """Add the terms at steps of ½ until they die out. Gives the time reached and a bound on the
    rest, or ±∞ if they grow without bound.
    """
    own: list[Value] = []
    for step in range(1, int(2 * FURTHEST_NODE) + 1):
        try:
            own.append(term(direction * step / 2))
        except TooLarge:
            break
        largest = max(map(magnitude, (*terms, *own)))
        if step >= 4 and largest > 0 and not magnitude(own[-1]) > NEGLIGIBLE * largest:
            break
    terms += own
    sizes = [magnitude(each) for each in own[-3:]]
    if len(own) > 5 and sizes[0] < sizes[1] < sizes[2]:
        return 0, _infinite(own[-4:])
    return direction * len(own) / 2, sizes[-1] if sizes else arb(0)


def _infinite(terms: list[Value]) -> float:
    if all(type(term) in (arb, fmpq) for term in terms):
        if all(term > 0 for term in terms):
            return math.inf
        if all(term < 0 for term in terms):
            return -math.inf
    raise Diverges("it diverges")


def series(point: Point, body: Body, settled: int, *, is_cheap: bool) -> Value:
    """The sum over 0, 1, 2, … The terms follow one pattern from `settled` on, and if it `is_cheap`
    a far one costs no more than a near one. May be ±∞.
    """
    point.estimated = True
    if settled > MOST_TERMS:
        raise Indeterminate("a series takes too long to settle")
    if is_cheap and (infinite := _divergence(body)):
        return infinite
    terms: list[Value] = []
    largest, calm = arb(0), 0
    needed = settled + LEVIN_ORDERS[-1] + 8 + 20 * point.refinement
    while len(terms) < MOST_TERMS:
        point.budget.spend(2)
        terms.append(body(fmpq(len(terms))))
        size = magnitude(terms[-1])
        largest = max(largest, size)
        calm = 0 if size > NEGLIGIBLE * largest * 1e-8 else calm + 1
        if calm >= 6 and len(terms) > settled + 12:
            return taylor.widened(taylor.total(terms), sum(map(magnitude, terms[-6:])))
        is_due = len(terms) in (needed, MOST_TERMS)
        if is_due and (found := _accelerated(terms, is_cheap)) is not None:
            return found
    raise Indeterminate("a series could not be summed precisely enough")


def _divergence(body: Body) -> float | None:
    """Far out, its terms do not shrink, or keep their sign and shrink no faster than 1/k."""
    try:
        near, far = (
            [body(fmpq(start + k)) for k in range(4)] for start in (FAR_TERM, 2 * FAR_TERM)
        )
    except Indeterminate:
        return None
    if not all(type(term) in (arb, fmpq) for term in (*near, *far)):
        near, far = (
            [magnitude(term) * (-1) ** k for k, term in enumerate(part)] for part in (near, far)
        )
    before, after = (max(abs(arb(term)).lower() for term in part) for part in (near, far))
    steady = all(term > 0 for term in (*near, *far)) or all(term < 0 for term in (*near, *far))
    if not after > 0:
        return None
    if steady and after > before * (0.5 - 1e-5):
        return _infinite(far)
    if after > before * (1 - 1e-5) and all(abs(term) > after * 0.99 for term in far):
        raise Diverges("it diverges")
    if after > before * 1000:
        raise Diverges("it diverges")
    return None


def _accelerated(terms: list[Value], converges: bool) -> Value | None:
    """Levin's u transformation also sums what diverges, so the terms must be seen to shrink."""
    tail = terms[-LEVIN_ORDERS[-1] - 1 :]
    sizes = [magnitude(term) for term in tail]
    if taylor.size_of(tail[0]) != (1, 1) or any(map(taylor.is_nil, tail[:2])) or not min(sizes) > 0:
        return None
    if not sizes[-1] < sizes[0]:  # while they grow, one part of them can hide another
        return None
    first = len(terms) - len(tail)
    if not converges and not sizes[-1] * len(terms) ** 1.2 < sizes[0] * (first + 1) ** 1.2:
        return None
    sums = [taylor.total(terms[: first + 1])]
    for term in tail[1:]:
        sums.append(add(sums[-1], term))
    estimates = []
    try:
        for order in LEVIN_ORDERS:
            weights = [
                multiply(
                    arb((-1) ** j * math.comb(order, j) * (first + j + 1) ** (order - 2)),
                    taylor.inverse(tail[j]),
                )
                for j in range(order + 1)
            ]
            top = taylor.total([*map(multiply, weights, sums)])
            estimates.append(taylor.divide(top, taylor.total(weights)))
    except (Indeterminate, Undefined):
        return None
    error = 16 * magnitude(taylor.subtract(*estimates))
    return taylor.widened(estimates[-1], error) if error < 1e-14 * magnitude(sums[-1]) else None
