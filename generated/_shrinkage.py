# Written by `derive build` as _shrinkage.py. The next build undoes any edit.
"""Ledoit and Wolf's estimate of each class's covariance, on standardised features."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._moments import Moments
from ._support import Array


def _error(
    count: Any,
    mean_u: Array,
    mean_v: Array,
    uu: Array,
    uv: Array,
    vv: Array,
    uuv: Array,
    uvv: Array,
    uuvv: Array,
) -> Array:
    """The variance of the estimate `uv` of the covariance of two features."""
    product = mean_u * mean_v * (4 * uv + 3 * mean_u * mean_v)
    total = uuvv + uu * mean_v**2 + vv * mean_u**2 + product
    fourth = total - 2 * mean_u * uvv - 2 * mean_v * uuv
    return (fourth - uv**2) / count


def _intensity(error: Any, distance: Any) -> Any:
    return np.minimum(distance, error) / distance


class FourthMoments(Moments):
    """It also sums u²v and u²v² for each two features, measured from the class's origin."""

    def __init__(self, classes: Array, d: int) -> None:
        super().__init__(classes, d)
        self._thirds, self._fourths = np.zeros((2, len(classes), d, d))

    def _merge(self, k: int, rows: Array, weights: Array | None) -> None:
        offsets = np.subtract(rows, self._origins[k] if self.totals[k] else rows[0], dtype=float)
        squares = offsets**2
        weighted = squares if weights is None else squares * weights[:, None]
        self._thirds[k] += weighted.T @ offsets
        self._fourths[k] += weighted.T @ squares
        super()._merge(k, rows, weights)

    def ledoit_wolf(self, k: int, spare: Array) -> Array:
        """A feature that is constant in class k is standardised by its `spare` variance."""
        count, d = self.totals[k], len(spare)
        covariance = self.scatters[k] / (count or 1)
        own, mean = np.diagonal(covariance), self._offsets[k]
        if not own.any():
            return covariance
        variances = np.where(own, own, spare)
        precisions = np.divide(1, variances, out=np.zeros(d), where=variances > 0)
        target = np.diag(own @ precisions / np.count_nonzero(variances) * variances)
        thirds, fourths = self._thirds[k] / count, self._fourths[k] / count
        errors = _error(
            count, mean[:, None], mean, own[:, None], covariance, own, thirds, thirds.T, fourths
        )
        error = precisions @ errors @ precisions
        distance = precisions @ (covariance - target) ** 2 @ precisions
        intensity = _intensity(max(error, 0), distance) if distance else 0
        return (1 - intensity) * covariance + intensity * target
