"""The ways to take a row, and how much speaks for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum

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
    REDUCTION = "reduction"  # by row operations
    LETTER = "letter"  # a side of a chain, but for one stray letter
    BOUND = "bound"
    ORDER = "order"  # an inequality that follows from another
    SHAPES = "shapes"
    QUOTATION = "quotation"
    GOAL = "goal"
    DEFINITION = "definition"
    CONSTRAINT = "constraint"
    SOLVED = "solved"  # a constraint that the next row rearranges
    CARRIED = "carried"  # it goes on from a side that is wrong already


class Rank(IntEnum):
    REMOTE = 0  # it counts only if it holds
    POSSIBLE = 1
    LIKELY = 2
    STATED = 3
    CERTAIN = 4
    SHOWN = 6  # checked, or said in so many words: no repair outweighs it


@dataclass(frozen=True)
class Reading:
    """`source` is the row that it comes from, and `start` a side to compare in place of the left.

    `editable` are the sides that may hold the slip, likeliest first. `announced` says that the
    page presents the row in this role, so that failing to decide it is worth saying. `problem` is
    what it answers.
    """

    role: Role
    rank: Rank
    source: StatedRow | None = None
    start: Side | None = None
    editable: tuple[int, ...] = (1,)
    announced: bool = True
    problem: Sequence[StatedRow] = ()
