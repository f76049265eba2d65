"""What a program gets if it swaps scikit-learn's discriminant analysis for ours."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.covariance import ledoit_wolf
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.utils.estimator_checks import check_estimator

from derive.estimators import LinearClassifier, QuadraticClassifier

X, y = load_wine(return_X_y=True)
both = pytest.mark.parametrize("kind", [QuadraticClassifier, LinearClassifier])


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize("shrinkage", [None, 0.3, "auto"])
def test_the_weights_are_those_of_the_lsqr_solver(load, shrinkage):
    X, y = load(return_X_y=True)
    ours = LinearClassifier(shrinkage=shrinkage).fit(X, y)
    theirs = LDA(solver="lsqr", shrinkage=shrinkage).fit(X, y)
    for name in ("covariance_", "coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-5, strict=True)
    for points in (X[:1], np.tile(X, (30, 1))):
        assert_allclose(ours.decision_function(points), theirs.decision_function(points), atol=1e-5)


@pytest.mark.parametrize("priors", [None, [0.7, 0.2, 0.1]])
@pytest.mark.parametrize("n_components", [None, 1])
def test_posteriors_and_coordinates_are_those_of_the_svd_solver(priors, n_components):
    options = {"priors": priors, "n_components": n_components}
    ours, theirs = LinearClassifier(**options).fit(X, y), LDA(**options).fit(X, y)
    # Some versions of scikit-learn divide the scatter by n - K.
    ratio = (ours.transform(X) / theirs.transform(X))[0]
    assert_allclose(np.abs(ratio), 1, rtol=0.01)
    assert_allclose(ours.transform(X), ratio * theirs.transform(X), atol=1e-9)
    assert_allclose(
        ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9 + abs(ratio[0] ** 2 - 1)
    )
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    assert_allclose(ours.transform(X), ((X - ours.xbar_) @ ours.scalings_)[:, :n_components])


@pytest.mark.filterwarnings("ignore:a covariance is singular")
def test_a_column_that_is_left_out_has_no_weight():
    padded = np.c_[np.ones(len(X)), X]
    fitted = LinearClassifier().fit(padded, y)
    assert not fitted.coef_[:, 0].any() and not fitted.scalings_[0].any()
    assert_allclose(fitted.decision_function(padded), padded @ fitted.coef_.T + fitted.intercept_)
    padded[5, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        fitted.predict(padded)


def test_coordinates_have_names_and_do_not_depend_on_units():
    frame = LinearClassifier().set_output(transform="pandas").fit_transform(X, y)
    assert list(frame.columns) == ["linearclassifier0", "linearclassifier1"]
    assert_allclose(LinearClassifier().fit_transform(1e6 - X[:, ::-1], y), frame, atol=1e-6)


def test_each_class_gets_ledoit_and_wolfs_estimate():
    fitted = QuadraticClassifier(shrinkage="auto").fit(X, y)
    for k, covariance in enumerate(fitted.covariances_):
        scale = X[y == k].std(axis=0)
        assert_allclose(covariance, ledoit_wolf(X[y == k] / scale)[0] * np.outer(scale, scale))


@both
def test_automatic_shrinkage_takes_batches_and_weights(kind):
    weights = np.arange(len(y)) % 3
    streamed = kind(shrinkage="auto")
    for batch in np.array_split(np.arange(len(y)), 20):
        streamed.partial_fit(X[batch] + 1e6, y[batch], [0, 1, 2], weights[batch])
    whole = kind(shrinkage="auto").fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(streamed.predict_log_proba(X + 1e6), whole.predict_log_proba(X), 1e-6, 1e-6)
    late = kind().partial_fit(X, y, [0, 1, 2]).set_params(shrinkage="auto")
    with pytest.raises(ValueError, match="before the first batch"):
        late.partial_fit(X, y)


@both
@pytest.mark.filterwarnings("ignore")
def test_automatic_shrinkage_keeps_the_contract(kind):
    check_estimator(kind(shrinkage="auto"))


@pytest.mark.parametrize(
    "option",
    [
        {"shrinkage": "Auto"},
        {"shrinkage": 2},
        {"n_components": 3},
        {"n_components": 1.5},
        {"priors": [1, -1, 1]},
        {"priors": [1, np.nan, 1]},
        {"backend": "jax"},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        LinearClassifier(**option).fit(X, y)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_pickled_linear_classifier_scores_alike(offset):
    fitted, points = LinearClassifier().fit(X + offset, y), np.tile(X + offset, (30, 1))
    copy = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(copy.decision_function(points), fitted.decision_function(points))
    assert copy.score(X + offset, y) == 1


@both
@pytest.mark.filterwarnings("ignore:a covariance is singular")
def test_working_memory_does_not_grow_with_the_points(kind):
    random = np.random.default_rng(0)
    points = random.integers(100, size=(1_000_000, 6), dtype=np.int8)
    points[:, 0], labels = 1, points[:, 1] // 34
    fitted = kind().fit(points[:1000], labels[:1000])
    runs = [lambda X: fitted.fit(X, labels), fitted.predict, fitted.predict_log_proba]
    for run in runs + ([fitted.transform] if kind is LinearClassifier else []):
        tracemalloc.start()
        result = run(points)
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak - held < 13e6, result
