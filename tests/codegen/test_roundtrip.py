from dataclasses import replace

import pytest
import sympy as sp

from codegen import operations
from codegen.errors import CodegenError
from codegen.facts import Facts
from codegen.generating import generate
from codegen.lowering.stability import Stabiliser
from codegen.lowering.sums import Lowering
from codegen.program import statements
from codegen.request import Request
from codegen.roundtrip import restore, verify

a, b, c = sp.symbols("a b c", real=True)
A, B = (sp.MatrixSymbol(name, 3, 3) for name in "AB")
u, v = (sp.MatrixSymbol(name, 3, 1) for name in "uv")


def lowered(expression):
    return Lowering(Facts()).lower(expression)


@pytest.mark.parametrize("expression", [a - b / c, -(a**5) / 3, sp.exp(a) * sp.sin(b), A * B.T])
def test_plain_arithmetic_comes_back_unchanged(expression):
    assert restore(lowered(expression)) == expression


@pytest.mark.parametrize(
    ("expression", "other"),
    [(a - b, b - a), (sp.Abs(a), a), (a, a + sp.Rational(1, 10**20)), (A * B, B * A), (A, A.T)],
)
def test_a_changed_value_is_caught(expression, other):
    with pytest.raises(CodegenError, match="changed the value"):
        verify(expression, lowered(other), Facts())


def test_a_faulty_rewriting_is_never_printed(monkeypatch):
    monkeypatch.setattr(Stabiliser, "_logarithm", lambda self, argument: argument - 1)
    with pytest.raises(CodegenError, match="changed the value"):
        statements({b: sp.log(1 + a**2)})


def test_faulty_printing_is_caught_by_the_comparison(monkeypatch):
    faulty = replace(operations.OPERATIONS["dot"], code="_dot({0}, {0})")
    monkeypatch.setitem(operations.OPERATIONS, "dot", faulty)
    with pytest.raises(CodegenError, match="loses most of its digits"):
        generate(Request("f", u.T * v, ["An inner product."]))


def test_temporaries_are_named_after_what_they_hold():
    printed = statements({c: sp.sin(a - b) / sp.cos(a - b)}, [c], indent=0)
    assert printed == "a_minus_b = a - b\nreturn np.sin(a_minus_b) / np.cos(a_minus_b)"
