"""A value that may leave the range of floating point, as a modest factor times an exponential."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy.codegen.cfunctions import log1p
from sympy.codegen.numpy_nodes import logaddexp

from codegen import expressions as own
from codegen.expressions import Expression, split_binder
from codegen.facts import Facts
from codegen.lowering.cancellation import log_odds, without_cancellation

_LARGEST_MODEST_POWER = 16
_LARGEST_MODEST_BITS = 300
_LARGEST_EXPONENT = 700
_DIGITS = 70


@dataclass(frozen=True)
class Split:
    """`rest` × exp(`exponent`)."""

    rest: Expression = sympy.S.One
    exponent: Expression = sympy.S.Zero

    @staticmethod
    def product(factors: Iterable[Split]) -> Split:
        parts = list(factors)
        return Split(sympy.Mul(*(p.rest for p in parts)), sympy.Add(*(p.exponent for p in parts)))


class Magnitudes:
    def __init__(self, facts: Facts, differentiated: bool) -> None:
        self._facts = facts
        self._differentiated = differentiated
        self._done: dict[tuple[Expression, bool], Split | None] = {}

    def split(self, value: Expression, sums: bool = False) -> Split | None:
        """None for a value that is not steep. Splitting `sums` costs more, so is optional."""
        if (value, sums) not in self._done:
            self._done[value, sums] = self._split(value, sums)
        return self._done[value, sums]

    def factor(self, value: Expression) -> Split:
        return self.split(value) or self._whole(value)

    def _whole(self, value: Expression) -> Split:
        return self.split(value, sums=True) or Split(value)

    def is_positive_and_steep(self, total: Expression) -> bool:
        terms = (self._whole(term).rest for term in total.args)
        return self.split(total, sums=True) is not None and all(map(_is_positive, terms))

    def _split(self, value: Expression, sums: bool) -> Split | None:
        match value:
            case sympy.exp():
                return Split(exponent=value.args[0])
            case sympy.Determinant() if self._facts.is_definite(value.arg):
                return Split(exponent=own.LogDeterminant(value.arg))
            case sympy.Determinant() if own.axes(value.arg):
                return Split(own.DeterminantSign(value.arg), own.LogAbsDeterminant(value.arg))
            case sympy.gamma() | sympy.factorial() | sympy.binomial() | sympy.beta():
                return _through_log_gamma(value)
            case sympy.Rational() if value != 0:
                bits = abs(int(value.p).bit_length() - int(value.q).bit_length())
                if bits > _LARGEST_MODEST_BITS:
                    return Split(sympy.sign(value), sympy.log(abs(value).evalf(_DIGITS)))
            case sympy.Pow():
                return self._power(self.split(value.base, sums), *value.args)
            case sympy.Mul() if sums and (odds := log_odds(value)) is not None:
                return self.split(1 / (1 + sympy.exp(-odds)), sums)
            case sympy.Mul():
                parts = [self.split(factor, sums) for factor in value.args]
                pairs = zip(parts, value.args, strict=True)
                return Split.product(p or Split(f) for p, f in pairs) if any(parts) else None
            case sympy.Product() if not isinstance(value.function, own.SignPower):
                body, limits = split_binder(value)
                each = _power(self._whole(body), sympy.S.One)
                sign = sympy.S.One if each.rest == 1 else sympy.Product(each.rest, limits)
                return Split(sign, sympy.Sum(each.exponent, limits))
            case sympy.erfc() if sums:
                return Split(sympy.S(2), own.LogNormalCdf(-sympy.sqrt(2) * value.args[0]))
            case sympy.Add() if sums:
                better = without_cancellation(value)
                return self._total(value) if better is None else self.split(better, sums)
            case sympy.Sum() if sums:
                return self._sum(*split_binder(value))
        return None

    def _power(self, split: Split | None, base: Expression, power: Expression) -> Split | None:
        if not power.free_symbols and abs(power) <= _LARGEST_MODEST_POWER:
            return split and Split(split.rest**power, power * split.exponent)
        return None if base in (0, -1) else _power(split or Split(base), power)

    def _total(self, total: Expression) -> Split | None:
        if not any(self.split(term, sums=True) for term in total.args):
            return None
        terms = [self._whole(term) for term in total.args]
        if all(_is_positive(term.rest) for term in terms):
            logs = (term.exponent + log(term.rest) for term in terms)
            return Split(exponent=reduce(self._log_add_exp, logs))
        shift = own.Shift(sympy.Max(*map(_size, terms), evaluate=False))
        return Split(sympy.Add(*(_shifted(term, shift) for term in terms)), shift)

    def _sum(self, body: Expression, limits: Expression) -> Split | None:
        if (term := self.split(body, sums=True)) is None:
            return None
        shift = own.Shift(own.Largest(_size(term), limits))
        return Split(sympy.Sum(_shifted(term, shift), limits), shift)

    def _log_add_exp(self, first: Expression, second: Expression) -> Expression:
        if 0 not in (first, second):
            return logaddexp(first, second)
        power = first + second
        if self._differentiated:
            return own.Softplus(power)
        # Spelled out, ln(1 + e^z) and ln(1 + e^-z) share all their costly work.
        size = sympy.Abs(-power if power.could_extract_minus_sign() else power, evaluate=False)
        return sympy.Max(power, 0, evaluate=False) + log1p(exp(-size), evaluate=False)


def log(argument: Expression) -> Expression:
    return sympy.S.Zero if argument == 1 else sympy.log(argument, evaluate=False)


def exp(argument: Expression) -> Expression:
    return sympy.S.One if argument == 0 else sympy.exp(argument, evaluate=False)


def _is_positive(value: Expression) -> bool:
    if isinstance(value, sympy.Sum | sympy.Mul):
        return all(
            map(_is_positive, value.args[:1] if isinstance(value, sympy.Sum) else value.args)
        )
    return bool(value.is_positive)


def _power(base: Split, power: Expression) -> Split:
    if _is_positive(base.rest):
        return Split(exponent=power * (base.exponent + log(base.rest)))
    return Split(own.SignPower(base.rest, power), power * (base.exponent + own.LogSize(base.rest)))


def _size(term: Split) -> Expression:
    return term.exponent + (own.LogAbs(term.rest) if term.rest.free_symbols else 0)


def _shifted(term: Split, shift: Expression) -> Expression:
    """A factor that is 0 has no part in the shift, and its exponential must still be finite."""
    exponent = term.exponent - shift
    if term.rest.free_symbols:
        exponent = sympy.Min(exponent, _LARGEST_EXPONENT, evaluate=False)
    return term.rest * own.PlainExp(exponent)


def _through_log_gamma(call: Expression) -> Split:
    below: list[Expression]
    match call, call.args:
        case sympy.gamma(), (x,):
            above, below = [x], []
        case sympy.factorial(), (n,):
            above, below = [n + 1], []
        case sympy.binomial(), (n, k):
            above, below = [n + 1], [k + 1, n - k + 1]
        case _, (x, y):
            above, below = [x, y], [x + y]
    signs = (own.GammaSign(x) for x in above + below if not x.is_positive)
    size = sympy.Add(*map(own.LogAbsGamma, above)) - sympy.Add(*map(own.LogAbsGamma, below))
    return Split(sympy.Mul(*signs), size)
