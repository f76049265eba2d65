"""The problems in numbers that a page has posed, for its answers to be put back into."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.reading.facts.ledger import LedgerEntry
from derive.reading.facts.reach import FORMULA_STAYS_NEAR, is_left_behind
from derive.reading.facts.rows import StatedRow, terms_of
from derive.reading.model import Chain, Relation
from derive.text.results import Verdict

MOST_MATRICES = 4
LARGEST_SYSTEM = 8


def _stands(row: StatedRow, chain: Chain) -> bool:
    near = chain.sentence - row.chain.sentence <= FORMULA_STAYS_NEAR
    return near and not is_left_behind(row.chain, chain)


class Problems:
    def __init__(self) -> None:
        self._forming: list[StatedRow] = []
        self._system: list[StatedRow] = []
        self._matrices: list[StatedRow] = []

    def system(self, chain: Chain) -> list[StatedRow]:
        """The latest equations that stood together."""
        return self._system if self._system and _stands(self._system[0], chain) else []

    def matrices(self, chain: Chain) -> list[StatedRow]:
        """The square tables of numbers, each as the right side of a row, the latest first."""
        return [row for row in reversed(self._matrices) if _stands(row, chain)]

    def record(self, chain: Chain, entries: Sequence[LedgerEntry]) -> None:
        link, terms = chain.links[0], terms_of(chain)
        whole = build.group(*terms)
        for part in whole.walk() if whole.has(Op.MATRIX) else ():
            if (
                part.op is Op.MATRIX
                and part.shape
                and len(set(part.shape)) == 1
                and not part.symbols
            ):
                named = entries[0].defines and part == link.right.term
                row = StatedRow(Relation.EQUAL, terms[0], part, link.span, chain, defines=named)
                self._matrices = [*self._matrices, row][-MOST_MATRICES:]
        if any(entry.verdict is Verdict.WRONG for entry in entries):
            # What comes after may only carry the slip on.
            self._forming, self._system, self._matrices = [], [], []
        elif link.relation is Relation.EQUAL and len(terms) == 2 and not entries[0].holds:
            self._add(StatedRow(link.relation, terms[0], terms[1], link.span, chain))

    def _add(self, row: StatedRow) -> None:
        unknowns = row.both_sides.symbols
        is_value = row.left.op is Op.SYMBOL and not row.right.symbols
        if is_value or not unknowns or any(s.shape or s.symbols != {s} for s in unknowns):
            return
        last = self._forming[-1].chain if self._forming else None
        together = (
            last and last.sentence == row.chain.sentence and last.display == row.chain.display
        )
        if together and last and last.display:
            together = last.block == row.chain.block
        self._forming = [*self._forming, row] if together else [row]
        if 1 < len(self._forming) <= LARGEST_SYSTEM:
            self._system = self._forming
        elif self._system and not row.both_sides.symbols <= self._system[0].both_sides.symbols:
            self._system = []
