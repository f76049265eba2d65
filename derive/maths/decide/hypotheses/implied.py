"""What the notation of a claim takes for granted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import INFINITY, ONE, relation
from derive.maths.algebra.shorthand import is_infinite, is_zero
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus.distributions import family_of
from derive.maths.decide.claim import (
    BY_FORMULA,
    BY_MASS,
    DIVISORS,
    GCD,
    LCM,
    MOEBIUS,
    OUTCOME,
    PRIME_DIVISORS,
    TOTIENT,
    Distributed,
    ForAll,
    Given,
    Has,
    Independent,
    index_letters,
    indices_of,
)
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.rewording import terms_of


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
    for each in given:  # only a tall matrix has room for orthonormal columns
        if isinstance(each, Has) and each.trait is Trait.ORTHONORMAL:
            rows, columns = getattr(each.subject, "shape", None) or (ONE, ONE)
            needed += [relation("≤", columns, rows)] * (len({ONE, rows, columns}) == 3)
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
    if term.op is Op.CALL and term.args[0] in (
        GCD,
        LCM,
        TOTIENT,
        MOEBIUS,
        DIVISORS,
        PRIME_DIVISORS,
    ):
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
        if isinstance(each, Distributed) and each.law.data in BY_FORMULA:
            density, low, high = each.law.args
            total = Op.SUM if each.law.data == BY_MASS else Op.INTEGRAL
            # Where a formula is negative this has no value, which rules out its parameters.
            # Over an endless range, the search for a change of sign would cost too much.
            checked = build.cases(density, relation("≥", density, build.ZERO))
            checked = density if is_infinite(low) or is_infinite(high) else checked
            yield relation("=", build.bind(total, checked, OUTCOME, low, high), ONE)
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
