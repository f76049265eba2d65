"""Finding macro definitions outside maths, and following those that wrap a display."""

from __future__ import annotations

import re

from derive.text.documents.builder import DisplayMacro
from derive.text.documents.conditionals import keep_for_later
from derive.text.documents.delimiters import ENVIRONMENT, closer_of, find_closer, unclosed
from derive.text.documents.formulas import emit_formula
from derive.text.documents.scanner import Match, Rules, Scanner

MAX_DISPLAY_MACROS = 50

_COMMAND = r"\\(?:[a-zA-Z@]++|.)"
_GAP = r"(?:\s|%.*+)*+"
_OPTION = r"\[[^\[\]]*+\]"
_NAME = rf"(?:<>)?\*?\s*+(?:\{{\s*+({_COMMAND})\s*+\}}|({_COMMAND}))"
# How many braced groups follow the name.
_GROUPS = {
    "(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator": 1,
    "DeclarePairedDelimiter|(?:New|Renew|Provide|Declare)DocumentCommand": 2,
    "DeclarePairedDelimiterX": 3,
}
_PLAIN = r"\{([^{}]*+)\}"
# What a definition comes to inside maths, with no overlay and no star.
_IN_MATHS = (
    (re.compile(r"(?<=command)<>"), ""),
    (
        re.compile(r"\\ifmmode(?![a-zA-Z])(.*?)(?:\\else(?![a-zA-Z]).*?)?\\fi(?![a-zA-Z])", re.S),
        r"\1",
    ),
    (re.compile(rf"\\@ifstar\s*+{_PLAIN}\s*+\{{([^{{}}*]*+)\*?\}}"), r"\2"),
)
_OPENER = re.compile(rf"\s*+(?:\\begin *\{{({ENVIRONMENT})\}}|\\\[|\$\$)")
_BARE_ENVIRONMENT = re.compile(r"\\(end)?(equation|align|gather|multline)(?![a-zA-Z])")
_CLOSER = re.compile(rf"(\\end\{{{ENVIRONMENT}\}}|\\\]|\$\$)\s*+(?:\\[a-z]++\s*+)?$")
_LAYOUT = re.compile(
    r"\\(?:begin|end|label|tag) *\{[^{}]*+\}(?:\{[lcr\d]*+\})?|\\[\[\]]|\\(?:nonumber|notag|boxed)"
    r"|\\displaystyle|%.*|[\s${}.,]"
)


def arguments(scan: Scanner, start: int, count: int) -> list[tuple[int, int]] | None:
    """The extents of the next `count` arguments, braces included and options passed over."""
    found = []
    for _ in range(count):
        gap = scan.at(rf"{_GAP}(?:{_OPTION}{_GAP}){{0,2}}", start)
        first = gap.end() if gap else start
        token = scan.at(rf"{_COMMAND}|[^{{}}]", first)
        end = token.end() if token else scan.group_end(first)
        if end is None:
            return None
        found.append((first, end))
        start = end
    return found


def inside(argument: tuple[int, int]) -> tuple[int, int]:
    """An argument's extent without its braces."""
    first, end = argument
    return first + 1, max(first + 1, end - 1)


def _define(scan: Scanner, head: Match, name: str, groups: int) -> int:
    parts = arguments(scan, head.end(), groups)
    if not parts:
        return scan.skip(f"the definition of {name} is never closed", *head.span())
    first, end = parts[-1]
    parameters = re.findall(r"[\[#](\d)", scan.text[head.start() : parts[0][0]])
    body = scan.text[first + 1 : end - 1]
    if not _note_display(scan, name, body, int(max(parameters, default="0"))):
        if not head[0].startswith((r"\gdef", r"\xdef")) and not scan.text.endswith(
            r"\global", 0, head.start()
        ):
            keep_for_later(scan, name, head)
        _emit(scan, head.start(), end)
    return end


def _emit(scan: Scanner, start: int, end: int) -> None:
    latex = re.sub(
        r"(\\.)|%.*", lambda match: match[1] or " " * len(match[0]), scan.text[start:end]
    )
    for pattern, kept in _IN_MATHS:
        latex = pattern.sub(kept, latex)
    scan.flush()
    scan.reading.define(latex, scan.span(start, end))


def _note_display(scan: Scanner, name: str, body: str, count: int) -> bool:
    """Remember a macro that only opens a display, closes one, or puts one round its argument."""
    reading = scan.reading
    opens, closes = _OPENER.match(body), _CLOSER.search(body)
    inner = r"aligned|alignedat|gathered|split"
    rest = _LAYOUT.sub("", body)
    if not (opens or closes) or len(reading.setup.display_macros) >= MAX_DISPLAY_MACROS:
        return False
    if opens and not re.fullmatch(inner, opens[1] or ""):
        closer = rf"\end{{{opens[1]}}}" if opens[1] else opens[0].strip().replace("[", "]")
        wraps = closes and re.fullmatch(r"#[1-9]", rest) and int(rest[1]) <= count
        formula = int(rest[1]) if wraps else None
        reading.setup.display_macros[name] = DisplayMacro(
            closer, count, formula, bool(wraps or not rest)
        )
    if closes and not rest and not re.search(inner, closes[1]):
        spellings = reading.setup.closing_macros.setdefault(closes[1], [])
        spellings += [name][: MAX_DISPLAY_MACROS - len(spellings)]
        return True
    return name in reading.setup.display_macros


def use_display_macro(scan: Scanner, call: Match, name: str) -> int | None:
    macro = scan.reading.setup.display_macros.get(name)
    if macro is None:
        return None
    parts = arguments(scan, call.end(), macro.arguments)
    if parts is None:
        return unclosed(scan, call)
    end = parts[-1][1] if parts else call.end()
    if not macro.readable:
        message = f"{name} builds a display that was not read; write the formula out"
        return scan.skip(message, call.start(), end)
    label = scan.text[slice(*inside(parts[0]))] if parts and macro.formula != 1 else None
    if macro.formula:
        emit_formula(scan, *inside(parts[macro.formula - 1]), True, label)
        return end
    close = find_closer(scan, call, closer_of(scan, macro.closer))
    if not close or close.start() < end:
        return unclosed(scan, call)
    emit_formula(scan, end, close.start(), True, label)
    return close.end()


def _spelled_out(command: Match) -> str:
    return rf"\{command[1] or 'begin'}{{{command[2]}}}"


def _environment(scan: Scanner, head: Match) -> int:
    parts = arguments(scan, head.end(), 2 + ("Document" in head[0]))
    if not parts:
        return head.end()
    for side, (first, end) in zip(["begin", "end"], parts[-2:], strict=True):
        body = _BARE_ENVIRONMENT.sub(_spelled_out, scan.text[first + 1 : end - 1])
        _note_display(scan, rf"\{side}{{{head[1]}}}", body, 0)
    return parts[-1][1]


def _let(scan: Scanner, match: Match) -> int:
    _emit(scan, *match.span())
    return match.end()


def _command_rule(keywords: str, groups: int) -> Rules:
    return (
        (
            rf"\\(?:{keywords}){_NAME}",
            lambda scan, head: _define(scan, head, head[1] or head[2], groups),
        ),
    )


DEFINITIONS: Rules = (
    *(rule for keywords, groups in _GROUPS.items() for rule in _command_rule(keywords, groups)),
    (
        rf"\\[gex]?def\s*+({_COMMAND})[^{{}}\n]{{0,80}}+(?=\s*+\{{)",
        lambda scan, head: _define(scan, head, head[1], 1),
    ),
    (rf"\\let\s*+{_COMMAND}\s*+=?\s*+{_COMMAND}", _let),
    (
        r"\\(?:(?:re)?newenvironment\*?|(?:New|Renew)DocumentEnvironment)\s*+\{([^{}]*+)\}",
        _environment,
    ),
)
