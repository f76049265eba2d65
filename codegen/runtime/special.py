"""Functions that NumPy lacks."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from codegen.runtime.arguments import Array


def _log_sum_exp(terms: Array, axis: int) -> Array:
    largest = np.max(terms, axis=axis, keepdims=True, initial=-np.inf)
    shift = np.where(np.isfinite(largest), largest, 0.0)
    return np.log(np.sum(np.exp(terms - shift), axis=axis)) + np.squeeze(shift, axis)


def _softmax(scores: Array) -> Array:
    weights = np.exp(scores - np.max(scores, axis=-1, keepdims=True))
    return weights / np.sum(weights, axis=-1, keepdims=True)


def _erf(x: Any) -> Array:
    return np.vectorize(math.erf, otypes=[np.float64])(x)


def _erfc(x: Any) -> Array:
    return np.vectorize(math.erfc, otypes=[np.float64])(x)


def _log_gamma(x: Any) -> Array:
    """ln |Γ(x)|, which is infinite at the poles."""
    infinite = ((x <= 0) & (x == np.floor(x))) | (x > 1e305)
    finite = np.vectorize(math.lgamma, otypes=[np.float64])(np.where(infinite, 1.0, x))
    return np.where(infinite, np.inf, finite)
