"""Typst's maths mode. Its spaces and brackets decide what a script or a fraction takes."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import replace

from derive.text.documents.typst.syntax import ESCAPE, BadSyntax, Cursor, Node, unescaped

_SHORTHANDS = {
    "<==>": "⟺",
    "<-->": "⟷",
    "<=>": "⇔",
    "<->": "↔",
    "==>": "⟹",
    "-->": "⟶",
    "<==": "⟸",
    "<--": "⟵",
    "|->": "↦",
    "|=>": "⤇",
    "->>": "↠",
    ">->": "↣",
    "<<-": "↞",
    "<-<": "↢",
    "~~>": "⟿",
    "<~~": "⬳",
    "::=": "⩴",
    "<<<": "⋘",
    ">>>": "⋙",
    "...": "…",
    "->": "→",
    "<-": "←",
    "=>": "⇒",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    ":=": "≔",
    "=:": "≕",
    "<<": "≪",
    ">>": "≫",
    "~>": "⇝",
    "<~": "⇜",
    "||": "‖",
    "[|": "⟦",
    "|]": "⟧",
}
_SHORTHAND = "|".join(map(re.escape, _SHORTHANDS))
_OPENER = r"\[\||[(\[{⟨⌊⌈⟦]"
_CLOSER = r"\|\]|[)\]}⟩⌋⌉⟧]"
_LETTER = r"[^\W\d_⁰-₟¹²³¼-¾]"
_NAME = rf"{_LETTER}(?:{_LETTER}|\d)++"
_ROOTS = {"√": "", "∛": "3", "∜": "4"}
_FRACTION, _SCRIPT = 1, 2  # how tightly each binds


class MathsParser(Cursor, ABC):
    @abstractmethod
    def embedded(self) -> Node:
        """The code after a `#`."""

    def equation(self) -> Node:
        start = self.at
        self.at += 1
        try:
            body = self._run(r"\$")
        except BadSyntax as error:
            self.take(r"(?s)(?:[^$\\]|\\.)*+\$?")
            return self.node("error", start, str(error))
        if not self.take(r"\$"):
            return Node("error", start, start + 1, "$ is never closed")
        inside = self.text[start + 1 : self.at - 1]
        display = inside[:1].isspace() and inside[-1:].isspace()
        label = self.take(r"\s*+<([\w:.-]++)>")
        labels = [self.node("label", label.start(1), label[1])] if label else []
        return self.node("equation", start, "display" * display, body, *labels)

    def _run(self, stop: str) -> Node:
        start, parts = self.at, []
        while self.at < len(self.text):
            here = self.at
            if self.take(r"\s++"):
                parts.append(self.node("space", here))
            elif comment := self.comment():
                parts.append(comment)
            elif self.sees(stop):
                break
            else:
                parts.append(self._term(0, stop))
        return self.node("sequence", start, "", *parts)

    def _term(self, binding: int, stop: str, leave: str = "") -> Node:
        """`leave` is the script mark that belongs to the enclosing base, as in `x_i^2`."""
        with self.nested():
            node = self._atom(stop)
            while True:
                if self.sees(r"!(?!=)") and node.kind != "mark":
                    node = self.node_after(node, "sequence", self._atom(stop))
                elif binding <= _SCRIPT and self._sees_script(leave):
                    node = self._scripts(node, stop, leave)
                elif binding <= _FRACTION and self.take(r"\s*+/(?![/*])"):
                    below = self._operand(_SCRIPT, stop)
                    node = Node("fraction", node.start, self.at, "", (_bare(node), below))
                else:
                    return node

    def node_after(self, first: Node, kind: str, *rest: Node) -> Node:
        return self.node(kind, first.start, "", first, *rest)

    def _sees_script(self, leave: str) -> bool:
        mark = self.sees(r"'|\s*+[_^]")
        return bool(mark and mark[0][-1] != leave)

    def _scripts(self, base: Node, stop: str, leave: str) -> Node:
        start, scripts = self.at, []
        if primes := self.take(r"'++"):
            base = self.node_after(base, "sequence", self.node("character", start, primes[0]))
        marks = "_^" * self._sees_script(leave)
        while marks and (mark := self.take(rf"\s*+([{re.escape(marks)}])")):
            marks = marks.replace(mark[1], "")
            value = self._operand(_SCRIPT, stop, leave=marks)
            scripts.append(self.node("named", mark.start(1), "b" if mark[1] == "_" else "t", value))
        return self.node_after(base, "scripts", *scripts) if scripts else base

    def _operand(self, binding: int, stop: str, leave: str = "") -> Node:
        while self.take(r"\s++") or self.comment():
            continue
        if self.at == len(self.text) or self.sees(r"\$"):
            raise BadSyntax("a script, root or fraction lacks its second part")
        return _bare(self._term(binding, stop, leave))

    def _atom(self, stop: str) -> Node:
        start = self.at
        if self.sees("#"):
            return self.embedded()
        if self.sees(_OPENER):
            return self._brackets()
        if root := self.take("[√∛∜]"):
            return self.node("root", start, _ROOTS[root[0]], self._operand(_SCRIPT, stop))
        if mark := self.take(r"&|\\(?!\S)"):
            return self.node("mark", start, mark[0])
        if number := self.take(r"\d++(?:\.\d++)?"):
            return self.node("character", start, number[0])
        if short := self.take(_SHORTHAND):
            return self.node("character", start, _SHORTHANDS[short[0]])
        if self.sees(_NAME):
            node = self._name()
            if self.sees(r"\("):
                return self._call(node)
        elif escape := self.take(ESCAPE):
            node = self.node("character", start, unescaped(escape[0]))
        elif string := self.string():
            node = string
        else:
            self.take(r"(?s).[\u0300-\u036f\u20d0-\u20ef]*+")
            node = self.node("character", start, self.text[start : self.at])
            if not node.text[0].isalpha():
                return node
        # A name and the bracket that touches it stay together: f(x)/2.
        return self.node_after(node, "sequence", self._brackets()) if self.sees(_OPENER) else node

    def _name(self) -> Node:
        start, name = self.at, self.take(_NAME)
        node = self.node("name", start, name[0] if name else "")
        while field := self.take(rf"\.({_LETTER}(?:{_LETTER}|\d)*+)"):
            node = self.node("field", start, field[1], node)
        return node

    def _bracket(self, pattern: str) -> list[Node]:
        start, found = self.at, self.take(pattern)
        return [self.node("character", start, _SHORTHANDS.get(found[0], found[0]))] if found else []

    def _brackets(self) -> Node:
        (opener,) = self._bracket(_OPENER)
        body = self._run(rf"\$|{_CLOSER}")
        closer = self._bracket(_CLOSER)
        return self.node_after(opener, "brackets" if closer else "sequence", body, *closer)

    def _call(self, callee: Node) -> Node:
        """Its children are the callee, then each argument and each `,` or `;` in order."""
        parts = self._bracket(r"\(")
        while not self.sees(r"\s*+\)"):
            start, name = self.at, self.take(r"\s*+(?:([^\W\d][\w-]*+):(?![:=])|\.\.(?![.\s,;)]))")
            value = self._run(r"[$,;)]")
            if name:
                value = self.node("named" if name[1] else "spread", start, name[1] or "", value)
            parts.append(value)
            if not self.sees("[,;)]"):
                raise BadSyntax("a bracket in it is never closed")
            parts += [replace(mark, kind="separator") for mark in self._bracket("[,;]")]
        self.take(r"\s*+\)")
        return self.node_after(callee, "maths_call", *parts[1:])


def _bare(node: Node) -> Node:
    """Round brackets that only group are not shown."""
    marks = [child.text for child in node.children[::2]]
    return node.children[1] if node.kind == "brackets" and marks == ["(", ")"] else node
