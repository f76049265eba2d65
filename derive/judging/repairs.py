"""Choosing, among the edits that make a row hold, the one that its author would make."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import log

from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Refuted
from derive.judging.model import shipped
from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.terms import Op, Term
from derive.reading.facts.fact import is_name
from derive.reading.model import EditKind
from derive.reading.repair.repair import Repair

LARGEST_WORKED_OUT = 30
# In the log of the odds, beside how often the kind of slip is made.
RESTORING, EDITING_THE_LEFT, EDITING_A_NAME = 2.0, -1.0, -2.0
_SCALING = EditKind.SIGN, EditKind.FACTOR, EditKind.NUMBER
_FACTORS = build.MINUS_ONE, build.TWO, build.HALF


class Neighbours:
    """The parts of what a row comes from, and of what comes after it."""

    def __init__(self, case: Case, failure: Refuted) -> None:
        links, source = case.chain.links, failure.source
        later = links[links.index(case.link) + 1 :] if case.link in links else ()
        after = [link.right for link in later[:1]] or [
            side
            for link in (case.following.links[:1] if case.following else ())
            for side in (link.left, link.right)
        ]
        earlier = [source.both_sides] if source else [fact.right for fact in failure.facts]
        self._case, self._is_step = case, source is None
        self._around = self._parts([*earlier, *(side.term for side in after)])

    def _parts(self, terms: Iterable[Term | None]) -> set[Term]:
        """With the value of each piece of arithmetic: 9 is the term that `(2-5)²` comes to."""
        parts = {part for term in terms if term for part in term.walk()}
        for part in [p for p in parts if not p.symbols and 1 < p.size <= LARGEST_WORKED_OUT]:
            with suppress(Undefined, build.ShapeError):
                parts.add(self._case.setting.normalizer.simplify(part))
        return {part for part in parts if part != build.MINUS_ONE and part.op is not Op.SYMBOL}

    def restored(self, repair: Repair) -> int:
        """1 if the repair brings back more of those parts than it breaks, and -1 if fewer."""
        (side, edit), link = repair.edits[0], self._case.link
        if side.term is None or (mended := edit.term()) is None:
            return 0
        other = link.left if side.span == link.right.span else link.right
        around = self._around | self._parts([other.term] if self._is_step else [])
        old, new = set(side.term.walk()), set(mended.walk())
        if side.term.op is mended.op is Op.NUMBER:
            return 0
        balance = len((new - old) & around) - len((old - new) & around)
        return (balance > 0) - (balance < 0)

    def likeliest(self, first: Repair) -> Repair:
        found = [first, *first.rivals]
        best = max(found, key=self._score)
        return replace(best, unique=first.unique, telling=any(each.telling for each in found))

    def _score(self, repair: Repair) -> float:
        score = log(shipped().slips[repair.kind.name.lower()]) + RESTORING * self.restored(repair)
        score += EDITING_THE_LEFT * self.edits_the_left(repair)
        return score + EDITING_A_NAME * edits_a_name(repair)

    def scales_the_side(self, repair: Repair) -> bool:
        """Such an edit could as well be made, the other way, to the other side."""
        side, edit = repair.edits[0]
        if repair.kind not in _SCALING or not side.term or not (mended := edit.term()):
            return False
        is_zero = self._case.setting.normalizer.is_zero
        with suppress(Undefined, build.ShapeError):
            scaled = (build.multiply(factor, side.term) for factor in _FACTORS)
            return any(is_zero(build.subtract(mended, each)) for each in scaled)
        return False

    def edits_the_left(self, repair: Repair) -> bool:
        return repair.edits[0][0].span == self._case.link.left.span


def edits_a_name(repair: Repair) -> bool:
    term = repair.edits[0][0].term
    return term is not None and is_name(term)
