"""Limits of sums, products and continuous functions, as limits of one term."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.shorthand import fresh
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.limits import JUMPS

_CONTINUOUS = frozenset(
    {Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.FUNCTION, Op.NORM, Op.TRANSPOSE, Op.TRACE}
)


def bodies(sides: Sequence[Term]) -> list[Term] | None:
    """Terms whose limits are the sides, along one approach, provided that every limit exists.

    A limit is never moved past a series, an integral or a derivative. Nor is it split into limits
    of known functions: had those been finite, they would have been worked out by now.
    """
    whole = build.group(*sides)
    limits = [_outermost(side) for side in sides]
    found = [limit for own in limits for limit in own]
    if any(limit.op is not Op.LIMIT or limit.args[1].shape for limit in found):
        return None
    if len({(limit.data, limit.args[2]) for limit in found}) != 1:
        return None
    if len({limit.args[1] for limit in found}) > 1 and any(map(_hides_its_variable, found)):
        return None
    if any(len(own) > 1 and not all(map(_is_of_an_unknown, own)) for own in limits):
        return None
    variable = fresh(whole, *(limit.args[1] for limit in found))
    inside = {limit: build.substitute(limit.args[0], {limit.args[1]: variable}) for limit in found}
    return [build.substitute(side, inside) for side in sides]


def _outermost(term: Term) -> list[Term]:
    """The limits in it, or in their place whatever a limit cannot be moved past."""
    if not term.has(Op.LIMIT):
        return []
    if term.op in _CONTINUOUS and term.data not in JUMPS:
        return [limit for part in term.args for limit in _outermost(part)]
    return [term]


def _is_of_an_unknown(limit: Term) -> bool:
    body, variable = limit.args[:2]
    return any(
        part.op in (Op.CALL, Op.SYMBOL, Op.PROBABILITY)
        and part != variable
        and variable in part.symbols
        for part in body.walk()
    )


def _hides_its_variable(limit: Term) -> bool:
    return limit.args[1] not in limit.args[0].symbols
