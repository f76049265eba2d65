"""The formats, and reading one note in its own."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from derive.documents import markdown, notebook, rst, tex, wiki
from derive.documents.loading import MAX_NOTE_SIZE, MAX_NOTEBOOK_SIZE, check_size, load
from derive.documents.model import Closing, Document
from derive.documents.reading import Reading, source_of
from derive.source import Source, Span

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


def format_of(path: Path) -> str:
    return SUFFIXES.get(path.suffix.lower(), "text")


def text_of(path: Path) -> str:
    return load(path, _size_limit(format_of(path))).text


def _size_limit(format: str) -> int:
    return MAX_NOTEBOOK_SIZE if format == "notebook" else MAX_NOTE_SIZE


def read_as(format: str, text: str, path: str, reading: Reading) -> Document:
    check_size(len(text), _size_limit(format))
    source = source_of(path, text)
    _READERS[format](source, reading)
    end = Span(source, len(source.text), len(source.text))
    reading.blocks += [Closing(end) for scope in reading.scopes if scope.kind]
    parts = tuple(dict.fromkeys(str(part.path) for part in reading.parts))
    return Document(path, tuple(reading.blocks), tuple(reading.included), parts)
