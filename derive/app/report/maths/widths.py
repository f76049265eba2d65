"""Estimating how wide MathML is, and folding the parts that a browser could not break."""

from __future__ import annotations

from itertools import zip_longest
from xml.etree.ElementTree import Element, SubElement

LONGEST_WHOLE = 26  # in ems; about what a column of a printed page holds
LONGEST_LINE = 16  # about what a phone shows
_LETTER, _SIGN, _CELL_PADDING, _SCRIPT = 0.56, 1.3, 0.8, 0.72
_SPACED = set("+−±∓=<>≤≥≠≈×⋅→")


def width(element: Element) -> float:
    """In ems, erring on the wide side."""
    if element.text and not len(element):
        return _SIGN if element.text in _SPACED else _LETTER * len(element.text)
    if element.tag == "mtable":
        columns = zip_longest(*(map(width, row) for row in element), fillvalue=0.0)
        return sum(max(column) + _CELL_PADDING for column in columns)
    parts = list(map(width, element)) or [0.2]
    if element.tag in ("msub", "msup", "msubsup"):
        return parts[0] + _SCRIPT * max(parts[1:], default=0)
    return max(parts) if element.tag in ("mfrac", "munder", "mover", "munderover") else sum(parts)


def fold(element: Element) -> None:
    """Set each long sum in a fraction, root or bracket on several lines, as `\\splitfrac` does."""
    if element.tag == "mtable" or width(element) <= LONGEST_WHOLE:
        return
    for child in element:
        fold(child)
    if element.tag not in ("mrow", "msqrt"):
        return
    # Brackets that stretch stay outside the lines.
    ends = [x.tag == "mo" and x.text not in _SPACED and not x.get("stretchy") for x in element]
    first, last = (1, len(element) - 1) if ends[0] and ends[-1] else (0, len(element))
    lines = _lines(element[first:last])
    if len(lines) > 1:
        table = Element("mtable", displaystyle="true")
        for line in lines:
            cell = SubElement(SubElement(table, "mtr"), "mtd")
            cell.extend([Element("mspace")] * (line is not lines[0]) + line)
        element[first:last] = [table]


def _lines(row: list[Element]) -> list[list[Element]]:
    terms: list[list[Element]] = [[]]
    for part in row:
        terms += [[]] * (part.text in ("+", "−") and bool(terms[-1]))
        terms[-1].append(part)
    lines: list[list[Element]] = []
    room = -1.0
    for term in terms:
        needed = sum(map(width, term))
        if needed > room:
            lines.append([])
            room = LONGEST_LINE
        lines[-1] += term
        room -= needed
    return lines
