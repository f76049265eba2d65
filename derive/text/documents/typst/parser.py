"""Typst's markup mode, where a file begins."""

from __future__ import annotations

from derive.text.documents.typst.code_parser import CodeParser
from derive.text.documents.typst.syntax import ESCAPE, BadSyntax, Node, unescaped

_WORDS = r"(?:(?!https?://)[^\n\\$#`\[\]<@/*_~])++|(?<=[^\W_])[_*](?=[^\W_])"
_ITEM = r"(?:[-+/]|\d{1,3}\.)(?=\s)"


def parse(text: str) -> Node:
    return _MarkupParser(text).markup(in_block=False)


class _MarkupParser(CodeParser):
    def content(self) -> Node:
        start = self.at
        self.at += 1
        body = self.markup(in_block=True)
        self.take(r"\]")
        return self.node("block", start, "markup", body)

    def markup(self, in_block: bool, margin: int = -1, one_line: bool = False) -> Node:
        """A list item lasts while its lines are indented past `margin`."""
        start, parts, brackets, opens_line = self.at, [], 0, not one_line
        with self.nested():
            while self.at < len(self.text):
                here = self.at
                if gap := self.sees(r"(?:\n[ \t]*+)++"):
                    if one_line or len(gap[0].rpartition("\n")[2]) <= margin:
                        break
                    self.at, opens_line = gap.end(), True
                    parts.append(self.node("words", here, "\n" * min(2, gap[0].count("\n"))))
                    continue
                if in_block and not brackets and self.sees(r"\]"):
                    break
                part = (self._line_mark(in_block) if opens_line else None) or self._inline()
                brackets += (self.text[here] == "[") - (self.text[here] == "]" and brackets > 0)
                parts.append(part)
                opens_line = False
        return self.node("sequence", start, "", *parts)

    def _line_mark(self, in_block: bool) -> Node | None:
        start = self.at
        if heading := self.take(r"[ \t]*+(=++)[ \t]"):
            return self.node("heading", start, heading[1], self.markup(in_block, one_line=True))
        if item := self.take(rf"[ \t]*+({_ITEM})"):
            margin = item.start(1) - self.text.rfind("\n", 0, start) - 1
            return self.node("item", start, "", self.markup(in_block, margin))
        return None

    def _inline(self) -> Node:
        start = self.at
        if words := self.take(_WORDS):
            return self.node("words", start, words[0])
        if self.sees(r"\$"):
            return self.equation()
        if self.sees(r"#\S"):
            try:
                return self.embedded()
            except BadSyntax as error:
                self.take(r"[^\n$]*+")
                return self.node("error", start, str(error))
        if self.take(r"https?://[^\s<>\[\]]*+"):
            return self.node("link", start)
        if cited := self.take(r"@([\w:.-]*[\w-])"):
            return self.node("reference", start, cited[1])
        if self.take(r"<[\w:.-]++>|[*_]"):
            return self.node("words", start)
        if escape := self.take(ESCAPE):
            return self.node("words", start, unescaped(escape[0]))
        if node := self.comment() or self.raw():
            return node
        self.at += 1
        mark = self.text[start]
        return self.node("words", start, {"~": " ", "\\": "\n"}.get(mark, mark))
