"""What the reading of a row takes for granted because the page is silent on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Topic, UnreadPhrase
from derive.reading.model import Chain, Link, Relation
from derive.reading.notation import conventions
from derive.reading.notation.spelling import is_capital, letter_in
from derive.reading.symbols.randomness import called_names, plain_name

_ORDERS = (Relation.LESS, Relation.AT_MOST, Relation.GREATER, Relation.AT_LEAST)
_PARTIAL = (r"\partial", r"\nabla", "∂", "∇")
_CIRCULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
_ALONG = (Op.DERIVATIVE, Op.INTEGRAL)
_AVERAGES = (Op.EXPECTATION, Op.COVARIANCE)


@dataclass(frozen=True)
class Guess:
    """`name` is its symbol, if it has one, and `variable` what that is held constant against."""

    topic: Topic
    statement: str
    name: str = ""
    variable: str = ""

    def is_withdrawn_by(self, phrase: UnreadPhrase) -> bool:
        return phrase.topic is self.topic and phrase.name in ("", self.name)


def guesses_in(link: Link, chain: Chain) -> list[Guess]:
    """Those that the row's truth may turn on. One about a symbol that is only carried is none."""
    if not (link.left.term and link.right.term):
        return []
    row, written = (
        build.group(link.left.term, link.right.term),
        link.left.expanded + link.right.expanded,
    )
    found = [
        *_constants(link, chain, written),
        *_numbers(row),
        *_signs(row, link),
        *_meanings(row, written),
    ]
    return list(dict.fromkeys(found))


def _constants(link: Link, chain: Chain, written: str) -> Iterator[Guess]:
    """A symbol is taken for a constant where one side has it under an operation, and then not."""
    assert link.left.term and link.right.term
    sides = [set(_held(side, chain, written)) for side in (link.left.term, link.right.term)]
    outside = [set(map(plain_name, _outside(side))) for side in (link.left.term, link.right.term)]
    for own, other, free in zip(sides, sides[::-1], outside[::-1], strict=True):
        for guess in sorted(own, key=lambda guess: guess.statement):
            if guess not in other or guess.name in free:
                yield guess


def _held(side: Term, chain: Chain, written: str) -> Iterator[Guess]:
    is_partial = any(sign in written for sign in _PARTIAL)
    for part in side.walk() if side.has(*_ALONG, *_AVERAGES) else ():
        if part.op not in (*_ALONG, *_AVERAGES) or (part.op is Op.DERIVATIVE and is_partial):
            continue
        body = part.args[0]
        if part.op is Op.DERIVATIVE and body.op in (Op.SYMBOL, Op.DERIVATIVE):
            continue  # dy/dx is never read as 0
        functions = called_names(body)
        for symbol in body.symbols:
            name = plain_name(symbol)
            if name in functions or symbol not in _operands(body):
                continue
            if part.op in _AVERAGES:
                if not chain.assumptions.holds(symbol, Trait.RANDOM):
                    yield Guess(Topic.CONSTANCY, f"{plain(symbol)} is not random", name)
            elif part.args[1].op is Op.SYMBOL:
                variable = plain_name(part.args[1])
                if variable != name and (name, variable) not in chain.assumptions.dependences:
                    said = f"{plain(symbol)} does not change with {plain(part.args[1])}"
                    yield Guess(Topic.CONSTANCY, said, name, variable * (part.op is Op.DERIVATIVE))


def _operands(term: Term) -> frozenset[Term]:
    """Its symbols, without those that only index, count or label."""
    if term.op is Op.SYMBOL:
        return frozenset({term})
    if term.op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.LIMIT):
        return _operands(term.args[0]) - {term.args[1]}
    parts = () if term.op in (Op.CALL, Op.PROBABILITY, Op.DENSITY) else term.args
    return frozenset().union(*map(_operands, parts))


def _outside(term: Term) -> Iterator[Term]:
    if term.op is Op.SYMBOL:
        yield term
    elif term.op not in (*_ALONG, *_AVERAGES):
        for part in term.args:
            yield from _outside(part)


def _numbers(row: Term) -> Iterator[Guess]:
    if any(symbol.shape for symbol in row.symbols):
        return
    operands = {
        operand
        for part in row.walk()
        if part.op in (Op.ADD, Op.MULTIPLY)
        for operand in part.args
        if operand.op is Op.SYMBOL
    }
    for symbol in sorted(operands, key=plain):
        if len(operands) > 1 or is_capital(letter_in(symbol.data)):
            yield Guess(Topic.KIND, f"{plain(symbol)} is a number", plain_name(symbol))


def _signs(row: Term, link: Link) -> Iterator[Guess]:
    signed = [part for part in row.walk() if _turns_on_a_sign(part)]
    for symbol in build.group(*signed, *[row] * (link.relation in _ORDERS)).symbols:
        if Trait.POSITIVE in conventions.SCALAR_TRAITS.get(letter_in(symbol.data), ()):
            yield Guess(Topic.SIGN, f"{plain(symbol)} is positive", plain_name(symbol))


def _turns_on_a_sign(part: Term) -> bool:
    is_root = part.op is Op.POWER and part.args[1].number == 0.5
    return is_root or (part.op is Op.FUNCTION and part.data in ("abs", "sign"))


def _meanings(row: Term, written: str) -> Iterator[Guess]:
    functions = {part.data for part in row.walk() if part.op in (Op.FUNCTION, Op.CONSTANT)}
    meets_e = (
        not functions.isdisjoint(("exp", "e")) or row.has(*_ALONG, Op.LIMIT) or not row.symbols
    )
    if meets_e and r"\log" in written.replace(r"\log_", ""):
        yield Guess(Topic.BASE, "log is the natural logarithm")
    if not functions.isdisjoint(_CIRCULAR) and row.has(*_ALONG, Op.LIMIT, Op.SUM):
        yield Guess(Topic.ANGLE, "angles are in radians")
    if row.has(Op.NORM) and row.has(Op.TRANSPOSE, Op.TRACE, Op.SUM, Op.ENTRY):
        yield Guess(Topic.NORM, "the norm is the root of the sum of squares")
    if row.has(Op.SUM) and any(r"\bar{" in symbol.data for symbol in row.symbols):
        yield Guess(Topic.MEAN, "a bar marks the plain mean")
