"""A row of a note as a MathML tree.

math-core does the converting, and wants a whole, standard formula. A row is a fragment in its
author's dialect, so it is first made whole: brackets are closed, alignment marks and colours are
dropped, and maths is lifted out of text. What would not look as it does in the note is refused.
"""

from __future__ import annotations

import re
from copy import copy
from dataclasses import dataclass, field
from functools import cache, lru_cache
from html import unescape
from importlib.resources import files
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

from derive.app.report.maths import units
from derive.text.latex.macros import Macros
from derive.text.latex.tokens import Token, render, tokenize
from derive.text.latex.vocabulary import DISPLAYS, FONTS, INVISIBLE, SPELLINGS, commands

MAX_LENGTH = 4_000
MAX_DEPTH = 100

_CONVERTER = LatexToMathML(
    ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False
)
_WITHOUT_ARGUMENT = commands("label tag tag* color textcolor href class style cssId vspace mspace")
_DROPPED = commands("nonumber notag ensuremath lefteqn shoveleft shoveright Aboxed mathclap smash")
_DROPPED |= commands("mathllap mathrlap tiny footnotesize small normalsize large Large")
_STAND_INS = {
    "bold": r"\boldsymbol",
    "upright": r"\mathrm",
    "italic": r"\mathit",
    **{font: f"\\{font}" for font in ("mathcal", "mathbb", "mathfrak")},
}
_TEXT = {r"\text", r"\textbf", r"\fbox"}
_SIDES = {r"\left": "left", r"\mleft": "left", r"\right": "right", r"\mright": "right"}
_TABLES = {
    **dict.fromkeys(DISPLAYS - {"array"}, "aligned"),
    "smallmatrix": "matrix",
    "psmallmatrix": "pmatrix",
    "bsmallmatrix": "bmatrix",
    "subarray": "array",
}
_BRACKETS = {"": "..", "p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": (r"\|", r"\|")}
_MAX_COLUMNS = 30
_TEXT_STYLES = commands(
    """text textbf textit textrm textsf texttt textsc textup textnormal emph mbox bf it rm sf em
    underline small footnotesize scriptsize tiny normalfont upshape xspace ensuremath nonumber"""
)
_TEXT_SYMBOLS = {r"\dots": "…", r"\ldots": "…", r"\S": "§", r"\textdegree": "°"}
_COUNTED = ("alignat", "alignedat", "IEEEeqnarray")
_MATHS_IN_TEXT = re.compile(r"(?<!\\)\$(.*?)(?<!\\)\$|\\\((.*?)\\\)", re.S)
_TEXT_MARKUP = re.compile(
    r"\\(?:eq|c|C|auto)?ref\s*\{([^{}]*)\}|\\([&%#$_{}])"
    r"|(\\[,;: \\\n]|\\q?quad|\\thinspace|~)|\\[a-zA-Z]+|[{}$\\]"
)


def converted(latex: str) -> list[Element] | None:
    """None if the row cannot be typeset, as when it has a command that nobody knows."""
    if len(latex) > MAX_LENGTH:
        return None
    latex = re.sub(r"&(?:lt|gt|amp|nbsp|#\d+);", lambda entity: unescape(entity[0]), latex)
    try:
        standard = _Row(render(copy(_packages()).expand(tokenize(latex)))).whole()
        markup = _CONVERTER.convert_with_local_state(standard, displaystyle=True)
        row = level = list(ElementTree.fromstring(markup.replace("&ApplyFunction;", "\u2061")))
    except (_NotTypeset, LatexError, ElementTree.ParseError, RecursionError, UnicodeError):
        return None
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    return None if level or "<merror" in markup else row


class _NotTypeset(Exception):
    pass


@cache
def _packages() -> Macros:
    macros = Macros()
    macros.expand(tokenize((files(__package__) / "packages.tex").read_text(encoding="utf-8")))
    return macros


@dataclass
class _Group:
    """`kind` is "{", "left" or "table". In a table with `worded` conditions, text follows a `&`."""

    kind: str
    opener: str = ""
    closer: str = ""
    worded: bool = False
    parts: list[str] = field(default_factory=list)


class _Row:
    def __init__(self, latex: str) -> None:
        self._latex = latex
        self._tokens = tokenize(latex)[::-1]
        self._open = [_Group("")]

    def whole(self) -> str:
        while self._tokens:
            self._read(self._tokens.pop())
        while len(self._open) > 1:
            self._close()
        return " ".join(self._open[0].parts)

    def _read(self, token: Token) -> None:
        if token.raw in _WITHOUT_ARGUMENT:
            self._option()
            self._argument()
        elif token.raw in (r"\colorbox", r"\hspace*"):
            self._argument()
            self._put(_text(self._argument(), "") if token.raw == r"\colorbox" else r"\quad")
        elif token.raw == r"\Number":
            self._put(_Row(units.number(self._argument())).whole())
        elif token.raw == r"\Unit":
            self._put(_unit(self._argument()))
        elif token.text in _TEXT:
            self._put(_text(self._argument(), token.raw))
        elif token.text == r"\eqref":
            self._put(_words(f"({self._argument()})"))
        elif token.raw == r"\substack":
            self._put(_Row(rf"\begin{{matrix}}{self._argument()}\end{{matrix}}").whole())
        elif token.raw in _SIDES:
            self._delimiter(_SIDES[token.raw], self._tokens.pop().raw if self._tokens else ".")
        elif token.raw in ("{", "}"):
            self._brace(token.raw)
        elif token.raw in (r"\begin", r"\end"):
            self._table(token.raw, self._argument().strip())
        elif token.text in ("&", "\\\\"):
            self._separator(token)
        elif token.raw == r"\div" and self._open[-1].parts[-1:] in ([], ["="], ["+"], ["-"]):
            self._put(r"\nabla \cdot")  # with nothing to divide, it is the physics package's
        elif token.raw == r"\middle" and self._open[-1].kind != "left":
            pass
        elif token.raw not in _DROPPED:
            self._put(_spelling(token.raw), tight=not token.gap)

    def _put(self, text: str, tight: bool = False) -> None:
        """A space would split a number, or a run of primes."""
        parts = self._open[-1].parts
        pair = parts[-1][-1:] + text if parts else ""
        if pair == "''" or (tight and re.fullmatch(r"[\d.]{2}", pair)):
            parts[-1] += text
        else:
            parts.append(text)

    def _close(self, closer: str | None = None) -> None:
        group = self._open.pop()
        self._put(f"{group.opener}{' '.join(group.parts)} {closer or group.closer}")

    def _close_brackets(self) -> None:
        while self._open[-1].kind == "left":
            self._close()

    def _argument(self) -> str:
        """The source of the next group or token."""
        if not self._tokens:
            return ""
        first = last = self._tokens.pop()
        if first.raw != "{":
            return first.raw
        depth = 1
        while depth and self._tokens:
            last = self._tokens.pop()
            depth += (last.raw == "{") - (last.raw == "}")
        return self._latex[first.end : None if depth else last.start]

    def _option(self, pattern: str = r"[^\[\]]*") -> str:
        """What is in the square brackets that come next, if it fits `pattern`."""
        start = self._tokens[-1].start if self._tokens else len(self._latex)
        found = re.compile(rf"\[({pattern})\]").match(self._latex, start)
        while found and self._tokens and self._tokens[-1].start < found.end():
            self._tokens.pop()
        return found[1] if found else ""

    def _brace(self, brace: str) -> None:
        if brace == "{":
            self._open.append(_Group("{", "{", "}"))
            return
        self._close_brackets()
        if self._open[-1].kind == "{":
            self._close()

    def _delimiter(self, side: str, bracket: str) -> None:
        bracket = bracket if bracket == r"\backslash" else _spelling(bracket)
        if side == "left":
            self._open.append(_Group("left", rf"\left{bracket} ", r"\right."))
        elif self._open[-1].kind == "left":
            self._close(rf"\right{bracket}")
        elif bracket != ".":
            self._put(rf"\Big{bracket}")  # its partner is on another row

    def _table(self, command: str, name: str) -> None:
        if command == r"\end":
            self._close_brackets()
            if self._open[-1].kind == "table":
                self._close()
            return
        worded = name.endswith(("cases*", "numcases"))
        name = name.removesuffix("*")
        option = self._option("[lcrtb]|[lcr|:]+")
        if name in _COUNTED:
            self._argument()
        elif name.endswith("numcases"):
            name = "cases"
            self._put(_Row(self._argument()).whole())
        name = _TABLES.get(name, name)
        opener, closer = rf"\begin{{{name}}}", rf"\end{{{name}}}"
        if name == "array":
            opener += f"{{{_columns(self._argument())}}}"
        elif name.endswith("matrix") and name[:-6] in _BRACKETS and option.strip("tbc"):
            left, right = _BRACKETS[name[:-6]]
            columns = option if option[1:] else option * _MAX_COLUMNS
            opener, closer = (
                rf"\left{left}\begin{{array}}{{{columns}}}",
                rf"\end{{array}}\right{right}",
            )
        self._open.append(_Group("table", opener, closer, worded))

    def _separator(self, token: Token) -> None:
        if token.raw != "&":
            self._option(r"[-\d. ]+[a-z]{2}")
        inside = [group.kind for group in self._open if group.kind != "left"]
        if inside[-1] == "table":
            self._close_brackets()
            self._put(token.text)
            if token.raw == "&" and self._open[-1].worded:
                while self._tokens and self._tokens[-1].text not in ("\\\\", r"\end"):
                    self._tokens.pop()
                end = self._tokens[-1].start if self._tokens else None
                self._put(_text(self._latex[token.end : end].strip(), r"\text"))


def _columns(preamble: str) -> str:
    """An array's columns and rules, with repeats written out and spacing left out."""
    plain = re.sub(r"[@!<>]\s*\{(?:[^{}]|\{[^{}]*\})*\}", "", preamble)
    plain = re.sub(r"[pmb]\{[^{}]*\}", "l", plain)
    plain = re.sub(
        r"\*\s*\{?(\d\d?)\}?\s*(?:\{([^{}]*)\}|(\w))",
        lambda x: int(x[1]) * (x[2] or x[3] or ""),
        plain,
    )
    if re.search(r"[^lcr|:\s]", plain):
        raise _NotTypeset
    return "".join(plain.split())


def _unit(typed: str) -> str:
    if (latex := units.unit(typed)) is None:
        raise _NotTypeset
    return f"{{{latex}}}"


@lru_cache(maxsize=2048)
def _spelling(typed: str) -> str:
    """The author's spelling if math-core knows it, or else the usual one."""
    if typed in ("%", "#", "$"):
        return "\\" + typed
    if typed == r"\Prescript":
        return r"\prescript"
    if typed == r"\backslash":  # as a plain character it would look like LaTeX left raw
        return r"\setminus"
    if not typed.startswith("\\") or _is_known(typed):
        return typed
    if typed in INVISIBLE:
        return ""
    return _STAND_INS[FONTS[typed]] if typed in FONTS else SPELLINGS.get(typed, typed)


def _is_known(command: str) -> bool:
    try:
        return "<merror" not in _CONVERTER.convert_with_local_state(command, displaystyle=False)
    except LatexError:
        return True  # it wants arguments


def _text(source: str, command: str) -> str:
    if source.startswith(r"\thinspace"):  # a unit, as a finding's message quotes it
        return r"\," + _unit(source.removeprefix(r"\thinspace"))
    pieces = _MATHS_IN_TEXT.split(source)
    style = r"\textbf" if command == r"\textbf" else r"\text"
    parts = [
        _Row(piece).whole() if number % 3 else _words(_TEXT_MARKUP.sub(_plain, piece), style)
        for number, piece in enumerate(pieces)
        if piece
    ]
    return parts[0] if len(pieces) == len(parts) == 1 else f"{{{' '.join(parts)}}}"


def _plain(markup: re.Match[str]) -> str:
    label, character, space = markup.groups()
    if markup[0] in _TEXT_SYMBOLS:
        return _TEXT_SYMBOLS[markup[0]]
    if not (label or character or space) and markup[0][1:] and markup[0] not in _TEXT_STYLES:
        raise _NotTypeset
    return f"({label})" if label else character or " " * bool(space)


def _words(text: str, style: str = r"\text") -> str:
    escaped = re.sub(r"[&%#$_{}]", r"\\\g<0>", re.sub(r"[\\^~\s]+", " ", text))
    return f"{style}{{{escaped}}}"
