"""Linear algebra on the last axes of arrays whose leading axes broadcast."""

from __future__ import annotations

from typing import Any

import numpy as np

from codegen.runtime.arguments import Array


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("...i,...i->...", left, right)


def _outer(left: Array, right: Array) -> Array:
    return left[..., :, None] * right[..., None, :]


def _apply(matrix: Array, vector: Array) -> Array:
    """Matrix times vector. A single matrix meets all the vectors in one product."""
    if matrix.size == matrix.shape[-2] * matrix.shape[-1]:
        return vector @ matrix.reshape(matrix.shape[-2:]).T
    return (matrix @ vector[..., None])[..., 0]


def _solve(matrix: Array, vector: Array) -> Array:
    """The x for which matrix x = vector. A single matrix is factorised once for all vectors."""
    size = matrix.shape[-1]
    if matrix.size == size * size:
        columns = np.linalg.solve(matrix.reshape(size, size), vector.reshape(-1, size).T)
        return columns.T.reshape(vector.shape)
    return np.linalg.solve(matrix, vector[..., None])[..., 0]


def _whitener(factor: Array) -> Array:
    """The U for which U L = I, by back substitution: applying it solves with the triangular L."""
    return np.linalg.solve(factor.mT, np.eye(factor.shape[-1])).mT


def _log_diagonal(factor: Array) -> Array:
    """The log-determinant of a triangular matrix."""
    return np.log(np.linalg.diagonal(factor)).sum(axis=-1)


def _log_det(matrix: Array) -> Array:
    sign, size = np.linalg.slogdet(matrix)
    return np.where(sign < 0, np.nan, size)


def _diagonal_matrix(vector: Array) -> Array:
    return np.where(np.eye(vector.shape[-1], dtype=bool), vector[..., None], 0.0)


def _stack(shape: tuple[int, ...], *entries: Any) -> Array:
    """A vector or matrix from its entries, row by row."""
    flat = np.stack(np.broadcast_arrays(*entries), axis=-1, dtype=np.float64)
    return flat.reshape(flat.shape[:-1] + shape)
