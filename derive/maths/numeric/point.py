"""One choice of values for all symbols, drawn as they are needed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from flint import arb, ctx, fmpq

from derive.maths.algebra.budget import Budget
from derive.maths.algebra.build import filled
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.numeric import arithmetic, binders, joint, unknowns
from derive.maths.numeric.draws import Draws
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.matrices import as_matrix
from derive.maths.numeric.needs import CHANCE, DrawRole, kind
from derive.maths.numeric.rules import RULES
from derive.maths.numeric.values import (
    EXACT_BITS,
    NotEvaluable,
    NoValue,
    Undefined,
    Value,
    ball,
    exact,
    is_matrix,
    precise,
    show,
)

__all__ = ["NotEvaluable", "Point", "Undefined", "show"]

_OPAQUE = frozenset({Op.PROBABILITY, Op.DERIVATIVE, Op.DENSITY, Op.OPTIMUM})


class Point:
    """Get points from `derive.maths.numeric.sampling.points`."""

    def __init__(
        self,
        draws: Draws,
        budget: Budget,
        rules: Mapping[Op, Rule] = RULES,
        given: Mapping[Any, Value] | None = None,
        pinned: Mapping[int, Value] | None = None,
    ) -> None:
        self.scope = Environment(draws, budget, rules, dict(given or {}), memo=dict(pinned or {}))
        self._pinned = pinned or {}

    def _survey(self, term: Term) -> None:
        survey = self.scope.draws.survey
        if term.key not in self.scope.memo and not survey.seen.issuperset(map(kind, term.symbols)):
            survey.include(term)

    @precise
    def exact_value(self, term: Term) -> Value:
        """Like `value`, but an `fmpq` or `fmpq_mat` where the value is known to be rational."""
        self._survey(term)
        value = self.scope.extended(term)
        return arb(value) if type(value) is float else value

    @precise
    def value(self, term: Term) -> Value:
        """A ball, real or complex, or a matrix of them. Raises `Undefined` or `NotEvaluable`."""
        self._survey(term)
        value = self.scope.extended(term)
        if type(value) is float:
            return arb(value)
        if is_matrix(value) and value.nrows() == value.ncols() == 1:
            value = value[0, 0]
        if type(value) is fmpq:
            ctx.prec = EXACT_BITS // 2  # so that 1/3 + 7^-140 differs from 1/3
        return ball(value)

    @precise
    def holds(self, relation: Term) -> bool | None:
        """None if the balls do not tell."""
        self._survey(relation)
        return arithmetic.holds(self.scope, relation)

    @precise
    def with_values(self, values: Mapping[Term, Any]) -> Point:
        """The same point, except for these symbols, probabilities, calls or other terms."""
        scope, given, pinned = self.scope, dict(self.scope.given), dict(self._pinned)
        for term, value in values.items():
            value = exact(value)
            if term.shape is not None:
                zero = not is_matrix(value) and value == 0
                value = scope.value(filled(0, term.shape)) if zero else as_matrix(value)
            if term.op is Op.SYMBOL:
                given[scope.address(term)] = value
            elif term.op is Op.PROBABILITY:
                given[joint.probability_address(scope, term)] = value
                pinned[term.key] = value
            elif term.op is Op.CALL:
                given[unknowns.call_address(scope, term)] = value
            else:
                pinned[term.key] = value
        return Point(scope.draws, scope.budget, scope.rules, given, pinned)

    def scope_with(self, variable: Term, value: Value) -> Environment:
        """The scope of `with_values`, which keeps what the variable does not affect if it can."""
        is_plain = variable.op is Op.SYMBOL and kind(variable) not in self.scope.draws.survey.roles
        if is_plain and not self._pinned:
            return self.scope.bind(variable, exact(value))
        return self.with_values({variable: value}).scope

    def with_rules(self, rules: Mapping[Op, Rule]) -> Point:
        """The same values, with some operations computed another way."""
        scope = self.scope
        return Point(scope.draws, scope.budget, {**scope.rules, **rules}, scope.given, self._pinned)

    @precise
    def violation(self) -> tuple[Environment, Term] | None:
        """An assumed inequality that is not sure to hold. `x_i > a` is tried for every i."""
        survey = self.scope.draws.survey
        for inequality in survey.inequalities:
            scopes = [self.scope]
            letters = survey.subscripts(inequality)
            if len(letters) == 1 and survey.roles.get(kind(letters[0])) is DrawRole.INDEX:
                indices = range(1, self._largest_index(inequality) + 1)
                scopes += [self.scope.bind(letters[0], fmpq(index)) for index in indices]
            for scope in scopes:
                answer = arithmetic.holds(scope, inequality)
                comparable = inequality.data != "∈" and not any(s.shape for s in inequality.args)
                if answer is False or (answer is None and comparable):
                    return scope, inequality
        return None

    def _largest_index(self, inequality: Term) -> int:
        smallest = self.scope.draws.smallest_size()
        if inequality.has(Op.ENTRY):
            return min(smallest, self.scope.draws.survey.largest_index or smallest)
        sizes = sum(role is DrawRole.SIZE for role in self.scope.draws.survey.roles.values())
        return smallest + min(sizes, 4)

    @precise
    def describe(self, terms: Iterable[Term]) -> dict[Term, str]:
        """The values that a reader needs to work the terms out. Families come as lists."""
        found: dict[Term, dict[Any, str]] = {}
        for term in terms:
            self._survey(term)
            for scope, atom, place in _atoms(self.scope, term, {}, set()):
                try:
                    found.setdefault(atom, {})[place] = show(scope.value(atom))
                except NoValue:
                    continue
        return {
            atom: texts[()] if () in texts else f"[{', '.join(texts.values())}]"
            for atom, texts in found.items()
            if texts
        }


def _atoms(
    scope: Environment, term: Term, bound: Mapping[Term, int | None], seen: set[Any]
) -> Iterator[tuple[Environment, Term, Any]]:
    """`bound` counts the members of the sums round the term; None marks a variable with no list."""
    place = tuple(position for variable, position in bound.items() if variable in term.symbols)
    if (term.key, place) in seen or term in bound:
        return
    seen.add((term.key, place))
    for size in term.shape or ():
        yield from _atoms(scope, size, bound, seen)
    is_moment = term.op in (Op.EXPECTATION, Op.COVARIANCE)
    if None not in place and (is_moment or term.op in _OPAQUE or term.op in (Op.SYMBOL, Op.CALL)):
        yield scope, term, place
    parts = term.args[term.op is Op.CALL :]
    if term.op in _OPAQUE:
        parts = ()
    elif is_moment:
        names = scope.draws.survey.names
        parts = tuple(sorted((s for s in term.symbols if CHANCE not in names(s)), key=repr))
        parts = tuple(part for part in parts if not part.args)
    elif term.op in BINDERS:
        body, variable, *limits = term.args
        parts = (
            tuple(limits) if len(limits) == 2 or term.op in (Op.AT, Op.LIMIT, Op.ENTRYWISE) else ()
        )
        if term.op in (Op.SUM, Op.PRODUCT, Op.STACK) and not binders.is_series(scope, term):
            for position, member in enumerate(binders.members(scope, term)):
                yield from _atoms(member, body, {**bound, variable: position}, seen)
        else:
            yield from _atoms(scope, body, {**bound, variable: None}, seen)
    for part in parts:
        yield from _atoms(scope, part, bound, seen)
