"""A kernel's model, and the way from a user's points to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils import assert_all_finite

from generated import _linear, quadratic
from generated._support import Array

# The floats in the temporary arrays of one block, beside the kernels' own.
_BLOCK_FLOATS = 400_000


@dataclass(frozen=True)
class Fitted:
    """`model` knows only the `features` that are listed. `covariances` are those of them all."""

    model: quadratic.Model
    features: Array
    covariances: Array

    def over_rows(self, function: Callable[[Array], Array], X: Array, width: int = 0) -> Array:
        """`function` takes the model's features, and makes `width` temporary floats a row."""
        is_whole = len(self.features) == X.shape[1]
        width += 0 if is_whole else X.shape[1]
        rows = max(1, _BLOCK_FLOATS // width) if width else len(X)

        def block(start: int) -> Array:
            points = X[start : start + rows]
            if not is_whole:
                assert_all_finite(points, input_name="X")
            return function(points if is_whole else points.take(self.features, axis=1))

        first = block(0)
        if len(first) == len(X):
            return first
        result = np.empty_like(first, shape=(len(X), *first.shape[1:]))
        result[:rows] = first
        for start in range(rows, len(X), rows):
            result[start : start + rows] = block(start)
        return result

    @cached_property
    def weights(self) -> tuple[Array, Array]:
        """For a shared covariance. Two classes have one row, for the log-odds of the second."""
        means, covariance, priors = self.model.means, self.model.covariances[0], self.model.priors
        # Large means cancel in a difference, unless they are measured from between the classes.
        centre = means.mean(axis=0) * (len(means) == 2)
        with np.errstate(divide="ignore"):
            w, w0 = _linear.weights(means - centre, covariance, priors)
        if len(means) == 2:
            w, w0 = np.diff(w, axis=0), np.diff(w0)
        return self.widened(w), w0 - w @ centre

    @cached_property
    def axes(self) -> tuple[Array, Array]:
        """For a shared covariance: Fisher's axes, and the share of the means' variance on each."""
        model, most = self.model, len(self.model.means) - 1
        axes, spreads = _linear.axes(model.means, model.covariances[0], model.priors)
        return axes[:most], spreads[:most] / (spreads.sum() or 1)

    def widened(self, rows: Array) -> Array:
        """With a 0 for each feature that is left out."""
        whole = np.zeros((len(rows), self.covariances.shape[-1]))
        whole[:, self.features] = rows
        return whole
