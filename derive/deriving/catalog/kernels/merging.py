"""The derived estimates of a Gaussian, as an update by one more block of samples."""

from __future__ import annotations

import sympy
from sympy import MatrixSymbol

from codegen.errors import CodegenError
from codegen.program import Steps, expanded, statements
from derive.deriving.catalog import gaussian_estimates
from derive.deriving.catalog.kernels.proving import require_equal
from derive.deriving.catalog.kernels.quadratic import d, mean
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.maths.decide.identity import is_identity

seen, added, share = sympy.symbols("seen added share", positive=True)
middle, step, merged = (MatrixSymbol(name, d, 1) for name in ("middle", "step", "merged"))
between = MatrixSymbol("between", d, d)
MERGING: Steps = {
    step: middle - mean,
    share: added / (seen + added),
    merged: mean + share * step,
    between: seen * share * step * step.T,
}


def _require_sums() -> None:
    """N μ̂ is Σ x and N Σ̂ is Σ x xᵀ − N μ̂ μ̂ᵀ, whose sums add over blocks."""
    derivation = gaussian_estimates.derivation()
    average, spread = (derivation[label].right for label in ("mean", "covariance"))
    total = next(part for part in average.walk() if part.op is Op.SUM)
    x, *bounds = total.args
    (unknown,) = (symbol for symbol in spread.symbols - average.symbols if symbol.shape)
    count, spread = bounds[-1], build.substitute(spread, {unknown: average})
    squares = build.bind(Op.SUM, build.multiply(x, build.transpose(x)), *bounds)
    scatter = build.subtract(squares, build.multiply(count, average, build.transpose(average)))
    for derived, summed in ((average, total), (spread, scatter)):
        if not is_identity(build.multiply(count, derived), summed, derivation.assumptions):
            raise CodegenError("merging no longer applies: the derived estimates have changed")


def prove(steps: Steps) -> None:
    _require_sums()
    whole = seen + added
    require_equal("merging", seen * mean + added * middle, expanded(whole * merged, steps))
    apart = seen * mean * mean.T + added * middle * middle.T
    require_equal("merging", apart, expanded(between + whole * merged * merged.T, steps))


def arithmetic() -> dict[str, str]:
    """The statements of the function in _moments.py."""
    prove(MERGING)
    return {"merging": statements(MERGING, [merged, between])}
