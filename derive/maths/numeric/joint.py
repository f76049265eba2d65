"""Expectations and probabilities, over a small joint distribution of the random symbols."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

from flint import fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import multiply, transpose
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric import matrices
from derive.maths.numeric.draws import Draws, DrawStyle
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.needs import conditions_of
from derive.maths.numeric.values import Value, fingerprint, integer
from derive.maths.numeric.worlds import Cause, World


def _weights(draws: Draws, cause: Cause, measure: Any) -> list[fmpq]:
    key = "weights", cause, measure
    if key not in draws.cache:
        few = draws.style is DrawStyle.SIMPLE or cause[1] or draws.survey.conditions_on_chance
        top = 2 if draws.style is DrawStyle.SIMPLE else 97
        sizes = [1 + int(top * draws.uniform("weight", key, k)) for k in range(2 if few else 4)]
        draws.cache[key] = [fmpq(size, sum(sizes)) for size in sizes]
    return draws.cache[key]


def _conditioned(scope: Environment, moment: Term) -> tuple[frozenset[Any], dict[Cause, int], Any]:
    """Knowing a random symbol fixes its causes. Any other condition changes the weights."""
    known, fixed, others = set(), {}, []
    for condition in conditions_of(moment):
        if condition.op is Op.SYMBOL and scope.draws.survey.is_random(condition):
            address = scope.address(condition)
            known.add(address)
            outer = scope.lookup(address, random=True)
            outer = World(scope.draws) if outer is None else outer
            if isinstance(outer, World):
                fixed.update({cause: outer.state(cause) for cause in outer.causes(*address[:2])})
                continue
        others.append(repr(event(scope, condition)))
    return frozenset(known), fixed, (moment.data, *sorted(others))


def _average(scope: Environment, moment: Term, body: Term) -> Value:
    known, fixed, measure = _conditioned(scope, moment)
    parts = []
    pending: list[dict[Cause, int]] = [{}]
    while pending:
        scope.budget.spend(4)
        world = World(scope.draws, known, fixed, pending.pop())
        settled = len(world.chosen)
        value = scope.enter(world).value(body)
        weight = fmpq(1)
        path = list(world.chosen.items())
        for depth, (cause, state) in enumerate(path):
            weights = _weights(scope.draws, cause, measure)
            weight *= weights[state]
            if depth >= settled:
                pending += [dict([*path[:depth], (cause, k)]) for k in range(1, len(weights))]
        parts.append(matrices.multiply(value, weight))
    return reduce(matrices.add, parts)


def _covariance(scope: Environment, term: Term) -> Value:
    first, second = term.args[0], transpose(term.args[1])
    joint, left, right = (
        _average(scope, term, body) for body in (multiply(first, second), first, second)
    )
    means = matrices.multiply(left, right)
    return matrices.add(*map(matrices.as_matrix, (joint, -means)))


def event(scope: Environment, term: Term) -> Any:
    """What identifies an event or condition, whichever way its numbers are written."""
    if term.op is Op.SYMBOL:
        return *scope.address(term)[:2], fingerprint(scope.value(term))
    if term.op not in (Op.RELATION, Op.TUPLE, Op.DISTRIBUTION):
        return fingerprint(scope.extended(term))
    if term.data not in ("=", "≠", "<", "≤", ">", "≥"):
        return term.data, *(event(scope, part) for part in term.args)
    # "X = x" is the same event whatever value X takes in an expectation round it.
    calm, survey = scope.enter(World(scope.draws)), scope.draws.survey
    sides = [
        repr((sorted(survey.names(side) & survey.random), fingerprint(calm.extended(side))))
        for side in term.args
    ]
    if term.data in ("=", "≠"):
        return term.data, *sorted(sides)
    flipped = {">": "<", "≥": "≤"}.get(term.data)
    return (flipped, *sides[::-1]) if flipped else (term.data, *sides)


def _joint(draws: Draws, letter: str, events: frozenset[str]) -> fmpq:
    """Smaller than the value for any part of `events`, and otherwise unrelated to them."""
    key = "joint", letter, events
    if events and key not in draws.cache:
        # With many events, the smallest share to the power of their number is a safe bound.
        if len(events) > 6:
            bound = fmpq(1, 1001) ** (len(events) - 1)
        else:
            bound = min(_joint(draws, letter, events - {one}) for one in events)
        share = draws.scalar(letter, sorted(events), frozenset({Trait.PROBABILITY}))
        draws.cache[key] = bound * share
    return draws.cache.get(key, fmpq(1))


def _events(scope: Environment, listed: Term) -> frozenset[str]:
    return frozenset().union(
        *(
            _events(scope, part) if part.data == "and" else {repr(event(scope, part))}
            for part in listed.args
        )
    )


def probability_address(
    scope: Environment, term: Term
) -> tuple[str, frozenset[str], frozenset[str]]:
    """P for classes and p for densities appear in one Bayes' rule, so case is ignored."""
    events, conditions = (_events(scope, part) for part in term.args)
    return f"#{term.data.lower()}", events, conditions


def _probability(scope: Environment, term: Term) -> Value:
    address = letter, events, conditions = probability_address(scope, term)
    given = scope.lookup(address)
    if given is not None:
        return given
    both = _joint(scope.draws, letter, events | conditions)
    return both / _joint(scope.draws, letter, conditions)


def shares(draws: Draws, name: str, key: Any, size: int, total: Value, whole: bool) -> Value:
    """A vector whose entries are not negative and add up to `total`."""
    if whole:
        picks = [draws.pick(range(size), name, key, k) for k in range(min(integer(total) or 0, 99))]
        counts = [fmpq(picks.count(position)) for position in range(size - 1)]
        return matrices.column([*counts, total - sum(counts)])
    parts = [draws.scalar(name, (key, k), frozenset({Trait.POSITIVE})) for k in range(size)]
    return matrices.column([total * part / sum(parts) for part in parts])


RULES: Mapping[Op, Rule] = {
    Op.EXPECTATION: lambda scope, term: _average(scope, term, term.args[0]),
    Op.COVARIANCE: _covariance,
    Op.PROBABILITY: _probability,
}
