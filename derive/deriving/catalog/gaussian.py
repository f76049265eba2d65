"""The densities, in SymPy, that the derivations of classifiers and their estimates start from."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Determinant, MatMul, MatrixSymbol, Symbol, Trace, Transpose, exp, pi, sqrt

from derive.deriving.derivation.stating import stated
from derive.maths.algebra.terms import Term

Density = Callable[[Term, Term, Term], Term]

x, mu, sigma = Symbol("x", real=True), Symbol("mu", real=True), Symbol("sigma", positive=True)
univariate_density = stated(
    exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma), x, mu, sigma
)

d = Symbol("d", integer=True, positive=True)
x, mu, Sigma = MatrixSymbol("x", d, 1), MatrixSymbol("mu", d, 1), MatrixSymbol("Sigma", d, d)
distance = Trace(MatMul(Transpose(x - mu), Sigma**-1, x - mu))
multivariate_density = stated(
    exp(-distance / 2) / ((2 * pi) ** (d / 2) * sqrt(Determinant(Sigma))), x, mu, Sigma
)
