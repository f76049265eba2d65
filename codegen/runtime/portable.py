"""The helpers again, for any library that follows the Array API standard.

None changes an array or looks at a value, and each has the right slope under automatic
differentiation: a branch that is not taken never holds NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import array_api_compat as compat
import numpy as np

Array = Any


def _library(*values: Any) -> tuple[Any, dict[str, Any], Callable[[Any], Array]]:
    """The arguments' namespace, their dtype and device, and a way to make an array like them.

    Numbers, lists and NumPy's arrays go along with the arrays of another library.
    """
    arrays = [value for value in values if compat.is_array_api_obj(value)]
    arrays = [own for own in arrays if not compat.is_numpy_array(own)] or arrays or [np.zeros(())]
    xp = compat.array_namespace(*arrays)
    floats = [own.dtype for own in arrays if xp.isdtype(own.dtype, "real floating")]
    dtype = xp.result_type(*floats) if floats else xp.asarray(0.0).dtype
    like = {"dtype": dtype, "device": compat.device(arrays[0])}

    def real(value: Any) -> Array:
        if not compat.is_array_api_obj(value) or compat.is_numpy_array(value):
            if np.iscomplexobj(value):
                raise ValueError("the arguments must hold real numbers")
            return xp.asarray(value, **like)
        if xp.isdtype(value.dtype, "complex floating"):
            raise ValueError("the arguments must hold real numbers")
        return value if value.dtype == dtype else xp.astype(value, dtype)

    return xp, like, real


def _shaped(name: str, array: Array, sizes: dict[str, int], *axes: str | int) -> Array:
    """An array that ends in these axes. A named size is recorded when it is first seen."""
    if array.ndim >= len(axes):
        found = tuple(array.shape[array.ndim - len(axes) :])
        pairs = zip(axes, found, strict=True)
        if found == tuple(sizes.setdefault(a, n) if isinstance(a, str) else a for a, n in pairs):
            return array
    wanted = ", ".join(f"{axis} = {sizes[axis]}" if axis in sizes else str(axis) for axis in axes)
    raise ValueError(f"{name} must have shape (..., {wanted}), not {tuple(array.shape)}")


def _result(array: Array, shape: tuple[int, ...]) -> Array:
    if tuple(array.shape) == shape:
        return array
    xp = compat.array_namespace(array)
    return array + xp.zeros(shape, dtype=array.dtype, device=compat.device(array))


def _special(name: str, *arguments: Any) -> Array:
    """The standard has no special functions. JAX and PyTorch have their own; others get SciPy's."""
    *orders, x = arguments
    if compat.is_jax_array(x):
        return getattr(import_module("jax.scipy.special"), name)(*arguments)
    if compat.is_torch_array(x):
        if name == "gamma":
            return _gamma_sign(x) * x.lgamma().exp()
        return getattr(import_module("torch.special"), name)(*arguments)
    values = getattr(import_module("scipy.special"), name)(*orders, np.from_dlpack(_array(x)))
    return compat.array_namespace(x).asarray(values, dtype=x.dtype, device=compat.device(x))


def _array(x: Array) -> Array:
    """NumPy gives a scalar where others give an array with no axes."""
    return np.asarray(x) if isinstance(x, np.generic) else x


def _polygamma(order: int, x: Array) -> Array:
    return _special("polygamma", order, x) if order else _special("digamma", x)


def _gamma_sign(x: Array) -> Array:
    xp = compat.array_namespace(x)
    return xp.where(x > 0, xp.ones_like(x), 1 - 2 * (xp.floor(x) % 2))


def _softplus(x: Array) -> Array:
    xp = compat.array_namespace(x)
    return xp.logaddexp(x, xp.zeros_like(x))


def _sigmoid(x: Array) -> Array:
    return compat.array_namespace(x).exp(-_softplus(-x))


def _root(x: Array, n: Array) -> Array:
    """The real n-th root, which a negative number has if n is odd."""
    xp = compat.array_namespace(x)
    sign = xp.where((x >= 0) | (n % 2 == 1), xp.sign(x), xp.full_like(x, math.nan))
    return sign * xp.abs(x) ** (1 / n)


def _log_size(x: Array) -> Array:
    """ln |x|, but 0 at 0. So x**p is `_sign_power(x, p) * exp(p * _log_size(x))` for every x."""
    xp = compat.array_namespace(x)
    return xp.log(xp.abs(xp.where(x == 0, xp.ones_like(x), x)))


def _sign_power(x: Array, power: Array) -> Array:
    xp = compat.array_namespace(x, power)
    one = xp.ones_like(x)
    is_whole = power == xp.floor(power)
    negative = xp.where(is_whole, 1 - 2 * (xp.floor(power) % 2), math.nan * one)
    at_zero = xp.where((x == 0) & (power != 0), x, one) ** power
    return xp.where(x < 0, negative, at_zero)


def _log_abs(x: Array) -> Array:
    xp = compat.array_namespace(x)
    return xp.where(x == 0, xp.full_like(x, -math.inf), _log_size(x))


def _shift(largest: Array) -> Array:
    """What to take from exponents so that none overflows."""
    xp = compat.array_namespace(largest)
    return xp.where(xp.isfinite(largest), largest, xp.zeros_like(largest))


def _dot(left: Array, right: Array) -> Array:
    return compat.array_namespace(left).sum(left * right, axis=-1)


def _apply(matrix: Array, vector: Array) -> Array:
    """Matrix times vector. A single matrix meets all the vectors in one product."""
    return vector @ matrix.mT if matrix.ndim == 2 else (matrix @ vector[..., None])[..., 0]


def _solve_matrix(matrix: Array, right: Array) -> Array:
    """Some libraries take a right side with fewer axes for a stack of vectors."""
    xp = compat.array_namespace(matrix)
    batch = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return xp.linalg.solve(
        *(xp.broadcast_to(own, (*batch, *own.shape[-2:])) for own in (matrix, right))
    )


def _solve(matrix: Array, vector: Array) -> Array:
    """The x for which matrix x = vector. A single matrix is factorised once for all vectors."""
    xp, size = compat.array_namespace(matrix), matrix.shape[-1]
    if math.prod(matrix.shape) != size * size:
        return _solve_matrix(matrix, vector[..., None])[..., 0]
    columns = xp.reshape(vector, (math.prod(vector.shape[:-1]), size)).mT
    return xp.reshape(xp.linalg.solve(xp.reshape(matrix, (size, size)), columns).mT, vector.shape)


def _identity_like(array: Array) -> Array:
    xp = compat.array_namespace(array)
    return xp.eye(array.shape[-1], dtype=array.dtype, device=compat.device(array))


def _whitener(factor: Array) -> Array:
    """The U for which U L = I, by back substitution: applying it solves with the triangular L."""
    return _solve_matrix(factor.mT, _identity_like(factor)).mT


def _log_diagonal(factor: Array) -> Array:
    """The log-determinant of a triangular matrix."""
    xp = compat.array_namespace(factor)
    return xp.sum(xp.log(xp.linalg.diagonal(factor)), axis=-1)


def _log_det(matrix: Array) -> Array:
    xp = compat.array_namespace(matrix)
    sign, size = xp.linalg.slogdet(matrix)
    return xp.where(sign < 0, xp.full_like(size, math.nan), size)


def _diagonal_matrix(vector: Array) -> Array:
    xp, column = compat.array_namespace(vector), vector[..., None]
    return xp.where(_identity_like(vector) == 1, column, xp.zeros_like(column))


def _stack(shape: tuple[int, ...], *entries: Array) -> Array:
    """A vector or matrix from its entries, row by row."""
    xp = compat.array_namespace(*entries)
    return _reshaped(xp.stack(xp.broadcast_arrays(*entries), axis=-1), 1, shape)


def _reshaped(array: Array, rank: int, shape: tuple[int, ...]) -> Array:
    """With `shape` in place of the last `rank` axes."""
    return compat.array_namespace(array).reshape(array, (*array.shape[: array.ndim - rank], *shape))


def _joined(axis: int, *blocks: Array) -> Array:
    """Matrices side by side, or one above another."""
    xp = compat.array_namespace(*blocks)
    batch = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    return xp.concat([xp.broadcast_to(own, (*batch, *own.shape[-2:])) for own in blocks], axis=axis)


def _permuted(array: Array, order: tuple[int, ...]) -> Array:
    """With its last axes in this order."""
    xp, lead = compat.array_namespace(array), array.ndim - len(order)
    return xp.permute_dims(array, (*range(lead), *(lead + axis for axis in order)))


def _at(array: Array, position: Array, axis: int, outside: float) -> Array:
    """The entries at these positions along an axis, or `outside` where there is none."""
    xp, rank = compat.array_namespace(array), max(array.ndim, position.ndim)
    array, position = (
        xp.reshape(a, (1,) * (rank - a.ndim) + tuple(a.shape)) for a in (array, position)
    )
    inside = (position >= 0) & (position < array.shape[axis]) & (position == xp.floor(position))
    places = xp.astype(xp.where(inside, position, xp.zeros_like(position)), xp.asarray(0).dtype)
    found = xp.take_along_axis(array, places, axis=axis)
    return xp.squeeze(xp.where(inside, found, xp.full_like(found, outside)), axis=axis)


def _in_panels(left: Array, right: Array) -> Array:
    return left @ right
