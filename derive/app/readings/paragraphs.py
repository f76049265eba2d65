"""A note as paragraphs, each known by its text and not by its place.

Stored readings name these paragraphs, so where one ends is part of the file's format.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from derive.text.documents.model import Document
from derive.text.source import Source, Span

MOST_LINES = 60
# A display belongs with the words that lead up to it, and with a "where …" after it.
_CONTINUES = re.compile(r"[\sa-z&=+,.]|\$\$|\\\[|\\\]|```\{?math|\\(begin\{(al|eq|ga|mu|fl)|end\{)")
# An author who settles one row with a comment has not changed the others.
_ROW_COMMENT = re.compile(
    r"(<!--|%+|/\*|//|\.\.) *derive *: *(ignore|verify)\b.*?(-->|\*/|$)", re.I
)


@dataclass(frozen=True)
class NumberedLine:
    """`number` is the line's own, but in a notebook it runs on through the cells."""

    number: int
    line: int
    span: Span


@dataclass(frozen=True)
class Paragraph:
    """`key` is a hash of its words, and tells a repeated paragraph from the first."""

    key: str
    lines: tuple[NumberedLine, ...]

    @property
    def size(self) -> int:
        return sum(line.span.end - line.span.start for line in self.lines)


class NoteText:
    """One file's lines, but for blank ones. The anchor `KEY:N` names the Nth of a paragraph."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.paragraphs: list[Paragraph] = []
        self._before: dict[int | None, int] = {}
        seen: Counter[str] = Counter()
        before = 0
        for source in sorted(sources, key=lambda source: source.cell or 0):
            self._before[source.cell] = before
            for lines in _paragraphs_of(source, before):
                key = fingerprint(lines)
                seen[key] += 1
                repeat = f"-{seen[key]}" if seen[key] > 1 else ""
                self.paragraphs.append(Paragraph(key + repeat, tuple(lines)))
            before += source.text.count("\n") + 1
        self.keys = frozenset(paragraph.key for paragraph in self.paragraphs)
        self.by_anchor = {
            f"{paragraph.key}:{at}": line
            for paragraph in self.paragraphs
            for at, line in enumerate(paragraph.lines, 1)
        }
        self.anchors = {line.number: anchor for anchor, line in self.by_anchor.items()}
        self.lines = {line.number: line for line in self.by_anchor.values()}

    def numbers_of(self, span: Span) -> range:
        before = self._before.get(span.source.cell, 0)
        return range(before + span.line, before + span.end_line + 1)


def texts_of(document: Document) -> dict[str, NoteText]:
    """The note and each file that it includes, by path."""
    sources: dict[str, dict[int | None, Source]] = {}
    for block in document.blocks:
        source = block.span.source
        if source.path == document.path or source.path in document.parts:
            sources.setdefault(source.path, {}).setdefault(source.cell, source)
    return {path: NoteText(cells.values()) for path, cells in sources.items()}


def paragraph_of(anchor: str) -> str:
    return anchor.partition(":")[0]


def fingerprint(lines: Iterable[NumberedLine]) -> str:
    return short_hash("\n".join(_words(line.span.text) for line in lines))


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]


def _words(text: str) -> str:
    return " ".join(_ROW_COMMENT.sub("", text).split())


def _paragraphs_of(source: Source, before: int) -> Iterator[Sequence[NumberedLine]]:
    lines: list[NumberedLine] = []
    start, after_blank = 0, False
    for line, text in enumerate(source.text.split("\n"), 1):
        after_blank |= not text.strip()
        if _words(text):
            is_new = bool(lines) and after_blank and not _CONTINUES.match(text)
            if is_new or len(lines) == MOST_LINES:
                yield lines
                lines = []
            lines.append(NumberedLine(before + line, line, Span(source, start, start + len(text))))
            after_blank = False
        start += len(text) + 1
    if lines:
        yield lines
