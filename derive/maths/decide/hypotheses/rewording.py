"""The hypotheses of a claim in a few plain forms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ONE, ZERO, relation
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import (
    INTEGERS,
    Distributed,
    ForAll,
    Given,
    Has,
    Here,
    Independent,
    Property,
    index_letters,
)

ORDERS = ("<", "≤", ">", "≥")
FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "=": "=", "≠": "≠"}
SIGN_TRAITS: Mapping[Trait | Property, Sequence[tuple[str, Term]]] = {
    Trait.POSITIVE: [(">", ZERO)],
    Trait.NONNEGATIVE: [("≥", ZERO)],
    Trait.NEGATIVE: [("<", ZERO)],
    Trait.NONZERO: [("≠", ZERO)],
    Trait.BELOW_ONE: [("<", ONE)],
    Trait.PROBABILITY: [(">", ZERO), ("<", ONE)],
}


def terms_of(given: Given) -> tuple[Term, ...]:
    match given:
        case Term():
            return (given,)
        case ForAll():
            return given.relation, *given.where
        case Here():
            return (given.relation,)
        case Distributed():
            return given.subject, given.law
        case Has(Term() as subject):
            return (subject,)
        case Independent():
            return *given.subjects, *given.conditions
    return ()


def changed(given: Given, change: Callable[[Term], Term]) -> Given:
    """With its formulas changed. A symbol that is declared stays as it is."""
    match given:
        case Term():
            return change(given)
        case ForAll(variables, stated, where):
            return ForAll(variables, change(stated), tuple(map(change, where)))
        case Here(stated):
            return Here(change(stated))
        case Distributed(subject, law):
            return Distributed(subject, change(law))
        case Has(Term() as subject) if subject.op is not Op.SYMBOL:
            return replace(given, subject=change(subject))
    return given


def conjuncts(stated: Term) -> Iterator[Term]:
    if stated.op is Op.RELATION and stated.data == "and":
        for part in stated.args:
            yield from conjuncts(part)
    elif stated.op is Op.RELATION and stated.data in FLIPPED and len(stated.args) > 2:
        yield from (relation(stated.data, *pair) for pair in pairwise(stated.args))
    else:
        yield stated


def parted(given: Given) -> Iterator[Given]:
    """One relation to each given, and a trait for each relation that amounts to one."""
    if not isinstance(given, (Term, ForAll, Here)):
        yield given
        return
    for part in map(_simple_root, conjuncts(given if isinstance(given, Term) else given.relation)):
        if isinstance(given, ForAll):
            where = tuple(each for limit in given.where for each in conjuncts(limit))
            used = build.group(part, *where).symbols
            variables = tuple(variable for variable in given.variables if variable in used)
            trait = None if where else _as_trait(part, variables)
            yield trait or (ForAll(variables, part, where) if variables or where else part)
        else:
            yield _as_trait(part, ()) or (part if isinstance(given, Term) else Here(part))


def _simple_root(stated: Term) -> Term:
    """`u² = 0` and `‖u‖ = 0` are `u = 0`, which Newton's method can solve."""
    while stated.op is Op.RELATION and stated.data == "=" and stated.args[1:] == (ZERO,):
        left = stated.args[0]
        is_power = left.op is Op.POWER and not left.shape and (left.args[1].number or 0) > 1
        if not (is_power or left.op is Op.NORM or (left.op is Op.FUNCTION and left.data == "abs")):
            break
        stated = relation("=", left.args[0], ZERO)
    return stated


def _as_trait(stated: Term, variables: Sequence[Term]) -> Has | None:
    if stated.op is not Op.RELATION or len(stated.args) != 2:
        return None
    for left, right in (stated.args, stated.args[::-1]):
        subject, trait = _trait_in(stated.data, left, right, variables)
        general = subject.op is Op.SYMBOL and {*index_letters(subject)} <= {*variables}
        if trait and general and all(i.op in (Op.NUMBER, Op.SYMBOL) for i in subject.args):
            return Has(subject, trait)
    return None


def _trait_in(
    sign: str, left: Term, right: Term, variables: Sequence[Term]
) -> tuple[Term, Trait | Property | None]:
    if sign == "∈" and right == INTEGERS:
        return left, Trait.INTEGER
    if sign == "∈" and right.op is Op.TUPLE and {*right.args} == {ZERO, ONE}:
        return left, Trait.BINARY
    if sign != "=":
        return left, None
    if right.shape and left == build.transpose(right):
        return right, Trait.SYMMETRIC
    is_square = right.shape and right.shape[0] == right.shape[1]
    if is_square and left in (build.power(right, build.TWO), build.multiply(right, right)):
        return right, Trait.IDEMPOTENT
    if left.op is Op.MULTIPLY and (right == ONE or right.op is Op.IDENTITY):
        last = left.args[-1]
        if last.shape and left.args == (build.transpose(last), last):
            return last, Trait.ORTHONORMAL
    if left.op is Op.NORM and right == ONE and build.dimensions(left.args[0])[1] == ONE:
        return left.args[0], Trait.ORTHONORMAL if left.args[0].shape else None
    if left.op is Op.CALL and len(variables) == 1 and left.args[1:] == (build.negate(*variables),):
        mirrored = build.call(left.args[0], *variables)
        parity = {mirrored: Property.EVEN, build.negate(mirrored): Property.ODD}
        return left.args[0], parity.get(right)
    return left, None


def with_events_apart(given: Sequence[Given]) -> Iterator[Given]:
    """Events that are independent given another need not be so given its complement."""
    events = {g.subject for g in given if isinstance(g, Has) and g.trait is Property.EVENT}
    for each in given:
        if not isinstance(each, Independent) or events.isdisjoint(each.conditions):
            yield each
            continue
        for count in range(2, len(each.subjects) + 1):
            for some in combinations(each.subjects, count):
                alone = (build.probability("p", [event], each.conditions) for event in some)
                joint = build.probability("p", some, each.conditions)
                yield relation("=", joint, build.multiply(*alone))
