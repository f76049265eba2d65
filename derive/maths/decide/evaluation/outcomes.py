"""Small joint distributions for the random symbols that have no stated law.

Symbols that are independent of the same others form a block, and blocks are drawn independently.
A symbol that is independent of nothing varies with every block. Where the claim conditions on
chance, each symbol has its own few outcomes and a table of weights given the earlier symbols.
Otherwise a block's symbols share their outcomes, which is cheaper.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

from flint import fmpq

from derive.maths.algebra.terms import Term
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.kinks import Unresolved
from derive.maths.decide.evaluation.parameters import parameter
from derive.maths.decide.evaluation.scope import Address, Scope
from derive.maths.decide.evaluation.unknowns import NONNEGATIVE, Range
from derive.maths.decide.hypotheses.dependence import Family
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.numeric.values import Undefined, Value

SHARED_OUTCOMES = 6
OWN_OUTCOMES = 3
# Stated moments are met by moving the values alone, which takes far fewer steps.
_KEPT_WEIGHT = Range(fmpq(0), fixed=True)
# Evaluates a body in a scope, branching further as it needs to.
Average = Callable[[Scope, Term], Value]


@dataclass(frozen=True)
class _Cause:
    """`alike` names its weights, which identically distributed causes share."""

    key: Hashable
    count: int
    alike: Hashable


def outcome_value(scope: Scope, symbol: Term, address: Address, measure: str = "") -> Value:
    theory, memo, name = scope.point.theory, scope.point.scope.memo, address[0]
    scope.point.budget.spend()
    if name in theory.chance.unmodelled:
        scope.point.doubtful = "a continuous variable with no law is drawn with only a few outcomes"
    if not theory.chance.is_conditioned and not theory.events and not theory.chance.labels:
        if ("causes", address) not in memo:
            memo["causes", address] = list(_shared_causes(scope, address))
        states = tuple([_state(scope, cause) for cause in memo["causes", address]])
    else:
        states = (_own_state(scope, address, measure),)
        if name in theory.events:
            return fmpq(*states)
        if name in theory.chance.labels:
            return theory.chance.label_values(name)[states[0]]
    if (address, states) not in memo:
        shared = theory.chance.independence.identical.get(name[0])
        alike = ((shared, name[1]), (1,) * name[1]) if shared else address
        memo[address, states] = parameter(scope, symbol, alike, states)
    return memo[address, states]


def _shared_causes(scope: Scope, address: Address) -> Iterator[_Cause]:
    theory = scope.point.theory
    block = theory.chance.independence.block_of(address)
    blocks = [block]
    if not block.apart and not block.by_member:
        blocks += theory.chance.independence.blocks
    for each in blocks:
        if each.by_member:
            for indices in [address[1]] if each is block else [(1,), (2,)]:
                alike = (
                    (each, ())
                    if address[0][0] in theory.chance.independence.identical
                    else (each, indices)
                )
                yield _Cause((each, indices), OWN_OUTCOMES, alike)
        else:
            count = (
                SHARED_OUTCOMES
                if len(blocks) == 1 and not theory.chance.independence.blocks
                else OWN_OUTCOMES + 1
            )
            yield _Cause(
                each, count, theory.chance.independence.identical.get(address[0][0]) or each
            )
    if theory.chance.independence.is_tangled:
        scope.point.special = _TANGLED


_TANGLED = "its random variables are drawn more independent than it says they are"


def _own_state(scope: Scope, address: Address, measure: str) -> int:
    theory = scope.point.theory
    if theory.chance.independence.is_tangled:
        scope.point.special = _TANGLED
    name = address[0]
    if name in theory.events:
        count = 2
    else:
        count = (
            len(theory.chance.label_values(name)) if name in theory.chance.labels else OWN_OUTCOMES
        )
    found = scope.lookup(("cause", address, measure), by_chance=True)
    if type(found) is int:
        return found
    memo = scope.point.scope.memo
    if ("parents", address) not in memo:
        memo["parents", address] = _parents(theory, scope, address)
    scope.point.budget.spend(1 + len(memo["parents", address]))
    earlier = tuple(_own_state(scope, other, measure) for other in memo["parents", address])
    alike = theory.chance.independence.identical.get(name[0]) or address
    return _state(
        scope, _Cause((address, measure), count, (alike, measure, earlier)), (address, measure)
    )


def _parents(theory: Theory, scope: Scope, address: Address) -> list[Address]:
    """In one fixed order, with the symbols that are independent of something first."""

    known = theory.chance.independence
    if known.is_overstated:
        scope.point.doubtful = scope.point.special = (
            "its statements of independence are not all met"
        )

    def rank(other: Address) -> tuple[bool, int, Address]:
        block = known.block_of(other)
        turn = 0 if known.is_cause(other) else 2 if known.is_caused_by(other, other) is None else 1
        return not (block.apart or block.by_member), turn, other

    own, found = theory.chance.independence.block_of(address), []
    for other in _addresses(theory, scope, address):
        block = theory.chance.independence.block_of(other)
        tied = block == own and (not own.by_member or other[1] == address[1])
        is_free = known.is_caused_by(address, other) is not False
        if rank(other) < rank(address) and (tied or rank(address)[0]) and is_free:
            found.append(other)
    return sorted(found, key=rank)


def _addresses(theory: Theory, scope: Scope, asked: Address) -> set[Address]:
    """Of a family with letters for indices, the members up to the one asked for, or the third."""
    found: set[Address] = set()
    for name, members in theory.chance.members.items():
        found |= {(name, indices) for indices in members if None not in indices}
        if any(None in indices for indices in members):
            if name[1] > 1:
                scope.point.special = _TANGLED
            last = asked[1][-1] if asked[0] == name else OWN_OUTCOMES
            found |= {(name, (k,) * name[1]) for k in range(1, last + 1)}
    return found


def _state(scope: Scope, cause: _Cause, key: tuple[Hashable, ...] = ()) -> int:
    """Outside any expectation, it is one outcome, which is drawn with the point."""
    slot = ("cause", *key) if key else ("cause", cause.key)
    found = scope.lookup(slot, by_chance=True)
    if type(found) is int:
        return found
    if found is not None:
        raise Unresolved(partial(_branch, slot, cause))
    states = tuple(map(fmpq, range(cause.count)))
    state = int(scope.point.unknown(slot, Range(choices=states)))
    if not _weights(scope, cause)[state] > 0:
        raise Undefined("an outcome has no chance of happening")
    return state


def _weights(scope: Scope, cause: _Cause) -> list[Value]:
    memo, key = scope.point.scope.memo, ("weights", cause.alike)
    if key not in memo:
        within = NONNEGATIVE if scope.point.theory.chance.weights_vary else _KEPT_WEIGHT
        sizes = [scope.point.unknown((*key, k), within) for k in range(cause.count)]
        scale = taylor.inverse(sum(sizes))
        memo[key] = [size * scale for size in sizes]
    return memo[key]


def _branch(slot: Hashable, cause: _Cause, scope: Scope, body: Term, average: Average) -> Value:
    random: frozenset[Family] = scope.point.theory.random
    return taylor.total(
        [
            taylor.multiply(weight, average(Scope(scope.point, scope, random, {slot: state}), body))
            for state, weight in enumerate(_weights(scope, cause))
            if weight != 0
        ]
    )
