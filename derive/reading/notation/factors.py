"""What the reader of an operator or a call may ask of the product that it stands in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from derive.maths.algebra.terms import Term
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.spelling import is_spaced, unscripted
from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind


class Factors(ABC):
    """The items of one product. Each reader takes a position and a limit, and returns a draft and
    the position after it.
    """

    def __init__(self, drafter: Drafter, items: Sequence[Node]) -> None:
        self.drafter = drafter
        self.items = items
        self.bases = [unscripted(item)[0] for item in self.items]

    def is_join(self, at: int) -> bool:
        return self.items[at].kind is NodeKind.MARK and self.items[at].text in vocabulary.JOINS

    def get(self, at: int, end: int) -> Node | None:
        return self.items[at] if at < end else None

    def plain_end(self, at: int, end: int) -> int:
        """Where a run of factors with no sign, thin space or operator among them ends."""
        while at < end and not (
            self.is_join(at) or self.is_prefix(at) or is_spaced(self.items[at])
        ):
            if self.bases[at].is_mark("|", r"\dots"):
                break
            at += 1
        return at

    @abstractmethod
    def is_prefix(self, at: int) -> bool:
        """Whether the item acts on what follows it."""

    @abstractmethod
    def factor(self, at: int, end: int) -> tuple[Term, int]: ...

    @abstractmethod
    def between(self, at: int, end: int) -> Term: ...

    @abstractmethod
    def bare_argument(self, at: int, end: int) -> tuple[Term, int]:
        """The argument of `\\ln 2\\pi` or `\\sin a \\cos a`, which has no brackets of its own."""
