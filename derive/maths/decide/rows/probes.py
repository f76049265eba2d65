"""Points that a random draw would miss: far out, and on each side of where two sides meet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.maths.decide.rows.counterexamples import solutions_of
from derive.maths.kernel.polynomials import as_polynomial, real_roots
from derive.maths.kernel.residuals import Equation
from derive.maths.numeric.draws import permits, scalar_traits
from derive.maths.numeric.needs import kind
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import NoValue, real_parts

MOST_SYMBOLS = 2
_SIZES = (*range(13), 16, 20, 30, 50, 100, 1000, 10_000)
_EXTREMES = tuple(fmpq(10) ** (digits * way) for digits in (12, 60, 1000) for way in (1, -1))
_FRACTIONS = (fmpq(1, 100), fmpq(1, 10), fmpq(1, 2), fmpq(9, 10), fmpq(3, 2), fmpq(5, 2))
_STEPS = (fmpq(1), fmpq(1, 10), fmpq(1, 1000))
_GRAIN = 10_000


def probes(point: Point, sides: Equation) -> Iterator[Point]:
    """Each differs from the point in one symbol, and meets all that the page says of it."""
    symbols = sorted(build.group(*sides).symbols, key=repr)
    survey = point.scope.draws.survey
    for symbol in symbols if len(symbols) <= MOST_SYMBOLS else ():
        if symbol.shape or symbol.args or kind(symbol) in survey.roles:
            continue
        traits = scalar_traits(survey.traits(symbol))
        for value in _values(point, sides, symbol):
            with suppress(NoValue):
                moved = point.with_values({symbol: value})
                if permits(traits, value) and moved.violation() is None:
                    yield moved


def _values(point: Point, sides: Equation, symbol: Term) -> Iterator[fmpq]:
    for size in (*map(fmpq, _SIZES), *_FRACTIONS, *_EXTREMES):
        yield from (size, -size)
    for meeting in _meetings(point, sides, symbol):
        near = fmpq(round(meeting * _GRAIN), _GRAIN)
        yield near
        yield from (near + way * step for step in _STEPS for way in (1, -1))


def _meetings(point: Point, sides: Equation, symbol: Term) -> list[float]:
    if (polynomial := as_polynomial(build.subtract(*sides))) is not None:
        return [float(root) for root, _ in real_roots(polynomial)]
    with suppress(NoValue):
        roots = solutions_of(sides, symbol, point, point.scope.budget)
        return [float(real_parts(root.value(symbol))[0]) for root in roots]
    return []
