"""A Typst file as blocks. Its formulas become LaTeX, and keep the lines and columns of the file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path

from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.model import DocumentError, Maths
from derive.text.documents.scanner import Handler, Match, Scanner
from derive.text.documents.theorems import opening_words, scope_kind
from derive.text.documents.typst import library
from derive.text.documents.typst.evaluation import Evaluator
from derive.text.documents.typst.parser import parse
from derive.text.documents.typst.values import COMPUTED, Module, Piece
from derive.text.files import relative
from derive.text.source import ConvertedSource, Source

_MARK = "\uf8ff"  # stands in the converted text wherever there is more than words


def read(source: Source, reading: DocumentBuilder) -> None:
    load = partial(_module, reading, {})
    text = _ConvertedText(Evaluator(source.path, load).file(parse(source.text)))
    converted = ConvertedSource(
        source.path,
        "".join(text.parts),
        original=source,
        starts=tuple(text.starts),
        origins=tuple(text.origins),
    )
    rule = (_MARK, lambda scan, mark: text.handlers[mark.start()](scan, mark))
    Scanner(converted, reading).read((rule,))


def _names(reading: DocumentBuilder, file: str, name: str) -> list[str]:
    """A path starts from its own file, or after a slash from the top of the Typst project."""
    if name.startswith("/"):
        return ["../" * up + name.lstrip("/") for up in range(4)]
    top = reading.main.parent if reading.main else Path()
    return [str(relative(Path(file).parent / name.replace("\0", ""), top))]


def _module(
    reading: DocumentBuilder, known: dict[Path, Module], file: str, name: str
) -> Module | str:
    if package := re.match(r"@[\w-]+/([\w-]+)", name):
        return library.package(package[1])

    def define(source: Source, reading: DocumentBuilder) -> None:
        evaluator = Evaluator(source.path, partial(_module, reading, known))
        for _ in evaluator.file(parse(source.text)):
            continue
        known[Path(source.path)] = Module(dict(evaluator.scope))

    count = len(reading.parts)
    try:
        path = reading.locate(_names(reading, file, name))
        if path is None:
            raise DocumentError("there is no such file")
        if path not in known:
            reading.include(path, define)
    except DocumentError as error:
        return f"{name} was not imported: {error}"
    finally:
        del reading.parts[count:]
    return known[path]


class _ConvertedText:
    """The text of some pieces, with what to do at each mark in it."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.parts: list[str] = []
        self.starts: list[int] = []
        self.origins: list[tuple[int, int]] = []
        self.handlers: dict[int, Handler] = {}
        self._length = self._computed = 0
        self._seen: set[tuple[object, ...]] = set()
        self._write(iter(pieces))

    def _put(self, text: str, piece: Piece) -> None:
        if text:
            self.parts.append(text)
            self.starts.append(self._length)
            self.origins.append((piece.start, piece.end))
            self._length += len(text)

    def _mark(self, piece: Piece, handler: Handler | None = None) -> int:
        at = self._length
        self._put(_MARK, piece)
        if handler:
            self.handlers[at] = handler
        return at

    def _write(self, pieces: Iterator[Piece]) -> None:
        opened: list[tuple[Piece, int]] = []
        for piece in pieces:
            if piece.kind in ("inline", "display"):
                self._formula(piece, pieces)
            elif piece.kind == "words":
                self._put(piece.text.replace(_MARK, " "), piece)
            elif piece.kind == "reference":
                self._put(rf"\eqref{{{piece.text}}}", piece)
            elif piece.kind in ("heading", "scope"):
                handler = partial(_open, piece.text)
                opened.append((piece, self._mark(piece, handler)))
            elif piece.kind == "end" and opened:
                opening, at = opened.pop()
                end = self._mark(piece, partial(_close, opening.text))
                if opening.kind == "heading":
                    self.handlers[at] = partial(_heading, len(opening.text), end)
            elif piece.kind in _SIMPLE:
                self._mark(piece, partial(_SIMPLE[piece.kind], piece))

    def _formula(self, opening: Piece, pieces: Iterator[Piece]) -> None:
        body = list(takewhile(lambda piece: piece.kind != "end", pieces))
        key = (opening.start, *(piece.text for piece in body))
        if key in self._seen:  # a template may show its argument twice
            return
        self._seen.add(key)
        at, label, comments = self._mark(opening), None, []
        for piece in body:
            text = piece.text.replace(_MARK, " ")
            if piece.kind == "comment":
                comments.append((piece, self._length))
                text = " "
            elif piece.kind == "label" and piece is body[-1]:
                label, text = text, ""
            elif piece.kind == "label":
                text = rf"\label{{{text}}}"
            elif text == COMPUTED:  # no two of these may pass for the same value
                self._computed += 1
                text += f"_{{{self._computed}}}"
            elif text[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", self.parts[-1]):
                self._put(" ", piece)
            self._put(text, piece)
        end = self._mark(Piece("end", "", opening.end - 1, opening.end))
        display = opening.kind == "display"
        self.handlers[at] = partial(_emit, end, display, label, comments)


def _emit(
    end: int,
    display: bool,
    label: str | None,
    comments: list[tuple[Piece, int]],
    scan: Scanner,
    mark: Match,
) -> int:
    for comment, at in comments:
        scan.directive(comment.text, at, at + 1)
    if (latex := scan.text[mark.end() : end]).strip():
        scan.emit(Maths(latex, scan.span(mark.end(), end), display, label))
    return end + 1


def _open(name: str, scan: Scanner, mark: Match) -> int:
    scan.open(scope_kind(name) or name, mark, "typst")
    scan.write(opening_words(name) or _gap(name))
    return mark.end()


def _close(name: str, scan: Scanner, mark: Match) -> int:
    scan.write(_gap(name))
    scan.close("typst", mark)
    return mark.end()


def _gap(scope: str) -> str:
    return " " if scope == "footnote" else "\n\n"


def _heading(level: int, end: int, scan: Scanner, mark: Match) -> int:
    scan.heading(level, mark.end(), end)
    return end + 1


def _comment(piece: Piece, scan: Scanner, mark: Match) -> int:
    scan.directive(piece.text, *mark.span())
    return mark.end()


def _error(piece: Piece, scan: Scanner, mark: Match) -> int:
    whole = "was not" in piece.text
    return scan.skip(piece.text + ", so this was not read" * (not whole), *mark.span())


def _link(piece: Piece, scan: Scanner, mark: Match) -> int:
    scan.cite()
    return mark.end()


def _include(piece: Piece, scan: Scanner, mark: Match) -> int:
    scan.include(_names(scan.reading, piece.file, piece.text), read, mark)
    return mark.end()


_SIMPLE = {"comment": _comment, "error": _error, "link": _link, "include": _include}
