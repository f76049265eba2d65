# Written by `derive build` as _moments.py. The next build undoes any edit.
"""Each class's weight, mean and scatter, gathered a block of samples at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._support import _WORKING_FLOATS, Array, _outer

# Longer blocks leave the cache.
_ROWS = 32_768


def _blocks(count: int, width: int) -> Iterator[slice]:
    rows = max(1, min(_ROWS, _WORKING_FLOATS // (3 * width)))
    return (slice(start, start + rows) for start in range(0, count, rows))


def classes_of(labels: Array) -> Array:
    """The distinct labels, sorted."""
    try:
        found = [np.unique(labels[block]) for block in _blocks(len(labels), 1)]
        classes = np.unique(np.concatenate(found))
    except TypeError:
        raise ValueError("y has missing labels, or labels of different types") from None
    if (classes != classes).any():
        raise ValueError(f"y has no label in row {np.argmax(labels != labels)}")
    return classes


def _merging(mean: Array, middle: Array, seen: Any, added: Any) -> tuple[Array, Array]:
    """The mean of two sets of samples together, and what their distance adds to the scatter."""
    step = middle - mean
    share = added / (added + seen)
    merged = mean + share[..., None] * step
    between = (seen * share)[..., None, None] * _outer(step, step)
    return merged, between


class Moments:
    """Each class is measured from one of its samples, so a large mean costs no digits."""

    def __init__(self, classes: Array, d: int) -> None:
        self.classes = classes
        self.totals = np.zeros(len(classes))
        self.scatters = np.zeros((len(classes), d, d))
        self._origins, self._offsets = np.zeros((2, len(classes), d))

    @property
    def means(self) -> Array:
        return self._origins + self._offsets

    def add(self, samples: Array, labels: Array, weights: Array | None = None) -> None:
        """Every label must be one of the classes."""
        count = len(self.classes)
        for block in _blocks(*samples.shape):
            rows = samples[block]
            if not np.isfinite(rows).all():
                row = block.start + np.argmin(np.isfinite(rows).all(axis=1))
                raise ValueError(f"X is not finite in row {row}")
            members = self.classes.searchsorted(labels[block]).astype(np.min_scalar_type(count))
            order = members.argsort(kind="stable")
            if weights is not None:
                order = order[weights[block][order] > 0]
            bounds = members[order].searchsorted(np.arange(count + 1, dtype=members.dtype))
            for k in np.flatnonzero(np.diff(bounds)).tolist():
                own = order[bounds[k] : bounds[k + 1]]
                shares = None if weights is None else weights[block][own]
                self._merge(k, rows.take(own, axis=0), shares)

    def _merge(self, k: int, rows: Array, weights: Array | None) -> None:
        if not self.totals[k]:
            self._origins[k] = rows[0]
        # With few features, NumPy's loops are long only if they run along the samples.
        layout = np.ascontiguousarray if rows.shape[1] < 8 else np.asarray
        offsets = layout(rows.T, np.float64)
        offsets -= self._origins[k, :, None]
        total = len(rows) if weights is None else weights.sum()
        middle = (offsets.sum(axis=1) if weights is None else offsets @ weights) / total
        offsets -= middle[:, None]
        if weights is not None:
            offsets *= np.sqrt(weights)
        self.scatters[k] += offsets @ offsets.T
        self._offsets[k], between = _merging(self._offsets[k], middle, self.totals[k], total)
        self.scatters[k] += between
        self.totals[k] += total

    def shrunk(self, covariance: Array, shrinkage: float) -> Array:
        """Moved that fraction of the way to its average variance times the identity."""
        if not shrinkage:
            return covariance
        # A class with no spread of its own borrows that of the whole sample.
        variance = np.trace(covariance) / len(covariance) or self.variance()
        return (1 - shrinkage) * covariance + shrinkage * variance * np.eye(len(covariance))

    def variance(self) -> float:
        """Of the whole sample, averaged over the features."""
        shares = self.totals / self.totals.sum()
        between = shares @ (self.means - shares @ self.means) ** 2
        within = np.linalg.diagonal(self.scatters).sum(axis=0) / self.totals.sum()
        return float((between + within).mean())
