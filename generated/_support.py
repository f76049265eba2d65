# Written by `derive build` as _support.py. The next build undoes any edit.
"""Argument checks, blocking and linear algebra for the kernels."""

from __future__ import annotations

import _thread
import math
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
# The working memory of one call, over all its threads: 10 MB.
_WORKING_FLOATS = 1_250_000
# Longer blocks leave the cache; shorter ones make threads queue for the interpreter.
_MOST_ROWS = 125_000
# Starting a thread costs about as much as this many operations on floats.
_WORK_PER_THREAD = 400_000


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


def _cores() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS if that is fewer."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdecimal() else cores


def _plan(count: int, width: int, work: int, most_rows: int = _MOST_ROWS) -> tuple[int, int]:
    """The threads to use, and the rows in a block.

    Each of `count` rows needs `width` floats of memory and `work` operations. Work that BLAS
    shares among its own threads counts as 0.
    """
    threads = min(count * work // _WORK_PER_THREAD, _WORKING_FLOATS // (1000 * width))
    threads = min(threads, _cores()) if threads > 1 else 1
    rows = max(1, min(most_rows, _WORKING_FLOATS // (threads * width)))
    blocks = threads * max(1, math.ceil(count / (threads * rows)))
    return threads, max(1, math.ceil(count / blocks))


def _share(task: Callable[[Iterable[int]], None], blocks: range, threads: int) -> None:
    """Each thread takes the next block when it is free, so one that starts late delays nothing.

    No thread outlives the call, so forking stays safe. The earliest block's error is raised.
    """
    waiting = iter(blocks)
    errors: dict[int, BaseException] = {}

    def run(done: Any) -> None:
        current = -1

        def taken() -> Iterable[int]:
            nonlocal current
            while not errors and (current := next(waiting, -1)) >= 0:
                yield current

        try:
            with np.errstate(all="ignore"):
                # NumPy copies rows shorter than its buffer before it broadcasts them.
                np.setbufsize(256)
                task(taken())
        except BaseException as error:
            errors[current] = error
        done.release()

    # Unlike a Thread's start, this one does not wait for the new thread to be scheduled.
    locks = [_thread.allocate_lock() for _ in range(threads)]
    for lock in locks:
        lock.acquire()
    for lock in locks[1:]:
        _thread.start_new_thread(run, (lock,))
    run(locks[0])
    for lock in locks:
        lock.acquire()
    if errors:
        raise errors[min(errors)]


def _blockwise(
    kernel: Callable[..., None],
    arrays: dict[str, Array],
    shapes: Sequence[tuple[int, ...]],
    width: int,
    work: int,
    ranks: tuple[int, ...] = (),
    dtype: DTypeLike = np.float64,
) -> list[Any]:
    """Call a kernel on float64 blocks of the arrays, whose leading axes broadcast.

    The kernel first takes the block of each result to fill; these end in `shapes`. An array that
    does not vary is not expanded.
    """
    batch = _batch(arrays, ranks)
    results = [np.empty(batch + shape, dtype) for shape in shapes]
    threads, rows = _plan(math.prod(batch), width, work)
    steps: list[int] = []
    for length in reversed(batch):
        steps.insert(0, max(1, min(length, rows)))
        rows //= max(1, length)
    grid = [math.ceil(length / step) for length, step in zip(batch, steps, strict=True)]
    inputs = [
        (array, array.shape[: array.ndim - rank])
        for array, rank in zip(arrays.values(), ranks or [0] * len(arrays), strict=True)
    ]

    def piece(array: Array, leading: tuple[int, ...], block: tuple[Any, ...]) -> Array:
        if leading == batch:
            array = array[block]
        elif leading:
            cuts = zip(block[-len(leading) - 1 : -1], leading, strict=True)
            array = array[tuple(cut if length > 1 else slice(None) for cut, length in cuts)]
        return np.asarray(array, np.float64)

    def task(numbers: Iterable[int]) -> None:
        for number in numbers:
            block: tuple[Any, ...] = (...,)
            for count, step in zip(grid[::-1], steps[::-1], strict=True):
                number, place = divmod(number, count)
                block = (slice(place * step, (place + 1) * step), *block)
            outs = [result[block] for result in results]
            kernel(*outs, *[piece(array, leading, block) for array, leading in inputs])

    _share(task, range(math.prod(grid)), threads)
    return [result[()] for result in results]


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("...i,...i->...", left, right)


def _outer(left: Array, right: Array) -> Array:
    return left[..., :, None] * right[..., None, :]


def _apply(matrix: Array, vector: Array) -> Array:
    """Matrix times vector. A single matrix meets all the vectors in one product."""
    if matrix.size == matrix.shape[-2] * matrix.shape[-1]:
        return vector @ matrix.reshape(matrix.shape[-2:]).T
    return (matrix @ vector[..., None])[..., 0]


def _whitener(factor: Array) -> Array:
    """The U for which U L = I, by back substitution: applying it solves with the triangular L."""
    return np.linalg.solve(factor.mT, np.eye(factor.shape[-1])).mT


def _log_diagonal(factor: Array) -> Array:
    """The log-determinant of a triangular matrix."""
    return np.log(np.linalg.diagonal(factor)).sum(axis=-1)
