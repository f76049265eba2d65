"""Web pages. A formula that was rendered is put back as LaTeX, on the lines that it had."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive.text.documents import configuration, rendered, scanner
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.definitions import DEFINITIONS
from derive.text.documents.delimiters import ENVIRONMENT, HOSTED_MATHS, stands_alone
from derive.text.documents.formulas import emit_formula
from derive.text.documents.html import HTML
from derive.text.documents.macro_tables import read_script
from derive.text.documents.model import DocumentError
from derive.text.documents.scanner import Match, Rules, Scanner
from derive.text.source import Source

_TEX = re.compile(rf"\\[\[(]|\$\$|math/tex|\\begin *\{{{ENVIRONMENT}\}}")
_DOLLARS = re.compile(r"\$[^$\n]{0,400}[=\\][^$\n]{0,400}\$")


class _PageScanner(Scanner):
    escaped_brackets = False


def has_maths(page: str) -> bool:
    """Single dollars count only where the page loads a renderer."""
    loads_renderer = re.search(r"(?i)mathjax|katex", page)
    return bool(
        rendered.MARKS.search(page)
        or _TEX.search(page)
        or (loads_renderer and _DOLLARS.search(page))
    )


def read(source: Source, reading: DocumentBuilder) -> None:
    pieces, done = [], 0
    for found in rendered.formulas_in(source):
        lines = source.text.count("\n", found.start, found.end)
        pieces += [source.text[done : found.start], _in_place(found, lines)]
        done = found.end
    text = "".join([*pieces, source.text[done:]])
    _PageScanner(replace(source, text=text), reading).read(_RULES)


def _in_place(found: rendered.Rendered, lines: int) -> str:
    latex = re.sub("[⟦⟧⟪⟫]", "\ufffd", found.latex)
    if latex.count("\n") > lines:  # its comments must not swallow the lines that are joined
        latex = re.sub(r"(\\.)|%.*", lambda match: match[1] or "", latex).replace("\n", " ")
    if found.problem:
        text = f"<unread: {found.problem.replace('<', '').replace('>', '')}>"
    else:
        text = (f"⟦{latex}⟧" if found.display else f"⟪{latex}⟫") * bool(latex.strip())
    # In a tag, the lines that are left over do not end the paragraph.
    spare = "\n" * (lines - text.count("\n"))
    return text + f"<wbr{spare}>" * bool(spare)


def _formula(scan: Scanner, opener: Match) -> int | None:
    close = scan.find("[⟦⟧⟪⟫]", opener.end())
    if not close or close[0] not in "⟧⟫":
        return None
    display = opener[0] == "⟦" or (stands_alone(scan, close.end()) and _ends_block(scan, close))
    emit_formula(scan, opener.end(), close.start(), display, in_markup=False)
    return close.end()


def _ends_block(scan: Scanner, close: Match) -> bool:
    return bool(scan.at(r"(?:[\s.,;]|<wbr\s*+>)*+</(?:dd|center)>", close.end()))


def _unread(scan: Scanner, remark: Match) -> int:
    return scan.skip(f"this formula was not read: {remark[1]}", *remark.span())


def _linked_script(scan: Scanner, tag: Match) -> int:
    """The renderer's settings are often in a script beside the page, or in the tag's `onload`."""
    read_script(scan.span(*tag.span()), scan.reading)
    if "://" not in tag[1] and not tag[1].endswith(".min.js"):
        with suppress(DocumentError):
            path = scan.reading.locate([tag[1].lstrip("/")])
            if path and _is_small(path):
                configuration.include(path, scan.span(*tag.span()), scan.reading)
    return tag.end()


def _is_small(script: Path) -> bool:
    return script.stat().st_size <= configuration.MAX_SETTINGS_SIZE


_RULES: Rules = (
    ("[⟦⟪]", _formula),
    (r"<unread: ([^<>\n]*+)>", _unread),
    (r"<script\s[^<>]*?\bsrc=[\"']?([^\s\"'<>?#\0]+\.m?js)\b[^<>]*+>", _linked_script),
    scanner.hide(r"<(title|textarea|noscript|nav|template|del)\b[^<>]*+>", r"</\1>"),
    *DEFINITIONS,
    *HOSTED_MATHS,
    *HTML,
    scanner.replace(r"<[/!?]?[a-zA-Z][^<>]*+>"),
)
