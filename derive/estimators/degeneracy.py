"""Which features say something new, judged in a way that does not depend on their units."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from generated._moments import Moments
from generated._support import Array

# A feature is redundant if others leave less than this share of its variance unexplained.
_UNEXPLAINED = 1e-12
_ROUNDINGS = 4


def variances(moments: Moments) -> Array:
    """Within the classes, or else between them. It is 0 for a feature that only rounding varies."""
    means = moments.means[moments.totals > 0]
    noise = (_ROUNDINGS * np.finfo(float).eps * np.abs(means).max(axis=0)) ** 2
    within = np.linalg.diagonal(moments.scatters).sum(axis=0) / moments.totals.sum()
    between = (means - means[0]).var(axis=0)
    return np.where(within > noise, within, np.where(between > noise, between, 0))


class Redundancy:
    """Correlations that are singular only where the whole sample obeys a linear equation."""

    def __init__(self, moments: Moments) -> None:
        scales = np.sqrt(variances(moments))
        self.varying = varying = np.flatnonzero(scales)
        scales, means = scales[varying], moments.means[moments.totals > 0][:, varying]
        # A distant class would make all features look alike, so it is brought near.
        steps = (means - means[0]) / scales
        steps /= np.abs(steps).max(axis=1, keepdims=True, initial=1)
        within = moments.scatters.sum(axis=0)[np.ix_(varying, varying)] / moments.totals.sum()
        products = within / scales / scales[:, None] + steps.T @ steps
        lengths = np.sqrt(np.diagonal(products))
        self._correlations = products / lengths / lengths[:, None]

    def distinct(self) -> Array:
        """The features that vary, and are no copy of an earlier one in other units."""
        copies = np.tril(1 - self._correlations**2 <= _UNEXPLAINED, -1)
        return self.varying[~copies.any(axis=1)]

    def independent(self) -> Array:
        """Those that are no linear function of earlier ones, by Cholesky's steps."""
        with suppress(np.linalg.LinAlgError):
            if (np.diagonal(np.linalg.cholesky(self._correlations)) ** 2 > _UNEXPLAINED).all():
                return self.varying
        factor, kept = np.zeros_like(self._correlations), []
        for j, column in enumerate(self._correlations):
            rest = column[j:] - factor[j:, :j] @ factor[j, :j]
            if rest[0] > _UNEXPLAINED:
                factor[j:, j] = rest / np.sqrt(rest[0])
                kept.append(j)
        return self.varying[kept]
