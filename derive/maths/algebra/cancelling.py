"""Whether a letter is sure to matter to a term, as far as the term's form alone shows."""

from __future__ import annotations

from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

_FREELY_VALUED = frozenset({Op.SYMBOL, Op.CALL, Op.PROBABILITY})
_ONE_TO_ONE = frozenset({"exp", "log", "sinh", "tanh", "arctan", "arcsin", "arccos"})
_PERIODIC = frozenset({"sin", "cos", "tan"})


@lru_cache(maxsize=8192)
def letters_in(term: Term) -> frozenset[str]:
    return frozenset(symbol.data for symbol in term.symbols)


def cannot_cancel(letter: str, term: Term) -> bool:
    """Whether the letter is written once, in a place where nothing can multiply it by 0."""
    if term.op is Op.SYMBOL:
        return bool(term.data == letter)
    holding = [part for part in term.args if letter in letters_in(part)]
    if len(holding) != 1:
        return False
    (part,) = holding
    others = [other for other in term.args if other is not part]
    if len(others) + 1 < len(term.args):
        return False
    match term.op:
        case Op.ADD | Op.TRANSPOSE | Op.CALL | Op.MATRIX:
            passes = True
        case Op.MULTIPLY | Op.DIVIDE:
            passes = all(map(_is_never_zero, others))
        case Op.POWER:
            passes = part is term.args[0] and _is_never_zero(others[0])
        case Op.FUNCTION:
            has_period = term.data in _PERIODIC and build.PI not in part.walk()
            passes = term.data in _ONE_TO_ONE or has_period
        case _:
            passes = False
    return passes and cannot_cancel(letter, part)


def _is_never_zero(term: Term) -> bool:
    """Not for all values of its symbols, that is."""
    if term.op is Op.NUMBER:
        return bool(term.data)
    if term.op in _FREELY_VALUED or term.op is Op.CONSTANT or term.data == "exp":
        return True
    if term.op in (Op.MULTIPLY, Op.DIVIDE):
        return all(map(_is_never_zero, term.args))
    if term.op in (Op.POWER, Op.TRANSPOSE):
        return _is_never_zero(term.args[0])
    return any(cannot_cancel(letter, term) for letter in letters_in(term))
