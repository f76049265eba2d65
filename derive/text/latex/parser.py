"""A recursive-descent parser for one side of a relation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.text.latex import vocabulary as words
from derive.text.latex.atoms import AtomReader
from derive.text.latex.errors import MAX_NESTING, MAX_TOKENS_IN_SIDE, Unreadable
from derive.text.latex.tokens import Token, extent
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

_SEPARATORS = {",": ",", ";": ";", ":": ":", "|": "|", r"\mid": "|", r"\|": "‖", "\\\\": ","}
_INFIX = words.RELATIONS | words.SET_OPERATIONS
_ENDS_PRODUCT = frozenset().union(
    *(_INFIX, words.SIGNS, words.CLOSING, words.IMPLICATIONS, _SEPARATORS.keys() - words.BARS),
    {"", "}", "&", r"\end", r"\over", r"\choose"},
)
_POSTFIX = frozenset({"^", "_", "'", "!", r"\%"})
_ARROWS = words.commands("vec overrightarrow underline")
_BAR_LOOK_AHEAD = 400


def parse(tokens: Sequence[Token], guess: bool = False) -> Node:
    """The tree of some cleaned tokens, of which there is at least one. Raises `Unreadable`.

    With `guess`, an unknown command is a letter.
    """
    if len(tokens) > MAX_TOKENS_IN_SIDE:
        message = f"this expression is longer than {MAX_TOKENS_IN_SIDE:,} tokens"
        raise Unreadable(Code.OVER_LIMIT, message, *extent(tokens))
    parser = _Parser(tokens, guess)
    tree = parser.content()
    if parser.next:
        raise parser.unexpected()
    return tree


class _Parser(AtomReader):
    def content(self, bar: Token | None = None, in_table: bool = False) -> Node:
        """Everything up to a closing delimiter. Between bars, `bar` is the one that opened them."""
        outer = self.bar, self.font, self.in_table
        self.bar, self.in_table = bar, in_table
        first = self.position
        node = self._list()
        if self.next in (r"\over", r"\choose"):
            kind = NodeKind.FRACTION if self.take().text == r"\over" else NodeKind.BINOMIAL
            node = self.node(kind, "", first, node, self._list())
        self.bar, self.font, self.in_table = outer
        return node

    def _list(self) -> Node:
        first = self.position
        items, separators = [self._infix()], ""
        while self.next in _SEPARATORS and not self._at_closing_bar():
            if self.in_table and self.next == "\\\\":
                break
            double = self.at_double_bar()
            separators += "‖" if double else _SEPARATORS[self.next]
            self.advance(1 + double)
            items.append(self._infix())
        return self.node(NodeKind.LIST, separators, first, *items) if separators else items[0]

    def _infix(self) -> Node:
        first = self.position
        parts = [self._sum()]
        while self.next in _INFIX:
            parts += [self.mark(), self._sum()]
        return self.node(NodeKind.INFIX, "", first, *parts) if len(parts) > 1 else parts[0]

    def _sum(self) -> Node:
        first = self.position
        terms: list[Node] = []
        while not terms or self.next in words.SIGNS or self._at_signed_group():
            start = self.position
            sign = self.mark() if self.next in words.SIGNS else self.empty()
            term = self._product()
            if not term and not terms and self.next not in words.SIGNS:
                return sign  # nothing at all, or the sign of `0^+`
            closes = self.next == "}" or (self.next == ")" and self._opens_with_zero(first, start))
            if not term and terms and closes and self.tokens[start - 1].text.isdigit():
                return self._one_sided(first, terms, sign)
            if not term:
                message = f"`{self.tokens[start].raw}` has nothing after it"
                raise self.error(message, start)
            if not sign and not terms and not (self.next in words.SIGNS or self._at_signed_group()):
                return term
            terms.append(self.node(NodeKind.SIGNED, "", start, sign, term))
        return self.node(NodeKind.SUM, "", first, *terms)

    def _opens_with_zero(self, first: int, sign: int) -> bool:
        """As in `x(0+)`."""
        return sign == first + 1 and self.tokens[first].text == "0"

    def _one_sided(self, first: int, terms: list[Node], sign: Node) -> Node:
        """The `0+` under a limit, which is `0^+`."""
        unsigned = len(terms) == 1 and not terms[0].children[0]
        point = terms[0].children[1] if unsigned else self.node(NodeKind.SUM, "", first, *terms)
        return self.node(NodeKind.SCRIPT, "", first, point, self.empty(), sign)

    def _at_signed_group(self) -> bool:
        """At `\\underbrace{-b}` or `{+b}`, which after an operand is a term and not a factor."""
        skip = self.next in words.ANNOTATIONS or self.next in words.STRIKES
        return self.peek(skip) == "{" and self.peek(skip + 1) in words.SIGNS

    def _product(self) -> Node:
        first = self.position
        items: list[Node] = []
        while True:
            text = self.next
            if text in words.FONT_SWITCHES:
                self.font = words.FONT_SWITCHES[self.take().text]
                continue
            if text == "{" and self.peek(1) == "}" and self.peek(2) not in _POSTFIX:
                self.advance(2)
                continue
            wanting = not items or _wants_operand(items[-1]) or _multiplies_a_number(items)
            if self._at_prescript(opens=wanting or items[-1].kind is NodeKind.MARK):
                items.append(self._prescripted())
                continue
            if text in words.SIGNS and wanting and self.peek(1) not in _ENDS_PRODUCT:
                items.append(self._signed_factor())
            elif self._at_end_of_product(wanting):
                break
            elif text in words.JOINS:
                items.append(self.mark())
            elif text in words.BARS and not self._opens(wanting):
                if self.peek(1) not in ("_", "^") or self._at_closing_bar():
                    break
                items.append(self._postfixed(self.mark()))
            else:
                items += _with_script_on_last(self.factor())
        if len(items) == 1:
            return items[0]
        if [item.text for item in items] in (["arg", "max"], ["arg", "min"]):
            return self.node(NodeKind.WORD, "arg" + items[1].text, first)
        return self.node(NodeKind.PRODUCT, "", first, *items) if items else self.empty()

    def _at_prescript(self, opens: bool) -> bool:
        """At the `{}^A` of `m {}^A v`. That of `T^a{}_b` is close up to its letter."""
        if self.next != "{" or self.peek(1) != "}" or self.peek(2) not in ("^", "_"):
            return False
        return opens or not self._tight()

    def _prescripted(self) -> Node:
        first = self.position
        self.advance(2)
        self._scripted(self.empty())
        self.factor()
        node = self.node(NodeKind.OBJECT, "", first)
        node.text = node.latex
        return node

    def _at_end_of_product(self, wanting: bool) -> bool:
        full_stop = self.next == "." and self.in_table and not self.peek(1).isdigit()
        return full_stop or self.next in _ENDS_PRODUCT or (not wanting and self._at_signed_group())

    def _signed_factor(self) -> Node:
        """The `-b` of `a \\cdot -b`, `a + -b` and `\\exp -b`."""
        first = self.position
        with self.nesting:
            signed = self.node(NodeKind.SIGNED, "", first, self.mark(), self._product())
        return self.node(NodeKind.SUM, "", first, signed)

    def _at_closing_bar(self) -> bool:
        if self.bar is None or self.next != self.bar.text:
            return False
        return not self.bar.raw.startswith(r"\left") or self.tokens[self.position].side == "right"

    def _opens(self, wanting: bool) -> bool:
        """Whether the bar here opens a pair, rather than closing one or meaning "given"."""
        side = self.tokens[self.position].side
        if side or self.peek(1) in ("_", "^"):
            return side == "left"
        if wanting or self._at_closing_bar():
            return wanting
        bar, depth, count = self.next, 0, 0
        for token in self.tokens[self.position : self.position + _BAR_LOOK_AHEAD]:
            if token.text in words.CLOSERS or token.text == "{":
                depth += 1
            elif token.text in words.CLOSING or token.text == "}":
                depth -= 1
            if depth < 0 or (depth == 0 and token.text in ("&", "\\\\")):
                break
            count += depth == 0 and token.text == bar and not token.side
        return count % (4 if self.at_double_bar() else 2) == 0 or count > 4

    def factor(self) -> Node:
        with self.nesting:
            return self._postfixed(self.atom())

    def _postfixed(self, node: Node) -> Node:
        first = node.first
        for _ in range(MAX_NESTING // 4):
            if self._at_prescript(opens=False):
                return node
            if self.next == "{" and self.peek(1) == "}" and self.peek(2) in _POSTFIX:
                self.advance(2)
            text = self.next
            if text not in _POSTFIX:
                return node
            if text in ("^", "_"):
                node = self._scripted(node)
                continue
            count = 0
            while self.next == text:
                self.advance()
                count += 1
            node = self.node(NodeKind.POSTFIX, text * count, first, node)
        raise self.error("this symbol has too many scripts", first, Code.OVER_LIMIT)

    def _scripted(self, base: Node) -> Node:
        scripts: dict[str, Node] = {}
        font, self.font = self.font, ""
        while self.next in ("^", "_") and self.next not in scripts:
            which = self.take().text
            scripts[which] = self.argument(script=True)
        if self.next == "^" and not self.tokens[self.position].from_macro:
            raise self.error("two superscripts in a row need braces to show their order")
        self.font = font
        lower, upper = scripts.get("_", self.empty()), scripts.get("^", self.empty())
        return self.node(NodeKind.SCRIPT, "", base.first, base, lower, upper)


def _with_script_on_last(node: Node) -> list[Node]:
    """The T of `\\mathbf{v v}^T` stands on the last letter, as a reader sees it."""
    group = node.children[0] if node.kind is NodeKind.SCRIPT else node
    if group is node or words.FONTS.get(group.text) != "bold" or group.text in _ARROWS:
        return [node]
    *first, last = group.factors
    if not first or not all(part.kind is NodeKind.LETTER for part in group.factors):
        return [node]
    if all(part.text.islower() for part in group.factors) and len({p.text for p in first}) > 1:
        return [node]  # a word
    if node.children[1] or node.children[2].core.text not in ("T", r"\top"):
        return [node]
    return [*first, replace(node, children=(last, *node.children[1:]), first=last.first)]


def _multiplies_a_number(items: list[Node]) -> bool:
    """The star of `12*-3`. That of `p* - q` may be a mark."""
    return len(items) > 1 and items[-1].text == "*" and items[-2].kind is NodeKind.NUMBER


def _wants_operand(node: Node) -> bool:
    if node.kind is NodeKind.SCRIPT:
        node = node.children[0]
    if node.kind is NodeKind.MARK:
        return node.text in words.OPERATORS or (node.text in words.JOINS and node.text != "*")
    if node.core.text in ("argmax", "argmin"):
        return True
    return node.kind is NodeKind.WORD and "\\" + node.text in words.FUNCTIONS
