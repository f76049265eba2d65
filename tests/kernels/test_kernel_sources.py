import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from codegen.errors import CodegenError
from derive.deriving.catalog import kernels
from derive.deriving.catalog.gaussian import multivariate_density, univariate_density
from derive.deriving.catalog.kernels import univariate as rewritings
from derive.maths.algebra import build
from generated import quadratic, univariate


def narrower(x, mean, sigma):
    return univariate_density(x, mean, build.divide(sigma, build.TWO))


def steeper(x, mean, covariance):
    exponential = multivariate_density(x, mean, covariance).args[-1]
    return build.multiply(multivariate_density(x, mean, covariance), exponential)


def with_the_wikis_slip(x, mean, sigma):
    return build.divide(univariate_density(x, mean, sigma), sigma)


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(package, **densities):
        (tmp_path / package).mkdir()
        for name, text in kernels.sources(**densities).items():
            (tmp_path / package / name).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return [
            importlib.import_module(f"{package}.{name}") for name in ("univariate", "quadratic")
        ]

    return load


def test_other_densities_give_other_kernels(load):
    scalar, vector = load("other_densities", scalar_density=narrower, vector_density=steeper)
    assert_allclose(scalar.boundaries(0, 2, 1, 4, 1, 2), univariate.boundaries(0, 1, 1, 2, 1, 2))
    assert_allclose(scalar.log_odds(3, 0, 2, 1, 4), univariate.log_odds(3, 0, 1, 1, 2))
    X = np.random.default_rng(0).normal(size=(1000, 2))
    for backend in ("numpy", "numba"):
        model = vector.prepare([[0, 0]], [np.eye(2)], backend=backend)
        assert_allclose(vector.discriminants(model, X)[:, 0], -(X**2).sum(axis=1), atol=1e-14)
    assert_allclose(vector.weights([[0]], [[[1]]])[0], 2 * quadratic.weights([[0]], [[[1]]])[0])


def test_another_normaliser_moves_the_boundaries(load):
    scalar, _ = load("other_normaliser", scalar_density=with_the_wikis_slip)
    assert_allclose(scalar.boundaries(0, 1, 1, 2, 1, 1), univariate.boundaries(0, 1, 1, 2, 2, 1))


def test_a_density_that_the_rewritings_do_not_fit_is_refused():
    def shifted(x, mean, sigma):
        return univariate_density(x, build.add(mean, sigma), sigma)

    with pytest.raises(CodegenError, match=r"the kernels need|no longer applies"):
        kernels.sources(scalar_density=shifted)


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ("_ROOTS", "near"),
        ("_ROOTS", "radicand"),
        ("_DISTANT_ROOTS", "far"),
        ("_THRESHOLD", "threshold"),
    ],
)
def test_a_slip_in_a_rewriting_is_never_printed(monkeypatch, steps, name):
    steps, symbol = getattr(rewritings, steps), getattr(rewritings, name)
    monkeypatch.setitem(steps, symbol, steps[symbol] + 1)
    with pytest.raises(CodegenError, match="cannot be proved"):
        rewritings.arithmetic(univariate_density)


def test_the_text_does_not_depend_on_the_hash_seed():
    script = "from derive.deriving.catalog.kernels import sources; print(ascii(sources()))"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == ascii(kernels.sources())
