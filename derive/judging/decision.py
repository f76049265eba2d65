"""A link with its ruling, and the slip that it carries."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.judging.verdict import Ruling, verdict_of
from derive.maths.algebra.terms import Term
from derive.reading.candidates.roles import Role
from derive.reading.facts.ledger import LedgerEntry
from derive.reading.model import Link
from derive.text.results import Code
from derive.text.source import Span


@dataclass(frozen=True)
class Decision:
    """`inherits` is a wrong row behind the link.

    `quoted` is the ruling of a known result on it, and `mended` the right side that this asks for.
    It holds only if the row that it `presumes` is a slip, or if the `doubted` one is none.
    """

    link: Link
    ruling: Ruling
    inherits: Span | None = None
    quoted: Ruling | None = None
    mended: Term | None = None
    presumes: Span | None = None
    doubted: Span | None = None

    @property
    def outcome(self) -> Outcome:
        return self.ruling.outcome

    @property
    def is_wrong(self) -> bool:
        return isinstance(self.outcome, Refuted)

    @property
    def taint(self) -> Span | None:
        """The slip that whatever follows from this link carries."""
        return self.link.span if self.is_wrong else self.inherits

    @cached_property
    def entry(self) -> LedgerEntry:
        outcome = self.outcome
        found = verdict_of(outcome, self.link), outcome.code, outcome.facts, outcome.is_always_true
        defines = outcome.code is Code.DEFINITION or self.ruling.role is Role.SOLUTION
        return LedgerEntry(self.link, *found, self.taint, self.mended, defines)


def inherited(outcome: Outcome) -> Span | None:
    """A slip behind the facts or the row that a step holds by."""
    slips = [fact.inherits for fact in outcome.facts]
    slips += [outcome.source.inherits] if outcome.source else []
    return next(filter(None, slips), None) if isinstance(outcome, Holds) else None
