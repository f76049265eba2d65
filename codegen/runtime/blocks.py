"""Work in blocks that fit the cache, shared among threads."""

from __future__ import annotations

import _thread
import math
import os
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from codegen.runtime.arguments import Array, _batch

# The working memory of one call, over all its threads: 10 MB.
_WORKING_FLOATS = 1_250_000
# Longer blocks leave the cache; shorter ones make threads queue for the interpreter.
_MOST_ROWS = 125_000
# Starting a thread costs about as much as this many operations on floats.
_WORK_PER_THREAD = 400_000
_RUNS_PER_THREAD = 4
# BLAS has threads of its own for a product with a matrix of more entries than this.
_LARGEST_SHARED = 4096
# NumPy's loops are slow along a last axis as short as this.
_NARROW = 12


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


def _staged(
    hoisted: Callable[..., Sequence[Any]] | None,
    kernel: Callable[..., None],
    arrays: dict[str, Array],
    shapes: Sequence[tuple[int, ...]],
    width: int,
    work: int,
    ranks: tuple[int, ...],
    points: int,
    hoisted_ranks: tuple[int, ...] = (),
    swept: tuple[str, ...] = (),
) -> list[Any]:
    """The first arrays are `points`. `hoisted` works on the rest, once, and feeds the kernel.

    The `swept` are only ever summed along, and are turned to float64 a block at a time.
    """
    batch, items = _batch(arrays, ranks), list(arrays.items())

    def both(*blocks: Array) -> None:
        given, rest = blocks[: len(shapes) + points], blocks[len(shapes) + points :]
        kernel(*given, *(hoisted(*rest) if hoisted else rest))

    if not batch:
        results = [np.empty(shape) for shape in shapes]
        with np.errstate(all="ignore"):
            both(
                *results, *(a if name in swept else np.asarray(a, np.float64) for name, a in items)
            )
        return [result[()] for result in results]
    parameters = [array for _, array in items[points:]]
    if hoisted is None:
        return _blockwise(kernel, arrays, shapes, width, work, ranks)
    if not any(ranks) and any(array.size > _MOST_ROWS // 4 for array in parameters):
        # These vary as much as any point, so they are best worked on in the cache too.
        return _blockwise(both, arrays, shapes, 2 * width, 2 * work)
    with np.errstate(all="ignore"):
        values = hoisted(*(np.asarray(array, np.float64) for array in parameters))
    staged = dict(items[:points]) | {f"#{n}": np.asarray(value) for n, value in enumerate(values)}
    results = _blockwise(kernel, staged, shapes, width, work, ranks[:points] + hoisted_ranks)
    return [np.reshape(own, batch + shape) for own, shape in zip(results, shapes, strict=True)]


def _summed(
    terms: Callable[..., list[Any]],
    cut: Sequence[tuple[Array, int]],
    whole: Sequence[Any],
    width: Any,
    work: Any,
    joins: Sequence[Callable[[Any, Any], Any]] = (),
) -> list[Any]:
    """Add up what `terms` gives for each block of the arrays that are `cut`, each on its axis."""
    count = cut[0][0].shape[cut[0][1]]
    is_for_blas = any(np.size(own) > _LARGEST_SHARED for own in whole)
    threads, rows = _plan(count, int(width), 0 if is_for_blas else int(work))
    starts = range(0, max(count, 1), rows)
    # Each run of blocks has its own total, so it rounds alike whichever thread takes it.
    totals: list[Any] = [None] * min(len(starts), _RUNS_PER_THREAD * threads if threads > 1 else 1)

    def join(first: list[Any], second: list[Any]) -> list[Any]:
        ways: Any = joins or [np.add] * len(first)
        return [way(one, other) for way, one, other in zip(ways, first, second, strict=True)]

    def piece(array: Array, axis: int, start: int) -> Array:
        part = array[(..., slice(start, start + rows)) + (slice(None),) * (-1 - axis)]
        if axis == -2 and array.shape[-1] <= _NARROW:
            return np.ascontiguousarray(part.mT, np.float64).mT
        return np.asarray(part, np.float64)

    def block(start: int) -> list[Any]:
        return terms(*(piece(array, axis, start) for array, axis in cut), *whole)

    def task(runs: Iterable[int]) -> None:
        for run in runs:
            totals[run] = reduce(join, map(block, starts[run :: len(totals)]))

    _share(task, range(len(totals)), threads)
    return reduce(join, totals)
