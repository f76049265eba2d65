"""Symbols that change with a variable although no formula shows it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from derive.algebra.terms import Op
from derive.latex.vocabulary import commands
from derive.notation.spelling import letter_in
from derive.prose import lexicon
from derive.symbols.drafted import Reading
from derive.symbols.randomness import plain_name

_VARYING = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
_COUNTERS = frozenset("kmntKMNT")
_LABEL = re.compile(r"_\{?(\\[a-z]+|[A-Za-z])\}?$")
# With these letters a label names what is described, as in the mean μ_β of β.
_DESCRIBERS = frozenset("abmsvSV") | commands("mu sigma Sigma Lambda lambda tau alpha eta")


def dependences(reading: Reading) -> Iterator[tuple[str, str]]:
    """Pairs of plain names: a symbol, and a variable that it changes with, as Z_θ does with θ."""
    drafts = [draft for run in reading.text.runs for draft in reading.drafts(run) if draft]
    variables: dict[Op, set[str]] = defaultdict(set)
    for draft in drafts:
        for part in draft.walk() if draft.has(*_VARYING) else ():
            if part.op in _VARYING:
                variables[part.op].update(map(plain_name, part.args[1].symbols))
    if not variables:
        return
    yield from _said(reading)
    for name in {plain_name(symbol) for draft in drafts for symbol in draft.symbols}:
        if label := _LABEL.search(name):
            is_sequence = label[1] in variables[Op.LIMIT] & _COUNTERS
            if is_sequence or (label[1].startswith("\\") and letter_in(name) not in _DESCRIBERS):
                yield name, label[1]
    parameters = [v for v in variables[Op.DERIVATIVE] if letter_in(v) not in ("x", "y", "z")]
    for declaration, draft in reading.declared:
        if "normaliser" in declaration.description.roles and draft.op is Op.SYMBOL:
            yield from ((plain_name(draft), name) for name in parameters)


def _said(reading: Reading) -> Iterator[tuple[str, str]]:
    for sentence, words in reading.contexts.words.items():
        for found in lexicon.DEPENDS_ON.finditer(words):
            subjects, variables = (
                [
                    plain_name(symbol)
                    for formula in sentence.formulas_in(words, found.span(group))
                    for symbol in reading.subjects(formula)
                    if symbol.op is Op.SYMBOL
                ]
                for group in ("subjects", "variables")
            )
            if not lexicon.NEGATION.search(found[0]):
                yield from (
                    (name, v) for name in subjects for v in variables if name not in variables
                )
