"""The syntax tree. It stays close to what was typed: what it means is decided later, per page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from derive.text.latex.errors import Unreadable
from derive.text.latex.tokens import Token, extent, render
from derive.text.results import Code


class Construct(Enum):
    """Each comment gives `text`; `children`."""

    EMPTY = auto()
    NUMBER = auto()  # its digits; ()
    LETTER = auto()  # "x" or "\mu"; ()
    WORD = auto()  # "log", "Var" or "class 1"; ()
    OBJECT = auto()  # the LaTeX of a bra, a ket, or a letter with scripts before it; ()
    MARK = auto()  # a sign, a join such as "\cdot" or "/", "\infty", "\dots", "\sum"; ()
    GROUP = auto()  # "{" for braces, "" for an argument without them, or a command; (content,)
    ACCENT = auto()  # "\hat"; (content,)
    BRACKET = auto()  # the opening delimiter, or "[)" for a half-open interval; (content,)
    SCRIPT = auto()  # ""; (base, subscript, superscript), each perhaps EMPTY
    POSTFIX = auto()  # primes, "!", "!!" or "\%"; (base,)
    FRACTION = auto()
    BINOMIAL = auto()
    ROOT = auto()  # ""; (radicand, degree)
    PRODUCT = auto()  # ""; everything side by side, joins and operators included
    SUM = auto()  # ""; SIGNED terms
    SIGNED = auto()  # ""; (MARK or EMPTY, term)
    INFIX = auto()  # ""; operands, with the MARK of a relation or set operation between them
    LIST = auto()  # one character for each separator, from ",;:|‖"; items
    TABLE = auto()  # the environment; a LIST of cells for each row


if TYPE_CHECKING:
    NodeKind = Construct
else:
    # The same members. Python 3.11 takes four times as long to look one up on an Enum.
    NodeKind = type("NodeKind", (), dict(Construct.__members__))


@dataclass(slots=True, eq=False)
class Node:
    """It was read from `tokens[first:last]`."""

    kind: NodeKind
    text: str
    children: tuple[Node, ...]
    tokens: Sequence[Token]
    first: int
    last: int
    font: str = ""

    @property
    def extent(self) -> tuple[int, int]:
        """Its offsets in the source, through any macro that it came from."""
        first = min(self.first, len(self.tokens) - 1)
        return extent(self.tokens[first : max(self.last, first + 1)])

    @property
    def latex(self) -> str:
        return render(self.tokens[self.first : self.last])

    @property
    def core(self) -> Node:
        """The node without the braces, fonts and annotations round it."""
        node = self
        while node.kind is NodeKind.GROUP:
            node = node.children[0]
        return node

    @property
    def factors(self) -> tuple[Node, ...]:
        core = self.core
        return core.children if core.kind is NodeKind.PRODUCT else (self,)

    @property
    def items(self) -> tuple[Node, ...]:
        core = self.core
        if core.kind is NodeKind.EMPTY:
            return ()
        return core.children if core.kind is NodeKind.LIST else (self,)

    def __bool__(self) -> bool:
        return self.kind is not NodeKind.EMPTY

    def is_mark(self, *texts: str) -> bool:
        core = self.core
        return core.kind is NodeKind.MARK and core.text in texts

    def made(self, kind: NodeKind, text: str = "", *children: Node) -> Node:
        """A new node that stands in this one's place."""
        return Node(kind, text, children, self.tokens, self.first, self.last)

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def unreadable(self, message: str, code: Code = Code.UNSUPPORTED) -> Unreadable:
        return Unreadable(code, message, *self.extent)
