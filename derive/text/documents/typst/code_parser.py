"""Typst's code mode: what follows a `#`."""

from __future__ import annotations

from abc import abstractmethod

from derive.text.documents.typst.maths_parser import MathsParser
from derive.text.documents.typst.syntax import BadSyntax, Node

_NAME = r"[^\W\d][\w-]*+"
_KEYWORD = r"(?:let|set|show|import|include|if|for|while|context|return|break|continue)(?![\w-])"
_OPERATOR = r"[-+*/=!<>]=|=(?!>)|[-+*/<>]|(?:not\s++in|in|and|or)(?![\w-])"
_BINDING = {
    operator: binding
    for binding, operators in enumerate(
        ["= += -= *= /=", "or", "and", "== != < <= > >= in not", "+ -", "* /"], start=1
    )
    for operator in operators.split()
}


class CodeParser(MathsParser):
    _in_brackets = False  # where a line's end does not end an expression

    @abstractmethod
    def content(self) -> Node:
        """A block of markup in square brackets."""

    def embedded(self) -> Node:
        start, outer = self.at, self._in_brackets
        self.at, self._in_brackets = start + 1, False
        try:
            node = self._postfixed(atomic=True)
        finally:
            self._in_brackets = outer
        self.take(";")
        return self.node("embedded", start, "", node)

    def _next(self, pattern: str, over_lines: bool = False) -> str | None:
        """Take `pattern` after any spaces and comments, or else stay where we are."""
        start = self.at
        self._trivia(over_lines)
        found = self.take(pattern)
        self.at = self.at if found else start
        return found[0] if found else None

    def _trivia(self, over_lines: bool = False) -> None:
        while (
            self.take(r"\s++" if over_lines or self._in_brackets else r"[ \t]++") or self.comment()
        ):
            continue

    def _expect(self, pattern: str) -> str:
        if (found := self._next(pattern, over_lines=True)) is None:
            raise BadSyntax("its code cannot be parsed")
        return found

    def _expression(self, binding: int = 0) -> Node:
        self._trivia(over_lines=True)
        start = self.at
        with self.nested():
            if sign := self.take(r"[-+]|not(?![\w-])"):
                node = self._expression(4 if sign[0] == "not" else 7)
                node = self.node("unary", start, sign[0], node)
            else:
                node = self._postfixed()
            while True:
                before, operator = self.at, self._next(_OPERATOR)
                if not operator or (own := _BINDING[operator.split()[0]]) < binding:
                    self.at = before
                    return node
                right = self._expression(own + (own > 1))
                node = self.node(
                    "binary" if own > 1 else "assignment", start, operator, node, right
                )

    def _postfixed(self, atomic: bool = False) -> Node:
        """In markup and maths an expression is `atomic`: a space or an operator ends it."""
        start = self.at
        if keyword := self.take(_KEYWORD):
            with self.nested():
                return self._statement(keyword[0], start, atomic)
        node = self._primary()
        if not atomic and node.kind in ("name", "list") and self._next("=>"):
            parameters = node if node.kind == "list" else self.node("list", start, "", node)
            return self.node("function", start, "", parameters, self._expression())
        while True:
            if self.sees(r"[(\[]"):
                arguments = list(self._list().children) if self.sees(r"\(") else []
                while self.sees(r"\["):
                    arguments.append(self.content())
                node = self.node("call", start, "", node, *arguments)
            elif (self.sees(rf"\.{_NAME}") or not atomic) and (
                field := self._next(rf"\.{_NAME}", over_lines=True)
            ):
                node = self.node("field", start, field[1:], node)
            else:
                return node

    def _primary(self) -> Node:
        start = self.at
        if name := self.take(_NAME):
            return self.node("name", start, name[0])
        if number := self.take(r"(?:\d++(?:\.\d++)?|\.\d++)(?:e[-+]?\d++)?[\w%]*+"):
            return self.node("number", start, number[0])
        if label := self.take(r"<([\w:.-]++)>"):
            return self.node("label", start, label[1])
        readers = {"(": self._list, "[": self.content, "{": self._block, "$": self.equation}
        read = readers.get(self.text[start : start + 1])
        if node := read() if read else self.string() or self.raw():
            return node
        raise BadSyntax("its code cannot be parsed")

    def _list(self) -> Node:
        """Anything in round brackets. Its text is "," unless they only group one expression."""
        start, outer = self.at, self._in_brackets
        self._expect(r"\(")
        self._in_brackets, items, listed = True, [], False
        self._next(":")
        while not self._next(r"\)"):
            items.append(self._item())
            if not self._next(","):
                self._expect(r"\)")
                break
            listed = True
        self._in_brackets = outer
        grouped = len(items) == 1 and not listed and items[0].kind not in ("named", "spread")
        return self.node("list", start, "" if grouped else ",", *items)

    def _item(self) -> Node:
        self._trivia()
        start = self.at
        if self.take(r"\.\."):
            values = [] if self.sees(r"\s*+[,)]") else [self._expression()]
            return self.node("spread", start, "", *values)
        item = self._expression()
        return self.node("named", start, item.text, self._expression()) if self._next(":") else item

    def _block(self) -> Node:
        start, outer = self.at, self._in_brackets
        self.at, self._in_brackets, statements = start + 1, False, []
        while not self._next(r"\}", over_lines=True):
            if not self._next(";", over_lines=True):
                statements.append(self._expression())
        self._in_brackets = outer
        return self.node("block", start, "", *statements)

    def _body(self) -> Node:
        self._trivia(over_lines=True)
        if not self.sees(r"[\[{]"):
            raise BadSyntax("its code cannot be parsed")
        return self._primary()

    def _statement(self, keyword: str, start: int, atomic: bool) -> Node:
        parts: list[Node] = []
        self._trivia()
        if keyword == "let":
            parts = self._binding()
        elif keyword == "import":
            parts = self._imported()
        elif keyword == "show":
            parts = [] if self.sees(":") else [self._expression()]
            self._expect(":")
            parts.append(self._expression())
        elif keyword == "for":
            parts.append(self._primary())
            self._expect("in")
            parts += [self._expression(), self._body()]
        elif keyword in ("if", "while"):
            parts = [self._expression(), self._body()]
            if keyword == "if" and self._next(r"else(?![\w-])", over_lines=not atomic):
                self._trivia(over_lines=True)
                parts.append(self._postfixed(atomic) if self.sees("if") else self._body())
        elif keyword == "set":
            parts.append(self._postfixed(atomic=True))
            parts += [self._expression()] if self._next(r"if(?![\w-])") else []
        elif keyword == "context" and atomic:
            parts.append(self._postfixed(atomic))
        elif keyword not in ("break", "continue") and not self.sees(r"[\n;}\]]"):
            parts.append(self._expression())
        return self.node(keyword, start, "", *parts)

    def _binding(self) -> list[Node]:
        """The name or pattern, then any value."""
        target = self._primary()
        parameters = self._list() if target.kind == "name" and self.sees(r"\(") else None
        if not self._next("="):
            return [target]
        value = self._expression()
        if parameters:
            value = self.node("function", target.start, target.text, parameters, value)
        return [target, value]

    def _imported(self) -> list[Node]:
        """The file, then an `alias` for it, and each name that is taken from it."""
        parts = [self._expression()]
        if self._next(r"as\s"):
            parts.append(self.node("alias", self.at, self._expect(_NAME)))
        if not self._next(":"):
            return parts
        bracketed = bool(self._next(r"\("))
        while path := self._next(rf"\*|{_NAME}(?:\.{_NAME})*+", bracketed):
            name = self._expect(_NAME) if self._next(r"as\s") else path.rpartition(".")[2]
            parts.append(self.node("named", self.at, name, self.node("string", self.at, path)))
            if not self._next(",", bracketed):
                break
        if bracketed:
            self._expect(r"\)")
        return parts
