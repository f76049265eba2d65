"""Classes on a line: where each one wins, and the Bayes error, in ball arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from flint import arb, ctx

from derive.geometry.classes import Gaussian
from derive.geometry.kinds import Kind
from derive.geometry.pairs import Pair

# Enough for the widest spread of numbers allowed, and for an error as small as any float.
_BITS = 2048

Spans = list[tuple[arb, arb]]


class Interval(NamedTuple):
    """The class with the index `winner` is chosen from `low` to `high`, which may be infinite."""

    low: float
    high: float
    winner: int


def decide_line(
    classes: Sequence[Gaussian], pairs: Sequence[Pair]
) -> tuple[tuple[Interval, ...], float]:
    """The intervals from left to right, and the Bayes error. Of equal classes the first wins."""
    with ctx.workprec(_BITS):
        regions = [[(arb(-inf), arb(inf))] for _ in classes]
        for pair in pairs:
            for index, spans in zip(pair.boundary.classes, _shares(pair), strict=True):
                regions[index] = _common(regions[index], spans)
        won = [(low, high, index) for index, spans in enumerate(regions) for low, high in spans]
        won.sort(key=lambda span: span[0].mid())
        right = sum(classes[k].prior * _mass(classes[k], low, high) for low, high, k in won)
        error = 1 - right / sum(gaussian.prior for gaussian in classes)
        intervals = tuple(Interval(float(low), float(high), k) for low, high, k in won)
        return intervals, max(0.0, float(error))


def _shares(pair: Pair) -> tuple[Spans, Spans]:
    """Where the first class beats the second, and the rest of the line."""
    left, right = arb(-inf), arb(inf)
    boundary, difference = pair.boundary, pair.difference
    if difference is None or boundary.winner is not None or boundary.kind is Kind.EVERYWHERE:
        whole = [(left, right)]
        return ([], whole) if boundary.winner == boundary.classes[1] else (whole, [])
    a, b = difference.quadratic[0, 0], difference.linear[0, 0]
    if not a:
        root = (difference.constant * (-1 / b)).ball(_BITS)
        below, above = [(left, root)], [(root, right)]
        return (above, below) if b > 0 else (below, above)
    middle = -b / (2 * a)
    reach = (difference.constant * (-1 / a) + middle**2).ball(_BITS).sqrt()
    low, high = (_tidy(arb(middle) + side * reach) for side in (-1, 1))
    inside, outside = [(low, high)], [(left, low), (high, right)]
    return (outside, inside) if a > 0 else (inside, outside)


def _tidy(root: arb) -> arb:
    return arb(0) if root.contains(0) else root


def _common(first: Spans, second: Spans) -> Spans:
    """Ends that cannot be told apart are one point, where three classes tie."""
    overlaps = [
        (max(one[0], other[0], key=arb.mid), min(one[1], other[1], key=arb.mid))
        for one in first
        for other in second
    ]
    return [(low, high) for low, high in overlaps if low < high]


def _mass(gaussian: Gaussian, low: arb, high: arb) -> arb:
    scale = arb(2 * gaussian.covariance[0, 0]).sqrt()

    def erf(end: arb) -> arb:
        return ((end - gaussian.mean[0, 0]) / scale).erf() if end.is_finite() else end.sgn()

    return (erf(high) - erf(low)) / 2
