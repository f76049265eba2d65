"""Closed forms that were sought before. A row's variants and edits share most of their parts."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import NamedTuple

from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.terms import Term
from derive.maths.calculus.context import Context, Stuck

MOST_KEPT = 4_000


class _Found(NamedTuple):
    result: Term | None
    conditions: list[Term]
    work: int


_found: dict[Hashable, _Found] = {}


def recalled(key: Hashable, context: Context, work_out: Callable[[Context], Term]) -> Term:
    """`key` is all that `work_out` goes by, apart from the context. Raises `Stuck`.

    The work is charged again each time, so that no search ends elsewhere for what is kept.
    """
    key, budget = (key, context.assumptions.key, context.ranging), context.budget
    found = _found.get(key)
    if found is not None and budget.affords(found.work):
        budget.spend(found.work)
    else:
        own = Context(context.assumptions, budget, [], context.ranging)
        before, result = budget.left, None
        with suppress(Stuck, Undefined):
            result = work_out(own)
        if len(_found) >= MOST_KEPT:
            _found.clear()
        found = _Found(result, own.conditions, before - budget.left)
        if budget.affords(0):  # or a part of it may have been given up for want of work
            _found[key] = found
    if found.result is None:
        raise Stuck
    context.conditions += found.conditions
    return found.result
