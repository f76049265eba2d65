"""Carrying edits of a note's text back to the bytes of its file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from derive.text.documents import notebook
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, Loaded, load
from derive.text.documents.model import DocumentError
from derive.text.source import Replacement, Source

_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?')
_JSON_CHARACTER = re.compile(r"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.S)
# One character of a source, and where it starts and ends in the file's text.
_Place = tuple[str, int, int]


def edited(path: Path, edits: Sequence[Replacement]) -> tuple[bytes, bytes]:
    """The file's bytes before and after some edits, which must not overlap."""
    loaded = load(path, MAX_NOTEBOOK_SIZE)
    text = loaded.text
    by_source: dict[Source, list[Replacement]] = {}
    for edit in edits:
        by_source.setdefault(edit.span.source, []).append(edit)
    cells = _cells_by_position(text) if any(source.cell for source in by_source) else []
    newline = next(iter(re.findall(r"\r\n?|\n", text[:10_000])), "\n")
    changes = []
    for source, own in by_source.items():
        places = _cell_places(text, cells, source.cell) if source.cell else _file_places(text)
        for edit, (first, last) in zip(own, _extents(source, own, places), strict=True):
            new = json.dumps(edit.text)[1:-1] if cells else edit.text.replace("\n", newline)
            changes.append((first, last, new))
    pieces, position = [], 0
    for first, last, new in sorted(changes):
        pieces += [text[position:first], new]
        position = last
    return loaded.data, _encoded("".join(pieces) + text[position:], loaded)


def _extents(
    source: Source, edits: Sequence[Replacement], places: Iterable[_Place]
) -> list[tuple[int, int]]:
    """Where each edit falls in the file's text."""
    wanted = {offset for edit in edits for offset in (edit.span.start, edit.span.end)}
    starts, ends = {}, {}
    for offset, (expected, place) in enumerate(zip_longest(source.text, places)):
        if place is None or place[0] != expected:
            raise DocumentError("its text is not laid out as it was when it was checked")
        if offset in wanted:
            starts[offset] = place[1]
        if offset + 1 in wanted:
            starts[offset + 1] = ends[offset + 1] = place[2]
    return [
        (starts[span.start], ends[span.end] if span.text else starts[span.start])
        for span in (edit.span for edit in edits)
    ]


def _file_places(text: str) -> Iterator[_Place]:
    for match in re.finditer(r"\r\n|(?s:.)", text):
        yield "\n" if match[0][0] == "\r" else match[0], *match.span()


def _cells_by_position(text: str) -> list[Any]:
    """The notebook's cells, with each string replaced by its position in `text`."""
    return notebook.cells_of(
        _JSON_STRING.sub(lambda string: string[0] if string[2] else f'"{string.start()}"', text)
    )


def _cell_places(text: str, cells: list[Any], number: int) -> Iterator[_Place]:
    lines = notebook.lines_of(cells[number - 1]) if number <= len(cells) else None
    strings = (_JSON_STRING.match(text, int(line)) for line in lines or [] if line)
    for string in filter(None, strings):
        for match in _JSON_CHARACTER.finditer(text, *string.span(1)):
            yield re.sub(r"\r\n?", "\n", json.loads(f'"{match[0]}"')), *match.span()


def _encoded(text: str, original: Loaded) -> bytes:
    """In the file's own encoding and byte order, after any byte-order mark that it had."""
    wide = original.encoding in ("utf_16", "utf_32")
    order = ("_le" if original.data.startswith(b"\xff") else "_be") if wide else ""
    codec = original.encoding.replace("ascii", "utf_8") + order
    mark = original.data.removesuffix(original.text.encode(codec))
    try:
        return mark + text.encode(codec)
    except UnicodeEncodeError as error:
        raise DocumentError(f"the correction cannot be written in {codec}") from error
