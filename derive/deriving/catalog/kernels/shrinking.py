"""Ledoit and Wolf's shrinkage, from sums that add over blocks of samples.

For standardised samples z with covariance S, their estimate moves S towards I by the share of
‖S − I‖² that is sampling error, and takes that error to be Σ ‖z zᵀ − S‖² / N².
"""

from __future__ import annotations

import sympy
from sympy import Min

from codegen.expressions import Expression
from codegen.program import Steps, expanded, statements
from derive.deriving.catalog.kernels.proving import require_equal

count, distance = sympy.symbols("count distance", positive=True)
# For two features u and v, measured from any origin.
mean_u, mean_v, uu, uv, vv, uuv, uvv, uuvv, fourth, error, intensity = sympy.symbols(
    "mean_u mean_v uu uv vv uuv uvv uuvv fourth error intensity", real=True
)
# uu, uv and vv are covariances. The others are averages of the product that they spell.
ERROR: Steps = {
    fourth: uuvv
    - 2 * (uuv * mean_v + uvv * mean_u)
    + uu * mean_v**2
    + vv * mean_u**2
    + mean_u * mean_v * (4 * uv + 3 * mean_u * mean_v),
    error: (fourth - uv**2) / count,
}
INTENSITY: Steps = {intensity: Min(error, distance) / distance}


def prove(steps: Steps) -> None:
    u, v = sympy.symbols("u v", real=True)
    averages = {
        (0, 0): 1,
        (1, 0): mean_u,
        (0, 1): mean_v,
        (2, 0): uu + mean_u**2,
        (1, 1): uv + mean_u * mean_v,
        (0, 2): vv + mean_v**2,
        (2, 1): uuv,
        (1, 2): uvv,
        (2, 2): uuvv,
    }

    def average(polynomial: Expression) -> Expression:
        return sum(factor * averages[powers] for powers, factor in polynomial.as_poly(u, v).terms())

    defined = average(((u - mean_u) * (v - mean_v) - uv) ** 2) / count
    require_equal("the sampling error", defined, expanded(error, steps))
    # Moving the share s of the way leaves (1 − s)² of the error, and adds s² of the true distance.
    share = sympy.Symbol("share", real=True)
    risk = (1 - share) ** 2 * error + share**2 * (distance - error)
    best = steps[intensity].xreplace({Min(error, distance): error})
    require_equal("the best shrinkage", risk.diff(share).xreplace({share: best}), sympy.S.Zero)


def arithmetic() -> dict[str, str]:
    """The statements of the two functions in _shrinkage.py."""
    prove({**ERROR, **INTENSITY})
    return {"error": statements(ERROR, [error]), "intensity": statements(INTENSITY, [intensity])}
