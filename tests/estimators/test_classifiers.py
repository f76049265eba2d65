import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from derive.estimators import LinearClassifier, QuadraticClassifier
from generated import quadratic

X, y = load_wine(return_X_y=True)
both = pytest.mark.parametrize("kind", [QuadraticClassifier, LinearClassifier])


@both
@pytest.mark.filterwarnings("ignore")
def test_it_keeps_scikit_learns_contract(kind):
    check_estimator(kind())


def test_weighted_moments_are_numpys():
    weights = np.random.default_rng(0).uniform(size=len(y))
    fitted = QuadraticClassifier().fit(X, y, weights)
    for k in range(3):
        expected = np.cov(X[y == k].T, aweights=weights[y == k], ddof=0)
        np.testing.assert_allclose(fitted.covariances_[k], expected, rtol=1e-9)
        assert fitted.priors_[k] == pytest.approx(weights[y == k].sum() / weights.sum())


def test_the_linear_classifier_is_lda():
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X)
    np.testing.assert_allclose(LinearClassifier().fit(X, y).predict_proba(X), theirs, atol=1e-8)


@both
def test_batches_give_the_whole_fit(kind):
    streamed = kind(shrinkage=0.0)
    for batch in np.array_split(np.arange(len(y)), 40):
        streamed.partial_fit(X[batch] + 1e6, y[batch], classes=[0, 1, 2])
    whole = kind().fit(X, y).predict_log_proba(X)
    np.testing.assert_allclose(streamed.predict_log_proba(X + 1e6), whole, rtol=1e-6, atol=1e-6)


@both
def test_a_class_not_yet_seen_never_wins(kind):
    early = kind(priors=[1, 1, 8]).partial_fit(X[y < 2], y[y < 2], classes=[0, 1, 2])
    assert set(early.predict(X)) == {0, 1}
    with pytest.raises(ValueError, match=r"not among the classes: \[7\]"):
        early.partial_fit(X[:1], [7])


@both
def test_it_is_tuned_in_a_pipeline_on_a_data_frame(kind):
    frame, labels = load_iris(return_X_y=True, as_frame=True)
    grid = {f"{kind.__name__.lower()}__shrinkage": [0.0, 1.0]}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), grid).fit(frame, labels)
    assert list(search.best_params_.values()) == [0.0]
    assert search.best_score_ > 0.95


@both
def test_a_singular_covariance_is_mended_aloud_or_refused(kind):
    doubled = np.c_[X, X[:, 0]]
    with pytest.warns(UserWarning, match="singular"):
        assert kind().fit(doubled, y).score(doubled, y) > 0.9
    with pytest.raises(ValueError, match="singular"):
        kind(shrinkage=0.0).fit(doubled, y)


def test_estimate_merges_its_blocks_and_copies_no_class_whole():
    random = np.random.default_rng(0)
    points = random.normal(size=(400_000, 10)).astype(np.float32)
    labels = random.integers(2, size=len(points))
    tracemalloc.start()
    covariances = quadratic.estimate(points, labels)[2]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < points.nbytes / 2
    np.testing.assert_allclose(covariances[1], np.cov(points[labels == 1].T, ddof=0), atol=1e-12)


def test_a_masked_array_is_refused():
    with pytest.raises(ValueError, match="X has masked entries"):
        quadratic.estimate(np.ma.masked_greater(X, 1000), y)
