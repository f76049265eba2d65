"""The equations that a note cites, and the passages of other chapters that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from derive.text.documents.model import (
    Block,
    Closing,
    Document,
    Heading,
    MacroDefinitions,
    Maths,
    Opening,
    Prose,
    Skipped,
)

MAX_PASSAGE = 120  # blocks before the equation
_REFERENCE = re.compile(r"\\(?:eq|auto|[cC])?ref\*?\s*+\{([^{}]++)\}|\\@ref\(([^()]++)\)")
_LABEL = re.compile(r"\\label\s*+\{([^{}]++)\}")


def labels_of(block: Block) -> set[str]:
    if not isinstance(block, Maths):
        return set()
    return {label.strip() for label in [block.label, *_LABEL.findall(block.latex)] if label}


def missing_labels(blocks: Sequence[Block]) -> set[str]:
    """The labels that the blocks cite, and that none of their equations has."""
    texts = [block.text for block in blocks if isinstance(block, Prose)]
    texts += [block.latex for block in blocks if isinstance(block, Maths)]
    lists = (found[1] or found[2] for text in texts for found in _REFERENCE.finditer(text))
    cited = {label.strip() for labels in lists for label in labels.split(",")}
    return cited.difference(*map(labels_of, blocks))


def passages(blocks: Sequence[Block], labels: set[str]) -> Iterator[Document]:
    """One for each run of text that leads up to equations with these labels."""
    extents: list[list[int]] = []
    start = 0
    for index, block in enumerate(blocks if labels else ()):
        if isinstance(block, Heading):
            start = index
        elif not labels.isdisjoint(labels_of(block)):
            first, last = max(start, index - MAX_PASSAGE), _paragraph_end(blocks, index)
            if extents and first < extents[-1][1]:
                extents[-1][1] = last
            else:
                extents.append([first, last, index])
    for first, last, index in extents:
        macros = [block for block in blocks[:first] if isinstance(block, MacroDefinitions)]
        yield Document(blocks[index].span.source.path, (*macros, *_balanced(blocks[first:last])))


def _paragraph_end(blocks: Sequence[Block], index: int) -> int:
    """What follows an equation may say what its symbols are."""
    for end, block in enumerate(blocks[index + 1 : index + MAX_PASSAGE], index + 1):
        if isinstance(block, Heading | Opening | Closing) or getattr(block, "display", False):
            return end
        if isinstance(block, Prose) and "\n\n" in block.text.lstrip():
            return end + 1
    return min(len(blocks), index + MAX_PASSAGE)


def _balanced(blocks: Iterable[Block]) -> list[Block]:
    kept: list[Block] = []
    depth = 0
    for block in blocks:
        if not isinstance(block, Skipped) and (depth or not isinstance(block, Closing)):
            kept.append(block)
            depth += isinstance(block, Opening) - isinstance(block, Closing)
    return kept + [Closing(kept[-1].span)] * depth
