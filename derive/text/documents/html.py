"""The HTML that Markdown and the wikis let authors mix in."""

from __future__ import annotations

import re
from html import unescape

from derive.text.documents.delimiters import emit_wrapped, unclosed
from derive.text.documents.macro_tables import read_script
from derive.text.documents.scanner import Match, Rules, Scanner, hide, replace
from derive.text.documents.theorems import scope_kind

_CODE = "pre|code|kbd|tt|style|nowiki|syntaxhighlight|source|file|svg"
_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|small|big|mark|img|del|ins|cite|references"
_BLOCK = (
    "p|div|center|blockquote|details|summary|figure|figcaption|section|table|thead|tbody|tr|td|th"
    "|ul|ol|li|dl|dd|dt|hr|wrap"
)
_SCOPES = {
    **dict.fromkeys(["div", "section", "ul", "ol", "table"], ""),
    "li": "item",
    "tr": "cell",
    "details": "note",
}
# An attribute has a value, which tells a tag from the prose "a <b and c> d".
_ATTRIBUTES = r"(?:\s[^<>=$]*+=[^<>]*+| [a-z]++| */)?"


def _entity(scan: Scanner, match: Match) -> int:
    scan.write(unescape(match[0]).replace("\xa0", " "))
    return match.end()


def _math_script(scan: Scanner, opener: Match) -> int:
    close = scan.find("</script>", opener.end())
    if not close:
        return unclosed(scan, opener)
    emit_wrapped(scan, opener.end(), close.start(), display="display" in opener[0])
    return close.end()


def _script(scan: Scanner, opener: Match) -> int | None:
    close = scan.find("</script>", opener.end())
    if not close:
        return None
    read_script(scan.span(opener.end(), close.start()), scan.reading)
    return close.end()


def _heading(scan: Scanner, opener: Match) -> int:
    close = scan.find(r"</h[1-6]>", opener.end())
    if not close:
        return opener.end()
    scan.heading(int(opener[1]), opener.end(), close.start())
    return close.end()


def _block(scan: Scanner, tag: Match) -> int:
    name = tag[2].lower()
    scan.write("\n\n")
    if name not in _SCOPES:
        return tag.end()
    if tag[1] or name in ("li", "tr"):  # these two need no end tag
        scan.close(f"<{name}", tag, within=() if tag[1] else ("<ul", "<ol", "<table"))
    if not tag[1] and not tag[3].endswith("/"):
        classes = re.search(r"class *= *(\"[^\"]*|'[^']*|\S*)", tag[3])
        scan.open(_SCOPES[name] or scope_kind(classes[1] if classes else ""), tag, f"<{name}")
    return tag.end()


HTML: Rules = (
    hide("<!--", "-->", comment=True),
    (r"<script type=.math/tex[^<>]*+>", _math_script),
    (r"<script(?:\s[^<>]*+)?>", _script),
    hide(rf"<((?i:{_CODE}))(?:\s[^<>]*+)?(?<!/)>", r"</(?i:\1)>"),
    (rf"<h([1-6]){_ATTRIBUTES}>", _heading),
    replace(r"<a\s+href[^<>]*+>|<?https?://[^\s<>|\]]++>?", cites=True),
    replace(r"<br */?>", "\n"),
    replace(rf"</?(?:{_INLINE}){_ATTRIBUTES}>"),
    (rf"<(/?)((?i:{_BLOCK}))({_ATTRIBUTES})>", _block),
    (r"&(?:[a-zA-Z]{2,10}|#\d{1,6}|#x[0-9a-fA-F]{1,5});", _entity),
)
