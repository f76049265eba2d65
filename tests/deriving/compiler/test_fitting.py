"""Gradients and the Array API, as someone who fits a model uses them."""

import pickle
import runpy
import subprocess
import sys
import tracemalloc

import array_api_strict as strict
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import sympy as sp
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import special

from derive import compile_formula, load_derivation
from derive.app.cli import main
from derive.deriving.compiler.notes import Notes
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.text.documents import read
from tests.codegen.peers import assert_agrees_with_peers, assert_close

LOGISTIC = r"""Let $\lambda > 0$ and $y_i \in \{0,1\}$. With the sigmoid
$$\sigma(z) = \frac{1}{1+e^{-z}}$$ the regularised loss is
$$L(\mathbf w) = -\sum_{i=1}^n \left[y_i\ln\sigma(\mathbf w^T\mathbf x_i)
+ (1-y_i)\ln(1-\sigma(\mathbf w^T\mathbf x_i))\right] + \frac\lambda2\|\mathbf w\|^2$$"""
GAUSSIAN = r"""The covariance matrix $\Sigma$ is positive definite.
$$L = -\frac n2 \ln\det\Sigma
- \frac12\sum_{i=1}^n (\mathbf x_i-\boldsymbol\mu)^T\Sigma^{-1}(\mathbf x_i-\boldsymbol\mu)$$"""
SOFTMAX = r"""$$L = -\sum_{i=1}^n \sum_{k=1}^K y_{ik}
\ln\frac{e^{\mathbf w_k^T\mathbf x_i}}{\sum_{j=1}^K e^{\mathbf w_j^T\mathbf x_i}}$$"""
SPECIAL = r"""With the normal cdf $\Phi$,
$$L = \ln\Phi(a) + \Phi^{-1}(p) \ln\Gamma(s^2) + \Gamma(a)
\operatorname{erf}(a) + \frac{p^a}{a!}$$"""
ROWS = 30_011  # several blocks, and a short last one
random = np.random.default_rng(0)
X, Y, W = random.normal(size=(ROWS, 20)), random.integers(2, size=ROWS), random.normal(size=(5, 20))
DATA = {"x": X[:50], "y": Y[:50], "lambda_": 0.5}


def logistic(w, x, y, lambda_):
    return jnp.sum(jnp.logaddexp(0, x @ w) - y * (x @ w)) + lambda_ / 2 * w @ w


def gaussian(mu, Sigma, x):
    logs = jax.scipy.stats.multivariate_normal.logpdf(x, mu, Sigma)
    return logs.sum() + x.size / 2 * np.log(2 * np.pi)


def softmax(w, x, y):
    return -jnp.sum(y * jax.nn.log_softmax(x @ w.T))


@pytest.fixture(scope="module")
def losses(tmp_path_factory):
    (path := tmp_path_factory.mktemp("notes") / "note.md").write_text(LOGISTIC, encoding="utf-8")
    return [compile_formula(path, "L", gradient="w", target=own) for own in ("numpy", "array-api")]


@pytest.mark.parametrize(
    ("note", "peer", "parameters", "data"),
    [
        (LOGISTIC, logistic, {"w": W[0], "lambda_": 0.5}, {"x": X, "y": Y}),
        (GAUSSIAN, gaussian, {"mu": W[0], "Sigma": W.T @ W + np.eye(20)}, {"x": X}),
        (SOFTMAX, softmax, {"w": W}, {"x": X, "y": np.eye(5)[random.integers(5, size=ROWS)]}),
    ],
    ids=["logistic", "gaussian", "softmax"],
)
def test_gradients_are_proved_and_are_those_of_handwritten_jax(
    compiled, note, peer, parameters, data
):
    ours = compiled(note, "L", gradient=list(parameters))
    assert all(ours.gradients.values())
    value, gradients = ours.and_gradient(**parameters, **data)
    expected, slopes = jax.jit(jax.value_and_grad(lambda own, data: peer(**own, **data)))(
        parameters, data
    )
    assert_close(value, expected)
    assert_close(ours(**parameters, **data), expected)
    for name in parameters:
        assert_close(gradients[name], slopes[name])


@pytest.mark.parametrize("target", ["numpy", "array-api"])
def test_the_command_writes_a_tidy_module_with_the_formula(tmp_path, target):
    (note := tmp_path / "note.md").write_text(LOGISTIC, encoding="utf-8")
    words = [str(note), "L", "--gradient", r"\mathbf{w}", "--gradient", "λ", "--target", target]
    result = CliRunner().invoke(main, ["compile", *words, "--out", str(out := tmp_path / "l.py")])
    assert "The gradient by w is proved." in result.output
    both = runpy.run_path(out)["L_and_gradient"]
    assert list(both(w=W[0], **DATA)[1]) == ["w", "lambda_"]
    formula = r"\sum_{i=1}^n (\sigma(\mathbf{w}^T \mathbf{x}_i) - y_i) \mathbf{x}_i + \lambda"
    assert formula in " ".join(both.__doc__.split())
    for tool in (["format", "--check"], ["check", "--select", "E,F,I"]):
        subprocess.run([sys.executable, "-m", "ruff", *tool, "--line-length=100", out], check=True)


def test_the_logistic_gradient_is_right_far_out_and_at_zero(losses):
    x, y = np.ones((1, 1)), np.array([[[0]], [[1]]])
    w = np.array([[-1000.0], [-40], [0], [40], [1000]])
    expected = np.stack([special.expit(w), -special.expit(-w)])
    for loss in losses:
        found = loss.and_gradient(w=w, x=x, y=y, lambda_=0)[1]["w"]
        assert_allclose(found, expected, rtol=1e-13)
    slope = jax.vmap(jax.grad(lambda w: losses[1](w=w, x=x, y=[0], lambda_=0)))
    assert_allclose(slope(w), expected[0], rtol=1e-13)
    assert jax.hessian(lambda w: losses[1](w=w, x=x, y=[0], lambda_=0))(np.zeros(1)) == 0.25


@pytest.mark.parametrize(
    ("formula", "arguments", "slope"),
    [
        (r"\left(\frac{1}{1+e^{-x}} - 1\right)^2", {"x": -1000}, 0),
        (r"\frac{e^x}{e^x + e^{2x} + 1}", {"x": 1000}, 0),
        (r"\begin{cases} x \ln x & x > 0 \\ 2x & \text{otherwise} \end{cases}", {"x": -1}, 2),
        (r"\frac{x^k e^{-x}}{k!}", {"x": 0, "k": 1}, 1),
        (r"\ln(x + e^a)", {"x": 0, "a": 0}, 1),
        (r"\prod_{i=1}^n (x - a_i)", {"x": 1, "a": [1, 3, 4]}, 6),
        (r"\ln\Phi(x)", {"x": -50}, np.exp(-1250 - special.log_ndtr(-50)) / np.sqrt(2 * np.pi)),
    ],
)
def test_no_slope_is_lost_to_a_zero_or_an_overflow(compiled, formula, arguments, slope):
    f = compiled(f"$$f = {formula}$$", "f", gradient="x", target="array-api")
    by_jax = jax.jit(jax.grad(lambda x: f(**arguments | {"x": x})))(float(arguments["x"]))
    ours = compiled(f"$$f = {formula}$$", "f", gradient="x").and_gradient(**arguments)[1]["x"]
    assert_allclose([ours, by_jax], slope, rtol=1e-9, atol=1e-300)


@pytest.mark.parametrize(
    "note",
    [
        r"Let $$\mathbf p = \operatorname{sigmoid}(\mathbf X \mathbf w)$$ and"
        r" $$L = -\mathbf y^T\ln\mathbf p - (1-\mathbf y)^T\ln(1-\mathbf p)$$",
        r"Let $$p_i = \frac{e^{\mathbf w^T\mathbf x_i}}{1 + e^{\mathbf w^T\mathbf x_i}}$$ and"
        r" $$L = -\ln\prod_{i=1}^n p_i^{y_i} (1-p_i)^{1-y_i}$$",
    ],
    ids=["vectors", "product"],
)
def test_the_logistic_loss_is_stable_however_it_is_written(compiled, note):
    loss = compiled(note, "L", gradient="w")
    rows = {name: [[1], [-1]] for name in loss.arguments if name in "xX"}
    value, gradients = loss.and_gradient(w=[[1000], [40]], y=[[0, 1], [1, 0]], **rows)
    assert_allclose(value, [2000, 2 * np.exp(-40)], rtol=1e-13)
    assert_allclose(gradients["w"], [[2], [-2 * np.exp(-40)]], rtol=1e-13)


def test_memory_does_not_grow_with_the_rows(losses):
    x, y = np.ones((3_000_000, 2), np.float32), np.ones(3_000_000, np.int8)
    tracemalloc.start()
    losses[0].and_gradient(w=[0, 0], x=x, y=y, lambda_=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6


def test_no_rows_leave_the_penalty(losses):
    for loss in losses:
        value, gradients = loss.and_gradient(w=[2], x=np.ones((0, 1)), y=[], lambda_=1)
        assert (value, gradients["w"]) == (2, 2)


def test_the_result_has_the_library_dtype_and_device_of_the_input(losses):
    expected = losses[0](w=W[0], **DATA)
    device = strict.Device("device1")
    w = strict.asarray(W[0], dtype=strict.float32, device=device)
    value, gradients = losses[1].and_gradient(w=w, **DATA)
    assert {(own.dtype, own.device) for own in (value, gradients["w"])} == {(w.dtype, device)}
    by_jax = jax.jit(lambda w: losses[1](w=w, **DATA))(jnp.asarray(W[0], jnp.float32))
    by_numpy = losses[1](w=W[0].astype(np.float32), x=X[:50].astype("f"), y=Y[:50], lambda_=0.5)
    assert by_jax.dtype == by_numpy.dtype == np.float32
    assert_allclose([float(value), by_jax, by_numpy], expected, rtol=1e-5)


@pytest.mark.parametrize("note", [LOGISTIC, GAUSSIAN, SOFTMAX, SPECIAL], ids=list("abcd"))
def test_pytorch_takes_the_same_gradients(tmp_path, note):
    torch = pytest.importorskip("torch")

    def differentiate(function):
        def both(moving):
            tensors = {name: torch.tensor(own, requires_grad=True) for name, own in moving.items()}
            (value := function(tensors)).backward()
            return value.item(), {name: own.grad.numpy() for name, own in tensors.items()}

        return both

    (path := tmp_path / "note.md").write_text(note, encoding="utf-8")
    notes = Notes(read(path, tmp_path), "", (), WORK_PER_STEP)
    assert_agrees_with_peers(notes.formula(notes.find("L", None)).request("L"), differentiate)


def test_sympy_expressions_and_derivations_have_gradients():
    x, S = sp.MatrixSymbol("x", 2, 1), sp.MatrixSymbol("S", 2, 2)
    f = compile_formula(x.T * S**-1 * x, "f", positive_definite=[S], gradient=[x, S])
    value, gradients = pickle.loads(pickle.dumps(f)).and_gradient(x=[2, 1], S=[[2, 0], [0, 1]])
    assert_allclose([value, *gradients["x"], *gradients["S"].ravel()], [3, 2, 2, -1, -1, -1, -1])
    assert all(f.gradients.values())
    threshold = compile_formula(load_derivation("univariate"), "threshold", gradient=["mu_1"])
    arguments = dict.fromkeys(threshold.arguments, 0.5) | {"mu_1": 0, "mu_2": 4}
    assert threshold.and_gradient(**arguments) == (2, {"mu_1": 0.5})


@pytest.mark.parametrize(
    ("note", "options", "message"),
    [
        (LOGISTIC, {"gradient": ["n"]}, "no gradient by n; there is one by lambda_, w, x, y"),
        (r"$$\mathbf L = a \mathbf x$$", {"gradient": ["a"]}, "only a real scalar"),
        ("$$L = 2x$$", {"target": "cuda"}, "must be numpy or array-api"),
    ],
    ids=list("abc"),
)
def test_refusals(compiled, note, options, message):
    with pytest.raises(ValueError, match=message):
        compiled(note, "L", **options)


def test_scipy_is_imported_only_where_it_is_needed(compiled, losses):
    assert "scipy" in compiled(r"$$f = \operatorname{erf}(x)$$", "f").source
    assert "scipy" not in losses[0].source + losses[1].source
    assert "_thread" not in losses[1].source
