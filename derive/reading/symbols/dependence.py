"""Symbols that change with a variable although no formula shows it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import product

from derive.maths.algebra import build
from derive.maths.algebra.slopes import derivative_order, usual_variable
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.spelling import letter_in
from derive.reading.prose import lexicon
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.randomness import called_names, plain_name
from derive.text.latex.vocabulary import LETTERS, commands

_VARYING = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
_FUNCTIONS = conventions.VARYING_LETTERS | conventions.DEPENDENT_LETTERS
_FUNCTIONS_OF = {"x": _FUNCTIONS, "t": conventions.MOVING_LETTERS}
_COUNTERS = frozenset("kmntKMNT")
_TIMES = frozenset("su")
_SUBSCRIPT = re.compile(r"_\{(?:\\mathrm\{(\w\w)\}|([^{}]+))\}$")
# With these letters a label names what is described, as in the mean μ_β of β.
_DESCRIBERS = frozenset("abmsvSV") | commands("mu sigma Sigma Lambda lambda tau alpha eta")


def dependences(reading: DraftedPage) -> Iterator[tuple[str, str]]:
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
    if not reading.usage.signs["partial"]:
        for draft in drafts:
            yield from _needed(draft, reading.usage.assigned) if draft.has(*_VARYING) else ()
    called = called_names(build.group(*drafts))  # a call shows its variable
    running = variables[Op.LIMIT] & _COUNTERS | variables[Op.INTEGRAL] & _TIMES | {"t"}
    for name in {plain_name(symbol) for draft in drafts for symbol in draft.symbols}:
        yield from (pair for pair in _marked(build.symbol(name)) if pair[0] not in called)
        for label in _labels(name):
            if label in running or (label[0] == "\\" and letter_in(name) not in _DESCRIBERS):
                yield name, label
    parameters = [v for v in variables[Op.DERIVATIVE] if letter_in(v) not in ("x", "y", "z")]
    for declaration, draft in reading.declared:
        if "normaliser" in declaration.description.roles and draft.op is Op.SYMBOL:
            yield from ((plain_name(draft), name) for name in parameters)


def _labels(name: str) -> list[str]:
    """The letters of a subscript that is no word: the m and n of `a_{m,n}` or `a_{mn}`."""
    found = _SUBSCRIPT.search(name)
    letters = re.findall(r"\\[a-z]+|[A-Za-z]", found[1] or found[2]) if found else []
    return [letter for letter in letters if letter in LETTERS or len(letter) == 1]


def _needed(draft: Term, assigned: Set[str]) -> Iterator[tuple[str, str]]:
    """Nobody writes d(uv)/dx, d(sin θ)/dt or ∫u dv of constants."""
    for part in draft.walk():
        if part.op is Op.DERIVATIVE:
            letters = _FUNCTIONS_OF.get(part.args[1].data)
        elif part.op is Op.INTEGRAL and len(part.args) == 2 and part.args[0].op is Op.SYMBOL:
            letters = _FUNCTIONS if part.args[1].data in ("u", "v") else None
        else:
            continue
        body, variable = part.args
        names = set(map(plain_name, body.symbols))
        if letters and variable.data not in names and not body.has(Op.CALL):
            yield from ((name, variable.data) for name in names & letters - assigned)


def _marked(symbol: Term) -> Iterator[tuple[str, str]]:
    """A dot or a prime shows that both y and its slope change. An x' is only another point."""
    base, order = derivative_order(symbol)
    if order and usual_variable(symbol) == "t":
        yield from product((symbol.data, base.data), "t")
    elif order and base.data in _FUNCTIONS:
        yield from product((symbol.data, base.data), _FUNCTIONS_OF)


def _said(reading: DraftedPage) -> Iterator[tuple[str, str]]:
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
