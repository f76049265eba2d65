"""Deciding a row of a page as an explicit claim, whoever supplied its hypotheses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

from derive.judging.explicit import UnreadableGiven, verify_claim
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.text.documents.model import Document, MacroDefinitions, Maths
from derive.text.latex.macros import Macros
from derive.text.latex.tokens import render, tokenize
from derive.text.results import Step, Verdict

__all__ = ["UnreadableGiven", "decide_row", "holds", "macros_of", "on_row"]


def macros_of(document: Document, preamble: str) -> Macros:
    """The commands as they stand at the end of the note."""
    macros = Macros()
    macros.expand(tokenize(preamble))
    for block in document.blocks:
        if isinstance(block, MacroDefinitions | Maths):
            macros.expand(tokenize(block.latex))
    return macros


def decide_row(
    claim: str,
    given: Sequence[str],
    macros: Macros,
    known: Iterable[Term] = (),
    assumptions: Assumptions | None = None,
    repair: bool = False,
) -> Step:
    claim, *given = (_expanded(text, macros) for text in (claim, *given))
    return verify_claim(claim, given, known=known, assumptions=assumptions, repair=repair)


def holds(step: Step) -> bool:
    return step.verdict in (Verdict.PROVED, Verdict.TESTED)


def on_row(decided: Step, row: Step) -> Step:
    """The verdict on a claim, at the place of the row that it stands for."""
    return replace(
        decided,
        span=row.span,
        latex=row.latex,
        fault=None,
        edits=(),
        only_repair=False,
        uses=(),
    )


def _expanded(text: str, macros: Macros) -> str:
    """Whatever the text itself defines is forgotten at once."""

    def expand(latex: str) -> str:
        tokens = tokenize(latex)
        is_plain = not any(macros.get(token.raw) for token in tokens)
        return latex if is_plain else render(copy(macros).expand(tokens))

    if "$" not in text:
        return expand(text)
    return "$".join(expand(part) if at % 2 else part for at, part in enumerate(text.split("$")))
