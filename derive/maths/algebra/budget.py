"""A limit on the work spent on one step."""

from __future__ import annotations

import time
from collections.abc import Hashable, Iterator
from typing import Any, TypeVar

WORK_PER_STEP = 400_000
SECONDS_PER_STEP = 30.0


class OverBudget(Exception):
    """The message says which limit was passed."""


class _AllowanceSpent(Exception):
    pass


_Item = TypeVar("_Item")


class Budget:
    """Counts units of work, each roughly one node visited or one pair of terms multiplied.

    Counting keeps verdicts the same on a slow machine. Processor time is only a backstop.
    """

    def __init__(self, work: int = WORK_PER_STEP, seconds: float = SECONDS_PER_STEP) -> None:
        self.left = work
        self.paid_for: dict[Hashable, Any] = {}  # results that later work on the step may reuse
        self._work = work
        self._next_look = work
        self._floor = 0
        self._deadline = time.thread_time() + seconds

    def renew(self) -> None:
        """Give back the work, but not the time."""
        self.left = self._next_look = self._work

    def affords(self, units: int) -> bool:
        return self.left - units >= self._floor

    def spend(self, units: int = 1) -> None:
        self.left -= units
        if self.left < self._floor:
            if self.left < 0:
                raise OverBudget(f"it needs more than {self._work:,} units of work")
            raise _AllowanceSpent
        if self.left < self._next_look:
            self._next_look = self.left - 1000
            if time.thread_time() > self._deadline:
                raise OverBudget("it ran out of time")

    def within(self, allowance: int, items: Iterator[_Item]) -> Iterator[_Item]:
        """The items of a search, until making them has cost `allowance`; then it just ends.

        Work that the caller does between items is not counted.
        """
        while True:
            outer, before = self._floor, self.left
            self._floor = max(outer, before - allowance)
            try:
                item = next(items)
            except StopIteration:
                return
            except _AllowanceSpent:
                if self.left < outer:
                    raise
                return
            finally:
                self._floor = outer
            allowance -= before - self.left
            yield item
