"""The search for a small edit that makes a failing step hold."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, product
from weakref import WeakKeyDictionary

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.rewriting import occurs
from derive.maths.numeric.values import NoValue
from derive.reading.facts.fact import Fact
from derive.reading.facts.search import Variant
from derive.reading.model import Edit, EditKind, Side
from derive.reading.repair.repair import Repair

MOST_EDITS = 600
EDIT_WORK = 6
NODES_PER_UNIT = 8
MOST_EDITS_TO_PAIR = 40
# Some letter mends most rows, so those are tried only where one is out of place.
EVERY_KIND = frozenset(EditKind) - {EditKind.LETTER}
# No property of the symbols, such as symmetry or a shared law, could explain these away.
ARITHMETIC = frozenset({EditKind.SIGN, EditKind.FACTOR, EditKind.EXPONENT, EditKind.FUNCTION})
_DROP_LETTERS = frozenset({EditKind.FACTOR, EditKind.EXPONENT, EditKind.LETTER})

# Whether the step holds with these two sides, once rewritten by this variant.
Test = Callable[[Term, Term, Variant], bool]
_Edits = tuple[list[tuple[Edit, Term]], Iterator[tuple[Edit, Term]]]  # those made, and the rest
_edits_made: WeakKeyDictionary[Side, dict[frozenset[EditKind], _Edits]] = WeakKeyDictionary()


def edited(side: Side, kinds: Collection[EditKind], budget: Budget) -> Iterator[tuple[Edit, Term]]:
    """A side is edited once, however many readings and variants try its edits."""
    made = _edits_made.setdefault(side, {})
    chosen = frozenset(kinds)
    if chosen not in made:
        made[chosen] = [], _distinct(side.term, side.edits(chosen))
    known, rest = made[chosen]
    for at in count():
        if at == len(known):
            known.extend(islice(rest, 1))
            if at == len(known):
                return
        edit, term = known[at]
        budget.spend(EDIT_WORK + term.size // NODES_PER_UNIT)
        if side.term is None or _is_a_slip_away(side.term, term):
            yield edit, term


def _distinct(written: Term | None, edits: Iterator[Edit]) -> Iterator[tuple[Edit, Term]]:
    seen = {written}
    for edit in islice(edits, MOST_EDITS):
        if (term := edit.term()) is not None and term not in seen:
            seen.add(term)
            yield edit, term


def _is_a_slip_away(written: Term, mended: Term) -> bool:
    """Nobody means an empty sum, or writes an exponential or a maximum by accident."""
    if written.has(Op.OPTIMUM) and not mended.has(Op.OPTIMUM):
        return False
    if not written.has(Op.SUM, Op.PRODUCT, Op.FUNCTION):
        return True
    keeps_exponentials = _exponentials(mended) >= _exponentials(written)
    return keeps_exponentials and _empty_ranges(mended) <= _empty_ranges(written)


def _exponentials(term: Term) -> int:
    return sum(part.op is Op.FUNCTION and part.data == "exp" for part in term.walk())


def _empty_ranges(term: Term) -> int:
    ranged = (p for p in term.walk() if p.op in (Op.SUM, Op.PRODUCT) and len(p.args) == 4)
    limits = (part.args[3] for part in ranged)
    firsts = (limit.args[0] if limit.op is Op.ADD else limit for limit in limits)
    return sum(split_sign(first)[0] for first in firsts)


def passes(test: Test, left: Term, right: Term, variant: Variant) -> bool:
    try:
        return test(left, right, variant)
    except (NoValue, Undefined, build.ShapeError):
        return False


def _able_to_balance(variant: Variant, position: int, kinds: Collection[EditKind]) -> set[EditKind]:
    """The kinds of edit to one side that could rid the step of its lone letters."""
    own, other = variant.lone_letters[position], variant.lone_letters[1 - position]
    if other:
        able = {EditKind.LETTER} if own else {EditKind.LETTER, EditKind.FACTOR}
        return able.intersection(kinds) if len(other) == 1 or variant.facts else set()
    return set(_DROP_LETTERS.intersection(kinds) if own else kinds)


def repairs_of_row(
    sides: tuple[Side, Side],
    editable: Sequence[int],
    variant: Variant,
    test: Test,
    kinds: Collection[EditKind],
    budget: Budget,
) -> Iterator[tuple[Repair, Term, Term]]:
    """Each with the mended sides. `editable` are positions in `sides`."""
    for position in editable:
        other = sides[1 - position].term
        if other is None:
            continue
        useful = _able_to_balance(variant, position, kinds) if variant.is_evaluated else kinds
        for edit, term in edited(sides[position], useful, budget) if useful else ():
            left, right = (other, term) if position else (term, other)
            if passes(test, left, right, variant):
                yield Repair(((sides[position], edit),)), left, right


def repairs_of_both_sides(
    sides: tuple[Side, Side], variant: Variant, test: Test, budget: Budget
) -> Iterator[tuple[Repair, Term, Term]]:
    """The same kind of slip made on each side of an equation."""
    for kind in (EditKind.EXPONENT, EditKind.INDEX, EditKind.SIGN, EditKind.FACTOR):
        options = [list(islice(edited(s, {kind}, budget), MOST_EDITS_TO_PAIR)) for s in sides]
        for (first, left), (second, right) in product(*options):
            if passes(test, left, right, variant):
                yield Repair(((sides[0], first), (sides[1], second))), left, right


def repairs_of_definitions(
    terms: tuple[Term, Term], pending: Sequence[Fact], variant: Variant, test: Test, budget: Budget
) -> Iterator[tuple[Repair, Variant]]:
    """Each with the variant that uses the mended definition."""
    for fact in variant.facts:
        if fact not in pending or fact.link is None or fact.link.right.term != fact.right:
            continue
        for edit, term in edited(fact.link.right, EVERY_KIND, budget):
            swaps = dict(zip(fact.rules, replace(fact, right=term).rules, strict=False))
            rewrites = tuple(swaps.get(rule, rule) for rule in variant.rewrites)  # type: ignore[call-overload]
            mended = replace(variant, rewrites=rewrites)
            if swaps and passes(test, *terms, mended):
                yield Repair(((fact.link.right, edit),), definition=fact, unique=True), mended


def likelier(of_row: Repair | None, of_definition: Repair | None, before: Term) -> Repair | None:
    """Blame a definition, unless the row before spells it out or the row's repair simplifies it."""
    if of_row is None or of_definition is None or of_definition.definition is None:
        return of_row or of_definition
    side, edit = of_row.edits[0]
    term = edit.term()
    simpler = term is not None and side.term is not None and term.size < side.term.size
    vouched = occurs(of_definition.definition.right, before)
    mended = of_definition.edits[0][1].term()
    if not vouched and mended is not None and occurs(mended, before):
        return of_definition
    return (
        replace(of_row, unique=False)
        if simpler or vouched
        else replace(of_definition, unique=False)
    )
