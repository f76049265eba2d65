"""The pieces that slips are made of: quoting a node, and changing one in place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.reading.model import EditKind
from derive.reading.notation.spelling import spell
from derive.reading.notation.usage import is_transpose
from derive.text.latex import vocabulary
from derive.text.latex.rewriting import Piece, Rewrite
from derive.text.latex.tokens import render
from derive.text.latex.tree import Node, NodeKind

_LONGEST_QUOTE = 48


@dataclass(frozen=True)
class Slip:
    """Slips with one `family` are the same mistake in like places."""

    kind: EditKind
    description: str
    changes: tuple[Rewrite, ...]
    family: str = ""


def quoted(node: Node) -> str:
    latex = render(node.tokens[node.first : min(node.last, node.first + _LONGEST_QUOTE + 1)])
    return f"`{latex}`" if len(latex) <= _LONGEST_QUOTE else f"`{latex[: _LONGEST_QUOTE - 2]} …`"


def slip_of(
    kind: EditKind, text: str, old: Node, new: Node, *pieces: Piece, family: str = ""
) -> Slip:
    return Slip(kind, text, (Rewrite(old, new, pieces),), family)


def shown(node: Node) -> Node:
    """The node without braces, or a font round several factors. A letter keeps its font."""
    while node.kind is NodeKind.GROUP and not (node.text in vocabulary.FONTS and spell(node)):
        node = node.children[0]
    return node


def index_places(root: Node) -> Iterator[tuple[str, Node]]:
    """Each letter or number that is a subscript, or one of several, with the name it is on."""
    for node in root.walk():
        if node.kind is NodeKind.SCRIPT and (spelled := spell(node.children[0])):
            lower = node.children[1].core
            for part in (
                lower.children if lower.kind in (NodeKind.PRODUCT, NodeKind.LIST) else (lower,)
            ):
                if part.kind in (NodeKind.LETTER, NodeKind.NUMBER) and not part.font:
                    yield spelled.stem, part


def lowered(node: Node, name: str) -> Slip:
    """Take the superscript off."""
    base, lower, upper = node.children
    new = replace(node, children=(base, lower, node.made(NodeKind.EMPTY))) if lower else base
    pieces = (base, "_", lower) if lower else (base,)
    written = upper.core.latex.replace(" ", "")
    if is_transpose(upper) or written == "-1":
        kind, verb = (
            (EditKind.INVERSE, "inverted")
            if written == "-1"
            else (EditKind.TRANSPOSE, "transposed")
        )
        text = f"{quoted(node)} should not be {verb}"
    else:
        plain = base.latex + (f"_{lower.latex}" if lower else "")
        kind = EditKind.EXPONENT
        text = f"{quoted(node)} should " + (
            f"be `{plain}`" if len(plain) < 30 else "have no exponent"
        )
    return slip_of(kind, text, node, new, *pieces, family=f"no {written} on {name}")


def reindexed(node: Node, index: str) -> Rewrite:
    return Rewrite(
        node, node.made(NodeKind.NUMBER if index.isdigit() else NodeKind.LETTER, index), (index,)
    )


def spaced(items: Sequence[Node]) -> list[Piece]:
    pieces: list[Piece] = []
    for item, following in zip(items, [*items[1:], None], strict=False):
        pieces += [item, r" \, " if following and following.tokens[following.first].spaced else " "]
    return pieces


def without(term: Node, at: int) -> Rewrite | None:
    """The product without one factor, and without a dot beside it."""
    items = list(term.children) if term.kind is NodeKind.PRODUCT else []
    start, end = at, at + 1
    if end < len(items) and items[end].is_mark(r"\cdot", r"\times"):
        end += 1
    elif start and end == len(items) and items[start - 1].is_mark(r"\cdot", r"\times", "/"):
        start -= 1
    kept = items[:start] + items[end:]
    if not kept or any(
        item.is_mark("/") for item in items[max(start - 1, 0) : end + 1] if item in kept
    ):
        return None
    new = replace(term, children=tuple(kept)) if kept[1:] else kept[0]
    return Rewrite(term, new, tuple(spaced(kept)[:-1]))
