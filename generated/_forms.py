# Written by `derive build` as _forms.py. The next build undoes any edit.
"""Ways to evaluate many quadratic functions on a block of points, given their coefficients.

Scores are laid out with a row for each class, so that every pass runs along contiguous points.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from ._support import Array, _dot

# Writes the scores of a block of points into the columns of an array, from a given column on.
Scorer = Callable[[Array, Array, int], None]

# BLAS keeps a product of up to this many multiplications on the thread that asked for it.
_SERIAL_PRODUCT = 262_144
# A matrix with more entries is left to BLAS and its threads; a smaller one is ours to share out.
SMALL_MATRIX = 4096
# The best block lengths for the two cases.
_CACHED_ROWS = 32_000
_BLAS_ROWS = 1500


class Form(Protocol):
    """`width`, `work` and `most_rows` are as `_plan` takes them."""

    width: int
    work: int
    most_rows: int

    def scorer(self, rows: int) -> Scorer:
        """A function with working memory of its own, for blocks of up to this many points."""


class Affine:
    """wᵀz + w0 at z = x - centre, or at x itself if there is no centre."""

    most_rows = _CACHED_ROWS

    def __init__(self, centre: Array | None, w: Array, w0: Array) -> None:
        self.centre, self.w, self.w0 = centre, w, w0
        self.width = 1 if centre is None else len(centre)
        self.work = w.size // 8 + w.shape[1] if w.size <= SMALL_MATRIX else 0

    def few(self, x: Array) -> Array:
        return _dot(self.w, x if self.centre is None else x - self.centre) + self.w0

    def scorer(self, rows: int) -> Scorer:
        def score(points: Array, out: Array, start: int) -> None:
            z = points if self.centre is None else points - self.centre
            scores = out[:, start : start + len(points)]
            _multiply(self.w, z.T, scores, self.work > 0)
            scores += self.w0[:, None]

        return score


class Monomials:
    """zᵀW z + wᵀz + w0 at z = x - centre, as one matrix times the monomials of z."""

    most_rows = _CACHED_ROWS

    def __init__(self, centre: Array, W: Array, w: Array, w0: Array) -> None:
        rows, columns = np.triu_indices(len(centre))
        squares = W[:, rows, columns] + np.where(rows == columns, 0, W[:, columns, rows])
        self.centre = centre[:, None]
        self.coefficients = np.column_stack([w0, w, squares])
        self.width = self.coefficients.shape[1]
        self.work = self.width + self.coefficients.size // 4

    def scorer(self, rows: int) -> Scorer:
        d = len(self.centre)
        buffer = np.empty((self.width, rows))
        buffer[0] = 1

        def score(points: Array, out: Array, start: int) -> None:
            monomials = buffer[:, : len(points)]
            z = np.subtract(points.T, self.centre, out=monomials[1 : d + 1])
            row = d + 1
            for i in range(d):
                np.multiply(z[i], z[i:], out=monomials[row : row + d - i])
                row += d - i
            _multiply(self.coefficients, monomials, out[:, start : start + len(points)])

        return score


class Pairs:
    """zᵀW z + wᵀz + w0 at z = x - centre, with each two W = -UᵀU made diagonal on the same axes.

    One full product then does the work of two triangular ones, and BLAS wastes none of it on zeros.
    """

    most_rows, work = _BLAS_ROWS, 0

    def __init__(self, centre: Array, U: Array, w: Array, w0: Array, dtype: DTypeLike) -> None:
        first, second = U[::2], U[np.minimum(np.arange(1, len(U) + 1, 2), len(U) - 1)]
        stretches, rotations = np.linalg.eigh(_pencil(first, second))
        self.centre, self.constants = centre, w0[:, None]
        self.axes = np.concatenate([w, *_axes(first, rotations)]).T.astype(dtype, order="C")
        self.diagonals = -np.stack([np.ones_like(stretches), stretches], axis=1).astype(dtype)
        # Rounding errors grow with this ratio.
        self.spread = (stretches[:, -1] / np.abs(stretches[:, 0])).max()
        self.width = sum(self.axes.shape) + 2 * len(first)

    def scorer(self, rows: int) -> Scorer:
        count, d = len(self.constants), len(self.centre)
        offsets, images = (np.empty((rows, width), self.axes.dtype) for width in self.axes.shape)

        def score(points: Array, out: Array, start: int) -> None:
            n = len(points)
            z = np.subtract(points, self.centre, out=offsets[:n])
            image = np.matmul(z, self.axes, out=images[:n])
            scores = np.add(image[:, :count].T, self.constants, out=out[:, start : start + n])
            squares = np.square(image, out=image)[:, count:].reshape(n, -1, 1, d)
            scores += np.vecdot(squares, self.diagonals).reshape(n, -1)[:, :count].T

        return score


class Squares:
    """peak - ‖whitener z + shift‖² at z = x - centre, for equal runs of classes with one centre.

    The triangular whiteners of a run are stacked, and cut into panels that leave out most zeros.
    """

    def __init__(
        self, centres: Array, whiteners: Array, shifts: Array, peaks: Array, dtype: DTypeLike
    ) -> None:
        d = centres.shape[1]
        count = max(min(d // 8, 4), d // 56, 1)
        edges = [d * panel // count for panel in range(count + 1)]
        affine = np.concatenate([shifts[..., None], whiteners], axis=-1, dtype=dtype)
        self.centres = centres[..., None]
        self.peaks = peaks.reshape(len(centres), -1, 1)
        self.panels = [
            np.ascontiguousarray(affine[:, top:end, : end + 1]).reshape(len(centres), -1, end + 1)
            for top, end in pairwise(edges)
        ]
        self.height = max(panel.shape[1] for panel in self.panels)
        self.width = d + 1 + self.height + self.peaks.shape[1]
        small = max(panel[0].size for panel in self.panels) <= SMALL_MATRIX
        self.work = len(peaks) * d * (d + 8) // 4 if small else 0
        self.most_rows = _CACHED_ROWS if small else _BLAS_ROWS

    def scorer(self, rows: int) -> Scorer:
        d, run = self.centres.shape[1], self.peaks.shape[1]
        # Long points are dearer to transpose than to work on as they lie.
        offsets, images, lengths = (
            np.empty((height, rows), self.panels[0].dtype, order="C" if self.work else "F")
            for height in (d + 1, self.height, run)
        )
        offsets[0] = 1

        def score(points: Array, out: Array, start: int) -> None:
            n = len(points)
            for group, centre in enumerate(self.centres):
                np.subtract(points.T, centre, out=offsets[1:, :n])
                scores = out[group * run : (group + 1) * run, start : start + n]
                remainder = self.peaks[group]
                for panel in self.panels:
                    _, height, reach = panel.shape
                    _multiply(panel[group], offsets[:reach, :n], images[:height, :n], self.work > 0)
                    image = images[:height, :n].reshape(run, -1, n)
                    if self.work:
                        np.einsum("kin,kin->kn", image, image, out=lengths[:, :n])
                    else:
                        np.vecdot(image.mT, image.mT, out=lengths[:, :n])
                    remainder = np.subtract(remainder, lengths[:, :n], out=scores)

        return score


def _pencil(first: Array, second: Array) -> Array:
    relative = np.linalg.solve(first.mT, second.mT).mT
    return relative.mT @ relative


def _axes(first: Array, rotation: Array) -> Array:
    return rotation.mT @ first


def _multiply(matrix: Array, columns: Array, out: Array, serial: bool = True) -> None:
    """A `serial` product goes in tiles too small for BLAS to start threads beside ours."""
    tile = _SERIAL_PRODUCT // matrix.size // 8 * 8
    whole = columns.shape[1] // tile * tile if serial else 0
    if whole:
        tiles = [a[:, :whole].reshape(len(a), -1, tile).swapaxes(0, 1) for a in (columns, out)]
        np.matmul(matrix, tiles[0], out=tiles[1])
    np.matmul(matrix, columns[:, whole:], out=out[:, whole:])
