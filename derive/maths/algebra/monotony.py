"""Whether a term rises or falls with one of its parts, so that a bound on that bounds the whole."""

from __future__ import annotations

from collections.abc import Callable

from derive.maths.algebra import build
from derive.maths.algebra.shorthand import MINUS_INFINITY, fresh
from derive.maths.algebra.terms import Op, Term

_INCREASING = ("log", "exp", "tanh", "arctan", "erf", "normal_cdf", "min", "max")


def with_part(term: Term, part: Term, value: Term) -> Term:
    """Unlike a substitution, this also replaces a part that holds a bound variable."""
    if term == part:
        return value
    return build.rebuild(term, [with_part(arg, part, value) for arg in term.args])


def direction(
    term: Term, part: Term, leaning: Callable[[Term], int | None]
) -> tuple[int, list[Term]] | None:
    """1 if the term rises with the part and -1 if it falls, and the signs on which that rests.

    `leaning` gives the weak sign of a factor. One whose sign it does not know is taken as positive.
    """
    slot = fresh(term)
    signs: list[Term] = []

    def sign_of(factor: Term) -> int:
        way = -1 if leaning(factor) == -1 else 1
        if factor.symbols:
            signs.append(build.relation("≥" if way > 0 else "≤", factor, build.ZERO))
        return way

    def visit(node: Term) -> set[int]:
        holding = [arg for arg in node.args if slot in arg.symbols]
        if not holding:
            return {1} if node == slot else set()
        ways, first = set().union(*map(visit, holding)), holding == [node.args[0]]
        if node.op is Op.ADD or (node.op is Op.FUNCTION and node.data in _INCREASING):
            return ways
        if node.op in (Op.SUM, Op.EXPECTATION) and first:
            return ways
        if node.op is Op.INTEGRAL and first:
            low, high = node.args[2:] if node.args[3:] else (build.ZERO, build.ONE)
            endless = high == build.INFINITY or low == MINUS_INFINITY
            return {way * (1 if endless else sign_of(build.subtract(high, low))) for way in ways}
        if node.op is Op.MULTIPLY and len(holding) == 1 and node.shape is None:
            rest = build.multiply(*(arg for arg in node.args if arg not in holding))
            return {way * sign_of(rest) for way in ways}
        if node.op is Op.DIVIDE and first:
            return {way * sign_of(node.args[1]) for way in ways}
        if node.op is Op.POWER and node.args[1] == build.HALF:
            return ways
        return {1, -1}

    found = set() if part.shape else visit(with_part(term, part, slot))
    return (found.pop(), signs) if len(found) == 1 else None
