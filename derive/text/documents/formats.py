"""The formats, and reading one note in its own."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from derive.text.documents import converted, markdown, notebook, pages, rst, tex, wiki
from derive.text.documents.builder import DocumentBuilder, source_of
from derive.text.documents.loading import MAX_NOTE_SIZE, MAX_NOTEBOOK_SIZE, check_size, load
from derive.text.documents.model import Closing, Document, DocumentError
from derive.text.source import Source, Span


def _read_typst(source: Source, reading: DocumentBuilder) -> None:
    from derive.text.documents.typst.reader import read  # most runs never need it

    read(source, reading)


_READERS: dict[str, Callable[[Source, DocumentBuilder], None]] = {
    "markdown": markdown.read,
    "latex": tex.read,
    "notebook": notebook.read,
    "dokuwiki": wiki.read_dokuwiki,
    "mediawiki": wiki.read_mediawiki,
    "rst": rst.read,
    "text": wiki.read_plain,
    "html": pages.read_html,
    "typst": _read_typst,
    "word": pages.read_word,
}
FORMATS = tuple(name for name in _READERS if name != "word")  # those that are text
SUFFIXES = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".tex", ".ltx", ".latex", ".rnw"], "latex"),
    ".ipynb": "notebook",
    **dict.fromkeys([".dokuwiki", ".doku"], "dokuwiki"),
    **dict.fromkeys([".wiki", ".mediawiki", ".mw"], "mediawiki"),
    **dict.fromkeys([".rst", ".rest"], "rst"),
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".typ": "typst",
    ".docx": "word",
}
# Maths is in these, but not as it was written.
UNREAD = {
    ".pdf": "a PDF",
    ".doc": "an old Word file",
    ".odt": "an OpenDocument file",
    ".pptx": "a PowerPoint file",
}
CONVERTED = frozenset({"html", "typst", "word"})


def format_of(path: Path) -> str:
    return SUFFIXES.get(path.suffix.lower(), "text")


def text_of(path: Path) -> str:
    if kind := UNREAD.get(path.suffix.lower()):
        sources = "LaTeX, Markdown, Typst or .docx"
        raise DocumentError(f"it is {kind}, which is not read; check its source, in {sources}")
    if format_of(path) == "word":
        return converted.from_word(path)
    return load(path, _size_limit(format_of(path))).text


def _size_limit(format: str) -> int:
    return MAX_NOTEBOOK_SIZE if format == "notebook" else MAX_NOTE_SIZE


def read_as(format: str, text: str, path: str, reading: DocumentBuilder) -> Document:
    check_size(len(text), _size_limit(format))
    source = source_of(path, text)
    _READERS[format](source, reading)
    end = Span(source, len(source.text), len(source.text))
    reading.blocks += [Closing(end) for scope in reading.scopes if scope.kind]
    parts = tuple(dict.fromkeys(str(part.path) for part in reading.parts))
    return Document(path, tuple(reading.blocks), tuple(reading.included), parts, format=format)
