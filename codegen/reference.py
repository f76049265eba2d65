"""Evaluation of a SymPy expression just as it is written, in high precision."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import mpmath
import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    BINDERS,
    FAMILIES,
    Cholesky,
    Copysign,
    Entrywise,
    Expression,
    LogAbsGamma,
    Softmax,
    is_matrix,
    name_of,
    split_binder,
)
from codegen.facts import Facts
from codegen.inputs import Input, Values, draws, inputs_of, size_value

DIGITS = 60
_MOST_BITS = 10_000
_MOST_DRAWS = 400
_MOST_TERMS = 20_000

mp = mpmath.mp.clone()
mp.dps = DIGITS


def _entrywise_product(left: Any, right: Any) -> Any:
    pairs = zip(left.tolist(), right.tolist(), strict=True)
    return mp.matrix([list(map(operator.mul, *rows)) for rows in pairs])


def _diagonal(matrix: Any) -> list[Any]:
    return [matrix[place, place] for place in range(matrix.rows)]


def _determinant(matrix: Any) -> Any:
    """Exactly 0 for a matrix that only rounding keeps from being singular."""
    value = mp.det(matrix)
    return value if value and mp.cond(matrix) < mp.eps**-0.5 else mp.zero


def _power(matrix: Any, power: Any = -1) -> Any:
    if power < 0 and not _determinant(matrix):
        raise ZeroDivisionError("a singular matrix")
    return matrix ** int(power)


_SAME_NAME = (
    *("exp", "log", "sign", "floor", "erf", "erfc", "gamma", "loggamma", "beta"),
    *("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "factorial", "binomial"),
    *("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh"),
)
_MEANINGS: dict[Any, Callable[..., Any]] = {
    **{getattr(sympy, name): getattr(mp, name) for name in _SAME_NAME},
    **dict.fromkeys((sympy.Add, sympy.MatAdd), lambda *terms: reduce(operator.add, terms)),
    **dict.fromkeys((sympy.Mul, sympy.MatMul), lambda *factors: reduce(operator.mul, factors)),
    sympy.Pow: operator.pow,
    sympy.Abs: abs,
    sympy.ceiling: mp.ceil,
    sympy.Max: max,
    sympy.Min: min,
    sympy.And: lambda *conditions: all(conditions),
    sympy.Or: lambda *conditions: any(conditions),
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.KroneckerDelta: lambda i, j, *_: mp.mpf(i == j),
    Copysign: lambda size, sign: abs(size) if sign >= 0 else -abs(size),
    LogAbsGamma: lambda x: mp.inf if mp.isint(x) and x <= 0 else mp.re(mp.loggamma(x)),
    sympy.MatPow: _power,
    sympy.Inverse: _power,
    sympy.Transpose: lambda matrix: matrix.T,
    sympy.Trace: lambda matrix: mp.fsum(_diagonal(matrix)),
    sympy.Determinant: _determinant,
    sympy.Identity: lambda size: mp.eye(int(size)),
    sympy.ZeroMatrix: lambda rows, columns: mp.zeros(int(rows), int(columns)),
    sympy.OneMatrix: lambda rows, columns: mp.ones(int(rows), int(columns)),
    sympy.HadamardProduct: lambda *factors: reduce(_entrywise_product, factors),
    sympy.DiagMatrix: lambda vector: mp.diag(list(vector)),
    sympy.DiagonalOf: lambda matrix: mp.matrix(_diagonal(matrix)),
    MatrixElement: lambda matrix, row, column: matrix[int(row), int(column)],
    Cholesky: mp.cholesky,
    Softmax: lambda scores: scores.apply(mp.exp) / mp.fsum(scores.apply(mp.exp)),
}


class _Evaluation:
    def __init__(self, inputs: Sequence[Input], values: Values) -> None:
        self.starts = {own.name: [size_value(s, values) for s in own.starts] for own in inputs}
        self.values = values
        self.terms = 0
        self.known: dict[Any, Any] = {}

    def entries(self, expression: Expression) -> list[Any] | None:
        try:
            value = self.value(expression)
        except CodegenError:
            raise
        except (ArithmeticError, ValueError, IndexError):
            return None
        entries = list(value) if is_matrix(expression) else [mp.mpf(value)]
        return entries if all(map(mp.isfinite, entries)) else None

    def value(self, part: Expression, counters: tuple[tuple[Expression, int], ...] = ()) -> Any:
        key = (part, counters)
        if key not in self.known:
            self.known[key] = self._value(part, counters)
        value = self.known[key]
        if isinstance(value, mp.mpc):
            raise ArithmeticError("not a real number")
        # A tower of powers would otherwise take for ever.
        if isinstance(value, mp.mpf) and mp.isfinite(value) and mp.mag(value) > _MOST_BITS:
            raise OverflowError("far outside the range of floats")
        return value

    def _value(self, part: Expression, counters: tuple[tuple[Expression, int], ...]) -> Any:
        if isinstance(part, BINDERS):
            return self._reduction(part, counters)
        if isinstance(part, Entrywise):
            return self._by_entry(part, counters)
        if part in (bound := dict(counters)):
            return mp.mpf(bound[part])
        if isinstance(part, (sympy.Symbol, sympy.MatrixSymbol, *FAMILIES)):
            return self._input(part, counters)
        if isinstance(part, sympy.MatrixBase):
            return mp.matrix([[self.value(cell, counters) for cell in r] for r in part.tolist()])
        if isinstance(part, sympy.logic.boolalg.BooleanAtom):
            return bool(part)
        if part.is_Atom:
            return mp.convert(part.evalf(DIGITS + 5)) if part.is_extended_real else mp.nan
        if isinstance(part, sympy.Piecewise):
            holding = (value for value, case in part.args if self.value(case, counters))
            return self.value(next(holding, sympy.nan), counters)
        if type(part) not in _MEANINGS:
            raise CodegenError(f"{type(part).__name__} cannot be evaluated for comparison")
        return _MEANINGS[type(part)](*(self.value(arg, counters) for arg in part.args))

    def _reduction(self, part: Expression, counters: tuple[tuple[Expression, int], ...]) -> Any:
        body, (index, *ends) = split_binder(part)
        low, high = (int(self.value(end, counters)) for end in ends)
        self.terms += high - low + 1
        if self.terms > _MOST_TERMS:
            raise CodegenError(f"checking it would take more than {_MOST_TERMS:,} terms")
        terms = [self.value(body, (*counters, (index, n))) for n in range(low, high + 1)]
        if not terms:
            raise ArithmeticError("an empty range")
        return reduce(operator.mul if isinstance(part, sympy.Product) else operator.add, terms)

    def _by_entry(self, part: Expression, counters: tuple[tuple[Expression, int], ...]) -> Any:
        function, *operands = part.args
        values = [self.value(each, counters) for each in operands]
        result = next(value for value in values if isinstance(value, mp.matrix)).copy()
        for place in product(range(result.rows), range(result.cols)):
            entries = (value[place] if isinstance(value, mp.matrix) else value for value in values)
            given = zip(function.variables, entries, strict=True)
            result[place] = self.value(function.expr, (*counters, *given))
        return result

    def _input(self, symbol: Expression, counters: tuple[tuple[Expression, int], ...]) -> Any:
        array = self.values[name_of(symbol)]
        if isinstance(symbol, FAMILIES):
            for index, start in zip(symbol.indices, self.starts[name_of(symbol)], strict=True):
                array = array[int(self.value(index, counters)) - start]
        if not is_matrix(symbol):
            return mp.mpf(float(array))
        return mp.matrix(array.reshape([int(self.value(size)) for size in symbol.shape]).tolist())


def evaluate(expression: Expression, inputs: Sequence[Input], values: Values) -> list[Any] | None:
    """The entries of the value, row by row, or None where it is not real and finite."""
    return _Evaluation(inputs, values).entries(expression)


def samples(expression: Expression, facts: Facts, count: int) -> list[tuple[Values, list[Any]]]:
    """Up to `count` points at which the expression is defined, each with its value."""
    inputs, found, terms = inputs_of(expression), [], 0
    for values in draws(inputs, facts, _MOST_DRAWS if inputs else 1):
        evaluation = _Evaluation(inputs, values)
        if (entries := evaluation.entries(expression)) is not None:
            found.append((values, entries))
        terms += evaluation.terms
        if len(found) == count or terms > _MOST_TERMS:
            break
    if not found:
        raise CodegenError("it has no finite real value at any of the points tried")
    return found
