"""Why a row could not be added."""

from __future__ import annotations

from collections.abc import Mapping


class StepError(ValueError):
    """The operation does not apply, or its result could be neither proved nor refuted."""


class FalseStep(StepError):
    """The row does not follow. `counterexample` gives each symbol a value at which it fails."""

    def __init__(self, message: str, counterexample: Mapping[str, str]) -> None:
        super().__init__(message, counterexample)
        self.counterexample = counterexample

    def __str__(self) -> str:
        return str(self.args[0])
