"""Checks on the arguments of a generated function."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def _real(name: str, value: ArrayLike) -> Array:
    """An array of real numbers. One that is so already is not copied, whatever its precision."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them or drop their rows")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers") from error
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _shaped(name: str, value: ArrayLike, sizes: dict[str, int], *axes: str | int) -> Array:
    """An array that ends in these axes. A named size is recorded when it is first seen."""
    array = _real(name, value)
    if array.ndim >= len(axes):
        found = array.shape[array.ndim - len(axes) :]
        pairs = zip(axes, found, strict=True)
        if found == tuple(sizes.setdefault(a, n) if isinstance(a, str) else a for a, n in pairs):
            return array
    wanted = ", ".join(f"{axis} = {sizes[axis]}" if axis in sizes else str(axis) for axis in axes)
    raise ValueError(f"{name} must have shape (..., {wanted}), not {array.shape}")


def _size(name: str, given: int | None, found: int | None = None) -> int:
    """A size that was passed, or read from the shape of an array, or both."""
    size = given if found is None else found
    if size is None or np.ndim(size) or size != int(size):
        raise ValueError(f"{name} must be one whole number, not {size!r}")
    if given is not None and given != size:
        raise ValueError(f"{name} is {given}, but the shapes of the arrays make it {size}")
    return int(size)


def _batch(arrays: dict[str, Array], ranks: tuple[int, ...] = ()) -> tuple[int, ...]:
    """The shape to which the leading axes broadcast. `ranks` counts the axes that do not lead."""
    pairs = zip(arrays.items(), ranks or [0] * len(arrays), strict=True)
    shapes = {name: array.shape[: array.ndim - rank] for (name, array), rank in pairs}
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"these shapes do not broadcast together: {listed}") from None


def _is_symmetric(matrix: Array) -> bool:
    """Whether it is so up to rounding, judged in the units of its diagonal."""
    precision = np.finfo(matrix.dtype if matrix.dtype.kind == "f" else np.float64).eps
    matrix = np.asarray(matrix, np.float64)
    scale = np.sqrt(np.abs(np.linalg.diagonal(matrix)))
    size = np.maximum(scale[..., :, None] * scale[..., None, :], np.abs(matrix))
    return not np.any(np.abs(matrix - matrix.mT) > np.sqrt(precision) * size)


def _check_symmetric(name: str, matrix: Array, definite: bool) -> None:
    if not _is_symmetric(matrix):
        raise ValueError(f"{name} is not symmetric")
    try:
        if definite:
            np.linalg.cholesky(np.asarray(matrix, np.float64))
    except np.linalg.LinAlgError:
        raise ValueError(f"{name} is not positive definite") from None
