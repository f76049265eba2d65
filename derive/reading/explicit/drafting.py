"""The notation that a claim reads differently from a page, because it needs its value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import BOUNDS, is_whole
from derive.reading.explicit.operators import OWN_VARIABLE, standing_for, with_operators
from derive.reading.notation import drafts
from derive.reading.notation.conventions import OPTIMA
from derive.reading.notation.derivatives import is_derivative
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.drafting import TreeDrafter
from derive.reading.notation.spelling import letter_of, spell, unscripted
from derive.text.latex.tree import Node, NodeKind

_ORDERS = {"<": "<", ">": ">", r"\le": "≤", r"\ge": "≥"}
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


def _under_an_optimum(node: Node) -> Node | None:
    if node.kind is not NodeKind.SCRIPT or node.children[0].core.text.lower() not in OPTIMA:
        return None
    return node.children[1] or None


def _with_nodes(node: Node, new: Mapping[Node, Node]) -> Node:
    if node in new or new.keys().isdisjoint(node.walk()):
        return new.get(node, node)
    return node.made(node.kind, node.text, *(_with_nodes(each, new) for each in node.children))


def _with_domains(term: Term, domains: Mapping[Term, Term]) -> Term:
    if not term.has(Op.OPTIMUM):
        return term
    parts = [_with_domains(part, domains) for part in term.args]
    if term.op is Op.OPTIMUM and parts[1] in domains:
        parts[0] = build.cases(parts[0], domains[parts[1]])
    return Term(term.op, tuple(parts), term.data, term.shape)


def _with_bounds(term: Term, bounds: Mapping[tuple[Term, str], str]) -> Term:
    if not bounds or not term.has(Op.OPTIMUM):
        return term
    parts = tuple(_with_bounds(part, bounds) for part in term.args)
    kind = bounds.get((parts[1], term.data), term.data) if term.op is Op.OPTIMUM else term.data
    return Term(term.op, parts, kind, term.shape)


class ClaimDrafter(TreeDrafter):
    def term(self, node: Node) -> Term:
        if node not in self.known and (found := self._own(node)):
            self.known[node] = found
        found = super().term(node)
        return _with_bounds(found, self._bounds(node)) if found.has(Op.OPTIMUM) else found

    def raised(self, base: Term, uppers: Sequence[Node]) -> Term:
        """Where x is itself a function, the prime of `(xy)'` is no derivative by x."""
        primes = uppers[0].core.text if uppers else ""
        moves = "x" in self.usage.functions and build.symbol("x") in base.symbols
        if moves and {*primes} == {"'"} and base.args and not self.usage.primes_transpose:
            for _ in primes:
                base = build.derivative(base, OWN_VARIABLE)
            uppers = uppers[1:]
        return super().raised(base, uppers)

    def _bounds(self, node: Node) -> dict[tuple[Term, str], str]:
        """The variables over which it takes a supremum or an infimum."""
        found = {}
        for part in node.walk():
            lower = _under_an_optimum(part)
            if lower and (word := part.children[0].core.text.lower()) in BOUNDS:
                letter = (self._domain(lower) or lower.items[0].core.children or [lower])[0]
                found[self.term(lower if spell(lower) else letter), OPTIMA[word]] = word
        return found

    def _own(self, node: Node) -> Term | None:
        found = self._restricted(node) or self._member(node) or self._indicator(node)
        return found or self._in_sequence(node)

    def _restricted(self, node: Node) -> Term | None:
        """The domain under a maximum or minimum becomes the one case of its body."""
        lowers = {lower: None for part in node.walk() if (lower := _under_an_optimum(part))}
        domains: dict[Term, Term] = {}
        bare: dict[Node, Node] = {}
        for lower in lowers:
            if found := self._domain(lower):
                bare[lower], domain = found
                if domains.setdefault(self.term(bare[lower]), domain) != domain:
                    raise lower.unreadable("one letter has two ranges here; use another letter")
        if not bare:
            return None
        if any(spell(each) and self.term(each) in domains for each in lowers):
            raise node.unreadable("one letter has two ranges here; use another letter")
        return _with_domains(self.term(_with_nodes(node, bare)), domains)

    def _domain(self, lower: Node) -> tuple[Node, Term] | None:
        """The variable and its range, unless that is everything."""
        first, *rest = lower.items
        parts = first.core.children if first.core.kind is NodeKind.INFIX else ()
        if not parts:
            return None
        sides, signs = parts[::2], [_ORDERS.get(sign.text, sign.text) for sign in parts[1::2]]
        variable = sides[1] if len(sides) == 3 or spell(sides[0]) is None else sides[0]
        terms = [*map(self.term, sides[: 1 if signs == [r"\in"] else None])]
        stated: list[Term] | None = None
        if signs == [r"\in"] and not rest:
            base, below, above = unscripted(sides[1])
            if base.text == "R" and not below and not (above and above.is_mark("+")):
                return None
            stated = membership(self, terms[0], sides[1])
        elif signs == ["="] and rest[1:] and rest[-2].is_mark(r"\dots"):
            ends = ("≥", terms[1]), ("≤", self.term(rest[-1]))
            stated = [is_whole(terms[0]), *(build.relation(s, terms[0], end) for s, end in ends)]
        elif not rest and {*signs} <= {*_ORDERS.values()}:
            stated = [
                build.relation(s, *two) for s, two in zip(signs, pairwise(terms), strict=True)
            ]
        if not stated or spell(variable) is None:
            raise lower.unreadable("the range of this maximum or minimum is not read")
        return variable, build.relation("and", *stated)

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
        for item in with_operators(self, items):
            before = joined[-1] if joined else None
            if before and (value := self._derivative_at(before, item)):
                joined[-1] = standing_for(self, item, value)
            else:
                joined.append(item)
        found = super().product(joined)
        if any(item.is_mark(r"\nabla") for item in joined):
            for part in found.walk():  # the transpose in ∇f(x)ᵀ is that of the gradient
                if part.op is Op.DERIVATIVE and (inner := part.args[0]).op is Op.TRANSPOSE:
                    slope = Term(part.op, (inner.args[0], *part.args[1:]), part.data, part.shape)
                    found = drafts.replaced(found, part, Term(inner.op, (slope,), inner.data))
        return found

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
