"""LaTeX as MathML that is safe to put in a page, with the parts that differ marked.

The converter's tree is written out here, with known elements and attributes only and all text
escaped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from xml.etree.ElementTree import Element

from markupsafe import Markup

from derive.app.report.maths.conversion import MAX_LENGTH, converted
from derive.app.report.maths.marking import RELATIONS, Marks, differences, left_side, shows

_SCRIPTS = {"msub", "msup", "msubsup"}
_ROWS = {"mrow", "mstyle", "msqrt", "mtd", "menclose"}
_ELEMENTS = {
    *_SCRIPTS,
    *("mrow", "mstyle", "msqrt", "mroot", "mfrac", "mpadded", "mphantom", "mspace", "merror"),
    *("mi", "mn", "mo", "mtext", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("mmultiscripts", "mprescripts"),
}
_LENGTH = r"-?[0-3](\.\d+)?(em)?"
_ATTRIBUTES = {
    "mathvariant": "normal",
    "form": "[a-z]+",
    "scriptlevel": "[12]",
    "style": r"((text-align|justify-items|(border|padding)-[a-z]+): ?[a-z\d. -]+;?)+",
    **dict.fromkeys(["width", "minsize", "maxsize", "lspace", "rspace", "linethickness"], _LENGTH),
    **dict.fromkeys(["stretchy", "symmetric", "largeop", "movablelimits"], "true|false"),
    **dict.fromkeys(["accent", "accentunder", "displaystyle"], "true|false"),
}
_RULES = {"mover": "overline", "munder": "underline"}
_LONG_TERM = 12  # symbols, after which a line may break inside brackets or between factors
_BREAKS = RELATIONS | set("+−")


def formula(latex: str, against: str | None = None) -> Markup:
    """A displayed row, with what differs from `against` marked, or else its source.

    A row that starts at its sign borrows the left side of `against`, so that the two line up.
    """
    row = converted(latex)
    if row is None:
        return Markup("<code>{}</code>").format(latex[:MAX_LENGTH])
    other = (converted(against) if against else None) or []
    whole = [*left_side(other, row), *row]
    return _broken(whole, differences(row, other), '<math displaystyle="true">')


def inline(latex: str) -> Markup | None:
    """Maths within a sentence. None unless all of it can be typeset."""
    row = converted(latex)
    if not row or any(next(element.iter("merror"), None) is not None for element in row):
        return None
    return _broken(row, Marks(), "<math>")


def _broken(row: list[Element], marks: Marks, opener: str) -> Markup:
    """Browsers do not break MathML into lines, so each term is a `math` element of its own."""
    return Markup(
        "".join(
            f"{opener}{'<mspace></mspace>' * bool(number)}{_run(term, marks)}</math>"
            for number, term in enumerate(_terms(row))
        )
    )


def _terms(row: list[Element]) -> Iterator[list[Element]]:
    term: list[Element] = []
    depth = size = 0
    for element in row:
        texts = [leaf.text for leaf in element.iter() if shows(leaf)]
        after_sign = not term or term[-1].text in _BREAKS
        sign = element.text in _BREAKS and (depth <= 0 or size > _LONG_TERM)
        factor = depth <= 0 and size > _LONG_TERM and (len(texts) > 3 or element.text == "⋅")
        if not after_sign and (sign or factor):
            yield term
            term, size = [], 0
        depth += sum((text in ("(", "[")) - (text in (")", "]")) for text in texts)
        size += len(texts)
        term.append(element)
    yield term


def _differs(element: Element, marks: Marks) -> bool:
    leaves = [leaf for leaf in element.iter() if shows(leaf)] if marks.symbols else []
    return bool(leaves) and marks.symbols.issuperset(leaves)


def _run(row: Sequence[Element], marks: Marks) -> str:
    """Neighbours that differ share one mark."""
    pieces = []
    for differs, group in groupby(row, lambda element: _differs(element, marks)):
        inside = "".join(_written(element, Marks() if differs else marks) for element in group)
        pieces.append(f'<mrow class="differs">{inside}</mrow>' if differs else inside)
    return "".join(pieces)


def _written(element: Element, marks: Marks) -> str:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and re.fullmatch(_ATTRIBUTES[name], value)
    }
    rows = [list(element)] if element.tag in _ROWS else [[child] for child in element]
    if element.tag == "menclose":
        attributes["class"] = "boxed" if element.get("notation") == "box" else "struck"
    elif tag in _RULES and element[-1].text == "\u0332":  # a border stretches in every browser
        tag, attributes, rows = "mrow", {"class": _RULES[tag]}, rows[:1]
    listed = "".join(f' {name}="{value}"' for name, value in attributes.items())
    inside = escape(element.text or "") + "".join(_run(row, marks) for row in rows)
    written, gap = f"<{tag}{listed}>{inside}</{tag}>", '<mspace class="gap"></mspace>'
    if side := marks.gaps.get(element):
        return f"<mrow>{gap + written if side == 'before' else written + gap}</mrow>"
    return written
