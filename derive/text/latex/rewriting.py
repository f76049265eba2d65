"""Change nodes of a tree, and make the same change in the source that it was read from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derive.text.latex.tokens import render
from derive.text.latex.tree import Node, NodeKind

Piece = str | Node
Slicer = Callable[[int, int], str]


@dataclass(frozen=True)
class Rewrite:
    """`new` takes the place of `old`, and is written as the `pieces`: text, and old nodes."""

    old: Node
    new: Node
    pieces: tuple[Piece, ...]


class Rewriter:
    """`typed` gives the LaTeX between two offsets."""

    def __init__(self, root: Node, typed: Slicer) -> None:
        self.root = root
        self._typed = typed
        self.parents = {child: node for node in root.walk() for child in node.children}
        self._copies: dict[tuple[NodeKind, int, int], list[Node]] = defaultdict(list)
        self.has_macros = any(token.from_macro for token in root.tokens) or not self._is_typed(root)
        if self.has_macros:
            for node in root.walk():
                self._copies[node.kind, *node.extent].append(node)

    def _is_typed(self, node: Node) -> bool:
        """Whether the source at its position is this node, rather than part of a macro call."""
        start, end = node.extent
        neighbours = [
            *node.tokens[max(node.first - 1, 0) : node.first],
            *node.tokens[node.last :][:1],
        ]
        if any(start <= token.start < token.end <= end for token in neighbours):
            return False
        made = all(token.from_macro for token in node.tokens[node.first : node.last][:2])
        if made and any(t.from_macro and (t.start == start or t.end == end) for t in neighbours):
            return False
        depth = 0
        for character in self._typed(start, end).replace(r"\{", "").replace(r"\}", ""):
            depth += (character == "{") - (character == "}")
            if depth < 0:
                return False
        return depth == 0

    def in_source(self, change: Rewrite) -> Rewrite | None:
        """The same change, widened to the nearest node that was typed as it stands."""
        while True:
            old, parent = change.old, self.parents.get(change.old)
            unbraced = parent is not None and parent.kind is NodeKind.GROUP and not parent.text
            if unbraced and (change.new.children or len(change.new.text) > 1 or old.children):
                change = replace(change, pieces=("{", *change.pieces, "}"))
            if self._is_typed(old):
                return change
            if parent is None:
                return None
            before = render(old.tokens[parent.first : old.first])
            after = render(old.tokens[old.last : parent.last])
            children = tuple(change.new if child is old else child for child in parent.children)
            change = Rewrite(
                parent, replace(parent, children=children), (before, *change.pieces, after)
            )

    def text(self, change: Rewrite, source: Slicer) -> str:
        """What to put in place of `change.old`, spaced so that no command runs into a letter."""
        start, end = change.old.extent
        text = ""
        for piece in change.pieces:
            if isinstance(piece, Node):
                piece = source(*piece.extent) if self._is_typed(piece) else piece.latex
            text += " " * _run_together(text, piece) + piece
        if len(text) == 1 and text.isdigit():
            return text
        before = " " * _run_together(self._typed(max(start - 20, self.root.extent[0]), start), text)
        return before + text + " " * _run_together(text, self._typed(end, end + 1))

    def tree(self, changes: Sequence[Rewrite]) -> Node:
        """A macro that uses its argument twice has it changed in both places."""
        new: dict[Node, Node] = {}
        for change in changes:
            copies = (
                self._copies.get((change.old.kind, *change.old.extent), ()) if self._copies else ()
            )
            new.update(dict.fromkeys([change.old, *copies], change.new))
        above = set()
        for node in new:
            while (node := self.parents.get(node, self.root)) not in above:
                above.add(node)

        def rebuilt(node: Node) -> Node:
            if node in new or node not in above:
                return new.get(node, node)
            return replace(node, children=tuple(map(rebuilt, node.children)))

        return rebuilt(self.root)


def _run_together(before: str, after: str) -> bool:
    if not before or not after:
        return False
    command = before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
    named = command != before and command.endswith("\\") and after[0].isalpha()
    return named or (before[-1].isdigit() and after[0].isdigit())
