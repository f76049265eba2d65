"""Making a Maths block: the LaTeX is kept and the host format's markup is blanked out."""

from __future__ import annotations

import re
from html import unescape
from itertools import pairwise

from derive.text.documents.layout import without_layout
from derive.text.documents.model import Maths
from derive.text.documents.scanner import Match, Scanner, blank

_ENTITY = re.compile(r"&(?:lt|gt|amp|nbsp|quot|minus|times|[lg]e|#\d{2,5}|#x[0-9a-fA-F]{2,4});")
_HTML = re.compile(r"<br */?>|</?(?:p|nowiki)>")
_COMMENT = re.compile(r"\\.|<!--((?:(?!<!--).)*?)-->|%([^\n]*)", re.S)
_BOOKDOWN_LABEL = re.compile(r"\(\\#(eq:[\w:./-]++)\)")
_QUOTE_MARKS = re.compile(r"(?:(?:[ \t]|[-*+] |\d++[.)] )*+>)++")
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\(?:[a-zA-Z]{3}|mu|nu|pi|xi|ln|in|to|pm|le|ge|ne)")


def emit_formula(
    scan: Scanner,
    start: int,
    end: int,
    display: bool,
    label: str | None = None,
    in_markup: bool = True,
) -> None:
    """LaTeX that is not `in_markup` has already been taken out of its host's escapes."""
    latex, in_markup = scan.text[start:end], in_markup and scan.hosted
    if in_markup:
        latex = _without_quote_marks(latex, scan.text, start)
    latex = without_layout(_without_comments(scan, latex, start))
    if in_markup:
        if bookdown := _BOOKDOWN_LABEL.search(latex):
            label, latex = bookdown[1], _BOOKDOWN_LABEL.sub(blank, latex)
        latex = _ENTITY.sub(
            lambda match: _padded(re.sub(r"\s", " ", unescape(match[0])), match), latex
        )
        latex = _unescaped(_HTML.sub(blank, latex))
    if latex.strip():
        scan.emit(Maths(latex, scan.span(start, end), display, label))
        scan.line_has_words |= not display


def emit_paragraphs(scan: Scanner, start: int, end: int, label: str | None) -> None:
    """A maths directive of Sphinx or MyST, where a blank line starts another equation."""
    body = scan.text[start:end].rstrip()
    gaps = (
        []
        if "\\begin" in body
        else re.finditer(r"(?<=\S)[ \t]*+(?:\n[ \t]*+){2,}+(?![&=+-])", body)
    )
    cuts = [start, *(start + gap.start() for gap in gaps), end]
    for first, last in pairwise(cuts):
        emit_formula(scan, first, last, True, label if last == end else None)


def _padded(text: str, match: Match) -> str:
    return text.rjust(len(match[0]))


def _without_comments(scan: Scanner, latex: str, start: int) -> str:
    def remove(match: Match) -> str:
        if match.lastindex is None:
            return match[0]
        # Outside LaTeX files people write `$50%$`. Dropping the sign would change the number.
        if scan.hosted and match[2] is not None and _is_percentage(latex, match):
            return match[0]
        first, last = match.span(match.lastindex)
        scan.comment(start + first, start + last)
        return blank(match)

    return _COMMENT.sub(remove, latex)


def _is_percentage(latex: str, match: Match) -> bool:
    before = latex[max(0, match.start() - 2) : match.start()]
    if before[-1:].isdigit():
        return "derive" not in match[2]
    return before.rstrip()[-1:].isdigit() and not re.match(r"\s*[^\W\d]", match[2])


def _without_quote_marks(latex: str, text: str, start: int) -> str:
    """Blank as many `>` on each line as the opening line has, since any more are relations."""
    if "\n" not in latex:
        return latex
    marks = _QUOTE_MARKS.match(text, text.rfind("\n", 0, start) + 1)
    if not marks:
        return latex
    return re.sub(rf"(?<=\n)(?:[ \t]*+>){{1,{marks[0].count('>')}}}", blank, latex)


def _unescaped(latex: str) -> str:
    """Undo the backslashes that authors add to get LaTeX through a Markdown converter."""
    all_doubled = _DOUBLED_COMMAND.search(latex) and not re.search(r"(?<!\\)\\[a-zA-Z]", latex)
    # A row break is never followed by these, so two backslashes before one mean one.
    doubled = ",;!{}" if re.search(r"(?<!\\)\\\\\}", latex) else ",;!"

    def undo(match: Match) -> str:
        count, following = len(match[0]), latex[match.end() : match.end() + 1] or " "
        if count == 1:
            return " " if following in "_*'" else match[0]
        if count == 2:
            single = following in doubled or (all_doubled and not following.isspace())
            return " \\" if single else match[0]
        if following.isalpha() and (count % 2 or (all_doubled and count > 4)):
            return _padded("\\" * 3, match)
        return _padded("\\" * 2, match)

    return re.sub(r"\\+", undo, latex)
