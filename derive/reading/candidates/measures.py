"""A link between quantities, with its left side in the unit of its right."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.model import Caveat, Link, Problem, Side, no_edits, no_readings
from derive.reading.notation import drafts
from derive.reading.notation.quantities import Dimension, Unit
from derive.reading.notation.runs import Expression, Run
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

_CONVERSIONS = frozenset({10, 12, 24, 60, 100, 1000, 3600})
_RUNS_SEARCHED = 12
_UPRIGHT = (r"\text", r"\mathrm", r"\rm", r"\Omega")


class _Clash(Exception):
    """A sum of quantities of different dimensions."""


@dataclass(frozen=True)
class _Measure:
    """A draft in which each of the `units` is a symbol. `named` are letters with a unit."""

    draft: Term
    units: Sequence[Unit]
    named: Mapping[Term, Unit]

    @property
    def all(self) -> dict[Term, Unit]:
        return {**{unit.term: unit for unit in self.units}, **self.named}

    def in_base_units(self) -> Term:
        draft = self.draft
        for symbol, unit in self.all.items():
            scale = build.number(unit.scale)
            draft = drafts.replaced(
                draft, symbol, drafts.times(symbol, scale) if symbol in self.named else scale
            )
        return draft


def converted(link: Link, run: Run, at: int, reading: DraftedPage, shaper: Shaper) -> Link:
    """The link as it is, unless a side has units."""
    right = _measure(run.sides[at + 1], reading)
    if not (link.left.term and link.right.term):
        return link
    if right is None:
        left = None if link.right.term.symbols else _measure(run.sides[at], reading)
        return _to_a_number(link, left, shaper.branch()) if left else link
    left = _measure(run.sides[at], reading) or _by_earlier_values(run, at, reading)
    if left is None or not left.all:
        if all(unit.dimension == frozenset() and unit.scale != 1 for unit in right.units):
            message = f"it may hold with `{right.units[0].name}` as a factor"
            return _with_caveat(link, message, confirms=True)
        return link
    before, after = list(left.all.values()), right.units
    if any(unit.dimension is None for unit in (*before, *after)):
        return _labelled(link, before, after)
    is_firm = all(unit.settled for unit in (*before, *after))
    try:
        kinds = _dimension(left.draft, left.all), _dimension(right.draft, right.all)
    except _Clash:
        return _refuted(link, "quantities of different dimensions are added", is_firm)
    if kinds[0] is None or kinds[1] is None:
        return link
    if kinds[0] != kinds[1]:
        if _has_bare_number(left.draft) or _has_bare_number(right.draft):
            return link  # such a number may carry the missing unit
        message = f"the left side is {_described(kinds[0])} and the right {_described(kinds[1])}"
        # `2 mol = 44.8 L` states a correspondence.
        unrelated = {base for base, _ in kinds[0]}.isdisjoint(base for base, _ in kinds[1])
        corresponds = len(before) == 1 and unrelated and link.left.term != link.right.term
        return _refuted(link, message, is_firm and not corresponds)
    if len({(unit.scale, unit.offset) for unit in (*before, *after)}) == 1 and (
        before[0].scale == 1 or len({unit.name for unit in (*before, *after)}) == 1
    ):
        return replace(link, converts=True)
    with suppress(Misfit):
        link = _in_one_unit(link, left, right, shaper.branch())
    message = "its units have more than one value in use, so it may hold with another"
    return link if is_firm else _with_caveat(link, message, confirms=True)


def _to_a_number(link: Link, left: _Measure, shaper: Shaper) -> Link:
    """`10 cm / 2 m = 0.05`. If the units do not cancel, that of the number was left out."""
    if all(unit.scale == 1 for unit in left.units):
        return link
    with suppress(_Clash, Misfit):
        if len(left.units) > 1 and _dimension(left.draft, left.all) == frozenset():
            value = _worth(link.left, shaper.term(left.in_base_units()))
            return replace(link, left=value, other_readings=no_readings, converts=True)
    return _with_caveat(link, "the right side has no unit; give it one", confirms=True)


def _measure(side: Expression, reading: DraftedPage) -> _Measure | None:
    if side.tree is None or not any(token.text in _UPRIGHT for token in side.tokens):
        return None
    drafted = reading.sides[side]
    if drafted.draft and drafted.edited and side.tokens[0] not in reading.usage.with_units:
        return None
    drafter = reading.drafter.branch()
    drafter.units = []
    try:
        draft = drafter.term(side.tree)
    except Unreadable:
        return None
    return _Measure(draft, drafter.units, {}) if drafter.units else None


def _by_earlier_values(run: Run, at: int, reading: DraftedPage) -> _Measure | None:
    """`v t`, after `v = 3\\,\\text{m/s}` and `t = 2\\,\\text{min}`."""
    draft = reading.sides[run.sides[at]].draft
    if draft is None or not draft.args:
        return None
    named: dict[Term, Unit] = {}
    for earlier in reading.text.runs[max(run.position - _RUNS_SEARCHED, 0) : run.position]:
        name = reading.sides[earlier.sides[0]].draft
        if name and name in draft.symbols and len(earlier.sides) > 1:
            value = _measure(earlier.sides[-1], reading)
            named.pop(name, None)
            if value and len(value.units) == 1 and len(earlier.sides) == 2:
                named[name] = value.units[0]
    return _Measure(draft, (), named) if draft.symbols == named.keys() else None


def _dimension(draft: Term, units: Mapping[Term, Unit]) -> Dimension | None:
    """None if it cannot be told, as where only some terms of a sum have their unit."""
    if draft in units:
        return units[draft].dimension
    if not draft.args:
        return None if draft.op is Op.SYMBOL else frozenset()
    parts = [_dimension(part, units) for part in draft.args]
    if draft.op is Op.ADD and len({*filter(None, parts)}) > 1:
        raise _Clash
    if draft.op is Op.ADD or draft.data == drafts.BARS or None in parts:
        return parts[0] if len(set(parts)) == 1 else None
    if draft.op is Op.MULTIPLY:
        weights: list[Fraction | int] = [1] * len(parts)
    elif draft.op is Op.DIVIDE:
        weights = [1, -1]
    elif draft.op is Op.POWER and draft.args[1].op is Op.NUMBER:
        weights = [draft.args[1].data, 0]
    else:
        return None if any(parts) else frozenset()
    powers: dict[str, Fraction] = {}
    for part, weight in zip(parts, weights, strict=True):
        for base, power in part or ():
            powers[base] = powers.get(base, Fraction(0)) + power * weight
    return frozenset(each for each in powers.items() if each[1])


def _described(dimension: Dimension) -> str:
    powers = (base.strip("[]") + f"^{power}" * (power != 1) for base, power in sorted(dimension))
    return " · ".join(powers) or "a pure number"


def _in_one_unit(link: Link, left: _Measure, right: _Measure, shaper: Shaper) -> Link:
    value, wanted = shaper.term(left.in_base_units()), link.right
    unit, *others = right.units
    if others or not _is_times(right.draft, unit.term):
        wanted = _worth(wanted, shaper.term(right.in_base_units()))
    else:
        if len(left.all) == 1 and _is_times(left.draft, next(iter(left.all))):
            shift = next(iter(left.all.values())).offset - unit.offset
            value = build.add(value, build.number(shift)) if shift else value
        value = build.divide(value, build.number(unit.scale))
    others_read: Callable[[], Iterator[Any]] = no_readings
    numbers = link.left.term, link.right.term
    has_factor = any(part.number in _CONVERSIONS for part in left.draft.walk())
    if has_factor and _has_bare_number(left.draft):  # as in `2 h × 60 = 120 min`
        others_read = partial(iter, [("a bare number converts the unit", *numbers)])
    return replace(
        link, left=_worth(link.left, value), right=wanted, other_readings=others_read, converts=True
    )


def _is_times(draft: Term, unit: Term) -> bool:
    """Whether the unit is that of the whole side."""
    if draft.op is Op.MULTIPLY:
        return any(_is_times(factor, unit) for factor in draft.args)
    return draft == unit


def _worth(side: Side, term: Term) -> Side:
    return replace(side, term=term, edits=no_edits)


def _refuted(link: Link, message: str, is_firm: bool) -> Link:
    if not is_firm:
        return _with_caveat(link, message, confirms=False)
    problem = Problem(Code.SHAPE_CLASH, message, link.right.span, firm=True)
    right = replace(link.right, term=None, problem=problem, edits=no_edits)
    return replace(link, right=right, converts=True)


def _has_bare_number(draft: Term) -> bool:
    if draft.op is Op.POWER:
        return _has_bare_number(draft.args[0])
    if draft.op is Op.MULTIPLY and any(part.op is Op.SYMBOL for part in draft.args):
        numbers = [part for part in draft.args if part.op is Op.NUMBER and abs(part.data) != 1]
        inner = (part for part in draft.args if part.symbols and part.op is not Op.SYMBOL)
        return len(numbers) > 1 or any(map(_has_bare_number, inner))
    if not draft.symbols:
        return draft not in (build.MINUS_ONE, build.divide(build.ONE, build.TWO), build.PI)
    return any(map(_has_bare_number, draft.args))


def _labelled(link: Link, before: Sequence[Unit], after: Sequence[Unit]) -> Link:
    """Words that are no units: the numbers are compared, unless the step converts between them."""
    names = [{unit.name.lower().rstrip("s") for unit in each} for each in (before, after)]
    if names[0] == names[1] or len(before) > 1:
        return link
    message = f"it is not known how “{before[0].name}” converts to “{after[0].name}”"
    return _with_caveat(link, message, confirms=False)


def _with_caveat(link: Link, message: str, confirms: bool) -> Link:
    return replace(link, caveat=Caveat(Problem(Code.AMBIGUOUS, message, link.right.span), confirms))
