"""`O(h)` and `o(h)`. Each stands for some function of that size, and no two for the same one."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

BIG_O, LITTLE_O = build.symbol(r"\mathcal{O}"), build.symbol(r"\mathrm{o}")
# The dots that end a series.
AND_SO_ON = build.symbol(r"\cdots")
_REMAINDERS = BIG_O, LITTLE_O, AND_SO_ON


def orders_in(term: Term) -> list[Term]:
    parts = term.walk() if term.has(Op.CALL) else ()
    return [part for part in parts if part.op is Op.CALL and part.args[0] in _REMAINDERS]
