"""Drafts of partial derivatives that are written as subscripts, as in `f_{xy}(1, 2)`."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.spelling import BOLD, Spelling, letter_of
from derive.text.latex.tree import Node


def by_subscripts(drafter: Drafter, head: Spelling, point: Node | None = None) -> Term | None:
    """Only of a function of several variables, by the last formula that the page gave it."""
    usage = drafter.usage
    formulas = usage.defined.get(BOLD * head.bold + head.stem, ()) if head.lowers else ()
    earlier = [each.children[0] for each in formulas if each.extent < head.core.extent]
    if not earlier or head.lowers[1:] or any(up.core.text != "2" for up in head.uppers):
        return None
    parameters = [letter_of(item) for item in earlier[-1].items]
    letters = [letter_of(factor) for factor in head.lowers[0].factors]
    if len(parameters) < 2 or not all(parameters) or not set(letters) <= set(parameters):
        return None
    if not usage.says(conventions.SPEAKS_OF_PARTIALS) or usage.says("marginal"):
        return None
    variables = [drafter.term(item) for item in earlier[-1].items]
    values = [drafter.item(item) for item in point.items] if point else variables
    if len(values) != len(variables) or any(each.op is not Op.SYMBOL for each in variables):
        return None
    moved = {old: new for old, new in zip(variables, values, strict=True) if old != new}
    if not build.group(*moved.values()).symbols.isdisjoint(moved):
        return None
    slope = build.call(build.symbol(BOLD * head.bold + head.stem), *variables)
    for letter in letters:
        slope = build.derivative(slope, variables[parameters.index(letter)])
    for variable, value in moved.items():
        slope = build.bind(Op.AT, slope, variable, value)
    return drafter.raised(slope, head.uppers)
