"""Seeded smooth functions in place of those that the page does not define."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flint import acb, arb, fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.binders import NODES, any_value
from derive.maths.numeric.draws import Draws, DrawStyle, scalar_traits, uniform
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.structured import structured
from derive.maths.numeric.values import (
    Scalar,
    Value,
    complex_ball,
    entries,
    fingerprint,
    real_parts,
)
from derive.maths.numeric.worlds import World

_NONZERO = frozenset({Trait.NONZERO})


def _flattened(scope: Environment, arguments: Sequence[Term]) -> tuple[list[Any], list[Scalar]]:
    """The form of the arguments, and the numbers in them."""
    form: list[Any] = []
    numbers: list[Scalar] = []
    for argument in arguments:
        if argument.op in (Op.RELATION, Op.TUPLE, Op.DISTRIBUTION):
            inner, values = _flattened(scope, argument.args)
            form.append((argument.data, *inner))
        else:
            value = scope.extended(argument)
            values = [] if type(value) is float else entries(value)
            form.append(len(values) or str(value))
        numbers += values
    return form, numbers


def _smooth(
    draws: Draws, name: str, key: Any, inputs: list[arb], traits: frozenset[Trait]
) -> Scalar:
    slot = "smooth", name, repr(key), len(inputs)
    if slot not in draws.cache:
        count = 2 * len(inputs) + 2
        draws.cache[slot] = [0.3 + draws.uniform(name, key, k) for k in range(count)]
    weights = draws.cache[slot]
    wave, slope = arb(6 * weights[-1]), arb(weights[-2] - 0.8)
    for position, number in enumerate(inputs):
        wave += weights[2 * position] * number
        slope += weights[2 * position + 1] * number
    level = wave.sin() / 2 + slope / 3
    if Trait.PROBABILITY in traits:
        return 1 / (1 + level.exp())
    if Trait.NEGATIVE in traits:
        return -level.exp()
    if traits & {Trait.POSITIVE, Trait.NONNEGATIVE} or not draws.may_be_negative(name):
        return level.exp()
    return 3 * level


def _unknown(
    scope: Environment,
    term: Term,
    name: str,
    key: Any,
    numbers: list[Scalar],
    traits: frozenset[Trait],
) -> Value:
    """The value at `numbers` of the function that `name` and `key` identify."""
    draws, shape = scope.draws, scope.shape(term)
    scope.budget.spend(4 + len(numbers))
    if Trait.COMPLEX in traits or any(type(number) is acb for number in numbers):
        parts = [part for number in numbers for part in real_parts(complex_ball(number))]
        real, imaginary = (
            complex_ball(_unknown(scope, term, name, (key, k), parts, traits - {Trait.COMPLEX}))
            for k in ("real", "imaginary")
        )
        return real + imaginary * acb(0, 1)
    if draws.style is DrawStyle.SIMPLE or Trait.INTEGER in traits:
        return draws.value(name, (key, [*map(fingerprint, numbers)]), traits, shape)
    inputs = [arb(number).asinh() for number in numbers]

    def entry(tag: Any, wanted: frozenset[Trait]) -> Scalar:
        if Trait.BINARY in wanted:
            return int(uniform(draws.number, name, key, tag) < 0.5)
        return _smooth(draws, name, (key, tag), inputs, wanted)

    return structured(traits, shape, entry) if shape else entry((), scalar_traits(traits))


def call_address(scope: Environment, term: Term) -> Any:
    form, numbers = _flattened(scope, term.args[1:])
    return Op.CALL, scope.address(term.args[0]), repr(form), tuple(map(fingerprint, numbers))


def _head(scope: Environment, head: Term) -> tuple[str, Any]:
    name, indices, _ = address = scope.address(head)
    world = scope.lookup(address, scope.draws.survey.is_random(head))
    return name, (indices, world.outcome(name, indices) if isinstance(world, World) else ())


def _call(scope: Environment, term: Term) -> Value:
    given = scope.lookup(call_address(scope, term)) if scope.gives_calls() else None
    if given is not None:
        return given
    name, key = _head(scope, term.args[0])
    form, numbers = _flattened(scope, term.args[1:])
    traits = scope.draws.survey.traits(term.args[0], key[0])
    return _unknown(scope, term, name, (key, form), numbers, traits)


def _derivative(scope: Environment, term: Term) -> Value:
    body, variables = term, []
    while body.op is Op.DERIVATIVE:
        body, variable = body.args
        variables.append(variable)
    if body.op is Op.CALL:
        arguments = body.args[1:]
        places = [
            [k for k, argument in enumerate(arguments) if variable.symbols <= argument.symbols]
            for variable in variables
        ]
        if all(
            len(found) == 1 and arguments[found[0]] == variable
            for found, variable in zip(places, variables, strict=True)
        ):
            name, key = _head(scope, body.args[0])
            form, numbers = _flattened(scope, arguments)
            order = places if term.shape else sorted(places)
            return _unknown(scope, term, name, (key, form, order), numbers, _NONZERO)
    labels = [
        repr(scope.address(part) if part.op is Op.SYMBOL else part.key)
        for part in (body, *variables)
    ]
    key = labels[0] if body.op is Op.SYMBOL else "", sorted(labels[1:])
    return _unknown(scope, term, "#derivative", key, entries(scope.value(body)), _NONZERO)


def _density(scope: Environment, term: Term) -> Value:
    form, numbers = _flattened(scope, term.args)
    return _unknown(scope, term, "#density", form, numbers, frozenset({Trait.POSITIVE}))


def _optimum(scope: Environment, term: Term) -> Value:
    body, variable = term.args[:2]
    if variable.shape is None and any(variable in part.args for part in body.symbols):
        nodes = [fmpq(1), fmpq(2)]
    else:
        nodes = [any_value(scope, variable, ("optimum", node)) for node in range(NODES)]
    numbers = [cell for node in nodes for cell in entries(scope.bind(variable, node).value(body))]
    return _unknown(scope, term, f"#{term.data}", (), numbers, frozenset())


RULES: Mapping[Op, Rule] = {
    Op.CALL: _call,
    Op.DERIVATIVE: _derivative,
    Op.DENSITY: _density,
    Op.OPTIMUM: _optimum,
}
