"""A matrix that the prose gives by its rows or columns."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts
from derive.reading.notation.spelling import is_capital, letter_in
from derive.reading.prose import lexicon
from derive.reading.prose.sentences import Sentence
from derive.reading.symbols.drafted import DraftedPage


def stacked_in_words(
    reading: DraftedPage, sentence: Sentence, words: str
) -> Iterator[tuple[Term, Term]]:
    """As in "X has rows x_n^T"."""
    for found in lexicon.HAS_ROWS.finditer(words):
        named, listed = (sentence.formulas_in(words, found.span(g)) for g in ("matrix", "member"))
        matrices = [m for formula in named for m in reading.subjects(formula) if m.op is Op.SYMBOL]
        members = [
            part
            for formula in listed
            for run in formula.runs[:1]
            if run.trees and not run.signs and (part := reading.quietly(run.trees[0]))
        ]
        member = members[0].args[0] if members and members[0].op is Op.TRANSPOSE else None
        member = member or next(iter(members), None)
        if not (matrices and is_capital(letter_in(matrices[0].data))) or member is None:
            continue
        if member.op is not Op.SYMBOL or len(member.args) != 1:
            continue
        limits = reading.usage.only_range(str(member.args[0].data))
        low, high = map(reading.quietly, limits) if limits else (None, None)
        if low == build.ONE and high:
            columns = drafts.beside(member, member.args[0], low, high)
            yield matrices[0], drafts.transposed(columns) if found["way"] == "row" else columns
