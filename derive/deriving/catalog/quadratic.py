"""The quadratic discriminant, for a covariance matrix per class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density, multivariate_density
from derive.deriving.catalog.vector_classes import (
    covariance,
    i,
    j,
    mean,
    quadratic_weight,
    score,
    x,
)
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term

WEIGHTS = quadratic_weight(i), classes.weight(i), classes.bias(i)


@cache
def to_weights(density: Density) -> Derivation:
    page = classes.introduction(
        "The quadratic classifier",
        density(x, mean(i), covariance(i)),
        ", a mean {} and its own covariance matrix {}. Its density is",
        *(mean(i), covariance(i)),
    )
    return (
        classes.log_joint(page)
        .split_logs().label("log joint")
        .drop_constants(i, score(i)).label("discriminant")
        .heading("The weights")
        .expand().because("expand the quadratic term")
        .simplify().because("since {} is symmetric", covariance(i))
        .collect(*WEIGHTS).box("weights")
    )  # fmt: skip


@cache
def derivation(density: Density = multivariate_density) -> Derivation:
    return (
        to_weights(density)
        .heading("The decision boundary")
        .start(build.subtract(score(i), score(j)))
        .because("Two classes tie where the difference of their discriminants vanishes")
        .substitute().because("substitute both")
        .collect().label("difference")
        .start(build.subtract(quadratic_weight(i), quadratic_weight(j)))
        .because("The matrix of the quadratic term depends on the covariances alone")
        .substitute()
        .factor().label("quadratic term")
        .note(
            "This matrix vanishes only if the two covariances agree. In every other case the"
            " quadratic term stays, and the boundary is a hyperquadric."
        )
    )  # fmt: skip


@dataclass(frozen=True)
class Results:
    """Written out in the symbols below. `discriminant` is g_i before it is expanded."""

    discriminant: Term
    W: Term
    w: Term
    w0: Term
    assumptions: Assumptions
    x: Term
    mean: Term
    covariance: Term
    prior: Term
    dimension: Term


def results(density: Density = multivariate_density) -> Results:
    derived = to_weights(density)
    quadratic, linear, constant = map(derived["weights"].value, WEIGHTS)
    formulas = derived["discriminant"].right, quadratic, linear, constant
    symbols = x, mean(i), covariance(i), classes.prior(i), classes.d
    return Results(*formulas, derived.assumptions, *symbols)
