"""The parts of a page as a tree: sections, examples, exercises, items."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

# What one of these sets up is its own, and says nothing of the page round it.
WORKED = frozenset({"example", "exercise", "problem", "question", "solution", "answer"})
ITEMS = frozenset({"item", "cell"})
# The bounds that one of these supposes are its hypotheses, and end with it.
STATEMENTS = frozenset(
    {"theorem", "lemma", "proposition", "corollary", "claim", "definition", "remark", "proof"}
)
# These go on with the part before them.
SEQUELS = frozenset({"solution", "answer", "proof"})


@dataclass(eq=False)
class Scope:
    """`first` and `last` are the positions of the chains in it, and `level` that of a heading."""

    kind: str = "page"
    parent: Scope | None = None
    level: int = 0
    first: int = 0
    last: int = -1

    @cached_property
    def lineage(self) -> tuple[Scope, ...]:
        """Itself, and then each scope round it."""
        return (self, *self.parent.lineage) if self.parent else (self,)

    def left_for(self, other: Scope) -> list[Scope]:
        """The scopes that end on the way from this one to another, innermost first."""
        return [scope for scope in self.lineage if scope not in other.lineage]

    @property
    def is_self_contained(self) -> bool:
        """An item with one formula may be a given in a list. One with more does its own work."""
        return self.kind in WORKED or (self.kind in ITEMS and self.last > self.first)
