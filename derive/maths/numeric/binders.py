"""Sums and products, and stand-ins for integrals, series and limits.

A stand-in weights the body's values at a few seeded nodes. Two stand-ins agree only if their bodies
do; that they differ says nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.build import ONE, dimensions, filled, identity
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.numeric import functions, matrices
from derive.maths.numeric.arithmetic import truth
from derive.maths.numeric.draws import uniform
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    NoValue,
    Undefined,
    Value,
    ball,
    fingerprint,
    grid,
    integer,
    is_complex,
    sign,
)

LONGEST_SUM = 20_000
LONGEST_DRAWN_SUM = 1000
NODES = 2
COUNTERS = frozenset("ijkmnNM")
# The name under which the values of bound variables are drawn and redrawn.
BOUND = "#bound"


def ends(scope: Environment, term: Term) -> list[Value]:
    """The values of a binder's numeric limits. An infinite one is a float."""
    limits = term.args[2:]
    return [*map(scope.extended, limits)] if len(limits) == 2 or term.op is Op.AT else []


def is_series(scope: Environment, term: Term) -> bool:
    return any(type(end) is float for end in ends(scope, term))


def members(scope: Environment, term: Term) -> Iterator[Environment]:
    """A scope for each value that the variable of a finite sum or product takes."""
    body, variable, *limits = term.args
    if len(limits) == 2:
        values: Iterable[Value] = _counted(scope, *limits)
    elif limits and limits[0].op is Op.TUPLE:
        values = map(scope.value, limits[0].args)
    elif limits and limits[0].op is Op.RELATION:
        inner = (scope.bind(variable, value) for value in _unlimited(scope, body, variable))
        return (member for member in inner if truth(member, limits[0]))
    elif limits:
        values = _elements(scope, variable, _set_key(scope, limits[0]))
    else:
        values = _unlimited(scope, body, variable)
    return (scope.bind(variable, value) for value in values)


def _counted(scope: Environment, first: Term, last: Term) -> Iterator[Value]:
    low, high = scope.value(first), scope.value(last)
    if is_complex(high - low):
        raise Undefined("the limits of a sum are not real")
    if high - low > LONGEST_DRAWN_SUM and last.symbols | first.symbols:
        raise Indeterminate("a sum is too long at this point")
    if high - low > LONGEST_SUM:
        raise OverBudget(f"it has a sum or product of over {LONGEST_SUM:,} terms")
    count = integer(high - low)
    if count is None:
        raise Undefined("the limits of a sum are not integers")
    scope.budget.spend(max(count, 0))
    return (low + step for step in range(count + 1))


def _unlimited(scope: Environment, body: Term, variable: Term) -> Iterable[Value]:
    """With no limits, a letter runs over the entries it picks, or as it does elsewhere."""
    for part in body.walk() if body.has(Op.ENTRY) else ():
        if part.op is Op.ENTRY and variable in part.args[1:]:
            sizes = [size for size in dimensions(part.args[0]) if size != ONE]
            return _counted(scope, ONE, sizes[part.args.index(variable, 1) - 1])
    limits = scope.draws.survey.ranges.get(variable)
    if limits and not any(type(scope.extended(end)) is float for end in limits):
        return _counted(scope, *limits)
    return _elements(scope, variable, None)


def _set_key(scope: Environment, named: Term) -> Any:
    return scope.address(named) if named.op is Op.SYMBOL else fingerprint(scope.value(named))


def _elements(scope: Environment, variable: Term, key: Any) -> list[Value]:
    """Every set holds the values that free indices take, and one more of its own."""
    traits = scope.draws.survey.traits(variable)
    if Trait.BINARY in traits and variable.shape is None:
        return [fmpq(0), fmpq(1)]
    if variable.shape or traits & {Trait.PROBABILITY, Trait.NEGATIVE, Trait.REAL}:
        return [any_value(scope, variable, (key, node)) for node in range(NODES + 1)]
    common = scope.draws.smallest_size()
    own = [] if key is None else [common + 1 + int(9 * scope.draws.uniform("set", key))]
    return [*map(fmpq, [*range(1, common + 1), *own])]


def any_value(scope: Environment, variable: Term, key: Any) -> Value:
    """A value for a bound variable that does not depend on its letter."""
    traits = scope.draws.survey.traits(variable)
    return scope.draws.value(BOUND, key, traits, scope.shape(variable))


def _weight(scope: Environment, key: Any) -> fmpq:
    return fmpq(200 + int(700 * uniform(scope.draws.number, key)), 1009)


def _past_kinks(scope: Environment) -> int:
    """How much further out to put a node, since min(k, 100) is k at all the near ones."""
    survey = scope.draws.survey
    return survey.largest_constant if survey.has_kinks and scope.draws.number % 2 else 0


def _series(scope: Environment, term: Term) -> list[tuple[fmpq, Value]]:
    body, variable, *limits = term.args
    low, high = map(scope.extended, limits)
    key = fingerprint(low), fingerprint(high)
    start, direction = (high, -1) if type(low) is float else (low, 1)
    if type(start) is float:
        start = fmpq(1)
    steps = (0, 1, 2 + scope.draws.number % 4 + _past_kinks(scope))
    nodes = [(step, scope.bind(variable, start + direction * step)) for step in steps]
    return [(_weight(scope, (key, step)), node.value(body)) for step, node in nodes]


def _sum(scope: Environment, term: Term) -> Value:
    if is_series(scope, term):
        values = [matrices.multiply(value, weight) for weight, value in _series(scope, term)]
    else:
        values = [member.value(term.args[0]) for member in members(scope, term)]
    return reduce(matrices.add, values) if values else scope.value(filled(0, term.shape))


def _product(scope: Environment, term: Term) -> Value:
    rows, columns = dimensions(term)
    if rows != columns or (term.shape and is_series(scope, term)):
        raise NotEvaluable("it has a product over vectors or matrices")
    if is_series(scope, term):
        values = [functions.power(value, weight) for weight, value in _series(scope, term)]
    else:
        values = [member.value(term.args[0]) for member in members(scope, term)]
    if len(values) > 100:
        values = [*map(ball, values)]
    return reduce(matrices.multiply, values, scope.value(identity(rows)))


def _integral(scope: Environment, term: Term) -> Value:
    body, variable, *limits = term.args
    direction = 1
    if len(limits) == 2 and variable.shape is None:
        if any(end.shape for end in limits):
            raise NotEvaluable("a limit of its integral is not a number")
        low, high = map(scope.extended, limits)
        direction = orientation(low, high)
        if direction == 0:
            return scope.value(filled(0, term.shape))
        low, high = (low, high)[::direction]
        key: Any = fingerprint(low), fingerprint(high)
        nodes = [scope.draws.between(low, high, BOUND, (key, node)) for node in range(NODES)]
    else:
        key = [_set_key(scope, end) if len(limits) == 1 else end.key for end in limits]
        nodes = [any_value(scope, variable, (key, node)) for node in range(NODES)]
    values = (
        matrices.multiply(
            scope.bind(variable, node).value(body), direction * _weight(scope, (key, position))
        )
        for position, node in enumerate(nodes)
    )
    return reduce(matrices.add, values)


def orientation(low: Value, high: Value) -> int:
    if type(low) is float or type(high) is float:
        low, high = (sign(end) if type(end) is float else 0 for end in (low, high))
    return functions.certain_sign(high - low)


def _limit(scope: Environment, term: Term) -> Value:
    """One node, so that limits of sums, products and functions split as true limits do."""
    body, variable, point = term.args
    target = scope.extended(point)
    if type(target) is float:
        node = fmpq(5 + scope.draws.number % 5 + _past_kinks(scope)) * sign(target)
        if variable.data not in COUNTERS and not _counts(variable, body):
            node += _weight(scope, "far")  # sin πx is 0 at every integer
    elif term.op is Op.AT:
        node = target
        if point.shape != variable.shape:
            node = scope.value(filled(0, variable.shape))
    elif variable.shape:
        raise NotEvaluable("it takes a limit in a vector or matrix")
    else:
        gap = _weight(scope, (term.data, fingerprint(target))) / 4
        # A two-sided limit is taken from the left at every other point, if the body allows.
        from_left = scope.draws.number % 2 and BOUND not in scope.draws.retries
        node = target - gap if term.data == "-" or (from_left and not term.data) else target + gap
    return scope.bind(variable, node).value(body)


def _counts(variable: Term, body: Term) -> bool:
    """Whether it is a subscript, a size or the end of a sum."""
    return any(
        variable in build.group(*(part.args[2:] if part.op in BINDERS else part.args)).symbols
        for part in body.walk()
        if part.op in (Op.SYMBOL, Op.SUM, Op.PRODUCT)
    )


def _entrywise(scope: Environment, term: Term) -> Value:
    body, variable, array = term.args
    matrix = scope.value(array)
    cells = [scope.bind(variable, cell).value(body) for cell in matrix.entries()]
    return grid(matrix.nrows(), matrix.ncols(), cells)


def _stack(scope: Environment, term: Term) -> Value:
    rows = [member.value(term.args[0]) for member in members(scope, term)]
    if not rows:
        raise NoValue("an array with no entries")
    return matrices.blocks(rows, 1)


RULES: Mapping[Op, Rule] = {
    Op.SUM: _sum,
    Op.PRODUCT: _product,
    Op.INTEGRAL: _integral,
    Op.LIMIT: _limit,
    Op.AT: _limit,
    Op.ENTRYWISE: _entrywise,
    Op.STACK: _stack,
}
