"""Rewritings that keep a scalar formula from overflowing or cancelling in floating point.

All values are real, and no sign is taken for granted. The round trip checks each use of a rule.
"""

from __future__ import annotations

import sympy
from sympy.codegen.cfunctions import log1p

from codegen.expressions import (
    Expression,
    LogAbsGamma,
    LogDeterminant,
    NormalQuantile,
    PlainExp,
    Sigmoid,
)
from codegen.facts import Facts
from codegen.lowering.cancellation import one_plus_exp, without_cancellation
from codegen.lowering.magnitudes import Magnitudes, Split, exp, log


class Stabiliser:
    """A formula that is to be `differentiated` may not even divide by a sum that overflows."""

    def __init__(self, facts: Facts, differentiated: bool = False) -> None:
        self._magnitudes = Magnitudes(facts, differentiated)
        self._differentiated = differentiated

    def rewrite(self, expression: Expression) -> Expression | None:
        """A better form of the outermost operation, if there is one."""
        match expression:
            case sympy.log():
                return self._logarithm(expression.args[0])
            case sympy.loggamma():
                return LogAbsGamma(*expression.args)
            case sympy.factorial():
                return sympy.gamma(expression.args[0] + 1, evaluate=False)
            case sympy.erfinv():
                return _quantile(expression.args[0])
            case sympy.Add():
                return without_cancellation(expression)
            case sympy.Mul() | sympy.Pow():
                return self._product(sympy.Mul.make_args(expression))
            case sympy.binomial() | sympy.beta() | sympy.Determinant():
                split = self._magnitudes.split(expression)
                is_better = split and (split.rest == 1 or not expression.has(sympy.Determinant))
                return _joined(split) if split and is_better else None
        return None

    def _logarithm(self, argument: Expression) -> Expression | None:
        if isinstance(argument, sympy.Determinant):
            return LogDeterminant(argument.arg)
        if argument.is_Add:
            if (better := without_cancellation(argument)) is not None:
                return log(better)
            if sympy.S.One in argument.args and not self._magnitudes.is_positive_and_steep(
                argument
            ):
                return log1p(argument - 1, evaluate=False)
        split = self._magnitudes.split(argument, sums=True)
        if split is None:
            return None
        base, power = split.rest.as_base_exp()
        return split.exponent + (-log(base) if power == -1 else log(split.rest))

    def _product(self, factors: tuple[Expression, ...]) -> Expression | None:
        split = self._magnitudes.split
        steep = [factor for factor in factors if split(factor)]
        sums = [factor for factor in factors if factor not in steep and split(factor, sums=True)]
        sums = [factor for factor in sums if not factor.has(sympy.erfc, sympy.erf)]
        divisors = [factor for factor in sums if factor.as_base_exp()[1].is_negative]
        above = [own for own in sums if own not in divisors and not _is_mended(own)]
        if steep and len(sums) == 1 and divisors and divisors[0].base.is_Add:
            return self._divided_through(factors, steep, divisors[0])
        if divisors and (steep or above):
            return self._in_logarithms(factors, steep + sums)
        if len(steep) > 1 or any(map(_has_steep_base, steep)):
            return self._in_logarithms(factors, steep)
        if divisors and self._differentiated:
            return sympy.Mul(*(self._smooth(own) if own in divisors else own for own in factors))
        return None

    def _in_logarithms(
        self, factors: tuple[Expression, ...], steep: list[Expression]
    ) -> Expression:
        splits = (self._magnitudes.factor(own) if own in steep else Split(own) for own in factors)
        return _joined(Split.product(splits))

    def _divided_through(
        self, factors: tuple[Expression, ...], steep: list[Expression], divisor: Expression
    ) -> Expression:
        """e^a / (e^b + e^c) would be ∞/∞ where 1 / (e^(b-a) + e^(c-a)) is not."""
        others = (own for own in factors if own is not divisor)
        top = Split.product(self._magnitudes.factor(f) if f in steep else Split(f) for f in others)
        terms = (self._magnitudes.split(term) or Split(term) for term in divisor.base.args)
        shift = top.exponent / divisor.exp
        shifted = (term.rest * exp(term.exponent + shift) for term in terms)
        return top.rest * sympy.Add(*shifted) ** divisor.exp

    def _smooth(self, divisor: Expression) -> Expression:
        if (power := one_plus_exp(divisor.base)) is not None:
            return Sigmoid(-power) ** -divisor.exp
        return _joined(self._magnitudes.factor(divisor))


def _joined(split: Split) -> Expression:
    return split.rest * (1 if split.exponent == 0 else PlainExp(split.exponent))


def _is_mended(factor: Expression) -> bool:
    base = factor.as_base_exp()[0]
    return bool(base.is_Add) and without_cancellation(base) is not None


def _has_steep_base(factor: Expression) -> bool:
    """Such as the root of a determinant, which may be in range where the determinant is not."""
    steep = sympy.exp, sympy.Determinant, sympy.Product, sympy.gamma, sympy.factorial
    inside = sympy.Mul.make_args(factor.base) if factor.is_Pow else ()
    return any(isinstance(own, steep) or (own.is_Pow and own.exp.free_symbols) for own in inside)


def _quantile(argument: Expression) -> Expression | None:
    """erfinv(2p − 1) has lost the digits of a small p before it starts."""
    constant, rest = argument.as_coeff_Add()
    if abs(constant) != 1:
        return None
    return -constant * NormalQuantile(-constant * rest / 2) / sympy.sqrt(2)
