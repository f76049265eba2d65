"""The logistic form of the two-class posterior."""

from __future__ import annotations

from functools import cache

from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density, multivariate_density
from derive.deriving.catalog.vector_classes import (
    bias,
    i,
    joint,
    mean,
    shared_covariance,
    weight,
    x,
)
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, TWO

log_odds = build.symbol("z")
posterior = build.probability("p", [classes.label(ONE)], [x])


@cache
def derivation(density: Density = multivariate_density) -> Derivation:
    page = classes.introduction(
        "The logistic form of the posterior",
        density(x, mean(i), shared_covariance),
        " and a mean {}, and both share the covariance matrix {}. The density of a class is",
        *(mean(i), shared_covariance),
    )
    return (
        page.start(build.divide(joint(ONE), build.add(joint(ONE), joint(TWO))), name=posterior)
        .because("With two classes, Bayes' rule gives the posterior of the first as")
        .scale(build.divide(ONE, joint(ONE)))
        .abbreviate(log_odds, build.function("log", build.divide(joint(ONE), joint(TWO))))
        .because("the logistic function").box("logistic")
        .heading("The log-odds are linear")
        .start(log_odds, variable=x).because("")
        .substitute().because("With Gaussian classes, the log-odds are")
        .split_logs()
        .substitute().because("substitute the densities")
        .split_logs().because("the normalising constants cancel")
        .expand().because("the quadratic terms cancel")
        .simplify()
        .because("since {} is symmetric", shared_covariance)
        .combine_logs()
        .collect(weight(), bias()).box("weights")
        .note("The posterior is a logistic function of a linear score, as in logistic regression.")
    )  # fmt: skip
