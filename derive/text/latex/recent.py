"""The tokens of a formula, and the effect of a preamble, worked out once while they are recent.

A page repeats its short formulas, a book's chapters share a preamble, and an edit leaves nearly
all of both as they were.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from derive.text.latex.cleanup import clean
from derive.text.latex.macros import Effect, Macros
from derive.text.latex.tokens import Token, tokenize

MOST_KEPT = 600_000  # in characters and tokens
_FIELDS = attrgetter(*(field.name for field in fields(Token)))


@dataclass(frozen=True)
class _Read:
    """The `tokens` are kept as their fields, since later passes change them in place."""

    effect: Effect
    tokens: tuple[tuple[Any, ...], ...] = ()
    offset: int = 0


class _Recent:
    """By the history of the macros, the text, and whether it is a formula."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, str, bool], _Read] = {}
        self._size = 0

    def repeat(self, key: tuple[int, str, bool], macros: Macros) -> _Read | None:
        read = self._kept.get(key)
        return read if read and macros.repeat(read.effect) else None

    def keep(self, key: tuple[int, str, bool], read: _Read) -> None:
        size = len(key[1]) + len(read.tokens)
        if self._size + size > MOST_KEPT:
            self.clear()
        if size <= MOST_KEPT:
            self._kept[key] = read
            self._size += size

    def clear(self) -> None:
        self._kept, self._size = {}, 0


_recent = _Recent()


def define(latex: str, macros: Macros) -> None:
    """Carry out the definitions in it."""
    key = macros.history, latex, False
    if not _recent.repeat(key, macros) and (effect := macros.traced(tokenize(latex))[1]):
        _recent.keep(key, _Read(effect))


def tokens_of(latex: str, offset: int, macros: Macros) -> list[Token]:
    """Expanded and cleaned."""
    key = macros.history, latex, True
    if read := _recent.repeat(key, macros):
        by = offset - read.offset
        return [
            Token(text, raw, start + by, end + by, gap, from_macro, spaces, side, note, row)
            for text, raw, start, end, gap, from_macro, spaces, side, note, row in read.tokens
        ]
    expanded, effect = macros.traced(tokenize(latex, offset))
    tokens = clean(expanded)
    if effect:
        _recent.keep(key, _Read(effect, tuple(map(_FIELDS, tokens)), offset))
    return tokens
