"""Derivatives, gradients and Jacobians, read off a differential.

A matrix variable is differentiated as if its entries were free, even if it is symmetric.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, ZERO, ShapeError, dimensions, filled, trace, transpose
from derive.maths.algebra.shorthand import fresh, is_zero, minus, over, plus, put, times
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.differentials import Differential, delta

_AVERAGES = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION)
_LABELLED = re.compile(r"(.+)_\{[a-z]\}")


def differentiate(
    body: Term, variable: Term, context: Context, dependents: frozenset[Term] = frozenset()
) -> Term:
    """Parts that no rule covers stay as derivatives. Raises `Stuck` if the whole must."""
    try:
        if variable.op is Op.SYMBOL:
            return _in_symbol(body, variable, context, dependents)
        if variable.op is Op.ENTRY and variable.args[0].op is Op.SYMBOL:
            return _in_entry(body, variable, context, dependents)
        if variable.op is Op.TRANSPOSE:
            result = differentiate(body, variable.args[0], context, dependents)
            return result if body.shape else transpose(result)
        if dependents and not dependents.isdisjoint(body.walk()):
            raise Stuck
        return _in_compound(body, variable, context)
    except ShapeError:  # a part has more than two axes
        raise Stuck from None


def _may_be_a_member(variable: Term, body: Term) -> bool:
    """Whether a name with a letter for a label, like a_c, may be one of the body's aᵢ."""
    labelled = _LABELLED.fullmatch(variable.data)
    return labelled is not None and any(
        symbol.data == labelled[1] and any(index.number is None for index in symbol.args)
        for symbol in body.symbols
    )


def _has_mean_of(member: Term, body: Term) -> bool:
    """x̄ moves with each xᵢ."""
    mean = rf"\bar{{{member.data}}}"
    return bool(member.args) and any(symbol.data == mean for symbol in body.symbols)


def _in_symbol(body: Term, variable: Term, context: Context, dependents: frozenset[Term]) -> Term:
    if _may_be_a_member(variable, body) or _has_mean_of(variable, body):
        raise Stuck
    direction = fresh(body, variable, like=variable) if variable.shape else ONE
    change = Differential(variable, direction, context, dependents).of(body)
    change = _sifted(change, variable.args, context)
    if is_zero(change):
        return filled(0, build.derivative(body, variable).shape)
    if variable.shape is None:
        return change
    if body.shape is None:
        return _gradient(change, ONE, direction)
    return _jacobian(context.derived(context.assumptions).simplify(change), direction)


def _in_entry(body: Term, variable: Term, context: Context, dependents: frozenset[Term]) -> Term:
    whole, *indices = variable.args
    direction = fresh(body, variable, like=whole)
    body = _apart_from(body, variable.symbols)
    change = _sifted(
        Differential(whole, direction, context, dependents).of(body), whole.args, context
    )
    picks = {
        part: times(*(delta(i, j, context) for i, j in zip(part.args[1:], indices, strict=True)))
        for part in change.walk()
        if part.op is Op.ENTRY and part.args[0] == direction
    }
    picked = _replaced(change, picks)
    if direction not in picked.symbols:
        return _sifted(picked, indices, context)
    if body.shape:
        raise Stuck
    return build.entry(_gradient(change, ONE, direction), *indices)


def _replaced(term: Term, replacements: dict[Term, Term]) -> Term:
    """Unlike `substitute`, this also replaces terms that hold a bound index."""
    if term in replacements:
        return replacements[term]
    return build.rebuild(term, [_replaced(arg, replacements) for arg in term.args])


def _apart_from(term: Term, symbols: frozenset[Term]) -> Term:
    """Rename the bound variables that share a letter with these symbols."""
    if not term.has(*BINDERS):
        return term
    args = [_apart_from(arg, symbols) for arg in term.args]
    if term.op in BINDERS and args[1] in symbols:
        renamed = fresh(term, like=args[1])
        args[:2] = put(args[0], args[1], renamed), renamed
    return build.rebuild(term, args)


def _in_compound(body: Term, variable: Term, context: Context) -> Term:
    """In σ², Σ⁻¹, f(x) and the like."""
    stand_in = fresh(body, variable, like=variable)
    inner = variable.args[0] if variable.args else variable
    if variable.op is Op.POWER and variable.args[1].number == -1 and inner.op is Op.SYMBOL:
        rewritten = build.substitute(body, {variable: stand_in, inner: build.inverse(stand_in)})
    else:
        rewritten = put(body, variable, stand_in)
    names = {symbol.data for symbol in variable.symbols}
    hidden = variable.has(Op.PROBABILITY) and rewritten.has(Op.PROBABILITY)
    if names and not hidden and not any(symbol.data in names for symbol in rewritten.symbols):
        return put(differentiate(rewritten, stand_in, context), stand_in, variable)
    symbols = [s for s in variable.symbols if not any(s in o.args for o in variable.symbols)]
    if len(symbols) != 1 or variable.shape or symbols[0].shape or variable.has(Op.PROBABILITY):
        raise Stuck
    top, bottom = (differentiate(term, symbols[0], context) for term in (body, variable))
    return over(top, bottom)


def _sifted(term: Term, indices: Iterable[Term], context: Context) -> Term:
    """Σᵢ δᵢⱼ f(i) is f(j), since the index j of the variable is one that the sum runs over."""
    if not indices or not term.has(Op.SUM):
        return term
    term = build.rebuild(term, [_sifted(arg, indices, context) for arg in term.args])
    if term.op is not Op.SUM:
        return term
    body, index, *limits = term.args
    for chosen in indices:
        pick = build.function("kronecker_delta", index, chosen)
        if pick in body.walk() and _runs_over(limits, chosen, context):
            without = put(body, pick, ZERO)
            if context.derived(context.assumptions).is_zero(without):
                return put(put(body, pick, ONE), index, chosen)
            single = put(minus(put(body, pick, ONE), without), index, chosen)
            rest = _sifted(build.bind(Op.SUM, without, index, *limits), indices, context)
            return plus(single, rest)
    return term


def _runs_over(limits: list[Term], index: Term, context: Context) -> bool:
    if len(limits) < 2:
        return not limits or (limits[0].op is Op.SYMBOL and not limits[0].args)
    low, high = limits
    if index.number is not None:
        return context.at_most(low, index) and (index == low or context.at_most(index, high))
    free = index.op is Op.SYMBOL and (index == high or index not in high.symbols)
    return free and low.number in (0, 1)


def _grouped(product: Term) -> tuple[list[Term], list[Term]]:
    """The scalar factors, inner products among them, and the chain of matrices that is left."""
    scalars: list[Term] = []
    chain: list[Term] = []
    for factor in product.args:
        (chain if factor.shape else scalars).append(factor)
        if factor.shape and dimensions(chain[0])[0] == ONE == factor.shape[1]:
            scalars.append(build.multiply(*chain))
            chain = []
    return scalars, chain


def _gradient(change: Term, weight: Term, direction: Term) -> Term:
    """G such that tr(weightᵀ change) = tr(Gᵀ direction), for `change` linear in `direction`."""
    if direction not in change.symbols:
        return filled(0, direction.shape)
    args = change.args
    match change.op:
        case Op.SYMBOL:
            return weight
        case Op.ADD:
            return plus(*(_gradient(arg, weight, direction) for arg in args))
        case Op.DIVIDE:
            return _gradient(args[0], over(weight, args[1]), direction)
        case Op.TRANSPOSE:
            return _gradient(args[0], transpose(weight), direction)
        case Op.TRACE:
            unit = build.identity(dimensions(args[0])[0])
            return _gradient(args[0], times(weight, unit), direction)
        case Op.MULTIPLY:
            return _gradient_of_product(change, weight, direction)
        case Op.HADAMARD:
            moving, fixed = args if direction in args[0].symbols else args[::-1]
            return _gradient(moving, build.hadamard(weight, fixed), direction)
        case Op.ENTRY if len(args) == 2 and args[0].shape:
            return _gradient(args[0], times(weight, _unit_like(*args)), direction)
        case Op.DIAGONAL:
            inner = build.diagonal(weight)
            return _gradient(
                args[0], inner if inner.shape == args[0].shape else transpose(inner), direction
            )
        case op if op in _AVERAGES and not _captures(change, weight):
            inside = _gradient(args[0], weight, direction)
            return Term(op, (inside, *args[1:]), change.data, inside.shape)
        case Op.SUM | Op.INTEGRAL if not change.has(Op.PROBABILITY):
            return _gradient(_apart_from(change, weight.symbols), weight, direction)
        case Op.EXPECTATION if change.shape is None:
            return times(weight, _gradient(change, ONE, direction))
    raise Stuck


def _unit_like(vector: Term, place: Term) -> Term:
    """The vector of the same shape that picks out one entry."""
    rows, columns = dimensions(vector)
    index = fresh(vector, place)
    pick = build.function("kronecker_delta", index, place)
    unit = build.stack(pick, index, ONE, columns if rows == ONE else rows)
    return transpose(unit) if rows == ONE else unit


def _captures(average: Term, weight: Term) -> bool:
    """Whether `weight` might change its meaning if it moved inside."""
    if average.op is Op.EXPECTATION:
        return bool(weight.symbols)
    return average.args[1] in weight.symbols


def _gradient_of_product(change: Term, weight: Term, direction: Term) -> Term:
    scalars, chain = _grouped(change)
    if not chain and len(scalars) == 1:  # one inner product
        scalars, chain = [], list(change.args)
    for k, factor in enumerate(scalars):
        if direction in factor.symbols:
            rest = times(transpose(weight), *chain)
            rest = trace(rest) if rest.shape else rest
            return _gradient(factor, times(*scalars[:k], *scalars[k + 1 :], rest), direction)
    k = next(k for k, factor in enumerate(chain) if direction in factor.symbols)
    before, after = transpose(times(*chain[:k])), transpose(times(*chain[k + 1 :]))
    return _gradient(chain[k], times(*scalars, before, weight, after), direction)


def _jacobian(change: Term, direction: Term) -> Term:
    """J such that `change`, in normal form, is J `direction`, with both taken as columns."""
    size, count = (a if b == ONE else b for a, b in map(dimensions, (change, direction)))
    if direction not in change.symbols:
        return filled(0, (size, count))
    args = change.args
    match change.op:
        case Op.SYMBOL:
            return build.identity(size)
        case Op.ADD:
            return plus(*(_jacobian(arg, direction) for arg in args))
        case Op.TRANSPOSE:
            return _jacobian(args[0], direction)
        case Op.HADAMARD:
            moving, fixed = args if direction in args[0].symbols else args[::-1]
            return times(build.diagonal(fixed), _jacobian(moving, direction))
        case op if op in _AVERAGES:
            return Term(op, (_jacobian(args[0], direction), *args[1:]), change.data, (size, count))
        case Op.MULTIPLY:
            scalars, chain = _grouped(change)
            if dimensions(change)[0] == ONE:
                chain = [transpose(factor) for factor in reversed(chain)]
            if direction in chain[-1].symbols:
                return times(*scalars, *chain[:-1], _jacobian(chain[-1], direction))
            if not any(direction in factor.symbols for factor in chain):
                slope = _gradient(times(*scalars), ONE, direction)
                return times(*chain, transpose(slope) if dimensions(slope)[1] == ONE else slope)
    raise Stuck
