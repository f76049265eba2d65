"""The notation that a claim reads differently from a page, because it needs its value."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import is_whole
from derive.reading.notation import drafts
from derive.reading.notation.derivatives import is_derivative
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.drafting import TreeDrafter
from derive.reading.notation.spelling import letter_of, spell
from derive.text.latex.tree import Node, NodeKind

_INDEX_FORMS = (NodeKind.NUMBER, NodeKind.PRODUCT, NodeKind.FRACTION, NodeKind.SUM)


def membership(drafter: Drafter, subject: Term, node: Node) -> list[Term] | None:
    """What it says to be in an interval, or in a set that is listed."""
    core = node.core
    items = core.children[0].items if core.kind is NodeKind.BRACKET else ()
    dotted = [item.is_mark(r"\dots") for item in items]
    if core.text == r"\{" and items and not any(dotted):
        return [build.relation("∈", subject, build.group(*map(drafter.term, items)))]
    if core.text == r"\{" and items[1:] and _counts_by_one(items):
        ends = [("≥", items[0]), *[("≤", items[-1])] * (not dotted[-1])]
        return [is_whole(subject), *(build.relation(s, subject, drafter.term(e)) for s, e in ends)]
    if core.text in ("(", "[", "[)", "(]") and len(items) == 2:
        signs = "≥" if core.text[0] == "[" else ">", "≤" if core.text in ("[", "(]") else "<"
        pairs = zip(signs, map(drafter.term, items), strict=True)
        return [build.relation(s, subject, e) for s, e in pairs if build.INFINITY not in e.walk()]
    return None


def _counts_by_one(items: Sequence[Node]) -> bool:
    texts = [item.core.text for item in items[:2]]
    skips = all(map(str.isdigit, texts)) and int(texts[1]) != int(texts[0]) + 1
    return not skips and not items[0].is_mark(r"\dots")


class ClaimDrafter(TreeDrafter):
    def term(self, node: Node) -> Term:
        if node not in self.known and (found := self._own(node)):
            self.known[node] = found
        return super().term(node)

    def _own(self, node: Node) -> Term | None:
        return self._member(node) or self._indicator(node) or self._in_sequence(node)

    def _indicator(self, node: Node) -> Term | None:
        """`1_{\\{x > 0\\}}`."""
        if node.kind is not NodeKind.SCRIPT or node.children[0].core.text not in ("1", "I"):
            return None
        _, lower, upper = node.children
        inside = lower.core.children[0].core if lower.core.kind is NodeKind.BRACKET else lower.core
        if inside.kind is not NodeKind.INFIX or upper:
            return None
        return build.cases(build.ONE, self.term(inside), build.ZERO)

    def _member(self, node: Node) -> Term | None:
        if node.kind is not NodeKind.INFIX or len(node.children) != 3:
            return None
        left, sign, right = node.children
        if sign.text not in (r"\in", r"\notin"):
            return None
        subject = self.term(left)
        stated = membership(self, subject, right) or [
            build.relation("∈", subject, self.term(right))
        ]
        whole = build.relation("and", *stated) if stated[1:] else stated[0]
        return whole if sign.text == r"\in" else build.relation("=", whole, build.ZERO)

    def _in_sequence(self, node: Node) -> Term | None:
        """In a sequence, `F_{10}` and `a_{2n}` have one index each."""
        name = spell(node) if node.kind is NodeKind.SCRIPT else None
        subscripts = self.usage.subscripts
        if name is None or (name.letter, 1) not in subscripts or (name.letter, 2) in subscripts:
            return None
        base, lower, _ = node.children
        letters = {letter_of(part) for part in lower.walk()} - {""}
        if lower.core.kind not in _INDEX_FORMS or not letters <= self.usage.indices:
            return None
        bare = node.made(NodeKind.SCRIPT, "", base, lower, node.made(NodeKind.EMPTY))
        written, plain = super().term(bare), super().term(base)
        if written.op is not Op.SYMBOL or plain.op is not Op.SYMBOL or plain.args:
            return None
        return drafts.replaced(
            super().term(node), written, build.symbol(plain.data, self.term(lower))
        )

    def product(self, items: Sequence[Node]) -> Term:
        joined: list[Node] = []
        for item in items:
            if joined and (value := self._derivative_at(joined[-1], item)):
                whole = item.made(NodeKind.GROUP, "", item.made(NodeKind.NUMBER, "1"))
                self.known[whole], joined[-1] = value, whole
            else:
                joined.append(item)
        return super().product(joined)

    def _derivative_at(self, fraction: Node, bracket: Node) -> Term | None:
        """`\\frac{\\partial u}{\\partial t}(x, 0)`."""
        is_called = bracket.kind is NodeKind.BRACKET and bracket.text == "("
        if not (is_called and is_derivative(fraction) and len(fraction.children[0].factors) == 2):
            return None
        places = bracket.children[0].items
        if len(places) == 1 and places[0].core.kind not in (NodeKind.NUMBER, NodeKind.LETTER):
            return None
        found = body = self.term(fraction)
        while body.op is Op.DERIVATIVE:
            body = body.args[0]
        variables = body.args[1:] if body.op is Op.CALL else found.args[1:]
        if len(variables) != len(places) or any(each.op is not Op.SYMBOL for each in variables):
            return None
        moved = {v: at for v, at in zip(variables, map(self.term, places), strict=True) if v != at}
        if any(at.symbols & (moved.keys() - {v}) for v, at in moved.items()):
            return None
        for variable, value in moved.items():
            found = build.bind(Op.AT, found, variable, value)
        return found
