"""Drafts of `d(A^{-1})`, `(uv)'` and `\\partial(x, y)/\\partial(r, t)`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import factorial

from derive.maths.algebra import build
from derive.maths.algebra.slopes import with_primes
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.spelling import BOLD
from derive.text.latex.tree import Node, NodeKind

_STEP = build.symbol("#step")


def total_differential(body: Term, moving: Collection[str]) -> Term | None:
    """The slope of the body as each of its `moving` letters goes along its own differential."""
    symbols = [s for s in sorted(body.symbols, key=repr) if s.data.removeprefix(BOLD) in moving]
    for symbol in symbols:
        change = drafts.times(_STEP, build.symbol(f"\\mathrm{{d}}{{{symbol.data}}}", *symbol.args))
        body = drafts.replaced(body, symbol, Term(Op.ADD, (symbol, change)))
    slope = Term(Op.DERIVATIVE, (body, _STEP))
    return Term(Op.AT, (slope, _STEP, build.ZERO)) if symbols else None


def total_derivative(
    body: Term, variables: Sequence[Term], functions: Sequence[Term], order: int
) -> Term:
    """As each function follows its Taylor series in primes. Their variable need not be shown."""
    for function in functions:
        series = [function]
        for primes in range(1, order + 1):
            weight = build.number(Fraction(1, factorial(primes)))
            series.append(drafts.times(weight, *[_STEP] * primes, with_primes(function, primes)))
        body = drafts.replaced(body, function, Term(Op.ADD, tuple(series)))
    for variable in variables:
        body = drafts.replaced(body, variable, Term(Op.ADD, (variable, _STEP)))
    for _ in range(order):
        body = Term(Op.DERIVATIVE, (body, _STEP))
    return Term(Op.AT, (body, _STEP, build.ZERO))


def jacobian(drafter: Drafter, fraction: Node) -> Term | None:
    """The determinant."""
    lists = []
    for part in fraction.children:
        mark, *rest = part.factors
        if not mark.is_mark(r"\partial") or len(rest) != 1 or rest[0].kind is not NodeKind.BRACKET:
            return None
        lists.append(rest[0].children[0].items)
    if not 1 < len(lists[0]) == len(lists[1]):
        return None
    tops, bottoms = ([drafter.term(item) for item in items] for items in lists)
    return build.determinant(drafts.grid([[build.derivative(a, b) for b in bottoms] for a in tops]))
