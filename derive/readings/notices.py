"""Warnings about how a formula is typed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.latex.tree import Kind, Node
from derive.notation.runs import Expression, Run
from derive.notation.spelling import letter_of
from derive.notation.usage import Usage
from derive.repair.changes import index_places
from derive.results import Code, Notice
from derive.source import Replacement, Span


def round_brackets(side: Expression) -> Iterator[Notice]:
    """`\\sqrt(x)` and `e^(x)` are read as they were meant, but TeX takes only the `(`."""
    if side.tree is None or not any(token.text == "(" for token in side.tokens):
        return
    for node in side.tree.walk():
        for child in node.children if node.kind in (Kind.ROOT, Kind.SCRIPT, Kind.FRACTION) else ():
            if child.kind is Kind.GROUP and not child.text and child.children[0].text == "(":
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
    command = before.raw if owner.kind is not Kind.FRACTION else r"\frac"
    message = (
        f"`{command}(…)` typesets wrongly: only the `(` is its argument. Write `{command}{{…}}`"
    )
    span = Span(source, min(before.start, opener.start), max(before.end, closer.end))
    return Notice(span, Code.ROUND_BRACKETS, message, () if opener.from_macro else edits)


def stray_indices(run: Run, usage: Usage) -> Iterator[Notice]:
    """An index that occurs once in an equation whose symbols otherwise all have another."""
    if (
        not run.signs
        or any(sign.token.text != "=" for sign in run.signs)
        or not all(s.tree for s in run.sides)
    ):
        return
    letters = Counter(
        token.text for side in run.sides for token in side.tokens if token.text in usage.indices
    )
    if len(letters) != 2:
        return
    (usual, often), (stray, seldom) = letters.most_common()
    if (
        seldom > 1
        or often < 4
        or sum(t.text == stray for s in run.formula.statements for side in s.sides for t in side)
        > 1
    ):
        return
    places = [
        (side, *place) for side in run.sides if side.tree for place in index_places(side.tree)
    ]
    for side, stem, node in places:
        if node.text == stray and any(
            on == stem and other.text == usual for _, on, other in places
        ):
            message = (
                f"`{stem}_{stray}` has an index that occurs nowhere else here; is it `{usual}`?"
            )
            yield Notice(Span(side.span.source, *node.extent), Code.POSSIBLE_TYPO, message)
