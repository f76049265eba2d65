"""The formula of a gradient, worked out and then proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.kernel.inference import prove_equal
from derive.maths.kernel.rewriting import Working


def proved_gradient(value: Term, variable: Term, known: Assumptions) -> Term | None:
    """The shortest form that is proved to be the derivative, if any is."""
    derivative = build.derivative(value, variable)
    for candidate in sorted(_candidates(derivative, known), key=lambda term: term.size):
        with suppress(OverBudget, Undefined):
            if prove_equal(derivative, candidate, known, [Working.RESOLVE]) is not None:
                return candidate
    return None


def _candidates(derivative: Term, known: Assumptions) -> Iterator[Term]:
    with suppress(OverBudget, Undefined):
        taken = resolve(derivative, Normalizer(known))
        if not taken.has(Op.DERIVATIVE):
            yield taken
            yield Normalizer(known).simplify(taken)
