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


def _are_indices(labels: Array) -> bool:
    """Whether a short table has a place for each, which is quicker than hashing or searching."""
    return labels.dtype.kind in "iu" and labels.min() >= 0 and int(labels.max()) < _ROWS


def _distinct(labels: Array) -> Array:
    if not _are_indices(labels):
        return np.unique(labels)
    return np.flatnonzero(np.bincount(labels.astype(np.intp, copy=False))).astype(labels.dtype)


def _rows_of(samples: Array, rows: Array) -> Array:
    """`take` is the quicker, but would first copy samples that are not laid out in rows."""
    return samples.take(rows, axis=0) if samples.flags.c_contiguous else samples[rows]


def _check_finite(samples: Array, start: int) -> None:
    for block in _blocks(*samples.shape):
        if not (finite := np.isfinite(samples[block]).all(axis=1)).all():
            raise ValueError(f"X is not finite in row {start + block.start + np.argmin(finite)}")


def classes_of(labels: Array) -> Array:
    """The distinct labels, sorted."""
    try:
        found = [_distinct(labels[block]) for block in _blocks(len(labels), 1)]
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
        """Every label must be one of the classes. A sample that is not finite spoils the sums."""
        count, d = self._origins.shape
        for block in _blocks(len(samples), 1):
            members = self._positions(labels[block])
            order = members.argsort(kind="stable")
            if weights is not None:
                order = order[weights[block][order] > 0]
            bounds = members[order].searchsorted(np.arange(count + 1, dtype=members.dtype))
            for k in np.flatnonzero(np.diff(bounds)).tolist():
                own = order[bounds[k] : bounds[k + 1]]
                for rows in (own[part] for part in _blocks(len(own), d)):
                    shares = None if weights is None else weights[block][rows]
                    with np.errstate(invalid="ignore"):
                        self._merge(k, _rows_of(samples[block], rows), shares)
            if not np.isfinite(self._offsets).all():
                _check_finite(samples[block], block.start)

    def _positions(self, labels: Array) -> Array:
        """Of each label among the classes, in a type so small that sorting is by counting."""
        classes, small = self.classes, np.min_scalar_type(len(self.classes))
        if not (_are_indices(classes) and labels.dtype.kind in "iu"):
            return classes.searchsorted(labels).astype(small)
        return classes.searchsorted(np.arange(int(classes[-1]) + 1)).astype(small)[labels]

    def _merge(self, k: int, rows: Array, weights: Array | None) -> None:
        if not self.totals[k]:
            self._origins[k] = rows[0]
        # With few features, NumPy's loops are long only if they run along the samples.
        layout = np.ascontiguousarray if rows.shape[1] < 8 else np.asarray
        offsets = layout(rows.T, np.float64)
        offsets -= self._origins[k, :, None]
        total = len(rows) if weights is None else weights.sum()
        middle = offsets @ (np.ones(total) if weights is None else weights) / total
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
