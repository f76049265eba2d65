"""The features that the rest of the page gives a suspect: does it bear out our reading?

Slips do not repeat, and stand among rows that hold. Misreadings repeat, and stand among rows that
fail or are not read.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from math import log2

from derive.judging.checks.outcomes import Holds
from derive.judging.decision import Decision
from derive.judging.suspects import SHOWN_BY_A_REPAIR, Suspect
from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.reading.facts.search import names
from derive.text.results import UNREAD

# In steps, either way.
NEXT, NEARBY, AROUND = 4, 8, 40
SHORT_PAGE, LONG_PAGE = 20, 80
SMALLEST_RECOGNISED = 5
# Of steps that are decided, in notes that are read correctly.
USUAL_SHARE_OF_SLIPS = 0.02


def growing(count: float, most: int = 7) -> float:
    """From 0 for none to 1 for `most`."""
    return log2(1 + min(max(count, 0), most)) / log2(1 + most)


def cause_of(suspect: Suspect) -> Hashable:
    """The same for the suspects that one misreading would explain."""
    repair = suspect.failure.repair
    if suspect.rivals:
        return suspect.rivals[0].unless
    return repair.description if repair else suspect.failure.sides or suspect


class Corroboration:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        self.decisions = decisions
        self._held = [isinstance(each.outcome, Holds) for each in decisions]
        self._direct = [[s for s in each.ruling.suspects if s.is_direct] for each in decisions]
        self._causes = Counter(c for found in self._direct for c in set(map(cause_of, found)))
        self._failures, self._confirmed = sum(map(bool, self._direct)), sum(self._held)
        self._letters: dict[int, frozenset[str]] = {}

    @cached_property
    def _written(self) -> Counter[Term | None]:
        sides = {side for each in self.decisions for side in (each.link.left, each.link.right)}
        return Counter(side.term for side in sides)

    def _letters_at(self, at: int) -> frozenset[str]:
        if at not in self._letters:
            sides = self.decisions[at].link.left, self.decisions[at].link.right
            self._letters[at] = names(build.group(*(side.term for side in sides if side.term)))
        return self._letters[at]

    def _within(self, at: int, reach: int) -> list[int]:
        first, last = max(at - reach, 0), min(at + reach + 1, len(self.decisions))
        return [other for other in range(first, last) if other != at]

    def features(self, at: int, suspect: Suspect) -> dict[str, float]:
        own, around, nearby = (
            self._letters_at(at),
            self._within(at, AROUND),
            self._within(at, NEARBY),
        )
        held = [other for other in around if self._held[other]]
        borne_out = own & frozenset().union(*map(self._letters_at, held))
        failing = [
            other
            for other in around
            if self._direct[other] and abs(other - at) > 1 and own & self._letters_at(other)
        ]
        others = self._failures - bool(self._direct[at])
        unread = sum(self.decisions[other].outcome.code in UNREAD for other in nearby)
        length = growing(len(self.decisions) - SHORT_PAGE, LONG_PAGE - SHORT_PAGE)
        found = {
            "long_page": length,
            "unmended_on_a_long_page": length * SHOWN_BY_A_REPAIR.isdisjoint(suspect.features),
            "letters_untested": growing(len(around), AROUND) * (1 - len(borne_out) / len(own))
            if own
            else 0,
            "little_confirmed": growing(len(around) - 8 * len(held), AROUND),
            "unread_nearby": growing(unread),
            "letters_fail_elsewhere": growing(len(failing), 3),
            "page_fails_often": growing(others - USUAL_SHARE_OF_SLIPS * self._confirmed),
            "cause_repeats": growing(self._causes[cause_of(suspect)] - suspect.is_direct, 3),
            **self._of_later_rows(at, suspect),
            **self._of_other_copies(at, suspect),
        }
        return {name: float(value) for name, value in found.items() if value}

    def _of_later_rows(self, at: int, suspect: Suspect) -> dict[str, float]:
        link, source = self.decisions[at].link, suspect.failure.source
        goes_on = goes_back = False
        for later in self.decisions[at + 1 : at + 1 + NEXT]:
            outcome, is_next = later.outcome, later.link.left is link.right
            if isinstance(outcome, Holds):
                goes_back |= later.presumes == link.span
                goes_back |= source is not None and outcome.source is source
                goes_on |= is_next and later.ruling.start is None
                goes_on |= bool(outcome.source and outcome.source.span == link.span)
                goes_on |= any(fact.span == link.span for fact in outcome.facts)
        return {
            "later_row_goes_back": goes_back,
            "later_row_goes_on": goes_on and not goes_back,
        }

    def _of_other_copies(self, at: int, suspect: Suspect) -> dict[str, float]:
        link, repair = self.decisions[at].link, suspect.failure.repair
        side, mended = (
            (repair.edits[0][0], repair.edits[0][1].term()) if repair else (link.right, None)
        )
        is_known = mended is not None and mended.size >= SMALLEST_RECOGNISED
        own = sum(each.term == mended for each in (link.left, link.right))
        is_long = side.term is not None and side.term.size >= SMALLEST_RECOGNISED
        return {
            "mended_side_elsewhere": is_known and self._written[mended] > own,
            "written_side_elsewhere": is_long and self._written[side.term] > 1,
        }
