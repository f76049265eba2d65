import ast
import pickle
import re
from dataclasses import replace

import jax
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from codegen.errors import CodegenError
from codegen.expressions import IndexedMatrix, MatrixSum, in_our_terms
from codegen.facts import Facts
from codegen.generating import generate
from codegen.inputs import inputs_of
from codegen.reference import samples
from codegen.request import Gradient, Request
from codegen.text import identifier
from tests.codegen.peers import assert_agrees_with_peers

pytestmark = pytest.mark.filterwarnings("error")
a, b, z = sp.symbols("a b z", real=True)
s = sp.Symbol("s", positive=True)
i, j, n, m, d = sp.symbols("i j n m d", integer=True)
x, u = (sp.MatrixSymbol(name, d, 1) for name in "xu")
A, B, S = (sp.MatrixSymbol(name, d, d) for name in "ABS")
y, T = sp.IndexedBase("y", real=True), sp.IndexedBase("T", real=True)
observed = IndexedMatrix("v", [i], d, 1)
FACTS = Facts(positive_definite=frozenset("S"))
random = np.random.default_rng(0)


def compiled(expression, name="f", description="A formula."):
    return generate(Request(name, expression, [description], FACTS))


def stage(function, name):
    found = [node for node in ast.parse(function.source).body if getattr(node, "name", "") == name]
    return ast.unparse(found[0])


def assert_batches_agree(expression):
    """At one point, and with each argument in turn given leading axes."""
    function, expression = compiled(expression), in_our_terms(expression)
    ((values, exact),) = samples(expression, FACTS, 1)
    single = {name: values[name] for name in function.arguments}
    expected = function(**single)
    assert_allclose(np.ravel(expected), np.array(exact, float), rtol=1e-7, atol=1e-9)
    for own in inputs_of(expression):
        if not own.is_size:
            many = np.broadcast_to(values[own.name], (7, 1, *values[own.name].shape))
            found = function(**single | {own.name: many})
            assert found.shape == (7, 1, *expected.shape)
            assert_allclose(found, np.broadcast_to(expected, found.shape), rtol=1e-7, atol=1e-9)


scalars = st.recursive(
    st.sampled_from([a, b, z, s, sp.S.One, sp.Rational(-2, 3), sp.pi]),
    lambda inner: st.one_of(
        st.builds(lambda f, p: f(p), st.sampled_from([sp.exp, sp.log, sp.sqrt, sp.Abs]), inner),
        st.builds(sp.Pow, inner, st.sampled_from([-2, -1, 3, sp.Rational(3, 2)])),
        st.builds(lambda p, q: p - q, inner, inner),
        st.builds(sp.Add, inner, inner),
        st.builds(sp.Mul, inner, inner),
    ),
    max_leaves=7,
)
matrices = st.recursive(
    st.sampled_from([A, B, S, x * u.T, sp.Identity(d)]),
    lambda inner: st.one_of(
        st.builds(lambda p: p.T, inner),
        st.builds(lambda p: -s * p, inner),
        st.builds(lambda p: (p + S) ** -1, inner),
        st.builds(lambda p, q: p * q, inner, inner),
        st.builds(lambda p, q: p - 2 * q, inner, inner),
    ),
    max_leaves=4,
)
uses = [lambda M: M, lambda M: M * x, lambda M: u.T * M, lambda M: x.T * M * x, sp.Trace]


@settings(max_examples=40)
@given(scalars)
def test_any_scalar_formula(expression):
    assume(expression.free_symbols and not expression.has(sp.I, sp.zoo, sp.nan, sp.re, sp.arg))
    try:
        samples(expression, FACTS, 1)
    except CodegenError:
        assume(False)
    assert_batches_agree(expression)


@settings(max_examples=25)
@given(matrices, st.sampled_from(uses))
def test_any_matrix_formula(matrix, use):
    assume(not matrix.has(sp.ZeroMatrix))
    assert_batches_agree(use(matrix))


@pytest.mark.parametrize(
    "expression",
    [
        sp.Sum((y[i] - a) ** 2 / s, (i, 1, n)) / n,
        sp.Sum(T[j, i] * y[i] * j, (i, 0, n), (j, 1, m)),
        sp.Sum(T[i, i] * a, (i, 1, 3)),
        sp.Sum(y[i] * sp.Sum(y[j] - y[i], (j, 1, n)), (i, 1, n)),
        sp.Sum(a**i / sp.factorial(i), (i, 0, n)),
        sp.Sum(a, (i, 1, n)),
        sp.Product(y[i] + a, (i, 1, n)),
        sp.Sum(A[i, i] * x[i, 0], (i, 0, d - 1)),
        MatrixSum((observed - u) * (observed - u).T, (i, 1, n)),
        MatrixSum(y[i] * S**-1 * observed, (i, 1, n)),
        sp.Sum(sp.Trace(observed.T * A**-1 * observed), (i, 1, n)),
        sp.ImmutableMatrix([[a, 1], [sp.sin(b), 0]]) * sp.MatrixSymbol("p", 2, 1),
        sp.Piecewise((a, (a > 0) & (b > 0)), (sp.Max(a, b, 1), True)),
        sp.HadamardProduct(A, B) * sp.DiagMatrix(x) * sp.OneMatrix(d, 1) + sp.DiagonalOf(A),
        sp.log(sp.Determinant(s * S)) + sp.Determinant(A) / sp.sqrt(sp.Determinant(S)),
        sp.gamma(a) * sp.beta(s, s + 1) + sp.erf(b) + sp.loggamma(s),
        sp.atan2(a, b) * sp.asinh(z) + sp.tan(sp.pi / 2 - s) * sp.EulerGamma,
        x[0, 0] * A[1, 0] + sp.KroneckerDelta(n, m),
        sp.Trace(A * S**-1 * B * A**-1) + sp.log(sp.Determinant(A * A.T + S)),
        sp.Sum(sp.Trace((observed - u).T * S**-1 * (observed - u)), (i, 1, n)) ** 2,
        sp.Sum((y[i] - sp.Sum(y[j], (j, 1, n)) / n) ** 2, (i, 1, n)),
        sp.Sum(y[2 * i] * y[2 * n + 1 - i], (i, 1, n)),
        MatrixSum(MatrixSum(y[j] * observed, (j, 1, i)), (i, 1, n)),
        sp.BlockMatrix([[A, S], [S, B]]) ** -1,
        sp.KroneckerProduct(x.T, A),
        s**a * sp.tanh(b) + sp.cosh(a) / sp.sinh(s) + sp.asin(1 / (1 + s)) * sp.acos(1 / (2 + s)),
        sp.atan(a) * sp.acosh(1 + s) + sp.atanh(1 / (1 + s)) * sp.Min(a, b) + sp.floor(a) * b,
    ],
    ids=str,
)
def test_sums_entries_and_special_functions(expression):
    assert_batches_agree(expression)
    assert_agrees_with_peers(Request("f", expression, [], FACTS))


def test_a_mahalanobis_form_is_factorised_once_outside_the_blocks():
    function = compiled(-sp.Trace((x - u).T * S**-1 * (x - u)) / 2 - sp.log(sp.Determinant(S)) / 2)
    assert stage(function, "_hoisted").count("cholesky") == 1
    assert stage(function, "_block").count("_apply") == 1
    assert not re.search(r"linalg\.(inv|det|slogdet)", function.source)
    mixing, points = random.normal(size=(3, 9)), random.normal(size=(100_001, 3))
    covariance = 1e-120 * mixing @ mixing.T
    expected = stats.multivariate_normal(np.zeros(3), covariance).logpdf(points * 1e-60)
    found = function(x=points * 1e-60, u=np.zeros(3), S=covariance)
    assert_allclose(found, expected + 1.5 * np.log(2 * np.pi), rtol=1e-12)


def test_products_are_bracketed_for_the_batch():
    assert stage(compiled(u.T * A * B * x), "_block").count("_dot(") == 1
    assert "_apply" not in stage(compiled(u.T * A * B * x), "_block")
    assert "@" not in stage(compiled(u.T * A * B * x), "_hoisted")
    assert "_outer" not in compiled(sp.Trace(A * x * x.T)).source


def test_common_subexpressions_are_shared():
    function = compiled(sp.sin(a + b) ** 2 + z * sp.sin(a + b) + sp.exp(z) + sp.exp(-z))
    assert function.source.count("np.sin(") == function.source.count("np.exp(") == 1


@pytest.mark.parametrize(
    ("expression", "point", "expected"),
    [
        (sp.log(1 + z), 1e-20, 1e-20),
        (3 - 3 * sp.exp(z), 1e-20, -3e-20),
        (sp.log(1 + sp.exp(z)), 1000, 1000),
        (sp.log(1 + sp.exp(z)), -50, np.exp(-50)),
        (sp.log(sp.exp(z) + 2 * sp.exp(2 * z)), -1000, -1000),
        (sp.log(1 - 1 / (1 + sp.exp(-z))), 1000, -1000),
        (sp.exp(z) / (1 + sp.exp(z)), 1000, 1),
        (sp.exp(-z) / (1 + sp.exp(-z)) ** 2, -1000, 0),
        ((1 + sp.erf(z / sp.sqrt(2))) / 2, -20, special.ndtr(-20)),
        (sp.log(sp.Sum(sp.exp(z * i), (i, 1, 3))), 1000, 3000),
        (sp.exp(3 * z) / sp.Sum(sp.exp(z * i), (i, 1, 3)), 1000, 1),
        (sp.log(sp.Product(sp.exp(-z * i) / 2, (i, 1, 3))), 1000, -6000 - np.log(8)),
        (sp.log(sp.exp(z) / (2 * sp.pi) ** z), 784, 784 * (1 - np.log(2 * np.pi))),
        (sp.exp(2 * z) / sp.sqrt((2 * sp.pi) ** (2 * z)), 784, (np.e**2 / 2 / np.pi) ** 784),
        (sp.binomial(z, 2), 500, 124_750),
    ],
    ids=str,
)
def test_stable_forms(expression, point, expected):
    assert_allclose(compiled(expression)(z=point), expected, rtol=1e-11)
    request = Request("f", expression, [], gradients=[Gradient("z")])
    portable = generate(replace(request, target="array-api"))
    slope = float(expression.diff(z).doit().evalf(1200, subs={z: sp.Rational(point)}, maxn=2000))
    by_jax = jax.jit(jax.grad(lambda z: portable(z=z)))(float(point))
    for found in (generate(request).and_gradient(z=point)[1]["z"], by_jax):
        assert_allclose(found, slope, rtol=1e-10, atol=1e-13 * (expected == 1))


def test_large_batches_of_points_and_of_parameters():
    function = generate(
        Request("f", (z - a) * sp.log(s), ["A formula."], Facts(points=frozenset("z")))
    )
    values = random.uniform(1, 2, (3, 100_003))
    for z_value, a_value, s_value in (values, (values[0], 1, 2), (1, values[1], [[2], [3]])):
        expected = (z_value - a_value) * np.log(s_value)
        assert_allclose(function(z=z_value, a=a_value, s=s_value), expected, rtol=1e-15)
    assert function(z=[], a=1, s=2).shape == (0,)


def test_integers_are_computed_as_floats_and_inputs_are_not_aliased():
    assert compiled(a**3)(a=np.array([2**30])) == 2.0**90
    values = np.ones(3)
    assert not np.shares_memory(compiled(a)(a=values), values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": np.ones(3)}, r"x must have shape \(\.\.\., d = 2\), not \(3,\)"),
        ({"S": [[1, 2], [0, 1]]}, "S is not symmetric"),
        ({"S": [[1, 2], [2, 1]]}, "S is not positive definite"),
        ({"d": 3}, "d is 3, but the shapes"),
        ({"a": np.ones(5), "x": np.ones((4, 2))}, "do not broadcast"),
    ],
)
def test_bad_arguments_are_named(change, message):
    function = compiled(a * d * sp.Trace(x.T * S**-1 * x))
    with pytest.raises(ValueError, match=message):
        function(**{"a": 1, "S": np.eye(2), "x": np.ones(2)} | change)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (sp.besselj(0, a), "no NumPy code for besselj"),
        (sp.I * a, "not a real number"),
        (sp.Sum(a**i, (i, 0, sp.oo)), "must be finite"),
        (sp.Sum(y[i**2], (i, 1, n)), "a fixed whole number"),
        (sp.log(-s - 1), "no finite real value"),
        (10**400 * a, "outside the range"),
        (sp.sqrt(s + 10**30) - 10**15, "loses most of its digits"),
        (A ** sp.Rational(1, 2), "whole power"),
        (sp.Sum(sp.sin(a * i), (i, 1, 10**9)), "more than 20,000 terms"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(expression, message):
    with pytest.raises(CodegenError, match=message):
        compiled(expression)


@given(st.text())
def test_any_text_is_a_safe_name(text):
    assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", identifier(text))


@settings(max_examples=20)
@given(
    st.text(alphabet='"\\\n\r\0{}#>N x\u202e'), st.sampled_from(["np", "lambda", "range", "_block"])
)
def test_any_text_stays_text(text, name):
    attack = f'{text}"""\nraise SystemExit\n"""{text}'
    function = compiled(sp.Symbol(attack) + 2 * sp.Symbol(name), name, attack)
    assert function(**dict.fromkeys(function.arguments, 1)) == 3


def test_large_fixed_sizes_are_compiled_and_enforced():
    point, matrix = sp.MatrixSymbol("x", 784, 1), sp.MatrixSymbol("S", 784, 784)
    function = compiled(point.T * (matrix + sp.Identity(784)) ** -1 * point)
    assert function.arguments == ("S", "x")
    assert_allclose(function(x=np.ones(784), S=np.eye(784)), 392)
    with pytest.raises(ValueError, match="784"):
        function(x=np.ones(3), S=np.eye(3))


def test_a_function_pickles():
    function = compiled(a + 1)
    assert function(a=1) == pickle.loads(pickle.dumps(function))(a=1) == 2
