"""Expressions that SymPy lacks."""

from __future__ import annotations

from functools import reduce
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


class DeterminantSign(sympy.Expr):
    is_commutative = True


class LogAbsDeterminant(sympy.Expr):
    is_commutative = True


class _Real(sympy.Function):
    is_real = True


class RealRoot(_Real):
    """The n-th root of x, which for an odd n has the sign of x."""


class LogAbsGamma(_Real):
    """ln |Γ(x)|, which unlike `loggamma` is real for negative x too."""


class GammaSign(_Real):
    """The sign of Γ(x)."""


class LogSize(_Real):
    """ln |x|, but 0 at 0, so that x^p is `SignPower(x, p)` exp(p `LogSize(x)`) for every x."""


class SignPower(_Real):
    """sign(x)^p. At 0 it is x^p, and has the slope of that."""


class LogAbs(sympy.Function):
    """ln |x|, which is −∞ at 0."""


class Shift(_Real):
    """What is taken from the exponents of a sum and added to its logarithm: x, or 0 if x is not
    finite. The sum does not depend on it, so it has no slope."""


class PlainExp(_Real):
    """An exponential that is in its final form, and that SymPy is not to take apart."""

    is_positive = True


class Softplus(_Real):
    """ln(1 + e^x)."""


class Sigmoid(_Real):
    """1 / (1 + e^-x)."""


class LogNormalCdf(_Real):
    """ln Φ(x)."""


class NormalQuantile(_Real):
    """Φ⁻¹(p)."""


class Cases(sympy.Expr):
    """As `Piecewise`, which SymPy would lift out of a sum, counter and all."""

    is_commutative = True
    is_real = True

    def __new__(cls, *cases: tuple[Expression, Expression]) -> Cases:
        return super().__new__(cls, *(sympy.Tuple(*case) for case in cases))


class Largest(sympy.Expr):
    """The arguments are the body and (index, low, high)."""

    is_commutative = True


class LargestEntry(sympy.Expr):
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


class Chosen(_SameShape):
    """The arguments are a matrix, the condition on which it is taken, and its stand-in's entry."""


class Reshaped(sympy.MatrixExpr):
    """The entries of the first argument, row by row, in so many rows and columns."""

    @property
    def shape(self) -> tuple[Expression, Expression]:
        return self.args[1], self.args[2]


class Kronecker(sympy.MatrixExpr):
    @property
    def shape(self) -> tuple[Expression, Expression]:
        (a, b), (c, d) = map(dimensions, self.args)
        return a * c, b * d


class Blocks(sympy.MatrixExpr):
    """Each argument is a `Tuple` of the matrices and scalars in one row of blocks."""

    @property
    def shape(self) -> tuple[Expression, Expression]:
        heights = (dimensions(row[0])[0] for row in self.args)
        return sympy.Add(*heights), sympy.Add(*(dimensions(part)[1] for part in self.args[0]))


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


def dimensions(expression: Expression) -> tuple[Expression, Expression]:
    rows, columns = expression.shape if is_matrix(expression) else (1, 1)
    return sympy.S(rows), sympy.S(columns)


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


BINDERS = (sympy.Sum, sympy.Product, MatrixSum, Largest)
FAMILIES = (sympy.Indexed, IndexedMatrix)


def in_our_terms(expression: Expression) -> Expression:
    """With our classes for those of SymPy that do not keep their parts as plain arguments."""

    def blocks(grid: Expression) -> Expression:
        return Blocks(*(sympy.Tuple(*row) for row in grid.tolist()))

    if not expression.has(sympy.BlockMatrix, sympy.KroneckerProduct, sympy.HadamardPower):
        return expression
    if isinstance(expression, sympy.BlockMatrix):
        return in_our_terms(blocks(expression.blocks))
    args = [in_our_terms(arg) for arg in expression.args]
    if isinstance(expression, sympy.HadamardPower):
        base, power = sympy.symbols("#base #power", real=True)
        return Entrywise(sympy.Lambda((base, power), base**power), *args)
    if isinstance(expression, sympy.KroneckerProduct):
        return reduce(Kronecker, args)
    return expression.func(*args)
