"""DokuWiki, MediaWiki, and plain text, which may use the delimiters of any format."""

from __future__ import annotations

import re

from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.definitions import DEFINITIONS
from derive.text.documents.delimiters import HOSTED_MATHS, stands_alone
from derive.text.documents.fences import FENCES
from derive.text.documents.formulas import emit_formula
from derive.text.documents.html import HTML
from derive.text.documents.markdown import HEADING, LIST_ITEM, TABLE_ROW, UNDERLINED_HEADING
from derive.text.documents.rst_maths import RST_MATHS
from derive.text.documents.scanner import Match, Rule, Rules, Scanner, comment, hide, replace
from derive.text.source import Source


def read_dokuwiki(source: Source, reading: DocumentBuilder) -> None:
    Scanner(source, reading).read(_DOKUWIKI)


def read_mediawiki(source: Source, reading: DocumentBuilder) -> None:
    Scanner(source, reading).read(_MEDIAWIKI)


def read_plain(source: Source, reading: DocumentBuilder) -> None:
    """DokuWiki keeps its pages in .txt files; its top headings have five or six signs."""
    dokuwiki = re.search(r"^ ?={5,6}+[^=\n]++==", source.text, re.M)
    Scanner(source, reading).read(_PLAIN_DOKUWIKI if dokuwiki else _PLAIN)


def _heading(more_signs_is_higher: bool) -> Rule:
    def handle(scan: Scanner, match: Match) -> int:
        signs = len(match[1])
        title = match[2].rstrip("= \t")
        level = 7 - signs if more_signs_is_higher else signs
        scan.heading(level, match.start(2), match.start(2) + len(title))
        return match.end()

    return r"^ ?(={2,6}+)(?!=)(.*=)[ \t]*+$", handle


def _item(scan: Scanner, match: Match) -> int:
    """An item holds the lines whose marks extend its own."""
    scan.write("\n\n")
    rest = scan.at(rf".*+(?:\n(?:{re.escape(match[0][:20])}[*#:;]|:).*+)*+", match.end())
    scan.open("item", match, until=rest.end() if rest else match.end())
    return match.end()


def _row(scan: Scanner, match: Match) -> None:
    following = scan.find(r"\n\|[-}]", match.end())
    scan.open("cell", match, until=following.start() if following else match.end())


def _maths_template(scan: Scanner, opener: Match) -> int | None:
    end = scan.group_end(opener.start())
    if end is not None:
        emit_formula(scan, opener.end(), max(opener.end(), end - 2), stands_alone(scan, end))
    return end


def _footnote(scan: Scanner, opener: Match) -> int:
    """Most are citations, whose words would only cut the sentence."""
    close = scan.find("</ref>", opener.end())
    scan.cite()
    if close and scan.before("<math", opener.end(), close.start()):
        scan.open("footnote", opener, until=close.start())
        return opener.end()
    return close.end() if close else opener.end()


def _other_notation(scan: Scanner, opener: Match) -> int:
    return scan.skip("<m> holds a notation other than LaTeX, which is not read", *opener.span())


_SHARED: Rules = (
    (r"<m(?: \d++)?>", _other_notation),
    replace(r"^[ \t]*+-{3,}+[ \t]*+$", "\n\n"),
    *DEFINITIONS,
    *HOSTED_MATHS,
    (r"<ref(?: [^<>]*+)?(?<!/)>", _footnote),
    replace(r"<ref [^<>]*+>", cites=True),
    *HTML,
    replace(r"\[\[(?i:Category|File|Image):[^\[\]]*+\]\]"),
    replace(r"\[\[(?:[^\[\]|\n]*+\|)?([^\[\]<\n]*+)\]\]", r"\1", cites=True),
    replace(r"\[\[[^\[\]|\n]*+\||\]\]|</ref>"),
    replace(r"'{2,5}|\*\*"),
)
_DOKUWIKI: Rules = (
    _heading(more_signs_is_higher=True),
    LIST_ITEM,
    TABLE_ROW,
    hide(r"/\*", r"\*/", comment=True),
    hide("%%", "%%"),
    replace(r"''[^'\n]++''|\{\{[^{}\n]*+\}\}|~~[A-Z]++~~"),
    *_SHARED,
    replace(r"\\\\(?=\s)", "\n"),
    replace(r"//|__"),
)
_MEDIAWIKI: Rules = (
    _heading(more_signs_is_higher=False),
    (r"^[*#;][*#:;]*+", _item),
    (r"^\|-", _row),
    replace(r"^:++"),
    (r"\{\{[tT]math *+\|(?:1=)?", _maths_template),
    replace(r"\{\{(?:EquationNote|EqNote)\|([^{}|]*+)\}\}", r"\\eqref{\1}"),
    replace(r"\{\{(?i:cite|sfn|harv)[^{}]*+\}\}", cites=True),
    replace(r"\{\{[^{}<$]*+\}\}|\{\{[^{}|<$]*+\|[:|]*+|\|?\}\}|__[A-Z]++__"),
    *_SHARED,
)
_OTHER_DELIMITERS: Rules = (
    *RST_MATHS,
    replace(r"``?(?=\w[^`'\n]{0,80}+'(?![\w`]))"),  # a `quotation', not code
    *FENCES,
    comment(r"^[ \t]*+[%#]++ *+(derive:.*)"),
    HEADING,
)
_PLAIN_DOKUWIKI: Rules = (*_OTHER_DELIMITERS, *_DOKUWIKI)
_PLAIN: Rules = (
    *_OTHER_DELIMITERS,
    UNDERLINED_HEADING,
    LIST_ITEM,
    hide(r"/\*", r"\*/", comment=True),
    *_MEDIAWIKI,
)
