"""Values for the symbols that nothing defines, within their traits and bounds."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from flint import acb, arb, fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.relations import holds, order
from derive.maths.decide.evaluation.scope import Address, NotDrawn, Scope
from derive.maths.decide.evaluation.unknowns import ANY, NONNEGATIVE, Range
from derive.maths.decide.hypotheses.patterns import Pattern, Traits
from derive.maths.decide.hypotheses.rewording import SIGN_TRAITS
from derive.maths.numeric import matrices
from derive.maths.numeric.structured import structured
from derive.maths.numeric.values import NoValue, Scalar, Value, complex_ball, grid, integer

LAST_FREE_MEMBER = 6
_BINARY = fmpq(0), fmpq(1)
_TRIANGULAR = {Property.LOWER_TRIANGULAR: 1, Property.UPPER_TRIANGULAR: -1}


def matched(scope: Scope, pattern: Pattern, places: Sequence[Value]) -> Scope | None:
    """The scope in which the pattern speaks of these indices or arguments, if it does."""
    if len(places) != len(pattern.places):
        return None
    values: dict[Term, Value] = {}
    for place, value in zip(pattern.places, places, strict=True):
        variable = next((v for v in pattern.variables if v in place.symbols), None)
        if variable is None:
            if order(scope.value(place), value):
                return None
            continue
        if place != variable:
            low, high = (scope.bind(variable, end).value(place) for end in _BINARY)
            value = taylor.divide(taylor.subtract(value, low), taylor.subtract(high, low))
            if pattern.head.op is not Op.CALL and integer(value) is None:
                return None
        if variable in values and order(values[variable], value):
            return None
        values[variable] = value
    inner = scope.bind_all(values.items())
    return inner if all(holds(inner, limit) for limit in pattern.where) else None


def range_of(traits: Traits) -> Range:
    if Trait.BINARY in traits:
        return Range(choices=_BINARY)
    prime = Property.PRIME in traits
    found = Range(
        whole=prime or Trait.INTEGER in traits,
        nonzero=bool(traits & {Trait.NONZERO, Trait.INVERTIBLE}),
        prime=prime,
    )
    if Trait.POSITIVE_DEFINITE in traits or prime:
        traits |= {Trait.POSITIVE}
    if Property.SEMIDEFINITE in traits:
        traits |= {Trait.NONNEGATIVE}
    for trait in traits - {Trait.NONZERO}:
        for sign, end in SIGN_TRAITS.get(trait, ()):
            found = found.narrowed(sign, fmpq(int(end.data)))
    return found


def narrowed(scope: Scope, found: Range, sign: str, other: Term) -> Range:
    """By a bound, if its value is known already."""
    point = scope.point
    before, point.looking = point.looking, True
    try:
        if sign == "∈":
            return replace(found, choices=tuple(map(scope.value, other.args)))
        end = scope.value(other)
        return found.narrowed(sign, end) if type(end) in (fmpq, arb) else found
    except (NotDrawn, NoValue):
        return found
    finally:
        point.looking = before


def _ranges(scope: Scope, address: Address, traits: Traits) -> tuple[Range, Range]:
    point, (name, indices) = scope.point, address
    lasting = now = replace(range_of(traits), count=name in point.theory.counts)
    for bound in point.theory.bounds.get(name, ()):
        point.looking = True
        try:
            inner = matched(point.scope, bound, [*map(fmpq, indices)])
        except (NotDrawn, NoValue):
            inner = None
        finally:
            point.looking = False
        if inner is not None and bound.head.op is Op.SYMBOL:
            now = narrowed(inner, now, bound.sign, bound.other)
            if bound.other.symbols <= {*bound.variables}:
                lasting = narrowed(inner, lasting, bound.sign, bound.other)
    if name in point.theory.chance.labels and not (now.choices or now.whole):
        lasting = now = replace(now, choices=point.theory.chance.label_values(name))
    return lasting, now


def parameter(scope: Scope, symbol: Term, address: Address, outcome: Hashable = ()) -> Value:
    """`outcome` tells apart the values that one random symbol takes."""
    point = scope.point
    name, indices = address
    if (
        name in point.theory.endless
        and (beyond := max(map(abs, indices), default=0) - LAST_FREE_MEMBER) > 0
    ):
        # The rest of a sequence that is summed for ever repeats its end, and dies out.
        near = tuple(max(min(k, LAST_FREE_MEMBER - k % 2), -LAST_FREE_MEMBER) for k in indices)
        fading = fmpq(1, math.factorial(min(beyond, 500) + 1) ** 2)
        return taylor.multiply(fading, parameter(scope, symbol, (name, near), outcome))
    traits = point.theory.traits_of(symbol, indices)
    if Trait.COMPLEX in traits:
        if traits & {Trait.ORTHONORMAL, Trait.IDEMPOTENT, Trait.POSITIVE_DEFINITE}:
            point.special = "a complex matrix of this kind is drawn only with real entries"
        elif traits.isdisjoint(SIGN_TRAITS.keys() - {Trait.NONZERO}):
            real, imaginary = (
                complex_ball(_real(scope, symbol, address, (outcome, part), traits))
                for part in ("real", "imaginary")
            )
            return real + imaginary * acb(0, 1)
    return _real(scope, symbol, address, outcome, traits)


def _real(scope: Scope, symbol: Term, address: Address, outcome: Any, traits: Traits) -> Value:
    point = scope.point
    if Trait.COMPLEX in traits:
        traits -= {Trait.NONZERO}
    if symbol.shape is None:
        return point.unknown((address, outcome), lambda: _ranges(scope, address, traits))
    rows, columns = scope.size(symbol)
    if traits & {Property.PERMUTATION, Property.ONE_HOT}:
        return _shuffled(scope, (address, outcome), rows, columns)

    def source(tag: Any, wanted: frozenset[Trait]) -> Scalar:
        own = range_of(wanted - {Trait.NONZERO, *_OF_THE_WHOLE} if wanted == plain else wanted)
        return point.unknown((address, outcome, repr(tag)), own)

    plain = frozenset(trait for trait in traits if isinstance(trait, Trait))
    if Trait.DIAGONAL in traits and traits & {Property.SEMIDEFINITE}:
        plain |= {Trait.NONNEGATIVE}
    elif Property.SEMIDEFINITE in traits and Trait.POSITIVE_DEFINITE not in traits:
        return _semidefinite(scope, (address, outcome), rows)
    if (rows, columns) == (1, 1) and Trait.ORTHONORMAL in traits:
        return point.unknown((address, outcome, "sign"), Range(choices=(fmpq(1), fmpq(-1))))
    if (rows, columns) == (1, 1) and Trait.IDEMPOTENT in traits:
        return point.unknown((address, outcome, "rank"), Range(choices=_BINARY))
    value = structured(plain, (rows, columns), source)
    for side in (side for trait, side in _TRIANGULAR.items() if trait in traits):
        places = ((i, j) for i in range(rows) for j in range(columns))
        value = grid(rows, columns, [value[i, j] * int((i - j) * side >= 0) for i, j in places])
    return value


_OF_THE_WHOLE = frozenset({Trait.INVERTIBLE, Trait.POSITIVE_DEFINITE})


def _shuffled(scope: Scope, key: tuple[Any, ...], rows: int, columns: int) -> Value:
    """The first columns of a permutation matrix."""
    left, places = list(range(rows)), []
    for _ in range(min(rows, columns)):
        choices = Range(choices=tuple(map(fmpq, range(len(left)))))
        places.append(left.pop(int(scope.point.unknown((*key, "place", len(left)), choices))))
    return grid(rows, columns, [int(i == at) for i in range(rows) for at in places])


def _semidefinite(scope: Scope, key: tuple[Any, ...], size: int) -> Value:
    """L D Lᵀ, where D may have zeros."""
    unknown, span = scope.point.unknown, range(size)
    cells = [unknown((*key, i, j), ANY) if j < i else int(i == j) for i in span for j in span]
    lower = grid(size, size, cells)
    scales = matrices.diagonal_matrix([unknown((*key, i), NONNEGATIVE) for i in span])
    return matrices.multiply(matrices.multiply(lower, scales), lower.transpose())
