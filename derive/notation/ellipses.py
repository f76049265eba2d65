"""Read `a_1 + ... + a_n` as a sum, by finding the one pattern that its ends share."""

from __future__ import annotations

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.latex.tree import Node
from derive.notation import drafts
from derive.notation.drafter import Drafter

COUNTER = build.symbol("#i")
_WIDEST_PATTERN = 3


def resolve(drafter: Drafter, op: Op, parts: list[Term], node: Node) -> list[Term]:
    """The terms or factors, with each ellipsis and its neighbours made one SUM or PRODUCT."""
    while drafts.ELLIPSIS in parts:
        at = parts.index(drafts.ELLIPSIS)
        before, after = parts[:at], parts[at + 1 :]
        joined = _closed(drafter, op, before, after) if after else _endless(op, before)
        if joined is None:
            raise node.unreadable("the pattern that the dots stand for could not be told")
        parts = joined
    return parts


def _closed(drafter: Drafter, op: Op, before: list[Term], after: list[Term]) -> list[Term] | None:
    for width in range(min(len(before), len(after), _WIDEST_PATTERN), 0, -1):
        ends: set[tuple[Term, Term]] = set()
        pairs = list(zip(before[-width:], after[:width], strict=True))
        if any(first == last for first, last in pairs):
            continue
        patterns = [_generalise(first, last, ends) for first, last in pairs]
        if len(ends) == 1 and _counts_up(*(limits := ends.pop())):
            pattern = build.add(*patterns) if op is Op.SUM else drafts.times(*patterns)
            start = _start(patterns, before[:-width], limits[0])
            if start is not None:
                return [
                    *start[0],
                    build.bind(op, pattern, COUNTER, start[1], limits[1]),
                    *after[width:],
                ]
    limits_written = drafter.usage.only_range()
    if before and before[-1] == after[0] and limits_written:
        while len(before) > 1 and before[-2] == after[0]:
            before = before[:-1]
        repeated = build.bind(op, after[0], COUNTER, *map(drafter.term, limits_written))
        return [*before[:-1], repeated, *after[1:]]
    return None


def _endless(op: Op, before: list[Term]) -> list[Term] | None:
    if len(before) < 2:
        return None
    ends: set[tuple[Term, Term]] = set()
    pattern = _generalise(before[-2], before[-1], ends)
    if len(ends) != 1 or not _indexed(pattern):
        return None
    low, high = ends.pop()
    start = _start([pattern], before[:-2], low) if low.op is high.op is Op.NUMBER else None
    if start is None or high.data != low.data + 1:
        return None
    return [*start[0], build.bind(op, pattern, COUNTER, start[1], build.INFINITY)]


def _start(patterns: list[Term], earlier: list[Term], low: Term) -> tuple[list[Term], Term] | None:
    """Take in the earlier parts that fit. None if they count in other steps, as 1 + 3 + ... do."""
    width = len(patterns)
    while low.op is Op.NUMBER and len(earlier) >= width:
        ends: set[tuple[Term, Term]] = set()
        for part, pattern in zip(earlier[-width:], patterns, strict=True):
            _generalise(part, pattern, ends)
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


def _generalise(first: Term, last: Term, ends: set[tuple[Term, Term]]) -> Term:
    if first == last:
        return first
    alike = (first.op, first.data, len(first.args)) == (last.op, last.data, len(last.args))
    if not alike or not first.args:
        ends.add((first, last))
        return COUNTER
    args = (_generalise(a, b, ends) for a, b in zip(first.args, last.args, strict=True))
    return Term(first.op, tuple(args), first.data)
