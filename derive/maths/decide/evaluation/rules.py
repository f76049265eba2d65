"""The rule that evaluates each operation, and the values of symbols and calls."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

from derive.maths.algebra.build import ONE, dimensions
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import COUNT, NTH_DERIVATIVE, PREIMAGE
from derive.maths.decide.evaluation import calculus, chance, operations, optima, taylor
from derive.maths.decide.evaluation.flows import solution
from derive.maths.decide.evaluation.functions import unknown_function
from derive.maths.decide.evaluation.parameters import matched, parameter
from derive.maths.decide.evaluation.relations import elements
from derive.maths.decide.evaluation.scope import Rule, Scope
from derive.maths.decide.hypotheses.dependence import Family, family
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    Undefined,
    Value,
    fingerprint,
    is_matrix,
)

# A recurrence is run in strides, so that it does not recurse once for each member.
STRIDE = 12
FURTHEST_MEMBER = 2000
DEEPEST_DEFINITION = 40
MOST_ARGUMENTS_NOTED = 40


def _symbol(scope: Scope, symbol: Term) -> Value:
    point = scope.point
    name, indices = address = scope.address(symbol)
    by_chance = name in point.theory.random
    found = scope.lookup(address, by_chance=by_chance)
    if found is not None and type(found) is not Scope:
        return found
    places = tuple(map(fmpq, indices))
    point.members[name][indices] = places
    is_defined = point.theory.definitions.get(name)
    value = _defined(scope, symbol, name, indices, places) if is_defined else None
    if value is None and by_chance:
        return chance.random_value(scope, symbol, address, averaging=found is not None)
    return parameter(scope, symbol, address) if value is None else value


def _defined(
    scope: Scope, term: Term, name: Family, key: Hashable, places: Sequence[Value]
) -> Value | None:
    """`key` names the member, or is None for one that is not worth keeping."""
    home, point = scope.home(name), scope.point
    slot = name, key
    if key is not None and slot in home.memo:
        return home.memo[slot]
    guard: tuple[Hashable, ...] = slot, id(home)
    if key is not None and guard in point.pending:
        raise NotEvaluable(f"{plain(term)} is defined by way of itself")
    if name in point.theory.dependence.reach[name] and len(places) == 1 and key is not None:
        _run_up_to(home, term, name, places[0])
    if len(point.pending) > DEEPEST_DEFINITION:
        raise Indeterminate("its definitions go too deep")
    guard = (*guard, len(point.pending)) if key is None else guard
    point.pending.add(guard)
    try:
        value = _by_definition(home, term, name, places)
    finally:
        point.pending.discard(guard)
    if key is not None:
        home.memo[slot] = value
    return value


def _run_up_to(home: Scope, term: Term, name: Family, place: Value) -> None:
    if type(place) is not fmpq or place.q != 1 or place < 2 * STRIDE or term.op is not Op.SYMBOL:
        return
    if place > FURTHEST_MEMBER:
        raise Indeterminate("it follows a recurrence too far")
    if (name, (int(place) - 1,)) not in home.memo:
        for index in range(STRIDE, int(place) - STRIDE // 2, STRIDE):
            if (name, (index,)) not in home.memo:
                home.memo[name, (index,)] = _by_definition(home, term, name, [fmpq(index)])


def _by_definition(scope: Scope, term: Term, name: Family, places: Sequence[Value]) -> Value | None:
    patterns = scope.point.theory.definitions[name]
    for pattern in patterns:
        if pattern.head.op is term.op and (inner := matched(scope, pattern, places)):
            value = inner.value(pattern.other)
            is_bare_zero = term.shape and not pattern.other.shape
            return taylor.zeros(*scope.size(term)) if is_bare_zero else value
    by_entry = [pattern for pattern in patterns if pattern.head.op is Op.ENTRY]
    if not by_entry or term.op is not Op.SYMBOL:
        return None
    rows, columns = scope.size(term)
    drawn = taylor.cells(parameter(scope, term, scope.address(term)))
    for at in range(rows * columns):
        spot = zip(divmod(at, columns), dimensions(term), strict=True)
        own = [*places, *(fmpq(index + 1) for index, size in spot if size != ONE)]
        for pattern in reversed(by_entry):
            if inner := matched(scope, pattern, own):
                drawn[at] = inner.value(pattern.other)
    return taylor.assembled(rows, columns, drawn)


def _call(scope: Scope, call: Term) -> Value:
    point, head = scope.point, call.args[0]
    if head == NTH_DERIVATIVE:
        body, variable, count = call.args[1:]
        if scope.whole(count) < 0:
            raise Undefined("the order of a derivative is negative")
        return calculus.derivative(scope, body, variable, scope.whole(count))
    if head == PREIMAGE:
        return optima.preimage(scope, *call.args[1:])
    if head == COUNT:
        return fmpq(len(elements(scope, call.args[1])))
    arguments = [scope.value(argument) for argument in call.args[1:]]
    if head in operations.STANDARD:
        try:
            return operations.STANDARD[head](*arguments)
        except TypeError:
            raise NotEvaluable(f"{plain(head)} has the wrong number of arguments") from None
    name, places = family(head), (*map(scope.value, head.args), *arguments)
    if name not in point.theory.calls:
        raise NotEvaluable("it has an order of growth where a number should be")
    is_plain = not any(type(p) is taylor.Series or is_matrix(p) for p in places)
    key = ("call", *map(fingerprint, places)) if is_plain else None
    if len(point.members[name]) < MOST_ARGUMENTS_NOTED:
        centres = tuple(map(_centre, places))
        point.members[name][tuple(map(fingerprint, centres))] = centres
    if point.theory.definitions.get(name):
        exact = key if all(type(place) is fmpq and place.q == 1 for place in places) else None
        if (value := _defined(scope, call, name, exact, places)) is not None:
            return value
    if name in point.theory.flows and len(arguments) == 1:
        return solution(scope, name, *arguments)
    if name in point.theory.random:
        raise NotEvaluable("it has a random function")
    return unknown_function(scope, call, places, ())


def _centre(value: Value) -> Value:
    try:
        return taylor.centre(value)
    except NotEvaluable:
        return float("inf")


RULES: Mapping[Op, Rule] = {
    Op.SYMBOL: _symbol,
    Op.CALL: _call,
    **operations.RULES,
    **calculus.RULES,
    **chance.RULES,
    Op.OPTIMUM: optima.optimum,
}
