"""A LaTeX book: its main file, and what each chapter has from the text before it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from derive.text.documents.books.citations import missing_labels, passages
from derive.text.documents.books.places import folders_above, remembered, widened
from derive.text.documents.builder import DocumentBuilder, Part, is_inside
from derive.text.documents.formats import format_of, read_as, text_of
from derive.text.documents.model import (
    Block,
    Directive,
    Document,
    DocumentError,
    Heading,
    MacroDefinitions,
)

_WHOLE = re.compile(r"^[^%\n]*?\\(?:documentclass|begin *\{document\})", re.M)
_NAMED_MAIN = re.compile(
    r"^[ \t]*+%++ *+(?:!\s*+tex\s++root\s*+=|TeX-master:(?= *\"))[ \t]*+(.*\S)"
    r"|^[ \t]*+\\documentclass\s*+\[([^\[\]]++)\]\s*+\{subfiles\}",
    re.M | re.I,
)
_USUAL_NAMES = ("main", "book", "master", "thesis")


@dataclass(frozen=True)
class Book:
    main: Path
    root: Path
    text: str
    reading: DocumentBuilder

    @cached_property
    def _parts(self) -> dict[str, Part]:
        return {os.path.realpath(part.path): part for part in reversed(self.reading.parts)}

    def part(self, path: Path) -> Part | None:
        return self._parts.get(os.path.realpath(path))

    def inherited(self, part: Part) -> list[Block]:
        """The definitions before a part, and the directives of the files that it stands in."""
        return [
            block
            for block in self.reading.blocks[: part.first]
            if isinstance(block, MacroDefinitions)
            or (
                isinstance(block, Directive)
                and block.span.source.path in part.within
                and not block.is_about_a_row
            )
        ]


def read(path: Path, root: Path, text: str, chapters: bool) -> Document:
    book, searched = _book_of(path, root, text)
    part = book and (book.part(path) or book.reading.body)
    if not book or not part:
        reading = DocumentBuilder(root, path, included=dict.fromkeys(searched))
        document = read_as("latex", text, str(path), reading)
        return document if chapters else _without_chapters(document, reading)
    reading = DocumentBuilder(
        book.root, path, book.main.parent, part.setup.copy(), book.inherited(part)
    )
    reading.included = dict.fromkeys([*searched, str(book.main), *book.reading.included])
    document = read_as("latex", text, str(path), reading)
    others = book.reading.blocks
    return replace(document, cited=tuple(passages(others, missing_labels(document.blocks))))


def contents(path: Path, root: Path) -> tuple[list[Path], list[Path]]:
    """A main file's chapters, which are checked on their own, and all the files that it reads."""
    with suppress(DocumentError):
        if format_of(path) == "latex" and _main_text(path, root):
            reading = _read_book(path, root).reading
            return [part.path for part in _chapters(reading)], [part.path for part in reading.parts]
    return [], []


def _chapters(reading: DocumentBuilder) -> Iterator[Part]:
    """The outermost files that open with a chapter and, read alone, would find this main file."""
    end = 0
    if not (reading.main and reading.root):
        return
    for part in reading.parts:
        blocks = reading.blocks[part.first : part.last]
        headings = [block for block in blocks if isinstance(block, Heading)]
        if part.first < end or not headings or headings[0].level > 1:
            continue
        with suppress(DocumentError):
            book = _book_of(part.path, reading.root, text_of(part.path))[0]
            if book and os.path.samefile(book.main, reading.main):
                end = part.last
                yield part


def _without_chapters(document: Document, reading: DocumentBuilder) -> Document:
    chapters = list(_chapters(reading))
    if not chapters:
        return document
    apart = {index for part in chapters for index in range(part.first, part.last)}
    blocks = tuple(
        block
        for index, block in enumerate(document.blocks)
        if index not in apart or isinstance(block, MacroDefinitions)
    )
    files = {str(part.path) for part in chapters}
    parts = [str(p.path) for p in reading.parts if files.isdisjoint([str(p.path), *p.within])]
    cited = tuple(passages(document.blocks, missing_labels(blocks)))
    own = tuple(dict.fromkeys(parts))
    return replace(document, blocks=blocks, parts=own, cited=cited, chapters=tuple(sorted(files)))


def _book_of(path: Path, root: Path, text: str) -> tuple[Book | None, list[str]]:
    """The book that a file names or is read by, and the files and folders that decided it."""
    named = _NAMED_MAIN.search(text)
    if not named and _WHOLE.search(text):
        return None, []
    folders = folders_above(path, root)
    searched: list[str] = []
    mentions = None
    for main, is_named in _candidates(path, named, folders, searched):
        searched.append(str(main))
        own_root = widened(root, next((f for f in folders if is_inside(main, f)), root))
        if os.path.realpath(main) == os.path.realpath(path) or not is_inside(main, own_root):
            continue
        with suppress(DocumentError):
            if _main_text(main, own_root):
                book = _read_book(main, own_root)
                if is_named or book.part(path):
                    return book, searched
                searched += book.reading.included
                # A chapter is often commented out while another is being written.
                if re.search(rf"[{{/]{re.escape(path.stem)}(?:\.tex)?\}}", book.text):
                    mentions = mentions or book
    return mentions, searched


def _candidates(
    path: Path, named: re.Match[str] | None, folders: Sequence[Path], searched: list[str]
) -> Iterator[tuple[Path, bool]]:
    if named:
        name = (named[1] or named[2]).strip("\"' ").replace("\\", "/")
        file = path.parent / (name if format_of(Path(name)) == "latex" else f"{name}.tex")
        yield Path(os.path.normpath(file)), True
    for folder in folders:
        searched.append(str(folder))
        for main in _main_files(folder, folder):
            yield main, False
        searched += map(str, latex_files(folder))


def latex_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(file for file in folder.iterdir() if format_of(file) == "latex")
    return []


@remembered
def _main_files(folder: Path, root: Path) -> tuple[list[Path], list[str]]:
    files = latex_files(folder)
    mains = [file for file in files if _main_text(file, root)]
    return sorted(mains, key=lambda file: file.stem not in _USUAL_NAMES), list(map(str, files))


@remembered
def _main_text(path: Path, root: Path) -> tuple[str, list[str]]:
    """The file's text, or "" unless it is a whole document."""
    with suppress(DocumentError):
        text = text_of(path) if os.path.isfile(path) else ""
        if _WHOLE.search(text) and not re.search(r"\]\s*\{subfiles\}", text):
            return text, []
    return "", []


@remembered
def _read_book(main: Path, root: Path) -> tuple[Book, list[str]]:
    reading, text = DocumentBuilder(root, main), text_of(main)
    read_as("latex", text, str(main), reading)
    return Book(main, root, text, reading), list(reading.included)
