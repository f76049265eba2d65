"""The ways to take a row, and what speaks for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from derive.reading.facts.rows import StatedRow
from derive.reading.model import Side


class Role(StrEnum):
    """Each owes something: see `checks.obligations`. The values name kinds of evidence."""

    CHAIN = "chain"  # a later side of a chain, which equals the one before
    IDENTITY = "identity"
    RESTATEMENT = "restatement"  # a second formula for a name
    OUTRIGHT = "outright"  # true with no help from the page
    EXPANSION = "expansion"  # equal but for a remainder of a stated order
    CONSEQUENCE = "consequence"
    SOLUTIONS = "solutions"  # all the solutions of its source, and no others
    SOLUTION = "solution"  # of a differential equation
    ROOT = "root"  # one of several answers
    ANSWER = "answer"  # the value of one unknown of a system
    EIGEN = "eigen"
    DENSITY = "density"
    INVERSE = "inverse"  # of a function
    LAW = "law"  # of a combination of normal variables
    SUMMARY = "summary"  # the mean, variance or mode of a stated distribution
    REDUCTION = "reduction"  # by row operations
    BOUND = "bound"
    ORDER = "order"  # an inequality that follows from another
    SHAPES = "shapes"
    QUOTATION = "quotation"
    GOAL = "goal"
    DEFINITION = "definition"
    CONSTRAINT = "constraint"
    SOLVED = "solved"  # a constraint that the next row rearranges


class Cue(StrEnum):
    """A reason to take a row in one role. `judging/features.toml` describes those for a step."""

    # For a step.
    WORKS_OUT = auto()
    CLAIMED = auto()
    AS_A_LAW = auto()
    SAME_LETTERS = auto()
    REWORKS = auto()
    IN_A_RUN = auto()
    CONCLUDED = auto()
    NAMED = auto()
    # For a definition or a constraint.
    DEFINED = auto()
    SUPPOSED = auto()
    STATIONARY = auto()
    DIFFERENTIAL_EQUATION = auto()
    UPDATE = auto()
    SOLVED_NEXT = auto()
    RANGE = auto()
    TIES_NAMES = auto()
    SEEKS_ROOTS = auto()


def cues(found: Mapping[Cue, object]) -> frozenset[Cue]:
    return frozenset(cue for cue, is_there in found.items() if is_there)


@dataclass(frozen=True)
class Reading:
    """`source` is the row that it comes from, and `start` a side to compare in place of the left.

    One that is not `presented` fits the row's form, though nothing on the page suggests it.
    `announced` says that failing to decide it is worth saying. `editable` are the sides that may
    hold the slip, likeliest first. `problem` is what it answers.
    """

    role: Role
    cues: frozenset[Cue] = frozenset()
    source: StatedRow | None = None
    start: Side | None = None
    editable: tuple[int, ...] = (1,)
    presented: bool = True
    announced: bool = True
    problem: Sequence[StatedRow] = ()
