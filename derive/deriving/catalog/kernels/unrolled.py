"""The whitened score written out entry by entry, for the compiled back end."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from codegen.expressions import Expression
from codegen.program import Steps, statements
from derive.deriving.catalog.kernels.quadratic import (
    Rewritings,
    mean,
    score,
    whitened,
    whitener,
    x,
)

# Dimensions up to this are unrolled whole. Larger whiteners are cut into tiles of this size.
TILE = 4


@dataclass(frozen=True)
class Body:
    """The statements for one point, and the entries of the whitener that they read."""

    size: int
    entries: list[tuple[int, int]]
    statements: str


def arithmetic(found: Rewritings) -> dict[str, Any]:
    """The loop bodies of _compiled.py."""
    return {
        "whole": [_body(found.scoring, size, indent=16) for size in range(1, TILE + 1)],
        "inner_tile": _body(found.scoring, TILE, indent=8, carried=True, diagonal=False),
        "diagonal_tile": _body(found.scoring, TILE, indent=8, carried=True),
    }


def _vector(name: str, size: int) -> Expression:
    return sympy.ImmutableMatrix(sympy.symbols(f"{name}_:{size}", real=True))


def _explicit(expression: Expression, values: dict[Expression, Expression]) -> Expression:
    return expression.xreplace(values).doit()


def _body(
    scoring: Steps, size: int, indent: int, carried: bool = False, diagonal: bool = True
) -> Body:
    """A tile adds to the part of the whitened vector that is `carried` from the tiles to its left.

    The one on the `diagonal` is triangular and completes that part, so it also updates the score.
    """
    entries = [(i, j) for i in range(size) for j in range(i + 1 if diagonal else size)]
    tile = sympy.ImmutableMatrix(
        size, size, lambda i, j: sympy.Symbol(f"u_{i}{j}", real=True) if (i, j) in entries else 0
    )
    values = {x: _vector("x", size), mean: _vector("mean", size), whitener: tile}
    rows = _explicit(scoring[whitened], values) + int(carried) * _vector("carried", size)
    names = _vector(whitened.name, size)
    steps = dict(zip(names, rows, strict=True))
    if diagonal:
        steps[score] = _explicit(scoring[score], {whitened: names})
    return Body(size, entries, statements(steps, indent=indent))
