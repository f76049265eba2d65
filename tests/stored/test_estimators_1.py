"""The files in estimators-1/ were written by the release aeff36f."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

FOLDER = Path(__file__).with_name("estimators-1")
STORED = json.loads((FOLDER / "results.json").read_text("utf-8"))
X, y = np.array(STORED["X"]), np.array(STORED["y"])
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def opened(name):
    return pickle.loads((FOLDER / "estimators.pickle").read_bytes())[name]


@pytest.mark.parametrize("name", STORED["results"])
def test_it_predicts_as_it_did(name):
    old, estimator = STORED["results"][name], opened(name)
    for each in (estimator, pickle.loads(pickle.dumps(estimator))):
        assert each.predict(old["points"]).tolist() == old["predict"]
        for method in ("predict_proba", "decision_function"):
            assert_allclose(getattr(each, method)(old["points"]), old[method], rtol=1e-9)
        covariance = each.covariance_ if name.startswith("Linear") else each.covariances_
        assert_allclose(covariance, old["covariance"], rtol=1e-12)


@pytest.mark.parametrize("kind", ["LinearClassifier", "QuadraticClassifier"])
@pytest.mark.parametrize(("state", "seen"), [("streaming", 20), ("unready", 2), ("unfitted", 0)])
def test_it_goes_on_learning(kind, state, seen):
    estimator = opened(f"{kind} {state}")
    whole = clone(estimator).fit(X, y)
    estimator.partial_fit(X[seen:], y[seen:], classes=list("abc"))
    assert_allclose(estimator.predict_proba(X), whole.predict_proba(X), atol=1e-12)


def test_a_linear_classifier_gains_the_new_attributes():
    estimator = opened("LinearClassifier shrunk")
    fresh = clone(estimator).fit(X, y)
    assert_allclose(estimator.coef_, fresh.coef_)
    assert_allclose(estimator.transform(X), fresh.transform(X))
