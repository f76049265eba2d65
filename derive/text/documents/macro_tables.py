"""The tables of macros that MathJax, KaTeX and MyST take. Scripts are read as text, never run."""

from __future__ import annotations

import re
from collections.abc import Mapping

from derive.text.documents.builder import DocumentBuilder
from derive.text.source import Span

_STRING = r"""(?:String\.raw)?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_GAP = r"(?:\s|//.*+|/\*(?:[^*]|\*(?!/))*+\*/)*+"
_TABLE = re.compile(r"[mM]acros[\"']?\s*+[:=]\s*+\{")
_ENTRY = re.compile(
    rf"{_GAP}(\w++|{_STRING}){_GAP}:{_GAP}({_STRING}|\[(?:{_STRING}|[\s\d,])*+\]){_GAP},?"
)
_PACKAGE = re.compile(r"\[tex\]/(\w++)|[\"'](physics|siunitx)(?:\.js)?[\"']")


def read_script(span: Span, reading: DocumentBuilder) -> None:
    text = span.text
    for package in dict.fromkeys(found[1] or found[2] for found in _PACKAGE.finditer(text)):
        reading.define(rf"\usepackage{{{package}}}", span)
    for opening in _TABLE.finditer(text):
        table: dict[str, object] = {}
        position = opening.end()
        while entry := _ENTRY.match(text, position):
            table[_value(entry[1])] = list(map(_value, re.findall(rf"{_STRING}|\d++", entry[2])))
            position = entry.end()
        read_table(table, span, reading)


def _value(literal: str) -> str:
    if literal.startswith("String.raw"):
        return literal.removeprefix("String.raw")[1:-1]
    return re.sub(r"\\([\\\"'])", r"\1", literal[1:-1]) if literal[0] in "\"'`" else literal


def read_table(table: Mapping[str, object], span: Span, reading: DocumentBuilder) -> None:
    """An entry is a body, or a list of the body, the number of arguments and a default."""
    for name, entry in table.items():
        if isinstance(entry, Mapping):
            entry = entry.get("macro")
        body, *rest = entry if isinstance(entry, list | tuple) and entry else [entry]
        if isinstance(body, str) and re.fullmatch(r"\\?[a-zA-Z]+", str(name)):
            count = rest[0] if rest else max(re.findall(r"(?<!#)#(\d)", body), default=0)
            default = f"[{rest[1]}]" if rest[1:] else ""
            command = "\\" + name.lstrip("\\")
            reading.define(rf"\renewcommand{{{command}}}[{count}]{default}{{{body}}}", span)
