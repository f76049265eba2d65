"""What deciding a claim gives, when it is not a theorem."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from derive.maths.algebra.terms import Term


@dataclass(frozen=True)
class Tested:
    """The goal held at this many points that meet the hypotheses, and failed at none.

    With `exhaustive`, the claim has no unknowns, so its one point is all there is.
    """

    __test__ = False  # pytest would take it for a test

    points: int
    conditions: tuple[str, ...] = ()
    exhaustive: bool = False


@dataclass(frozen=True)
class Refuted:
    """A point that meets the hypotheses, and at which `goal`, the claim's or a part of it, fails.

    `sides` are what its two sides come to, or `reason` says what is amiss. `admits` tells cheaply
    whether another goal holds at the same point, which is how repairs are sifted.
    """

    goal: Term
    values: Mapping[Term, str]
    sides: tuple[str, ...] = ()
    reason: str = ""
    conditions: tuple[str, ...] = ()
    admits: Callable[[Term], bool] = field(default=lambda goal: True, compare=False, repr=False)


class Obstacle(Enum):
    UNSATISFIED = auto()  # no point was found at which the hypotheses all hold
    UNDEFINED = auto()  # the goal has no value where they do
    UNSUPPORTED = auto()  # something in it cannot be evaluated
    UNSTATED = auto()  # it turns on something that the claim does not say
    UNPROVED = auto()  # it held where it was tried, but sampling cannot confirm its kind
    OVER_BUDGET = auto()


@dataclass(frozen=True)
class Open:
    reason: Obstacle
    message: str
