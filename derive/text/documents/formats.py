"""The formats, and reading one note in its own."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from derive.text.documents import markdown, notebook, rst, tex, wiki
from derive.text.documents.builder import DocumentBuilder, source_of
from derive.text.documents.loading import MAX_NOTE_SIZE, MAX_NOTEBOOK_SIZE, check_size, load
from derive.text.documents.model import Closing, Document, DocumentError
from derive.text.documents.pasted import with_pasted_lines
from derive.text.source import Source, Span


def _loaded_on_use(module: str) -> Callable[[Source, DocumentBuilder], None]:
    """These readers are large, and most runs need none of them."""
    return lambda source, reading: import_module(f"{__package__}.{module}").read(source, reading)


_READERS: dict[str, Callable[[Source, DocumentBuilder], None]] = {
    "markdown": markdown.read,
    "latex": tex.read,
    "notebook": notebook.read,
    "dokuwiki": wiki.read_dokuwiki,
    "mediawiki": wiki.read_mediawiki,
    "rst": rst.read,
    "text": wiki.read_plain,
    "html": _loaded_on_use("pages"),
    "typst": _loaded_on_use("typst.reader"),
    "word": _loaded_on_use("word"),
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
        from derive.text.documents import word

        return word.text_of(path)
    return load(path, _size_limit(format_of(path))).text


def _size_limit(format: str) -> int:
    return MAX_NOTEBOOK_SIZE if format == "notebook" else MAX_NOTE_SIZE


def read_as(format: str, text: str, path: str, reading: DocumentBuilder) -> Document:
    check_size(len(text), _size_limit(format))
    source = source_of(path, text)
    _READERS[format](source, reading)
    if format in ("text", "markdown", "notebook"):
        reading.blocks[:] = list(with_pasted_lines(reading.blocks))
    end = Span(source, len(source.text), len(source.text))
    reading.blocks += [Closing(end) for scope in reading.scopes if scope.kind]
    parts = tuple(dict.fromkeys(str(part.path) for part in reading.parts))
    return Document(path, tuple(reading.blocks), tuple(reading.included), parts, format=format)
