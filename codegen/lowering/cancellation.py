"""Sums whose terms cancel, and the functions that give them to full precision."""

from __future__ import annotations

import sympy
from sympy.codegen.cfunctions import expm1

from codegen.expressions import Expression


def without_cancellation(total: Expression) -> Expression | None:
    """e^z - 1, 1 ± erf z and 1 - 1/(1 + e^z), each times any number."""
    constant, rest = total.as_coeff_Add()
    if constant == 0:
        return None
    for term in sympy.Add.make_args(rest):
        factor, core = term.as_coeff_Mul()
        is_logistic = core.is_Pow and core.exp == -1 and one_plus_exp(core.base) is not None
        if isinstance(core, sympy.exp) and factor == -constant:
            better = factor * expm1(core.args[0], evaluate=False)
        elif isinstance(core, sympy.erf) and abs(factor) == abs(constant):
            better = constant * sympy.erfc(-factor / constant * core.args[0], evaluate=False)
        elif factor == -constant and is_logistic:
            better = constant / (1 + 1 / (core.base - 1))
        else:
            continue
        return rest - term + better
    return None


def one_plus_exp(expression: Expression) -> Expression | None:
    """The z of 1 + e^z."""
    rest = expression - 1
    return rest.args[0] if isinstance(rest, sympy.exp) else None
