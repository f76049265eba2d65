"""Expressions that SymPy lacks."""

from __future__ import annotations

from typing import Any

import sympy
from sympy.core.symbol import Str

Expression = Any  # SymPy ships no usable type information


class Copysign(sympy.Function):
    """The magnitude of the first argument with the sign of the second, where 0 is positive."""

    is_real = True

    @classmethod
    def eval(cls, magnitude: Expression, sign: Expression) -> Expression | None:
        if sign.is_nonnegative:
            return sympy.Abs(magnitude)
        return -sympy.Abs(magnitude) if sign.is_negative else None


class LogDeterminant(sympy.Expr):
    """The logarithm of the determinant of its one argument."""

    is_commutative = True


class LogAbsGamma(sympy.Function):
    """ln |Γ(x)|, which unlike `loggamma` is real for negative x too."""

    is_real = True


class LogSumExp(sympy.Expr):
    """ln Σ exp(body); the arguments are the body and (index, low, high)."""

    is_commutative = True


class _SameShape(sympy.MatrixExpr):
    @property
    def shape(self) -> tuple[Expression, Expression]:
        return self.args[0].shape


class Cholesky(_SameShape):
    """The lower triangular L for which L Lᵀ is the argument."""


class Softmax(_SameShape):
    """Of a vector."""


class Entrywise(sympy.MatrixExpr):
    """A `Lambda` at each entry of the other arguments. A scalar among them meets every entry."""

    @property
    def shape(self) -> tuple[Expression, Expression]:
        return next(arg.shape for arg in self.args[1:] if is_matrix(arg))


class MatrixSum(_SameShape):
    """A sum of vectors or matrices; the arguments are the body and (index, low, high)."""


class IndexedMatrix(sympy.MatrixExpr):
    """One of a numbered family of vectors or matrices, such as the observation x_i."""

    def __new__(
        cls, name: Expression, indices: Expression, rows: Expression, columns: Expression
    ) -> IndexedMatrix:
        return super().__new__(cls, Str(str(name)), sympy.Tuple(*indices), rows, columns)

    @property
    def name(self) -> str:
        return str(self.args[0])

    @property
    def indices(self) -> tuple[Expression, ...]:
        return tuple(self.args[1])

    @property
    def shape(self) -> tuple[Expression, Expression]:
        return self.args[2], self.args[3]


def is_matrix(expression: Expression) -> bool:
    return bool(getattr(expression, "is_Matrix", False))


def axes(expression: Expression) -> tuple[Expression, ...]:
    """The sizes of the array that holds a value: none for a scalar, one for a row or column."""
    shape = expression.shape if is_matrix(expression) else ()
    return tuple(sympy.Integer(0) + size for size in shape if size != 1)


def name_of(symbol: Expression) -> str:
    """The name of a symbol, or of the family that an indexed one belongs to."""
    return str(symbol.base.name if isinstance(symbol, sympy.Indexed) else symbol.name)


def split_binder(expression: Expression) -> tuple[Expression, Expression]:
    """The body of a sum or product, and its outermost (index, low, high)."""
    body, *inner, outermost = expression.args
    return (expression.func(body, *inner) if inner else body), outermost


BINDERS = (sympy.Sum, sympy.Product, MatrixSum, LogSumExp)
FAMILIES = (sympy.Indexed, IndexedMatrix)
