# Written by `derive build` as _linear.py. The next build undoes any edit.
"""Gaussian classes that share a covariance, as a model for the functions of `quadratic`.

Its scores leave out every term of g_i that is the same for all classes.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import quadratic
from ._forms import Affine
from ._support import Array, _apply, _dot, _whitener

# A score is a sum of products up to this size, and errs by about that many roundings.
_SMALL_TERMS = 1e6
_LARGEST_TERMS = 1e10
# Centring costs a pass over the points, so it must make large terms this many times smaller.
_GAIN = 1e4


class _Model(quadratic.Model):
    def __reduce__(self) -> tuple[Any, ...]:
        return _model, (self.means, self.covariances[0], self.priors, self.backend)


def prepare(means: Array, covariance: Array, priors: Array, backend: str) -> quadratic.Model:
    """`means` must be finite, and `covariance` symmetric. BLAS serves for either `backend`."""
    quadratic._check_backend(backend)
    quadratic._check_definite(covariance, "the pooled covariance")
    return _model(means, covariance, priors, backend)


def weights(mean: Array, covariance: Array, prior: Array) -> tuple[Array, Array]:
    """w and w0 for which the score of class i is w[i]ᵀx + w0[i]."""
    covariance_factor_inverse = _whitener(np.linalg.cholesky(covariance))
    image = _apply(covariance_factor_inverse, mean)
    w = _apply(covariance_factor_inverse.mT, image)
    w0 = np.log(prior) - 0.5 * _dot(image, image)
    return w, w0


def axes(means: Array, covariance: Array, priors: Array) -> tuple[Array, Array]:
    """Fisher's axes as rows, and the variance of the means along each, the largest first."""
    whitener, images = _sphering(means, covariance, priors, priors @ means)
    places, spreads, directions = np.linalg.svd(images, full_matrices=False)
    # Whatever the units, each axis points away from the first class that is off its middle.
    leading = places[np.argmax(np.abs(places) > 1e-6, axis=0), np.arange(len(spreads))]
    return _axis(whitener, -np.sign(leading)[:, None] * directions), spreads**2


def _sphering(mean: Array, covariance: Array, prior: Array, centre: Array) -> tuple[Array, Array]:
    whitener = _whitener(np.linalg.cholesky(covariance))
    image = np.sqrt(prior)[..., None] * _apply(whitener, mean - centre)
    return whitener, image


def _axis(whitener: Array, direction: Array) -> Array:
    return _apply(whitener.mT, direction)


def _model(means: Array, covariance: Array, priors: Array, backend: str) -> quadratic.Model:
    covariances = np.broadcast_to(covariance, (len(means), *covariance.shape))
    centres = np.array([np.zeros(len(covariance)), priors @ means])
    with np.errstate(divide="ignore"):
        w, w0 = weights(offsets := means - centres[:, None], covariance, priors)
    plain, centred = np.abs(w * offsets).sum(axis=-1).max(axis=-1)
    if centred > _LARGEST_TERMS:
        return quadratic.prepare(means, covariances, priors, backend)
    if plain <= min(max(_SMALL_TERMS, _GAIN * centred), _LARGEST_TERMS):
        form = Affine(None, w[0], w0[0])
    else:
        form = Affine(centres[1], w[1], w0[1])
    return _Model(means, covariances, priors, backend, form.few, form)
