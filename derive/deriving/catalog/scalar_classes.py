"""Two classes on the real line: their symbols, and the page that introduces them."""

from __future__ import annotations

from derive.deriving.catalog.gaussian import Density
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Term

x, k, shared_sigma = build.symbol("x"), build.symbol("k"), build.symbol(r"\sigma")
FIRST, SECOND = build.ONE, build.TWO
ASSUMPTIONS = Assumptions({r"\sigma": frozenset({Trait.POSITIVE})})


def mean(index: Term) -> Term:
    return build.symbol(r"\mu", index)


def sigma(index: Term) -> Term:
    return build.symbol(r"\sigma", index)


def label(index: Term) -> Term:
    return build.symbol("c", index)


def prior(index: Term) -> Term:
    return build.probability("P", [label(index)])


def likelihood(index: Term) -> Term:
    return build.probability("p", [x], [build.symbol(r"\theta", index)])


EQUAL_VARIANCES = {sigma(FIRST): shared_sigma, sigma(SECOND): shared_sigma}


def two_classes(title: str, density: Density) -> Derivation:
    return (
        Derivation(title, ASSUMPTIONS, indices=[k])
        .define(likelihood(k), density(x, mean(k), sigma(k)))
        .because(
            "Each class {} has a prior {}, and parameters {} that are its mean {} and its standard"
            " deviation {}. Its density is",
            *(label(k), prior(k), build.symbol(r"\theta", k), mean(k), sigma(k)),
        )
    )
