"""LaTeX as MathML that is safe to put in a page, with the parts that differ marked.

latex2mathml passes text and attributes through as they are, so its tree is written out here,
with known elements and attributes only and all text escaped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from html import escape, unescape
from itertools import groupby
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH = 4_000
MAX_DEPTH = 100

_SCRIPTS = {"msub", "msup", "msubsup"}
_ROWS = {"mrow", "mstyle", "msqrt", "mtd"}
_ELEMENTS = {
    *_SCRIPTS,
    *_ROWS,
    *("mi", "mn", "mo", "mtext", "mspace", "mpadded", "mphantom", "mfrac", "mroot"),
    *("munder", "mover", "munderover", "mtable", "mtr"),
}
_ATTRIBUTES = {
    "mathvariant": r"[a-z-]+",
    "form": r"[a-z]+",
    "linethickness": r"0",
    "width": r"[0-2](\.\d+)?em",
    **dict.fromkeys(["minsize", "maxsize"], r"[0-3](\.\d+)?em"),
    **dict.fromkeys(["stretchy", "fence", "accent", "movablelimits", "displaystyle"], "true|false"),
}
_RELATIONS = set("=<>≤≥≠≈≡∝∼≔")
_LONG_TERM = 20  # symbols, after which a line may break inside brackets
_BREAKS = _RELATIONS | set("+−")
_NOT_SHOWN = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|\\\\\s*$")
# The library would expand these itself, with no limit.
_DEFINES = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)\b")


def formula(latex: str, against: str | None = None, part: str | None = None) -> Markup:
    """Marks what differs from `against`, or else the last place where `part` stands.

    Browsers do not break MathML into lines, so each term is a `math` element of its own.
    """
    row = _row(latex)
    if row is None:
        return Markup("<code>{}</code>").format(latex[:MAX_LENGTH])
    marked: set[Element] = set()
    if against and (other := _row(against)):
        marked = _differences(_leaves(row), _leaves(other))
    elif part and (piece := _row(part)):
        leaves, wanted = _leaves(row)[::-1], _leaves(piece)[::-1]
        start, _, size = _matcher(leaves, wanted).find_longest_match()
        marked = set(leaves[start : start + size] if size == len(wanted) < len(leaves) else ())
    return Markup(
        "".join(
            f'<math displaystyle="true">{"<mspace></mspace>" * bool(number)}'
            f"{_run(term, marked)}</math>"
            for number, term in enumerate(_terms(row))
        )
    )


def _row(latex: str) -> list[Element] | None:
    latex = _NOT_SHOWN.sub("", latex)
    if "\\begin" not in latex:
        latex = re.sub(r"(?<!\\)&|\\\\|•", " ", latex)
    if len(latex) > MAX_LENGTH or _DEFINES.search(latex):
        return None
    try:
        row = level = list(convert_to_element(latex, display="block")[0])
    except Exception:  # the library has no common base for its errors
        return None
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    return None if level else row


def _text(element: Element) -> str:
    return unescape(element.text or "")


def _leaves(row: Sequence[Element]) -> list[Element]:
    return [leaf for element in row for leaf in element.iter() if _text(leaf).strip()]


def _matcher(first: list[Element], second: list[Element]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [*map(_text, first)], [*map(_text, second)], autojunk=False)


def _differences(ours: list[Element], theirs: list[Element]) -> set[Element]:
    """A row that starts at its sign is compared with what follows the other's sign."""
    if theirs and _text(theirs[0]) in _RELATIONS and ours and _text(ours[0]) not in _RELATIONS:
        ours = _from_sign(ours, len(theirs))
    elif ours and _text(ours[0]) in _RELATIONS:
        theirs = _from_sign(theirs, len(ours))
    marked = set()
    for change, start, end, _, _ in _matcher(ours, theirs).get_opcodes():
        if change != "equal":
            # Where something is only missing here, mark the symbol beside the gap.
            beside = [leaf for leaf in ours[max(0, start - 1) : end + 1] if leaf.tag != "mo"]
            marked |= set(ours[start:end] or beside[:1])
    return marked


def _from_sign(leaves: list[Element], length: int) -> list[Element]:
    tails = [leaves[index:] for index, leaf in enumerate(leaves) if _text(leaf) in _RELATIONS]
    return min(tails, key=lambda tail: abs(len(tail) - length), default=leaves)


def _terms(row: list[Element]) -> Iterator[list[Element]]:
    term: list[Element] = []
    depth = 0
    for element in row:
        texts = [_text(leaf) for leaf in element.iter()]
        depth += sum((text in ("(", "[")) - (text in (")", "]")) for text in texts)
        sign = _text(element) in _BREAKS and term and _text(term[-1]) not in _BREAKS
        if sign and (depth <= 0 or len(term) > _LONG_TERM):
            yield term
            term = []
        term.append(element)
    yield term


def _differs(element: Element, marked: set[Element]) -> bool:
    if not marked:
        return False
    if element.tag in _SCRIPTS and any(_differs(child, marked) for child in element):
        return True
    leaves = _leaves([element])
    return bool(leaves) and marked.issuperset(leaves)


def _run(row: Sequence[Element], marked: set[Element]) -> str:
    """Neighbours that differ share one mark."""
    pieces = []
    for differs, group in groupby(row, lambda element: _differs(element, marked)):
        inside = "".join(_written(element, set() if differs else marked) for element in group)
        pieces.append(f'<mrow class="differs">{inside}</mrow>' if differs else inside)
    return "".join(pieces)


def _written(element: Element, marked: set[Element]) -> str:
    tag, text = element.tag if element.tag in _ELEMENTS else "mrow", _text(element)
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and re.fullmatch(_ATTRIBUTES[name], value)
    }
    if tag == "mi" and text in ("±", "∓"):
        tag = "mo"
    elif tag in ("mi", "mo") and len(text) > 1 and text.isalpha():
        tag, attributes = "mo", {**attributes, "lspace": "0.1em", "rspace": "0.17em"}
    elif tag == "mo" and text in "()[]|" and "fence" not in attributes:
        attributes.setdefault("stretchy", "false")
    rows = [list(element)] if tag in _ROWS else [[child] for child in element]
    listed = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{listed}>{escape(text)}{''.join(_run(row, marked) for row in rows)}</{tag}>"
