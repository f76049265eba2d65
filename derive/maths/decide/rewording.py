"""The hypotheses of a claim in a few plain forms, with what its notation takes for granted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import INFINITY, ONE, ZERO, relation
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus.distributions import family_of
from derive.maths.decide.claim import (
    BY_DENSITY,
    GCD,
    INTEGERS,
    LCM,
    OUTCOME,
    TOTIENT,
    Claim,
    DependsOn,
    Distributed,
    ForAll,
    Given,
    Has,
    Here,
    Independent,
    Property,
    index_letters,
    indices_of,
)
from derive.maths.decide.dependence import Family, family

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


class Dependents:
    """The symbols that change with others. Each is written out as a call: y becomes y(x).

    Nobody writes dy/dx of a constant y, so that too makes y depend on x.
    """

    def __init__(self, claim: Claim) -> None:
        self.variables: dict[Family, tuple[Term, ...]] = {}
        self.guessed: list[DependsOn] = []
        terms = [claim.goal, *(term for given in claim.given for term in terms_of(given))]
        parts = list(build.group(*terms).walk())
        for given in claim.given:
            if isinstance(given, DependsOn):
                typed = {part.data: part for part in parts if part.op is Op.SYMBOL}
                own = (v if v in parts else typed.get(v.data, v) for v in given.variables)
                self.variables[family(given.subject)] = tuple(own)
        calls = [part for part in parts if part.op is Op.CALL]
        self._differentiated = {
            family(s) for part in parts if part.op is Op.DERIVATIVE for s in part.args[0].symbols
        }
        defined = {
            family(side)
            for given in claim.given
            if isinstance(given, (Term, ForAll))
            for stated in conjuncts(terms_of(given)[0])
            if stated.data == "="
            for side, other in (stated.args, stated.args[::-1])
            if _is_named(side) and not _is_differentiated(family(side), other)
        }
        found: dict[Term, dict[Term, None]] = {}
        for part in parts:
            body, variables = _differentiated(part)
            name = family(body) if variables and _is_named(body) else None
            if name is None or name in self.variables or name in map(family, variables):
                continue
            if name not in defined and body.op is Op.SYMBOL:
                found.setdefault(body, {}).update(dict.fromkeys(variables))
        for call in calls:
            plain = all(arg.op is Op.SYMBOL for arg in call.args[1:])
            if plain and family(call) not in self.variables and _stands_bare(call.args[0], parts):
                found[call.args[0]] = dict.fromkeys(call.args[1:])
        for subject, variables_found in found.items():
            self.variables[family(subject)] = tuple(variables_found)
            self.guessed.append(DependsOn(subject, tuple(variables_found)))

    def written_out(self, term: Term, outer: frozenset[Family] = frozenset()) -> Term:
        if not self.variables or not term.symbols:
            return term
        if term.op is Op.SYMBOL:
            name = family(term)
            if not self.variables.get(name) or name in outer:
                return term
            inside = outer | {name}
            return build.call(term, *(self.written_out(v, inside) for v in self.variables[name]))
        if term.op in BINDERS:
            outer |= {family(term.args[1])}
        kept = term.args[:1] if term.op is Op.CALL else ()
        parts = [self.written_out(part, outer) for part in term.args[len(kept) :]]
        return build.rebuild(term, [*kept, *parts])

    def of_given(self, given: Given) -> Given:
        new = changed(given, self.written_out)
        if not isinstance(given, Term) or not isinstance(new, Term) or new == given:
            return new
        named = [s for s in new.args if s.op is Op.SYMBOL and family(s) not in self.variables]
        if any(s is new.args[0] or family(s) in self._differentiated for s in named):
            return new  # it defines that symbol, which then changes as the others do
        calls = {part for part in new.walk() if part.op is Op.CALL} - {*given.walk()}
        moving = {s: None for call in sorted(calls, key=repr) for s in _plain_arguments(call)}
        free = tuple(symbol for symbol in moving if symbol in new.symbols)
        return ForAll(free, new) if given.data == "=" and free else new


def _plain_arguments(call: Term) -> Iterator[Term]:
    for argument in call.args[1:]:
        yield from _plain_arguments(argument) if argument.op is Op.CALL else (argument,)


def _is_named(term: Term) -> bool:
    return (term.args[0] if term.op is Op.ENTRY else term).op is Op.SYMBOL


def _differentiated(term: Term) -> tuple[Term, list[Term]]:
    variables: list[Term] = []
    while term.op is Op.DERIVATIVE:
        term, variable = term.args
        variables += [variable] * _is_named(variable)
    return term, variables[::-1]


def _is_differentiated(name: Family, term: Term) -> bool:
    return term.has(Op.DERIVATIVE) and any(family(s) == name for s in term.symbols)


def _stands_bare(head: Term, parts: Sequence[Term]) -> bool:
    return any(
        head in part.args[part.op is Op.CALL :] for part in parts if part.op is not Op.TUPLE
    ) and not any(part.op in BINDERS and part.args[1] == head for part in parts)


def implied(goal: Term, given: Sequence[Given]) -> tuple[list[Given], list[Given]]:
    """What the notation needs, such as that a size is a positive integer; and what is taken of
    letters that are given no range, such as that a subscript picks one of the terms summed.
    """
    terms = [goal, *(term for each in given for term in terms_of(each))]
    free = goal.symbols.union(
        *(
            build.group(*terms_of(each)).symbols - {*getattr(each, "variables", ())}
            for each in given
            if not isinstance(each, (Has, Distributed, Independent))
        )
    )
    parts = list(build.group(*terms).walk())
    needed = [*_parameter_ranges(given)]
    for size in dict.fromkeys(s for part in parts for s in part.shape or ()):
        for letter in sorted(size.symbols, key=repr):
            needed += [Has(letter, Trait.INTEGER), Has(letter, Trait.POSITIVE)]
    known = [*given, *needed]
    signed = {g.subject for g in known if isinstance(g, Has) and g.trait is not Trait.INTEGER}
    signed |= {
        symbol
        for each in given
        if isinstance(each, Term) and each.op is Op.RELATION
        for side in each.args
        for symbol in ((side,) if each.data == "=" else _outermost(side))
    }
    whole = {g.subject for g in known if isinstance(g, Has) and g.trait is Trait.INTEGER}
    taken: list[Given] = []
    limits = {s for part in parts for end in _limits(part) for s in end.symbols}
    for letter in dict.fromkeys(s for part in parts for s in _counted_in(part)):
        if letter not in free or letter.shape:
            continue
        ends = _ends_for(letter, parts) if letter not in limits and letter not in signed else []
        if letter not in whole:
            (needed if letter in signed else taken).append(Has(letter, Trait.INTEGER))
        for low, high in ends:
            taken += [relation("≤", low, letter), relation("≤", letter, high)]
        if not ends and letter not in whole and letter not in signed:
            taken.append(Has(letter, Trait.POSITIVE))
    for low, high in dict.fromkeys(filter(None, map(_limits, parts))):
        ends_have = low.symbols | high.symbols
        if low.symbols and high.symbols and ends_have <= free and not ends_have & signed:
            taken += [relation("≤", low, high)] * (low.op is high.op is Op.SYMBOL)
    return needed, list(dict.fromkeys(taken))


def _outermost(term: Term) -> set[Term]:
    if term.op is Op.SYMBOL:
        return {term}
    parts = () if term.op in BINDERS or term.op in (Op.ENTRY, Op.CALL) else term.args
    return {symbol for part in parts for symbol in _outermost(part)}


def _limits(term: Term) -> tuple[Term, ...]:
    counts = term.op in (Op.SUM, Op.PRODUCT, Op.STACK) and len(term.args) == 4
    return term.args[2:] if counts else ()


def _counted_in(term: Term) -> Iterator[Term]:
    """The symbols that must be integers for the term to mean anything."""
    places = [*indices_of(term), *_limits(term)]
    if term.op is Op.CALL and term.args[0] in (GCD, LCM, TOTIENT):
        places += term.args[1:]
    elif term.op is Op.POWER and (term.shape or (term.args[0].number or 0) < 0):
        places.append(term.args[1])
    while places:
        place = places.pop()
        if place.op is Op.SYMBOL:
            yield place
        elif place.op in (Op.ADD, Op.MULTIPLY):
            places += place.args


def _ends_for(letter: Term, parts: Sequence[Term]) -> list[tuple[Term, Term]]:
    """The ranges over which the places that it stands in are summed, or have entries."""
    ends, places = [], set()
    for part in parts:
        for place, index in enumerate(indices_of(part)):
            if index == letter and part.op is Op.ENTRY:
                ends.append((ONE, [s for s in build.dimensions(part.args[0]) if s != ONE][place]))
            elif index == letter:
                places.add((family(part), place))
    for part in parts:
        if (limits := _limits(part)) and limits[1] != INFINITY:
            summed = {
                (family(s), place)
                for s in part.args[0].symbols
                for place, index in enumerate(s.args)
                if index == part.args[1]
            }
            bound = {each.args[1] for each in parts if each.op in BINDERS}
            if summed & places and bound.isdisjoint(build.group(*limits).symbols):
                ends.append((limits[0], limits[1]))
    return list(dict.fromkeys(ends))


def _parameter_ranges(given: Sequence[Given]) -> Iterator[Given]:
    random = {family(each.subject) for each in given if isinstance(each, Distributed)}
    for each in given:
        if isinstance(each, Distributed) and each.law.data == BY_DENSITY:
            density, low, high = each.law.args
            yield relation("=", build.bind(Op.INTEGRAL, density, OUTCOME, low, high), ONE)
            if not any(
                isinstance(g, ForAll) and density.args[0] in g.relation.symbols for g in given
            ):
                yield Has(density.args[0], Trait.NONNEGATIVE)
        if not isinstance(each, Distributed) or not (law := family_of(each.subject, each.law)):
            continue
        if each.law.data.endswith("uniform"):
            yield _for_every_index(relation("<", *each.law.args))
        for value, traits in zip(each.law.args, law.parameters.values(), strict=True):
            if not value.symbols or is_zero(value) or random & {*map(family, value.symbols)}:
                continue
            if value.shape and ONE not in value.shape:
                yield Has(value, Trait.POSITIVE_DEFINITE)
            else:
                yield from (Has(value, trait) for trait in sorted(traits))


def _for_every_index(stated: Term) -> Given:
    letters = index_letters(stated)
    return ForAll(letters, stated) if letters else stated
