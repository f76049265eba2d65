"""Breaking displayed equations so that they fit the page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

# Widths are in ems, estimated for Computer Modern. The `article` class has 34.5 to a line.
LINE = 33.0
_ARTICLE = 34.5
NUMBER = 3.0  # an equation's number, with the gap before it
_POINTS = {"pt": 1, "mm": 2.845, "cm": 28.45, "in": 72.27, "em": 10}
INDENT = 1.0
_SCRIPT_SCALE = 0.8
_TOKEN = re.compile(r"\\(?:left|right)(?:\\?[^a-z\s]|\\[a-z]+)|\\[A-Za-z]+|\\.|\S")
_WIDTHS = (
    dict.fromkeys(("+", "-", r"\pm", r"\mp", r"\times"), 1.25)
    | dict.fromkeys(("=", r"\sum", r"\prod", r"\int", r"\ln", r"\log"), 1.45)
    | dict.fromkeys("()[]|,ijl", 0.4)
    | dict.fromkeys((r"\mathbf", r"\boldsymbol", r"\,"), 0.15)
    | dict.fromkeys((r"\operatorname", r"\text", r"\mathrm", r"\hat", r"\bar"), 0.0)
    | {r"\exp": 1.9, r"\sqrt": 0.9, r"\mid": 0.85, r"\infty": 1.0}
)


def line_of(length: str | None) -> float:
    """The room in a line of this TeX length, in ems of 10 pt type."""
    if length is None:
        return LINE
    match = re.fullmatch(rf" *(\d+\.?\d*) *({'|'.join(_POINTS)}) *", str(length))
    if match is None or (points := float(match[1]) * _POINTS[match[2]]) < 100:
        units = ", ".join(_POINTS)
        raise ValueError(f"the width must be 100pt or more, in {units}, and not {length!r}")
    return points / 10 * LINE / _ARTICLE


def width(latex: str) -> float:
    return _group_width(iter(_TOKEN.findall(latex)))


def _group_width(tokens: Iterator[str]) -> float:
    total = script = 0.0
    for token in tokens:
        if token == "}":
            break
        if token in "^_":
            own = _SCRIPT_SCALE * _token_width(next(tokens), tokens)
            total, script = total + max(own - script, 0), own
        else:
            total, script = total + _token_width(token, tokens), 0.0
    return total


def _token_width(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group_width(tokens)
    if token in (r"\frac", r"\binom"):
        return max(_token_width(next(tokens), tokens) for _ in range(2)) + 0.35
    if token.startswith((r"\left", r"\right")):
        return 0.8
    return _WIDTHS.get(token, 0.8 if token.lstrip("\\")[:1].isupper() else 0.57)


def _breaks(latex: str) -> Iterator[tuple[int, int]]:
    """The places where a line may end, each with a penalty. Inside braces there are none."""
    braces = brackets = 0
    before = ""
    for match in _TOKEN.finditer(latex):
        token = match[0]
        if not braces and match.start() and latex[match.start() - 1] == " ":
            if token in ("+", "-", r"\pm", r"\mp") and not before.startswith(r"\left"):
                yield match.start(), 2 * brackets
            elif token in ("(", r"\left(", r"\exp") and before in (")", r"\right)", "}"):
                yield match.start(), 2 * brackets + 1
        braces += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        brackets += (token == "(" or token.startswith(r"\left")) - (
            token == ")" or token.startswith(r"\right")
        )
        before = token


def _closed(line: str) -> str:
    """`\\left` and `\\right` must pair up within a line, so those that do not get a fixed size."""
    unmatched: list[re.Match[str]] = []
    for match in re.finditer(r"\\(left|right)(?![a-z])", line):
        if match[1] == "right" and unmatched and unmatched[-1][1] == "left":
            unmatched.pop()
        else:
            unmatched.append(match)
    for match in reversed(unmatched):
        line = rf"{line[: match.start()]}\bigg{match[1][0]}{line[match.end() :]}"
    return line


def _wrapped(latex: str, room: float) -> list[str]:
    """Fill each line, but break outside brackets wherever that is possible."""
    lines: list[str] = []
    start, places = 0, list(_breaks(latex))
    while places and width(latex[start:]) > room - 2 * INDENT * bool(lines):
        fitting = places[:1]
        for place in places[1:]:
            if width(latex[start : place[0]]) > room - 2 * INDENT * bool(lines):
                break
            fitting.append(place)
        end = min(reversed(fitting), key=lambda place: place[1])[0]
        lines.append(latex[start:end].rstrip())
        start, places = end, [place for place in places if place[0] > end]
    first, *rest = map(_closed, [*lines, latex[start:]])
    signs = ("+", "-", r"\pm", r"\mp")
    return [first, *(line if line.startswith(signs) else rf"\times {line}" for line in rest)]


def aligned(equations: Sequence[tuple[str, str]], room: float = LINE) -> list[str]:
    """The lines of a display. An empty left side continues the equation above."""
    margin = max(width(left) for left, _ in equations) + _WIDTHS["="]
    fits = all(margin + width(right) <= room for _, right in equations)
    lines = []
    for left, right in equations:
        if fits or margin < room / 5:
            first, *rest = _wrapped(right, room - margin)
            lines += [f"{left} &= {first}".lstrip(), *(rf"&\quad {line}" for line in rest)]
            continue
        if left:
            first, *rest = _wrapped(left, room - INDENT)
            lines += [f"&{first}", *(rf"&\qquad {line}" for line in rest)]
            if rest and width(f"{rest[-1]} = {right}") <= room - 2 * INDENT:
                lines[-1] += f" = {right}"
                continue
        first, *rest = _wrapped(right, room - INDENT - _WIDTHS["="])
        lines += [rf"&\quad = {first}", *(rf"&\qquad {line}" for line in rest)]
    return lines


def alone(expression: str, room: float) -> list[str]:
    """The lines of a display that has no relation sign."""
    first, *rest = _wrapped(expression, room)
    return [f"&{first}", *(rf"&\qquad {line}" for line in rest)] if rest else [first]
