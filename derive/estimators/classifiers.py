"""The Gaussian classifiers, with a covariance for each class or one for all."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from generated import quadratic
from generated._moments import Moments, classes_of

Array = NDArray[Any]
_PRECISIONS = (np.float64, np.float32)
LEAST_SHRINKAGE = 1e-4


class _GaussianClassifier(ClassifierMixin, BaseEstimator, ABC):
    classes_: Array
    _model: quadratic.Model | None

    def __init__(
        self,
        *,
        priors: ArrayLike | None = None,
        shrinkage: float | None = None,
        backend: str = "numpy",
    ) -> None:
        self.priors = priors
        self.shrinkage = shrinkage
        self.backend = backend

    @abstractmethod
    def _covariances(self, moments: Moments) -> Array:
        """The maximum-likelihood covariance of each class, as (K, d, d)."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A sample of weight 2 counts as two samples."""
        self._learn(X, y, sample_weight, classes=None, afresh=True)
        self._model = self._prepared()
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
            self._model = self._prepared()
        return self

    def predict(self, X: ArrayLike) -> Array:
        winners = quadratic.predict(*self._ready(X))
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> Array:
        return quadratic.posteriors(*self._ready(X))

    def predict_log_proba(self, X: ArrayLike) -> Array:
        return log_softmax(quadratic.discriminants(*self._ready(X)), axis=1)

    def decision_function(self, X: ArrayLike) -> Array:
        """The discriminants, as (n, K). For two classes, the log-odds of the second."""
        scores = quadratic.discriminants(*self._ready(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _learn(self, X: Any, y: Any, weights: Any, classes: Any, afresh: bool) -> None:
        if self.shrinkage is not None and not 0 <= self.shrinkage <= 1:
            raise ValueError(f"shrinkage must be between 0 and 1, not {self.shrinkage}")
        X, y = validate_data(self, X, y, dtype=_PRECISIONS, reset=afresh)
        seen = classes_of(y)
        check_classification_targets(np.repeat(seen, 2))
        weights = None if weights is None else _checked_weights(weights, len(X))
        known = self.classes_ if not afresh else seen if classes is None else np.unique(classes)
        if len(unknown := np.setdiff1d(seen, known)):
            raise ValueError(f"y has labels that are not among the classes: {unknown.tolist()}")
        if self.priors is not None and np.shape(self.priors) != known.shape:
            raise ValueError(f"priors must hold one number for each of the {len(known)} classes")
        if afresh:
            self.classes_, self._moments = known, Moments(known, X.shape[1])
        self._model = None
        self._moments.add(X, y, weights)
        totals = self._moments.totals
        shares = totals if self.priors is None else np.asarray(self.priors, np.float64)
        self.means_, self.priors_ = self._moments.means, shares / (shares.sum() or 1)

    def _prepared(self) -> quadratic.Model:
        try:
            return self._shrunk_by(self.shrinkage or 0.0)
        except ValueError:
            if self.shrinkage is not None:
                raise
        if self._moments.totals.sum() and not self._moments.variance():
            raise ValueError("X holds 1 sample, or copies of it, so it has no covariance")
        model = self._shrunk_by(LEAST_SHRINKAGE)
        message = f"a covariance is singular, so shrinkage={LEAST_SHRINKAGE} is used"
        warnings.warn(message, stacklevel=3)
        return model

    def _shrunk_by(self, shrinkage: float) -> quadratic.Model:
        moments = self._moments
        covariances = np.array([moments.shrunk(c, shrinkage) for c in self._covariances(moments)])
        unseen = moments.totals == 0
        covariances[unseen] = np.eye(self.n_features_in_)
        priors = np.where(unseen, 0, self.priors_)
        return quadratic.prepare(self.means_, covariances, priors, self.backend)

    def _fitted(self) -> quadratic.Model:
        check_is_fitted(self, "classes_")
        return self._model or self._prepared()

    def _ready(self, X: Any) -> tuple[quadratic.Model, Array]:
        return self._fitted(), validate_data(self, X, dtype=_PRECISIONS, reset=False)


class QuadraticClassifier(_GaussianClassifier):
    """Gaussian classes that each have their own covariance.

    `priors` default to the classes' shares of the sample. `shrinkage` moves each covariance that
    fraction of the way to its average variance times the identity. With None there is none, unless
    a covariance is singular; then a little is used, and it warns. `backend` is as for `prepare`.
    """

    def _covariances(self, moments: Moments) -> Array:
        return moments.scatters / np.where(moments.totals, moments.totals, 1)[:, None, None]

    @property
    def covariances_(self) -> Array:
        return self._fitted().covariances


class LinearClassifier(_GaussianClassifier):
    """Gaussian classes with one pooled covariance. It takes the options of QuadraticClassifier."""

    def _covariances(self, moments: Moments) -> Array:
        pooled = moments.scatters.sum(axis=0) / moments.totals.sum()
        return np.broadcast_to(pooled, moments.scatters.shape)

    @property
    def covariance_(self) -> Array:
        return self._fitted().covariances[np.argmax(self._moments.totals)]


def _checked_weights(weights: Any, count: int) -> Array:
    array = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if array.shape != (count,):
        raise ValueError(f"sample_weight must have shape ({count},), not {array.shape}")
    if array.min() < 0 or not array.any():
        raise ValueError("sample_weight must not be negative, or all zero")
    return array
