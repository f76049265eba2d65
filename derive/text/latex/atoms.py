"""The parser's lower half: numbers, letters, brackets, and commands with their arguments."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from derive.text.latex import vocabulary as words
from derive.text.latex.dirac import BRA, KET
from derive.text.latex.errors import MAX_DIGITS, Nesting, Unreadable
from derive.text.latex.macros import RUNAWAY
from derive.text.latex.plain import EXPONENT
from derive.text.latex.tokens import Token
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

# The font of a letter that stands for a command which nothing defines.
UNDEFINED = "undefined"
_DIGITS = frozenset("0123456789")
_LONE_IN_SCRIPT = words.SIGNS | words.JOINS | {"'", ".", r"\perp"}
_ENGLISH = re.compile(r"(?=.*[aeiou].*[aeiou]|.*[eo])[A-Za-z][a-z]{4,}")
_OPENS_WITH_ZERO = re.compile(r"(,\d{3})*,0\d\d")  # as no member of a list does
_LONGEST_THOUSANDS = 20
_TWO_ARGUMENTS = {r"\frac": NodeKind.FRACTION, r"\binom": NodeKind.BINOMIAL}
_STRUCTURAL = frozenset().union(
    *(words.RELATIONS, words.IMPLICATIONS, words.SIGNS, words.JOINS, words.SET_OPERATIONS),
    words.commands("end over choose mid quad forall exists eqref not mod pmod | \\ %"),
)


class AtomReader(ABC):
    def __init__(self, tokens: Sequence[Token], guess: bool = False) -> None:
        self.tokens = tokens
        self.guess = guess
        self._texts = [token.text for token in tokens] + [""] * 8
        self.position = 0
        self.next = self._texts[0]
        self.font = ""
        self.bar: Token | None = None
        self.in_table = False
        self.nesting = Nesting(lambda message: self.error(message, code=Code.OVER_LIMIT))

    @abstractmethod
    def content(self, bar: Token | None = None, in_table: bool = False) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    def peek(self, ahead: int) -> str:
        return self._texts[self.position + ahead]

    def advance(self, count: int = 1) -> None:
        self.position += count
        self.next = self._texts[self.position]

    def take(self) -> Token:
        self.advance()
        return self.tokens[self.position - 1]

    def node(self, kind: NodeKind, text: str, first: int, *children: Node) -> Node:
        return Node(kind, text, children, self.tokens, first, self.position)

    def empty(self) -> Node:
        return self.node(NodeKind.EMPTY, "", self.position)

    def mark(self) -> Node:
        return self.node(NodeKind.MARK, self.take().text, self.position - 1)

    def error(self, message: str, at: int | None = None, code: Code = Code.SYNTAX) -> Unreadable:
        token = self.tokens[min(self.position if at is None else at, len(self.tokens) - 1)]
        return Unreadable(code, message, token.start, token.end)

    def unexpected(self) -> Unreadable:
        if not self.next:
            return self.error(f"something is missing after `{self.tokens[-1].raw}`")
        raw = self.tokens[self.position].raw.strip()
        if self.next == RUNAWAY:
            message = f"the macro `{raw}` expands without end, or to too much"
            return self.error(message, code=Code.OVER_LIMIT)
        if self.next in words.CLOSING or self.next == "}":
            return self.error(f"`{raw}` closes a bracket that was never opened")
        if self._at_unknown_command():
            message = f"the command `{raw}` is unknown; define it with \\newcommand"
            return self.error(message, code=Code.UNKNOWN_COMMAND)
        return self.error(f"`{raw}` cannot be read here")

    def _at_unknown_command(self) -> bool:
        return self.next.startswith("\\") and self.next not in _STRUCTURAL

    def _tight(self, ahead: int = 0) -> bool:
        position = self.position + ahead
        if position >= len(self.tokens):
            return False
        return not (self.tokens[position].gap or self.tokens[position].spaced)

    def at_double_bar(self) -> bool:
        if not self.next == self.peek(1) == "|":
            return False
        return self._tight(1) or self.tokens[self.position].raw == r"\vert"

    def atom(self) -> Node:
        text, first = self.next, self.position
        if len(text) == 1 and text.isalpha():
            return self._word() or self._letter()
        if text in words.LETTERS:
            return self._letter()
        if text in _DIGITS or (text == "." and self.peek(1) in _DIGITS):
            return self._number()
        if text == "{":
            self.advance()
            content = self.content()
            self._close(first, "}")
            return self.node(NodeKind.GROUP, "{", first, content)
        if text in words.CLOSERS or text in words.BARS:
            return self._bracket()
        if text in words.MARKS or text in words.OPERATORS or text in ("'", r"\forall"):
            return self.mark()
        if text in words.FUNCTIONS:
            return self.node(NodeKind.WORD, self.take().text[1:], first)
        if text in (BRA, KET):
            label = self.take().note
            written = rf"\langle {label}|" if text == BRA else rf"|{label}\rangle"
            return self.node(NodeKind.OBJECT, written, first)
        if text == r"\text":
            return self._text()
        if text == r"\begin":
            return self._table()
        return self._command()

    def _command(self) -> Node:
        text, first = self.next, self.position
        if text in _TWO_ARGUMENTS:
            self.advance()
            top, bottom = self.argument(), self.argument()
            return self.node(_TWO_ARGUMENTS[text], "", first, top, bottom)
        if text == r"\sqrt":
            self.advance()
            degree = self._bracket().children[0] if self.next == "[" else self.empty()
            return self.node(NodeKind.ROOT, "", first, self.argument(), degree)
        if text in words.ACCENTS:
            self.advance()
            return self.node(NodeKind.ACCENT, text, first, self.argument())
        if text in words.FONTS:
            self.advance()
            outer, self.font = self.font, words.FONTS[text]
            if outer == "bold" and self.font in ("upright", "italic"):
                self.font = outer
            content = self.argument()
            self.font = outer
            return self.node(NodeKind.GROUP, text, first, content)
        if text in words.ANNOTATIONS or text in words.STRIKES or text == r"\substack":
            self.advance()
            content = self.argument()
            if text in words.ANNOTATIONS and self.next in ("_", "^"):
                self.advance()
                self._skip_argument()
            return self.node(NodeKind.GROUP, text, first, content)
        if text in (r"\overset", r"\cancelto"):
            self.advance()
            if (
                text == r"\overset"
                and self.tokens[first].raw == r"\stackrel"
                and self._is_stacked()
            ):
                rows = self.argument(), self.argument()
                return self.node(NodeKind.LIST, ",", first, *rows)
            if text == r"\overset" and not {r"\text", r"\eqref"} & {self.next, self.peek(1)}:
                raise self.error("a symbol set over another is not read", first, Code.UNSUPPORTED)
            self._skip_argument()
            return self.node(NodeKind.GROUP, text, first, self.argument())
        if text == r"\underset":
            self.advance()
            below, base = self.argument(), self.argument()
            return self.node(NodeKind.SCRIPT, text, first, base, below, self.empty())
        if self.guess and self._at_unknown_command() and text not in words.CLOSING:
            return self._undefined()
        raise self.unexpected()

    def _is_stacked(self) -> bool:
        """Whether it sets one condition over another, under a sum."""
        return self._texts[self.position - 3 : self.position - 1] == ["_", "{"]

    def _undefined(self) -> Node:
        """An unknown command as a letter, with any groups after it as part of its name."""
        first = self.position
        self.advance()
        while self.next == "{" and self._tight():
            self._skip_argument()
        node = self.node(NodeKind.LETTER, "", first)
        node.text, node.font = node.latex.replace(" ", ""), UNDEFINED
        return node

    def _skip_argument(self) -> None:
        depth = 0
        while self.next:
            text = self.take().text
            depth += (text == "{") - (text == "}")
            if depth <= 0 and text not in words.FONTS:
                return

    def argument(self, script: bool = False) -> Node:
        """A group, or the single token that TeX would take. A round bracket is taken whole."""
        first = self.position
        with self.nesting:
            if script and (self.next, self.peek(1), self.peek(2)) == ("{", r"\perp", "}"):
                self.advance()
                content = self.mark()
                self.advance()
                return self.node(NodeKind.GROUP, "{", first, content)
            if self.next == "{":
                return self.atom()
            if self.next in _DIGITS:
                content = self.node(NodeKind.NUMBER, self.take().text, first)
                if script and self.next in _DIGITS and self._tight():
                    message = "only the first digit is in the script; put braces round them all"
                    raise self.error(message, code=Code.AMBIGUOUS)
            elif script and self.next in _LONE_IN_SCRIPT:
                content = self.mark()
                if content.text == "-" and self.next in _DIGITS and self._tight():
                    message = "only the minus sign is in the script; put braces round it all"
                    raise self.error(message, code=Code.AMBIGUOUS)
            elif len(self.next) == 1 and self.next.isalpha():
                content = self._letter()
            else:
                content = self.atom()
        return self.node(NodeKind.GROUP, "", first, content)

    def _letter(self) -> Node:
        node = self.node(NodeKind.LETTER, self.take().text, self.position - 1)
        node.font = self.font
        return node

    def _word(self) -> Node | None:
        """Letters that make one name: upright ones, `\\mathcal{MN}`, or a plain `log` or `RSS`."""
        first = self.position
        before = self._texts[first - 1]
        if (
            len(before) == 1
            and before.isalpha()
            and self._tight()
            and self._texts[first - 2] not in ("^", "_")
        ):
            return None
        named = self.font not in ("", "bold")
        count = 1
        while len(following := self.peek(count)) == 1:
            inner = following in ".-" and self.font == "upright" and self.peek(count + 1).isalpha()
            if not ((following.isalpha() or inner) and (named or self._tight(count))):
                break
            count += 1
        if count == 1:
            return None
        word = "".join(self._texts[first : first + count])
        called = word in words.PLAIN_CALLS and self.peek(count) in ("(", "[")
        if not (named or called or word in words.PLAIN_WORDS or _ENGLISH.fullmatch(word)):
            return None
        self.advance(count + (named and self.peek(count) == "."))
        node = self.node(NodeKind.WORD, word, first)
        node.font = self.font
        return node

    def _text(self) -> Node:
        said = " ".join(self.take().note.replace(r"\,", " ").split())
        node = self.node(
            NodeKind.LETTER if len(said) == 1 else NodeKind.WORD, said, self.position - 1
        )
        node.font = "upright"
        if said.isascii() and said.isdigit():
            node.kind = NodeKind.NUMBER
        return node

    def _number(self) -> Node:
        first, digits = self.position, ""
        while not digits or self._tight():
            point = self.next == "." and "." not in digits and self.peek(1) in _DIGITS
            if self.next in _DIGITS or point:
                digits += self.take().text
            elif not self._skip_thousands(digits):
                break
        while self._skip_thousands(digits):
            digits += "".join(self.take().text for _ in range(3))
        if "." in digits and self.next == r"\dots" and not words.opens_operand(self.peek(1)):
            self.advance()  # a decimal that is cut short
        elif self.next == EXPONENT:
            self.advance()
            digits += "e" + (self.take().text if self.next in ("+", "-") else "")
            while self.next in _DIGITS and self._tight():
                digits += self.take().text
        if len(digits) > MAX_DIGITS:
            raise self.error(f"this number has over {MAX_DIGITS} digits", first, Code.OVER_LIMIT)
        node = self.node(NodeKind.NUMBER, digits, first)
        node.font = self.font
        return node

    def _skip_thousands(self, digits: str) -> bool:
        """Pass the separator of `10,000` or `10\\,000`. Inside brackets a comma makes a list."""
        comma = self.next == ","
        if not digits or "." in digits or (self.next not in _DIGITS and not comma):
            return False
        ahead = [self.peek(comma + step) in _DIGITS for step in range(4)]
        if ahead != [True, True, True, False]:
            return False
        if not comma:
            return self.tokens[self.position].spaced
        braced = self.tokens[self.position].end - self.tokens[self.position].start == 3
        groups = "".join(self._texts[self.position : self.position + _LONGEST_THOUSANDS])
        is_no_list = braced or self.nesting.depth == 1 or _OPENS_WITH_ZERO.match(groups)
        if not (self._tight(1) and is_no_list):
            return False
        self.advance()
        return True

    def _bracket(self) -> Node:
        first = self.position
        double = self.at_double_bar() and not self.tokens[first].side
        opener = self.next
        self.advance(1 + double)
        content = self.content(self.tokens[first] if opener in words.BARS else None)
        if {opener, self.next} in ({"[", ")"}, {"(", "]"}) and content.kind is NodeKind.LIST:
            return self.node(NodeKind.BRACKET, opener + self.take().text, first, content)
        for _ in range(1 + double):
            self._close(first, words.CLOSERS.get(opener, opener))
        return self.node(NodeKind.BRACKET, r"\|" if double else opener, first, content)

    def _close(self, opener: int, closer: str) -> None:
        if self.next == closer:
            self.advance()
        elif self.next and self.next not in words.CLOSING and self.next != "}":
            raise self.unexpected()
        else:
            raise self.error(f"`{self.tokens[opener].raw}` is never closed", opener)

    def _table(self) -> Node:
        first = self.position
        name = self.take().note
        if name not in words.MATRICES | words.CASES | words.DISPLAYS:
            message = f"the environment `{name}` is unknown"
            raise self.error(message, first, Code.UNKNOWN_COMMAND)
        rows: list[Node] = []
        while self.next != r"\end":
            start = self.position
            cells = [self.content(in_table=True)]
            while self.next in ("&", "."):
                if self.take().text == "&":
                    cells.append(self.content(in_table=True))
            if any(cells):
                rows.append(self.node(NodeKind.LIST, "," * (len(cells) - 1), start, *cells))
            if self.next != r"\end":
                self._close(first, "\\\\")
        self.advance()
        return self.node(NodeKind.TABLE, name, first, *rows)
