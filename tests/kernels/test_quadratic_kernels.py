import dataclasses
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import datasets
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from generated import quadratic

mp = mpmath.mp.clone()
mp.dps = 50
pytestmark = pytest.mark.filterwarnings("error")
FUNCTIONS = quadratic.discriminants, quadratic.predict, quadratic.posteriors


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """BLAS threads crawl when other tests keep the cores busy."""
    with threadpool_limits(1):
        yield


@pytest.fixture(params=["numpy", "numba"])
def prepare(request):
    return partial(quadratic.prepare, backend=request.param)


def problem(n, d, count, apart=1.0, offset=0.0):
    random = np.random.default_rng(d)
    means = offset + apart * random.normal(size=(count, d)) / np.sqrt(d)
    mixing = random.normal(size=(count, d, 2 * d))
    covariances = mixing @ mixing.mT / (2 * d) + np.eye(d) / 2
    X = means[random.integers(count, size=n)] + random.normal(size=(n, d))
    return (means, covariances, random.dirichlet(np.full(count, 5))), X


def scipy_scores(means, covariances, priors, X):
    logs = [multivariate_normal(*law).logpdf(X) for law in zip(means, covariances, strict=True)]
    return np.transpose(logs) + np.log(priors) + X.shape[1] / 2 * np.log(2 * np.pi)


def exact_scores(means, covariances, priors, X):
    columns = []
    for mean, covariance, prior in zip(means, covariances, priors, strict=True):
        matrix = mp.matrix(covariance.tolist())
        inverse, peak = matrix**-1, mp.log(prior) - mp.log(mp.det(matrix)) / 2
        offsets = (mp.matrix(x.tolist()) - mp.matrix(mean.tolist()) for x in X)
        columns.append([float(peak - (z.T * (inverse * z))[0] / 2) for z in offsets])
    return np.transpose(columns)


def assert_accurate(found, expected):
    assert np.max(np.abs(found - expected) / np.maximum(1, np.abs(expected))) < 1e-12


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("apart", [1, 12, 18, 150, 900, 1e6])
@pytest.mark.parametrize("d", [1, 2, 3, 9])
def test_scores_against_mpmath(prepare, d, apart, offset):
    parameters, X = problem(500, d, 3, apart, offset)
    model, expected = prepare(*parameters), exact_scores(*parameters, X[:20])
    assert_accurate(quadratic.discriminants(model, X)[:20], expected)
    assert_accurate(quadratic.discriminants(model, X[0]), expected[0])


@pytest.mark.parametrize("apart", [1, 60, 1e5])
@pytest.mark.parametrize(
    "shape",
    [
        (150_001, 2, 2),
        (20_003, 4, 5),
        (9001, 17, 4),
        (3001, 67, 3),
        (3001, 90, 6),
        (1601, 129, 7),
        (501, 230, 2),
        (700, 2, 300),
        (999, 5, 1),
    ],
)
def test_every_form_and_block_edge_against_scipy(prepare, shape, apart):
    parameters, X = problem(*shape, apart)
    model, expected = prepare(*parameters), scipy_scores(*parameters, X)
    assert_accurate(quadratic.discriminants(model, X), expected)
    assert_array_equal(quadratic.predict(model, X), expected.argmax(axis=1))
    assert_allclose(quadratic.posteriors(model, X), softmax(expected, axis=1), atol=1e-11)


@pytest.mark.parametrize("apart", [150, 900])
def test_tight_classes_whose_scores_cross_zero(prepare, apart):
    (means, covariances, priors), X = problem(500, 8, 2, apart)
    parameters = means / 100, covariances / 1e4, priors
    X = (means[0] + 3 * np.random.default_rng(0).normal(size=X.shape)) / 100
    found = quadratic.discriminants(prepare(*parameters), X)
    nearest = np.argsort(np.abs(found[:, 0]))[:20]
    assert_accurate(found[nearest], exact_scores(*parameters, X[nearest]))


@pytest.mark.parametrize("apart", [1, 15, 150])
@pytest.mark.parametrize("stretch", [1, 28, 1 / 28, 1e8, 1e-8, 1e180])
def test_neighbouring_classes_of_unlike_shapes(prepare, stretch, apart):
    (means, _, priors), _ = problem(1, 90, 6, apart)
    variances = np.ones_like(means)
    variances[1::2, 0] = stretch
    X = (means + np.sqrt(variances) * np.random.default_rng(0).normal(size=(9, 6, 90))).reshape(
        -1, 90
    )
    distances = ((X[:, None] - means) ** 2 / variances + np.log(variances)).sum(axis=-1)
    model = prepare(means, variances[..., None] * np.eye(90), priors)
    assert_accurate(quadratic.discriminants(model, X), np.log(priors) - distances / 2)


def test_weights_are_the_notes():
    (means, covariances, priors), X = problem(5, 3, 4)
    W, w, w0 = quadratic.weights(means, covariances, priors)
    assert_allclose(W, -np.linalg.inv(covariances) / 2)
    scores = np.einsum("ni,kij,nj->nk", X, W, X) + X @ w.T + w0
    assert_accurate(scores, scipy_scores(means, covariances, priors, X))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_predictions_match_qda(prepare, name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    qda = QuadraticDiscriminantAnalysis(tol=1e-12, store_covariance=True).fit(X, y)
    model = prepare(qda.means_, qda.covariance_, qda.priors_)
    assert_array_equal(quadratic.predict(model, X), qda.predict(X))
    assert_allclose(quadratic.posteriors(model, X), qda.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("ddof", [0, 1])
def test_estimate(ddof):
    X, y = datasets.load_wine(return_X_y=True)
    names = np.array(["red", "pink", "white"])[y]
    classes, means, covariances, priors = quadratic.estimate(X, names, ddof)
    assert classes.tolist() == ["pink", "red", "white"]
    assert_allclose(means[0], X[y == 1].mean(axis=0))
    assert_allclose(covariances[0], np.cov(X[y == 1].T, ddof=ddof))
    assert_allclose(priors, np.array([71, 59, 48]) / 178)


@pytest.mark.parametrize("scales", [(1e-6, 1, 1e6), (1e-150, 1e150, 1)])
def test_scale_is_not_singularity(prepare, scales):
    (means, covariances, priors), X = problem(500, 3, 2)
    model = prepare(means * scales, covariances * np.outer(scales, scales), priors)
    expected = scipy_scores(means, covariances, priors, X)
    assert_accurate(quadratic.discriminants(model, X * scales), expected)
    quadratic.estimate(X * scales, np.arange(500) % 2)


@pytest.mark.parametrize(
    "covariance", [[[1, 1], [1, 1]], [[0.1, 0.3], [0.3, 0.9]], [[1, 0], [0, 0]], [[1, 2], [2, 1]]]
)
def test_a_singular_covariance_is_named(prepare, covariance):
    with pytest.raises(ValueError, match=r"class 1 is singular.*shrinkage"):
        prepare([[0, 0], [1, 1]], [np.eye(2), covariance])


def test_degenerate_samples_are_named_and_shrinkage_mends_them():
    X = np.random.default_rng(0).normal(size=(41, 3))
    for rare in (1, 3):
        y = ["rare"] * rare + ["common"] * (41 - rare)
        with pytest.raises(ValueError, match=r"class 'rare' has too few.*shrinkage"):
            quadratic.estimate(X, y)
        quadratic.prepare(*quadratic.estimate(X, y, shrinkage=0.1)[1:])
    X[:, 2] = 0.1 * X[:, 0] - 0.7 * X[:, 1]
    with pytest.raises(ValueError, match=r"class 7 is singular.*shrinkage"):
        quadratic.estimate(X, [7] * 41)


def test_asymmetry_is_refused_only_beyond_rounding(prepare):
    prepare([[0, 0]], [[[2, 1], [1 + 1e-15, 2]]])
    with pytest.raises(ValueError, match="class 0, is not symmetric"):
        prepare([[0, 0]], [[[2e-12, 1e-12], [1.1e-12, 2e-12]]])


@pytest.mark.parametrize("dtype", [np.float32, np.int32, ">f8"])
def test_narrow_types_with_a_large_mean(prepare, dtype):
    parameters, X = problem(500, 2, 2, offset=1e7)
    X, y = X.astype(dtype), np.arange(500) % 2
    expected = exact_scores(*parameters, X[:9].astype(float))
    assert_accurate(quadratic.discriminants(prepare(*parameters), X)[:9], expected)
    assert_allclose(quadratic.estimate(X, y)[2][0], np.cov(X[::2].T.astype(float) - 1e7, ddof=0))


@pytest.fixture(
    params=[(9, 2, 3, 1), (5000, 2, 3, 1), (200, 90, 7, 1), (5000, 6, 3, 60), (5000, 6, 3, 1e6)],
    ids=["directly", "by monomials", "in pairs", "stacked", "class by class"],
)
def case(request):
    """One problem for each way of scoring."""
    return problem(*request.param)


def test_far_points_have_posteriors(prepare, case):
    parameters, X = case
    assert_allclose(quadratic.posteriors(prepare(*parameters), X + 1e4).sum(axis=1), 1)


def test_a_prior_of_zero_never_wins(prepare, case):
    (means, covariances, _), X = case
    priors = np.arange(len(means))
    model = prepare(means, covariances, priors)
    assert np.all(quadratic.discriminants(model, X)[:, 0] == -np.inf)
    assert np.all(quadratic.predict(model, X) > 0)
    assert np.all(quadratic.posteriors(model, X)[:, 0] == 0)
    assert quadratic.weights(means, covariances, priors)[2][0] == -np.inf


def test_nan_stays_in_its_row(prepare, case):
    parameters, X = case
    X[-2, -1] = np.nan
    for function in (quadratic.discriminants, quadratic.posteriors):
        missing = np.isnan(function(prepare(*parameters), X))
        assert missing[-2].all()
        assert missing.sum() == len(parameters[0])
    for value in (np.nan, np.inf):
        X[-2, -1] = value
        with pytest.raises(ValueError, match=f"not finite in row {len(X) - 2}"):
            quadratic.predict(prepare(*parameters), X)


def test_any_layout_of_points_gives_the_same_and_is_left_alone(prepare, case):
    parameters, X = case
    model, before, frozen = prepare(*parameters), X.copy(), X.copy()
    frozen.flags.writeable = False
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for function in FUNCTIONS:
        expected = function(model, X)
        for points in (X.tolist(), pd.DataFrame(X), np.asfortranarray(X), strided, frozen):
            assert_allclose(function(model, points), expected, rtol=1e-13, atol=1e-13)
        assert function(model, X[:0]).shape == function(model, []).shape == expected[:0].shape
        assert np.shape(function(model, X[0])) == expected.shape[1:]
    assert_array_equal(X, before)
    assert X.flags.writeable


def test_the_first_of_tied_classes_wins(prepare):
    model = prepare([[9.0], [0], [0]], np.ones((3, 1, 1)))
    assert np.all(quadratic.predict(model, np.zeros((1000, 1))) == 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"means": [0, 1]}, "means must have shape"),
        ({"means": [[0, 0], [1]]}, "means must be a rectangular array"),
        ({"means": [[0, 0], [1, np.nan]]}, "means must be finite.*class 1"),
        ({"covariances": np.eye(2)}, "covariances must have shape"),
        ({"priors": [1]}, "priors must have shape"),
        ({"priors": [1, -1]}, "priors must not be negative"),
        ({"priors": [0, 0]}, "priors must not be negative, or all 0"),
        ({"backend": "cuda"}, "backend must be"),
    ],
)
def test_bad_parameters_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        quadratic.prepare(**{"means": np.eye(2), "covariances": [np.eye(2)] * 2} | change)


@pytest.mark.parametrize("X", [np.ones((4, 3)), np.ones(3), np.ones((2, 2, 2)), 1, [[1j, 0]]])
def test_bad_points_are_named(X):
    with pytest.raises(ValueError, match="X must"):
        quadratic.predict(quadratic.prepare(np.eye(2), [np.eye(2)] * 2), X)


def test_a_model_is_immutable_and_pickles(prepare):
    parameters, X = problem(1000, 3, 2)
    model = prepare(*parameters)
    expected = quadratic.discriminants(model, X)
    parameters[0][:] = 0
    for own in (model, pickle.loads(pickle.dumps(model))):
        assert_array_equal(quadratic.discriminants(own, X), expected)
        with pytest.raises(dataclasses.FrozenInstanceError):
            own.backend = "other"
        with pytest.raises(ValueError, match="read-only"):
            own.means[0, 0] = 1


def test_threads_may_share_a_model(prepare):
    parameters, X = problem(400_000, 3, 4)
    run, parts = partial(quadratic.posteriors, prepare(*parameters)), np.split(X, 4) * 3
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(run, parts)), list(map(run, parts)))


def test_predict_never_holds_all_the_scores(prepare):
    parameters, X = problem(200_000, 2, 50)
    model, X = prepare(*parameters), X.astype(np.float32)
    quadratic.predict(model, X[:1000])
    tracemalloc.start()
    labels = quadratic.predict(model, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - labels.nbytes < 16e6
