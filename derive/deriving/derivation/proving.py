"""The one way in which a proposed row becomes a step."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.deriving.derivation.domain import branches, excluding, needs, still_needed
from derive.deriving.derivation.entries import Row, RowKind
from derive.deriving.derivation.errors import FalseStep, StepError
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.setting import Premises
from derive.judging.checks.counterexamples import (
    Counterexample,
    counterexample_to_equal,
    counterexample_to_equivalent,
)
from derive.maths.algebra import build
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.inference import Theorem, prove_equal, prove_equivalent, prove_free_of

Sides = tuple[Term, Term]


def proved(before: Row, row: Row, setting: Premises, via: Sequence[Term] = ()) -> Row:
    """The row with its conditions. Raises unless it follows from the one before.

    `via` are terms that vanish just where both equations hold, to be proved so in turn.
    """
    old, new = (before.left, before.right), (row.left, row.right)
    if row.kind is RowKind.EQUAL:
        old, new = (before.right, build.ZERO), (row.right, build.ZERO)
    route = [old, *((term, build.filled(0, term.shape)) for term in via), new]
    proofs = [proof for pair in pairwise(route) for proof in _proved_leg(*pair, row, setting)]
    conditions = dict.fromkeys(c for proof in proofs for c in proof.conditions)
    provided = dict.fromkeys((*row.provided, *_provisos(old, new, row.kind, setting)))
    if row.kind is RowKind.EQUIVALENT and not provided:
        provided = dict.fromkeys(_cancelled(old, new, conditions, setting))
    domain = tuple(dict.fromkeys((*before.domain, *needs(old, setting))))
    return replace(row, conditions=tuple(conditions), provided=tuple(provided), domain=domain)


def within_domain(row: Row, setting: Premises) -> Row:
    """A row that gives the unknown's value may not give one that an earlier row ruled out."""
    x, value = row.left, row.right
    if row.kind is not RowKind.EQUIVALENT or x.op is not Op.SYMBOL or x in value.symbols:
        return row
    for root in branches(value):
        if need := excluding(x, row.value(root), row.domain, setting):
            at = {plain(x): plain(simplify(root, setting))}
            raise FalseStep(f"{row!r} does not follow: an earlier row needs {plain(need)}", at)
    others = (need for need in row.provided if need not in row.domain or x not in need.symbols)
    return replace(row, provided=(*others, *still_needed(x, value, row.domain, setting)))


def is_free_of(term: Term, symbol: Term, setting: Premises) -> bool:
    return prove_free_of(term, [symbol], setting.assumptions) is not None


def _proved_leg(old: Sides, new: Sides, row: Row, setting: Premises) -> list[Theorem]:
    for first, second in _readings(old, new, row):
        if (proofs := _proofs(first, second, row.kind, setting)) is not None:
            return proofs
    raise _failure(first, second, row, setting)


def _readings(old: Sides, new: Sides, row: Row) -> Iterator[tuple[Sides, Sides]]:
    """Names as they stand, and then written out. A name never hides a variable of a derivative."""
    whole = build.group(*old, *new)
    for part in row.value(whole).walk():
        for variable in part.args[1].symbols if part.op is Op.DERIVATIVE else ():
            if not any(variable in other.args for other in part.args[1].symbols):
                whole = row.definitions.exposing(whole, variable)
    for a, b, c, d in dict.fromkeys((whole.args, row.value(whole).args)):
        yield (a, b), (c, d)


def _proofs(old: Sides, new: Sides, kind: RowKind, setting: Premises) -> list[Theorem] | None:
    proofs = []
    for first, second in zip(old, new, strict=True):
        fits = first.shape == second.shape or build.ZERO in (first, second)
        proof = prove_equal(first, second, setting.assumptions) if fits else None
        if proof is None:
            break
        proofs.append(proof)
    else:
        return proofs
    if kind is RowKind.EQUAL:
        return None
    proof = prove_equivalent(old, new, setting.assumptions, setting.variable)
    return None if proof is None else [proof]


def _failure(old: Sides, new: Sides, row: Row, setting: Premises) -> StepError:
    if row.kind is RowKind.EQUAL:
        found = counterexample_to_equal(old[0], new[0], setting.assumptions)
    else:
        found = counterexample_to_equivalent(old, new, setting.assumptions, setting.variable)
    if found is None:
        return StepError(f"{row!r} could be neither proved nor refuted; try a smaller step")
    return FalseStep(f"{row!r} does not follow: {with_values(found)}", found.values)


def with_values(example: Counterexample) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
    return f"at {values}, {example.summary}" if values else example.summary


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


def _cancelled(
    old: Sides, new: Sides, conditions: Collection[str], setting: Premises
) -> Iterator[Term]:
    """The factors that the proof took not to be 0, and that neither row divides by."""
    known = {*needs(old, setting), *needs(new, setting)}
    for residual in (build.subtract(*old), build.subtract(*new)):
        if residual.shape is None and any("≠" in condition for condition in conditions):
            for factor in Normalizer(setting.assumptions).factors(residual)[1]:
                need = build.relation("≠", factor, build.ZERO)
                if plain(need) in conditions and need not in known:
                    yield need
