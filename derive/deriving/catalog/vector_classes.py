"""Classes in d dimensions: their symbols, and the steps that every discriminant starts with."""

from __future__ import annotations

from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Term

d, i, j = map(build.symbol, "dij")
VECTOR, MATRIX = (d, build.ONE), (d, d)
x, shared_covariance = build.symbol("x", shape=VECTOR), build.symbol(r"\Sigma", shape=MATRIX)
ASSUMPTIONS = Assumptions(
    {r"\Sigma": frozenset({Trait.POSITIVE_DEFINITE}), r"\sigma": frozenset({Trait.POSITIVE})}
)


def mean(index: Term) -> Term:
    return build.symbol(r"\mu", index, shape=VECTOR)


def covariance(index: Term) -> Term:
    return build.symbol(r"\Sigma", index, shape=MATRIX)


def label(index: Term) -> Term:
    return build.symbol(r"\omega", index)


def prior(index: Term) -> Term:
    return build.probability("p", [label(index)])


def likelihood(index: Term) -> Term:
    return build.probability("p", [x], [label(index)])


def joint(index: Term) -> Term:
    return build.multiply(likelihood(index), prior(index))


def score(index: Term) -> Term:
    return build.call(build.symbol("g", index), x)


def quadratic_weight(index: Term) -> Term:
    return build.symbol("W", index, shape=MATRIX)


def weight(*index: Term) -> Term:
    return build.symbol("w", *index, shape=VECTOR)


def bias(*index: Term) -> Term:
    return build.symbol("w", *index, build.ZERO)


def introduction(title: str, density: Term, model: str, *formulas: Term) -> Derivation:
    """`model` says what the classes are, with a `{}` for each of the formulas."""
    return (
        Derivation(title, ASSUMPTIONS, indices=[i])
        .define(likelihood(i), density)
        .because("Each class {} has a prior {}" + model, label(i), prior(i), *formulas)
    )


def log_joint(page: Derivation) -> Derivation:
    return (
        page.start(build.function("log", joint(i)), variable=x)
        .because("The Bayes classifier picks the class with the largest value of")
        .split_logs().because("")
        .substitute()
        .because("substitute the density")
    )  # fmt: skip
