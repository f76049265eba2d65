"""Drafts of functions that are combined and then applied: `(f \\circ g)(x)`, `(f * g)(t)`."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.spelling import peel, signed_terms, spell
from derive.text.latex.tree import Node, NodeKind

_POINT = build.symbol("#t")


def applied(factors: Factors, at: int, end: int) -> tuple[Term, int] | None:
    """A bracket that composes or convolves, perhaps with a prime, and then its argument."""
    drafter, (core, layers) = factors.drafter, peel(factors.items[at])
    following = factors.get(at + 1, end)
    if following is None or not drafter.usage.combines(factors.items[at], following):
        return None
    inside, argument = core.children[0], drafter.term(following)
    variable = argument if not layers or argument.op is Op.SYMBOL else _POINT
    term = _value(drafter, inside, variable)
    if term is None:
        return None
    for _ in layers:
        term = build.derivative(term, variable)
    return (term if variable is argument else build.bind(Op.AT, term, variable, argument)), at + 2


def convolution(drafter: Drafter, left: Term, right: Term, time: Term, at: Node) -> Term:
    """Of two formulas in `time`. With the Laplace transform, functions start at 0."""
    lag = build.symbol(f"#lag{drafter.occurrence(at)}")
    body = drafts.times(
        drafts.replaced(left, time, lag), drafts.replaced(right, time, build.subtract(time, lag))
    )
    whole_line = drafts.negative(build.INFINITY), build.INFINITY
    causal = drafter.usage.says("laplace")
    if drafter.otherwise("convolution", "the convolution over the other usual range"):
        causal = not causal
    return build.bind(Op.INTEGRAL, body, lag, *((build.ZERO, time) if causal else whole_line))


def _value(drafter: Drafter, node: Node, argument: Term) -> Term | None:
    if node.core.kind is NodeKind.BRACKET:
        return _value(drafter, node.core.children[0], argument)
    if node.core.kind is NodeKind.SUM:
        terms = []
        for sign, body in signed_terms(node):
            if sign not in ("", "+", "-") or (term := _value(drafter, body, argument)) is None:
                return None
            terms.append(drafts.negative(term) if sign == "-" else term)
        return build.add(*terms)
    if len(node.factors) > 1:
        return _combined(drafter, node.factors, argument)
    spelled = spell(node)
    if (
        spelled is None
        or spelled.bold
        or spelled.uppers
        or spelled.core.kind is not NodeKind.LETTER
    ):
        return None
    head = drafter.term(node)
    return build.call(head, argument) if head.op is Op.SYMBOL else None


def _combined(drafter: Drafter, items: Sequence[Node], argument: Term) -> Term | None:
    if len(items) == 1:
        return _value(drafter, items[0], argument)
    if len(items) < 3 or not items[1].is_mark(r"\circ", "*"):
        return None
    later = _combined(drafter, items[2:], argument)
    if later is None or items[1].is_mark(r"\circ"):
        return later and _value(drafter, items[0], later)
    first = _value(drafter, items[0], argument)
    if first is None or argument.op is not Op.SYMBOL:
        return None
    return convolution(drafter, first, later, argument, items[1])
