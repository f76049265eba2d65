"""Warnings about how a formula is typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.reading.notation.runs import Expression
from derive.reading.notation.spelling import letter_of
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code, Notice
from derive.text.source import Replacement, Span

# What may count a derivative or an iterate, as in f^(n+1), rather than be an exponent.
_COUNTER = re.compile(r"(\d*(\\?[a-zA-Z]+)|\d+)([-+,](\d*\\?[a-zA-Z]+|\d+))*")
_INDICES = ("i", "j", "k", "m", "n")
# After one of these, a root or denominator may reach further than its bracket.
_GOES_ON = ("^", "_", "!", "'", "(", r"\left")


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
    """It has `edits` only if the brackets can mean one thing. Otherwise it has a suggestion."""
    source = side.span.source
    before, opener = bracket.tokens[bracket.first - 1], bracket.tokens[bracket.first]
    closer = bracket.tokens[bracket.last - 1]
    command = {NodeKind.FRACTION: r"\frac", NodeKind.ROOT: r"\sqrt"}.get(owner.kind, before.raw)
    may_stay = owner.kind is NodeKind.SCRIPT and _may_be_notation(before.text, owner, bracket)
    stays = may_stay and not bracket.children[0].children
    texts = ("{" + opener.raw, closer.raw + "}") if stays else ("{", "}")
    edits = tuple(
        Replacement(Span(source, token.start, token.end), text)
        for token, text in zip((opener, closer), texts, strict=True)
    )
    message = (
        f"`{command}(…)` typesets wrongly: only the `(` is its argument. Write `{command}{{…}}`"
    ) + f", or `{command}{{(…)}}` if the brackets are part of the name" * may_stay
    notice = Notice(
        Span(source, min(before.start, opener.start), max(before.end, closer.end)),
        Code.ROUND_BRACKETS,
        message,
    )
    if closer.text != ")" or any(token.from_macro for token in (before, opener, closer)):
        return notice
    # x^{(2)} is still x squared, if that was meant. No such spelling serves both x_n and x_{(n)}.
    certain = not (may_stay or _goes_on(owner, bracket)) or (stays and before.text == "^")
    return replace(notice, edits=edits) if certain else replace(notice, suggestion=edits)


def _may_be_notation(script: str, owner: Node, bracket: Node) -> bool:
    """As in the order statistic `x_(n)`, the derivative `f^(n+1)` or the basis vector `e^(i)`."""
    base = owner.children[0]
    inside = "".join(token.text for token in bracket.tokens[bracket.first + 1 : bracket.last - 1])
    if script == "_":
        return True
    if base.kind is NodeKind.NUMBER:
        return False
    return inside in _INDICES if letter_of(base) == "e" else bool(_COUNTER.fullmatch(inside))


def _goes_on(owner: Node, bracket: Node) -> bool:
    """`\\sqrt(x)^2` may be the root of a square, and `\\sqrt(a)(b)` that of a product."""
    if owner.kind is NodeKind.SCRIPT or bracket.last != owner.last:
        return False
    return any(token.text in _GOES_ON for token in bracket.tokens[bracket.last : bracket.last + 1])
