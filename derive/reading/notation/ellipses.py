"""Read `a_1 + ... + a_n` as a sum, by finding the pattern that its written terms follow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.growth import AND_SO_ON
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts, progressions
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.progressions import COUNTER, generalise
from derive.text.latex.errors import Unreadable
from derive.text.latex.tree import Node

_WIDEST_PATTERN = 3


@dataclass(frozen=True)
class _Stretch:
    """`pattern` from `low` to `high`, with the parts before and after that it leaves."""

    before: Sequence[Term]
    pattern: Term
    low: Term
    high: Term
    after: Sequence[Term] = ()


def summed(drafter: Drafter, terms: list[Term], node: Node) -> list[Term]:
    """Dots at the end that follow no pattern stand for some remainder."""
    try:
        return resolve(drafter, Op.SUM, terms, node)
    except Unreadable:
        if drafts.ELLIPSIS not in (terms[0], terms[-1]):
            return resolve(drafter, Op.SUM, terms[::-1], node)  # as powers often fall
        if drafts.ELLIPSIS in terms[:-1] or len(terms) < 3:
            raise
        return [*terms[:-1], build.call(AND_SO_ON, build.ZERO)]


def resolve(drafter: Drafter, op: Op, parts: list[Term], node: Node) -> list[Term]:
    """The parts, with each ellipsis and its neighbours made one SUM, PRODUCT or STACK."""
    while drafts.ELLIPSIS in parts:
        at = parts.index(drafts.ELLIPSIS)
        before, after = parts[:at], parts[at + 1 :]
        found = _stretch(drafter, op, before, after)
        if found is None or (op is Op.STACK and _skips_nothing(found, len(parts) - 1)):
            raise node.unreadable("the pattern that the dots stand for could not be told")
        high, rest = found.high, found.after
        if list(rest) == [drafts.ELLIPSIS]:  # the general term of a series
            high, rest = build.INFINITY, ()
        parts = [*found.before, Term(op, (found.pattern, COUNTER, found.low, high)), *rest]
    return parts


def _skips_nothing(found: _Stretch, written: int) -> bool:
    """`1, 0, ..., 0` does not count from 1 down to 0: dots stand for something."""
    low, high = found.low.number, found.high.number
    taken = written - len(found.before) - len(found.after)
    return low is not None and high is not None and high - low < taken


def _stretch(drafter: Drafter, op: Op, before: list[Term], after: list[Term]) -> _Stretch | None:
    if not after:
        return _endless(before) if op is not Op.STACK else None
    return (
        _between_alike_ends(op, before, after)
        or _up_to_general_term(before, after)
        or _in_equal_steps(before, after)
        or _repeated(drafter, before, after)
    )


def _between_alike_ends(op: Op, before: list[Term], after: list[Term]) -> _Stretch | None:
    widest = 1 if op is Op.STACK else _WIDEST_PATTERN
    for width in range(min(len(before), len(after), widest), 0, -1):
        ends: set[tuple[Term, Term]] = set()
        pairs = list(zip(before[-width:], after[:width], strict=True))
        if any(first == last for first, last in pairs):
            continue
        patterns = [generalise(first, last, ends) for first, last in pairs]
        if len(ends) == 1 and _counts_up(*(limits := ends.pop())):
            pattern = build.add(*patterns) if op is Op.SUM else drafts.times(*patterns)
            if start := _start(patterns, before[:-width], limits[0]):
                return _Stretch(start[0], pattern, start[1], limits[1], after[width:])
    return None


def _up_to_general_term(before: list[Term], after: list[Term]) -> _Stretch | None:
    """`1 + x + x^2 + ... + x^n`: the earlier terms are the last one at small values of n."""
    for count in sorted(after[0].symbols, key=repr) if after[0] != drafts.ELLIPSIS else ():
        if count.args:
            continue
        pattern = drafts.replaced(after[0], count, COUNTER)
        if run := progressions.instances(pattern, before):
            length, low = run
            return _Stretch(before[:-length], pattern, build.number(low), count, after[1:])
    return None


def _in_equal_steps(before: list[Term], after: list[Term]) -> _Stretch | None:
    """`n (n-1) ... (n-k+1)` and `1 + 3 + ... + (2n-1)`."""
    found = progressions.arithmetic(before, after)
    if found is None:
        return None
    taken, pattern, steps, given = found
    return _Stretch(before[:-taken], pattern, build.ZERO, steps, after[given:])


def _repeated(drafter: Drafter, before: list[Term], after: list[Term]) -> _Stretch | None:
    limits = drafter.usage.only_range()
    if not (before and before[-1] == after[0] and limits):
        return None
    while before and before[-1] == after[0]:
        before = before[:-1]
    return _Stretch(before, after[0], drafter.term(limits[0]), drafter.term(limits[1]), after[1:])


def _endless(before: list[Term]) -> _Stretch | None:
    ends: set[tuple[Term, Term]] = set()
    pattern = generalise(before[-2], before[-1], ends) if len(before) > 1 else COUNTER
    if len(ends) == 1 and _indexed(pattern):
        low, high = ends.pop()
        start = _start([pattern], before[:-2], low) if low.op is high.op is Op.NUMBER else None
        if start and high.data == low.data + 1:
            return _Stretch(start[0], pattern, start[1], build.INFINITY)
    if series := progressions.continued(before):
        return _Stretch(before[: -series[0]], series[1], build.ZERO, build.INFINITY)
    return None


def _start(patterns: list[Term], earlier: list[Term], low: Term) -> tuple[list[Term], Term] | None:
    """Take in the earlier parts that fit. None if they count in other steps, as 1 + 3 + ... do."""
    width = len(patterns)
    while low.op is Op.NUMBER and len(earlier) >= width:
        ends: set[tuple[Term, Term]] = set()
        for part, pattern in zip(earlier[-width:], patterns, strict=True):
            generalise(part, pattern, ends)
        value, counter = ends.pop()
        if ends or counter != COUNTER or value.op is not Op.NUMBER:
            break
        if value.data != low.data - 1:
            return None
        earlier, low = earlier[:-width], value
    certain = low in (build.ZERO, build.ONE) or all(map(_indexed, patterns))
    return (earlier, low) if certain or (earlier and low == build.TWO) else None


def _indexed(pattern: Term) -> bool:
    return any(part.op is Op.SYMBOL and COUNTER in part.args for part in pattern.walk())


def _counts_up(low: Term, high: Term) -> bool:
    if low.op is high.op is Op.NUMBER:
        return bool(low.data.denominator == 1 and low.data < high.data)
    parts = [part for end in (low, high) for part in (end.args if end.op is Op.ADD else (end,))]
    plain = all(part.op is Op.NUMBER or (part.op is Op.SYMBOL and not part.args) for part in parts)
    return plain and high.op is not Op.NUMBER and (low.op is Op.NUMBER or low.op is not high.op)
