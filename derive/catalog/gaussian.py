"""The densities that every derivation starts from. Nothing else in the catalog is typed in."""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra import build
from derive.algebra.build import HALF, ONE, PI, TWO, divide, multiply, power
from derive.algebra.terms import Term

Density = Callable[[Term, Term, Term], Term]


def univariate_density(x: Term, mean: Term, sigma: Term) -> Term:
    normaliser = multiply(build.sqrt(multiply(TWO, PI)), sigma)
    weight = build.negate(divide(ONE, multiply(TWO, power(sigma, TWO))))
    exponent = multiply(weight, power(build.subtract(x, mean), TWO))
    return multiply(divide(ONE, normaliser), build.function("exp", exponent))


def multivariate_density(x: Term, mean: Term, covariance: Term) -> Term:
    dimension, offset = build.dimensions(x)[0], build.subtract(x, mean)
    normaliser = multiply(
        power(multiply(TWO, PI), divide(dimension, TWO)), build.sqrt(build.determinant(covariance))
    )
    exponent = multiply(
        build.negate(HALF), build.transpose(offset), build.inverse(covariance), offset
    )
    return multiply(divide(ONE, normaliser), build.function("exp", exponent))
