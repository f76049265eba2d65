"""Sums whose terms cancel, and the functions that give them to full precision."""

from __future__ import annotations

import sympy
from sympy.codegen.cfunctions import expm1

from codegen.expressions import Expression


def without_cancellation(total: Expression) -> Expression | None:
    """e^z - 1, 1 ± erf z and 1 - e^a/(e^a + e^b), each times any number."""
    constant, rest = total.as_coeff_Add()
    if constant == 0:
        return None
    for term in sympy.Add.make_args(rest):
        factor, core = term.as_coeff_Mul()
        if isinstance(core, sympy.exp) and factor == -constant:
            better = factor * expm1(core.args[0], evaluate=False)
        elif isinstance(core, sympy.erf) and abs(factor) == abs(constant):
            better = constant * sympy.erfc(-factor / constant * core.args[0], evaluate=False)
        elif factor == -constant and (odds := log_odds(core)) is not None:
            better = constant / (1 + sympy.exp(odds))
        else:
            continue
        return rest - term + better
    return None


def log_odds(share: Expression) -> Expression | None:
    """The a - b of e^a / (e^a + e^b), where either power may be 1."""
    factors = sympy.Mul.make_args(share)
    divisor = next((own for own in factors if own.is_Pow and own.exp == -1), None)
    if divisor is None:
        return None
    top = sympy.Mul(*(own for own in factors if own is not divisor))
    powers = top, divisor.base - top
    if not all(own == 1 or isinstance(own, sympy.exp) for own in powers):
        return None
    first, second = (own.args[0] if own.args else 0 for own in powers)
    return first - second


def one_plus_exp(expression: Expression) -> Expression | None:
    """The z of 1 + e^z."""
    rest = expression - 1
    return rest.args[0] if isinstance(rest, sympy.exp) else None
