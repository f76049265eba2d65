"""The linear discriminant and its hyperplane, for a shared covariance."""

from __future__ import annotations

from functools import cache

from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density, multivariate_density
from derive.deriving.catalog.vector_classes import (
    bias,
    i,
    j,
    mean,
    score,
    shared_covariance,
    weight,
    x,
)
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build


@cache
def to_weights(density: Density) -> Derivation:
    page = classes.introduction(
        "The linear discriminant",
        density(x, mean(i), shared_covariance),
        " and a mean {}, and all share the covariance matrix {}. The density of a class is",
        *(mean(i), shared_covariance),
    )
    return (
        classes.log_joint(page)
        .split_logs()
        .expand().because("expand the quadratic term")
        .simplify()
        .because("since {} is symmetric", shared_covariance)
        .drop_constants(i, score(i)).label("discriminant")
        .collect(weight(i), bias(i)).because("linear in {}", x).box("weights")
    )  # fmt: skip


@cache
def derivation(density: Density = multivariate_density) -> Derivation:
    normal, offset = build.symbol("v", shape=classes.VECTOR), build.symbol("b")
    at_midpoint = build.multiply(build.HALF, build.transpose(normal), build.add(mean(i), mean(j)))
    return (
        to_weights(density)
        .heading("The hyperplane")
        .start(build.relation("=", score(i), score(j)))
        .because("The boundary between two classes is where")
        .substitute().because("substitute both discriminants")
        .collect()
        .substitute().because("substitute the weights")
        .combine_logs()
        .collect(normal, offset).because("So the boundary is the hyperplane").box("hyperplane")
        .start(build.add(at_midpoint, offset))
        .because("To locate it, evaluate the left side midway between the means")
        .substitute()
        .expand().simplify().label("midpoint")
        .note(
            "The hyperplane is normal to {}. It passes through the midpoint if the priors agree,"
            " and otherwise moves towards the less likely class.",
            normal,
        )
    )  # fmt: skip
