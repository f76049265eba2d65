"""Rewritings that keep a scalar formula from overflowing or cancelling in floating point.

All values are real. The round trip checks each use of a rule.
"""

from __future__ import annotations

from functools import reduce

import sympy
from sympy.codegen.cfunctions import expm1, log1p
from sympy.codegen.numpy_nodes import logaddexp

from codegen.expressions import Expression, LogAbsGamma, LogDeterminant, LogSumExp, split_binder
from codegen.facts import Facts

_GAMMAS = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta)


class Stabiliser:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def rewrite(self, expression: Expression) -> Expression | None:
        """A better form of the outermost operation, if there is one."""
        match expression:
            case sympy.log():
                return self._logarithm(expression.args[0])
            case sympy.loggamma():
                return LogAbsGamma(*expression.args)
            case sympy.Add():
                return _without_cancellation(expression)
            case sympy.Mul():
                return self._product(expression)
            case sympy.Determinant() | sympy.Pow() if expression.has(sympy.exp, sympy.Determinant):
                exponent = self._exponent(expression)
                return None if exponent is None else _exp(exponent)
        return _through_log_gamma(expression) if isinstance(expression, _GAMMAS) else None

    def _exponent(self, factor: Expression) -> Expression | None:
        """The logarithm of a factor that is best computed from its logarithm."""
        if isinstance(factor, sympy.exp):
            return factor.args[0]
        if isinstance(factor, sympy.Determinant) and self.facts.is_definite(factor.arg):
            return LogDeterminant(factor.arg)
        if isinstance(factor, _GAMMAS):
            return self._exponent(_through_log_gamma(factor))
        if factor.is_Pow and (inner := self._exponent(factor.base)) is not None:
            return factor.exp * inner
        if factor.is_Pow and factor.base.is_number and _is_open_power(factor):
            return factor.exp * sympy.log(factor.base)
        if factor.is_Pow and factor.base.is_Mul and self._is_steep(factor.base):
            return factor.exp * _log(factor.base)
        return None

    def _is_positive(self, expression: Expression) -> bool:
        if isinstance(expression, sympy.exp) or expression.is_positive:
            return True
        if expression.is_Add or expression.is_Mul:
            return all(map(self._is_positive, expression.args))
        if isinstance(expression, sympy.Pow | sympy.Sum | sympy.Product):
            return self._is_positive(expression.args[0])
        return self._exponent(expression) is not None

    def _is_steep(self, expression: Expression) -> bool:
        """Whether it is positive, and may overflow or underflow where its logarithm does not."""
        steep = expression.has(sympy.exp, sympy.Determinant, sympy.Product, *_GAMMAS)
        steep = steep or any(map(_is_open_power, expression.atoms(sympy.Pow)))
        return steep and self._is_positive(expression)

    def _logarithm(self, argument: Expression) -> Expression | None:
        if (exponent := self._exponent(argument)) is not None:
            return exponent
        if isinstance(argument, sympy.Determinant):
            return LogDeterminant(argument.arg)
        if argument.is_Mul:
            steep, rest = sympy.sift(argument.args, self._is_steep, binary=True)
            return sympy.Add(*map(_log, [*steep, sympy.Mul(*rest)])) if steep else None
        if self._is_steep(argument):
            return self._steep_logarithm(argument)
        if not argument.is_Add:
            return None
        if (better := _without_cancellation(argument)) is not None:
            return _log(better)
        return log1p(argument - 1, evaluate=False) if sympy.S.One in argument.args else None

    def _steep_logarithm(self, argument: Expression) -> Expression | None:
        match argument:
            case sympy.Pow():
                return argument.exp * _log(argument.base)
            case sympy.Product():
                return sympy.Sum(_log(argument.function), *argument.limits)
            case sympy.Sum():
                body, limits = split_binder(argument)
                return LogSumExp(_log(body), limits)
            case sympy.Add():
                return reduce(_log_add_exp, map(self._log_of_term, argument.args))
        return None

    def _log_of_term(self, term: Expression) -> Expression:
        exponent = self._exponent(term)
        return _log(term) if exponent is None else exponent

    def _is_steep_sum(self, factor: Expression) -> bool:
        base = factor.as_base_exp()[0]
        return bool(base.is_Add) and self._is_steep(_without_cancellation(base) or base)

    def _product(self, product: Expression) -> Expression | None:
        exponents = [self._exponent(factor) for factor in product.args]
        known = [exponent for exponent in exponents if exponent is not None]
        if not known:
            return None
        exponent = sympy.Add(*known)
        rest = [factor for factor, own in zip(product.args, exponents, strict=True) if own is None]
        sums, plain = sympy.sift(rest, self._is_steep_sum, binary=True)
        if len(sums) > 1:
            logs = (power * _log(base) for base, power in (own.as_base_exp() for own in sums))
            return sympy.Mul(*plain) * _exp(exponent + sympy.Add(*logs))
        for factor in rest:
            base, power = factor.as_base_exp()
            if not (power.is_negative and base.has(sympy.exp)):
                continue
            others = sympy.Mul(*(other for other in rest if other is not factor))
            # e^a / (e^b + e^c) would be ∞/∞ where 1 / (e^(b-a) + e^(c-a)) is not.
            if base.is_Add:
                shift = sympy.exp(exponent / power)
                terms = (sympy.powsimp(term * shift, combine="exp") for term in base.args)
                return others * sympy.Add(*terms) ** power
            if isinstance(base, sympy.Sum) and self._is_positive(base):
                return others * _exp(exponent + power * _log(base))
        return sympy.Mul(*rest) * _exp(exponent) if len(known) > 1 else None


def _is_open_power(power: Expression) -> bool:
    """Such as (2π)^d, whose exponent may turn out to be large."""
    return bool(power.base.is_positive and power.exp.free_symbols)


def _log(argument: Expression) -> Expression:
    return sympy.S.Zero if argument == 1 else sympy.log(argument, evaluate=False)


def _exp(argument: Expression) -> Expression:
    return sympy.exp(argument, evaluate=False)


def _log_add_exp(first: Expression, second: Expression) -> Expression:
    if 0 not in (first, second):
        return logaddexp(first, second)
    # Spelled out, ln(1 + e^z) and ln(1 + e^-z) share all their costly work.
    power = first + second
    size = sympy.Abs(-power if power.could_extract_minus_sign() else power, evaluate=False)
    return sympy.Max(power, 0, evaluate=False) + log1p(_exp(-size), evaluate=False)


def _without_cancellation(total: Expression) -> Expression | None:
    """e^z - 1, 1 ± erf z and 1 - 1/(1 + e^z), each times any number."""
    constant, rest = total.as_coeff_Add()
    if constant == 0:
        return None
    for term in sympy.Add.make_args(rest):
        factor, core = term.as_coeff_Mul()
        if isinstance(core, sympy.exp) and factor == -constant:
            better = factor * expm1(core.args[0], evaluate=False)
        elif isinstance(core, sympy.erf) and abs(factor) == abs(constant):
            better = constant * sympy.erfc(-factor / constant * core.args[0], evaluate=False)
        elif factor == -constant and core.is_Pow and core.exp == -1 and _is_one_plus_exp(core.base):
            better = constant / (1 + 1 / (core.base - 1))
        else:
            continue
        return rest - term + better
    return None


def _is_one_plus_exp(expression: Expression) -> bool:
    return isinstance(expression - 1, sympy.exp)


def _through_log_gamma(call: Expression) -> Expression:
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
    size = _exp(sympy.Add(*map(LogAbsGamma, above)) - sympy.Add(*map(LogAbsGamma, below)))
    return sympy.Mul(*map(_sign_of_gamma, above + below)) * size


def _sign_of_gamma(x: Expression) -> Expression:
    return sympy.Piecewise((1, x > 0), (sympy.sign(sympy.sin(sympy.pi * x)), True))
