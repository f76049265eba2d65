"""Plain letters that are vectors in one section and numbers in another."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.reading.notation.arrays import SCALAR
from derive.reading.notation.drafts import DOT
from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import BOLD, is_capital, letter_in
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.kinds import key_of
from derive.reading.symbols.shaping import Shaper

_OF_ARRAYS = (
    *(Op.TRANSPOSE, Op.NORM, Op.TRACE, Op.HADAMARD, Op.KRONECKER),
    *(Op.MATRIX, Op.STACK, Op.IDENTITY, Op.FILLED),
)


def shaper_of_numbers(reading: DraftedPage, run: Run, shaper: Shaper) -> Shaper | None:
    """For `1 + x^2`, unless something in the run or its section shows that x is a vector."""
    whole = build.group(*filter(None, reading.drafts(run)))
    keys = {key_of(part) for part in whole.walk() if part.op in (Op.SYMBOL, Op.CALL)}
    arrays = {key for key in keys if shaper.dimensions.kind(key) != SCALAR}
    names = {key.name for key in arrays}
    is_marked = any(name.startswith(BOLD) or is_capital(letter_in(name)) for name in names)
    if not arrays or is_marked or whole.has(*_OF_ARRAYS):
        return None
    may_be_inner = any(
        sum(not arrays.isdisjoint(map(key_of, factor.symbols)) for factor in part.args) > 1
        for part in whole.walk()
        if part.op is Op.MULTIPLY and part.data == DOT
    )
    section = reading.contexts.of(run.formula).sentence.section
    is_said = any(
        draft.data in names and (said.forced or said.sentence.section == section)
        for said, draft in reading.declared
        if said.description.kind not in (0, SCALAR) or said.description.sizes
    )
    return None if may_be_inner or is_said else Shaper(shaper.reading, shaper.dimensions, arrays)
