"""`O(h)` and `o(h)`. Each stands for some function of that size, and no two for the same one."""

from __future__ import annotations

from derive.algebra import build
from derive.algebra.terms import Op, Term

BIG_O, LITTLE_O = build.symbol(r"\mathcal{O}"), build.symbol(r"\mathrm{o}")


def orders_in(term: Term) -> list[Term]:
    parts = term.walk() if term.has(Op.CALL) else ()
    return [part for part in parts if part.op is Op.CALL and part.args[0] in (BIG_O, LITTLE_O)]
