"""Matrix arithmetic over exact and ball matrices alike. Scalars count as 1×1."""

from __future__ import annotations

from collections.abc import Sequence

from flint import acb, acb_mat, arb, arb_mat, fmpq, fmpq_mat

from derive.maths.numeric import functions
from derive.maths.numeric.values import (
    EXACT_BITS,
    Indeterminate,
    Matrix,
    NotEvaluable,
    Scalar,
    TooLarge,
    Undefined,
    Value,
    ball,
    complex_ball,
    entries,
    grid,
    integer,
    is_complex,
    is_matrix,
    real_parts,
)

LARGEST_EXACT_POWER = 16
LARGEST_POWER = 2**20
MOST_EXACT_ENTRIES = 100


def as_matrix(value: Value) -> Matrix:
    return value if is_matrix(value) else grid(1, 1, [value])


def manageable(matrix: Matrix) -> Matrix:
    """As balls, if exact arithmetic on it would be slow."""
    if type(matrix) is not fmpq_mat:
        return matrix
    large = matrix.nrows() * matrix.ncols() > MOST_EXACT_ENTRIES
    return ball(matrix) if large or matrix[0, 0].height_bits() > EXACT_BITS else matrix


def _alike(first: Value, second: Value) -> tuple[Value, Value]:
    if type(first) is type(second):
        return first, second
    if is_complex(first) or is_complex(second):
        return complex_ball(first), complex_ball(second)
    if type(first) in (arb, arb_mat) or type(second) in (arb, arb_mat):
        return ball(first), ball(second)
    return first, second


def add(first: Value, second: Value) -> Value:
    first, second = _alike(first, second)
    return first + second


def multiply(first: Value, second: Value) -> Value:
    first, second = _alike(first, second)
    return first * second


def diagonal_matrix(cells: Sequence[Scalar]) -> Matrix:
    size = range(len(cells))
    return grid(len(cells), len(cells), [cells[i] if i == j else 0 for i in size for j in size])


def identity(size: int) -> Matrix:
    return diagonal_matrix([1] * size)


def diagonal_of(matrix: Matrix) -> list[Scalar]:
    return [matrix[i, i] for i in range(matrix.nrows())]


def inverse(matrix: Matrix) -> Matrix:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        if type(matrix) is fmpq_mat or matrix.det() == 0:
            raise Undefined("it inverts a singular matrix") from None
        raise Indeterminate("a matrix is too close to singular") from None


def power(matrix: Matrix, exponent: Scalar) -> Matrix:
    whole = integer(exponent)
    if whole is None:
        return _fractional_power(matrix, exponent)
    if abs(whole) > LARGEST_POWER:
        raise TooLarge("a power of a matrix is too large")
    if abs(whole) > LARGEST_EXACT_POWER:
        matrix = ball(matrix)
    base = inverse(matrix) if whole < 0 else matrix
    return base if abs(whole) == 1 else base ** abs(whole)


def _fractional_power(matrix: Matrix, exponent: Scalar) -> Matrix:
    """The principal power, from certified eigenvectors."""
    if is_complex(matrix) or is_complex(exponent):
        raise NotEvaluable("it takes a root of a complex matrix")
    size = matrix.nrows()
    if all(matrix[i, j] == 0 for i in range(size) for j in range(size) if i != j):
        return diagonal_matrix([functions.power(cell, exponent) for cell in diagonal_of(matrix)])
    try:
        eigenvalues, vectors = acb_mat(ball(matrix)).eig(right=True)
        undo = vectors.inv()
    except (ValueError, ZeroDivisionError):
        raise Indeterminate("a matrix has eigenvalues too close to tell apart") from None
    scales = acb_mat(size, size)
    for position, eigenvalue in enumerate(eigenvalues):
        if functions.certain_sign(eigenvalue.real) <= 0:
            raise Undefined("it takes a root of a matrix that is not positive definite")
        scales[position, position] = eigenvalue ** acb(arb(exponent))
    return (vectors * scales * undo).real


def norm(value: Value) -> Scalar:
    if not is_matrix(value):
        return abs(value)
    return functions.power(sum(cell * cell for cell in real_parts(value)), fmpq(1, 2))


def blocks(parts: Sequence[Value], columns: int) -> Matrix:
    rows: list[list[Scalar]] = []
    for start in range(0, len(parts), columns):
        band = [as_matrix(part).tolist() for part in parts[start : start + columns]]
        rows += [[cell for piece in pieces for cell in piece] for pieces in zip(*band, strict=True)]
    return grid(len(rows), len(rows[0]), [cell for row in rows for cell in row])


def kronecker(left: Value, right: Value) -> Matrix:
    return blocks([multiply(cell, right) for cell in entries(left)], as_matrix(left).ncols())


def hadamard(left: Value, right: Value) -> Matrix:
    cells = [a * b for a, b in zip(entries(left), entries(right), strict=True)]
    return grid(as_matrix(left).nrows(), as_matrix(left).ncols(), cells)


def column(cells: Sequence[Scalar]) -> Matrix:
    return grid(len(cells), 1, cells)


def exponential(matrix: Matrix) -> Matrix:
    return (matrix if is_complex(matrix) else ball(matrix)).exp()
