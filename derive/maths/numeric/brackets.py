"""Real roots of a function of one number: exact rationals, or balls with a change of sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import groupby, pairwise

from flint import arb, fmpq

from derive.maths.numeric.values import Scalar, exact, sign

# None stands for no value.
Function = Callable[[Scalar], Scalar | None]

_SIZES = "1 2 3 1/2 4 1/3 2/3 3/2 1/4 3/4 5 7 10 1/10 9/10 20 50 1/100 200 1000 1/10000 100000 1e9"
_GRID = [fmpq(0), *(exact(Fraction(size)) * side for size in _SIZES.split() for side in (1, -1))]
_PROBES = fmpq(1, 3), fmpq(2, 3)
MOST_STEPS = 90
EDGE_STEPS = 14
DIP_STEPS = 6


def roots_of(function: Function) -> Iterator[Scalar]:
    values: dict[tuple[int, int], Scalar | None] = {}

    def at(number: fmpq) -> Scalar | None:
        key = int(number.p), int(number.q)  # an fmpq is slow to hash
        if key not in values:
            values[key] = function(number)
        return values[key]

    for number in _GRID:
        if _is_root(at, number):
            yield number
    nodes = sorted(_GRID)
    for low, high in pairwise(list(nodes)):
        if (at(low) is None) != (at(high) is None):
            nodes += _towards_edge(at, *((high, low) if at(low) is None else (low, high)))
        # A root at a node hides the change of sign of another next to it.
        nodes += [
            end + (other - end) / 1024
            for end, other in ((low, high), (high, low))
            if at(end) is not None and not sign(at(end))
        ]
    nodes.sort()
    for triple in list(zip(nodes, nodes[1:], nodes[2:], strict=False)):
        nodes += _into_dip(at, *triple)
    nodes = [number for number, _ in groupby(sorted(nodes))]
    yield from (number for number in nodes if number not in _GRID and _is_root(at, number))
    for low, high in sorted(pairwise(nodes), key=lambda pair: abs(pair[0] + pair[1])):
        if _sign(at, low) * _sign(at, high) < 0:
            root = _refined(function, low, high)
            if root is not None:
                yield root


def root_of_line(function: Function) -> list[Scalar] | None:
    """The root, if any, of a function that is affine where it has values. None if unsure."""
    first, second = (function(number) for number in _PROBES)
    if first is None or second is None or not sign(second - first):
        return None
    root = _PROBES[0] - first * (_PROBES[1] - _PROBES[0]) / (second - first)
    near = _rational(root) if sign(root) else fmpq(0)
    if near is not None and near.height_bits() < 64 and _is_root(function, near):
        return [near]
    value = function(root)
    if value is None:
        return []
    is_small = not sign(value) and abs(value) * 2**100 < abs(second - first)
    return [root] if is_small else None


def _sign(function: Function, number: Scalar) -> int:
    value = function(number)
    return 0 if value is None else sign(value) or 0


def _is_root(function: Function, number: fmpq) -> bool:
    """Exactly 0, or 0 to within a ball far narrower than the values right beside it."""
    value = function(number)
    if value is None or sign(value) is not None:
        return value is not None and value == 0
    beside = [function(number + fmpq(side, 2**30)) for side in (1, -1)]
    known = [other for other in beside if other is not None]
    return bool(known) and all(abs(other) > value.rad() * 2**120 for other in known)


def _towards_edge(function: Function, inside: fmpq, outside: fmpq) -> Iterator[fmpq]:
    for _ in range(EDGE_STEPS):
        middle = (inside + outside) / 2
        if function(middle) is None:
            outside = middle
        else:
            inside = middle
            yield middle


def _into_dip(function: Function, a: fmpq, b: fmpq, c: fmpq) -> Iterator[fmpq]:
    """Follow parabolas down a dip, which may hide a double root or two close ones."""
    side = _sign(function, b)
    if not side or _sign(function, a) != side or _sign(function, c) != side:
        return
    for _ in range(DIP_STEPS):
        left, middle, right = (side * function(number) for number in (a, b, c))  # type: ignore[operator]
        if not (middle <= left and middle < right):
            return
        fall, rise = (left - middle) * (c - b), (right - middle) * (b - a)
        vertex = _rational(b + (fall * (c - b) - rise * (b - a)) / (2 * (fall + rise)))
        if vertex is None or vertex == b or not a < vertex < c:
            return
        yield vertex
        if _sign(function, vertex) != side:
            return
        if side * function(vertex) < middle:  # type: ignore[operator]
            a, b, c = (a, vertex, b) if vertex < b else (b, vertex, c)
        else:
            a, c = (vertex, c) if vertex < b else (a, vertex)


def _rational(number: Scalar) -> fmpq | None:
    """The simplest fraction very near the number."""
    if type(number) is arb:
        if not number.is_finite() or not 1e-40 < abs(number) < 1e40:
            return None
        number = number.mid().fmpq()
    return exact(Fraction(int(number.p), int(number.q)).limit_denominator(10**24))


def _refined(function: Function, low: Scalar, high: Scalar) -> Scalar | None:
    """Secant steps, with bisection wherever they leave the bracket or stall."""
    ends = [(arb(end), arb(function(end))) for end in (low, high)]
    scale = min(abs(value).lower() for _, value in ends)
    (before, f_before), (last, f_last) = ends
    low, high, low_sign = before, last, sign(f_before)
    earlier_step = step = 4 * (high - low)
    for _ in range(MOST_STEPS):
        guess = (last - f_last * (last - before) / (f_last - f_before)).mid()
        if not (low <= guess <= high and 2 * abs(guess - last) < earlier_step):
            guess = ((low + high) / 2).mid()
        value = function(guess)
        if value is None:
            return None
        earlier_step, step = step, abs(guess - last)
        before, f_before, last, f_last = last, f_last, guess, arb(value)
        if not sign(value) or step < abs(guess) * 2.0**-200:
            break
        low, high = (guess, high) if sign(value) == low_sign else (low, guess)
    return _certified(function, last, scale)


def _certified(function: Function, guess: arb, scale: arb) -> Scalar | None:
    near = _rational(guess)
    if near is not None and near.height_bits() < 64 and _is_root(function, near):
        return near
    for bits in (200, 140, 80):
        width = (abs(guess) * 2.0**-bits).mid()
        low, high = (guess - width).mid(), (guess + width).mid()
        if _sign(function, low) * _sign(function, high) < 0:
            root = low.union(high)
            value = function(root)
            # A pole or a jump changes sign too, but is not small on the bracket.
            small = value is not None and not sign(value) and abs(value) < scale * 2.0**-30
            return root if small else None
    return None
