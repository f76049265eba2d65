"""What the words of a page propose of a row. They rank its readings, and decide nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from derive.text.source import Span


class Proposal(Enum):
    # The role of the row.
    DEFINITION = auto()  # let, define, denote
    IDENTITY = auto()  # for any, expanding, simplifies to
    CONSEQUENCE = auto()  # so, dividing by, an implication arrow
    CONSTRAINT = auto()  # suppose, solve, subject to
    SOLUTION = auto()  # said to solve an earlier equation
    EIGEN = auto()  # said to be an eigenvalue or eigenvector
    ROW_REDUCTION = auto()
    DENSITY = auto()  # said to be the density of a probability
    SYSTEM = auto()  # one of several constraints that hold together
    MENTION = auto()  # posed as a question, or called false
    # Its place in the argument.
    EXPLANATION = auto()  # "where", of the display before it
    QUALIFIER = auto()  # only qualifies another row: "for i = 1, ..., n"
    GENERAL = auto()  # for any matrix: about more than the example before it
    GOAL = auto()  # the conclusion of a theorem whose proof follows
    NEW_CASE = auto()  # now, instead, case 2
    STATIONARY = auto()  # differentiate, maximise
    # The sense of its sign.
    UP_TO_CONSTANT = auto()
    APPROXIMATION = auto()
    OTHER_ARITHMETIC = auto()  # modulo 2, in binary
    UNIT = auto()  # words after a number, which may scale it
    STRUCTURE = auto()  # its symbols are operators, or the members of a group
    # A hypothesis that we cannot state.
    CONDITION = auto()
    CITATION = auto()


class Strength(IntEnum):
    HINTED = 1
    STATED = 2


@dataclass(frozen=True)
class Evidence:
    """`subjects` are the names of the symbols that it is about, or none for the whole row."""

    span: Span
    proposal: Proposal
    strength: Strength = Strength.STATED
    subjects: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Testimony:
    """All the evidence on one row."""

    items: tuple[Evidence, ...] = ()

    def __iter__(self) -> Iterator[Evidence]:
        return iter(self.items)

    def __add__(self, more: Iterable[Evidence]) -> Testimony:
        return Testimony((*self.items, *more))

    def hints(self, *proposals: Proposal) -> bool:
        """Whether there is evidence of any strength for one of these."""
        for item in self.items:  # noqa: SIM110 (a generator takes three times as long)
            if item.proposal in proposals:
                return True
        return False

    def states(self, *proposals: Proposal) -> bool:
        return self.hints(*proposals) and any(
            item.proposal in proposals and item.strength is Strength.STATED for item in self.items
        )

    def only(self, *proposals: Proposal) -> Testimony:
        return Testimony(tuple(item for item in self.items if item.proposal in proposals))

    def without(self, *proposals: Proposal) -> Testimony:
        return Testimony(tuple(item for item in self.items if item.proposal not in proposals))


class Topic(Enum):
    """What a reader may have to guess."""

    CONSTANCY = auto()  # that a symbol does not change, or is not random
    KIND = auto()  # that it is a number
    SIGN = auto()
    ARITHMETIC = auto()
    BASE = auto()  # of a logarithm
    ANGLE = auto()  # its unit
    NORM = auto()
    MEAN = auto()


@dataclass(frozen=True)
class UnreadPhrase:
    """`words` that may bear on a guess about the symbol `name`, or with none about any."""

    topic: Topic
    span: Span
    words: str = ""
    name: str = ""
