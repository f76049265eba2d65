"""A link between worked numbers in different units, with its left side in those of its right."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Term
from derive.reading.model import Link, no_edits, no_readings
from derive.reading.notation import units
from derive.reading.notation.drafting import TreeDrafter
from derive.reading.notation.runs import Run
from derive.reading.notation.usage import Usage
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.text.latex.cleanup import clean
from derive.text.latex.errors import Unreadable
from derive.text.latex.parser import parse
from derive.text.latex.tokens import Token


def converted(link: Link, run: Run, at: int, shaper: Shaper) -> Link:
    """The link as it is, unless its right side is one number with a unit of the left's kind."""
    statement = run.signs[at].statement
    remark = statement.remark if run.signs[at].token is statement.signs[-1] else ""
    sides = (run.sides[at].tokens, ""), (run.sides[at + 1].tokens, remark)
    before, after = (units.units_in(*side) for side in sides)
    if not before or len(after) != 1 or set(before) == set(after):
        return link
    digits = "".join(token.text for token in sides[1][0] if token.text in "0123456789.")
    with suppress(Unreadable, Misfit, Undefined, OverBudget, ValueError):
        left, right = (_value(units.in_base_units(*side), shaper) for side in sides)
        number = _value(sides[1][0][: len(digits)], shaper)
        ratio = Normalizer(Assumptions()).simplify(build.divide(left, right))
        if number.number and not ratio.symbols:
            term = units.without_bases(build.multiply(build.divide(left, right), number))
            return replace(
                link,
                left=replace(link.left, term=term, problem=None, edits=no_edits),
                right=replace(link.right, term=number, problem=None, edits=no_edits),
                other_readings=no_readings,
                converts=True,
            )
    return link


def _value(tokens: list[Token] | None, shaper: Shaper) -> Term:
    if not tokens:
        raise ValueError("it has an unknown unit")
    draft = TreeDrafter(Usage("")).term(parse(clean(tokens)))
    if not draft.symbols <= units.BASES:
        raise ValueError("it is no worked number")
    marks = {base: build.symbol(f"#{base.data}") for base in units.BASES}
    shaped = shaper.branch().term(build.substitute(draft, marks))
    return build.substitute(shaped, {mark: base for base, mark in marks.items()})
