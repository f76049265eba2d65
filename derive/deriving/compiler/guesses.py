"""What a page says of e, π, angles and signs, against what a convention would have guessed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.deriving.compiler.definitions import Definition
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.model import Page
from derive.reading.notation import conventions
from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import letter_in, letter_of
from derive.reading.prose import lexicon
from derive.reading.prose.introductions import Letter, introductions_in
from derive.reading.prose.sentences import Sentence, Text
from derive.text.latex.tree import NodeKind

_CONSTANTS = {"e": build.E, r"\pi": build.PI}
_RISING, _FALLING = ("<", r"\le", r"\leq"), (">", r"\ge", r"\geq")
# These say what kind of thing a symbol is, and so are no guess at its value.
_KINDS = frozenset({Trait.RANDOM, Trait.COMPLEX})


class Constants:
    """`variables` are the e of "the eccentricity e" and the π of `0 < π < 1`, each with the first
    sentence that says so."""

    def __init__(self, text: Text) -> None:
        self.variables: dict[str, Sentence] = {}
        self._affirmed: set[str] = set()
        for sentence in text.sentences:
            for said in introductions_in(sentence):
                if said.letter not in map(Letter, _CONSTANTS) or not said.noun:
                    continue
                if lexicon.IS_THE_CONSTANT.search(" ".join(said.noun)):
                    self._affirmed.add(said.letter.stem)
                elif not lexicon.MAY_BE_THE_CONSTANT.search(" ".join(said.noun[-2:])):
                    self.variables.setdefault(said.letter.stem, sentence)
            for run in (run for formula in sentence.formulas for run in formula.runs):
                for letter in _bounded_away(run):
                    self.variables.setdefault(letter, sentence)

    def restored(self, row: Definition, value: Term) -> Term:
        """In the sections before the one that takes its letter for a variable, π is still π."""
        early = {own for own, said in self.variables.items() if row.chain.section < said.section}
        letters = early | (self._affirmed - self.variables.keys())
        if r"\pi" in self.variables.keys() - early:
            value = _with_pi_a_variable(value)
        return build.substitute(value, {build.symbol(own): _CONSTANTS[own] for own in letters})


def _with_pi_a_variable(term: Term) -> Term:
    """The reader takes any 2π for the constant. Here only that of a density or an angle is."""
    is_degrees = term.op is Op.DIVIDE and term.args[1].number == 180
    if term.op in (Op.POWER, Op.FUNCTION) or is_degrees:
        return term
    if term == build.PI:
        return build.symbol(r"\pi")
    return build.rebuild(term, [_with_pi_a_variable(part) for part in term.args])


def _bounded_away(run: Run) -> Iterator[str]:
    """The letter of a constant, where the run keeps it to 1 or less."""
    for sign, left, right in zip(run.signs, run.sides, run.sides[1:], strict=False):
        if left.tree is None or right.tree is None:
            continue
        for name, bound, below in (
            (left.tree, right.tree, _RISING),
            (right.tree, left.tree, _FALLING),
        ):
            if (
                letter_of(name) in _CONSTANTS
                and sign.token.text in below
                and bound.core.kind is NodeKind.NUMBER
            ):
                yield from [letter_of(name)] * (float(bound.core.text) <= 1)


def as_stated(known: Assumptions, page: Page | None) -> Assumptions:
    """Without what only a convention holds, such as that σ is positive. A derivation has no page,
    and loses the signs of the conventional letters alone."""
    said = {(note.symbol, note.statement) for note in page.symbols if note.span} if page else set()
    members: dict[str, set[str]] = {}
    for chain in page.chains if page else ():
        for side in (side for link in chain.links for side in (link.left, link.right)):
            for symbol in side.term.symbols if side.term else ():
                members.setdefault(symbol.data, set()).add(plain(symbol))

    def is_stated(subject: Term | str, trait: Trait) -> bool:
        name = subject if isinstance(subject, str) else subject.data
        if trait in conventions.SCALAR_TRAITS.get(letter_in(name), ()):
            return False
        names = members.get(name, ()) if isinstance(subject, str) else [plain(subject)]
        return page is None or trait in _KINDS or any((n, trait.value) in said for n in names)

    traits = {
        subject: frozenset(trait for trait in own if is_stated(subject, trait))
        for subject, own in known.traits.items()
    }
    return replace(known, traits=traits)


def guesses_in(rows: Sequence[Definition], value: Term) -> Iterator[str]:
    """What was taken for granted in reading these rows, which come to `value`."""
    typed = " ".join(row.links[-1].right.expanded for row in rows)
    parts = set(value.walk())
    if build.PI in parts and r"\pi" in typed:
        yield "π is the constant 3.14159…"
    words = re.sub(r"\\[A-Za-z]+|[A-Za-z]{3,}|_\{[^{}]*\}|_.", " ", typed)
    is_exponential = build.E in parts or any(part.data == "exp" for part in parts)
    if is_exponential and "e" in words:
        has_variable = build.symbol("e") in parts
        yield f"e{' with a power that is not a number' * has_variable} is the constant 2.71828…"
    if build.IMAGINARY in parts:
        yield "i is the imaginary unit"
    for row in rows:
        is_square = row.left.op is Op.POWER and row.left.args[1] == build.TWO
        if is_square and row is not rows[0] and any(r.pattern != row.left for r in row.rules):
            yield f"{plain(row.left.args[0])} is the positive root of {plain(row.left)}"
        if others := list(dict.fromkeys(text for text, *_ in row.links[-1].other_readings())):
            yield f"line {row.span.line} is not to be read with {', or '.join(others)}"
    arrays = sorted((symbol for symbol in value.symbols if symbol.shape), key=plain)
    for kind, is_vector in (("vector", True), ("matrix", False)):
        alike = (each for each in arrays if (build.ONE in build.dimensions(each)) == is_vector)
        if names := list(dict.fromkeys(map(plain, alike))):
            yield f"{'each of ' * (len(names) > 1)}{', '.join(names)} is a {kind}"
