"""Linear algebra on the last axes of arrays whose leading axes broadcast."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from codegen.runtime.arguments import Array

# BLAS makes a product of up to so many multiplications on the thread that asks for it.
_ONE_THREAD = 260_000
_SHORTEST_PANEL = 64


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


def _reshaped(array: Any, rank: int, shape: tuple[int, ...]) -> Array:
    """With `shape` in place of the last `rank` axes."""
    return np.reshape(array, np.shape(array)[: np.ndim(array) - rank] + shape)


def _joined(axis: int, *blocks: Array) -> Array:
    """Matrices side by side, or one above another."""
    batch = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    return np.concat([np.broadcast_to(own, batch + own.shape[-2:]) for own in blocks], axis=axis)


def _kronecker(left: Array, right: Array) -> Array:
    products = left[..., :, None, :, None] * right[..., None, :, None, :]
    a, b, c, d = products.shape[-4:]
    return _reshaped(products, 4, (a * b, c * d))


def _permuted(array: Array, order: tuple[int, ...]) -> Array:
    """With its last axes in this order."""
    lead = array.ndim - len(order)
    return np.permute_dims(array, (*range(lead), *(lead + axis for axis in order)))


def _at(array: Array, position: Any, axis: int, outside: float) -> Array:
    """The entries at these positions along an axis, or `outside` where there is none."""
    rank = max(array.ndim, np.ndim(position))
    array, position = (np.array(own, ndmin=rank, copy=None) for own in (array, position))
    inside = (position >= 0) & (position < array.shape[axis]) & (position == np.floor(position))
    found = np.take_along_axis(array, np.where(inside, position, 0).astype(np.intp), axis)
    return np.squeeze(found if inside.all() else np.where(inside, found, outside), axis)


def _contract(labels: str, left: Array, right: Array) -> Array:
    """As `einsum` on the last axes, but by BLAS where there is a product of matrices to make."""
    first, second, result = map(set, labels.replace("->", ",").split(","))
    if first == second or (first & second & result and not (first - second and second - first)):
        return np.einsum("..." + labels.replace(",", ",...").replace(">", ">..."), left, right)
    return _as_matrices(labels, left, right)


def _as_matrices(labels: str, left: Array, right: Array) -> Array:
    """What `einsum` would give on the last axes, as one product of matrices."""
    first, second, result = labels.replace("->", ",").split(",")
    shared = [axis for axis in result if axis in first and axis in second]
    summed = [axis for axis in first if axis not in result]
    rows = [axis for axis in first if axis not in second]
    columns = [axis for axis in second if axis not in first]
    sizes = dict(zip(first[::-1], left.shape[::-1], strict=False))
    sizes |= zip(second[::-1], right.shape[::-1], strict=False)

    def matrices(array: Array, own: str, *groups: list[str]) -> Array:
        array = _permuted(array, tuple(own.index(axis) for group in groups for axis in group))
        lengths = (math.prod(sizes[axis] for axis in group) for group in groups)
        return _reshaped(array, len(own), tuple(lengths))

    left = matrices(left, first, shared, rows, summed)
    right = matrices(right, second, shared, summed, columns)
    if left.shape[-2] > right.shape[-1]:
        # What follows runs several times faster with the longer axis contiguous.
        left, right, rows, columns = right.mT, left.mT, columns, rows
    order = [*shared, *rows, *columns]
    product = _reshaped(_in_panels(left, right), 3, tuple(sizes[axis] for axis in order))
    return _permuted(product, tuple(map(order.index, result)))


def _in_panels(left: Array, right: Array) -> Array:
    """left @ right. A long, thin product is cut up, so that BLAS's threads do not fight ours."""
    (rows, inner), columns = left.shape[-2:], right.shape[-1]
    longest = max(inner, columns)
    length = _ONE_THREAD // max(1, rows * min(inner, columns))
    if not _SHORTEST_PANEL <= length < longest:
        return left @ right
    end = longest - longest % length

    def panels(array: Array) -> Array:
        return _reshaped(array[..., :end], 1, (end // length, length)).swapaxes(-2, -3)

    if inner >= columns:
        rest = left[..., end:] @ right[..., end:, :]
        return np.sum(panels(left) @ panels(right.mT).mT, axis=-3) + rest
    out = np.empty((*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), rows, columns))
    np.matmul(left[..., None, :, :], panels(right), out=panels(out))
    np.matmul(left, right[..., end:], out=out[..., end:])
    return out
