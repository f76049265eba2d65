"""Keep a failure of ours in a pass over the whole page to the block that causes it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from derive.text.backstop import limited
from derive.text.documents.model import Block, Directive, Document, Heading, Maths, Prose, Skipped
from derive.text.latex.errors import failure

MOST_FAILURES = 8
BLOCKS_PER_ROW = 2_000  # a pass over so many has the time and memory of one more row

_Read = TypeVar("_Read")


def read_around_failures(read: Callable[[Document], _Read], document: Document) -> _Read:
    """Each block that makes `read` fail is found by bisection, and reported as skipped."""
    for _ in range(MOST_FAILURES):
        try:
            return _limited(read, document)
        except Exception as error:
            blocks = list(document.blocks)
            at = bisect_left(range(len(blocks)), True, key=partial(_fails, read, document))
            if at == len(blocks) or not _is_content(blocks[at]):
                raise
            span = blocks[at].span
            blocks[at] = Skipped(failure(error, span.start, span.end).message, span)
            document = replace(document, blocks=tuple(blocks))
    return _limited(read, document)


def _limited(read: Callable[[Document], _Read], document: Document) -> _Read:
    return limited(partial(read, document), rows=1 + len(document.blocks) / BLOCKS_PER_ROW)


def _is_content(block: Block) -> bool:
    return isinstance(block, Maths | Prose | Heading | Directive)


def _fails(read: Callable[[Document], object], document: Document, last: int) -> bool:
    blocks = (b for at, b in enumerate(document.blocks) if at <= last or not _is_content(b))
    try:
        _limited(read, replace(document, blocks=tuple(blocks)))
    except Exception:
        return True
    return False
