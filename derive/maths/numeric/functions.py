"""The scalar functions, with their domains."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce

from flint import acb, arb, fmpq, fmpz

from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.numeric.values import (
    EXACT_BITS,
    Indeterminate,
    NotEvaluable,
    Scalar,
    TooLarge,
    Undefined,
    complex_ball,
    exact,
    integer,
    sign,
)

LARGEST_EXPONENT = 2**64
LARGEST_EXACT_FACTORIAL = 300


def certain_sign(value: Scalar) -> int:
    found = sign(value)
    if found is None:
        raise Indeterminate("a value is too close to 0 to tell its sign")
    return found


def reciprocal(value: Scalar) -> Scalar:
    if certain_sign(abs(value) if type(value) is acb else value) == 0:
        raise Undefined("it divides by 0")
    return 1 / value


def _moderate(value: Scalar) -> arb:
    number = arb(value)
    if abs(number) > LARGEST_EXPONENT:
        raise TooLarge("a number in it is too large")
    return number


def power(base: Scalar, exponent: Scalar) -> Scalar:
    whole = integer(exponent)
    if type(base) is acb or type(exponent) is acb:
        return _complex_power(complex_ball(base), exponent if whole is None else whole)
    if whole is not None:
        if whole < 0:
            base, whole = reciprocal(base), -whole
        if type(base) is fmpq and base.height_bits() * whole <= EXACT_BITS:
            return base**whole
        if sign(base) is None and whole:
            return arb(0, (abs(base).upper() ** _moderate(whole)).upper())
        return arb(base) ** _moderate(whole)
    side = certain_sign(base)
    if side == 0:
        return base if certain_sign(exponent) > 0 else reciprocal(base)
    if side < 0:
        if type(exponent) is arb and exponent.contains_integer():
            raise Indeterminate("an exponent may or may not be an integer")
        raise Undefined("it takes a root of a negative number")
    if type(exponent) is fmpq and exponent.q == 2:
        square = type(base) is fmpq and base.p.is_square() and base.q.is_square()
        root = fmpq(base.p.isqrt(), base.q.isqrt()) if square else arb(base).sqrt()
        return power(root, exponent * 2)
    return arb(base) ** _moderate(exponent)


def _complex_power(base: acb, exponent: Scalar) -> Scalar:
    """The principal value."""
    _moderate(abs(exponent))
    if type(exponent) is int:
        return (reciprocal(base) if exponent < 0 else base) ** abs(exponent)
    return base ** complex_ball(exponent)


def _log(value: Scalar) -> Scalar:
    if certain_sign(value) <= 0:
        raise Undefined("it takes the log of a number that is not positive")
    return arb(value).log()


def _off_poles(value: Scalar) -> arb:
    whole = integer(value)
    if whole is not None and whole <= 0:
        raise Undefined("the gamma function has a pole there")
    return _moderate(value)


def _gamma(value: Scalar) -> Scalar:
    whole = integer(value)
    if whole is not None and 0 < whole <= LARGEST_EXACT_FACTORIAL:
        return fmpq(fmpz.fac_ui(whole - 1))
    return _off_poles(value).gamma()


def _binomial(top: Scalar, bottom: Scalar) -> Scalar:
    chosen = integer(bottom)
    if chosen is not None and chosen <= LARGEST_EXACT_FACTORIAL:
        result = fmpq(chosen >= 0)
        for step in range(chosen):
            result = result * (top - step) / (step + 1)
        return result
    return _gamma(top + 1) * _moderate(bottom + 1).rgamma() * _moderate(top - bottom + 1).rgamma()


def _within_one(method: Callable[[arb], arb], ends: bool) -> Callable[[Scalar], Scalar]:
    def function(value: Scalar) -> Scalar:
        if abs(value) > 1 or (abs(value) == 1 and not ends):
            raise Undefined("an argument lies outside the range from -1 to 1")
        return method(arb(value))

    return function


def _floor(value: Scalar) -> Scalar:
    return fmpq(value.floor()) if type(value) is fmpq else _moderate(value).floor()


def _larger(first: Scalar, second: Scalar) -> Scalar:
    if first >= second:
        return first
    return second if second >= first else arb(first).max(arb(second))


def _of_ball(method: Callable[[arb], arb]) -> Callable[[Scalar], Scalar]:
    return lambda value: method(_moderate(value))


_FUNCTIONS: Mapping[str, Callable[..., Scalar]] = {
    **{name: _of_ball(getattr(arb, f.flint)) for name, f in FUNCTIONS.items() if f.flint},
    "log": _log,
    "abs": abs,
    "sign": lambda value: fmpq(certain_sign(value)),
    "floor": _floor,
    "ceiling": lambda value: -_floor(-value),
    "max": lambda *values: reduce(_larger, values),
    "min": lambda *values: -reduce(_larger, [-value for value in values]),
    "arcsin": _within_one(arb.asin, ends=True),
    "arccos": _within_one(arb.acos, ends=True),
    "arctan": lambda value: arb(value).atan(),
    "gamma": _gamma,
    "digamma": lambda value: _off_poles(value).digamma(),
    "trigamma": lambda value: acb(_off_poles(value)).polygamma(1).real,
    "beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    "factorial": lambda value: _gamma(value + 1),
    "binomial": _binomial,
    "erfinv": _within_one(arb.erfinv, ends=False),
    "normal_cdf": lambda value: (-_moderate(value) / arb(2).sqrt()).erfc() / 2,
    "kronecker_delta": lambda first, second=0: fmpq(certain_sign(first - second) == 0),
}
_OF_COMPLEX: Mapping[str, Callable[[acb], Scalar]] = {
    **{name: getattr(acb, f.flint) for name, f in FUNCTIONS.items() if f.flint},
    "log": acb.log,
    "abs": abs,
    "conjugate": acb.conjugate,
    "real_part": lambda z: z.real,
    "imaginary_part": lambda z: z.imag,
    "argument": acb.arg,
}


def apply(name: str, arguments: list[Scalar]) -> Scalar:
    if name in _FUNCTIONS and not any(type(argument) is acb for argument in arguments):
        return exact(_FUNCTIONS[name](*arguments))
    if name not in _OF_COMPLEX:
        raise NotEvaluable(f"{name} of a complex number is not evaluated")
    _moderate(abs(arguments[0]))
    return exact(_OF_COMPLEX[name](*map(complex_ball, arguments)))
