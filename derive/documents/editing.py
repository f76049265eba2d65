"""Carrying edits of a note's text back to the bytes of its file."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from derive.documents import notebook
from derive.documents.loading import MAX_NOTEBOOK_SIZE, Loaded, load
from derive.documents.model import DocumentError
from derive.source import Replacement, Source

_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?')
_JSON_CHARACTER = re.compile(r"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.S)
# Where one character of a source stands in the file's text, and which character it is.
_Place = tuple[int, int, str]


def edited(path: Path, edits: Sequence[Replacement]) -> tuple[bytes, bytes]:
    """The file's bytes before and after some edits, which must not overlap."""
    loaded = load(path, MAX_NOTEBOOK_SIZE)
    text = loaded.text
    in_cells = any(edit.span.source.cell for edit in edits)
    places_of = _cell_places(text) if in_cells else lambda cell: _file_places(text)
    newline = next(iter(re.findall(r"\r\n?|\n", text[:10_000])), "\n")
    places: dict[Source, list[_Place]] = {}
    changes = []
    for edit in edits:
        source, start, end = edit.span.source, edit.span.start, edit.span.end
        if source not in places:
            places[source] = places_of(source.cell or 0)
            if not source.text or "".join(place[2] for place in places[source]) != source.text:
                raise DocumentError("its text is not laid out as it was when it was checked")
        own = places[source]
        first = own[start][0] if start < len(own) else own[-1][1]
        new = json.dumps(edit.text)[1:-1] if in_cells else edit.text.replace("\n", newline)
        changes.append((first, own[end - 1][1] if end > start else first, new))
    pieces, position = [], 0
    for first, last, new in sorted(changes):
        pieces += [text[position:first], new]
        position = last
    return loaded.data, _encoded("".join(pieces) + text[position:], loaded)


def _file_places(text: str) -> list[_Place]:
    return [
        (*m.span(), "\n" if m[0][0] == "\r" else m[0]) for m in re.finditer(r"\r\n|(?s:.)", text)
    ]


def _cell_places(text: str) -> Callable[[int], list[_Place]]:
    """Finds a cell's strings by parsing the notebook with each string replaced by its position."""
    cells = notebook.cells_of(_JSON_STRING.sub(lambda m: m[0] if m[2] else f'"{m.start()}"', text))

    def places(cell: int) -> list[_Place]:
        lines = notebook.lines_of(cells[cell - 1]) if cell <= len(cells) else None
        strings = [_JSON_STRING.match(text, int(line)) for line in lines or [] if line]
        return [
            (*m.span(), re.sub(r"\r\n?", "\n", json.loads(f'"{m[0]}"')))
            for string in filter(None, strings)
            for m in _JSON_CHARACTER.finditer(text, *string.span(1))
        ]

    return places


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
