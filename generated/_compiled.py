# Written by `derive build` as _compiled.py. The next build undoes any edit.
"""The whitened score, compiled by Numba. Each class is centred on its own mean.

The innermost loops run along the points, where they vectorise. The kernels release the interpreter
lock and start no threads of their own, so any thread may call them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features

from ._forms import Scorer
from ._support import _MOST_ROWS, Array

# Past this BLAS wins. It does so sooner with AVX-512, from which it gains more than these loops.
LARGEST_DIMENSION = 48 if "+avx512f" in get_host_cpu_features() else 80

_TILE = 4
# The points that all classes score before the next are loaded.
_RUN = 256
# The floats in a cache line.
_LINE = 8


def _compile(loop: Callable[..., None]) -> Any:
    jit = partial(numba.njit, nogil=True, fastmath={"contract"}, error_model="numpy")
    try:
        return jit(cache=True)(loop)
    except RuntimeError:  # no folder for the cache can be written to
        return jit()(loop)


@_compile
def _score_1(
    points: Array, d: int, means: Array, whiteners: Array, peaks: Array, out: Array, start: int
) -> None:
    for first in range(0, len(points) // d, _RUN):
        x = points[first * d : (first + _RUN) * d]
        for k in range(len(means)):
            scores, peak = out[k, start + first :], peaks[k]
            mean_0 = means[k, 0]
            u_00 = whiteners[k, 0, 0]
            for p in range(len(x)):
                x_0 = x[p]
                whitened_0 = u_00 * (x_0 - mean_0)
                score = peak - whitened_0**2
                scores[p] = score


@_compile
def _score_2(
    points: Array, d: int, means: Array, whiteners: Array, peaks: Array, out: Array, start: int
) -> None:
    for first in range(0, len(points) // d, _RUN):
        x = points[first * d : (first + _RUN) * d]
        for k in range(len(means)):
            scores, peak = out[k, start + first :], peaks[k]
            mean_0 = means[k, 0]
            mean_1 = means[k, 1]
            u_00 = whiteners[k, 0, 0]
            u_10 = whiteners[k, 1, 0]
            u_11 = whiteners[k, 1, 1]
            for p in range(len(x) // 2):
                x_0 = x[2 * p]
                x_1 = x[2 * p + 1]
                x_0_minus_mean_0 = x_0 - mean_0
                whitened_0 = u_00 * x_0_minus_mean_0
                whitened_1 = u_10 * x_0_minus_mean_0 + u_11 * (x_1 - mean_1)
                score = peak - whitened_0**2 - whitened_1**2
                scores[p] = score


@_compile
def _score_3(
    points: Array, d: int, means: Array, whiteners: Array, peaks: Array, out: Array, start: int
) -> None:
    for first in range(0, len(points) // d, _RUN):
        x = points[first * d : (first + _RUN) * d]
        for k in range(len(means)):
            scores, peak = out[k, start + first :], peaks[k]
            mean_0 = means[k, 0]
            mean_1 = means[k, 1]
            mean_2 = means[k, 2]
            u_00 = whiteners[k, 0, 0]
            u_10 = whiteners[k, 1, 0]
            u_11 = whiteners[k, 1, 1]
            u_20 = whiteners[k, 2, 0]
            u_21 = whiteners[k, 2, 1]
            u_22 = whiteners[k, 2, 2]
            for p in range(len(x) // 3):
                x_0 = x[3 * p]
                x_1 = x[3 * p + 1]
                x_2 = x[3 * p + 2]
                x_0_minus_mean_0 = x_0 - mean_0
                whitened_0 = u_00 * x_0_minus_mean_0
                x_1_minus_mean_1 = x_1 - mean_1
                whitened_1 = u_10 * x_0_minus_mean_0 + u_11 * x_1_minus_mean_1
                total = u_20 * x_0_minus_mean_0 + u_21 * x_1_minus_mean_1
                whitened_2 = total + u_22 * (x_2 - mean_2)
                score = peak - whitened_0**2 - whitened_1**2 - whitened_2**2
                scores[p] = score


@_compile
def _score_4(
    points: Array, d: int, means: Array, whiteners: Array, peaks: Array, out: Array, start: int
) -> None:
    for first in range(0, len(points) // d, _RUN):
        x = points[first * d : (first + _RUN) * d]
        for k in range(len(means)):
            scores, peak = out[k, start + first :], peaks[k]
            mean_0 = means[k, 0]
            mean_1 = means[k, 1]
            mean_2 = means[k, 2]
            mean_3 = means[k, 3]
            u_00 = whiteners[k, 0, 0]
            u_10 = whiteners[k, 1, 0]
            u_11 = whiteners[k, 1, 1]
            u_20 = whiteners[k, 2, 0]
            u_21 = whiteners[k, 2, 1]
            u_22 = whiteners[k, 2, 2]
            u_30 = whiteners[k, 3, 0]
            u_31 = whiteners[k, 3, 1]
            u_32 = whiteners[k, 3, 2]
            u_33 = whiteners[k, 3, 3]
            for p in range(len(x) // 4):
                x_0 = x[4 * p]
                x_1 = x[4 * p + 1]
                x_2 = x[4 * p + 2]
                x_3 = x[4 * p + 3]
                x_0_minus_mean_0 = x_0 - mean_0
                whitened_0 = u_00 * x_0_minus_mean_0
                x_1_minus_mean_1 = x_1 - mean_1
                whitened_1 = u_10 * x_0_minus_mean_0 + u_11 * x_1_minus_mean_1
                x_2_minus_mean_2 = x_2 - mean_2
                total = u_20 * x_0_minus_mean_0 + u_21 * x_1_minus_mean_1
                whitened_2 = total + u_22 * x_2_minus_mean_2
                total_2 = u_30 * x_0_minus_mean_0 + u_31 * x_1_minus_mean_1
                whitened_3 = total_2 + u_32 * x_2_minus_mean_2 + u_33 * (x_3 - mean_3)
                score = peak - whitened_0**2 - whitened_1**2 - whitened_2**2 - whitened_3**2
                scores[p] = score


@_compile
def _inner_tile(x: Array, mean: Array, tile: Array, carried: Array, count: int) -> None:
    mean_0 = mean[0]
    mean_1 = mean[1]
    mean_2 = mean[2]
    mean_3 = mean[3]
    u_00 = tile[0, 0]
    u_01 = tile[0, 1]
    u_02 = tile[0, 2]
    u_03 = tile[0, 3]
    u_10 = tile[1, 0]
    u_11 = tile[1, 1]
    u_12 = tile[1, 2]
    u_13 = tile[1, 3]
    u_20 = tile[2, 0]
    u_21 = tile[2, 1]
    u_22 = tile[2, 2]
    u_23 = tile[2, 3]
    u_30 = tile[3, 0]
    u_31 = tile[3, 1]
    u_32 = tile[3, 2]
    u_33 = tile[3, 3]
    for p in range(count):
        x_0, carried_0 = x[p], carried[p]
        x_1, carried_1 = x[p + _RUN], carried[p + _RUN]
        x_2, carried_2 = x[p + 2 * _RUN], carried[p + 2 * _RUN]
        x_3, carried_3 = x[p + 3 * _RUN], carried[p + 3 * _RUN]
        x_0_minus_mean_0 = x_0 - mean_0
        x_1_minus_mean_1 = x_1 - mean_1
        x_2_minus_mean_2 = x_2 - mean_2
        total = carried_0 + u_00 * x_0_minus_mean_0 + u_01 * x_1_minus_mean_1
        x_3_minus_mean_3 = x_3 - mean_3
        whitened_0 = total + u_02 * x_2_minus_mean_2 + u_03 * x_3_minus_mean_3
        total_2 = carried_1 + u_10 * x_0_minus_mean_0 + u_11 * x_1_minus_mean_1
        whitened_1 = total_2 + u_12 * x_2_minus_mean_2 + u_13 * x_3_minus_mean_3
        total_3 = carried_2 + u_20 * x_0_minus_mean_0 + u_21 * x_1_minus_mean_1
        whitened_2 = total_3 + u_22 * x_2_minus_mean_2 + u_23 * x_3_minus_mean_3
        total_4 = carried_3 + u_30 * x_0_minus_mean_0 + u_31 * x_1_minus_mean_1
        whitened_3 = total_4 + u_32 * x_2_minus_mean_2 + u_33 * x_3_minus_mean_3
        carried[p] = whitened_0
        carried[p + _RUN] = whitened_1
        carried[p + 2 * _RUN] = whitened_2
        carried[p + 3 * _RUN] = whitened_3


@_compile
def _diagonal_tile(
    x: Array, mean: Array, tile: Array, carried: Array, count: int, scores: Array
) -> None:
    mean_0 = mean[0]
    mean_1 = mean[1]
    mean_2 = mean[2]
    mean_3 = mean[3]
    u_00 = tile[0, 0]
    u_10 = tile[1, 0]
    u_11 = tile[1, 1]
    u_20 = tile[2, 0]
    u_21 = tile[2, 1]
    u_22 = tile[2, 2]
    u_30 = tile[3, 0]
    u_31 = tile[3, 1]
    u_32 = tile[3, 2]
    u_33 = tile[3, 3]
    for p in range(count):
        x_0, carried_0 = x[p], carried[p]
        x_1, carried_1 = x[p + _RUN], carried[p + _RUN]
        x_2, carried_2 = x[p + 2 * _RUN], carried[p + 2 * _RUN]
        x_3, carried_3 = x[p + 3 * _RUN], carried[p + 3 * _RUN]
        peak = scores[p]
        x_0_minus_mean_0 = x_0 - mean_0
        whitened_0 = carried_0 + u_00 * x_0_minus_mean_0
        x_1_minus_mean_1 = x_1 - mean_1
        whitened_1 = carried_1 + u_10 * x_0_minus_mean_0 + u_11 * x_1_minus_mean_1
        x_2_minus_mean_2 = x_2 - mean_2
        total = carried_2 + u_20 * x_0_minus_mean_0 + u_21 * x_1_minus_mean_1
        whitened_2 = total + u_22 * x_2_minus_mean_2
        total_2 = carried_3 + u_30 * x_0_minus_mean_0 + u_31 * x_1_minus_mean_1
        whitened_3 = total_2 + u_32 * x_2_minus_mean_2 + u_33 * (x_3 - mean_3)
        score = peak - whitened_0**2 - whitened_1**2 - whitened_2**2 - whitened_3**2
        scores[p] = score
        carried[p] = 0
        carried[p + _RUN] = 0
        carried[p + 2 * _RUN] = 0
        carried[p + 3 * _RUN] = 0


@_compile
def _score_tiles(
    points: Array, d: int, means: Array, whiteners: Array, peaks: Array, out: Array, start: int
) -> None:
    padded = means.shape[1]
    # Vector loads that straddle two cache lines cost a tenth of the time, so start on a line.
    memory = np.zeros((_TILE + padded) * _RUN + _LINE)
    carried = memory[-np.int64(memory.ctypes.data // 8) % _LINE :]
    columns = carried[_TILE * _RUN :]
    for first in range(0, len(points) // d, _RUN):
        count = min(_RUN, len(points) // d - first)
        for j in range(d):
            source, column = points[first * d + j :], columns[j * _RUN :]
            for p in range(count):
                column[p] = source[np.uint64(p * d)]
        for k in range(len(means)):
            scores = out[k, start + first :]
            scores[:count] = peaks[k]
            for i in range(0, padded, _TILE):
                for j in range(0, i + 1, _TILE):
                    x, mean, tile = columns[j * _RUN :], means[k, j:], whiteners[k, i:, j:]
                    if j < i:
                        _inner_tile(x, mean, tile, carried, count)
                    else:
                        _diagonal_tile(x, mean, tile, carried, count, scores)


_UNROLLED = {1: _score_1, 2: _score_2, 3: _score_3, 4: _score_4}


class Compiled:
    """A `Form` that hands each block to a compiled kernel."""

    most_rows = _MOST_ROWS

    def __init__(self, means: Array, whiteners: Array, peaks: Array) -> None:
        self.d = means.shape[1]
        padding = 0 if self.d in _UNROLLED else -self.d % _TILE
        self.means = np.pad(means, [(0, 0), (0, padding)])
        self.whiteners = np.pad(np.ascontiguousarray(whiteners), [(0, 0), *[(0, padding)] * 2])
        self.peaks = peaks
        self.width = 1
        self.work = len(means) * self.d * (self.d + 8) // 16 + 1

    def scorer(self, rows: int) -> Scorer:
        kernel = _UNROLLED.get(self.d, _score_tiles)

        def score(points: Array, out: Array, start: int) -> None:
            # Always read-only, so that one compilation serves every array.
            flat = np.require(points, requirements=["C", "A"]).reshape(-1)
            flat.flags.writeable = False
            kernel(flat, self.d, self.means, self.whiteners, self.peaks, out, start)

        return score
