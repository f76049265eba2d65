"""An earlier row that is too large to work with costs only the readings that start from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from derive.judging.checks.obligations import Case, Obligation, obligation
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra.budget import OverBudget
from derive.reading.candidates.roles import Reading
from derive.reading.facts.rows import StatedRow
from derive.text.results import Code

_Found = TypeVar("_Found")


def obligations(case: Case, readings: Iterable[Reading]) -> list[Obligation]:
    oversized: dict[StatedRow, Open] = {}
    return [
        _FromSource(case, reading, reading.source, oversized)
        if reading.source
        else obligation(case, reading)
        for reading in readings
    ]


class _FromSource(Obligation):
    """Past a limit the reading stands as an undecided rival, and the others start afresh."""

    def __init__(
        self, case: Case, reading: Reading, source: StatedRow, oversized: dict[StatedRow, Open]
    ) -> None:
        super().__init__(case, reading)
        self._owed, self._source, self._oversized = obligation(case, reading), source, oversized

    def settle(self) -> Outcome | None:
        return self._attempt(self._owed.settle)

    def test(self) -> Outcome | None:
        return self._attempt(self._owed.test)

    def glance(self) -> Outcome | None:
        return self._attempt(self._owed.glance)

    def examine(self) -> Outcome | None:
        return self._attempt(self._owed.examine) or self._oversized.get(self._source)

    def _attempt(self, round: Callable[[], _Found]) -> _Found | None:
        if self._source in self._oversized:
            return None
        self.setting.budget.spend(0)  # what other readings overspent is not this source's doing
        try:
            found = round()
            if not isinstance(found, Holds | Refuted):
                self.setting.budget.spend(0)  # a proof that runs out of work just gives up
            return found
        except OverBudget as limit:
            message = f"compared with line {self._source.span.line}, {limit}"
            self._oversized[self._source] = Open(Code.OVER_LIMIT, message)
            self.setting.budget.renew()
            return None
