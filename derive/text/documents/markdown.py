"""Markdown, as Obsidian, GitHub, Jekyll, Hugo, MyST, Quarto and R Markdown write it."""

from __future__ import annotations

import re

from derive.text.documents import tex
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.configuration import read_front_matter, read_header
from derive.text.documents.definitions import DEFINITIONS, use_display_macro
from derive.text.documents.delimiters import HOSTED_MATHS, emit_wrapped, stands_alone
from derive.text.documents.fences import FENCES, PROSE_DIRECTIVE
from derive.text.documents.html import HTML
from derive.text.documents.markdown_blocks import blocks_in
from derive.text.documents.rst_maths import RST_MATHS
from derive.text.documents.scanner import Match, Rule, Rules, Scanner, comment, hide, replace
from derive.text.documents.theorems import opening_words, scope_kind
from derive.text.source import Source

_FRONT_MATTER = re.compile(
    r"\s*+(?:---[ \t]*+\n(?=[\w\"#-])(?:.*+\n)*?(?:---|\.\.\.)|\+\+\+\n(?:.*+\n)*?\+\+\+)[ \t]*+$",
    re.M,
)
_UNREAD_DISPLAY = "\x02\x02"  # left where a display was blanked out
_MARK = r"[ \t>]*+(?:[-*+•]|\d{1,3}[.)]|!!!|\?\?\?|\[\^[\w-]++\]:)[ \t]++"
_LINK_TEXT = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,80}+\]){0,400}+"
_TARGET = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"


def read(source: Source, reading: DocumentBuilder) -> None:
    scan = Scanner(source, reading)
    front = _FRONT_MATTER.match(scan.text)
    is_front_matter = front and re.search(r"^[\w\"-]++ *[:=]", front[0], re.M)
    start = front.end() if front and is_front_matter else 0
    if start:
        read_front_matter(scan.span(0, start), reading)
    _read(scan, start)


def read_cell(source: Source, reading: DocumentBuilder) -> None:
    """Only a notebook's first cell may have front matter."""
    if source.cell == 1:
        read(source, reading)
    else:
        _read(Scanner(source, reading))


def _heading(scan: Scanner, match: Match) -> int:
    title = re.sub(r"(?<= )(?:#++|\{[#.-][^{}]*+\}) *+$", "", match[2])
    scan.heading(len(match[1]), match.start(2), match.start(2) + len(title))
    return match.end()


def _underlined(scan: Scanner, match: Match) -> int:
    scan.heading(1 if match[2] == "=" else 2, *match.span(1))
    return match.end()


def _item(scan: Scanner, match: Match) -> int:
    scan.write("\n\n")
    mark = match[0].lstrip(" \t>")
    margin = len(match[0]) - len(mark)
    rest = scan.at(
        rf".*+(?:\n++[ \t>]{{{margin + 1}}}.*+|\n(?!{_MARK})[ \t>]*+\S.*+)*+", match.end()
    )
    kind = {"[": "footnote", "!": "note", "?": "note"}.get(mark[0], "item")
    scan.open(kind, match, until=rest.end() if rest else match.end())
    return match.end()


def _row(scan: Scanner, match: Match) -> None:
    line = scan.at(".*+", match.end())
    scan.open("cell", match, until=line.end() if line else match.end())


def _read(scan: Scanner, start: int = 0) -> None:
    """Indented code is blanked out, unless it lies inside a display that spans a blank line."""
    blocks, text = blocks_in(scan.text, PROSE_DIRECTIVE), scan.text
    scan.code_fences = blocks.fences
    pieces, done, depth, dollars = [], 0, 0, 0
    for first, last in sorted(blocks.indented):
        passed = text[done:first]
        dollars += passed.count("$$")
        depth = max(0, depth + passed.count("\\begin{") - passed.count("\\end{"))
        code, done = text[first:last], last
        if dollars % 2 or depth or first < start:
            dollars += code.count("$$")
            depth = max(0, depth + code.count("\\begin{") - code.count("\\end{"))
        else:
            display = re.match(r"\s*+(?=\$\$)", code)
            kept = display[0] + _UNREAD_DISPLAY if display else ""
            code = kept + re.sub(r"[^\n]", " ", code[len(kept) :])
        pieces += [passed, code]
    scan.text = "".join([*pieces, text[done:]])
    scan.read(RULES, start)


def _indented_display(scan: Scanner, match: Match) -> int:
    message = "this display is indented, so Markdown shows it as code; it was not read"
    return scan.skip(message, *match.span())


def _callout(scan: Scanner, match: Match) -> int:
    quote = scan.at(r".*+(?:\n[ \t]*+>.*+)*+", match.end())
    scan.open(scope_kind(match[1]) or "note", match, until=quote.end() if quote else match.end())
    scan.write(opening_words(match[1]) or "\n\n")
    return match.end()


def _shortcode(scan: Scanner, opener: Match) -> int:
    close = scan.find(
        r"\{\{[<%] */(?:katex|math) *[>%]\}\}|\{% *end(?:katex|math) *%\}", opener.end()
    )
    if not close:
        return opener.end()
    display = "display" in opener[0] or stands_alone(scan, close.end())
    emit_wrapped(scan, opener.end(), close.start(), display)
    return close.end()


def _obsidian_comment(scan: Scanner, opener: Match) -> int | None:
    """In the formats of R it is an operator."""
    close = scan.find("%%", opener.end())
    if not close or scan.source.path.lower().endswith((".rmd", ".qmd")):
        return None
    scan.comment(opener.end(), close.start())
    return close.end()


def _embedded_rst(scan: Scanner, opener: Match) -> int | None:
    close = scan.find(f"^{opener[1]}", opener.end())
    if close:
        scan.scan(RST_MATHS, opener.end(), close.start())
    return close.end() if close else None


def _include(scan: Scanner, match: Match) -> int:
    """A leading slash means the top of the book."""
    scan.include([match[1].strip("\"'").lstrip("/")], _read_included, match)
    return match.end()


def _read_included(source: Source, reading: DocumentBuilder) -> None:
    (tex.read if source.path.endswith((".tex", ".sty")) else read)(source, reading)


def _children(scan: Scanner, chunk: Match) -> int | None:
    """knitr's child documents. The chunk's own code is passed over."""
    close = scan.find(r"^[ \t]*+```", chunk.end())
    if not re.search(r"eval *[=:] *(?:F|false)", chunk[0]):
        for name in re.findall(r"(?i)[^\s\"'(),\[\]=:]+\.(?:[rq]?md|tex)\b", chunk[0]):
            scan.include([name], _read_included, chunk)
    return close.end() if close else None


def _raw_html(scan: Scanner, opener: Match) -> int | None:
    """It may set up the renderer."""
    close = scan.find(f"^{opener[1]}", opener.end())
    if close:
        read_header(scan.span(opener.end(), close.start()), scan.reading)
    return close.end() if close else None


HEADING: Rule = (r"^[ >]{0,8}+(#{1,6})[ \t]++(.*)", _heading)
UNDERLINED_HEADING: Rule = (
    r"(?:\A|(?<=\n\n))([^\W_].*+)\n([=-])[=-]{2,}+[ \t]*+$",
    _underlined,
)
LIST_ITEM: Rule = (f"^{_MARK}", _item)
TABLE_ROW: Rule = (r"^[ \t]*+[|^](?=.*\|[ \t]*+$)", _row)
RULES: Rules = (
    (r"^(?:```|:::)++\{include\} ++(\S++).*+\n(?::\w.*+\n)*+[`:]{3,}+", _include),
    (r"^(```++)\{eval-rst\}.*+", _embedded_rst),
    (r"^```\{r\b(?=.*\bchild *=|.*+(?:\n#\|.*+)*?\n#\| *child).*+(?:\n#\|.*+)*+", _children),
    (r"^(```++) ?(?:\{=html\}|\{raw\} (?:html|latex)).*+", _raw_html),
    *FENCES,
    HEADING,
    UNDERLINED_HEADING,
    replace(r"^[ >]*+(?:[-*_] *+){3,}+$", "\n\n"),
    LIST_ITEM,
    TABLE_ROW,
    replace(r"\n(?:[ \t]*+\n)++", "\n\n"),
    (_UNREAD_DISPLAY, _indented_display),
    (r"^[ \t>]*+\[!(\w++)[^\[\]\n]*+\][+-]?", _callout),
    replace(r"^[ \t]*+>[ \t>]*+"),
    comment(r"^\[(?://|comment)\]: *+(?:#|<>) *+[(\"](.*)[)\"]"),
    replace(r"^\[(?!\^)[^\[\]\n]++\]: .*+|^\([\w:-]++\)=$"),
    (r"%%", _obsidian_comment),
    hide(r"\{::comment\}", r"\{:/(?:comment)?\}", comment=True),
    comment("^% (.*)"),
    hide(r"\{% *+(comment) *+%\}", r"\{% *endcomment *%\}", comment=True),
    hide(r"\{(?:%|\{[<%]) *+highlight\b", r"(?:end|/ *)highlight *(?:%|[>%]\})\}"),
    hide(r"\{/\*", r"\*/\}", comment=True),
    (r"\{(?:%|\{[<%]) *+(?:katex|math)\b[^{}\n]*+\}\}?", _shortcode),
    (r"\{\{< *+include ++([^\s<>{}]++) *+>\}\}", _include),
    replace(r"\{%[^{}\n]*+\}|\{\{[<%][^{}\n]*+\}\}|\{:[^{}\n]*+\}"),
    *DEFINITIONS,
    *HOSTED_MATHS,
    *HTML,
    replace(r"\\@ref\(([\w:./-]++)\)", r"\\eqref{\1}"),
    replace(r"(?:\[-?)?@(eq-[\w-]*\w)\]?", r"\\eqref{\1}"),
    replace(r"\[[^\[\]\n]*+\]\(#(eq[\w:-]*+)\)", r"\\eqref{\1}"),
    replace(r"\[-?@[^\[\]\n]*+\]|\[\^\w++\]|\\cite[pt]?\{[^{}]*+\}", cites=True),
    replace(rf"!\[\[[^\[\]\n]*+\]\]|!\[{_LINK_TEXT}\]{_TARGET}"),
    replace(r"\[\[(?:[^\[\]|\n]*+\|)?([^\[\]\n]*+)\]\]", r"\1", cites=True),
    replace(rf"\[(?={_LINK_TEXT}\]\()"),
    replace(rf"\]{_TARGET}", cites=True),
    replace(r"\\([!-/:-@\[-`{-~])", r"\1"),
    (r"\\[a-zA-Z]++", lambda scan, match: use_display_macro(scan, match, match[0])),
    replace(r"\*++|(?<!\w)_++|(?<!_)_++(?!\w)|~~|==(?=\w)|(?<=\w)=="),
)
