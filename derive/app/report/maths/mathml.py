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

from derive.app.report.maths import widths
from derive.app.report.maths.conversion import MAX_LENGTH, converted
from derive.app.report.maths.marking import RELATIONS, Marks, differences, left_side, shows

WIDTHS = (25, 30, 35, 40, 45, 50, 60, 70, 85, 100, 125, 150, 200)
_SCRIPTS = {"msub", "msup", "msubsup"}
_ROWS = {"mrow", "mstyle", "msqrt", "mtd", "menclose"}
_ELEMENTS = {
    *_SCRIPTS,
    *("mrow", "mstyle", "msqrt", "mroot", "mfrac", "mpadded", "mphantom", "mspace"),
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
        return Markup('<code class="source">{}</code>').format(latex[:MAX_LENGTH])
    other = (converted(against) if against else None) or []
    whole = [*left_side(other, row), *row]
    marks = differences(row, other)
    for element in whole:
        widths.fold(element)
    return _broken(whole, marks, ' displaystyle="true"')


def inline(latex: str) -> Markup | None:
    """Maths within a sentence. None unless all of it can be typeset."""
    row = converted(latex)
    return _broken(row, Marks(), "") if row else None


def _broken(row: list[Element], marks: Marks, attributes: str) -> Markup:
    """Browsers do not break MathML into lines, so each term is a `math` element of its own."""
    terms = (
        f"<math{attributes}{_size(term)}>{'<mspace></mspace>' * bool(number)}{_run(term, marks)}"
        for number, term in enumerate(_terms(row))
    )
    return Markup("".join(f"{term}</math>" for term in terms))


def _size(term: list[Element]) -> str:
    """Paper cannot scroll, so a wide term says how far it must shrink there."""
    needed = sum(map(widths.width, term))
    step = next((step for step in WIDTHS if step >= needed), WIDTHS[-1])
    return f' class="ems-{step}"' * (step > WIDTHS[0])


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
    """A table's rows and cells must stay its children, so their content is marked instead."""
    markable = marks.symbols and element.tag not in ("mtr", "mtd")
    leaves = [leaf for leaf in element.iter() if shows(leaf)] if markable else []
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
    if tag == "mo" and "minsize" in attributes:
        # As the base of a script, a browser would not stretch it. Beside an empty letter, it does.
        written = f"<mrow>{written}<mi></mi></mrow>"
    if side := marks.gaps.get(element):
        return f"<mrow>{gap + written if side == 'before' else written + gap}</mrow>"
    return written
