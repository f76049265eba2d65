"""The rule that evaluates each operation, and the values of symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import family_of, law_of
from derive.maths.numeric import arithmetic, binders, joint, unknowns
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.needs import kind
from derive.maths.numeric.values import NotEvaluable, Value
from derive.maths.numeric.worlds import World


def _symbol(scope: Environment, symbol: Term) -> Value:
    draws = scope.draws
    address = scope.address(symbol)
    found = scope.lookup(address, draws.survey.is_random(symbol))
    if found is not None and not isinstance(found, World):
        return found
    outcome = found.outcome(*address[:2]) if found else ()
    if (address, outcome) not in draws.cache:
        draws.cache[address, outcome] = _draw(scope, symbol, address, outcome)
    return draws.cache[address, outcome]


def _draw(scope: Environment, symbol: Term, address: Any, outcome: Any) -> Value:
    draws, survey = scope.draws, scope.draws.survey
    name, indices, shape = address
    if shape is None and (choices := survey.choices(symbol)):
        return scope.value(draws.pick(choices, name, indices, outcome))
    if shape is None and not outcome and kind(symbol) in survey.roles:
        return fmpq(draws.whole(kind(symbol), indices))
    law = law_of(symbol, survey.assumptions)
    family = law and family_of(symbol, law)
    if law and family and law.data != "normal":
        low, high = map(scope.extended, family.support(*law.args))
        if shape is not None:
            return joint.shares(draws, name, (indices, outcome), shape[0], high, family.discrete)
        if type(low) is not float:
            return draws.between(low, high, name, (indices, outcome), family.discrete)
    return draws.value(name, (indices, outcome), survey.traits(symbol, indices), shape)


def _not_a_number(scope: Environment, term: Term) -> Value:
    what = {Op.DISTRIBUTION: "a distribution", Op.TUPLE: "a list"}[term.op]
    raise NotEvaluable(f"{what} is not a number")


RULES: Mapping[Op, Rule] = {
    Op.SYMBOL: _symbol,
    Op.DISTRIBUTION: _not_a_number,
    Op.TUPLE: _not_a_number,
    **arithmetic.RULES,
    **binders.RULES,
    **joint.RULES,
    **unknowns.RULES,
}
