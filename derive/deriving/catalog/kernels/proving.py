"""The gate that each rewriting passes before it is printed."""

from __future__ import annotations

from collections.abc import Mapping

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.bridge import from_sympy
from derive.maths.decide.identity import is_identity


def require_equal(
    rewriting: str,
    derived: Expression,
    rewritten: Expression,
    matrices: Mapping[Expression, Trait] | None = None,
) -> None:
    """`matrices` gives the traits that SymPy's matrix symbols cannot carry."""
    pair, assumptions = from_sympy(sympy.Tuple(derived, rewritten))
    traits = dict(assumptions.traits)
    for matrix, trait in (matrices or {}).items():
        traits[from_sympy(matrix)[0]] = frozenset([trait])
    if not is_identity(pair.args[0], pair.args[1], Assumptions(traits)):
        raise CodegenError(f"{rewriting} no longer applies: it cannot be proved equal to {derived}")


def require_constant(role: str, value: Expression) -> Expression:
    """A factor that was read off a derived formula, which must be a positive number."""
    if not (value.is_number and value.is_positive):
        raise CodegenError(f"the kernels need {role} to be a positive number, but it is {value}")
    return value
