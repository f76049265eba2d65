"""Axes on which the quadratic parts of two classes are both diagonal."""

from __future__ import annotations

from sympy import MatrixSymbol, Trace

from codegen.program import Steps, expanded, statements
from derive.deriving.catalog.kernels.proving import require_equal
from derive.deriving.catalog.kernels.quadratic import d, x
from derive.maths.algebra.assumptions import Trait

first, second, relative, pencil, rotation, axes = (
    MatrixSymbol(name, d, d)
    for name in ("first", "second", "relative", "pencil", "rotation", "axes")
)
PENCIL: Steps = {relative: second * first**-1, pencil: relative.T * relative}
AXES: Steps = {axes: rotation.T * first}


def prove(steps: Steps) -> None:
    """`rotation` holds the pencil's eigenvectors, so `stretches` is diagonal."""
    image, stretches = axes * x, rotation.T * pencil * rotation
    traits = {first: Trait.INVERTIBLE, rotation: Trait.ORTHONORMAL}
    for whitener, weighted in ((first, image), (second, stretches * image)):
        square = Trace((whitener * x).T * whitener * x)
        require_equal("pairing", square, expanded(Trace(image.T * weighted), steps), traits)


def arithmetic() -> dict[str, str]:
    """The statements of the two functions in _forms.py."""
    prove({**PENCIL, **AXES})
    return {"pencil": statements(PENCIL, [pencil]), "axes": statements(AXES, [axes])}
