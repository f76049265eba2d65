"""Deciding a step whose shapes do not fit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from derive.judging.checks.outcomes import Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import is_name
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind, Link, Side
from derive.reading.repair.repair import Repair
from derive.reading.repair.search import edited
from derive.text.results import Code

RESHAPING = frozenset({EditKind.TRANSPOSE, EditKind.ORDER, EditKind.INVERSE, EditKind.FUNCTION})
MOST_REPAIRS_TRIED = 12


def decide_clash(
    link: Link,
    on_row: tuple[int, ...],
    displayed: bool,
    setting: Setting,
    holds: Callable[[Side, Side], Outcome | None],
) -> Refuted | Open:
    """`on_row` are the sides that stand on this row. `holds` decides the step with other sides."""
    sides = link.left, link.right
    faulty = [at for at in (1, 0) if sides[at].problem is not None]
    if faulty:
        problem = sides[faulty[0]].problem
        assert problem is not None
        message, fault, firm = problem.message, problem.span, problem.firm
    else:
        assert link.left.term is not None and link.right.term is not None
        shapes = [build.describe_shape(side.term.shape) for side in sides if side.term]
        if shapes[0] == shapes[1]:
            shapes[1] = "one of another size"
        message, fault = f"the left side is {shapes[0]} and the right side is {shapes[1]}", None
        whole = build.group(link.left.term, link.right.term)
        declared = all("#" not in repr(symbol.shape) for symbol in whole.symbols)
        sized = all(side.term and side.term.shape for side in sides)
        # Sizes in figures come from some matrix written out, and a name may be bound anew.
        sizes = [size for side in sides if side.term for size in side.term.shape or ()]
        declared &= not (is_name(link.left.term) and not build.group(*sizes).symbols)
        firm = (
            displayed
            and declared
            and sized
            and not whole.has(Op.CALL, Op.DERIVATIVE, Op.MATRIX, Op.STACK)
        )
    if faulty and faulty[0] not in on_row:
        return Open(Code.SHAPE_CLASH, f"the row before has no meaning: {message}")
    found = list(islice(_repairs(sides, tuple(faulty[:1]) or on_row, setting, holds), 2))
    if not found and (not firm or setting.evidence.hints(Proposal.CONDITION)):
        advice = "state the shapes of its symbols if they were misread"
        return Open(Code.AMBIGUOUS, f"as we read it, {message}; {advice}", fault=fault)
    mend = found[0].among(found) if found else None
    return Refuted(Code.SHAPE_CLASH, message, repair=mend, fault=fault, result=None)


def _repairs(
    sides: tuple[Side, Side],
    editable: tuple[int, ...],
    setting: Setting,
    holds: Callable[[Side, Side], Outcome | None],
) -> Iterator[Repair]:
    for at in editable:
        if (other := sides[1 - at].term) is None:
            continue
        fitting = (
            (edit, term)
            for edit, term in edited(sides[at], RESHAPING, setting.budget)
            if term.shape == other.shape or other == build.ZERO
        )
        for edit, term in islice(fitting, MOST_REPAIRS_TRIED):
            mended = replace(sides[at], term=term, problem=None)
            if holds(*((sides[0], mended) if at else (mended, sides[1]))):
                yield Repair(((sides[at], edit),))
