"""Which symbols may be random. Anything else is taken out of expectations, so doubt counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.spelling import BOLD, letter_in

_COUNTERS = conventions.INDEX_LETTERS | {"t"}
_PEERS = frozenset("uvw")  # with one of them taken for random, the others are no coefficients


def plain_name(symbol: Term) -> str:
    return str(symbol.data).removeprefix(BOLD)


def random_names(
    rows: Sequence[Sequence[Term]], stated: set[str], constant: set[str], arrays: set[str]
) -> set[str]:
    """`stated` are said to be random, `constant` not to be, and `arrays` are matrices."""
    bodies = [
        body
        for row in rows
        for side in row
        if side.has(Op.EXPECTATION, Op.COVARIANCE)
        for part in side.walk()
        if part.op in (Op.EXPECTATION, Op.COVARIANCE)
        for body in part.args[: 1 if part.op is Op.EXPECTATION else 2]
    ]
    if not bodies:
        return stated
    constant = constant - stated
    dependents = _dependents(rows, constant)
    random = _spread(stated, set(), dependents)
    declared, guessed = bool(random), False
    for body in sorted(dict.fromkeys(bodies), key=lambda body: body.size):
        names = _variables(body) - constant
        likely = {name for name in names if _is_likely(name, declared, name in arrays)}
        if not (names & random or likely):
            likely = {name for name in names if letter_in(name) in conventions.RANDOM_LETTERS}
            if not likely and (not declared or (body.op is Op.SYMBOL and not body.data.islower())):
                likely = names - _COUNTERS or called_names(body) or names
                guessed = True
        elif guessed:
            if body.op is Op.MULTIPLY:
                likely |= {name for name in names if letter_in(name) in _PEERS}
            if any(map(str.isupper, names & random - conventions.RANDOM_LETTERS)):
                likely |= set(filter(str.isupper, names - arrays))  # the T of Var(S + T)
        random = _spread(likely, random, dependents)
    return random


def called_names(term: Term) -> set[str]:
    return {plain_name(part.args[0]) for part in term.walk() if part.op is Op.CALL}


def _is_likely(name: str, declared: bool, is_matrix: bool) -> bool:
    if name.startswith((r"\hat", r"\bar")):
        return True
    letter = letter_in(name)
    if letter not in conventions.RANDOM_LETTERS or is_matrix:
        return False
    return not declared or letter in ("X", "Y", "Z", r"\epsilon", r"\varepsilon")


def _variables(term: Term) -> set[str]:
    """The names in a term, apart from indices, functions and what is already averaged."""
    if term.op is Op.SYMBOL:
        return {plain_name(term)}
    if (
        term.op in (Op.EXPECTATION, Op.COVARIANCE)
        and not term.data
        and len(term.args) < 2 + (term.op is Op.COVARIANCE)
    ):
        return set()
    parts: Iterable[Term] = term.args
    if term.op is Op.CALL and not plain_name(term.args[0]).startswith(r"\hat"):
        parts = term.args[1:]
    elif term.op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL):
        return _variables(term.args[0]) - {plain_name(term.args[1])}
    elif term.op in (Op.PROBABILITY, Op.IDENTITY, Op.FILLED):
        parts = term.args[:1] if term.op is Op.PROBABILITY else ()
    return set().union(*map(_variables, parts))


def _dependents(rows: Sequence[Sequence[Term]], constant: set[str]) -> dict[str, set[str]]:
    """For each name, the symbols that are set equal to something that holds it."""
    dependents: dict[str, set[str]] = defaultdict(set)
    for left, *rest in rows:
        if (
            left.op is Op.SYMBOL
            and rest
            and plain_name(left) not in constant
            and (
                not rest[0].has(Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE)
                or rest[0].op is Op.ADD
            )
        ):
            for name in _variables(rest[0]):
                dependents[name].add(plain_name(left))
    return dependents


def _spread(new: set[str], random: set[str], dependents: dict[str, set[str]]) -> set[str]:
    pending = list(new - random)
    while pending:
        name = pending.pop()
        if name not in random:
            random.add(name)
            pending += [
                *dependents.get(name, ()),
                *([f"\\bar{{{name}}}"] if len(name) < 12 else []),
            ]
    return random
