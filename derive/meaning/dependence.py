"""Symbols that change with a variable although no formula shows it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.algebra.terms import Op
from derive.latex.vocabulary import commands
from derive.meaning import phrases
from derive.meaning.randomness import plain_name
from derive.meaning.reading import Reading
from derive.meaning.spelling import letter_in

_LABEL = re.compile(r"_\{?(\\[a-z]+)\}?$")
# With these letters a label names what is described, as in the mean μ_β of β.
_DESCRIBERS = frozenset("abmsvSV") | commands("mu sigma Sigma Lambda lambda tau alpha eta")


def dependences(reading: Reading) -> Iterator[tuple[str, str]]:
    """Pairs of plain names: a symbol, and a variable that it changes with."""
    drafts = [draft for run in reading.text.runs for draft in reading.drafts(run) if draft]
    variables = {
        plain_name(symbol)
        for draft in drafts
        if draft.has(Op.DERIVATIVE)
        for part in draft.walk()
        if part.op is Op.DERIVATIVE
        for symbol in part.args[1].symbols
    }
    if variables:
        yield from _said(reading)
        yield from _labelled({plain_name(symbol) for draft in drafts for symbol in draft.symbols})
        parameters = [name for name in variables if letter_in(name) not in ("x", "y", "z")]
        for declaration, draft in reading.declared:
            if "normaliser" in declaration.description.roles and draft.op is Op.SYMBOL:
                yield from ((plain_name(draft), name) for name in parameters)


def _said(reading: Reading) -> Iterator[tuple[str, str]]:
    for sentence, words in reading.contexts.words.items():
        for found in phrases.DEPENDS_ON.finditer(words):
            subjects, variables = (
                [
                    plain_name(symbol)
                    for formula in sentence.formulas_in(words, found.span(group))
                    for symbol in reading.subjects(formula)
                    if symbol.op is Op.SYMBOL
                ]
                for group in ("subjects", "variables")
            )
            if not phrases.NEGATION.search(found[0]):
                yield from ((name, variable) for name in subjects for variable in variables)


def _labelled(names: set[str]) -> Iterator[tuple[str, str]]:
    """`Z_\\theta` changes with θ."""
    for name in names:
        if (label := _LABEL.search(name)) and letter_in(name) not in _DESCRIBERS:
            yield name, label[1]
