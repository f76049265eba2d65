"""What the reader of each construct may ask of the drafter that called it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from derive.maths.algebra.terms import Term
from derive.reading.notation.quantities import Unit
from derive.reading.notation.usage import Usage
from derive.text.latex.errors import Nesting, Unreadable
from derive.text.latex.tree import Node
from derive.text.results import Code


class Drafter(ABC):
    """`open` collects the choices that the page left open, each with a description of the reading
    not taken. The one that is `flipped` is made the other way. With a list of `units`, it keeps
    them in its drafts and adds each to the list.
    """

    def __init__(self, usage: Usage, flipped: Hashable = None) -> None:
        self.usage = usage
        self.flipped = flipped
        self.open: dict[Hashable, str] = {}
        self.known: dict[Node, Term] = {}
        self.units: list[Unit] | None = None
        self._shared: dict[Term, Term] = {}
        self._occurrences: dict[Node, int] = {}
        self._at: Node | None = None
        self.nesting = Nesting(self._too_deep)

    def _too_deep(self, message: str) -> Unreadable:
        assert self._at is not None
        return self._at.unreadable(message, Code.OVER_LIMIT)

    def branch(self, flipped: Hashable = None) -> Drafter:
        """A drafter whose work leaves this one as it is."""
        other = type(self)(self.usage, flipped)
        other._occurrences = self._occurrences
        return other

    def otherwise(self, choice: Hashable, description: str) -> bool:
        """Note an open choice, and say whether to take the less likely reading."""
        self.open[choice] = description
        return choice == self.flipped

    def occurrence(self, node: Node) -> int:
        return self._occurrences.setdefault(node, len(self._occurrences))

    @abstractmethod
    def term(self, node: Node) -> Term:
        """Raises `Unreadable`."""

    @abstractmethod
    def item(self, node: Node) -> Term:
        """A member of a list, which may be an ellipsis or the dot of `f(\\cdot)`."""

    @abstractmethod
    def product(self, items: Sequence[Node]) -> Term: ...

    @abstractmethod
    def raised(self, base: Term, uppers: Sequence[Node]) -> Term:
        """Apply superscripts and primes."""

    @abstractmethod
    def filled(self, number: Node, lower: Node) -> Term:
        """`1_n` or `0_{n \\times p}`."""
