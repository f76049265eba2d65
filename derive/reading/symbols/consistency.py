"""Hypotheses must be able to hold together. Where they cannot, the page has moved on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.terms import Term
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue

WORK = 20_000
MOST_TOGETHER = 12

Traits = Mapping[Term | str, frozenset[Trait]]


def consistent(inequalities: Sequence[Term], traits: Traits) -> tuple[Term, ...]:
    """Without each one that contradicts later ones."""
    kept: list[Term] = []
    for inequality in reversed(inequalities):
        group = _linked(inequality, kept)
        names = {key for s in build.group(*group).symbols for key in (s, s.data) if key in traits}
        own = frozenset((key, traits[key]) for key in names)
        if len(group) == 1 or len(group) > MOST_TOGETHER or _can_hold(group, own):
            kept.append(inequality)
    return tuple(reversed(kept))


def _linked(inequality: Term, others: Sequence[Term]) -> tuple[Term, ...]:
    group = [inequality]
    for member in group:
        group += [o for o in others if o not in group and o.symbols & member.symbols]
    return tuple(group)


@lru_cache(maxsize=4096)
def _can_hold(
    inequalities: tuple[Term, ...], traits: frozenset[tuple[Term | str, frozenset[Trait]]]
) -> bool:
    known = Assumptions(dict(traits), inequalities)
    try:
        return any(points(inequalities[0].args, known, Budget(WORK), 2))
    except NoValue:
        return True
    except OverBudget:
        return False
