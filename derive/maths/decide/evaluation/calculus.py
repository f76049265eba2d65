"""Sums, products, integrals, derivatives and limits."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import reduce

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, dimensions
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.decide.evaluation import kinks, quadrature, taylor
from derive.maths.decide.evaluation.limits import limit
from derive.maths.decide.evaluation.operations import place_of
from derive.maths.decide.evaluation.parameters import LAST_FREE_MEMBER
from derive.maths.decide.evaluation.relations import elements, is_member, order
from derive.maths.decide.evaluation.scope import Rule, Scope
from derive.maths.decide.evaluation.taylor import Series
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.numeric import matrices
from derive.maths.numeric.values import Indeterminate, NotEvaluable, Undefined, Value, grid

LONGEST_SUM = 20_000
HIGHEST_ORDER = 24
_LENGTH = Range(fmpq(1), has_low=True, whole=True, count=True)
_INNER = build.symbol("#inner")


def members(scope: Scope, term: Term) -> Iterator[Scope]:
    """A scope for each value that the variable of a finite sum or product takes."""
    body, variable, *limits = term.args
    values: list[Value]
    if len(limits) == 2:
        low, high = map(scope.whole, limits)
        if high - low > LONGEST_SUM:
            raise Indeterminate(f"it has a sum or product of over {LONGEST_SUM:,} terms")
        values = [*map(fmpq, range(low, high + 1))]
    elif limits and limits[0].op is Op.TUPLE:
        values = [*map(scope.value, limits[0].args)]
    elif variable.shape:
        raise NotEvaluable("it sums over vectors or matrices")
    elif limits:
        values = _elements(scope, variable, limits[0])
    else:
        values = unlimited(scope, body, variable)
    return (scope.bind(variable, value) for value in values)


def _elements(scope: Scope, variable: Term, named: Term) -> list[Value]:
    theory = scope.point.theory
    if family(variable) not in theory.chance.labels:
        return elements(scope, named)
    if "mathcal" in str(named.data):  # the set of all its outcomes
        return list(theory.chance.label_values(family(variable)))
    return [
        each
        for each in theory.chance.label_values(family(variable))
        if is_member(scope, each, named)
    ]


def unlimited(scope: Scope, body: Term, variable: Term) -> list[Value]:
    """A letter runs over the outcomes that it names, or the entries that it picks."""
    point = scope.point
    if family(variable) in point.theory.chance.labels:
        return list(point.theory.chance.label_values(family(variable)))
    ends = point.theory.usual_limits(variable)
    for part in point.theory.dependence.unfolded([body]):
        if part.op is Op.ENTRY and variable in part.args[1:]:
            sizes = [size for size in dimensions(part.args[0]) if size != ONE]
            ends = ONE, sizes[part.args.index(variable, 1) - 1]
    if ends:
        return [*map(fmpq, range(scope.whole(ends[0]), scope.whole(ends[1]) + 1))]
    point.doubtful = "a sum does not say what it runs over"
    return [*map(fmpq, range(1, int(point.unknown(("length",), _LENGTH)) + 1))]


def _is_endless(scope: Scope, term: Term) -> bool:
    return len(term.args) == 4 and any(type(scope.value(end)) is float for end in term.args[2:])


def _sum(scope: Scope, term: Term) -> Value:
    if _is_endless(scope, term):
        return _series(scope, *term.args)
    values = [member.value(term.args[0]) for member in members(scope, term)]
    return taylor.total(values) if values else taylor.zeros(*scope.size(term))


def _series(scope: Scope, body: Term, variable: Term, first: Term, last: Term) -> Value:
    theory = scope.point.theory
    parts = list(theory.dependence.unfolded([body]))
    varying = [p for p in parts if family(variable) in theory.dependence.families(p)]
    unknown = [family(p) for p in {*varying} if p.op in (Op.SYMBOL, Op.CALL) and p.args]
    if any(unknown.count(name) > 1 for name in theory.endless) and body.op is Op.ADD:
        scope.point.special = "its sum may telescope, and the terms are drawn only to die out"
    if not theory.random.isdisjoint(unknown):
        raise NotEvaluable("it has an infinite sum of random terms")
    is_cheap = not any(
        p.op in (*BINDERS, Op.PROBABILITY) or (p.op is Op.SYMBOL and p.args) or p.shape
        for p in varying
    )
    settled = LAST_FREE_MEMBER if theory.endless else 0
    for part in varying:
        if part.op is Op.RELATION or part.data in (
            "max",
            "min",
            "abs",
            "binomial",
            "kronecker_delta",
        ):
            fixed = (p for p in part.walk() if p.op in (Op.NUMBER, Op.SYMBOL) and p not in varying)
            settled += sum(math.ceil(float(taylor.magnitude(scope.value(p)))) for p in fixed)
    low, high = scope.value(first), scope.value(last)
    if type(low) is float and type(high) is float:
        starts = [(0, 1), (-1, -1)]
    else:
        starts = [(scope.whole(last), -1) if type(low) is float else (scope.whole(first), 1)]
    return taylor.total(
        [
            quadrature.series(
                scope.point,
                lambda k, s=start, d=step: scope.bind(variable, s + d * k).value(body),  # type: ignore[misc]
                settled + max(-start * step, 0),
                is_cheap=is_cheap,
            )
            for start, step in starts
        ]
    )


def _product(scope: Scope, term: Term) -> Value:
    if _is_endless(scope, term):
        if term.shape:
            raise NotEvaluable("it has an infinite product of matrices")
        total = _series(scope, build.function("log", term.args[0]), *term.args[1:])
        return max(total, 0) or taylor.ZERO if type(total) is float else taylor.exp(total)
    values = [member.value(term.args[0]) for member in members(scope, term)]
    if not values:
        return matrices.identity(scope.size(term)[0])
    return reduce(taylor.multiply, values)


def _stack(scope: Scope, term: Term) -> Value:
    rows = [member.value(term.args[0]) for member in members(scope, term)]
    if not rows:
        raise Undefined("an array has no entries")
    return taylor.linear(lambda *parts: matrices.blocks(parts, 1), *rows)


def _integral(scope: Scope, term: Term) -> Value:
    body, variable, *limits = term.args
    theory = scope.point.theory
    if len(limits) != 2 and family(variable) in theory.chance.labels:
        return _sum(scope, term)
    if len(limits) != 2 or variable.shape:
        raise NotEvaluable("it has an integral that is not over an interval")
    low, high = map(scope.value, limits)
    if (
        type(low) is float or type(high) is float
    ) and theory.flows.keys() & theory.unknown_functions(body):
        raise NotEvaluable("it follows a differential equation out to infinity")
    direction = order(taylor.centre(high), taylor.centre(low))
    if not direction:
        spans = [(low, high)] if Series in (type(low), type(high)) else []
    else:
        ends = (low, high) if direction > 0 else (high, low)
        spans = kinks.pieces(scope, body, family(variable), lambda x: scope.bind(variable, x), ends)
    parts = [
        quadrature.integral(scope.point, lambda x: scope.bind(variable, x).value(body), *span)
        for span in spans
    ]
    if not parts:
        return taylor.zeros(*scope.size(term))
    return taylor.multiply(fmpq(direction or 1), taylor.total(parts))


def _derivative(scope: Scope, term: Term) -> Value:
    body, variable = term.args
    if (variable.args[0] if variable.op is Op.ENTRY else variable).op is not Op.SYMBOL:
        return _by_compound(scope, body, variable)
    if variable.shape is None:
        count = 1
        while body.op is Op.DERIVATIVE and body.args[1] == variable:
            body, count = body.args[0], count + 1
        return derivative(scope, body, variable, count)
    at, (rows, columns) = scope.value(variable), scope.size(variable)
    slopes = []
    for place in range(rows * columns):
        unit = grid(rows, columns, [int(k == place) for k in range(rows * columns)])
        slopes.append(_along(scope, body, variable, at, taylor.collapsed(unit), 1))
    if body.shape is None:
        return taylor.assembled(rows, columns, slopes)
    parts = [taylor.cells(slope) for slope in slopes]
    return taylor.assembled(
        len(parts[0]), len(parts), [c for row in zip(*parts, strict=True) for c in row]
    )


def derivative(scope: Scope, body: Term, variable: Term, count: int) -> Value:
    """By a scalar, so many times."""
    if count > HIGHEST_ORDER:
        raise Indeterminate("a derivative is of too high an order")
    direction: Value = taylor.ONE
    if variable.op is Op.ENTRY:
        size = scope.size(variable.args[0])
        place, variable = place_of(scope, variable, size), variable.args[0]
        spots = ((i, j) for i in range(size[0]) for j in range(size[1]))
        direction = taylor.collapsed(grid(*size, [int(spot == place) for spot in spots]))
    return _along(scope, body, variable, scope.value(variable), direction, count)


def _along(
    scope: Scope, body: Term, variable: Term, at: Value, direction: Value, count: int
) -> Value:
    step = taylor.epsilon(count)
    value = scope.bind(variable, taylor.add(at, taylor.multiply(direction, step))).value(body)
    if type(value) is float:
        raise Undefined("it differentiates something infinite")
    return taylor.multiply(fmpq(math.factorial(count)), taylor.coefficient(value, step, count))


def _by_compound(scope: Scope, body: Term, variable: Term) -> Value:
    """By σ² or by y(x): as a variable of its own if it can be, and otherwise by the chain rule."""
    heads = {part.args[0] for part in variable.walk() if part.op is Op.CALL}
    letters, families = variable.symbols - heads, scope.point.theory.dependence.families
    inner = build.symbol(_INNER.data + str(variable.key), shape=variable.shape)
    rest = build.substitute(body, {variable: inner})
    if rest != body and (heads or families(rest).isdisjoint(map(family, letters))):
        return scope.bind(inner, scope.value(variable)).value(build.derivative(rest, inner))
    if len(letters) != 1 or variable.shape or any(letter.shape for letter in letters):
        raise NotEvaluable("it is not clear what one of its derivatives holds fixed")
    (letter,) = letters
    return taylor.divide(*(derivative(scope, each, letter, 1) for each in (body, variable)))


def _at(scope: Scope, term: Term) -> Value:
    body, variable, place = term.args
    value = scope.value(place)
    if type(value) is float:
        return limit(scope, build.bind(Op.LIMIT, body, variable, place, data=""))
    if place.shape != variable.shape:
        value = taylor.zeros(*scope.size(variable))
    return scope.bind(variable, value).value(body)


RULES: Mapping[Op, Rule] = {
    Op.SUM: _sum,
    Op.PRODUCT: _product,
    Op.STACK: _stack,
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.AT: _at,
    Op.LIMIT: limit,
}
