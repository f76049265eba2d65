import pickle

import numpy as np
import pytest

from generated import quadratic


@pytest.mark.parametrize(("d", "count"), [(3, 2), (40, 3), (64, 7), (300, 2)])
@pytest.mark.parametrize(("scale", "offset", "apart"), [(1, 0, 0.3), (1, 1e6, 1e3), (1e25, 0, 1)])
def test_float32_keeps_four_digits(d, count, scale, offset, apart):
    random = np.random.default_rng(d)
    means = scale * (offset + apart * random.normal(size=(count, d)))
    mixing = random.normal(size=(count, d, 2 * d))
    covariances = scale**2 * (mixing @ mixing.mT / (2 * d) + np.eye(d) / 2)
    X = means[random.integers(count, size=500)] + scale * random.normal(size=(500, d))
    X = X.astype(np.float32)
    single = pickle.loads(pickle.dumps(quadratic.prepare(means, covariances, dtype=np.float32)))
    exact = quadratic.discriminants(quadratic.prepare(means, covariances), X)
    assert single.dtype == "float32"
    np.testing.assert_allclose(quadratic.discriminants(single, X), exact, rtol=1e-4, atol=1e-4)


def test_another_precision_is_refused():
    with pytest.raises(ValueError, match="dtype must be"):
        quadratic.prepare([[0.0]], [[[1.0]]], dtype=np.float16)
