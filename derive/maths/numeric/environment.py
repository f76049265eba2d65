"""The evaluator: a term's value, given the values of the variables bound round it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import acb, arb, fmpq, fmpq_mat

from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.build import INFINITY
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric import matrices
from derive.maths.numeric.draws import Draws
from derive.maths.numeric.functions import certain_sign
from derive.maths.numeric.needs import CHANCE
from derive.maths.numeric.values import (
    EXACT_BITS,
    Indeterminate,
    NotEvaluable,
    NoValue,
    TooLarge,
    Undefined,
    Value,
    exact,
    fingerprint,
    integer,
    is_matrix,
)
from derive.maths.numeric.worlds import World

MOST_ENTRIES = 40_000
_CARRY_INFINITY = frozenset({Op.ADD, Op.MULTIPLY, Op.DIVIDE})

Rule = Callable[["Environment", Term], Value]


@dataclass(slots=True, eq=False)
class Environment:
    """A point, or a `parent` scope in which the name `changed` has another value.

    `given` holds the values that are not drawn, by address.
    """

    draws: Draws
    budget: Budget
    rules: Mapping[Op, Rule]
    given: dict[Any, Value]
    parent: Environment | None = None
    changed: str = ""
    world: World | None = None
    memo: dict[int, Value] = field(default_factory=dict)
    wholes: dict[int, int] = field(default_factory=dict)
    children: dict[Any, Environment] = field(default_factory=dict)

    def value(self, term: Term) -> Value:
        """A matrix exactly if the term has a shape."""
        value = self.memo.get(term.key)
        if value is None:
            if self.parent is None or self.changed in self.draws.survey.names(term):
                value = self._compute(term)
            else:
                value = self.parent.value(term)
            self.memo[term.key] = value
        return value

    def _compute(self, term: Term) -> Value:
        self.budget.spend()
        try:
            if term.shape is not None:
                self.shape(term)  # charges for the matrix before it is made
            value = self.rules[term.op](self, term)
            if type(value) is fmpq:
                return arb(value) if value.height_bits() > EXACT_BITS else value
            if term.shape is None and is_matrix(value):
                value = value[0, 0]
            if type(value) is acb:
                value = exact(value)
            if type(value) is fmpq:
                return arb(value) if value.height_bits() > EXACT_BITS else value
            if type(value) is fmpq_mat:
                return matrices.manageable(value)
            if type(value) in (arb, acb) and not value.is_finite():
                raise Indeterminate("a value could not be bounded")
        except NoValue as problem:
            if problem.term is None:
                problem.term = term
                if isinstance(problem, TooLarge) and not term.symbols:
                    raise OverBudget(str(problem)) from None
            raise
        except ValueError:  # from flint, when sizes depend on an index
            raise NotEvaluable("its matrices do not fit together") from None
        return value

    def extended(self, term: Term) -> Value:
        """Like `value`, but ±∞ is allowed, and comes as a float."""
        if term.key == INFINITY.key:
            return math.inf
        if term.op not in _CARRY_INFINITY or term.key in self.memo or not term.has(Op.CONSTANT):
            return self.value(term)
        parts = [self.extended(arg) for arg in term.args]
        infinite = [part for part in parts if type(part) is float]
        if not infinite:
            return self.value(term)
        if term.op is Op.ADD:
            result = sum(infinite)
        elif term.shape or (term.op is Op.DIVIDE and type(parts[1]) is float):
            result = math.nan
        else:
            result = math.inf * math.prod(map(certain_sign, parts))
        if math.isnan(result):
            raise NotEvaluable("it does arithmetic with infinity")
        return result

    def whole(self, term: Term) -> int:
        if (found := self.wholes.get(term.key)) is None:
            if (found := integer(self.value(term))) is None:
                raise Undefined("a size or an index is not an integer")
            self.wholes[term.key] = found
        return found

    def shape(self, term: Term) -> tuple[int, int] | None:
        if term.shape is None:
            return None
        rows, columns = map(self.whole, term.shape)
        if min(rows, columns) < 1:
            raise Undefined("a dimension is not positive")
        if rows * columns > MOST_ENTRIES:
            raise OverBudget(f"it has a matrix with over {MOST_ENTRIES:,} entries")
        self.budget.spend(rows * columns * (8 + min(rows, columns)) // 64)
        return rows, columns

    def address(self, symbol: Term) -> tuple[str, tuple[Any, ...], tuple[int, int] | None]:
        """What identifies a value: `x_i` and `x_1` have one address where i is 1."""
        if symbol.op is not Op.SYMBOL:
            raise NotEvaluable("its variable is not a plain symbol")
        if not symbol.args and symbol.shape is None:
            return symbol.data, (), None
        indices = tuple([fingerprint(self.extended(index)) for index in symbol.args])
        return symbol.data, indices, self.shape(symbol)

    def bind(self, variable: Term, value: Value) -> Environment:
        address = self.address(variable)
        # Its parts make the key, since an fmpq is slow to hash.
        key = (address, int(value.p), int(value.q)) if type(value) is fmpq else None
        if (child := self.children.get(key)) is None:
            given = {address: value}
            child = Environment(self.draws, self.budget, self.rules, given, self, variable.data)
            if key is not None:
                self.children[key] = child
        return child

    def enter(self, world: World) -> Environment:
        return Environment(self.draws, self.budget, self.rules, {}, self, CHANCE, world)

    def gives_calls(self) -> bool:
        if self.parent is not None:
            return self.parent.gives_calls()
        return any(address[0] is Op.CALL for address in self.given)

    def lookup(self, address: Any, random: bool = False) -> Value | World | None:
        """The nearest value given for an address or, if nearer, the world that decides it."""
        scope: Environment | None = self
        while scope is not None:
            if address in scope.given:
                return scope.given[address]
            if random and scope.world is not None and address not in scope.world.known:
                return scope.world
            scope = scope.parent
        return None
