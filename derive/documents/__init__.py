"""Turn a note in any supported format into prose and maths blocks that keep their positions."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from derive.documents import markdown, notebook, rst, tex, wiki
from derive.documents.loading import MAX_NOTE_SIZE, MAX_NOTEBOOK_SIZE, check_size, load
from derive.documents.model import Closing, Document, DocumentError
from derive.documents.reading import Reading, source_of
from derive.source import Source, Span

__all__ = ["FORMATS", "SUFFIXES", "Document", "DocumentError", "read", "read_text"]

_READERS: dict[str, Callable[[Source, Reading], None]] = {
    "markdown": markdown.read,
    "latex": tex.read,
    "notebook": notebook.read,
    "dokuwiki": wiki.read_dokuwiki,
    "mediawiki": wiki.read_mediawiki,
    "rst": rst.read,
    "text": wiki.read_plain,
}
FORMATS = tuple(_READERS)
SUFFIXES = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".tex", ".ltx", ".latex", ".rnw"], "latex"),
    ".ipynb": "notebook",
    **dict.fromkeys([".dokuwiki", ".doku"], "dokuwiki"),
    **dict.fromkeys([".wiki", ".mediawiki", ".mw"], "mediawiki"),
    **dict.fromkeys([".rst", ".rest"], "rst"),
    **dict.fromkeys([".txt", ".text"], "text"),
}


def read(path: Path, root: Path, text: str | None = None) -> Document:
    """Read a file in the format that its suffix names. It may include files under `root` only.

    `text` stands in for the file's content, as when an editor has not saved it yet.
    """
    format = SUFFIXES.get(path.suffix.lower(), "text")
    if text is None:
        text = load(path, _size_limit(format)).text
    check_size(len(text), _size_limit(format))
    return _read(text, format, str(path), Reading(root, path))


def read_text(text: str, format: str = "markdown", path: str = "<text>") -> Document:
    """Read text that has no file, and so can include none."""
    if format not in _READERS:
        raise DocumentError(f"unknown format {format!r}; the formats are {', '.join(FORMATS)}")
    check_size(len(text), _size_limit(format))
    return _read(text, format, path, Reading())


def _size_limit(format: str) -> int:
    return MAX_NOTEBOOK_SIZE if format == "notebook" else MAX_NOTE_SIZE


def _read(text: str, format: str, path: str, reading: Reading) -> Document:
    source = source_of(path, text)
    _READERS[format](source, reading)
    end = Span(source, len(source.text), len(source.text))
    reading.blocks += [Closing(end) for scope in reading.scopes if scope.kind]
    return Document(path, tuple(reading.blocks), tuple(reading.included), tuple(reading.parts))
