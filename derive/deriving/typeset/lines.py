"""Breaking displayed equations so that they fit the page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# Widths are in ems, estimated for Computer Modern. The `article` class has 34.5 to a line.
LINE = 33.0
_ARTICLE = 34.5
NUMBER = 3.0  # an equation's number, with the gap before it
_POINTS = {"pt": 1, "mm": 2.845, "cm": 28.45, "in": 72.27, "em": 10}
INDENT = 1.0
_LETTER = 0.47
_SCRIPT_SCALE = 0.8
_TOKEN = re.compile(r"\\(?:left|right)(?:\\?[^a-z\s]|\\[a-z]+)|\\[A-Za-z]+|\\.|\S")
_GRID = re.compile(r"\\begin\{\w+\}(.*?)\\end\{\w+\}")
_WITH_LIMITS = (r"\sum", r"\prod", r"\min", r"\max")
_OPEN_A_FACTOR = ("(", r"\left(", r"\exp", r"\int", r"\prod", r"\frac")
_WIDTHS = (
    dict.fromkeys(("+", "-", r"\pm", r"\mp", r"\times"), 1.25)
    | dict.fromkeys(
        ("=", "<", ">", r"\leq", r"\geq", r"\propto", r"\sum", r"\prod", r"\int", r"\ln", r"\log"),
        1.45,
    )
    | dict.fromkeys("()[]|,ijl", 0.4)
    | dict.fromkeys((r"\mathbf", r"\boldsymbol", r"\,"), 0.15)
    | dict.fromkeys(
        (r"\operatorname", r"\text", r"\mathrm", r"\hat", r"\bar", r"\mathbb", r"\mathcal", "&"),
        0.0,
    )
    | {r"\exp": 1.9, r"\sqrt": 0.9, r"\mid": 0.85, r"\infty": 1.0, r"\quad": 1.0, r"\qquad": 2.0}
    | {r"\boxed": 0.7, r"\odot": 1.25, r"\dots": 1.4, r"\arg": 1.6, r"\tanh": 2.2}
    | dict.fromkeys((r"\min", r"\max"), 2.0)
)


def line_of(length: str) -> float:
    """The room in a line of this TeX length, in ems of 10 pt type."""
    match = re.fullmatch(rf" *(\d+\.?\d*) *({'|'.join(_POINTS)}) *", str(length))
    if match is None or (points := float(match[1]) * _POINTS[match[2]]) < 100:
        units = ", ".join(_POINTS)
        raise ValueError(f"the width must be 100pt or more, in {units}, and not {length!r}")
    return points / 10 * LINE / _ARTICLE


def width(latex: str) -> float:
    latex = _GRID.sub(lambda grid: f"(({max(grid[1].split(chr(92) * 2), key=width)}))", latex)
    return _group_width(iter(_TOKEN.findall(latex)))


def _group_width(tokens: Iterator[str], nested: bool = False) -> float:
    total = script = 0.0
    for token in tokens:
        if token == "}":
            break
        if token in "^_":
            own = _SCRIPT_SCALE * _token_width(next(tokens), tokens)
            total, script = total + max(own - script, 0), max(own, script)
        else:
            own = _token_width(token, tokens)
            total, script = total + own, own if token in _WITH_LIMITS and not nested else 0.0
    return total


def _token_width(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group_width(tokens, nested=True)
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
            elif token in _OPEN_A_FACTOR and before in (")", r"\right)", "}"):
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


@dataclass(frozen=True)
class Equation:
    """One row of a display, in LaTeX. With no left side it continues the row above, and with no
    sign it is an expression on its own.
    """

    left: str
    sign: str = ""
    right: str = ""


def aligned(equations: Sequence[Equation], room: float = LINE) -> list[list[str]]:
    """The lines of each row of a display."""
    margin = max(width(each.left) for each in equations) + _WIDTHS["="]
    fits = all(margin + width(each.right) <= room for each in equations)
    at_signs = all(each.sign for each in equations) and (fits or margin < room / 4)
    return [
        _at_its_sign(each, room - margin) if at_signs else _flush_left(each, room)
        for each in equations
    ]


def _at_its_sign(equation: Equation, room: float) -> list[str]:
    first, *rest = _wrapped(equation.right, room)
    return [
        f"{equation.left} &{equation.sign} {first}".lstrip(),
        *(rf"&\quad {line}" for line in rest),
    ]


def _flush_left(equation: Equation, room: float) -> list[str]:
    lines, ending = [], f"{equation.sign} {equation.right}"
    if equation.left:
        first, *rest = _wrapped(equation.left, room - INDENT)
        lines = [f"&{first}", *(rf"&\qquad {line}" for line in rest)]
        if not equation.sign:
            return lines
        if width(f"{lines[-1]} {ending}") <= room and (rest or width(ending) < 3):
            return [*lines[:-1], f"{lines[-1]} {ending}"]
    first, *rest = _wrapped(equation.right, room - INDENT - _WIDTHS["="])
    return [*lines, rf"&\quad {equation.sign} {first}", *(rf"&\qquad {line}" for line in rest)]


def extent(lines: Sequence[str]) -> float:
    """The width of the lines once they are aligned."""
    columns = zip(*(line.partition("&")[::2] for line in lines), strict=True)
    return sum(max(map(width, column)) for column in columns)


def text_width(latex: str) -> float:
    """Of words with formulas among them."""
    pieces = latex.split("$")
    words = re.sub(r"\\eqref\{[^}]*\}", "(00)", "".join(pieces[::2]))
    return _LETTER * len(words) + sum(map(width, pieces[1::2]))


def height(line: str) -> float:
    """Of a line of a display, with the gap below it."""
    if r"\begin" in line:
        tallest = max(grid.count("\\\\") for grid in line.split(r"\begin"))
        return 1.3 * (tallest + 1) + 1.0
    operators, fractions = (
        re.search(r"\\(sum|prod|int)", line),
        re.search(r"\\(frac|binom|bigg)", line),
    )
    stacked = re.search(r"\\frac\{([^{}]|\{[^{}]*\})*(\}\{[^{}]*)?\\(frac|sqrt)", line)
    return (3.5 if operators else 3.1 if stacked else 2.7 if fractions else 1.6) + 0.6 * (
        r"\boxed" in line
    )
