"""The small changes to a syntax tree that would undo a slip of the pen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from derive.reading.model import EditKind
from derive.reading.notation.derivatives import is_derivative
from derive.reading.notation.spelling import letter_of, peel, spell, unscripted
from derive.reading.notation.usage import is_transpose
from derive.reading.repair.changes import (
    Slip,
    index_places,
    lowered,
    quoted,
    reindexed,
    shown,
    slip_of,
    spaced,
    without,
)
from derive.text.latex import vocabulary
from derive.text.latex.rewriting import Piece, Rewrite
from derive.text.latex.tree import Node, NodeKind

_OPPOSITE = {"+": "-", "-": "+", r"\pm": r"\mp", r"\mp": r"\pm"}
_MOST_NUMBERS = 16
_LARGEST_NUMBER = 1e12


def _name(factor: Node) -> Node | None:
    """The symbol that a factor is, or is a power of."""
    node = shown(factor)
    if node.kind is NodeKind.SCRIPT and node.children[2] and not node.children[1]:
        node = node.children[0]
    spelled = spell(node)
    return node if spelled and spelled.core.kind is NodeKind.LETTER and not spelled.uppers else None


def _renumbered(node: Node, value: float, places: int) -> Slip:
    text = f"{value:.{places}f}"
    description = f"the number {node.text} should be {text}"
    return slip_of(EditKind.NUMBER, description, node, node.made(NodeKind.NUMBER, text), text)


class Slips:
    """`is_array` says whether a factor is a vector or matrix, and None if it is no operand.
    `transpose` is how the page writes one.
    """

    def __init__(self, root: Node, is_array: Callable[[Node], bool | None], transpose: str) -> None:
        self.root, self.is_array, self.transpose = root, is_array, transpose
        self.operands: list[Node] = []
        self.terms: list[Node] = []
        self.raised: set[Node] = set()
        self._operand(root)

    def _operand(self, node: Node) -> None:
        node = shown(node)
        if node.kind in (NodeKind.LIST, NodeKind.INFIX, NodeKind.TABLE):
            for child in node.children:
                self._operand(child)
        elif node and node.kind is not NodeKind.MARK:
            self.operands.append(node)
            for term in (
                [s.children[1] for s in node.children] if node.kind is NodeKind.SUM else [node]
            ):
                self.terms.append(term)
                for factor in term.children if term.kind is NodeKind.PRODUCT else (term,):
                    self._inside(factor)

    def _inside(self, factor: Node) -> None:
        core, layers = peel(factor)
        for _, lower, upper in (
            layer.children for layer in layers if layer.kind is NodeKind.SCRIPT
        ):
            if core.kind is NodeKind.MARK or (core.kind is NodeKind.BRACKET and lower and upper):
                self._operand(
                    lower.core.children[-1] if lower.core.kind is NodeKind.INFIX else lower
                )
            if not is_transpose(upper) and upper.core.kind is not NodeKind.BRACKET:
                self.raised.add(shown(upper))
                self._operand(upper)
        if core.kind in (NodeKind.SUM, NodeKind.PRODUCT, NodeKind.TABLE):
            self._operand(core)
        elif core.kind is not NodeKind.ACCENT and not is_derivative(core):
            for child in core.children:
                self._operand(child)

    def _factors(self) -> Iterator[tuple[Node, int, Node]]:
        for term in self.terms:
            for at, factor in enumerate(
                term.children if term.kind is NodeKind.PRODUCT else (term,)
            ):
                yield term, at, factor

    def signs(self) -> Iterator[Slip]:
        for node in self.operands:
            for at, signed in enumerate(node.children if node.kind is NodeKind.SUM else ()):
                sign, term = signed.children
                if sign.text == "-" and at == 0:
                    new = replace(signed, children=(sign.made(NodeKind.EMPTY), term))
                    yield slip_of(
                        EditKind.SIGN,
                        f"{quoted(term)} should have no minus sign",
                        signed,
                        new,
                        term,
                    )
                elif sign:
                    other = _OPPOSITE[sign.text]
                    text = f"the sign before {quoted(term)} should be `{other}`"
                    yield slip_of(EditKind.SIGN, text, sign, sign.made(NodeKind.MARK, other), other)
        for node in self.operands:
            old = node.children[0] if node.kind is NodeKind.SUM else node
            if old.kind is NodeKind.SIGNED and old.children[0]:
                continue
            term = old.children[1] if old.kind is NodeKind.SIGNED else old
            new = old.made(NodeKind.SIGNED, "", old.made(NodeKind.MARK, "-"), term)
            new = new if old.kind is NodeKind.SIGNED else old.made(NodeKind.SUM, "", new)
            yield slip_of(EditKind.SIGN, f"{quoted(term)} lacks a minus sign", old, new, "-", term)

    def numbers(self) -> Iterator[Slip]:
        for term, at, factor in self._factors():
            numeric = factor.kind is NodeKind.NUMBER or (
                factor.kind is NodeKind.FRACTION
                and all(c.core.kind is NodeKind.NUMBER for c in factor.children)
            )
            if numeric and term is not factor and (rest := without(term, at)):
                text = f"{quoted(term)} should not have the factor {quoted(factor)}"
                yield Slip(EditKind.FACTOR, text, (rest,), f"drop {factor.latex}")
            if factor.kind is NodeKind.NUMBER and factor.text.isdigit() and len(factor.text) < 10:
                n = int(factor.text)
                kind = EditKind.EXPONENT if term in self.raised else EditKind.FACTOR
                what = "exponent" if term in self.raised else "number"
                for other in dict.fromkeys(
                    (n - 1, n + 1, 2 * n, n // 2 if n % 2 == 0 else n, 1, 2)
                ):
                    if (
                        other > 0
                        and other != n
                        and not (other == 1 and (term in self.raised or term is not factor))
                    ):
                        text = f"the {what} {n} should be {other}"
                        new = factor.made(NodeKind.NUMBER, str(other))
                        yield slip_of(kind, text, factor, new, str(other), family=text)
        for term in self.terms:
            items = term.children if term.kind is NodeKind.PRODUCT else (term,)
            if items[0].kind is NodeKind.NUMBER or term.kind is NodeKind.MARK:
                continue
            one, two = (term.made(NodeKind.NUMBER, digit) for digit in "12")
            dot = [term.made(NodeKind.MARK, r"\cdot")] * term.tokens[term.first].text.isdigit()
            for factor, latex in (
                (two, "2"),
                (term.made(NodeKind.FRACTION, "", one, two), r"\frac{1}{2}"),
            ):
                new = term.made(NodeKind.PRODUCT, "", factor, *dot, *items)
                text = f"{quoted(term)} lacks a factor {'2' if factor is two else '½'}"
                yield slip_of(
                    EditKind.FACTOR, text, term, new, latex, r" \cdot " if dot else " ", term
                )

    def solved_numbers(self, shift: Callable[[Slip], float | None]) -> Iterator[Slip]:
        """A decimal keeps its number of places, and a whole number stays whole."""
        numbers = [
            factor
            for term, _, factor in self._factors()
            if factor.kind is NodeKind.NUMBER and term not in self.raised
            if factor.text.replace(".", "", 1).isdigit()
        ]
        for node in numbers[:_MOST_NUMBERS]:
            places, written = len(node.text.partition(".")[2]), float(node.text)
            meant = written + (shift(_renumbered(node, written + 1, places)) or 0)
            is_spelled = places or abs(meant % 1 - 0.5) > 0.5 - 1e-6
            if is_spelled and 0 < round(meant, places) < _LARGEST_NUMBER and meant != written:
                yield _renumbered(node, meant, places)

    def reciprocal(self) -> Iterator[Slip]:
        """`\\frac{n}{s}` for `\\frac{1}{n} s`. A lone fraction is turned by `orders`."""
        root = shown(self.root)
        first, *rest = root.children if root.kind is NodeKind.PRODUCT else (root,)
        if rest and first.kind is NodeKind.FRACTION and first.children[0].core.text == "1":
            top, bottom = shown(first.children[1]), replace(root, children=tuple(rest))
            new = root.made(NodeKind.FRACTION, "", top, bottom if rest[1:] else rest[0])
            pieces = r"\frac{", top, "}{", *spaced(rest)[:-1], "}"
            yield slip_of(EditKind.ORDER, f"{quoted(root)} is upside down", root, new, *pieces)

    def whole_side(self) -> Iterator[Slip]:
        """A factor or sign that every term of the side lacks."""
        root = shown(self.root)
        if root.kind is not NodeKind.SUM or len(root.children) < 2:
            return
        one, two = (root.made(NodeKind.NUMBER, digit) for digit in "12")
        bracket = root.made(NodeKind.BRACKET, "(", root)
        negated = root.made(NodeKind.SIGNED, "", root.made(NodeKind.MARK, "-"), bracket)
        half = root.made(NodeKind.FRACTION, "", one, two)
        for kind, lack, latex, new in (
            (EditKind.SIGN, "a minus sign", "-", root.made(NodeKind.SUM, "", negated)),
            (EditKind.FACTOR, "a factor 2", "2", root.made(NodeKind.PRODUCT, "", two, bracket)),
            (
                EditKind.FACTOR,
                "a factor ½",
                r"\frac{1}{2}",
                root.made(NodeKind.PRODUCT, "", half, bracket),
            ),
        ):
            text = f"the whole of {quoted(root)} lacks {lack}"
            yield slip_of(kind, text, root, new, latex, r"\left(", root, r"\right)")

    def symbols(self, counts: Sequence[str]) -> Iterator[Slip]:
        """A factor too many, or a term that was not multiplied by the number of terms."""
        for term, at, factor in self._factors():
            spare = spell(factor) and self.is_array(factor) is not None
            if spare and term is not factor and (rest := without(term, at)):
                text = f"{quoted(term)} should not have the factor {quoted(factor)}"
                yield Slip(EditKind.FACTOR, text, (rest,))
        for term in self.terms:
            if term in self.raised or term.kind is NodeKind.MARK:
                continue
            items = term.children if term.kind is NodeKind.PRODUCT else (term,)
            dot = [term.made(NodeKind.MARK, r"\cdot")]
            for count in counts:
                letter = term.made(NodeKind.LETTER, count)
                text = f"{quoted(term)} lacks a factor `{count}`"
                if term.kind is NodeKind.NUMBER and term.text == "1":
                    yield slip_of(EditKind.FACTOR, f"`1` should be `{count}`", term, letter, count)
                    continue
                new = term.made(NodeKind.PRODUCT, "", letter, *dot, *items)
                first = term.tokens[term.first].text
                gap = r" \cdot " if first.isdigit() or first == "(" else r" \, "
                yield slip_of(EditKind.FACTOR, text, term, new, count, gap, term)

    def counts_off_by_one(self, counts: Collection[str]) -> Iterator[Slip]:
        """`n - 1` for `n` inside something else, and the reverse."""
        for node in self.operands[1:]:
            signed = node.children if node.kind is NodeKind.SUM else ()
            terms = [each.children[1] for each in signed] or [node]
            if len(terms) == 2 and not signed[0].children[0] and terms[1].text == "1":
                if spell(terms[0]):
                    text = f"{quoted(node)} should be {quoted(terms[0])}"
                    yield slip_of(EditKind.COUNT, text, node, terms[0], terms[0])
            elif len(terms) < 3 and letter_of(terms[-1]) in counts:
                first = signed or [node.made(NodeKind.SIGNED, "", node.made(NodeKind.EMPTY), node)]
                for sign in "-+":
                    parts = node.made(NodeKind.MARK, sign), node.made(NodeKind.NUMBER, "1")
                    new = node.made(
                        NodeKind.SUM, "", *first, node.made(NodeKind.SIGNED, "", *parts)
                    )
                    text = f"{quoted(node)} should be `{node.latex}{sign}1`"
                    yield slip_of(EditKind.COUNT, text, node, new, node, f"{sign}1")

    def _names(self) -> dict[str, Node]:
        return {name.latex: name for _, _, factor in self._factors() if (name := _name(factor))}

    def letters(self, trees: Sequence[Node]) -> Iterator[Slip]:
        """A symbol that a side next to this one lacks, or one that it has and this one lacks."""
        sides = [Slips(tree, self.is_array, self.transpose)._names() for tree in trees]
        own, others = self._names(), {k: name for side in sides for k, name in side.items()}
        for term, at, factor in self._factors():
            if (name := _name(factor)) is None:
                continue
            is_stray = not all(name.latex in side for side in sides)
            for latex, other in others.items():
                if latex != name.latex and (is_stray or latex not in own):
                    text = f"{quoted(name)} should be {quoted(other)}"
                    family = f"{name.latex} {latex}"
                    yield slip_of(EditKind.LETTER, text, name, other, latex, family=family)
            if is_stray and term is not factor and (rest := without(term, at)):
                text = f"{quoted(term)} should not have the factor {quoted(factor)}"
                yield Slip(EditKind.LETTER, text, (rest,))
        for latex, other in others.items():
            for term in () if latex in own else self.terms:
                items = term.children if term.kind is NodeKind.PRODUCT else (term,)
                if not any(item.kind is NodeKind.MARK for item in items[:1]):
                    at = int(items[0].kind is NodeKind.NUMBER)
                    new = term.made(NodeKind.PRODUCT, "", *items[:at], other, *items[at:])
                    pieces = *spaced(items[:at]), f"{latex} ", *spaced(items[at:])[:-1]
                    text = f"{quoted(term)} lacks a factor {quoted(other)}"
                    yield slip_of(EditKind.LETTER, text, term, new, *pieces)

    def exponents(self) -> Iterator[Slip]:
        for _, _, factor in self._factors():
            node = shown(factor)
            core = peel(node)[0]
            array = self.is_array(factor)
            if array is None and core.kind is not NodeKind.BRACKET:
                continue
            spelled = spell(node)
            name = spelled.stem if spelled else "()"
            if node.kind is NodeKind.POSTFIX and node.text == "'":
                text = f"{quoted(node)} should not be transposed"
                yield slip_of(EditKind.TRANSPOSE, text, node, node.children[0], node.children[0])
            elif node.kind is NodeKind.SCRIPT and node.children[2]:
                yield lowered(node, name)
            elif (spelled or core.kind is NodeKind.BRACKET) and node.kind is not NodeKind.POSTFIX:
                one = node.made(
                    NodeKind.SIGNED,
                    "",
                    node.made(NodeKind.MARK, "-"),
                    node.made(NodeKind.NUMBER, "1"),
                )
                options = [
                    (
                        EditKind.TRANSPOSE,
                        "transposed",
                        self.transpose,
                        node.made(NodeKind.MARK, r"\top"),
                    ),
                    (EditKind.EXPONENT, "squared", "^2", node.made(NodeKind.NUMBER, "2")),
                    (EditKind.INVERSE, "inverted", "^{-1}", node.made(NodeKind.SUM, "", one)),
                ]
                base, lower = (
                    node.children[:2]
                    if node.kind is NodeKind.SCRIPT
                    else (node, node.made(NodeKind.EMPTY))
                )
                for kind, verb, latex, upper in options[not array :]:
                    new = node.made(NodeKind.SCRIPT, "", base, lower, upper)
                    text = f"{quoted(node)} should be {verb}"
                    yield slip_of(kind, text, node, new, node, latex, family=f"{verb} {name}")

    def indices(self, others: Collection[str]) -> Iterator[Slip]:
        for stem, node in index_places(self.root):
            beside = [str(int(node.text) - 1)] if node.text in ("1", "2", "3") else []
            for other in dict.fromkeys([*others, *beside]):
                if other != node.text:
                    text = f"the index `{node.text}` of `{stem}` should be `{other}`"
                    yield Slip(
                        EditKind.INDEX, text, (reindexed(node, other),), f"{node.text} {other}"
                    )

    def exchanges(self, most: int) -> Iterator[Slip]:
        """Two indices that have changed places, all through the side or in one pair of places."""
        places = list(index_places(self.root))[:most]
        names = sorted({node.text for _, node in places})
        for first, second in ((a, b) for a in names for b in names if a < b):
            swap = {first: second, second: first}
            text = f"the indices `{first}` and `{second}` should change places"
            for stem in (None, *dict.fromkeys(stem for stem, _ in places)):
                nodes = [n for on, n in places if n.text in swap and stem in (None, on)]
                if len({node.text for node in nodes}) == 2:
                    yield Slip(
                        EditKind.INDEX, text, tuple(reindexed(n, swap[n.text]) for n in nodes)
                    )
        for at, (stem, node) in enumerate(places):
            for other in [n for on, n in places[at + 1 :] if on == stem and n.text != node.text][
                :2
            ]:
                text = (
                    f"the indices `{node.text}` and `{other.text}` of `{stem}` should change places"
                )
                yield Slip(
                    EditKind.INDEX,
                    text,
                    (reindexed(node, other.text), reindexed(other, node.text)),
                )

    def orders(self) -> Iterator[Slip]:
        for term, at, factor in self._factors():
            if at and self.is_array(factor) and self.is_array(before := term.children[at - 1]):
                text = f"{quoted(before)} and {quoted(factor)} should change places"
                yield Slip(
                    EditKind.ORDER,
                    text,
                    (Rewrite(before, factor, (factor,)), Rewrite(factor, before, (before,))),
                )
            if factor.kind is NodeKind.FRACTION and not is_derivative(factor):
                top, bottom = map(shown, factor.children)
                changes = Rewrite(top, bottom, (bottom,)), Rewrite(bottom, top, (top,))
                yield Slip(EditKind.ORDER, f"{quoted(factor)} is upside down", changes)

    def functions(self, log: str) -> Iterator[Slip]:
        for term, at, factor in self._factors():
            base = unscripted(factor)[0]
            if base.kind is NodeKind.WORD and "\\" + base.text in vocabulary.FUNCTIONS:
                if rest := without(term, at):
                    yield Slip(EditKind.FUNCTION, f"{quoted(factor)} should not be there", (rest,))
            elif factor.kind is NodeKind.ROOT and not factor.children[1]:
                inside = factor.children[0].core
                wrapped = inside.kind is NodeKind.SUM and factor is not self.root
                new = factor.made(NodeKind.BRACKET, "(", inside)
                pieces: tuple[Piece, ...] = (
                    ("(", inside, ")") if wrapped or inside.kind is NodeKind.PRODUCT else (inside,)
                )
                yield slip_of(
                    EditKind.FUNCTION, f"{quoted(factor)} should have no root", factor, new, *pieces
                )
            elif self.is_array(factor) is False and factor.kind is not NodeKind.NUMBER:
                new = factor.made(NodeKind.ROOT, "", factor, factor.made(NodeKind.EMPTY))
                yield slip_of(
                    EditKind.FUNCTION,
                    f"{quoted(factor)} lacks a root",
                    factor,
                    new,
                    r"\sqrt{",
                    factor,
                    "}",
                )
                items = term.children if term.kind is NodeKind.PRODUCT else (term,)
                if at == len(items) - 1 and term not in self.raised:
                    new = term.made(
                        NodeKind.PRODUCT, "", *items[:at], factor.made(NodeKind.WORD, log), factor
                    )
                    pieces = (*spaced(items[:at]), f"\\{log} ", factor)
                    yield slip_of(
                        EditKind.FUNCTION, f"{quoted(factor)} lacks a logarithm", term, new, *pieces
                    )
