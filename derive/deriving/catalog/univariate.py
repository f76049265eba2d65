"""The boundary points of two univariate Gaussian classes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from derive.deriving.catalog import scalar_classes as classes
from derive.deriving.catalog.gaussian import Density, univariate_density
from derive.deriving.catalog.scalar_classes import FIRST, SECOND, likelihood, mean, prior, sigma, x
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Op, Term

a, b, c, delta = map(build.symbol, ("a", "b", "c", r"\Delta"))


@cache
def to_roots(density: Density) -> Derivation:
    joint = [build.multiply(prior(index), likelihood(index)) for index in (FIRST, SECOND)]
    return (
        classes.two_classes("Two Gaussian classes on a line", density)
        .start(build.relation("=", *joint), variable=x)
        .because("The decision boundary is where prior times density is the same for both")
        .label("tie")
        .substitute().because("Substitute the densities").label("densities")
        .cancel().label("cancelled")
        .take_logs().label("logs")
        .separate().label("separated")
        .combine_logs()
        .scale(2).label("doubled")
        .cancel().label("cleared")
        .expand_powers().because("Expand the squares").label("squares")
        .expand().label("expanded")
        .order().label("ordered")
        .collect().label("collected")
        .collect(a, b, c).because("This is the quadratic equation").label("coefficients")
        .solve().because("The quadratic formula gives the boundary points").box("roots")
    )  # fmt: skip


@cache
def derivation(density: Density = univariate_density) -> Derivation:
    solved = to_roots(density)
    radicand = next(
        part.args[0]
        for part in solved.last.right.walk()
        if part.op is Op.POWER and part.args[1] == build.HALF
    )
    return (
        solved.heading("Two, one or no boundary points")
        .start(radicand, name=delta).because("Define the quantity under the root")
        .substitute().because("substitute the coefficients")
        .factor().because("multiply out and factor").label("discriminant")
        .note(
            "Where the variances differ, there are two boundary points if {} is positive. If it is"
            " zero there is one, at which the weighted densities touch without crossing. If it is"
            " negative there is none, and the wider class wins everywhere.",
            delta,
        )
        .heading("Equal variances")
        .resume("doubled")
        .because("The quadratic formula fails when {} vanishes. The boundary is still where", a)
        .suppose(classes.EQUAL_VARIANCES)
        .simplify()
        .cancel()
        .expand().because("Multiply out; the squares of {} cancel", x)
        .solve().box("threshold")
        .note(
            "This single threshold lies midway between the means for equal priors, and otherwise"
            " moves towards the less likely class. Classes with the same mean and variance have no"
            " boundary point, unless their priors agree too, when they tie everywhere."
        )
    )  # fmt: skip


@dataclass(frozen=True)
class Results:
    """Written out in the symbols below. The log-odds are of class 1 over class 2."""

    a: Term
    b: Term
    c: Term
    log_odds: Term
    assumptions: Assumptions
    x: Term
    mu1: Term
    sigma1: Term
    prior1: Term
    mu2: Term
    sigma2: Term
    prior2: Term


def results(density: Density = univariate_density) -> Results:
    solved = to_roots(density)
    value, logs = solved["coefficients"].value, solved["logs"]
    log_odds = build.subtract(logs.left, logs.right)
    parameters = (role(index) for index in (FIRST, SECOND) for role in (mean, sigma, prior))
    return Results(value(a), value(b), value(c), log_odds, solved.assumptions, x, *parameters)
