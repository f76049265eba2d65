"""Matrices that have given traits exactly."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive.maths.algebra.assumptions import Trait
from derive.maths.numeric import matrices
from derive.maths.numeric.values import Matrix, Scalar, Undefined, grid

# Gives the entry with this tag, within these traits.
Source = Callable[[Any, frozenset[Trait]], Scalar]

_FREE: frozenset[Trait] = frozenset()
_POSITIVE = frozenset({Trait.POSITIVE})
_NONZERO = frozenset({Trait.NONZERO})


def structured(traits: frozenset[Trait], shape: tuple[int, int], source: Source) -> Matrix:
    rows, columns = shape
    if Trait.ORTHONORMAL in traits:
        return _orthonormal(rows, columns, source, Trait.SYMMETRIC in traits)
    if rows != columns:
        return _general(rows, columns, source, traits)
    if Trait.SINGULAR in traits and Trait.IDEMPOTENT not in traits:
        return _singular(structured(traits - {Trait.SINGULAR}, shape, source))
    if Trait.DIAGONAL in traits:
        if Trait.IDEMPOTENT in traits:
            traits |= {Trait.BINARY}
        elif Trait.INVERTIBLE in traits:
            traits |= _POSITIVE if Trait.POSITIVE_DEFINITE in traits else _NONZERO
        return matrices.diagonal_matrix([source(i, traits) for i in range(rows)])
    if Trait.IDEMPOTENT in traits:
        return _projection(rows, source, Trait.SYMMETRIC in traits)
    if Trait.POSITIVE_DEFINITE in traits:
        return _positive_definite(rows, source)
    if Trait.SYMMETRIC in traits:
        matrix = _general(rows, rows, lambda at, wanted: source(sorted(at), wanted), traits)
    else:
        matrix = _general(rows, rows, source, traits)
    if Trait.INVERTIBLE in traits and matrix.det() == 0:
        raise Undefined("a matrix that should be invertible is singular")
    return matrix


def _singular(matrix: Matrix) -> Matrix:
    """What is left after eliminating with the first pivot, which keeps a symmetry or a diagonal."""
    if matrix[0, 0] == 0:
        raise Undefined("the matrix has no first pivot")
    span = range(matrix.nrows())
    cells = [matrix[i, j] - matrix[i, 0] * matrix[0, j] / matrix[0, 0] for i in span for j in span]
    return grid(len(span), len(span), cells)


def _general(rows: int, columns: int, source: Source, traits: frozenset[Trait] = _FREE) -> Matrix:
    cells = [source((i, j), traits) for i in range(rows) for j in range(columns)]
    return grid(rows, columns, cells)


def _tagged(source: Source, tag: Any) -> Source:
    return lambda at, wanted: source((tag, at), wanted)


def _positive_definite(size: int, source: Source) -> Matrix:
    """L D Lᵀ, with ones on the diagonal of L."""
    span = range(size)
    lower = grid(
        size, size, [source((i, j), _FREE) if j < i else int(i == j) for i in span for j in span]
    )
    scales = matrices.diagonal_matrix([source(i, _POSITIVE) for i in span])
    return matrices.multiply(matrices.multiply(lower, scales), lower.transpose())


def _projection(size: int, source: Source, symmetric: bool) -> Matrix:
    rank = max(1, size - 1 - (source("rank", frozenset({Trait.BINARY})) == 1))
    basis = matrices.manageable(_general(size, rank, source))
    along = basis if symmetric else _general(size, rank, _tagged(source, "along"))
    across = matrices.manageable(along).transpose()
    return basis * matrices.inverse(across * basis) * across


def _orthonormal(rows: int, columns: int, source: Source, symmetric: bool) -> Matrix:
    """The first columns of a product of reflections, whose number decides the determinant."""
    if rows == 1 < columns:
        return _orthonormal(columns, 1, source, symmetric).transpose()
    if rows < columns:
        raise Undefined("a matrix has too many columns for them to be orthonormal")
    count = 1 if symmetric else columns + (source("count", frozenset({Trait.BINARY})) == 1)
    result = grid(rows, columns, [int(i == j) for i in range(rows) for j in range(columns)])
    result = matrices.manageable(result)
    for turn in range(count):
        normal = _general(rows, 1, _tagged(source, turn), _NONZERO)
        shadow = matrices.multiply(normal.transpose(), result)
        mirror = normal * (-2 / (normal.transpose() * normal)[0, 0])
        result = matrices.add(result, matrices.multiply(mirror, shadow))
    return result
