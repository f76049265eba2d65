"""Classes from Python's lists and arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from derive.geometry import classes, numerals
from derive.geometry.classes import Gaussian
from derive.geometry.errors import ClassError

DOUBLE_TOLERANCE = 1e-9
SINGLE_TOLERANCE = 1e-4


def classes_from(
    means: Any, covariances: Any, priors: Any, names: Any, tolerance: float | None
) -> tuple[list[Gaussian], float]:
    """The classes, and the tolerance to judge them with."""
    means = _per_class(means, "means")
    classes.check_count(count := len(means))
    covariances = _per_class(covariances, "covariances", count)
    priors = _per_class([f"1/{count}"] * count if priors is None else priors, "priors", count)
    if names is None:
        names = [classes.default_name(k) for k in range(count)]
    names = _per_class(names, "names", count)
    if tolerance is None:
        tolerance = _tolerance([means, covariances, priors], depth=4)
    elif not 0 <= tolerance < 1:
        raise ClassError(f"tolerance must be at least 0 and below 1, not {tolerance}")
    tolerance = float(tolerance)
    keys = [f"covariances[{k}]" for k in range(count)]
    found: list[Gaussian] = []
    for k in range(count):
        mean = numerals.vector(means[k], f"means[{k}]")
        if found and len(mean) != found[0].dimension:
            raise ClassError(f"means[{k}] and means[0] differ in length")
        covariance = classes.covariance(covariances[k], len(mean), keys[k], tolerance)
        name = classes.label(str(names[k]), f"names[{k}]")
        prior = classes.prior(priors[k], f"priors[{k}]")
        found.append(Gaussian(name, numerals.column(mean), covariance, prior))
    classes.check_together(found, keys)
    return found, tolerance


def _per_class(value: Any, key: str, count: int | None = None) -> Any:
    entries = _unwrapped(value)
    if not numerals.is_list(entries) or count not in (None, len(entries)):
        raise ClassError(f"{key} must be a list or array with one entry for each class")
    return entries if isinstance(entries, np.ndarray) else [_unwrapped(entry) for entry in entries]


def _unwrapped(value: Any) -> Any:
    """Pandas' tables and the like, as arrays."""
    return np.asarray(value) if hasattr(value, "__array__") else value


def _tolerance(value: Any, depth: int) -> float:
    """That of the coarsest float in the value, or 0 if it holds none."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        if value.dtype.kind != "f":
            return 0
        return SINGLE_TOLERANCE if value.dtype.itemsize < 8 else DOUBLE_TOLERANCE
    if numerals.is_list(value) and depth:
        return max((_tolerance(entry, depth - 1) for entry in value), default=0)
    return DOUBLE_TOLERANCE if isinstance(value, float) else 0
