"""Under the defaults, neither units nor columns that say nothing new change a prediction."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from derive.estimators import LinearClassifier, QuadraticClassifier

both = pytest.mark.parametrize("kind", [QuadraticClassifier, LinearClassifier])
pytestmark = pytest.mark.filterwarnings("ignore:a covariance is singular")


@st.composite
def samples(draw):
    """Some have fewer samples than features, a one-hot triple, or a feature that a class lacks."""
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    count, d, n = draw(st.integers(2, 4)), draw(st.integers(1, 8)), draw(st.sampled_from([8, 80]))
    y = np.arange(2 * n) % count
    X = random.normal(size=(count, d))[y] + random.normal(size=(2 * n, d))
    if draw(st.booleans()):
        X = np.c_[X, np.eye(3)[random.integers(3, size=2 * n)]]
    if draw(st.booleans()):
        X = np.c_[X, np.where(y, random.normal(size=2 * n), 0)]
    return X, y


def assert_same(estimator, X, changed, y):
    """It is fitted on the first half, and compared on both."""
    n = len(y) // 2
    before, after = (estimator.fit(x[:n], y[:n]).predict_log_proba(x) for x in (X, changed))
    assert_allclose(after, before, rtol=1e-6, atol=1e-6)


@both
@pytest.mark.parametrize("shrinkage", [None, "auto"])
@given(samples(), st.data())
def test_units_do_not_matter(kind, shrinkage, sample, data):
    X, y = sample
    decades = data.draw(st.lists(st.floats(-8, 8), min_size=X.shape[1], max_size=X.shape[1]))
    assert_same(kind(shrinkage=shrinkage), X, (X + 3) * 10.0 ** np.array(decades), y)


@both
@given(samples(), st.data(), st.sampled_from([0, 1, -1, 2.54, 1e6]), st.sampled_from([0, 0.1, 32]))
def test_a_constant_or_a_copy_does_not_matter(kind, sample, data, factor, constant):
    X, y = sample
    source, place = (data.draw(st.integers(0, X.shape[1] - end)) for end in (1, 0))
    assert_same(kind(), X, np.insert(X, place, factor * X[:, source] + constant, axis=1), y)


def test_a_one_hot_pair_beside_an_income():
    random = np.random.default_rng(0)
    y, flag = random.integers(3, size=900), random.integers(2, size=900)
    informative = 3 * np.eye(3)[y] + random.normal(size=(900, 3))
    X = np.c_[informative, flag, 1 - flag, random.normal(50_000, 20_000, 900)]
    theirs = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    assert_allclose(LinearClassifier().fit(X, y).predict_proba(X), theirs, atol=1e-9)


@both
def test_a_sum_of_columns_or_a_rounded_constant_does_not_matter(kind):
    X, y = load_breast_cancer(return_X_y=True)
    rounded = (X[:, 0] + 0.1) / X[:, 0] - 0.1 / X[:, 0]
    assert np.ptp(rounded) > 0
    assert_same(kind(), X, np.c_[X[:, 0] + 3 * X[:, 1], X, rounded], y)


@both
def test_a_feature_that_varies_only_between_classes_is_kept(kind):
    y = np.arange(40) % 2
    X = np.c_[np.random.default_rng(0).normal(size=40), 1e-9 * y]
    assert kind().fit(X, y).score(X, y) == 1


@both
def test_a_distant_class_does_not_blur_the_near_ones(kind):
    y = np.arange(300) % 3
    X = np.array([[0, 0], [4, -4], [1e9, 1e9]])[y] + np.random.default_rng(0).normal(size=(300, 2))
    assert kind().fit(X, y).score(X, y) > 0.98


@both
def test_an_explicit_shrinkage_keeps_its_formula(kind):
    X, y = load_breast_cancer(return_X_y=True)
    X = np.c_[X, np.ones(len(X))]
    name = "covariance_" if kind is LinearClassifier else "covariances_"
    plain, shrunk = (getattr(kind(shrinkage=s).fit(X, y), name) for s in (None, 0.25))
    average = np.linalg.trace(plain)[..., None, None] / 31
    assert_allclose(shrunk, 0.75 * plain + 0.25 * average * np.eye(31))
