"""Functions that NumPy and SciPy lack. Positive arguments, the usual ones, go quickest."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from codegen.runtime.arguments import Array


def _is_positive(x: Any) -> bool:
    return bool(np.min(x, initial=1.0) > 0)


def _root(x: Any, n: Any) -> Array:
    """The real n-th root, which a negative number has if n is odd."""
    if np.ndim(n) == 0 and n == 3:
        return np.cbrt(x)
    size = np.abs(x) ** (1 / n)
    return np.where(x >= 0, size, np.where(n % 2 == 1, -size, np.nan))


def _log_size(x: Any) -> Array:
    """ln |x|, but 0 at 0. So x**p is `_sign_power(x, p) * exp(p * _log_size(x))` for every x."""
    return np.log(x if _is_positive(x) else np.abs(x) + (x == 0))


def _sign_power(x: Any, power: Any) -> Array:
    if _is_positive(x):
        return np.broadcast_to(1.0, np.broadcast_shapes(np.shape(x), np.shape(power)))
    return np.sign(x, dtype=np.float64) ** power


def _log_abs(x: Any) -> Array:
    return np.log(np.abs(x))


def _shift(largest: Any) -> Array:
    """What to take from exponents so that none overflows."""
    return np.where(np.isfinite(largest), largest, 0.0)


def _gamma_sign(x: Any) -> Array:
    if _is_positive(x):
        return np.broadcast_to(1.0, np.shape(x))
    return np.where((x > 0) | (np.floor(x) % 2 == 0), 1.0, -1.0)


def _polygamma(order: int, x: Any) -> Array:
    return special.polygamma(order, x) if order else special.digamma(x)
