"""Web pages, Typst and Word, once their formulas are LaTeX."""

from __future__ import annotations

from dataclasses import replace

from derive.text.documents import converted, scanner
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.definitions import DEFINITIONS
from derive.text.documents.delimiters import HOSTED_MATHS, emit_wrapped
from derive.text.documents.html import HTML
from derive.text.documents.markdown import HEADING, LIST_ITEM
from derive.text.documents.scanner import Match, Rules, Scanner
from derive.text.source import Source


def read_html(source: Source, reading: DocumentBuilder) -> None:
    Scanner(replace(source, text=converted.from_html(source.text)), reading).read(_PAGE)


def read_typst(source: Source, reading: DocumentBuilder) -> None:
    Scanner(replace(source, text=converted.from_typst(source.text)), reading).read(_TYPST)


def read_word(source: Source, reading: DocumentBuilder) -> None:
    Scanner(source, reading).read(_WORD)


def _bracketed(scan: Scanner, opener: Match) -> int | None:
    close = scan.find(r"\\\]" if opener[1] == "[" else r"\\\)", opener.end(), masked=True)
    if close:
        emit_wrapped(scan, opener.end(), close.start(), display=opener[1] == "[")
    return close.end() if close else None


_CONVERTED: Rules = (HEADING, (r"\\([\[(])", _bracketed))
_PAGE: Rules = (
    scanner.hide(r"<(title|textarea|noscript|nav)\b[^<>]*+>", r"</\1>"),
    *DEFINITIONS,
    *HOSTED_MATHS,
    *HTML,
    scanner.replace(r"<[/!?]?[a-zA-Z][^<>]*+>"),
)
_TYPST: Rules = (
    *_CONVERTED,
    LIST_ITEM,
    scanner.hide("<!--", "-->", comment=True),
    scanner.replace(r"\*++|(?<!\w)_|_(?!\w)|#\w++"),
)
_WORD: Rules = (*_CONVERTED, scanner.replace(r"\n", "\n\n"))
