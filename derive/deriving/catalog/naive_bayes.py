"""Gaussian naive Bayes, for diagonal covariances."""

from __future__ import annotations

from functools import cache

from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density, univariate_density
from derive.deriving.catalog.vector_classes import d, i, score, x
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op

k = build.symbol("k")
feature, mean, sigma = build.entry(x, k), build.symbol(r"\mu", i, k), build.symbol(r"\sigma", i, k)


@cache
def derivation(density: Density = univariate_density) -> Derivation:
    page = classes.introduction(
        "Gaussian naive Bayes",
        build.bind(Op.PRODUCT, density(feature, mean, sigma), k, build.ONE, d),
        " and a diagonal covariance matrix, so that its density has one factor for each feature {},"
        " with mean {} and standard deviation {}",
        *(feature, mean, sigma),
    )
    return (
        classes.log_joint(page)
        .split_logs().because("the logarithm of a product is a sum")
        .split_sums()
        .drop_constants(i, score(i)).box("discriminant")
        .note("Each feature adds a term of its own, and no two features interact.")
    )  # fmt: skip
