"""What a caller may pass where a formula is wanted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.algebra import build
from derive.algebra.assumptions import Assumptions
from derive.algebra.terms import Op, Term

if TYPE_CHECKING:
    import sympy

Formula: TypeAlias = "str | int | Fraction | Term | sympy.Basic"


def read_sides(
    formula: Any, declarations: Sequence[str], symbols: Iterable[Term]
) -> tuple[tuple[Term, ...], Assumptions]:
    """One side for an expression and two for an equation. A string is LaTeX."""
    if isinstance(formula, str):
        from derive.meaning.formula import read_formula

        return read_formula(formula, declarations, symbols)
    if isinstance(formula, int | Fraction):
        return (build.number(formula),), Assumptions()
    if isinstance(formula, Term):
        term, assumptions = formula, Assumptions()
    else:
        from derive.algebra.bridge import from_sympy

        term, assumptions = from_sympy(formula)
    if term.op is Op.RELATION and term.data == "=":
        return term.args, assumptions
    return (term,), assumptions


def merged(first: Assumptions, second: Assumptions) -> Assumptions:
    nothing = frozenset[Any]()
    return Assumptions(
        {
            key: first.traits.get(key, nothing) | second.traits.get(key, nothing)
            for key in (*first.traits, *second.traits)
        },
        tuple(dict.fromkeys(first.inequalities + second.inequalities)),
        {**first.laws, **second.laws},
        first.independent | second.independent,
    )
