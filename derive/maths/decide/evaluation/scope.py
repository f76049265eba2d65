"""The evaluator: a term's value at a point, given the values bound round it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import acb, arb, fmpq, fmpq_mat

from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.evaluation.taylor import Series, collapsed
from derive.maths.decide.evaluation.unknowns import Range, Unknowns
from derive.maths.decide.hypotheses.dependence import Family, family
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.numeric import matrices
from derive.maths.numeric.values import (
    EXACT_BITS,
    Indeterminate,
    NotEvaluable,
    NoValue,
    Scalar,
    Undefined,
    Value,
    exact,
    integer,
)

MOST_ENTRIES = 2500
Rule = Callable[["Scope", Term], Value]
# A family, and the values of its indices.
Address = tuple[Family, tuple[Any, ...]]


class NotDrawn(Exception):
    """A look at what is known so far met an unknown that has no value yet."""


@dataclass(eq=False)
class Point:
    """One evaluation at some unknowns, and a record of what it needed.

    `members` are the indices and arguments at which each family was asked for. A point that is
    `special` is drawn from too narrow a kind to confirm anything, and one that is `doubtful` may
    not be what the claim means, so it refutes nothing; each says why. `refinement` makes sums and
    integrals finer, and `estimated` says whether any was used.
    """

    theory: Theory
    unknowns: Unknowns
    budget: Budget
    rules: Mapping[Op, Rule]
    refinement: int = 0
    touched: dict[Hashable, None] = field(default_factory=dict)
    members: dict[Family, dict[Any, tuple[Value, ...]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    special: str = ""
    doubtful: str = ""
    estimated: bool = False
    looking: bool = False
    pending: set[Hashable] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.scope = Scope(self)

    def at(self, unknowns: Unknowns, refinement: int = 0) -> Point:
        self.budget.spend(6 + len(unknowns.values) // 20)
        return Point(self.theory, unknowns, self.budget, self.rules, refinement)

    def unknown(self, key: Hashable, ranges: Range | Callable[[], tuple[Range, Range]]) -> Scalar:
        value = self.unknowns.values.get(key)
        if value is None:
            if self.looking:
                raise NotDrawn
            self.budget.spend(4)
            value = self.unknowns.draw(key, *(ranges() if callable(ranges) else (ranges, ranges)))
        self.touched[key] = None
        return value


@dataclass(slots=True, eq=False)
class Scope:
    """The point itself, or a `parent` scope in which the `changed` families have other values.

    Outcomes of chance that were bound outside a `sealed` scope are not seen inside it.
    """

    point: Point
    parent: Scope | None = None
    changed: frozenset[Family] = frozenset()
    bound: Mapping[Hashable, Any] = field(default_factory=dict)
    sealed: bool = False
    memo: dict[Hashable, Any] = field(default_factory=dict)

    def value(self, term: Term) -> Value:
        value = self.memo.get(term.key)
        if value is None:
            if self.parent is not None and self.changed.isdisjoint(
                self.point.theory.dependence.families(term)
            ):
                value = self.parent.value(term)
            else:
                value = self._compute(term)
            self.memo[term.key] = value
        return value

    def _compute(self, term: Term) -> Value:
        point = self.point
        try:
            value = point.rules[term.op](self, term)
        except NoValue as problem:
            problem.term = problem.term or term
            raise
        except ValueError:  # from flint
            raise NotEvaluable("its matrices do not fit together") from None
        kind = type(value)
        point.budget.spend(1 if kind is not Series else _weight(value))
        if kind is fmpq:
            return arb(value) if value.height_bits() > EXACT_BITS else value
        if kind is arb or kind is acb:
            if not value.is_finite():
                raise Indeterminate("a value could not be bounded")
            return exact(value) if kind is acb else value
        return collapsed(matrices.manageable(value) if kind is fmpq_mat else value)

    def whole(self, term: Term) -> int:
        value = self.value(term)
        if type(value) in (Series, float):
            raise NotEvaluable("an index or a size varies continuously in it")
        found = integer(value)
        if found is None:
            raise Undefined("a size or an index is not an integer")
        return found

    def size(self, term: Term) -> tuple[int, int]:
        if term.shape is None:
            return 1, 1
        rows, columns = map(self.whole, term.shape)
        if min(rows, columns) < 1:
            raise Undefined("a dimension is not positive")
        if rows * columns > MOST_ENTRIES:
            raise Indeterminate(f"it has a matrix with over {MOST_ENTRIES:,} entries")
        self.point.budget.spend(rows * columns // 4)
        return rows, columns

    def address(self, symbol: Term) -> Address:
        if symbol.op is not Op.SYMBOL:
            raise NotEvaluable("its variable is not a plain symbol")
        if not symbol.args:
            return (symbol.data, 0), ()
        return family(symbol), tuple(map(self.whole, symbol.args))

    def bind(self, variable: Term, value: Value) -> Scope:
        address = self.address(variable)
        return Scope(self.point, self, frozenset(address[:1]), {address: value})

    def bind_all(self, pairs: Iterable[tuple[Term, Value]]) -> Scope:
        bound: dict[Hashable, Value] = {self.address(term): value for term, value in pairs}
        changed = frozenset(address[0] for address in bound)  # type: ignore[index]
        return Scope(self.point, self, changed, bound) if bound else self

    def lookup(self, key: Hashable, *, by_chance: bool = False) -> Any:
        scope: Scope | None = self
        while scope is not None:
            if key in scope.bound:
                return scope.bound[key]
            if by_chance and scope.sealed:
                return scope
            scope = scope.parent
        return None

    def home(self, name: Family) -> Scope:
        """The outermost scope in which the family has the values that it has here."""
        reach, scope = self.point.theory.dependence.reach.get(name, frozenset()), self
        while scope.parent and name not in scope.changed and scope.changed.isdisjoint(reach):
            scope = scope.parent
        return scope


def _weight(value: Value) -> int:
    if type(value) is not Series or not value.terms:
        return 1
    return len(value.terms) * _weight(value.terms[0])
