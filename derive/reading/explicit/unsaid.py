"""The symbols that are random, or mean something, although no hypothesis says so."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.growth import AND_SO_ON, BIG_O, LITTLE_O
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import Distributed, ForAll, Given, Has, Independent, Property
from derive.maths.decide.hypotheses.dependence import MOMENTS
from derive.maths.decide.hypotheses.rewording import conjuncts, terms_of
from derive.reading.notation import conventions, objects
from derive.reading.notation.spelling import is_capital, letter_in

# Letters that name any function. Another, such as H or ζ, may name a particular one.
_ANY_FUNCTION = frozenset("fghuvwxyzFG")

BOUNDS_OF_GROWTH = build.symbol(r"\Theta"), build.symbol(r"\Omega")

_WORD = re.compile(r"\\(max|min)$|\\(mathrm|text|mathcal)\{(\w{2,}\}$|.*\\\{)")
_MARKED = re.compile(r"\\(bar|d+ot|Delta|mathrm\{d\})\{|.*\\prime|\\mathord|i$")
# As in `u_{xx}`, where it is not said what u is a function of.
_PARTIAL = re.compile(r"[fuv]_\{(\\mathrm\{)?[txyz]{2,}\}")


def unexplained(goal: Term, given: Sequence[Given], declared: Collection[Term]) -> Iterator[Has]:
    """x̄, H(X) or erfi(x) means something that no hypothesis has told us."""
    explained = {each.data for each in declared if each.op is Op.SYMBOL}
    for each in given:
        if isinstance(each, Has) and each.trait is Trait.RANDOM:
            continue
        for whole in terms_of(each)[:1]:
            sides = (
                [side for part in conjuncts(whole) for side in part.args]
                if whole.op is Op.RELATION
                else [whole]
            )
            # A function that is named by a word means something, unless this is its definition.
            applied = {p.args[0] for p in whole.walk() if p.op is Op.CALL}
            applied -= {*sides[0].args[:1]} if isinstance(each, ForAll) else set()
            worded = {head for head in applied if _WORD.match(head.data)}
            own = {s for side in sides for s in side.symbols if not _is_foreign(s)}
            explained |= {symbol.data for symbol in own - worded}
    whole = build.group(goal, *(term for each in given for term in terms_of(each)))
    heads = {part.args[0] for part in whole.walk() if part.op is Op.CALL}
    indices = {
        s for part in whole.walk() for index in claim.indices_of(part) for s in index.symbols
    }
    functions = {each.data for each in (*heads, *declared)}
    known = {*claim.STANDARD_FUNCTIONS, BIG_O, LITTLE_O, AND_SO_ON}
    last = goal.args[-1] if goal.args else goal
    known |= {*BOUNDS_OF_GROWTH} & {*last.args[:1]} if last.op is Op.CALL else set()
    for symbol in sorted(whole.symbols - known - indices, key=repr):
        is_odd = symbol in heads and (
            letter_in(symbol.data) not in _ANY_FUNCTION or "^" in symbol.data
        )
        is_odd |= symbol.data != (letter := letter_in(symbol.data)) and letter in functions
        is_odd |= bool(_MARKED.match(symbol.data) or _PARTIAL.match(symbol.data))
        if symbol.data not in explained and is_odd:
            yield Has(symbol, Property.UNEXPLAINED)


def _is_foreign(symbol: Term) -> bool:
    """Something that the drafter could not model, or an inverse function."""
    return objects.NUMBER in symbol.data or "^{-1}" in symbol.data or "!" in symbol.data


def by_chance(goal: Term, given: Sequence[Given], constants: Collection[Term]) -> Iterator[Has]:
    """The symbols that are random, or are events, though no hypothesis says so."""
    terms = [goal, *(term for each in given for term in terms_of(each))]
    parts = list(build.group(*terms).walk())
    random = {each.subject.data for each in given if isinstance(each, Distributed)}
    apart = {
        s.data
        for each in given
        if isinstance(each, Independent)
        for s in (*each.subjects, *each.conditions)
    }
    random |= {
        each.subject if isinstance(each.subject, str) else each.subject.data
        for each in given
        if isinstance(each, Has) and each.trait in (Trait.RANDOM, Property.EVENT)
    }
    formulas = {
        stated.args[0].data: stated.args[1]
        for each in given
        for whole in terms_of(each)[:1]
        for stated in conjuncts(whole)
        if stated.op is Op.RELATION and stated.data == "=" and stated.args[0].op is Op.SYMBOL
    }
    fixed = {each.data for each in constants} | {p.args[1].data for p in parts if p.op in BINDERS}
    fixed |= {p.args[0].data for p in parts if p.op is Op.CALL}
    for part in (p for p in parts if p.op is Op.PROBABILITY):
        for event in _bare_events(build.group(*part.args)):
            capital = is_capital(letter_in(event.data)) or event.data.startswith(
                (r"\mathrm", r"\text")
            )
            if capital and event.data not in {*random, *fixed, *formulas}:
                random.add(event.data)
                yield Has(event, Property.EVENT)
    random |= apart
    bodies = [b for p in parts if p.op in MOMENTS[:2] for b in p.args]
    bodies += [
        e
        for p in parts
        if p.op is Op.PROBABILITY
        for g in p.args
        for e in g.args
        if e.op is Op.RELATION
    ]

    def letters(body: Term, seen: frozenset[str] = frozenset()) -> Iterator[Term]:
        inner = {s for p in body.walk() for index in claim.indices_of(p) for s in index.symbols}
        for symbol in sorted(body.symbols - inner, key=repr):
            if symbol.data in formulas and symbol.data not in seen:
                yield from letters(formulas[symbol.data], seen | {symbol.data})
            elif symbol.data not in fixed:
                yield symbol

    tests = (
        lambda s, body: (
            body == s or (letter_in(s.data) in ("X", "Y", "Z") and not (s.shape and random))
        ),
        lambda s, body: (
            letter_in(s.data) in conventions.RANDOM_LETTERS or is_capital(letter_in(s.data))
        ),
        lambda s, body: True,
    )
    for number, test in enumerate(tests):
        for body in bodies:
            own = list(letters(body))
            if number and any(symbol.data in random for symbol in own):
                continue
            for symbol in own if number < 2 or not random else ():
                if symbol.data not in random and test(symbol, body):
                    random.add(symbol.data)
                    yield Has(symbol.data, Trait.RANDOM)


def _bare_events(term: Term) -> Iterator[Term]:
    if term.op is Op.SYMBOL:
        yield term
    elif term.op is Op.TUPLE or (term.op is Op.RELATION and term.data in ("and", "or")):
        for part in term.args:
            yield from _bare_events(part)


def only_named(named: Collection[Term], given: Sequence[Given]) -> Iterator[Has]:
    """A force or a speed that no formula mentions may be meant to obey a law that is not stated."""
    stated = (t for each in given if not isinstance(each, Has) for t in terms_of(each))
    mentioned = {symbol.data for symbol in build.group(*stated).symbols}
    for each in named:
        head = each.args[0] if each.op is Op.CALL else each
        if head.op is Op.SYMBOL and head.data not in mentioned:
            yield Has(head, Property.UNEXPLAINED)


def with_free_sets(given: Sequence[Given]) -> Iterator[Given]:
    """Sets are drawn freely, so that is no model of one of which more than a size is given."""

    def outside_counts(term: Term) -> Iterator[Term]:
        if term.op is Op.SYMBOL:
            yield term
        elif term.args[:1] != (claim.COUNT,):
            yield from (symbol for part in term.args for symbol in outside_counts(part))

    sets = [each for each in given if isinstance(each, Has) and each.trait is Property.SET]
    others = [each for each in given if each not in sets]
    tied = {s for each in others for term in terms_of(each) for s in outside_counts(term)}
    yield from others
    for each in sets:
        yield Has(each.subject, Property.UNEXPLAINED) if each.subject in tied else each
