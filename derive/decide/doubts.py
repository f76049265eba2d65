"""Reasons to withdraw a verdict: the page may mean something other than what we read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from derive.algebra import build
from derive.algebra.assumptions import Trait
from derive.algebra.expectations import random_symbols
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.claims import Chain, EditKind, Link
from derive.decide.outcome import Outcome, unchecked
from derive.decide.repair import ARITHMETIC
from derive.evidence import Proposal
from derive.results import Code

OTHER_READINGS_TRIED = 6
_EXCUSES = {
    Proposal.MENTION: "it fails, and the prose seems to say so; if it does, exempt the row",
    Proposal.OTHER_ARITHMETIC: "it fails for real numbers, but the prose names another arithmetic",
}


def doubt(
    chain: Chain,
    link: Link,
    outcome: Outcome,
    in_stride: bool,
    holds: Callable[..., Outcome | None],
) -> Outcome | None:
    """What to say instead of `outcome`, if anything.

    `in_stride` says that the row before held.
    `holds` confirms the link with other sides, and optionally other assumptions.
    """
    if not (outcome.holds or outcome.is_wrong):
        return None
    whole = build.group(*(side.term for side in (link.left, link.right) if side.term))
    mean = _mean_of_nothing_random(whole, chain, outcome)
    if mean and (outcome.is_wrong or mean.has(Op.CALL)):
        message = f"nothing in {plain(mean)} is known to be random; say what is"
        return unchecked(Code.AMBIGUOUS, message)
    if pair := _taken_for_constant(whole, chain, outcome):
        message = f"{pair[0]} changes with {pair[1]}, and no equation says how; give its formula"
        return unchecked(Code.OUTSIDE_FACT, message)
    if outcome.holds and (tall := _inverted_though_tall(whole, chain)):
        message = f"it holds only if {plain(tall)} is square and invertible; say so if it is"
        return unchecked(Code.UNSTATED_CONDITION, message)
    if not outcome.is_wrong:
        return None
    for cue, message in _EXCUSES.items():
        if cue in chain.proposals:
            return unchecked(Code.AMBIGUOUS, message)
    if Proposal.CONDITION in chain.proposals and _special_case_may_explain(outcome, in_stride):
        message = "it fails in general, but the prose sets a condition that we could not read"
        return unchecked(Code.UNSTATED_CONDITION, f"{message}; state it as a formula")
    for description, left, right in islice(link.other_readings(), OTHER_READINGS_TRIED):
        if holds(replace(link.left, term=left), replace(link.right, term=right)):
            return unchecked(Code.AMBIGUOUS, f"it holds only if {description}; say which is meant")
    square = _not_known_symmetric(whole, chain) if outcome.repair is None else []
    symmetric = {symbol.data: frozenset({Trait.POSITIVE_DEFINITE}) for symbol in square}
    known = replace(chain.assumptions, traits={**chain.assumptions.traits, **symmetric})
    if square and holds(link.left, link.right, known):
        listed = ", ".join(map(plain, square))
        message = f"it holds if {listed} is symmetric, which the page does not say; say so"
        return unchecked(Code.UNSTATED_CONDITION, message)
    return None


def _taken_for_constant(whole: Term, chain: Chain, outcome: Outcome) -> tuple[str, str] | None:
    """A symbol that an integral or limit would move outside, and the variable that forbids it."""
    dependences = chain.assumptions.dependences
    replaced = {fact.left for fact in outcome.facts}
    for part in whole.walk() if dependences else ():
        if part.op in (Op.INTEGRAL, Op.LIMIT):
            for symbol in sorted(part.args[0].symbols - replaced, key=repr):
                if (symbol.data, part.args[1].data) in dependences:
                    return plain(symbol), plain(part.args[1])
    return None


def _inverted_though_tall(whole: Term, chain: Chain) -> Term | None:
    """The X of a step from (XᵀX)⁻¹ to X⁻¹. Nobody writes the first of a square matrix."""
    parts = whole.walk() if whole.has(Op.TRANSPOSE) else ()
    inverted = {p.args[0] for p in parts if p.op is Op.POWER and p.args[1] == build.MINUS_ONE}
    for matrix in sorted(inverted, key=repr):
        unsized = matrix.op is Op.SYMBOL and matrix.shape and "#" in repr(matrix.shape)
        if unsized and build.multiply(build.transpose(matrix), matrix) in inverted:
            return None if chain.assumptions.holds(matrix, Trait.INVERTIBLE) else matrix
    return None


def _not_known_symmetric(whole: Term, chain: Chain) -> list[Term]:
    """The square matrices of the step, except those that the page calls arbitrary."""
    return [
        symbol
        for symbol in sorted(whole.symbols, key=repr)
        if symbol.shape and symbol.shape[0] == symbol.shape[1]
        if not any(chain.assumptions.holds(symbol, t) for t in (Trait.SYMMETRIC, Trait.REAL))
    ]


def _mean_of_nothing_random(whole: Term, chain: Chain, outcome: Outcome) -> Term | None:
    """A `Var(p)` that we would work out as 0, where the page more likely means something else."""
    fixed = {fact.left for fact in outcome.facts if not fact.right.symbols}
    for part in whole.walk() if whole.has(Op.EXPECTATION, Op.COVARIANCE) else ():
        if part.op in (Op.EXPECTATION, Op.COVARIANCE):
            used = [fact.right for fact in outcome.facts if fact.left.symbols & part.symbols]
            if random_symbols(build.group(*part.args, *used), chain.assumptions) <= fixed:
                return part
    return None


def _special_case_may_explain(alarm: Outcome, in_stride: bool) -> bool:
    """A special case makes symbols vanish or coincide.

    It cannot excuse plain arithmetic, or turn one + into a − unless that is inside an even
    function. Nor does it set in halfway down a sound run while every symbol stays.
    """
    if alarm.counterexample is not None and not alarm.counterexample.values:
        return False
    if not alarm.repair or len(alarm.repair.edits) > 1 or alarm.code is Code.FALSE_INEQUALITY:
        return True
    side, edit = alarm.repair.edits[0]
    if in_stride and alarm.repair.keeps_symbols and edit.kind in ARITHMETIC:
        return False
    before, after = (
        {part for part in term.walk() if part.op is Op.CALL} if term else None
        for term in (side.term, edit.term())
    )
    return edit.kind is not EditKind.SIGN or before != after or alarm.code is not Code.NOT_EQUAL
