"""The ways in which a hypothesis can hold. Left to itself, the solver may only ever find one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.hypotheses.patterns import Constraint
from derive.maths.decide.hypotheses.rewording import conjuncts
from derive.maths.decide.hypotheses.theory import Theory

Branch = tuple[Constraint, ...]
_NOT_FACTORED = Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.EXPECTATION, Op.PROBABILITY, Op.DERIVATIVE


def branches(theory: Theory, budget: Budget) -> Iterator[Branch]:
    """Each alternative of an "or", and each factor of an equation or a weak inequality at 0."""
    for each in theory.constraints:
        if each.term.op is Op.RELATION and not (each.variables or each.where or each.trait):
            for way in _ways(theory.written_out(each.term), budget):
                yield tuple(Constraint(each.source, part) for part in conjuncts(way))


def _ways(stated: Term, budget: Budget) -> Iterator[Term]:
    if stated.data == "or":
        for part in stated.args:
            yield from list(_ways(part, budget)) or [part]
    elif stated.data in ("=", "≤", "≥") and not any(side.shape for side in stated.args):
        yield from (build.relation("=", each, build.ZERO) for each in _factors(stated, budget))


def _factors(stated: Term, budget: Budget) -> list[Term]:
    """None, if the gap between the sides does not split."""
    if not stated.has(*_NOT_FACTORED):
        with suppress(Undefined, build.ShapeError):
            _, powers = Normalizer(Assumptions(), budget).factors(build.subtract(*stated.args))
            found = {each: power for each, power in powers.items() if power > 0 and each.symbols}
            return [*found] if sum(found.values()) > 1 else []
    return []
