"""Arithmetic on numbers, matrices and truncated series of either.

A derivative is a coefficient of the series that a term gives when its variable is x + ε, and a
limit is the leading one. Series nest: the coefficients of one may be series in an older ε.
A 1×1 matrix is always held as a number, and ±∞ as a float.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

from flint import acb, arb, fmpq

from derive.maths.numeric import functions, matrices
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    Undefined,
    Value,
    entries,
    exact,
    grid,
    integer,
    is_matrix,
    real_parts,
    sign,
)

ZERO, ONE, MINUS_ONE = fmpq(0), fmpq(1), fmpq(-1)
# A ball round 0 that is narrower than this is what is left of a cancellation.
CANCELLED = 1e-20
HIGHEST_POWER = 4096
_SCALARS = frozenset({fmpq, arb, acb})
_LEVELS = count()


@dataclass(slots=True, eq=False)
class Series:
    """Σ terms[k] ε^(start + k), and an unknown rest of higher order.

    A newer ε has a higher `level`. One that is `one_sided` is positive and tends to 0. Otherwise
    it may be 0 or have either sign, so `start` stays 0 and a kink has no value.
    """

    level: int
    start: int
    terms: list[Value]
    one_sided: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.terms)

    def like(self, terms: list[Value], start: int = 0) -> Series:
        return Series(self.level, start, terms, self.one_sided)


def epsilon(order: int, *, one_sided: bool = False) -> Series:
    """A new ε, whose powers are kept up to this order."""
    return Series(next(_LEVELS), 0, [ZERO, ONE, *[ZERO] * order][: order + 1], one_sided)


def _level(value: Value) -> int:
    return value.level if type(value) is Series else -1


def collapsed(value: Value) -> Value:
    return value[0, 0] if is_matrix(value) and value.nrows() == value.ncols() == 1 else value


def _sample(value: Value) -> Value:
    """A number or matrix of the same shape."""
    while type(value) is Series:
        value = value.terms[0] if value.terms else ZERO
    return value


def size_of(value: Value) -> tuple[int, int]:
    sample = _sample(value)
    return (sample.nrows(), sample.ncols()) if is_matrix(sample) else (1, 1)


def zeros(rows: int, columns: int) -> Value:
    return collapsed(grid(rows, columns, [0] * (rows * columns)))


def coefficient(value: Value, of: Series, power: int) -> Value:
    """Of that power of the newest ε, which is that of the series `of`."""
    if _level(value) != of.level:
        return value if power == 0 else zeros(*size_of(value))
    if power >= value.end:
        raise Indeterminate("too many terms of a series cancel")
    return value.terms[power - value.start] if power >= value.start else zeros(*size_of(value))


def linear(function: Callable[..., Value], *values: Value) -> Value:
    """Extend a linear function of numbers and matrices to series."""
    top = max(values, key=_level)
    if type(top) is not Series:
        if any(type(value) is float for value in values):
            raise NotEvaluable("it does arithmetic with infinity")
        return collapsed(function(*values))
    own = [value for value in values if _level(value) == top.level]
    end = min(value.end for value in own)
    start = min(*(value.start for value in own), 0 if len(own) < len(values) else end, end)
    return top.like(
        [
            linear(function, *(coefficient(value, top, power) for value in values))
            for power in range(start, end)
        ],
        start,
    )


def add(first: Value, second: Value) -> Value:
    if type(first) in _SCALARS and type(second) in _SCALARS:
        return first + second
    if _level(second) > _level(first):
        first, second = second, first
    if type(first) is float or type(second) is float:
        total = sum(part for part in (first, second) if type(part) is float)
        if math.isnan(total):
            raise Indeterminate("it subtracts infinity from infinity")
        return total
    if type(first) is not Series:
        if is_matrix(first) != is_matrix(second):
            matrix, number = (first, second) if is_matrix(first) else (second, first)
            if number != 0:
                raise NotEvaluable("it adds a number to a matrix")
            return matrix
        return matrices.add(first, second)
    if _level(second) == first.level and first.start == second.start:
        return first.like([*map(add, first.terms, second.terms)], first.start)
    if _level(second) < first.level and first.start == 0 and first.terms:
        return first.like([add(first.terms[0], second), *first.terms[1:]])
    return linear(add, first, second)


def bilinear(function: Callable[[Value, Value], Value], first: Value, second: Value) -> Value:
    """Extend a product of numbers and matrices to series."""
    left, right = _level(first), _level(second)
    if left == right == -1:
        return collapsed(function(first, second))
    if left > right:
        return first.like([bilinear(function, term, second) for term in first.terms], first.start)
    if left < right:
        return second.like([bilinear(function, first, term) for term in second.terms], second.start)
    if first.one_sided:  # so that zeros at the start do not use up the orders that are known
        first, second = trimmed(first), trimmed(second)
    a, b = first.terms, second.terms
    span = range(min(len(a), len(b)))
    if function is _product and _SCALARS.issuperset(map(type, a + b)):
        terms = [sum([a[j] * b[k - j] for j in range(k + 1)]) for k in span]
    else:
        terms = [total([bilinear(function, a[j], b[k - j]) for j in range(k + 1)]) for k in span]
    return first.like(terms, first.start + second.start)


def _product(first: Value, second: Value) -> Value:
    if type(first) in _SCALARS and type(second) in _SCALARS:
        return first * second
    if type(first) is float or type(second) is float:
        if is_matrix(first) or is_matrix(second) or not sign(first) or not sign(second):
            raise Indeterminate("it multiplies infinity by 0")
        return math.inf * sign_of(first) * sign_of(second)
    return matrices.multiply(first, second)


def multiply(first: Value, second: Value) -> Value:
    if type(first) in _SCALARS and type(second) in _SCALARS:
        return first * second
    return bilinear(_product, first, second)


def total(values: Sequence[Value]) -> Value:
    return reduce(add, values) if values else ZERO


def negative(value: Value) -> Value:
    return multiply(MINUS_ONE, value)


def subtract(first: Value, second: Value) -> Value:
    return add(first, negative(second))


def divide(top: Value, bottom: Value) -> Value:
    return multiply(top, inverse(bottom))


def inverse(value: Value) -> Value:
    if type(value) is float:
        return ZERO
    if type(value) is not Series:
        return matrices.inverse(value) if is_matrix(value) else functions.reciprocal(value)
    value = leading(value)
    first = inverse(value.terms[0])
    terms = [first]
    for k in range(1, len(value.terms)):
        rest = total([multiply(value.terms[j], terms[k - j]) for j in range(1, k + 1)])
        terms.append(negative(multiply(first, rest)))
    return value.like(terms, -value.start)


def numbers(value: Value) -> Iterator[Value]:
    """Every real number that it is made of."""
    if type(value) is Series:
        for term in value.terms:
            yield from numbers(term)
    else:
        yield from real_parts(value)


def magnitude(value: Value) -> arb:
    if type(value) is arb:
        return value.abs_upper()
    return max((arb(number).abs_upper() for number in numbers(value)), default=arb(0))


def is_nil(value: Value) -> bool:
    return all(
        number == 0 or (type(number) is arb and number.contains(0) and number.rad() < CANCELLED)
        for number in numbers(value)
    )


def widened(value: Value, error: Value) -> Value:
    """With the size of `error` added to the radius of each of its numbers."""
    radius = arb(0, magnitude(error))

    def blur(part: Value) -> Value:
        cells = [c + (acb(radius, radius) if type(c) is acb else radius) for c in entries(part)]
        return grid(*size_of(part), cells)

    return value + radius if type(value) in (arb, fmpq) else linear(blur, value)


def trimmed(value: Series) -> Series:
    """Without the terms at its start that are 0."""
    skip = next((k for k, term in enumerate(value.terms) if not is_nil(term)), len(value.terms))
    return value.like(value.terms[skip:], value.start + skip)


def leading(value: Series) -> Series:
    """The series with the term first that decides its size."""
    value = trimmed(value) if value.one_sided else value
    if not value.terms:
        raise Indeterminate("too many terms of a series cancel")
    return value


def regular(value: Series) -> Series:
    """The series from its constant term on."""
    if value.start < 0 and (value := trimmed(value)).start < 0:
        raise NotEvaluable("it has no power series there")
    if value.end < 1:
        raise Indeterminate("too many terms of a series cancel")
    return value.like([coefficient(value, value, power) for power in range(value.end)])


def centre(value: Value) -> Value:
    """The value where every ε is 0."""
    while type(value) is Series:
        value = regular(value).terms[0]
    return value


def depth(value: Value) -> int:
    """A power at which the value less its centre vanishes, to the orders that are kept."""
    if type(value) is not Series:
        return 1
    return value.end - 1 + max(map(depth, value.terms), default=1)


def sign_of(value: Value) -> int:
    if type(value) is not Series:
        return functions.certain_sign(value)
    found = sign_of(leading(value).terms[0])
    if not found:
        raise Undefined("it is not differentiable there")
    return found


def power(base: Value, exponent: Value) -> Value:
    if type(base) is float or type(exponent) is float:
        raise NotEvaluable("it does arithmetic with infinity")
    if type(exponent) is Series:
        return exp(multiply(exponent, log(base)))
    if type(base) is not Series:
        return (matrices.power if is_matrix(base) else functions.power)(base, exponent)
    whole = integer(exponent)
    if whole is not None and abs(whole) <= HIGHEST_POWER:
        return _whole_power(inverse(base) if whole < 0 else base, abs(whole))
    if size_of(base) != (1, 1):
        raise NotEvaluable("it differentiates a root of a matrix")
    base = leading(base)
    start = integer(exponent * base.start)
    if start is None:
        raise NotEvaluable("it has no power series there")
    scale, terms = inverse(base.terms[0]), [power(base.terms[0], exponent)]
    for k in range(1, len(base.terms)):
        parts = [
            multiply((exponent * j - (k - j)) / k, multiply(base.terms[j], terms[k - j]))
            for j in range(1, k + 1)
        ]
        terms.append(multiply(scale, total(parts)))
    return base.like(terms, start)


def _whole_power(base: Value, exponent: int) -> Value:
    if exponent < 2:
        return base if exponent else collapsed(matrices.identity(size_of(base)[0]))
    half = _whole_power(multiply(base, base), exponent // 2)
    return multiply(half, base) if exponent % 2 else half


def _plain(name: str, value: Value) -> Value:
    if type(value) is float or is_matrix(value):
        raise NotEvaluable(f"it takes {name} of something that is not a number")
    return functions.apply(name, [value])


def _chained(value: Series, others: list[Value], k: int) -> Value:
    """Term k of the function whose derivative by the value has the terms `others`."""
    return total(
        [multiply(fmpq(j, k), multiply(value.terms[j], others[k - j])) for j in range(1, k + 1)]
    )


def exp(value: Value) -> Value:
    if type(value) is not Series:
        return _plain("exp", value)
    value = regular(value)
    terms = [exp(value.terms[0])]
    for k in range(1, len(value.terms)):
        terms.append(_chained(value, terms, k))
    return value.like(terms)


def log(value: Value) -> Value:
    if type(value) is not Series:
        return _plain("log", value)
    value = leading(value)
    if value.start:
        raise NotEvaluable("it has no power series there")
    return primitive(value, log(value.terms[0]), inverse(value))


def primitive(value: Series, first: Value, slope: Value) -> Series:
    """F(value), given F at its constant term, and F′(value) to one order less."""
    slopes = [coefficient(slope, value, k) for k in range(len(value.terms) - 1)]
    return value.like([first, *(_chained(value, slopes, k) for k in range(1, len(value.terms)))])


def sine_and_cosine(value: Value) -> tuple[Value, Value]:
    if type(value) is not Series:
        return _plain("sin", value), _plain("cos", value)
    value = regular(value)
    sines, cosines = ([part] for part in sine_and_cosine(value.terms[0]))
    for k in range(1, len(value.terms)):
        sine, cosine = _chained(value, cosines, k), negative(_chained(value, sines, k))
        sines.append(sine)
        cosines.append(cosine)
    return value.like(sines), value.like(cosines)


def polynomial(coefficients: Sequence[Value], at: Value) -> Value:
    return reduce(lambda so_far, c: add(multiply(so_far, at), c), reversed(coefficients))


def entry(value: Value, row: int, column: int) -> Value:
    return linear(lambda matrix: exact(matrices.as_matrix(matrix)[row, column]), value)


def cells(value: Value) -> list[Value]:
    """Its entries, row by row."""
    if type(value) is not Series:
        return entries(value)
    rows, columns = size_of(value)
    return [entry(value, row, column) for row in range(rows) for column in range(columns)]


def assembled(rows: int, columns: int, parts: Sequence[Value]) -> Value:
    return linear(lambda *found: grid(rows, columns, found), *parts)


def transposed(value: Value) -> Value:
    return linear(lambda matrix: matrices.as_matrix(matrix).transpose(), value)


def trace(value: Value) -> Value:
    return linear(lambda matrix: sum(matrices.diagonal_of(matrices.as_matrix(matrix))), value)


def determinant(value: Value) -> Value:
    """Of a series by Faddeev and LeVerrier's recurrence, which never divides."""
    if type(value) is not Series:
        return matrices.as_matrix(value).det()
    size = size_of(value)[0]
    identity = adjugate = collapsed(matrices.identity(size))
    for k in range(1, size + 1):
        product = multiply(value, adjugate)
        last = multiply(fmpq(-1, k), trace(product))
        adjugate = add(product, multiply(last, identity))
    return negative(last) if size % 2 else last
