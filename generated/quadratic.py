# Written by `derive build` as quadratic.py. The next build undoes any edit.
"""The Bayes classifier for Gaussian classes that each have their own covariance.

For K classes in d dimensions, `means` is (K, d), `covariances` is (K, d, d), and `priors` is (K,)
or None for equal ones; priors are scaled to sum to 1. `X` is (n, d), or (d,) for one point, whose
result then has no n axis. A bad argument raises ValueError, which names it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._forms import SMALL_MATRIX, Form, Monomials, Pairs, Squares
from ._moments import Moments, classes_of
from ._support import (
    Array,
    _apply,
    _dot,
    _is_symmetric,
    _log_diagonal,
    _plan,
    _real,
    _share,
    _whitener,
)

__all__ = ["Model", "discriminants", "estimate", "posteriors", "predict", "prepare", "weights"]

# With the means up to R whitened units from the centre, monomials err by about 10 R² roundings
# and stacked squares by 20 R. These limits keep both under 1e-12.
_MONOMIAL_REACH = 16
_STACKED_REACH = 200
# Two classes share their axes only while the ratio of their variances varies this little.
_PAIR_SPREAD = 30
# Variances further from 1 than this many powers of ten could leave the range of float32.
_SINGLE_DECADES = 30
# Up to this many multiplications, setting up blocks costs more than it saves.
_FEW_OPERATIONS = 40_000


@dataclass(frozen=True, eq=False)
class Model:
    """What `prepare` returns. It cannot be changed, may be shared among threads, and pickles."""

    means: Array = field(repr=False)
    covariances: Array = field(repr=False)
    priors: Array
    backend: str
    _few: Callable[[Array], Array] = field(repr=False)  # scores without setting up blocks
    _form: Form = field(repr=False)
    dtype: str = field(default="float64", repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _model, (self.means, self.covariances, self.priors, self.backend, self.dtype)


def estimate(
    X: ArrayLike, y: ArrayLike, ddof: int = 0, shrinkage: float = 0.0
) -> tuple[Array, Array, Array, Array]:
    """The sorted labels in y, and their means, covariances and priors in the samples X.

    A covariance is divided by its class's count less `ddof`, then moved the fraction `shrinkage`
    of the way to its average variance times the identity.
    """
    samples, labels = _real("X", X), np.asarray(y)
    if samples.ndim != 2 or not samples.size:
        raise ValueError(f"X must have shape (n, d), with at least one sample, not {samples.shape}")
    if labels.shape != samples.shape[:1]:
        raise ValueError(f"y must have shape {samples.shape[:1]} to match X, not {labels.shape}")
    if not 0 <= shrinkage <= 1:
        raise ValueError(f"shrinkage must be between 0 and 1, not {shrinkage}")
    if ddof < 0:
        raise ValueError(f"ddof must not be negative, but is {ddof}")
    classes, d = classes_of(labels), samples.shape[1]
    moments = Moments(classes, d)
    moments.add(samples, labels)
    covariances = np.empty((len(classes), d, d))
    for k, (label, count) in enumerate(zip(classes.tolist(), moments.totals, strict=True)):
        if count <= ddof or (count <= d and not shrinkage):
            raise ValueError(
                f"class {label!r} has too few samples ({count:.0f}) for {d} features and"
                f" ddof={ddof}; add samples, or pass shrinkage > 0"
            )
        covariances[k] = moments.shrunk(moments.scatters[k] / (count - ddof), shrinkage)
        _check_definite(covariances[k], f"the covariance of class {label!r}")
    return classes, moments.means, covariances, moments.totals / len(labels)


def weights(
    means: ArrayLike, covariances: ArrayLike, priors: ArrayLike | None = None
) -> tuple[Array, Array, Array]:
    """W, w and w0 for which g_i(x) = xᵀW[i] x + w[i]ᵀx + w0[i].

    To evaluate g_i use `discriminants`: this form loses digits when the means are far from 0.
    """
    with np.errstate(divide="ignore"):
        return _weights(*_checked(means, covariances, priors))


def prepare(
    means: ArrayLike,
    covariances: ArrayLike,
    priors: ArrayLike | None = None,
    backend: str = "numpy",
    dtype: DTypeLike = "float64",
) -> Model:
    """Factorise the covariances, and choose the fastest form that is accurate for these classes.

    `backend` is "numpy" or "numba". With `dtype` float32, the products for many features are in
    single precision, which is faster. Results are float64 either way.
    """
    _check_backend(backend)
    if (precision := np.dtype(dtype).name) not in ("float64", "float32"):
        raise ValueError(f"dtype must be float64 or float32, not {precision}")
    return _model(*_checked(means, covariances, priors), backend, precision)


def discriminants(model: Model, X: ArrayLike) -> Array:
    """g_i for each point and class, as (n, K), without the d/2 ln 2π that all classes share."""
    return _table(model, X, None)


def posteriors(model: Model, X: ArrayLike) -> Array:
    """The probability of each class at each point, as (n, K). Rows sum to 1."""
    return _table(model, X, _normalise)


def predict(model: Model, X: ArrayLike) -> Array:
    """The index of the largest g_i at each point; the first, if several tie.

    Raises ValueError for a point that is not finite.
    """
    points, single = _points(model, X)
    count = len(model.means)
    labels = np.empty(len(points), np.intp)
    ranks = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))[:, None]

    def choose(scores: Array, start: int) -> None:
        best = scores.max(axis=0)
        if not (finite := np.isfinite(best)).all():
            row = start + int(np.argmin(finite))
            fault = "too large to score" if np.isfinite(points[row]).all() else "not finite"
            raise ValueError(f"X is {fault} in row {row}")
        # Unlike argmax, this runs along the points and has no branches.
        first = ((scores == best) * ranks).max(axis=0)
        np.subtract(count, first, out=labels[start : start + len(best)])

    _evaluate(model, points, choose, keep=False)
    return labels[0] if single else labels


def _weights(mean: Array, covariance: Array, prior: Array) -> tuple[Array, Array, Array]:
    covariance_factor = np.linalg.cholesky(covariance)
    covariance_factor_inverse = _whitener(covariance_factor)
    W = -0.5 * (covariance_factor_inverse.mT @ covariance_factor_inverse)
    image = _apply(covariance_factor_inverse, mean)
    w = _apply(covariance_factor_inverse.mT, image)
    w0 = np.log(prior) - 0.5 * _dot(image, image) - _log_diagonal(covariance_factor)
    return W, w, w0


def _whitening(covariance: Array, prior: Array) -> tuple[Array, Array]:
    covariance_factor = np.linalg.cholesky(covariance)
    whitener = 0.5 * np.sqrt(2) * _whitener(covariance_factor)
    peak = np.log(prior) - _log_diagonal(covariance_factor)
    return whitener, peak


def _centring(mean: Array, whitener: Array, centre: Array) -> tuple[Array, Array]:
    centred_mean = mean - centre
    shift = -_apply(whitener, centred_mean)
    return centred_mean, shift


def _scoring(x: Array, mean: Array, whitener: Array, peak: Array) -> Array:
    whitened = _apply(whitener, x - mean)
    return peak - _dot(whitened, whitened)


def _normalise(scores: Array, start: int) -> None:
    # Any shift will do. This one keeps exp off its slow branch for an argument of 0.
    scores -= scores.max(axis=0) - 0.25
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)


def _checked(
    means: ArrayLike, covariances: ArrayLike, priors: ArrayLike | None
) -> tuple[Array, Array, Array]:
    """Copies in float64, with the covariances exactly symmetric and the priors summing to 1."""
    centres, matrices = _real("means", means), _real("covariances", covariances)
    if centres.ndim != 2 or not centres.size:
        raise ValueError(f"means must have shape (K, d), not {centres.shape}")
    count, d = centres.shape
    shares = np.ones(count) if priors is None else _real("priors", priors).astype(np.float64)
    for name, array, shape in (
        ("means", centres, (count, d)),
        ("covariances", matrices, (count, d, d)),
        ("priors", shares, (count,)),
    ):
        if array.shape != shape:
            raise ValueError(f"{name} must have shape {shape} to match means, not {array.shape}")
        if not (finite := np.isfinite(array).reshape(count, -1).all(axis=1)).all():
            raise ValueError(f"{name} must be finite, and are not for class {np.argmin(finite)}")
    if shares.min() < 0 or shares.max() == 0:
        raise ValueError("priors must not be negative, or all 0")
    symmetric = matrices.astype(np.float64) / 2
    symmetric = symmetric + symmetric.mT
    for k in range(count):
        if not _is_symmetric(matrices[k]):
            raise ValueError(f"covariances[{k}], the covariance of class {k}, is not symmetric")
        _check_definite(symmetric[k], f"the covariance of class {k}")
    shares /= shares.max()
    return centres.astype(np.float64, order="C"), symmetric, shares / shares.sum()


def _check_backend(backend: str) -> None:
    if backend not in ("numpy", "numba"):
        raise ValueError(f'backend must be "numpy" or "numba", not {backend!r}')


def _check_definite(covariance: Array, name: str) -> None:
    """Each variance must have a little to spare. That is relative, so scale is not singularity."""
    spare = 16 * len(covariance) * np.finfo(np.float64).eps
    try:
        np.linalg.cholesky(covariance - spare * np.diag(np.diagonal(covariance)))
    except np.linalg.LinAlgError:
        raise ValueError(
            f"{name} is singular or not positive definite;"
            " drop constant or redundant features, or estimate it with shrinkage > 0"
        ) from None


def _model(
    means: Array, covariances: Array, priors: Array, backend: str, dtype: str = "float64"
) -> Model:
    with np.errstate(all="ignore"):
        whiteners, peaks = _whitening(covariances, priors)
        form = _compiled_form(means, whiteners, peaks) if backend == "numba" else None
        form = form or _numpy_form(means, covariances, priors, whiteners, peaks, dtype)
    for array in (means, covariances, priors, whiteners, peaks):
        array.flags.writeable = False
    few = partial(_scoring, mean=means, whitener=whiteners, peak=peaks)
    return Model(means, covariances, priors, backend, few, form, dtype)


def _compiled_form(means: Array, whiteners: Array, peaks: Array) -> Form | None:
    try:
        from ._compiled import LARGEST_DIMENSION, Compiled
    except ImportError as error:
        raise ImportError(
            'backend="numba" needs Numba, which the extra derive-notes[numba] installs'
        ) from error
    return Compiled(means, whiteners, peaks) if means.shape[1] <= LARGEST_DIMENSION else None


def _numpy_form(
    means: Array, covariances: Array, priors: Array, whiteners: Array, peaks: Array, dtype: str
) -> Form:
    count, d = means.shape
    decades = np.abs(np.log10(np.linalg.diagonal(covariances))).max()
    dtype = dtype if decades < _SINGLE_DECADES else "float64"
    centre = means.mean(axis=0)
    centred_means, shifts = _centring(means, whiteners, centre)
    reach = np.linalg.norm(_apply(np.abs(whiteners), np.abs(centred_means)), axis=-1).max()
    if not reach <= _STACKED_REACH:
        return Squares(means, whiteners, np.zeros_like(means), peaks, dtype)
    terms = (d + 1) * (d + 2) // 2
    # Rough costs for a point, in multiplications by BLAS.
    cheaper = terms * (count + 5) < count * d * (0.65 * d + 15) and count * terms <= SMALL_MATRIX
    # A monomial has the units of a variance, so it leaves the range of floats first.
    moderate = decades < 100
    if reach <= _MONOMIAL_REACH and cheaper and moderate:
        return Monomials(centre, *_weights(centred_means, covariances, priors))
    # Pairs cancel as monomials do, but only one of their two factors adds up rounding errors.
    near = reach * np.linalg.norm(shifts, axis=-1).max() <= _MONOMIAL_REACH**2
    # These are the sizes at which they were measured to be the faster.
    if near and moderate and 56 <= d <= 256 and 6 <= count <= 64:
        pairs = Pairs(centre, whiteners, *_weights(centred_means, covariances, priors)[1:], dtype)
        if pairs.spread <= _PAIR_SPREAD:
            return pairs
    return Squares(centre[None], whiteners, shifts, peaks, dtype)


def _points(model: Model, X: ArrayLike) -> tuple[Array, bool]:
    """X as (n, d), and whether it was one point."""
    if not isinstance(model, Model):
        raise TypeError(f"model must come from prepare(), not be a {type(model).__name__}")
    points, d = _real("X", X), model.means.shape[1]
    if points.shape != (0,) and (points.ndim not in (1, 2) or points.shape[-1] != d):
        raise ValueError(f"X must have shape (n, {d}) or ({d},), not {points.shape}")
    return (points, False) if points.ndim == 2 else (points.reshape(-1, d), points.size > 0)


def _table(model: Model, X: ArrayLike, finish: Callable[[Array, int], None] | None) -> Array:
    points, single = _points(model, X)
    scores = _evaluate(model, points, finish, keep=True)
    return scores[:, 0] if single else scores.T


def _evaluate(
    model: Model, points: Array, finish: Callable[[Array, int], None] | None, keep: bool
) -> Array:
    """Pass each block's (K, rows) scores, and its first row, to `finish` while they are in cache.

    With `keep`, the blocks are parts of the (K, n) result; without, they are overwritten.
    """
    (n, d), count, form = points.shape, len(model.means), model._form
    if n <= 1 or n * count * (d * d + 200) <= _FEW_OPERATIONS:
        with np.errstate(all="ignore"):
            scores = model._few(np.asarray(points, np.float64)[:, None]).T
            if finish:
                finish(scores, 0)
        return scores
    scores = np.empty((count, n if keep else 0))
    # A form of ours centres float32 points in float64, so they need no copy.
    direct = model.backend == "numpy" and points.dtype == model.dtype
    precision = points.dtype if direct else np.dtype(np.float64)
    ready = points.dtype == precision and points.flags.c_contiguous and points.flags.aligned
    width, work = form.width + (0 if ready else 2 * d), form.work
    if finish:
        width, work = width + 2 * count + 2, work and work + 4 * count
    threads, rows = _plan(n, width, work, form.most_rows)

    def task(starts: Iterable[int]) -> None:
        score, out = form.scorer(rows), scores if keep else np.empty((count, rows))
        for start in starts:
            column, length = start if keep else 0, min(rows, n - start)
            score(np.asarray(points[start : start + rows], precision), out, column)
            if finish:
                finish(out[:, column : column + length], start)

    _share(task, range(0, n, rows), threads)
    return scores
