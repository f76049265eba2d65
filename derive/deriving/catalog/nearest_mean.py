"""The nearest-mean classifier, for the covariance σ²I."""

from __future__ import annotations

from functools import cache

from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density, multivariate_density
from derive.deriving.catalog.vector_classes import bias, d, i, mean, score, weight, x
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build

spherical = build.multiply(build.power(build.symbol(r"\sigma"), build.TWO), build.identity(d))


@cache
def derivation(density: Density = multivariate_density) -> Derivation:
    page = classes.introduction(
        "The nearest-mean classifier",
        density(x, mean(i), spherical),
        " and a mean {}, and all share the covariance matrix {}. The density of a class is",
        *(mean(i), spherical),
    )
    return (
        classes.log_joint(page)
        .simplify().because("work out the inverse and the determinant")
        .split_logs()
        .drop_constants(i, score(i)).label("discriminant")
        .note("Among classes with the same prior, the one whose mean is nearest to {} wins.", x)
        .heading("The linear form")
        .expand().because("expand the squared distance")
        .simplify().because("the two cross terms are equal")
        .drop_constants(i, build.call(build.symbol("h", i), x))
        .collect(weight(i), bias(i)).because("linear in {}", x).box("weights")
    )  # fmt: skip
