"""What the terms of a step ask of their symbols: which are sizes, which indices, and so on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from enum import IntEnum
from functools import cached_property, lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, may_bear_on, with_implied
from derive.maths.algebra.terms import BINDERS, Op, Term

# Stands among the names of a term whose value depends on chance.
CHANCE = "~"
_KINKS = frozenset({"abs", "sign", "max", "min"})

_NO_NAMES: frozenset[str] = frozenset()

Kind = tuple[str, int]


class DrawRole(IntEnum):
    """Why a symbol must be a small integer. A symbol with several roles takes the highest."""

    INDEX = 1
    SIZE = 2
    PART = 3  # at most any size, as k in "n choose k"


def kind(symbol: Term) -> Kind:
    return symbol.data, len(symbol.args)


@lru_cache(maxsize=4096)
def _compared(term: Term) -> frozenset[str]:
    """The names in an inequality, apart from those that are only subscripts."""
    if term.op is Op.SYMBOL:
        return frozenset({term.data})
    return frozenset().union(*map(_compared, term.args))


class Survey:
    """Shared by the points of one step. It grows when they are asked about new symbols."""

    def __init__(self, terms: Iterable[Term], assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self.roles: dict[Kind, DrawRole] = {}
        self.numbered_sizes: set[tuple[Kind, tuple[int, ...]]] = set()
        self.seen: set[Kind] = set()
        self.row_counts: set[Kind] = set()
        self.ranges: dict[Term, tuple[Term, ...]] = {}
        self.random: set[str] = set()
        self.largest_constant = 1
        self.largest_index: int | None = None
        self.compares_indices = False
        self.conditions_on_chance = False
        self.has_kinks = False
        self.cost_is_linear = True  # in the sizes
        self._names: dict[int, frozenset[str]] = {}
        self._is_random: dict[int, bool] = {}
        self._traits: dict[tuple[int, tuple[object, ...]], frozenset[Trait]] = {}
        self.terms = tuple(terms)
        self.inequalities = self._touching(self.terms)
        for term in (*self.terms, *self.inequalities):
            self.include(term)

    def key(self) -> Hashable:
        """Surveys with one key and one `largest_constant` draw the same values."""
        sets = (
            self.roles.items(),
            self.numbered_sizes,
            self.row_counts,
            self.random,
            self.ranges.items(),
        )
        kinds = (
            self.compares_indices,
            self.conditions_on_chance,
            self.has_kinks,
            self.cost_is_linear,
        )
        return self.assumptions, self.inequalities, *map(frozenset, sets), self.largest_index, kinds

    def names(self, term: Term) -> frozenset[str]:
        """The name of every symbol that the term's value may depend on."""
        found = self._names.get(term.key)
        if found is None:
            found = _NO_NAMES.union(*map(self.names, term.args + (term.shape or ())))
            if term.op is Op.SYMBOL:
                found |= {term.data, CHANCE} if self.is_random(term) else {term.data}
            elif term.op in (Op.EXPECTATION, Op.COVARIANCE) and not conditions_of(term):
                found -= {CHANCE}
            self._names[term.key] = found
        return found

    def is_random(self, symbol: Term) -> bool:
        found = self._is_random.get(symbol.key)
        if found is None:
            stated = Trait.RANDOM in self.assumptions.stated(symbol)
            found = self._is_random[symbol.key] = stated or symbol.data in self._with_laws
        return found

    @cached_property
    def _with_laws(self) -> frozenset[str]:
        return frozenset(symbol.data for symbol in self.assumptions.laws)

    def traits(self, symbol: Term, indices: tuple[object, ...] = ()) -> frozenset[Trait]:
        """Stated and implied. Where i is 1, `x_i` has those of `x_1` too."""
        if (symbol.key, indices) not in self._traits:
            alike = [symbol] + [
                other
                for other in (self.assumptions.traits if indices else ())
                if isinstance(other, Term)
                and other.data == symbol.data
                and tuple(index.number for index in other.args) == indices
            ]
            stated = frozenset().union(*map(self.assumptions.stated, alike))
            self._traits[symbol.key, indices] = with_implied(stated)
        return self._traits[symbol.key, indices]

    def choices(self, symbol: Term) -> tuple[Term, ...]:
        """The numbers listed in `y ∈ {−1, 1}`, if that is assumed."""
        for relation in self.inequalities:
            if relation.data == "∈" and relation.args[1].op is Op.TUPLE:
                member, listed = relation.args
                whole_family = all(index.op is Op.SYMBOL for index in member.args)
                alike = member.op is Op.SYMBOL and whole_family and kind(member) == kind(symbol)
                if (alike or member == symbol) and not listed.symbols:
                    return listed.args
        return ()

    def _touching(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        if not (stated := self.assumptions.inequalities):
            return ()
        symbols = build.group(*terms).symbols
        pending = [item for item in stated if may_bear_on(item, symbols)]
        reached = set().union(*map(self.names, terms)) - {CHANCE} if pending else set()
        found: list[Term] = []
        while near := [item for item in pending if reached & _compared(item)]:
            found += near
            pending = [item for item in pending if item not in near]
            reached = reached.union(*map(self.names, near))
        return tuple(found)

    def subscripts(self, inequality: Term) -> list[Term]:
        compared = _compared(inequality)
        return sorted((s for s in inequality.symbols if s.data not in compared), key=hash)

    def include(self, whole: Term) -> None:
        free = whole.symbols
        for term in whole.walk():
            if term.shape is not None:
                self._note_shape(*term.shape)
            if term.op is Op.NUMBER:
                size = max(abs(term.data.numerator), term.data.denominator)
                self.largest_constant = max(self.largest_constant, min(size, 10**30))
            elif term.op is Op.SYMBOL:
                self.seen.add(kind(term))
                if self.is_random(term):
                    self.random.add(term.data)
                for index in term.args:
                    self._assign(index, DrawRole.INDEX, free)
            elif term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
                self._note_operation(term, free)

    def _note_shape(self, rows: Term, columns: Term) -> None:
        self.cost_is_linear = False
        for size in (rows, columns):
            self._assign(size, DrawRole.SIZE, size.symbols)
        if rows.op is columns.op is Op.SYMBOL and rows != columns:
            self.row_counts.add(kind(rows))

    def _note_operation(self, term: Term, free: frozenset[Term]) -> None:
        args = term.args
        self.has_kinks |= is_kink(term)
        if term.op in BINDERS and (args[0].has(*BINDERS) or not is_formula(args[0], args[1])):
            self.cost_is_linear = False
        if term.op in (Op.SUM, Op.PRODUCT, Op.STACK) and len(args) == 4:
            if not any(end.has(*BINDERS) for end in args[2:]):
                self.ranges.setdefault(args[1], args[2:])
            self._assign(args[2], DrawRole.PART, free)
            self._assign(args[3], DrawRole.SIZE, free)
        elif term.op is Op.ENTRY:
            sizes = [size for size in args[0].shape or () if size.number != 1]
            for index, size in zip(args[1:], sizes, strict=False):
                self._assign(index, DrawRole.INDEX, free)
                if size.number is not None and index in free:
                    self.largest_index = min(self.largest_index or int(size.data), int(size.data))
        elif term.op is Op.POWER and (term.shape or (args[0].number or 0) < 0):
            self._assign(args[1], DrawRole.SIZE, free)
        elif term.op is Op.CASES:
            self.compares_indices = True
        elif term.op is Op.RELATION and term.data in ("=", "≠"):
            # What a sum's index is compared with, as i in j ≠ i, must be able to equal it.
            if all(arg.op is Op.SYMBOL and not arg.args for arg in args) and set(args) - free:
                for index in args:
                    self._assign(index, DrawRole.INDEX, free)
        elif term.op in (Op.EXPECTATION, Op.COVARIANCE) and conditions_of(term):
            self.conditions_on_chance = True
        elif term.op is Op.FUNCTION and term.data == "kronecker_delta":
            self.compares_indices = True
            for index in args:
                self._assign(index, DrawRole.INDEX, free)
        elif term.op is Op.FUNCTION and term.data in ("binomial", "factorial"):
            for argument, role in zip(args, (DrawRole.SIZE, DrawRole.PART), strict=False):
                self._assign(argument, role, free)

    def _assign(self, term: Term, role: DrawRole, free: frozenset[Term]) -> None:
        if term.op is Op.SYMBOL:
            continuous = {Trait.REAL, Trait.PROBABILITY, Trait.BINARY, Trait.NEGATIVE}
            if term in free and term.shape is None and not continuous & self.traits(term):
                self.seen.add(kind(term))
                self.roles[kind(term)] = max(role, self.roles.get(kind(term), role))
                if role is DrawRole.SIZE and all(index.op is Op.NUMBER for index in term.args):
                    self.numbered_sizes.add((kind(term), tuple(int(i.data) for i in term.args)))
        elif term.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER):
            if role is DrawRole.SIZE and term.op is Op.MULTIPLY and (term.args[0].number or 0) < 0:
                role = DrawRole.PART
            for arg in term.args:
                self._assign(arg, role, free)


def is_kink(term: Term) -> bool:
    return term.op is Op.CASES or (term.op is Op.FUNCTION and term.data in _KINKS)


def is_formula(body: Term, index: Term) -> bool:
    """Whether the terms of a sum follow from the index alone, with no values to draw."""
    return not body.has(Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE) and not any(
        symbol.args and index in symbol.symbols for symbol in body.symbols
    )


def conditions_of(moment: Term) -> tuple[Term, ...]:
    """What an expectation or covariance is conditional on."""
    return moment.args[1 if moment.op is Op.EXPECTATION else 2 :]
