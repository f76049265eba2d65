"""The remainder `a \\bmod n`: worked out for whole numbers, and otherwise an unknown number."""

from __future__ import annotations

from math import prod

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import objects

_LARGEST_EXPONENT = 64


def remainder(term: Term, modulus: Term, exact: bool = True) -> Term:
    divisor = _whole(modulus) if exact else None
    left_over = _whole(term, divisor) if divisor and divisor > 0 else None
    return objects.applied("mod", term, modulus) if left_over is None else build.number(left_over)


def _whole(term: Term, modulus: int | None = None) -> int | None:
    """Its value, if it is made of whole numbers. A negative power is an inverse in the modulus."""
    value: int | None = None
    if term.op is Op.NUMBER and term.data.denominator == 1:
        value = int(term.data)
    elif term.op in (Op.ADD, Op.MULTIPLY):
        parts = [part for each in term.args if (part := _whole(each, modulus)) is not None]
        if len(parts) == len(term.args):
            value = sum(parts) if term.op is Op.ADD else prod(parts)
    elif term.op is Op.POWER:
        value = _power(_whole(term.args[0], modulus), _whole(term.args[1]), modulus)
    return value % modulus if value is not None and modulus else value


def _power(base: int | None, exponent: int | None, modulus: int | None) -> int | None:
    if base is None or exponent is None:
        return None
    if modulus is None:
        small = 0 <= exponent <= _LARGEST_EXPONENT and base.bit_length() <= _LARGEST_EXPONENT
        return base**exponent if small else None
    try:
        return pow(base, exponent, modulus)
    except ValueError:  # it has no inverse
        return None
