"""Compiled gradients beside JAX, on two threads: python benchmarks/compile_gradients.py

Each ratio is followed by its target. The exit status is 1 if any is missed.
"""

from __future__ import annotations

import sys
import tempfile
from functools import partial
from pathlib import Path

from kernels_timing import (
    against,
    duration,
    limit_threads,
    print_table,
    single_calls,
    working_megabytes,
)

limit_threads()

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402

from derive import compile_formula  # noqa: E402

jax.config.update("jax_enable_x64", True)

ROWS, FEATURES, CLASSES, GAUSSIAN_FEATURES = 100_000, 100, 10, 16
MOST_OVER_VALUE = 3
LOGISTIC = r"""$$\sigma(z) = \frac{1}{1+e^{-z}}$$ The loss is
$$L = -\sum_{i=1}^n \left[y_i\ln\sigma(\mathbf w^T\mathbf x_i)
+ (1-y_i)\ln(1-\sigma(\mathbf w^T\mathbf x_i))\right] + \frac\lambda2\|\mathbf w\|^2$$"""
SOFTMAX = r"""$$L = -\sum_{i=1}^n \sum_{k=1}^K y_{ik}
\ln\frac{e^{\mathbf w_k^T\mathbf x_i}}{\sum_{j=1}^K e^{\mathbf w_j^T\mathbf x_i}}$$"""
VECTOR_SOFTMAX = r"$$L = -\sum_i \mathbf y_i^T \ln\operatorname{softmax}(\mathbf W\mathbf x_i)$$"
GAUSSIAN = r"""The covariance matrix $\Sigma$ is positive definite.
$$L = -\frac n2 \ln\det\Sigma
- \frac12\sum_{i=1}^n (\mathbf x_i-\boldsymbol\mu)^T\Sigma^{-1}(\mathbf x_i-\boldsymbol\mu)$$"""


def logistic(w, x, y, lambda_):
    z = x @ w
    return jnp.sum(jnp.logaddexp(0, z) - y * z) + lambda_ / 2 * w @ w


def softmax(w, x, y):
    return -jnp.sum(y * jax.nn.log_softmax(x @ w.T))


def gaussian(mu, Sigma, x):
    """With the whitener formed once, which is quicker than a triangular solve with all the rows."""
    factor = jnp.linalg.cholesky(Sigma)
    z = (x - mu) @ jnp.linalg.inv(factor).T
    return -len(x) * jnp.sum(jnp.log(jnp.diag(factor))) - jnp.sum(z * z) / 2


def problems():
    """The name, the note, the peer's function, the parameters and the data."""
    random = np.random.default_rng(0)
    x, w = random.normal(size=(ROWS, FEATURES)), random.normal(size=(CLASSES, FEATURES)) / 10
    y = np.eye(CLASSES)[random.integers(CLASSES, size=ROWS)]
    data = {"x": x, "y": random.integers(2, size=ROWS).astype(float), "lambda_": 0.1}
    yield "logistic regression", LOGISTIC, logistic, {"w": w[0]}, data
    yield "softmax regression", SOFTMAX, softmax, {"w": w}, {"x": x, "y": y}
    yield "the same, by vectors", VECTOR_SOFTMAX, softmax, {"W": w}, {"x": x, "y": y}
    mixing = random.normal(size=(GAUSSIAN_FEATURES, 2 * GAUSSIAN_FEATURES))
    parameters = {"mu": w[0, :GAUSSIAN_FEATURES], "Sigma": mixing @ mixing.T / GAUSSIAN_FEATURES}
    data = {"x": random.normal(size=(ROWS, GAUSSIAN_FEATURES))}
    yield "Gaussian log-likelihood", GAUSSIAN, gaussian, parameters, data


def row(name, note, function, parameters, data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "loss.md")).write_text(note, encoding="utf-8")
        ours = compile_formula(path, "L", gradient=list(parameters))
    jitted = jax.jit(jax.value_and_grad(function, tuple(range(len(parameters)))))
    on_device = [jnp.asarray(own) for own in (parameters | data).values()]
    runs = {
        "both": partial(ours.and_gradient, **parameters, **data),
        "value": partial(ours, **parameters, **data),
        "peer": lambda: jax.block_until_ready(jitted(*on_device)),
    }
    (value, gradients), (peer_value, peer) = runs["both"](), runs["peer"]()
    for found, expected in zip((value, *gradients.values()), (peer_value, *peer), strict=True):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10 * np.abs(expected).max())
    times = single_calls(runs)
    cost = times["both"] / times["value"]
    return [
        name,
        duration(times["peer"]),
        against(times["peer"] / times["both"], 1),
        f"{cost:.1f}× (at most {MOST_OVER_VALUE}×{', MISSED' * (cost > MOST_OVER_VALUE)})",
        f"{working_megabytes(runs['both']):.0f} MB",
    ]


if __name__ == "__main__":
    table = [row(*problem) for problem in problems()]
    print_table(["Value and gradient", "JAX", "Compiled", "Over the value alone", "Memory"], table)
    sys.exit(any("MISSED" in cell for line in table for cell in line))
