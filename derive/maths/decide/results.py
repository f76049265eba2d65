"""What may be asked of the engine, and what it answers. Nothing outside it makes an answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from derive.maths.algebra.terms import Term
from derive.maths.kernel.inference import PARTS_OF_A_THEOREM, Theorem
from derive.maths.numeric.point import Point

__all__ = ["Confirmed", "Obstacle", "Open", "Refuted", "Result", "Seek", "Tested", "Theorem"]

POINTS_BEFORE_A_PROOF, FEWEST_POINTS = 3, 8


class Seek(Enum):
    """The narrower ones are far cheaper, where the caller knows which answer it can use."""

    VERDICT = auto()  # points first, then a proof, and failing that more points
    PROOF = auto()  # it refutes nothing, and does not notice hypotheses that contradict each other
    COUNTEREXAMPLE = auto()
    TEST = auto()  # after a proof has failed


@dataclass(frozen=True)
class Tested:
    """The goal held at this many points that meet the hypotheses, and failed at none.

    With `exhaustive`, the claim has no unknowns, so its one point is all there is. `assumed` is
    what its series and integrals must meet to converge.
    """

    __test__ = False  # pytest would take it for a test

    points: int
    conditions: tuple[str, ...] = ()
    exhaustive: bool = False
    assumed: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Refuted:
    """A point that meets the hypotheses, and at which `goal`, the claim's or a part of it, fails.

    `sides` are what its two sides come to, or `reason` says what is amiss. `admits` tells cheaply
    whether another goal holds at the same point, which is how repairs are sifted. Most refuted
    rows are never shown, so theirs has the `point` in place of its `values` and `sides`.
    """

    goal: Term
    values: Mapping[Term, str] = field(default_factory=dict)
    sides: tuple[str, ...] = ()
    reason: str = ""
    conditions: tuple[str, ...] = ()
    admits: Callable[[Term], bool] = field(default=lambda goal: True, compare=False, repr=False)
    point: Point | None = field(default=None, compare=False, repr=False)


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


Confirmed = Theorem | Tested
Result = Confirmed | Refuted | Open
PARTS_OF_A_CONFIRMATION = *PARTS_OF_A_THEOREM, Tested

NO_PROOF = Open(Obstacle.UNPROVED, "no proof was found")
NO_COUNTEREXAMPLE = Open(Obstacle.UNPROVED, "no counterexample was found")


def jointly(results: Sequence[Confirmed]) -> Confirmed:
    """A theorem is about one relation, so several give no more than a test."""
    if len(results) == 1:
        return results[0]
    tests = [each for each in results if isinstance(each, Tested)]
    conditions = dict.fromkeys(c for each in results for c in each.conditions)
    assumed = dict.fromkeys(need for each in results for need in each.assumed)
    points = min((each.points for each in tests), default=POINTS_BEFORE_A_PROOF)
    return Tested(points, tuple(conditions), assumed=tuple(assumed))
