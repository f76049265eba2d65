"""Join inline formulas that words interrupt: `$P($an ace$) = 1/13$`, "so $y$ is about $3.4$"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.reading.prose import lexicon
from derive.text.documents.model import Block, Maths, Prose
from derive.text.source import Span

MOST_PARTS = 40
_NUMBER = re.compile(r" *-?\d*\.?\d+ *")
_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|approx|sim|in|to)\b")
_WORDS = re.compile(r"\$(?:[^$\n.;]|\n(?!\s*\n)){1,200}\$")


def with_interruptions_joined(blocks: Sequence[Block]) -> Iterator[Block]:
    at = 0
    while at < len(blocks):
        stated = _stated_in_words(blocks[at - 1 : at + 3]) if at else None
        joined, count = stated or _joined(blocks[at : at + MOST_PARTS]) or (blocks[at], 1)
        yield joined
        at += count


def _stated_in_words(blocks: Sequence[Block]) -> tuple[Maths, int] | None:
    """A clause whose subject is a formula, and which gives its value as a number."""
    match blocks:
        case [Prose() as lead, Maths() as name, Prose() as verb, Maths() as value]:
            if name.display or value.display or name.span.source is not value.span.source:
                return None
        case _:
            return None
    if not (lexicon.OPENS_CLAUSE.search(lead.text.lower()) and _NUMBER.fullmatch(value.latex)):
        return None
    gap = value.span.start - name.span.end
    if not lexicon.IS_ABOUT.fullmatch(verb.text.strip()) or _RELATION.search(name.latex) or gap < 9:
        return None
    latex = name.latex + r" \approx".ljust(gap) + value.latex
    return Maths(latex, Span(name.span.source, name.span.start, value.span.end), display=False), 3


def _joined(blocks: Sequence[Block]) -> tuple[Maths, int] | None:
    """The formula that the first block opens, and how many blocks it takes."""
    first = blocks[0]
    if not isinstance(first, Maths) or first.display or not first.latex.rstrip().endswith("("):
        return None
    source, latex, end = first.span.source, first.latex, first.span.end
    depth = _depth(first.latex)
    for count, block in enumerate(blocks[1:], 2):
        if isinstance(block, Prose):
            continue
        if not isinstance(block, Maths) or block.display or block.span.source is not source:
            return None
        words = source.text[end : block.span.start]
        if not _WORDS.fullmatch(words):
            return None
        latex, end, depth = latex + words + block.latex, block.span.end, depth + _depth(block.latex)
        if depth <= 0:
            return Maths(latex, Span(source, first.span.start, end), display=False), count
    return None


def _depth(latex: str) -> int:
    return latex.count("(") - latex.count(")")
