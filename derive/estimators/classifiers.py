"""The Gaussian classifiers, with a covariance for each class or one for all."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from derive.estimators.degeneracy import Redundancy, variances
from derive.estimators.fitted import Fitted
from generated import _linear, quadratic
from generated._moments import Moments, classes_of
from generated._shrinkage import FourthMoments
from generated._support import Array

LEAST_SHRINKAGE = 0.01
Shrinkage = float | Literal["auto"] | None


class _GaussianClassifier(ClassifierMixin, BaseEstimator, ABC):
    classes_: Array
    _moments: Moments
    _fit: Fitted | None

    def __init__(
        self,
        *,
        priors: ArrayLike | None = None,
        shrinkage: Shrinkage = None,
        backend: str = "numpy",
    ) -> None:
        self.priors = priors
        self.shrinkage = shrinkage
        self.backend = backend

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:  # version 1, whose model has every feature
            model, features = state.pop("_model"), np.arange(state["n_features_in_"])
            state["_fit"] = model and Fitted(model, features, model.covariances)
        super().__setstate__(state)

    @abstractmethod
    def _pooled(self, covariances: Array) -> Array:
        """The covariances that the model has, given each class's own."""

    @abstractmethod
    def _prepare(self, means: Array, covariances: Array, priors: Array) -> quadratic.Model:
        """Raises ValueError if a covariance is singular."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A sample of weight 2 counts as two samples."""
        self._learn(X, y, sample_weight, classes=None, afresh=True)
        self._fit = self._estimated()
        return self

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add a batch. The first call names all the `classes`; one not yet seen never wins."""
        afresh = not hasattr(self, "_moments")
        if afresh and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        if not (afresh or classes is None or np.array_equal(np.unique(classes), self.classes_)):
            raise ValueError(f"classes must stay {self.classes_.tolist()} after the first call")
        self._learn(X, y, sample_weight, classes, afresh)
        # A later batch may mend a singular covariance. Until one does, predicting says so.
        with suppress(ValueError):
            self._fit = self._estimated()
        return self

    def predict(self, X: ArrayLike) -> Array:
        # The kernel finds a point that is not finite by its scores, which saves a pass over X.
        fit, points = self._ready(X, finite=False)

        def labels(block: Array) -> Array:
            return self.classes_.take(quadratic.predict(fit.model, block))

        with self._naming_what_is_not_finite(points):
            return fit.over_rows(labels, points, width=2)

    def predict_proba(self, X: ArrayLike) -> Array:
        fit, points = self._ready(X)
        return fit.over_rows(partial(quadratic.posteriors, fit.model), points)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        return self._from_scores(X, partial(log_softmax, axis=1), width=4 * len(self._classes()))

    def decision_function(self, X: ArrayLike) -> Array:
        """The discriminants, as (n, K). For two classes, the log-odds of the second."""
        if len(self._classes()) == 2:
            return self._from_scores(X, lambda scores: scores[:, 1] - scores[:, 0], width=3)
        return self._from_scores(X, lambda scores: scores, width=0)

    def _from_scores(self, X: Any, function: Callable[[Array], Array], width: int) -> Array:
        fit, points = self._ready(X)
        return fit.over_rows(
            lambda block: function(quadratic.discriminants(fit.model, block)), points, width
        )

    @contextmanager
    def _naming_what_is_not_finite(self, X: Array) -> Iterator[None]:
        """In scikit-learn's words, once a kernel has refused X."""
        try:
            yield
        except ValueError:
            assert_all_finite(X, estimator_name=type(self).__name__, input_name="X")
            raise

    def _check_options(self, count: int, d: int) -> None:
        shrinkage = self.shrinkage
        is_share = isinstance(shrinkage, Real) and 0 <= float(shrinkage) <= 1
        if not (is_share or shrinkage is None or self._is_automatic):
            raise ValueError(
                f'shrinkage must be between 0 and 1, "auto" or None, not {shrinkage!r}'
            )
        if self.priors is not None:
            if np.shape(self.priors) != (count,):
                raise ValueError(f"priors must hold one number for each of the {count} classes")
            priors = check_array(self.priors, ensure_2d=False, input_name="priors")
            if priors.min() < 0 or not priors.any():
                raise ValueError("priors must not be negative, or all 0")

    @property
    def _is_automatic(self) -> bool:
        return isinstance(self.shrinkage, str) and self.shrinkage == "auto"

    def _learn(self, X: Any, y: Any, weights: Any, classes: Any, afresh: bool) -> None:
        # New sums find a sample that is not finite, and cost nothing if it spoils them.
        is_checked = not afresh or weights is not None
        X, y = validate_data(self, X, y, reset=afresh, ensure_all_finite=is_checked)
        seen = classes_of(y)
        check_classification_targets(np.repeat(seen, 2))
        weights = None if weights is None else _checked_weights(weights, len(X))
        known = self.classes_ if not afresh else seen if classes is None else np.unique(classes)
        if len(unknown := np.setdiff1d(seen, known)):
            raise ValueError(f"y has labels that are not among the classes: {unknown.tolist()}")
        self._check_options(len(known), X.shape[1])
        if afresh:
            moments = (FourthMoments if self._is_automatic else Moments)(known, X.shape[1])
        else:
            moments = self._moments
        if self._is_automatic and not isinstance(moments, FourthMoments):
            raise ValueError('shrinkage="auto" must be set before the first batch')
        with self._naming_what_is_not_finite(X):
            moments.add(X, y, weights)
        self.classes_, self._moments, self._fit = known, moments, None
        totals = self._moments.totals
        shares = totals if self.priors is None else np.asarray(self.priors, np.float64)
        self.means_, self.priors_ = self._moments.means, shares / shares.sum()

    def _estimated(self) -> Fitted:
        moments = self._moments
        if not np.isfinite(moments.scatters).all():
            raise ValueError("X is too large for its squares to be summed; rescale it")
        if self._is_automatic and isinstance(moments, FourthMoments):
            spare = variances(moments)
            own = np.array([moments.ledoit_wolf(k, spare) for k in range(len(self.classes_))])
            return self._mended(self._pooled(own), automatic=True)
        own = moments.scatters / np.where(moments.totals, moments.totals, 1)[:, None, None]
        if self.shrinkage is None:
            return self._mended(self._pooled(own), automatic=False)
        shrunk = [moments.shrunk(each, float(self.shrinkage)) for each in self._pooled(own)]
        return self._on(np.arange(self.n_features_in_), np.array(shrunk))

    def _mended(self, covariances: Array, automatic: bool) -> Fitted:
        """Without redundant features if that is enough, and else with a little shrinkage too."""
        redundancy = Redundancy(self._moments)
        if not len(redundancy.varying):
            raise ValueError("X holds 1 sample, or copies of it, so it has no covariance")
        try:
            fit = self._on(
                redundancy.varying if automatic else redundancy.independent(), covariances
            )
            remedies = []
        except ValueError:
            target = np.diag(variances(self._moments))
            shrunk = (1 - LEAST_SHRINKAGE) * covariances + LEAST_SHRINKAGE * target
            fit = self._on(redundancy.distinct(), shrunk)
            remedies = [f"it is moved {LEAST_SHRINKAGE} of the way to the pooled variances"]
        left_out = np.setdiff1d(np.arange(self.n_features_in_), fit.features)
        if len(left_out) and not automatic:
            columns = np.array2string(left_out, separator=", ", threshold=10)
            remedies.append(f"the constant or redundant columns {columns} are left out")
        if remedies:
            warnings.warn(f"a covariance is singular, so {', and '.join(remedies)}", stacklevel=4)
        return fit

    def _on(self, features: Array, covariances: Array) -> Fitted:
        seen = self._moments.totals > 0
        priors = np.where(seen, self.priors_, 0)
        if not priors.any():
            raise ValueError("no class with a prior above 0 has been seen")
        means = np.where(seen[:, None], self.means_, self.means_[seen.argmax()])[:, features]
        is_whole = len(features) == self.n_features_in_
        kept = covariances if is_whole else covariances[:, features[:, None], features]
        model = self._prepare(means, kept, priors / priors.sum())
        return Fitted(model, features, model.covariances if is_whole else covariances)

    def _classes(self) -> Array:
        check_is_fitted(self, "classes_")
        return self.classes_

    def _fitted(self) -> Fitted:
        self._classes()
        return self._fit or self._estimated()

    def _ready(self, X: Any, finite: bool = True) -> tuple[Fitted, Array]:
        return self._fitted(), validate_data(self, X, reset=False, ensure_all_finite=finite)


class QuadraticClassifier(_GaussianClassifier):
    """Gaussian classes that each have their own covariance.

    `priors` default to the classes' shares of the sample. `shrinkage` moves each covariance that
    fraction of the way to its average variance times the identity, and "auto" gives Ledoit and
    Wolf's estimate on standardised features. With None, the units of the features do not matter,
    and nor do constant or redundant ones. `backend` is as for `prepare`.
    """

    def _pooled(self, covariances: Array) -> Array:
        return covariances

    def _prepare(self, means: Array, covariances: Array, priors: Array) -> quadratic.Model:
        seen = self._moments.totals[:, None, None] > 0
        stand_in = covariances[seen.argmax()]
        return quadratic.prepare(means, np.where(seen, covariances, stand_in), priors, self.backend)

    @property
    def covariances_(self) -> Array:
        return self._fitted().covariances


class LinearClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _GaussianClassifier):
    """Gaussian classes with one covariance, pooled by their shares of the sample.

    It takes the options of QuadraticClassifier. `transform` gives the first `n_components` of
    Fisher's discriminant coordinates; by default all, which are at most one fewer than the classes.
    """

    def __init__(
        self,
        *,
        priors: ArrayLike | None = None,
        shrinkage: Shrinkage = None,
        backend: str = "numpy",
        n_components: int | None = None,
    ) -> None:
        super().__init__(priors=priors, shrinkage=shrinkage, backend=backend)
        self.n_components = n_components

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"n_components": None, **state})  # version 1 has none

    def transform(self, X: ArrayLike) -> Array:
        """Coordinates with mean 0, that are uncorrelated and of variance 1 within a class."""
        fit, points = self._ready(X)
        centre, axes = fit.model.priors @ fit.model.means, fit.axes[0][: self.n_components]
        return fit.over_rows(lambda block: (block - centre) @ axes.T, points, sum(axes.shape))

    def _check_options(self, count: int, d: int) -> None:
        super()._check_options(count, d)
        wanted, most = self.n_components, min(count - 1, d)
        if wanted is not None and not (isinstance(wanted, Integral) and 1 <= wanted <= most):
            raise ValueError(
                f"n_components must be a whole number from 1 to min(classes - 1, features), not"
                f" {wanted!r}; there are {count} classes and {d} features"
            )

    def _pooled(self, covariances: Array) -> Array:
        totals = self._moments.totals
        return np.einsum("k,kij->ij", totals / totals.sum(), covariances)[None]

    def _prepare(self, means: Array, covariances: Array, priors: Array) -> quadratic.Model:
        return _linear.prepare(means, covariances[0], priors, self.backend)

    @property
    def covariance_(self) -> Array:
        fit = self._fitted()
        return fit.covariances[self._moments.totals.argmax() if len(fit.covariances) > 1 else 0]

    @property
    def coef_(self) -> Array:
        return self._fitted().weights[0]

    @property
    def intercept_(self) -> Array:
        return self._fitted().weights[1]

    @property
    def xbar_(self) -> Array:
        priors = self._fitted().model.priors
        return priors @ self.means_

    @property
    def scalings_(self) -> Array:
        fit = self._fitted()
        return fit.widened(fit.axes[0]).T

    @property
    def explained_variance_ratio_(self) -> Array:
        return self._fitted().axes[1][: self.n_components]

    @property
    def _n_features_out(self) -> int:
        return len(self.explained_variance_ratio_)


def _checked_weights(weights: Any, count: int) -> Array:
    array = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if array.shape != (count,):
        raise ValueError(f"sample_weight must have shape ({count},), not {array.shape}")
    if array.min() < 0 or not array.any():
        raise ValueError("sample_weight must not be negative, or all zero")
    return array
