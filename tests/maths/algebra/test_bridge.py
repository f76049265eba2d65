import pytest
import sympy as sp

from derive.maths.algebra import build as b
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.bridge import from_sympy, to_sympy
from derive.maths.algebra.printing import latex

x, y, d, i = sp.symbols("x y d i", real=True)
sigma = sp.Symbol("sigma_1", positive=True)
v, S = sp.MatrixSymbol("mu_i", d, 1), sp.MatrixSymbol("Sigma", d, d)
data = sp.IndexedBase("z", real=True)

EXPRESSIONS = [
    -((x - y) ** 2) / (2 * sigma**2) + sp.log(sp.Symbol("P(c_1)", positive=True)),
    sp.exp(-x) / sp.sqrt(2 * sp.pi) + sp.Symbol("betahat_0", real=True),
    -sp.Trace(v.T * S.I * v) / 2 - sp.log(sp.Determinant(S)),
    sigma * S + sp.Identity(d) - v * v.T,
    sp.Sum(data[i] ** 2, (i, 1, d)),
    sp.Integral(sp.exp(-(x**2)), (x, -sp.oo, y)),
    sp.Derivative(sp.Function("f", real=True)(x), x),
    sp.Piecewise((x, x > 0), (sp.digamma(y), True)),
    sp.ImmutableMatrix([[x, 1], [0, y]]),
    sp.Eq(v[0, 0], S[0, i]),
    sp.Limit(sp.sin(x) / x, x, 0, "+"),
]


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str)
def test_an_expression_survives_the_round_trip(expression):
    assert to_sympy(*from_sympy(expression)) == expression


def test_names_and_signs_cross_over():
    term, assumptions = from_sympy(sigma)
    assert latex(term) == r"\sigma_1"
    assert assumptions.holds(term, Trait.POSITIVE)


def test_an_inner_product_is_a_scalar():
    vector = from_sympy(v)[0]
    term = b.add(b.multiply(b.transpose(vector), vector), b.ONE)
    assert to_sympy(term, Assumptions()) == sp.Trace(v.T * v) + 1


@pytest.mark.parametrize("value", ["x + 1", sp.besselj(1, x), sp.Symbol(r"\input{x}"), sp.zoo])
def test_what_cannot_cross_is_refused(value):
    with pytest.raises(ValueError):
        from_sympy(value)


def test_sympy_has_no_expectation():
    with pytest.raises(ValueError, match="no counterpart"):
        to_sympy(b.expectation(b.symbol("x")), Assumptions())
