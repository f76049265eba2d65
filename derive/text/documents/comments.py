"""Writing a `derive:` comment in a note's own format."""

from __future__ import annotations

import re

from derive.text.source import Span

_CLOSES_MATHS = re.compile(r"[$⟧⟫]|\\[\])]|</(?:math|latex)>|\\end\{(?:equation|align)|`")
_FORMS = {
    "dokuwiki": "/* derive: {} */",
    "latex": "% derive: {}",
    "rst": ".. derive: {}",  # it has no comment within a line, so this goes before the paragraph
    "typst": "// derive: {}",
}


def comment_after(row: Span, words: str, format: str) -> str | None:
    """For the end of the row's line, in TeX's way if the maths goes on. Word has no comments."""
    if format == "word":
        return None
    rest = row.source.text[row.end : row.end + 2_000].partition("\n")[0]
    if format not in ("latex", "typst") and not _CLOSES_MATHS.search(rest):
        return f"% derive: {words.replace('$', '')}"  # a dollar would end the display
    return _FORMS.get(format, "<!-- derive: {} -->").format(words)
