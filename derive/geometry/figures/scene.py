"""What a figure shows: the classes as floats, their kernels, and the window to look through."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import fill

import numpy as np

from derive.geometry.analysis import Analysis
from derive.geometry.classes import default_name
from derive.geometry.classfile import ClassLayout
from derive.geometry.equations import variable
from derive.geometry.errors import FigureError
from derive.geometry.figures.samples import Samples
from derive.geometry.kinds import Kind
from derive.geometry.numerals import floats
from derive.geometry.pairs import Pair
from generated import quadratic

_REACH = {1: 3.6, 2: 3.0, 3: 2.4}  # sigmas shown round each mean
_FURTHEST = 3  # half-widths that the window may grow to, to take in a boundary
_MOST_IN_LEGEND = 12
_SMALLEST_WINDOW = 1e-11  # as a fraction of its distance from the origin


class Scene:
    """`rivals` are the classes that may win: no prior of 0, and no repeat of an earlier class."""

    def __init__(
        self, analysis: Analysis, layout: ClassLayout, samples: Samples | None = None
    ) -> None:
        self.analysis, self.layout, self._samples = analysis, layout, samples
        classes = analysis.classes
        self.means = np.array([floats(gaussian.mean)[:, 0] for gaussian in classes])
        self.covariances = np.array([floats(gaussian.covariance) for gaussian in classes])
        self.sigmas = np.sqrt(np.linalg.diagonal(self.covariances))
        priors = [float(gaussian.prior) for gaussian in classes]
        try:
            self._model = quadratic.prepare(self.means, self.covariances, priors)
        except ValueError as error:
            raise FigureError("a covariance is too near singular to draw") from error
        ties = [pair.boundary for pair in analysis.pairs if pair.boundary.kind is Kind.EVERYWHERE]
        repeats = {boundary.classes[1] for boundary in ties}
        self.repeated = {boundary.classes[0] for boundary in ties}
        self.rivals = [k for k, prior in enumerate(priors) if prior and k not in repeats]
        self.window = np.array(layout.limits) if layout.limits else self._window()
        if (np.ptp(self.window, axis=1) < _SMALLEST_WINDOW * np.abs(self.window).max(axis=1)).any():
            raise FigureError("the window is too narrow to draw this far from 0; shift the means")

    @property
    def labels(self) -> list[str]:
        size = self.analysis.dimension
        return list(self.layout.labels or (variable(index, size) for index in range(size)))

    @property
    def title(self) -> str:
        pairs = self.analysis.pairs
        if self.layout.title is not None:
            return fill(self.layout.title, 44)
        if len(pairs) > 1 or self.analysis.dimension == 1:
            return "Decision regions"
        return pairs[0].boundary.name.capitalize()

    @property
    def is_proportionate(self) -> bool:
        """Whether one scale suits all the axes, so that a circle can look round."""
        widths = np.ptp(self.window, axis=1)
        return bool(widths.max() <= 4 * widths.min())

    @property
    def is_crowded(self) -> bool:
        """Whether the classes are too many for a legend, and are named where they lie."""
        return len(self.means) > _MOST_IN_LEGEND

    def name(self, index: int) -> str:
        """In a crowd, a class with no name of its own goes by its number."""
        name = self.analysis.classes[index].name
        return str(index + 1) if self.is_crowded and name == default_name(index) else name

    def mark_size(self, index: int) -> float:
        """A mean's mark is larger if a later one covers it, so that both show."""
        covered = (self.means[index + 1 :] == self.means[index]).all(axis=1).any()
        return 5 if self.is_crowded else 16 if covered else 9

    def scores(self, points: np.ndarray) -> np.ndarray:
        """g_i at points whose last axis holds the coordinates, with the class as the first axis."""
        table = quadratic.discriminants(self._model, points.reshape(-1, points.shape[-1]))
        return table.T.reshape(-1, *points.shape[:-1])

    def grid(self, count: int, spare: int) -> list[np.ndarray]:
        """`count` even lines on each axis, and up to `spare` more across narrow classes."""
        lines = []
        for axis, (low, high) in enumerate(self.window):
            means, sigmas = self.means[:, axis], self.sigmas[:, axis]
            narrow = sigmas < 2 * (high - low) / count
            each = min(spare // max(1, narrow.sum()), 200)
            extra = np.sinh(np.linspace(-3.5, 3.5, each + 2)[1:-1])
            fine = (means[narrow, None] + sigmas[narrow, None] * extra).ravel()
            lines.append(
                np.union1d(np.linspace(low, high, count), fine[(low < fine) & (fine < high)])
            )
        return lines

    def contour(self, index: int, directions: np.ndarray) -> np.ndarray:
        """Carries points of the unit sphere to those one standard deviation from a class's mean."""
        return self.means[index] + directions @ np.linalg.cholesky(self.covariances[index]).T

    def contains(self, points: np.ndarray) -> np.ndarray:
        low, high = self.window.T
        return np.asarray(((low <= points) & (points <= high)).all(axis=-1))

    def touches(self, count: int) -> Iterator[np.ndarray]:
        """Where two leading classes tie without changing places, which no grid can find.

        Each is a point, a line or a plane, sampled with `count` points along each of its
        directions. Points outside the window, or where a third class wins, are NaN.
        """
        middle, half = self.window.mean(axis=1), np.ptp(self.window, axis=1) / 2
        for pair in self.analysis.pairs:
            boundary, shape = pair.boundary, pair.shape
            if boundary.winner is None or boundary.kind is Kind.EMPTY:
                continue
            assert shape and shape.centre is not None and pair.difference
            curvatures, axes = np.linalg.eigh(
                floats(pair.difference.quadratic) * np.outer(half, half)
            )
            free = axes[:, np.argsort(np.abs(curvatures))[: shape.dimension - shape.rank]]
            centre = (floats(shape.centre)[:, 0] - middle) / half
            points = centre - free @ (free.T @ centre)
            for direction in free.T:
                steps = np.linspace(-1, 1, count)[:, None] * np.sqrt(shape.dimension)
                points = points[..., None, :] + steps * direction
            points = middle + half * points
            scores = self.scores(points)
            leading = scores[boundary.winner] >= scores.max(axis=0) - 1e-6
            yield np.where((leading & self.contains(points))[..., None], points, np.nan)

    def _window(self) -> np.ndarray:
        """Round the classes, and wide enough for the turning points of a boundary near them."""
        reach = _REACH[self.analysis.dimension] * self.sigmas
        low, high = (self.means - reach).min(axis=0), (self.means + reach).max(axis=0)
        if self._samples is not None:
            seen = np.vstack([low, high, self._samples.points])
            low, high = seen.min(axis=0), seen.max(axis=0)
        middle, half = (low + high) / 2, (high - low) / 2
        with np.errstate(all="ignore"):  # a landmark may be out of the range of floats
            landmarks = list(self._landmarks())
        for point in landmarks:
            if (np.abs(point - middle) <= _FURTHEST * half).all():
                low, high = np.minimum(low, point - half / 4), np.maximum(high, point + half / 4)
        middle, half = (low + high) / 2, (high - low) / 2
        if half.max() <= 4 * half.min():
            half = np.maximum(half, half.max() * (0.75 if len(half) == 2 else 1))
        return np.stack([middle - half, middle + half], axis=1)

    def _landmarks(self) -> Iterator[np.ndarray]:
        if self.analysis.intervals is not None:
            yield from (np.array([interval.low]) for interval in self.analysis.intervals[1:])
        elif len(self.analysis.pairs) == 1:
            yield from self._vertices(self.analysis.pairs[0])

    def _vertices(self, pair: Pair) -> Iterator[np.ndarray]:
        """Where the boundary meets its own axes, or else the line through the means."""
        shape, difference = pair.shape, pair.difference
        if shape is None or difference is None:
            return
        if shape.centre is None:
            line = np.linspace(self.means[0], self.means[1], 3)
            start, middle, end = np.subtract(*self.scores(line))
            bend = 2 * (start + end) - 4 * middle
            roots = np.roots([bend, end - start - bend, start])
            for root in sorted(roots[roots.imag == 0].real, key=abs)[:1]:
                yield line[0] + root * (line[2] - line[0])
            return
        centre, level = floats(shape.centre)[:, 0], float(difference.at(shape.centre))
        curvatures, axes = np.linalg.eigh(floats(difference.quadratic))
        for axis in np.argsort(-np.abs(curvatures))[: shape.rank]:
            if curvatures[axis] and level * curvatures[axis] <= 0:
                step = np.sqrt(-level / curvatures[axis]) * axes[:, axis]
                yield from (centre - step, centre + step)
