"""Concrete functions for the unknown ones. Their coefficients are unknowns like any other."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations_with_replacement
from math import factorial

from flint import acb, fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Term
from derive.maths.decide.claim import Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.parameters import matched, range_of
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.evaluation.taylor import add, multiply, total
from derive.maths.decide.evaluation.unknowns import ANY, NONNEGATIVE, POSITIVE, Range, Style
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.patterns import Traits
from derive.maths.numeric.values import NotEvaluable, Undefined, Value, fingerprint

_FREQUENCY = Range(fmpq(1, 4), fmpq(3, 2), fixed=True)
_SHAPES = frozenset(
    {Property.CONVEX, Property.CONCAVE, Property.INCREASING, Property.DECREASING}
    | {Property.MONOTONE, Property.ONE_TO_ONE}
)
_EITHER_WAY = Range(choices=(fmpq(1), fmpq(-1)))
_OR_FLAT = Range(choices=(fmpq(1), fmpq(1), fmpq(1), fmpq(0)))
_OF_MATRICES = frozenset(
    {Trait.ORTHONORMAL, Trait.DIAGONAL, Trait.IDEMPOTENT, Trait.POSITIVE_DEFINITE}
    | {Property.SEMIDEFINITE, Property.LOWER_TRIANGULAR, Property.UPPER_TRIANGULAR}
)


def unknown_function(scope: Scope, call: Term, places: Sequence[Value], outcome: Hashable) -> Value:
    """`places` are the values of the head's indices, and then of the arguments."""
    point, head = scope.point, call.args[0]
    address = scope.address(head)
    traits = point.theory.traits_of(head, address[1])
    if any(type(place) is float for place in places):
        raise NotEvaluable("it takes an unknown function at infinity")
    inputs = [cell for place in places[len(head.args) :] for cell in taylor.cells(place)]
    inputs = [] if Property.CONSTANT in traits else inputs
    if Property.ONE_TO_ONE in traits and (inputs[1:] or call.shape):
        raise NotEvaluable("a one-to-one function of several numbers is not drawn")
    key = address, outcome, len(inputs)
    if traits & {Trait.INTEGER, Trait.BINARY} or family(head) in point.theory.sequences:
        if head.shape or any(type(cell) is taylor.Series for cell in inputs):
            raise NotEvaluable("it differentiates a function of integers")
        return point.unknown((*key, *map(fingerprint, inputs)), range_of(traits))
    if traits & _OF_MATRICES and head.shape:
        raise NotEvaluable("a function whose values are matrices of this kind is not drawn")
    point.budget.spend(20 * taylor.depth(inputs[0]) if inputs else 1)
    ends = _ends(scope, call, places, traits)
    rows, columns = scope.size(call)
    parts = []
    for place in ((i, j) for i in range(rows) for j in range(columns)):
        own = (*key, tuple(sorted(place)) if Trait.SYMMETRIC in traits else place)
        function = _Function(scope, own, traits)
        if family(head) in point.theory.endless:
            value = function.fading(inputs, ends, to_zero=point.theory.endless[family(head)])
        else:
            value = _within(function.at(inputs), *ends)
        if Trait.COMPLEX in traits:
            value = add(value, multiply(acb(0, 1), _Function(scope, (*own, 1), traits).at(inputs)))
        parts.append(value)
    if traits & _SHAPES and any(end is not None for end in ends):
        point.doubtful = "a function that is both bounded and of a stated shape is not drawn"
    return taylor.assembled(rows, columns, parts) if call.shape else parts[0]


def _ends(
    scope: Scope, call: Term, places: Sequence[Value], traits: Traits
) -> tuple[Value | None, Value | None]:
    bounds = range_of(traits)
    ends = [bounds.low, bounds.high]
    for bound in scope.point.theory.bounds.get(family(call), ()):
        if bound.head.op is call.op and (inner := matched(scope, bound, places)):
            ends[bound.sign in "<≤"] = inner.value(bound.other)
    if None not in ends and taylor.sign_of(taylor.centre(taylor.subtract(*ends))) > 0:
        raise Undefined("the bounds on a function leave it no room")
    return ends[0], ends[1]


def _within(level: Value, low: Value | None, high: Value | None) -> Value:
    """It grows like the level, which keeps its size moderate."""
    if low is None and high is None:
        return level
    root = taylor.power(add(multiply(level, level), fmpq(4)), fmpq(1, 2))
    rise = multiply(fmpq(1, 2), add(level, root))
    if low is None or high is None:
        return add(low, rise) if high is None else taylor.subtract(high, taylor.inverse(rise))
    share = taylor.divide(rise, add(rise, taylor.ONE))
    return add(low, multiply(taylor.subtract(high, low), share))


class _Function:
    """One number as a function of some others."""

    def __init__(self, scope: Scope, key: tuple[Hashable, ...], traits: Traits) -> None:
        self.point, self.key, self.traits = scope.point, key, traits

    def _unknown(self, *tag: Hashable, within: Range = ANY) -> Value:
        return self.point.unknown((*self.key, *tag), within)

    def _along(self, tag: str, inputs: Sequence[Value], within: Range = ANY) -> Value:
        return total(
            [multiply(self._unknown(tag, at, within=within), x) for at, x in enumerate(inputs)]
        )

    def at(self, inputs: Sequence[Value]) -> Value:
        value = self._shaped(inputs) if self.traits & _SHAPES else self._general(inputs)
        if self.traits & {Property.EVEN, Property.ODD}:
            if self.traits & _SHAPES:
                self.point.doubtful = (
                    "a function that is both symmetric and of a shape is not drawn"
                )
            mirrored = self._general([*map(taylor.negative, inputs)])
            return (add if Property.EVEN in self.traits else taylor.subtract)(value, mirrored)
        return value

    def fading(
        self, inputs: Sequence[Value], ends: tuple[Value | None, Value | None], *, to_zero: bool
    ) -> Value:
        """One that settles far out, so that it can be integrated to infinity."""
        if self.traits & _SHAPES:
            raise NotEvaluable("it integrates a function of a stated shape out to infinity")
        bell = taylor.exp(multiply(fmpq(-1, 2), total([multiply(x, x) for x in inputs])))
        if to_zero and ends[1] is None and (ends[0] is None or taylor.is_nil(ends[0])):
            level = self.at(inputs)
            return multiply(bell, level if ends[0] is None else multiply(level, level))
        far = self._unknown("far") if Property.ODD not in self.traits else taylor.ZERO
        return _within(add(far, multiply(bell, self.at(inputs))), *ends)

    def _general(self, inputs: Sequence[Value]) -> Value:
        theory = self.point.theory
        if self.key[0][0] in theory.local:  # type: ignore[index]
            return self._polynomial(inputs, theory.highest_derivative)
        degree = 3 if len(inputs) == 1 else 2 if len(inputs) < 5 else 1
        parts = [self._polynomial(inputs, degree)]
        # A polynomial is easier to follow in a counterexample, but has coincidences of its own.
        for wave in "ab" if self.point.unknowns.style is not Style.PLAIN else ():
            pair = taylor.sine_and_cosine(self._along(wave, inputs, _FREQUENCY))
            parts += [multiply(self._unknown(wave, "size", k), pair[k]) for k in range(2)]
        return total(parts)

    def _polynomial(self, inputs: Sequence[Value], degree: int) -> Value:
        products: dict[tuple[int, ...], Value] = {(): taylor.ONE}
        for order in range(1, degree + 1):
            for places in combinations_with_replacement(range(len(inputs)), order):
                products[places] = multiply(products[places[:-1]], inputs[places[-1]])
        self.point.budget.spend(len(products) * taylor.depth(inputs[0]) if inputs else 0)
        return total(
            [
                multiply(self._unknown("power", places) / factorial(len(places)), product)
                for places, product in products.items()
            ]
        )

    def _shaped(self, inputs: Sequence[Value]) -> Value:
        """A sum of parts that each bend, or rise, the stated way."""
        traits = self.traits
        bend = (Property.CONVEX in traits) - (Property.CONCAVE in traits)
        rise = (Property.INCREASING in traits) - (Property.DECREASING in traits)
        if traits & {Property.MONOTONE, Property.ONE_TO_ONE} and not rise:
            rise = int(self._unknown("rise", within=_EITHER_WAY))
        slopes = POSITIVE if rise else ANY
        parts = [
            self._unknown("level"),
            multiply(fmpq(rise or 1), self._along("line", inputs, slopes)),
        ]
        for turn in range(2 + (len(inputs) > 1) * len(inputs)):
            level = add(self._along(f"turn{turn}", inputs, slopes), self._unknown("shift", turn))
            side = bend or (-1) ** turn
            ramp = _within(multiply(fmpq(side * (rise or 1)), level), taylor.ZERO, None)
            if bend and not rise and turn:
                ramp = multiply(level, level)
            parts.append(multiply(side * self._unknown("weight", turn, within=NONNEGATIVE), ramp))
        if Property.MAY_BE_FLAT in traits and Property.ONE_TO_ONE not in traits:
            return add(
                parts[0], multiply(self._unknown("steep", within=_OR_FLAT), total(parts[1:]))
            )
        return total(parts)
