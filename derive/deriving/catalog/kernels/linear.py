"""The derived linear discriminant about any centre, and Fisher's axes."""

from __future__ import annotations

import sympy
from sympy import MatrixSymbol, Trace

from codegen.expressions import Cholesky, Expression
from codegen.facts import Facts
from codegen.program import Steps, expanded, statements
from derive.deriving.catalog import linear
from derive.deriving.catalog import vector_classes as classes
from derive.deriving.catalog.gaussian import Density
from derive.deriving.catalog.kernels.proving import require_equal
from derive.deriving.catalog.kernels.quadratic import (
    Rewritings,
    W,
    centre,
    covariance,
    d,
    mean,
    prior,
    w,
    w0,
    whitener,
    x,
)
from derive.deriving.catalog.quadratic import results
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.bridge import to_sympy

image, direction, axis = (MatrixSymbol(name, d, 1) for name in ("image", "direction", "axis"))
SPHERING: Steps = {
    whitener: Cholesky(covariance) ** -1,
    image: sympy.sqrt(prior) * whitener * (mean - centre),
}
AXIS: Steps = {axis: whitener.T * direction}


def weights(density: Density) -> Steps:
    derived, letters = linear.to_weights(density), results(density)
    pairs = (
        (letters.dimension, d),
        (letters.mean, mean),
        (letters.prior, prior),
        (classes.shared_covariance, covariance),
    )
    names = {to_sympy(old, derived.assumptions): new for old, new in pairs}
    values = (derived["weights"].value(each(classes.i)) for each in (classes.weight, classes.bias))
    formulas = (to_sympy(value, derived.assumptions).xreplace(names) for value in values)
    return dict(zip((w, w0), formulas, strict=True))


def prove_centring(quadratic: Steps, steps: Steps) -> None:
    """Measured from the centre, it differs from g_i by a term in which no class appears."""
    discriminant = expanded(Trace(x.T * W * x) + Trace(w.T * x) + w0, quadratic)
    shared = discriminant.xreplace({mean: centre, prior: sympy.S.One})
    centred = expanded(Trace(w.T * (x - centre)) + w0, steps).xreplace({mean: mean - centre})
    traits = {covariance: Trait.POSITIVE_DEFINITE}
    require_equal("the linear form", discriminant, shared + centred, traits)


def prove_axes(steps: Steps) -> None:
    """Orthonormal directions give uncorrelated axes of variance 1 within a class. The spread of
    the means along an axis is that of the images along its direction, which the SVD maximises."""
    factor, other = MatrixSymbol("L", d, d), MatrixSymbol("other", d, 1)

    def factored(expression: Expression) -> Expression:
        names = {Cholesky(covariance): factor, covariance: factor * factor.T}
        return expanded(expression, steps).xreplace(names)

    second = factored(axis).xreplace({direction: other})
    for one, same in (
        (Trace(direction.T * other), Trace(axis.T * covariance * second)),
        (Trace(direction.T * image), sympy.sqrt(prior) * Trace(axis.T * (mean - centre))),
    ):
        require_equal("Fisher's axes", factored(one), factored(same), {factor: Trait.INVERTIBLE})


def arithmetic(density: Density, quadratic: Rewritings) -> dict[str, str]:
    """The statements of each function in _linear.py."""
    steps, facts = weights(density), Facts(positive_definite=frozenset([covariance.name]))
    prove_centring(quadratic.weights, steps)
    prove_axes({**SPHERING, **AXIS})
    return {
        "weights": statements(steps, [w, w0], facts),
        "sphering": statements(SPHERING, [whitener, image], facts),
        "axis": statements(AXIS, [axis]),
    }
