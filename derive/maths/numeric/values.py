"""The numbers that evaluation works with: exact rationals for as long as possible, then balls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from flint import acb, acb_mat, arb, arb_mat, ctx, fmpq, fmpq_mat

from derive.maths.algebra.terms import Term

PRECISION = 256
# A rational with more bits than this becomes a ball.
EXACT_BITS = 4096

Scalar = Any  # fmpq, arb or acb
Matrix = Any  # fmpq_mat, arb_mat or acb_mat
Value = Any  # either

_MATRICES = frozenset({fmpq_mat, arb_mat, acb_mat})
_P = ParamSpec("_P")
_R = TypeVar("_R")


class NoValue(Exception):
    """`term` is the smallest part that has no value."""

    term: Term | None = None


class Undefined(NoValue):
    """The point is certainly outside the term's domain."""


class NotEvaluable(NoValue):
    """No value could be computed. The message says why."""


class Indeterminate(NotEvaluable):
    """The balls are too wide at this point; another may do."""


class TooLarge(Indeterminate):
    """Even the value's exponent is too long to work with."""


def precise(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Run at our precision, and give other users of flint theirs back."""

    @wraps(function)
    def wrapper(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        before = ctx.prec
        ctx.prec = PRECISION
        try:
            return function(*args, **kwargs)
        finally:
            ctx.prec = before

    return wrapper


def is_matrix(value: Value) -> bool:
    return type(value) in _MATRICES


def is_complex(value: Value) -> bool:
    return type(value) is acb or type(value) is acb_mat


def complex_ball(value: Value) -> Value:
    if is_complex(value):
        return value
    return acb_mat(ball(value)) if is_matrix(value) else acb(arb(value))


def real_parts(value: Value) -> list[Scalar]:
    """The entries, with a complex one as its real and its imaginary part."""
    cells = entries(value)
    return (
        [part for cell in cells for part in (cell.real, cell.imag)] if is_complex(value) else cells
    )


def ball(value: Value) -> Value:
    if type(value) is fmpq:
        return arb(value)
    return arb_mat(value) if type(value) is fmpq_mat else value


def exact(value: Any) -> Value:
    """Plain numbers, and balls that are exactly an integer, as rationals."""
    if type(value) is int or type(value) is Fraction:
        return fmpq(value.numerator, value.denominator)
    if type(value) is acb and value.imag.is_zero():
        value = value.real
    if type(value) is arb and value.is_integer() and abs(value) < 2**64:
        return fmpq(value.unique_fmpz())
    return value


def integer(value: Value) -> int | None:
    if type(value) is not fmpq:
        value = exact(value)
    return int(value.p) if type(value) is fmpq and value.q == 1 else None


def sign(value: Scalar) -> int | None:
    """None if the ball does not tell."""
    if type(value) is acb:
        raise NotEvaluable("a complex number has no sign")
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if value == 0 else None


def entries(value: Value) -> list[Scalar]:
    return value.entries() if is_matrix(value) else [value]


def grid(rows: int, columns: int, cells: Sequence[Scalar]) -> Matrix:
    if any(type(cell) is acb for cell in cells):
        return acb_mat(rows, columns, [*map(complex_ball, cells)])
    kind = arb_mat if any(type(cell) is arb for cell in cells) else fmpq_mat
    return kind(rows, columns, list(cells))


def fingerprint(value: Value) -> Any:
    """Something to seed by, which is the same however the value was computed."""
    if type(value) is fmpq and value.height_bits() < 53:
        top, bottom = int(value.p), int(value.q)
        return top if bottom == 1 else top / bottom
    if type(value) is acb and not sign(value.imag):
        return fingerprint(value.real)
    if is_matrix(value) or type(value) is acb:
        return tuple(map(fingerprint, value.entries() if is_matrix(value) else real_parts(value)))
    if type(value) is float:
        return value
    rounded = float(arb(value)) if sign(value) else 0.0
    return int(rounded) if abs(rounded) < 2**52 and rounded.is_integer() else rounded


@precise
def show(value: Value) -> str:
    """Short text: `2`, `1/3`, `1.375` or `[[2, 1], [1, 1]]`, and otherwise six digits."""
    if is_matrix(value):
        rows = value.tolist() if value.ncols() > 1 and value.nrows() > 1 else None
        if rows is None:
            return f"[{', '.join(map(show, value.entries()))}]"
        return "[" + ", ".join(f"[{', '.join(map(show, row))}]" for row in rows) + "]"
    if type(value) is acb:
        real, imaginary = map(show, real_parts(value))
        if imaginary == "0":
            return real
        size = imaginary.lstrip("-")
        turned = "i" if size == "1" else f"({size})i" if "/" in size else f"{size}i"
        if real == "0":
            return "-" * (imaginary != size) + turned
        return f"{real} {'+' if imaginary == size else '-'} {turned}"
    number = arb(exact(value))
    if not number.is_finite():
        return {1: "∞", -1: "-∞"}.get(sign(number) or 0, "undefined")
    if number.contains(0):
        return "0"
    if 1e-12 < abs(number) < 1e12:
        middle = number.mid().fmpq()
        near = Fraction(int(middle.p), int(middle.q)).limit_denominator(10**12)
        if abs(number - exact(near)) < abs(number) * 2.0**-140:
            if near.denominator > 8 and 10**9 % near.denominator == 0:
                return f"{Decimal(near.numerator) / near.denominator:f}"
            if near.denominator < 1000:
                return str(near)
    return str(number.mid().str(6, radius=False))
