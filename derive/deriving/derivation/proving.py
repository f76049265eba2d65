"""The one way in which a proposed row becomes a step: as claims for the engine to decide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.deriving.derivation.definitions import depends_on
from derive.deriving.derivation.domain import branches, excluding, needs, still_needed
from derive.deriving.derivation.entries import PLUS_CONSTANT, PROPORTIONAL, Row, RowKind
from derive.deriving.derivation.errors import FalseStep, StepError
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.grounds import Grounds, Support
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.residuals import Residuals, scalar_ratio
from derive.maths.kernel.senses import DIRECTIONS, ranking

Sides = tuple[Term, Term]


def proved(before: Row, row: Row, grounds: Grounds, via: Sequence[Term] = ()) -> Row:
    """The row with its conditions. Raises unless it follows from the one before.

    `via` are terms that vanish just where both equations hold, to be proved so in turn.
    """
    setting, grounds = grounds.setting, replace(grounds, subject=repr(row))
    old = (before.left, before.right) if row.is_equation else (before.right, build.ZERO)
    new = (row.left, row.right) if row.is_equation else (row.right, build.ZERO)
    domain = _once((*before.domain, *needs(old, setting)))
    provided = _once((*row.provided, *_provisos(old, new, row.kind, setting)))
    provided = tuple(
        n for at, n in enumerate(provided, 1) if not _repeats(n, provided[at:], setting)
    )
    if row.kind is RowKind.EQUIVALENT:
        provided = _once((*provided, *(() if provided else _cancelled(before, row, setting))))
        zeros = (build.relation("=", term, build.filled(0, term.shape)) for term in via)
        legs = pairwise([before.relation, *zeros, row.relation])
        support = sum((grounds.equivalent(*leg, provided) for leg in legs), Support())
    elif row.kind is RowKind.CONSEQUENCE:
        support = grounds.holds(row.relation, (before.relation, *provided))
    else:
        support = _related(before.right, row, grounds, provided)
    return supported(replace(row, provided=provided, domain=domain), before, support)


def supported(row: Row, before: Row, support: Support) -> Row:
    rests_on = _once((*before.rests_on, *row.rests_on, *support.facts))
    return replace(row, conditions=support.conditions, tested=support.tested, rests_on=rests_on)


def within_domain(row: Row, setting: Premises) -> Row:
    """A row that gives the unknown's value may not give one that an earlier row ruled out."""
    x, value = row.left, row.right
    solved = x.op is Op.SYMBOL and x not in value.symbols and row.sign == "="
    if row.kind is not RowKind.EQUIVALENT or not solved:
        return row
    for root in branches(value):
        if need := excluding(x, row.value(root), row.domain, setting):
            at = {plain(x): plain(simplify(root, setting))}
            raise FalseStep(f"{row!r} does not follow: an earlier row needs {plain(need)}", at)
    others = (need for need in row.provided if need not in row.domain or x not in need.symbols)
    return replace(row, provided=(*others, *still_needed(x, value, row.domain, setting)))


def _once(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(terms))


def _repeats(need: Term, others: Sequence[Term], setting: Premises) -> bool:
    """Whether it is one of the others, but for a factor that is not 0."""
    rivals = (other.args[0] for other in others if other.data == need.data == "≠")
    return any(setting.sign(build.divide(need.args[0], rival)) for rival in rivals)


def _related(old: Term, row: Row, grounds: Grounds, provided: Sequence[Term]) -> Support:
    new = row.right
    if row.step == PLUS_CONSTANT:
        return _constant(build.subtract(old, new), row, grounds)
    if row.step == PROPORTIONAL and old.shape:
        factor = scalar_ratio(row.value(old), row.value(new), grounds.setting.normalizer())
        if factor is None:
            raise StepError(f"{plain(old)} could not be shown to be a multiple of {plain(new)}")
        return grounds.holds(build.relation("=", old, build.multiply(factor, new)), provided)
    if row.step == PROPORTIONAL:
        return _constant(build.divide(old, new), row, grounds)
    limits = old.op is new.op is Op.LIMIT and (old.data, old.args[1:]) == (new.data, new.args[1:])
    # Equal terms have equal limits, so long as the equations used hold for all of them.
    if limits and row.step == "=" and not any(old.args[1] in f.symbols for f in grounds.facts):
        with suppress(StepError):
            return grounds.holds(build.relation("=", old.args[0], new.args[0]), provided)
    if row.step == "=" and (pair := _deciding_conditions(old, new)):
        return grounds.equivalent(*pair, provided)
    return grounds.holds(build.relation(row.step, old, new), provided)


def _constant(term: Term, row: Row, grounds: Grounds) -> Support:
    """That it has the same value for a second value of the variable."""
    x, whole = row.varying, row.value(term)
    if x is None:
        raise StepError("name the variable in which this holds, as in start(formula, variable='x')")
    if any(part != x and depends_on(part, x) and part.data == x.data for part in whole.symbols):
        raise StepError(f"{plain(x)} may be one of the others of its letter in this row")
    rival = build.symbol(x.data + "'", *x.args, shape=x.shape)
    other = build.substitute(whole, {x: rival})
    return grounds.with_twin(x, rival).holds(build.relation("=", whole, other))


def _deciding_conditions(old: Term, new: Term) -> Sides | None:
    """Two probabilities agree if their events do, and two argmaxes if they rank alike."""
    if old.op is new.op is Op.OPTIMUM and {old.data, new.data} <= DIRECTIONS.keys():
        if old.args[1:] == new.args[1:]:
            return build.relation(">", *ranking(old)), build.relation(">", *ranking(new))
    elif old.op is new.op is Op.PROBABILITY and old.args[1] == new.args[1]:
        events = (*old.args[0].args, *new.args[0].args)
        if len(events) == 2 and all(event.op is Op.RELATION for event in events):
            return events[0], events[1]
    return None


def _provisos(old: Sides, new: Sides, kind: RowKind, setting: Premises) -> Iterator[Term]:
    """What only one of the rows needs. The new one may not rule out values of the unknown."""
    known, wanted = needs(old, setting), needs(new, setting)
    yield from (need for need in known if need not in wanted and setting.variable in need.symbols)
    for need in wanted:
        if need in known:
            continue
        if kind is RowKind.EQUIVALENT and need.args[0] in old:
            other = old[1 - old.index(need.args[0])]
            if setting.sign(other) == 1:
                continue
            if setting.variable in need.symbols:
                need = build.rebuild(need, [other, build.ZERO])
        if kind is RowKind.EQUIVALENT and setting.variable in need.symbols:
            raise StepError(f"this step needs {plain(need)}, and could lose solutions without it")
        yield need


def _cancelled(before: Row, row: Row, setting: Premises) -> list[Term]:
    """That the factors which only one equation has, and which lack the unknown, are not 0."""
    if row.sign != "=":
        return []
    old, new = ((each.left, each.right) for each in (before, row))
    try:
        found = list(Residuals(old, new, Normalizer(setting.assumptions)).unshared_factors())
    except (OverBudget, Undefined, build.ShapeError):
        return []
    for shared, lost, gained in found:
        unknowns = build.group(*shared).symbols
        if setting.variable in unknowns:
            unknowns = frozenset([setting.unknown])
        if not unknowns & build.group(*lost, *gained).symbols:
            factors = sorted(lost | gained, key=plain)
            return [build.relation("≠", factor, build.ZERO) for factor in factors]
    return []
