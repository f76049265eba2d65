"""Turn a note in any supported format into prose and maths blocks that keep their positions."""

from __future__ import annotations

from pathlib import Path

from derive.text.documents.books import latex, sites
from derive.text.documents.books.borrowed import with_borrowed_macros
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.formats import FORMATS, SUFFIXES, format_of, read_as, text_of
from derive.text.documents.model import Document, DocumentError

__all__ = ["FORMATS", "SUFFIXES", "Document", "DocumentError", "read", "read_text"]


def read(path: Path, root: Path, text: str | None = None, chapters: bool = True) -> Document:
    """Read a file in the format that its suffix names, with the macros of its book.

    It may include files under `root` only, or under its book's folder if nothing marks `root` as a
    project. `text` stands in for the file's content, as when an editor has not saved it yet.
    Without `chapters`, a LaTeX main file leaves out those that can be read on their own.
    """
    text = text_of(path) if text is None else text
    if format_of(path) == "latex":
        return with_borrowed_macros(latex.read(path, root, text, chapters), root)
    return with_borrowed_macros(sites.read(path, root, text), root)


def read_text(text: str, format: str = "markdown", path: str = "<text>") -> Document:
    """Read text that has no file, and so can include none."""
    if format not in FORMATS:
        raise DocumentError(f"unknown format {format!r}; the formats are {', '.join(FORMATS)}")
    return read_as(format, text, path, DocumentBuilder())
