"""A link with its outcome, and the slip that it carries."""

from __future__ import annotations

from dataclasses import dataclass

from derive.algebra.terms import Term
from derive.claims import Link
from derive.decide.outcome import Outcome
from derive.results import Step
from derive.source import Span


@dataclass(frozen=True)
class Decision:
    """`inherits` is a wrong row behind the link.

    `quoted` is the verdict of a known result on it, and `mended` the right side that this asks for.
    """

    link: Link
    outcome: Outcome
    inherits: Span | None = None
    quoted: Step | None = None
    mended: Term | None = None

    @property
    def taint(self) -> Span | None:
        """The slip that whatever follows from this link carries."""
        return self.link.span if self.outcome.is_wrong else self.inherits


def inherited(outcome: Outcome) -> Span | None:
    """A slip behind the facts or the row that a step holds by."""
    slips = [fact.inherits for fact in outcome.facts]
    slips += [outcome.source.inherits] if outcome.source else []
    return next(filter(None, slips), None) if outcome.holds else None
