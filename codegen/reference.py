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

from codegen import expressions as own
from codegen.errors import CodegenError
from codegen.expressions import BINDERS, FAMILIES, Expression, is_matrix, name_of, split_binder
from codegen.facts import Facts
from codegen.inputs import Input, Values, draws, inputs_of, size_value

DIGITS = 60
_MOST_BITS = 10_000
_MOST_DRAWS = 400
_MOST_TERMS = 20_000

Counters = tuple[tuple[Expression, Any], ...]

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


def _root(x: Any, n: Any) -> Any:
    return -((-x) ** (1 / n)) if x < 0 and n % 2 == 1 else x ** (1 / n)


def _rows(value: Any) -> list[list[Any]]:
    return value.tolist() if isinstance(value, mp.matrix) else [[value]]


def _reshaped(value: Any, rows: Any, columns: Any) -> Any:
    entries, width = [entry for row in _rows(value) for entry in row], int(columns)
    return mp.matrix([entries[row * width : (row + 1) * width] for row in range(int(rows))])


def _kronecker(left: Any, right: Any) -> Any:
    pairs = product(_rows(left), _rows(right))
    return mp.matrix([[a * b for a, b in product(*pair)] for pair in pairs])


def _blocks(*rows: Any) -> Any:
    lines = (line for blocks in rows for line in zip(*map(_rows, blocks), strict=True))
    return mp.matrix([[entry for piece in line for entry in piece] for line in lines])


def _is_pole(x: Any) -> bool:
    return bool(mp.isint(x) and x <= 0)


_SAME_NAME = (
    *("exp", "log", "sign", "floor", "erf", "erfc", "erfinv", "gamma", "loggamma", "beta"),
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
    sympy.polygamma: lambda order, x: mp.psi(int(order), x),
    sympy.Tuple: lambda *parts: parts,
    own.Copysign: lambda size, sign: abs(size) if sign >= 0 else -abs(size),
    own.RealRoot: _root,
    own.LogAbsGamma: lambda x: mp.inf if _is_pole(x) else mp.re(mp.loggamma(x)),
    own.GammaSign: lambda x: mp.one if _is_pole(x) else mp.sign(mp.gamma(x)),
    own.LogSize: lambda x: mp.log(abs(x) or 1),
    own.SignPower: lambda x, power: mp.sign(x) ** power,
    own.LogAbs: lambda x: mp.log(abs(x)),
    own.Shift: lambda x: x if mp.isfinite(x) else mp.zero,
    own.Softplus: lambda x: mp.log1p(mp.exp(x)),
    own.Sigmoid: lambda x: 1 / (1 + mp.exp(-x)),
    own.LogNormalCdf: lambda x: mp.log(mp.ncdf(x)),
    own.NormalQuantile: lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    own.DeterminantSign: lambda matrix: mp.sign(_determinant(matrix)),
    own.LogAbsDeterminant: lambda matrix: mp.log(abs(_determinant(matrix))),
    own.LargestEntry: max,
    own.Reshaped: _reshaped,
    own.Kronecker: _kronecker,
    own.Blocks: _blocks,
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
    own.Cholesky: mp.cholesky,
    own.Softmax: lambda scores: scores.apply(mp.exp) / mp.fsum(scores.apply(mp.exp)),
}


class _Evaluation:
    def __init__(self, inputs: Sequence[Input], values: Values) -> None:
        self.starts = {each.name: [size_value(s, values) for s in each.starts] for each in inputs}
        self.values = values
        self.terms = 0
        self.known: dict[Any, Any] = {}

    def entries(self, expression: Expression, counters: Counters = ()) -> list[Any] | None:
        try:
            value = self.value(expression, counters)
        except CodegenError:
            raise
        except (ArithmeticError, ValueError, IndexError):
            return None
        entries = list(value) if is_matrix(expression) else [mp.mpf(value)]
        return entries if all(map(mp.isfinite, entries)) else None

    def value(self, part: Expression, counters: Counters = ()) -> Any:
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

    def _value(self, part: Expression, counters: Counters) -> Any:
        if isinstance(part, BINDERS):
            return self._reduction(part, counters)
        if isinstance(part, own.Entrywise):
            return self._by_entry(part, counters)
        if part in (bound := dict(counters)):
            return mp.mpf(bound[part])
        if isinstance(part, (sympy.Symbol, sympy.MatrixSymbol, *FAMILIES)):
            return self._input(part, counters)
        if isinstance(part, sympy.MatrixBase):
            return mp.matrix([[self.value(cell, counters) for cell in r] for r in part.tolist()])
        if isinstance(part, sympy.logic.boolalg.BooleanAtom):
            return bool(part)
        if part in (sympy.oo, -sympy.oo):
            return mp.mpf(float(part))
        if part.is_Atom:
            return mp.convert(part.evalf(mp.dps + 5)) if part.is_extended_real else mp.nan
        if isinstance(part, sympy.Piecewise | own.Cases):
            holding = (value for value, case in part.args if self.value(case, counters))
            return self.value(next(holding, sympy.nan), counters)
        if isinstance(part, own.Chosen):
            matrix, case, otherwise = part.args
            if self.value(case, counters):
                return self.value(matrix, counters)
            return self.value(sympy.OneMatrix(*part.shape), counters) * self.value(otherwise)
        if type(part) not in _MEANINGS:
            raise CodegenError(f"{type(part).__name__} cannot be evaluated for comparison")
        return _MEANINGS[type(part)](*(self.value(arg, counters) for arg in part.args))

    def _reduction(self, part: Expression, counters: Counters) -> Any:
        body, (index, *ends) = split_binder(part)
        low, high = (int(self.value(end, counters)) for end in ends)
        self.terms += max(high - low + 1, 0)
        if self.terms > _MOST_TERMS:
            raise CodegenError(f"checking it would take more than {_MOST_TERMS:,} terms")
        terms = [self.value(body, (*counters, (index, n))) for n in range(low, high + 1)]
        if not terms and not counters:
            raise ArithmeticError("an empty range")
        if isinstance(part, own.Largest):
            return max(terms, default=-mp.inf)
        if not terms:
            nothing = sympy.ZeroMatrix(*part.shape) if is_matrix(part) else sympy.S.Zero
            return mp.one if isinstance(part, sympy.Product) else self.value(nothing)
        return reduce(operator.mul if isinstance(part, sympy.Product) else operator.add, terms)

    def _by_entry(self, part: Expression, counters: Counters) -> Any:
        function, *operands = part.args
        values = [self.value(each, counters) for each in operands]
        result = next(value for value in values if isinstance(value, mp.matrix)).copy()
        for place in product(range(result.rows), range(result.cols)):
            entries = (value[place] if isinstance(value, mp.matrix) else value for value in values)
            given = zip(function.variables, entries, strict=True)
            result[place] = self.value(function.expr, (*counters, *given))
        return result

    def _input(self, symbol: Expression, counters: Counters) -> Any:
        array = self.values[name_of(symbol)]
        if isinstance(symbol, FAMILIES):
            for index, start in zip(symbol.indices, self.starts[name_of(symbol)], strict=True):
                if (place := int(self.value(index, counters)) - start) < 0:
                    raise IndexError(place)
                array = array[place, ...]
        if not is_matrix(symbol):
            return mp.mpf(array.item())
        return mp.matrix(array.reshape([int(self.value(size)) for size in symbol.shape]).tolist())


def evaluate(
    expression: Expression, inputs: Sequence[Input], values: Values, counters: Counters = ()
) -> list[Any] | None:
    """The entries of the value, row by row, or None where it is not real and finite."""
    return _Evaluation(inputs, values).entries(expression, counters)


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
