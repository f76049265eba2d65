"""The Bayes error of two univariate Gaussian classes."""

from __future__ import annotations

from functools import cache

from derive.deriving.catalog import scalar_classes as classes
from derive.deriving.catalog import univariate
from derive.deriving.catalog.gaussian import Density, univariate_density
from derive.deriving.catalog.scalar_classes import FIRST, SECOND, label, likelihood, prior, x
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

low, high, threshold = map(build.symbol, "rst")
two_point_error, threshold_error = (build.symbol("R", count) for count in (build.TWO, build.ONE))
EQUAL_PRIORS = {prior(FIRST): build.HALF, prior(SECOND): build.HALF}
BELOW, ABOVE = build.negate(build.INFINITY), build.INFINITY


def _mass(index: Term, start: Term, end: Term) -> Term:
    return build.multiply(prior(index), build.bind(Op.INTEGRAL, likelihood(index), x, start, end))


@cache
def derivation(density: Density = univariate_density) -> Derivation:
    outside = build.add(_mass(FIRST, BELOW, low), _mass(FIRST, high, ABOVE))
    tails = build.add(_mass(FIRST, threshold, ABOVE), _mass(SECOND, BELOW, threshold))
    best = univariate.derivation(density).resume("threshold").suppose(EQUAL_PRIORS).simplify()
    return (
        classes.two_classes("The Bayes error on a line", density)
        .heading("Two boundary points")
        .start(build.add(outside, _mass(SECOND, low, high)), name=two_point_error, variable=x)
        .because(
            "Let {} be the narrower class, which wins between the boundary points {} and {}. The"
            " error is the mass of each class where the other wins. Define it as",
            *(label(FIRST), low, high),
        )
        .substitute().because("substitute the densities")
        .integrate().label("two points")
        .note("Here {} is the standard normal distribution function.", r"\Phi")
        .heading("One boundary point")
        .start(tails, name=threshold_error)
        .because(
            "Let {} have the smaller mean and win below a single threshold {}, and {} above it."
            " Define the error as",
            *(label(FIRST), threshold, label(SECOND)),
        )
        .substitute().because("substitute the densities")
        .integrate().label("one point")
        .suppose(classes.EQUAL_VARIANCES)
        .suppose(EQUAL_PRIORS)
        .note("The Bayes threshold then lies midway between the means.")
        .suppose({threshold: best.last.right})
        .simplify().box("equal classes")
        .note("The error then depends only on how many standard deviations separate the means.")
    )  # fmt: skip
