"""A limit on the work spent on one step."""

from __future__ import annotations

import time

WORK_PER_STEP = 400_000
SECONDS_PER_STEP = 30.0


class OverBudget(Exception):
    """The message says which limit was passed."""


class Budget:
    """Counts units of work, each roughly one node visited or one pair of terms multiplied.

    Counting keeps verdicts the same on a slow machine. The clock is only a backstop.
    """

    def __init__(self, work: int = WORK_PER_STEP, seconds: float = SECONDS_PER_STEP) -> None:
        self.left = work
        self._work = work
        self._next_look = work
        self._deadline = time.monotonic() + seconds

    def spend(self, units: int = 1) -> None:
        self.left -= units
        if self.left < 0:
            raise OverBudget(f"it needs more than {self._work:,} units of work")
        if self.left < self._next_look:
            self._next_look = self.left - 1000
            if time.monotonic() > self._deadline:
                raise OverBudget("it ran out of time")
