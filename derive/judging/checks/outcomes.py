"""What comes of testing one reading of a step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum, auto

from derive.maths.algebra.terms import Term
from derive.maths.decide import results
from derive.maths.decide.results import Confirmed, Theorem
from derive.maths.decide.rows.counterexamples import Counterexample
from derive.maths.numeric.point import Point
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import StatedRow
from derive.reading.repair.repair import Repair
from derive.text.results import Code
from derive.text.source import Span


@dataclass(frozen=True)
class Outcome:
    """`facts` are the equations that it uses, and `source` the row that it was compared with."""

    code: Code
    message: str
    facts: tuple[Fact, ...] = ()
    _: KW_ONLY
    source: StatedRow | None = None
    conditions: tuple[str, ...] = ()
    fault: Span | None = None

    @property
    def is_always_true(self) -> bool:
        """An identity that needs nothing from the page, and so tells nothing about it."""
        return self.code is Code.IDENTITY and not self.facts


@dataclass(frozen=True)
class Holds(Outcome):
    """`result` is the engine's on what the reading claims."""

    _: KW_ONLY
    result: Confirmed
    warning: str | None = None
    needs: tuple[Term, ...] = ()  # relations that it rests on, beyond those of its result
    start: Term | None = None  # an earlier side that it has in place of the row's left

    @property
    def theorem(self) -> Theorem | None:
        return self.result if isinstance(self.result, Theorem) else None


@dataclass(frozen=True)
class Open(Outcome):
    """Neither confirmed nor refuted."""


class Gap(StrEnum):
    """Where a fact that we do not have could come in. `features.toml` says what each one means."""

    CITES_ELSEWHERE = auto()
    BRINGS_IN = auto()
    DROPS = auto()
    UNREAD_STATEMENT = auto()
    UNUSED_EQUATION = auto()
    UNCHECKED_FACT = auto()
    RELATED_LETTERS = auto()
    INDIRECT_FACT = auto()
    UNKNOWN_FUNCTION = auto()
    WEIGHTS = auto()
    HOLDS_SOMEWHERE = auto()
    ROUNDED_INPUTS = auto()


@dataclass(frozen=True)
class Refuted(Outcome):
    """`result` is the engine's refutation of the reading or, where no values can tell, its
    confirmation of the row as mended. Only a clash of shapes has none, as it makes no claim.

    `fix` is the whole corrected row, where no small repair gives it.
    `allows_constant` says that it fails even up to a constant. `sides` are what differs at `point`,
    once the facts are put in. `missing` says what the row would need if it is right. `elaborate`
    adds what is dear to find and only a report needs, such as a small counterexample.
    """

    counterexample: Counterexample | None = None
    repair: Repair | None = None
    fix: str | None = None
    allows_constant: bool = False
    _: KW_ONLY
    result: results.Refuted | Confirmed | None
    gaps: frozenset[Gap] = frozenset()
    sides: tuple[Term, Term] | None = None
    point: Point | None = None
    missing: Open | None = None
    elaborate: Callable[[Refuted], Refuted] = lambda failure: failure

    def __post_init__(self) -> None:
        if self.result is None and self.code is not Code.SHAPE_CLASH:
            raise TypeError("only the engine refutes a claim")

    @property
    def reason(self) -> str:
        return f"{self.message}: {self.repair.description}" if self.repair else self.message

    @property
    def is_arithmetic(self) -> bool:
        """Whether it fails with no symbol left to choose."""
        if self.sides:
            return not any(side.symbols for side in self.sides)
        return self.counterexample is not None and not self.counterexample.values


@dataclass(frozen=True)
class Met(Outcome):
    """A definition or constraint that owes nothing more."""
