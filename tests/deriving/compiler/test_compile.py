import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import special, stats

from derive.app.cli import main
from derive.deriving.catalog import load
from derive.deriving.compiler.api import compile_formula
from generated import univariate

SIGMOID = r"""
$$\sigma(z) = \frac{1}{1+e^{-z}}$$
For a target $y$ the loss is
$$L(z) = -y \ln\sigma(z) - (1-y)\ln(1-\sigma(z))$$
Define the slope
$$s = \frac{dL}{dz}$$
"""
SCORE = r"""
The covariance matrix $\Sigma_i$ is positive definite, and $\mathbf{x}$ is a vector.
$$g_i(\mathbf{x}) = -\frac12 D_i + \ln P(\omega_i) - \frac12\ln\det\Sigma_i$$
where
$$D_i = (\mathbf{x}-\boldsymbol\mu_i)^T\Sigma_i^{-1}(\mathbf{x}-\boldsymbol\mu_i)$$
"""
SAMPLE = r"""
The observations are $\mathbf{x}_i \in \mathbb{R}^d$.
$$\bar{\mathbf{x}} = \frac1n \sum_{i=1}^n \mathbf{x}_i$$
$$S = \frac{1}{n-1}\sum_{i=1}^n
(\mathbf{x}_i - \bar{\mathbf{x}})(\mathbf{x}_i - \bar{\mathbf{x}})^T$$
"""
SLIP = r"""Let
$$\begin{aligned}
f(x) &= (x + 1)^2 \\
&= x^2 + x + 1 \\
&= x(x + 1) + 1
\end{aligned}$$
Now solve
$$2t + 6 = 2a$$
$$t = a + 3$$
Define
$$u = t^2$$
"""
random = np.random.default_rng(0)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments):
        (tmp_path / "notes.md").write_text(text, encoding="utf-8")
        result = CliRunner().invoke(main, ["compile", "notes.md", "--out", "out.py", *arguments])
        assert result.exception is None or isinstance(result.exception, SystemExit)
        return result

    return run


@pytest.fixture
def function(run):
    def function(text, *arguments):
        result = run(text, *arguments)
        assert result.exit_code == 0, result.output
        module = runpy.run_path("out.py")
        return module[module["__all__"][0]]

    return function


def test_a_score_with_its_later_definition(function):
    g_i = function(SCORE, "g_i")
    x, means = random.normal(size=(50, 1, 2)), np.array([[0, 0], [1, 2]])
    covariances = np.array([[[2, 1], [1, 2]], [[1, 0], [0, 3]]])
    laws = map(stats.multivariate_normal, means, covariances)
    expected = (
        np.transpose([law.logpdf(x) for law in laws]) + np.log([0.3, 0.7]) + np.log(2 * np.pi)
    )
    assert g_i.__name__ == "g_i"
    assert_allclose(g_i(x=x, mu_i=means, Sigma_i=covariances, P_omega_i=[0.3, 0.7]), expected)


def test_the_file_is_standalone_typed_and_tidy(run):
    assert re.search(r"relative error.*\de-1\d", run(SCORE, "g_i").output)
    script = "import sys; sys.modules |= dict.fromkeys(['sympy', 'derive', 'codegen']); import out"
    subprocess.run([sys.executable, "-c", script], check=True)
    for tool in (["format", "--check"], ["check", "--select", "E,F,I"]):
        command = [sys.executable, "-m", "ruff", *tool, "--line-length", "100", "out.py"]
        subprocess.run(command, check=True)
    assert runpy.run_path("out.py")["g_i"].__annotations__["x"] == "ArrayLike"


def test_definitions_and_derivatives_are_followed_and_made_stable(function):
    z = np.array([-800, -1, 0, 2, 800])
    assert_allclose(function(SIGMOID, "L")(z=z, y=0), np.logaddexp(0, z))
    assert_allclose(function(SIGMOID, "s")(z=z[1:], y=1), special.expit(z[1:]) - 1)


def test_sums_over_vectors(function):
    x = random.normal(size=(3, 20, 4))
    assert_allclose(function(SAMPLE, "S")(x=x), [np.cov(own.T) for own in x])


@pytest.mark.parametrize("spelling", ["delta_k", "δ_k", r"\delta_{k}", "delta_k(x)"])
def test_spellings_of_a_symbol(function, spelling):
    delta_k = function(r"$$\delta_k(x) = \lambda x + w_{k0}$$", spelling)
    assert delta_k.__name__ == "delta_k"
    assert delta_k(x=2, lambda_=3, w_k0=1) == 7


def test_a_number_in_the_notes_is_a_default(function):
    f = function("Let $c = 0.5$ and\n$$f(x) = c x^2$$", "f")
    assert (f(x=2), f(x=2, c=3)) == (2, 12)


def test_the_definition_in_scope_is_used(function):
    text = "Let\n$$a = 2b$$\n$$f(x) = a x$$\n# Later\nNow let\n$$a = 5b$$\n$$h(x) = a x$$"
    assert function(text, "f")(x=1, b=1) == 2
    assert function(text, "h")(x=1, b=1) == 5


@pytest.mark.parametrize(
    "label", [r"p(z=1 \mid x)", "r_1", "h(x)", "E[z]", r"\ln p(x)", r"r_1 = P(z=1 \mid x)"]
)
def test_a_chain_gives_the_side_that_computes_something(function, label):
    text = rf"$$\gamma = {label} = \frac{{a}}{{a+b}}$$" + "\nDefine\n$$u = 2 \\gamma$$"
    assert function(text, "gamma")(a=1, b=3) == 0.25
    assert function(text, "u")(a=1, b=3) == 0.5


def test_a_name_that_has_a_formula_is_followed(function):
    assert function("Let\n$$h(x) = x^2$$\nand\n$$y = h(t)$$", "y")(t=3) == 9
    assert function("$$f(x) = x$$", "f")(x=3) == 3


def test_a_point_beside_a_sample_of_the_same_name(function):
    q = function(r"$$q(x) = \sum_{i=1}^n (x - x_i)^2$$", "q")
    assert q(x=[0, 1], x_i=[1, 2, 3]).tolist() == [14, 5]


def test_a_definition_is_compiled_though_a_later_row_is_wrong(run):
    result = run(SLIP, "f")
    assert "line 4 is wrong, and was not used" in result.output
    assert runpy.run_path("out.py")["f"](x=2) == 9


@pytest.mark.parametrize(
    ("text", "arguments", "status", "message"),
    [
        (SLIP, ["f", "--line", "5"], 1, "notes.md:4: f(x) rests on this wrong row"),
        (SLIP, ["t"], 1, "notes.md:9: t rests on this wrong row"),
        (SLIP, ["u"], 1, "notes.md:9: t rests on this wrong row"),
        (SLIP, ["q"], 2, "do not define q; they define f, t, u"),
        (SLIP, ["f", "--line", "9"], 2, "only on lines 3, 4, 5"),
        (SLIP, ["f", "--out", "notes.md"], 2, "must end in .py"),
        ("\n$$F = \\int_0^1 e^{\\sin t}\\,dt$$", ["F"], 2, "notes.md:2: cannot compile F"),
        ("$$U = \\odd{u}$$\n$$V = U^2$$", ["V"], 2, "notes.md:1: the formula for U could not"),
        ("$$y = 9^{9^{9^9}} x$$", ["y"], 2, "notes.md:1"),
        (r"$$\gamma = p(z=1 \mid x)$$", ["gamma"], 2, "another name for p(z = 1 | x)"),
        ("No maths.", ["f"], 2, "do not define f"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_refusal_names_the_line_and_leaves_the_file(
    run, tmp_path, text, arguments, status, message
):
    (tmp_path / "out.py").write_text("kept")
    result = run(text, *arguments)
    assert (result.exit_code, (tmp_path / "out.py").read_text()) == (status, "kept")
    assert message in result.output


def test_text_in_the_notes_stays_text(tmp_path):
    path = tmp_path / "'''+exit()+\\N.md" if sys.platform != "win32" else tmp_path / "n.md"
    path.write_text(r'$$f(x) = x + w_{\text{"""+exit(1)+"""}}$$', encoding="utf-8")
    f = compile_formula(path, "f")
    assert all(re.fullmatch(r"\w+", name, re.ASCII) for name in f.arguments)
    assert f(**dict.fromkeys(f.arguments, 1)) == 2


def test_the_wikis_roots(shared):
    roots = compile_formula(shared / "reference" / "univariate-wiki.txt", "x")
    found = roots(mu_1=0, sigma_1=2, mu_2=1, sigma_2=1, P_c_1=0.3, P_c_2=0.7)
    assert_allclose(found, univariate.boundaries(0, 2, 1, 1, 0.3, 0.7))


def test_a_derivation():
    w = compile_formula(load("quadratic"), "w_i")
    assert_allclose(w(Sigma_i=[[2, 0], [0, 4]], mu_i=[2, 2]), [1, 0.5])
    threshold = compile_formula(load("univariate"), "threshold")
    assert threshold(**dict.fromkeys(threshold.arguments, 0.5) | {"mu_1": 0, "mu_2": 4}) == 2
    with pytest.raises(ValueError, match="no such name or label"):
        compile_formula(load("quadratic"), "nothing")


def test_sympy_expressions_and_their_derivatives():
    x, S = sp.Symbol("x"), sp.MatrixSymbol("S", 2, 2)
    assert compile_formula(0.5 * x**2, "half_square")(x=4) == 8
    assert compile_formula(sp.Eq(sp.Symbol("y"), x + 1)).name == "y"
    gradient = sp.Derivative(sp.log(sp.Determinant(S)), S)
    function = compile_formula(gradient, positive_definite=[S])
    assert_allclose(function(S=[[2, 1], [1, 1]]), [[1, -1], [-1, 2]])
    with pytest.raises(ValueError, match="not a path, derivation or expression"):
        compile_formula(3)
