"""Warnings about how a formula is typed."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.notation.runs import Expression
from derive.reading.notation.spelling import letter_of
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code, Notice
from derive.text.source import Replacement, Span


def round_brackets(side: Expression) -> Iterator[Notice]:
    """`\\sqrt(x)` and `e^(x)` are read as they were meant, but TeX takes only the `(`."""
    if side.tree is None or not any(token.text == "(" for token in side.tokens):
        return
    for node in side.tree.walk():
        for child in (
            node.children
            if node.kind in (NodeKind.ROOT, NodeKind.SCRIPT, NodeKind.FRACTION)
            else ()
        ):
            if child.kind is NodeKind.GROUP and not child.text and child.children[0].text == "(":
                yield _notice(side, node, child.children[0])


def _notice(side: Expression, owner: Node, bracket: Node) -> Notice:
    source = side.span.source
    opener, closer = bracket.tokens[bracket.first], bracket.tokens[bracket.last - 1]
    before = bracket.tokens[bracket.first - 1]
    inside = bracket.children[0]
    counter = before.text == "^" and letter_of(owner.children[0]) != "e" and not inside.children
    texts = ("{" + opener.raw, closer.raw + "}") if counter else ("{", "}")
    edits = tuple(
        Replacement(Span(source, token.start, token.end), text)
        for token, text in zip((opener, closer), texts, strict=True)
    )
    command = before.raw if owner.kind is not NodeKind.FRACTION else r"\frac"
    message = (
        f"`{command}(…)` typesets wrongly: only the `(` is its argument. Write `{command}{{…}}`"
    )
    span = Span(source, min(before.start, opener.start), max(before.end, closer.end))
    return Notice(span, Code.ROUND_BRACKETS, message, () if opener.from_macro else edits)
