"""Carrying two sides on until they can be evaluated."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close, resolve
from derive.maths.decide.rows.senses import EXACTLY, Sense
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.rewriting import Rule, Script

Rewrite = Callable[[Term], Term]
_Operation = Callable[[Term, Normalizer], Term]


def may_have_closed_form(term: Term, known: Assumptions) -> bool:
    if term.has(Op.INTEGRAL, Op.LIMIT):
        return True
    if term.has(Op.EXPECTATION, Op.COVARIANCE) and known.laws:
        return True
    return term.has(Op.SUM) and any(
        part.op is Op.SUM and (len(part.args) < 4 or build.INFINITY in part.args)
        for part in term.walk()
    )


def rewritten(term: Term, script: Script, normalizer: Normalizer) -> Term:
    for move in script:
        term = move(term) if isinstance(move, Rule) else move.on(term, normalizer)
    return term


class Calculus:
    """Its rewritings raise `Undefined` and `ShapeError`."""

    def __init__(self, normalizer: Normalizer, sense: Sense = EXACTLY) -> None:
        self._normalizer, self._sense = normalizer, sense
        self._done: dict[tuple[_Operation, Term], Term] = {}

    def rewrites(self, left: Term, right: Term, closed: bool) -> tuple[Rewrite, ...]:
        """For these sides, or for edits of them."""
        # A `dy/dx` on either side shows that y depends on x on both.
        whole = build.group(left, right)
        parts = whole.walk() if whole.has(Op.DERIVATIVE) else ()
        hints = [part for part in parts if part.op is Op.DERIVATIVE and part.args[0].size < 4]
        first = self._carrying_out(close if closed else resolve, hints)
        if self._sense == EXACTLY:
            return (first,)
        return first, self._sense.finish, self._carrying_out(resolve, hints)

    def sides(self, left: Term, right: Term, closed: bool = False) -> Equation:
        rewrites = self.rewrites(left, right, closed)
        left, right = (reduce(lambda t, f: f(t), rewrites, side) for side in (left, right))
        return left, right

    def _carrying_out(self, operation: _Operation, hints: list[Term]) -> Rewrite:
        def carry_out(term: Term) -> Term:
            key = operation, build.group(term, *hints)
            if key not in self._done:
                self._done[key] = operation(key[1], self._normalizer).args[0]
            return self._done[key]

        return carry_out
