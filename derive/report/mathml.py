"""LaTeX as MathML that is safe to put in a page, with the parts that differ marked.

latex2mathml passes text and attributes through as they are, so its tree is written out here,
with known elements and attributes only and all text escaped.
"""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH = 4_000

_SCRIPTS = {"msub", "msup", "msubsup"}
_ELEMENTS = {
    *_SCRIPTS,
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_ATTRIBUTES = {
    "mathvariant": r"[a-z-]+",
    "form": r"[a-z]+",
    "linethickness": r"0",
    "width": r"[0-2](\.\d+)?em",
    **dict.fromkeys(["minsize", "maxsize"], r"[0-3](\.\d+)?em"),
    **dict.fromkeys(["stretchy", "fence", "accent", "movablelimits"], r"true|false"),
}
# Layout of the row in its display, and commands that would let a note define its own expansion.
_NOT_SHOWN = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|^\s*•|\\\\\s*$")
_DEFINES = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)\b")


def formula(latex: str, against: str | None = None, part: str | None = None) -> Markup:
    """Marks what differs from `against`, or else the first place where `part` stands."""
    tree = _tree(latex)
    if tree is None:
        return Markup("<code>{}</code>").format(latex[:MAX_LENGTH])
    leaves, marked = _leaves(tree), set()
    if against and (other := _tree(against)) is not None:
        for change, start, end, _, _ in _matcher(leaves, _leaves(other)).get_opcodes():
            if change != "equal":
                # Where something is only missing here, mark the symbol beside the gap.
                beside = [leaf for leaf in leaves[max(0, start - 1) : end + 1] if leaf.tag != "mo"]
                marked |= set(leaves[start:end] or beside[:1])
    elif part and (piece := _tree(part)) is not None:
        start, _, size = _matcher(leaves, _leaves(piece)).find_longest_match()
        if size == len(_leaves(piece)) < len(leaves):
            marked = set(leaves[start : start + size])
    return Markup(_written(tree, marked))


def _tree(latex: str) -> Element | None:
    latex = _NOT_SHOWN.sub("", latex)
    if "\\begin" not in latex:
        latex = re.sub(r"(?<!\\)&|\\\\|•", " ", latex)
    if len(latex) > MAX_LENGTH or _DEFINES.search(latex) or latex.count("{") > MAX_LENGTH // 20:
        return None
    try:
        return convert_to_element(latex, display="block")
    except Exception:  # the library has no common base for its errors
        return None


def _leaves(tree: Element) -> list[Element]:
    return [element for element in tree.iter() if (element.text or "").strip()]


def _matcher(first: list[Element], second: list[Element]) -> SequenceMatcher[str | None]:
    texts = [[leaf.text for leaf in leaves] for leaves in (first, second)]
    return SequenceMatcher(None, texts[0], texts[1], autojunk=False)


def _written(element: Element, marked: set[Element]) -> str:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and re.fullmatch(_ATTRIBUTES[name], value)
    }
    text = unescape(element.text or "")
    if tag == "math":
        attributes["displaystyle"] = "true"
    if tag == "mo" and text in "()[]|" and "fence" not in attributes:
        attributes.setdefault("stretchy", "false")
    if element in marked or (tag in _SCRIPTS and not marked.isdisjoint(element)):
        attributes["class"] = "differs"
        marked = set()
    listed = "".join(f' {name}="{value}"' for name, value in attributes.items())
    inside = escape(text) + "".join(_written(child, marked) for child in element)
    return f"<{tag}{listed}>{inside}</{tag}>"
