"""Typst's syntax tree, and the cursor that its three modes share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from derive.text.documents.model import DocumentError

MAX_DEPTH = 100
_COMMENT_MARK = re.compile(r"/\*|\*/")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
ESCAPE = r"\\u\{[0-9a-fA-F]{1,5}\}|\\\S"


@dataclass(frozen=True, slots=True)
class Node:
    kind: str
    start: int
    end: int
    text: str = ""
    children: tuple[Node, ...] = ()


class BadSyntax(Exception):
    """It costs only the formula or the piece of code that holds it."""


_compiled = cache(re.compile)


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self._depth = 0

    def sees(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).match(self.text, self.at)

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := self.sees(pattern):
            self.at = match.end()
        return match

    def node(self, kind: str, start: int, text: str = "", *children: Node) -> Node:
        return Node(kind, start, self.at, text, children)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise DocumentError(f"it nests more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def comment(self) -> Node | None:
        """Block comments nest."""
        start = self.at
        if line := self.take(r"//(.*)"):
            return self.node("comment", start, line[1])
        if not self.sees(r"/\*"):
            return None
        depth, self.at = 0, len(self.text)
        for mark in _COMMENT_MARK.finditer(self.text, start):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                self.at = mark.end()
                break
        return self.node("comment", start, self.text[start + 2 : self.at - 2])

    def string(self) -> Node | None:
        start, found = self.at, self.take(r'(?s)"((?:[^"\\]|\\.)*+)"')
        if not found:
            return None
        text = re.sub(ESCAPE, lambda x: _ESCAPES.get(x[0][1]) or unescaped(x[0]), found[1])
        return self.node("string", start, text)

    def raw(self) -> Node | None:
        start, ticks = self.at, self.take(r"`+")
        if ticks and len(ticks[0]) != 2:
            close = self.text.find(ticks[0], self.at)
            if close < 0:
                return self.node("error", start, f"{ticks[0][:9]} is never closed")
            self.at = close + len(ticks[0])
        return self.node("raw", start) if ticks else None


def unescaped(escape: str) -> str:
    character = chr(int(escape[3:-1], 16)) if escape[2:] else escape[1]
    return character.encode(errors="replace").decode()
