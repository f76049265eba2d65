"""Follow the headings, environments and labels of a page, to know the scope of each sentence."""

from __future__ import annotations

from derive.reading.prose import lexicon
from derive.reading.scopes import SEQUELS, WORKED, Scope

DEEPEST = 50


class Outline:
    """A scope that markup opens lasts until it is closed, and any other until its like comes."""

    def __init__(self) -> None:
        self.current = Scope()
        # For each open piece of markup: its scope, and the one to go back to.
        self._marked: list[tuple[Scope, Scope]] = []
        self._closed: Scope | None = None

    def open(self, kind: str, position: int) -> None:
        outer, before = self.current, self._closed
        goes_on = kind in SEQUELS and before and before.kind not in SEQUELS
        self._enter(kind, before if goes_on and before else outer, position)
        self._marked.append((self.current, outer))

    def close(self) -> None:
        if self._marked:
            self._closed, self.current = self._marked.pop()

    def heading(self, words: str, level: int, position: int) -> None:
        named = lexicon.OPENS_EXAMPLE.match(words)
        kind = named["kind"] if named else "section"
        parent = self.current
        while kind not in SEQUELS and self._can_leave(parent) and not 0 < parent.level < level:
            parent = parent.parent or parent
        self._enter(kind, parent, position, level)

    def sentence(self, words: str, position: int) -> None:
        """Prose opens scopes too: "Example 3.", "(b)"."""
        named = lexicon.OPENS_EXAMPLE.match(words)
        if named and named["kind"] not in SEQUELS:
            # An environment's own name opens nothing more.
            if self.current.kind not in WORKED or self._can_leave(self.current):
                self._beside(named["kind"], WORKED | {"item"}, position)
        elif lexicon.OPENS_ITEM.match(words):
            self._beside("item", frozenset({"item"}), position)

    def reach(self, position: int) -> None:
        for scope in self.current.lineage:
            scope.last = position

    def _beside(self, kind: str, siblings: frozenset[str], position: int) -> None:
        parent = self.current
        while parent.kind in siblings and not parent.level and self._can_leave(parent):
            parent = parent.parent or parent
        self._enter(kind, parent, position)

    def _can_leave(self, scope: Scope) -> bool:
        return scope.parent is not None and not (self._marked and scope is self._marked[-1][0])

    def _enter(self, kind: str, parent: Scope, position: int, level: int = 0) -> None:
        self.current = Scope(kind, parent.lineage[-DEEPEST:][0], level, position, position - 1)
        self._closed = None
