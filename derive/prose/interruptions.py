"""Join inline formulas that words interrupt inside a bracket, as in `$P($an ace$) = 1/13$`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.documents.model import Block, Maths, Prose
from derive.source import Span

MOST_PARTS = 40
_WORDS = re.compile(r"\$(?:[^$\n.;]|\n(?!\s*\n)){1,200}\$")


def with_interruptions_joined(blocks: Sequence[Block]) -> Iterator[Block]:
    at = 0
    while at < len(blocks):
        joined, count = _joined(blocks[at : at + MOST_PARTS]) or (blocks[at], 1)
        yield joined
        at += count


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
