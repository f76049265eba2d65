# Written by `derive build` as univariate.py. The next build undoes any edit.
"""Two Gaussian classes on a line: where they tie, and which one wins.

Arguments broadcast. Sigmas are standard deviations. Priors are weights: only their ratio matters.
A bad parameter raises ValueError, which names it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._support import Array, _batch, _blockwise, _real

__all__ = ["boundaries", "classify", "coefficients", "log_odds"]

# Between these the plain logarithm is as good: it neither cancels nor leaves the range of floats.
_LEAST_LEVEL, _GREATEST_LEVEL = 1 / 64, 600
_PUT_OFF = -np.inf  # no root has this value
_CAREFUL_ROWS = 8000


def coefficients(
    mu1: ArrayLike,
    sigma1: ArrayLike,
    mu2: ArrayLike,
    sigma2: ArrayLike,
    prior1: ArrayLike = 0.5,
    prior2: ArrayLike = 0.5,
) -> tuple[Array, Array, Array]:
    """The a, b and c for which the classes tie where a x² + b x + c = 0.

    To solve that equation use `boundaries`: the quadratic formula loses digits.
    """
    classes = _checked(mu1, sigma1, mu2, sigma2, prior1, prior2)

    def kernel(a: Array, b: Array, c: Array, *classes: Array) -> None:
        a[...], b[...], c[...] = _coefficients(*classes)

    a, b, c = _blockwise(kernel, classes, [(), (), ()], width=16, work=40)
    return a, b, c


def boundaries(
    mu1: ArrayLike,
    sigma1: ArrayLike,
    mu2: ArrayLike,
    sigma2: ArrayLike,
    prior1: ArrayLike = 0.5,
    prior2: ArrayLike = 0.5,
) -> tuple[Array, Array]:
    """The points at which the classes tie, as (lower, upper).

    One point comes as (point, NaN). None, as for identical classes or a prior of 0, is (NaN, NaN).
    """
    classes = _named(mu1, sigma1, mu2, sigma2, prior1, prior2)
    results = _blockwise(_ordinary_boundaries, classes, [(), ()], width=24, work=100)
    lower, upper = map(np.atleast_1d, results)
    # Blocks of float64 are views, so this pass can write to them.
    arrays = {"lower": lower, "upper": upper, **classes}
    _blockwise(_finish_boundaries, arrays, [], width=10, work=2)
    return lower.reshape(results[0].shape)[()], upper.reshape(results[0].shape)[()]


def log_odds(
    x: ArrayLike,
    mu1: ArrayLike,
    sigma1: ArrayLike,
    mu2: ArrayLike,
    sigma2: ArrayLike,
    prior1: ArrayLike = 0.5,
    prior2: ArrayLike = 0.5,
) -> Array:
    """The log of the posterior odds of class 1 over class 2 at x."""
    classes = _checked(mu1, sigma1, mu2, sigma2, prior1, prior2)

    def kernel(odds: Array, x: Array, *classes: Array) -> None:
        odds[...] = _log_odds(x, _compare(*classes))

    return _blockwise(kernel, {"x": _real("x", x), **classes}, [()], width=24, work=12)[0]


def classify(
    x: ArrayLike,
    mu1: ArrayLike,
    sigma1: ArrayLike,
    mu2: ArrayLike,
    sigma2: ArrayLike,
    prior1: ArrayLike = 0.5,
    prior2: ArrayLike = 0.5,
) -> Array:
    """True where class 1 is strictly the more probable. Raises ValueError if an x is not finite."""
    classes = _checked(mu1, sigma1, mu2, sigma2, prior1, prior2)
    points = _real("x", x)
    interval = _interval(classes)

    def kernel(wins: Array, x: Array, *classes: Array) -> None:
        if not np.isfinite(x).all():
            where = np.unravel_index(np.argmin(np.isfinite(points)), points.shape or (1,))
            raise ValueError(f"x is not finite in row {', '.join(map(str, where))}")
        if interval is None:
            np.greater(_log_odds(x, _compare(*classes)), 0, out=wins)
        elif interval.inside:
            np.logical_and(x > interval.low, x < interval.high, out=wins)
        else:
            np.logical_or(x < interval.low, x > interval.high, out=wins)

    if interval is None:
        return _blockwise(kernel, {"x": points, **classes}, [()], width=24, work=12, dtype=bool)[0]
    return _blockwise(kernel, {"x": points}, [()], width=2, work=1, dtype=bool)[0]


def _named(*values: ArrayLike) -> dict[str, Array]:
    names = ("mu1", "sigma1", "mu2", "sigma2", "prior1", "prior2")
    return {name: _real(name, value) for name, value in zip(names, values, strict=True)}


def _checked(*values: ArrayLike) -> dict[str, Array]:
    classes, least = _named(*values), {}
    _batch(classes)
    for name, array in classes.items():
        least[name], most = (array.min(), array.max()) if array.size else (1, 1)
        if not (math.isfinite(least[name]) and math.isfinite(most)):
            raise ValueError(f"{name} must be finite")
        if name.startswith("sigma") and least[name] <= 0:
            raise ValueError(f"{name} must be positive, not {least[name]}")
        if name.startswith("prior") and least[name] < 0:
            raise ValueError(f"{name} must not be negative, but is {least[name]}")
    priors = classes["prior1"], classes["prior2"]
    if least["prior1"] == least["prior2"] == 0 and not np.logical_or(*priors).all():
        raise ValueError("prior1 and prior2 must not both be 0")
    return classes


def _coefficients(
    mu1: Array, sigma1: Array, mu2: Array, sigma2: Array, prior1: Array, prior2: Array
) -> tuple[Array, Array, Array]:
    a = (sigma1 + sigma2) * (sigma1 - sigma2)
    sigma2_squared = sigma2**2
    sigma1_squared = sigma1**2
    b = 2 * mu1 * sigma2_squared - 2 * mu2 * sigma1_squared
    log_value = np.log(prior2 * sigma1 / (prior1 * sigma2))
    difference = mu2**2 * sigma1_squared - mu1**2 * sigma2_squared
    c = difference - 2 * sigma1_squared * sigma2_squared * log_value
    return a, b, c


class _Pair(NamedTuple):
    """The two classes, as seen from the narrower one."""

    side: Array  # 1 if that is class 1, and -1 if it is class 2
    narrow: Array  # its sigma
    wide: Array  # the other sigma
    ratio: Array  # narrow / wide
    slack: Array  # 1 - ratio
    origin: Array  # its mean
    separation: Array  # from there to the other mean
    level: Array  # the difference of squared standard scores at which the classes tie


def _compare(
    mu1: Array, sigma1: Array, mu2: Array, sigma2: Array, prior1: Array, prior2: Array
) -> _Pair:
    side = np.copysign(1, sigma2 - sigma1)
    narrow = np.minimum(sigma1, sigma2)
    wide = np.maximum(sigma1, sigma2)
    ratio = narrow / wide
    slack = (wide - narrow) / wide
    origin = np.where(side > 0, mu1, mu2)
    separation = side * (mu2 - mu1)
    signed1 = side * prior1
    signed2 = side * prior2
    narrow_peak = np.maximum(signed1, -signed2)
    wide_peak = ratio * np.maximum(signed2, -signed1)
    excess = narrow_peak * slack + ratio * (signed1 - signed2)
    rise = np.abs(excess) / np.minimum(narrow_peak, wide_peak)
    grown = 1 + rise
    kept = np.minimum(2, grown) - 1
    total = (np.minimum(1, rise) - kept) / grown + np.log(grown)
    level = 2 * np.copysign(total, excess)
    return _Pair(side, narrow, wide, ratio, slack, origin, separation, level)


def _compare_plainly(
    mu1: Array, sigma1: Array, mu2: Array, sigma2: Array, prior1: Array, prior2: Array
) -> _Pair:
    """Its `level` errs by a few roundings of 1, rather than of itself."""
    side = np.copysign(1, sigma2 - sigma1)
    narrow = np.minimum(sigma1, sigma2)
    wide = np.maximum(sigma1, sigma2)
    ratio = narrow / wide
    slack = (wide - narrow) / wide
    origin = np.where(side > 0, mu1, mu2)
    separation = side * (mu2 - mu1)
    prior_ratio = prior1 / prior2
    sigma_ratio = sigma2 / sigma1
    level = 2 * side * np.log(prior_ratio * sigma_ratio)
    return _Pair(side, narrow, wide, ratio, slack, origin, separation, level)


def _log_odds(x: Array, pair: _Pair) -> Array:
    side, narrow, wide, ratio, slack, origin, separation, level = pair
    delta = separation / wide
    z = (x - origin) / narrow
    odds = 0.5 * side * (level - (delta + slack * z) * (z * (1 + ratio) - delta))
    certain = np.isinf(level)
    return np.where(certain & ~np.isnan(x), side * level, odds) if certain.any() else odds


def _roots(pair: _Pair) -> tuple[Array, Array, Array]:
    _, narrow, wide, ratio, slack, origin, separation, level = pair
    curvature = slack * (1 + ratio)
    delta = separation / wide
    delta_squared = delta**2
    radicand = delta_squared + curvature * level
    root = np.copysign(np.sqrt(radicand), delta)
    pivot = root + delta * ratio
    z = (delta_squared + level) / pivot
    near = origin + z * narrow
    far = origin - pivot * narrow / curvature
    return near, far, radicand


def _distant_roots(pair: _Pair) -> tuple[Array, Array]:
    _, _, wide, ratio, slack, origin, separation, level = pair
    curvature = slack * (1 + ratio)
    closeness = wide / separation
    closeness_squared = closeness**2
    radicand = 1 + curvature * level * closeness_squared
    root = np.sqrt(radicand)
    pivot = ratio + root
    near = origin + ratio * separation * (1 + level * closeness_squared) / pivot
    far = origin - pivot * ratio * separation / curvature
    return near, far


def _threshold(pair: _Pair) -> Array:
    _, _, wide, _, _, origin, separation, level = pair
    closeness = wide / separation
    return origin + 0.5 * separation + 0.5 * closeness * level * wide


def _crossings(pair: _Pair) -> tuple[Array, Array]:
    """Both roots, in either order. The far one is infinite when the sigmas are equal."""
    near, far, radicand = _roots(pair)
    if (overflowed := radicand == np.inf).any():
        near, far = np.where(overflowed, _distant_roots(pair), (near, far))
    if (touching := radicand == 0).any():
        near = np.where(touching, far, near)
    if (equal := pair.slack == 0).any():
        near = np.where(equal, _threshold(pair), near)
    return near, far


def _ordinary_boundaries(lower: Array, upper: Array, *classes: Array) -> None:
    """The short way. A pair that it does not suit, or a bad one, is marked as `_PUT_OFF`."""
    pair = _compare_plainly(*classes)
    size = np.abs(pair.level)
    ordinary = (size > _LEAST_LEVEL) & (size < _GREATEST_LEVEL) & (pair.slack > 0)
    ordinary = ordinary & (pair.narrow > 0) & (classes[-1] > 0)
    if not ordinary.any():
        return _careful_boundaries(lower, upper, *classes)
    near, far, radicand = _roots(pair)
    gap = np.maximum(near, far, out=upper) - np.minimum(near, far, out=lower)
    ordinary = ordinary & ((radicand < 0) | ((radicand > 0) & (gap > 0) & (gap < np.inf)))
    return np.copyto(upper, _PUT_OFF, where=~ordinary)


def _finish_boundaries(lower: Array, upper: Array, *classes: Array) -> None:
    """Its blocks are longer, since a few pairs cost nearly as much to set up as many."""
    marked = np.flatnonzero(upper == _PUT_OFF)
    for start in range(0, len(marked), _CAREFUL_ROWS):
        places = np.unravel_index(marked[start : start + _CAREFUL_ROWS], upper.shape)
        roots = np.empty((2, len(places[0])))
        _careful_boundaries(*roots, *(np.broadcast_to(a, upper.shape)[places] for a in classes))
        lower[places], upper[places] = roots


def _careful_boundaries(lower: Array, upper: Array, *classes: Array) -> None:
    _checked(*classes)
    near, far = _crossings(_compare(*classes))
    if (endless := np.isinf(near) | np.isinf(far)).any():
        near = np.where(np.isinf(near), np.nan, near)
        far = np.where(endless, np.nan, far)
    np.fmin(near, far, out=lower)
    np.maximum(near, far, out=upper)
    np.copyto(upper, np.nan, where=lower == upper)


class _Interval(NamedTuple):
    """Class 1 wins strictly inside it, or else strictly outside."""

    inside: bool
    low: float
    high: float


def _interval(classes: dict[str, Array]) -> _Interval | None:
    """The thresholds, if this is a single pair of classes and they cross."""
    if any(array.ndim for array in classes.values()):
        return None
    with np.errstate(all="ignore"):
        pair = _compare(*(np.asarray(array, np.float64) for array in classes.values()))
        near, far = _crossings(pair)
        if not np.isfinite(near) or np.isnan(far):
            return None
        # An end is a rounded root, so the log-odds say which side it belongs to.
        ends = np.sort([near, far])
        beyond = np.nextafter(ends, pair.side * np.array([-np.inf, np.inf]))
        low, high = np.where(np.isfinite(ends) & (_log_odds(ends, pair) > 0), beyond, ends)
    return _Interval(bool(pair.side > 0), low, high)
