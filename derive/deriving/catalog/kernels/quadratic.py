"""The quadratic discriminant in three forms: whitened, stacked about one centre, and expanded."""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy import MatrixSymbol, Trace

from codegen.expressions import Cholesky, Expression
from codegen.facts import Facts
from codegen.program import Steps, expanded, statements
from derive.deriving.catalog.gaussian import Density
from derive.deriving.catalog.kernels.proving import require_constant, require_equal
from derive.deriving.catalog.quadratic import results
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.bridge import to_sympy

d, prior = sympy.symbols("d prior", positive=True)
w0, peak, score = sympy.symbols("w0 peak score", real=True)
x, mean, centre, centred_mean, shift, whitened, w = (
    MatrixSymbol(name, d, 1)
    for name in ("x", "mean", "centre", "centred_mean", "shift", "whitened", "w")
)
covariance, whitener, W = (MatrixSymbol(name, d, d) for name in ("covariance", "whitener", "W"))


@dataclass(frozen=True)
class Rewritings:
    weights: Steps
    whitening: Steps
    centring: Steps
    scoring: Steps


def rewritings(density: Density) -> Rewritings:
    derived = results(density)
    names = {to_sympy(derived.dimension, derived.assumptions): d} | {
        to_sympy(getattr(derived, new.name), derived.assumptions): new
        for new in (x, mean, covariance, prior)
    }
    discriminant, *weights = (
        to_sympy(term, derived.assumptions).xreplace(names)
        for term in (derived.discriminant, derived.W, derived.w, derived.w0)
    )
    square_weight = require_constant(
        "the weight of the Mahalanobis distance", -weights[0].as_coeff_mmul()[0]
    )
    found = Rewritings(
        weights=dict(zip((W, w, w0), weights, strict=True)),
        whitening={
            whitener: sympy.sqrt(square_weight) * Cholesky(covariance) ** -1,
            peak: discriminant.as_independent(x, as_Add=True)[0],
        },
        centring={centred_mean: mean - centre, shift: -whitener * centred_mean},
        scoring={whitened: whitener * (x - mean), score: peak - Trace(whitened.T * whitened)},
    )
    _prove(discriminant, found)
    return found


def _prove(discriminant: Expression, found: Rewritings) -> None:
    """The stacked and expanded forms are those that _forms.py evaluates at x - centre."""
    factor, offset = MatrixSymbol("L", d, d), x - centre
    stacked = {**found.scoring, whitened: whitener * offset + shift}
    for rewriting, steps in (("whitening", found.scoring), ("stacking the classes", stacked)):
        rewritten = expanded(score, {**found.whitening, **found.centring, **steps})
        sides = (
            side.xreplace({Cholesky(covariance): factor, covariance: factor * factor.T})
            for side in (discriminant, rewritten)
        )
        require_equal(rewriting, next(sides), next(sides), {factor: Trait.INVERTIBLE})
    polynomial = Trace(offset.T * W * offset) + Trace(w.T * offset) + w0
    moved = {name: value.xreplace({mean: centred_mean}) for name, value in found.weights.items()}
    rewritten = expanded(polynomial, {**found.centring, **moved})
    require_equal("centring", discriminant, rewritten, {covariance: Trait.POSITIVE_DEFINITE})


def arithmetic(found: Rewritings) -> dict[str, str]:
    """The statements of each function in quadratic.py."""
    facts = Facts(positive_definite=frozenset([covariance.name]))
    return {
        "weights": statements(found.weights, [W, w, w0], facts),
        "whitening": statements(found.whitening, [whitener, peak], facts),
        "centring": statements(found.centring, [centred_mean, shift]),
        "scoring": statements(found.scoring, [score]),
    }
