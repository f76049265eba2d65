"""Bars, stars and daggers, which conjugate what is complex and are mere marks on the rest."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.names import read_name
from derive.reading.notation.spelling import Spelling, letter_in, letter_of
from derive.reading.notation.usage import Usage
from derive.text.latex.tree import Node


def is_complex(usage: Usage, term: Term) -> bool:
    letters = {letter_in(symbol.data) for symbol in term.symbols}
    return term.has(Op.IMAGINARY) or not usage.complex.isdisjoint(letters)


def marked(drafter: Drafter, spelled: Spelling) -> Term | None:
    """`\\bar z`, `z^*` or `A^\\dagger`, of a letter that is complex."""
    if spelled.letter not in drafter.usage.complex or drafter.usage.has_operators:
        return None
    barred = spelled.stem == f"\\bar{{{spelled.letter}}}"
    plain = replace(spelled, stem=spelled.letter if barred else spelled.stem, uppers=[])
    if not barred and not any(map(_conjugates, spelled.uppers[:1])):
        return None
    symbol = read_name(drafter, plain).symbol
    return drafter.raised(build.function("conjugate", symbol) if barred else symbol, spelled.uppers)


def raised(usage: Usage, base: Term, upper: Node) -> Term | None:
    """A star on an array transposes it too. Beside operators, any letter may be complex."""
    if _conjugates(upper) and is_complex(usage, base) and not usage.has_operators:
        return drafts.transposed(build.function("conjugate", base), drafts.ADJOINT)
    return None


def _conjugates(upper: Node) -> bool:
    return upper.is_mark("*", r"\dagger") or letter_of(upper) == "H"
