"""The dimension that a formula shows by the way it treats a determinant."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts

_TWO_PI = drafts.times(build.TWO, build.PI)


def dimension_letters(terms: Sequence[Term], parts: Sequence[Term]) -> set[Term]:
    """The d of `(2π)^{d/2}`, `d/2 ln 2π` or `|cA| = c^d |A|`. `parts` are the subterms."""
    near: set[Term] = set()
    for part in parts:
        if part.op is Op.POWER and _is_two_pi(part.args[0]):
            near |= part.args[1].symbols
        elif part.op is Op.MULTIPLY and any(
            f.data == "log" and _is_two_pi(f.args[0]) for f in part.args
        ):
            near |= part.symbols
    scaling = [p for p in parts if p.op is Op.MULTIPLY and any(_is_log_det(f) for f in p.args)]
    near -= {s for p in scaling for f in p.args if not _is_log_det(f) for s in f.symbols}
    worked_out = terms[-1].has(Op.POWER, Op.FUNCTION, Op.PRODUCT) and not terms[-1].has(
        Op.DETERMINANT
    )
    if not near and len(terms) > 1 and (worked_out or _scales_determinant(parts)):
        near = set().union(*(t.symbols for t in terms[1:])) - terms[0].symbols
    return {s for s in near if not s.args and s.data in conventions.DIMENSION_LETTERS}


def _is_two_pi(term: Term) -> bool:
    return term == _TWO_PI or (term.op is Op.POWER and term.args[0] == _TWO_PI)


def _is_log_det(term: Term) -> bool:
    return term.data == "log" and term.args[0].op is Op.DETERMINANT


def _scales_determinant(parts: Sequence[Term]) -> bool:
    return any(p.op is Op.DETERMINANT and p.args[0].op is Op.MULTIPLY for p in parts)
