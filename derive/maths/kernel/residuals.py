"""Comparing two equations by the factors of their residuals."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice, product

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.conditions import divisors

Equation = tuple[Term, Term]


def branches(term: Term) -> list[Term]:
    """The term for each choice of ±."""
    if not term.has(Op.CONSTANT) or build.PLUS_MINUS not in term.walk():
        return [term]
    signs = (build.ONE, build.MINUS_ONE)
    return [build.substitute(term, {build.PLUS_MINUS: sign}) for sign in signs]


def residual(equation: Equation) -> Term:
    """A term that is 0 exactly where the equation holds."""
    difference = build.subtract(*equation)
    return difference if difference.shape else build.multiply(*branches(difference))


def like_signed_residuals(equation: Equation, normalizer: Normalizer) -> Iterator[Term]:
    """Terms that have the sign of left − right: itself, and the same after taking logs."""
    difference = residual(equation)
    yield difference
    if len(branches(build.subtract(*equation))) > 1:
        return
    expanded = normalizer.simplify(difference)
    parts = expanded.args if expanded.op is Op.ADD else ()
    splits = [equation]
    if len(parts) == 2:
        splits.append((parts[0], build.negate(parts[1])))
    for left, right in splits:
        signs = normalizer.weak_sign(left), normalizer.weak_sign(right)
        if signs[0] and signs[1] and signs[0].direction == signs[1].direction:
            direction = build.number(signs[0].direction)
            if signs[0].strict or signs[1].strict:
                logs = [build.function("log", build.multiply(direction, s)) for s in (left, right)]
                if build.ZERO not in (left, right):
                    yield build.multiply(direction, build.subtract(*logs))
            if any(map(normalizer.is_root, build.group(left, right).walk())):
                squares = [build.power(side, build.TWO) for side in (left, right)]
                yield build.multiply(direction, build.subtract(*squares))


def residual_pairs(first: Equation, second: Equation, normalizer: Normalizer) -> Iterator[Equation]:
    """A residual of each, the plain ones first: most steps need no other."""
    yield residual(first), residual(second)
    each = (like_signed_residuals(equation, normalizer) for equation in (first, second))
    yield from islice(product(*each), 1, None)


class Residuals:
    """Finds what must not vanish for two equations to have the same solutions."""

    def __init__(self, first: Equation, second: Equation, normalizer: Normalizer) -> None:
        self.first = first
        self.second = second
        self.normalizer = normalizer
        self._whole = build.group(*first, *second)
        normalizer.assume_defined(self._whole)
        self._divisors = {
            factor
            for divisor in divisors(self._whole)
            if divisor.shape is None
            for factor in normalizer.factors(divisor)[1]
        }

    def _can_vanish(self, factor: Term) -> bool:
        return not (
            factor in self._divisors
            or self.normalizer.sign(factor)
            or self.normalizer.assumptions.holds(factor, Trait.NONZERO)
            or factor in self._unequal
        )

    @cached_property
    def _unequal(self) -> set[Term]:
        """The factors that a stated `a ≠ b` keeps from 0."""
        stated = (each for each in self.normalizer.assumptions.inequalities if each.data == "≠")
        gaps = (
            build.subtract(*each.args) for each in stated if each.symbols <= self._whole.symbols
        )
        return {f for gap in gaps if not gap.shape for f in self.normalizer.factors(gap)[1]}

    def zeros(self, term: Term) -> set[Term]:
        powers = self.normalizer.factors(term)[1]
        return {
            factor for factor, power in powers.items() if power > 0 and self._can_vanish(factor)
        }

    def unshared_factors(self) -> Iterator[tuple[set[Term], set[Term], set[Term]]]:
        """For each way to match the two: the factors of both, of the first, and of the second."""
        one, other = build.subtract(*self.first), build.subtract(*self.second)
        if one.shape or other.shape:
            yield from self._matrix_factors(one, other)
            return
        zeros = cache(self.zeros)
        for one, other in residual_pairs(self.first, self.second, self.normalizer):
            before, after = zeros(one), zeros(other)
            if before & after:
                yield before & after, before - after, after - before

    def _matrix_factors(
        self, one: Term, other: Term
    ) -> Iterator[tuple[set[Term], set[Term], set[Term]]]:
        for moved, target, forward in ((one, other, True), (other, one, False)):
            for candidate in multiples(moved, self._whole, self.normalizer):
                ratio = scalar_ratio(candidate, target, self.normalizer)
                if ratio is not None:
                    extra = self.zeros(ratio), self.zeros(build.inverse(ratio))
                    yield {target}, extra[not forward], extra[forward]


def multiples(term: Term, context: Term, normalizer: Normalizer) -> Iterator[Term]:
    """The term and its transpose, also times each matrix that `context` shows to be invertible."""
    invertible = [divisor for divisor in divisors(context) if divisor.shape]
    invertible += [
        symbol
        for symbol in sorted(context.symbols, key=hash)
        if symbol.shape
        and symbol.shape[0] == symbol.shape[1]
        and normalizer.assumptions.holds(symbol, Trait.INVERTIBLE)
    ]
    for form in dict.fromkeys((term, build.transpose(term))):
        yield form
        rows, columns = build.dimensions(form)
        for matrix in dict.fromkeys(invertible):
            if build.dimensions(matrix)[1] == rows:
                yield build.multiply(matrix, form)
            if build.dimensions(matrix)[0] == columns:
                yield build.multiply(form, matrix)


def scalar_ratio(top: Term, bottom: Term, normalizer: Normalizer) -> Term | None:
    """The scalar k with top = k bottom, for two nonzero matrices."""
    if top.shape != bottom.shape:
        return None
    above, below = normalizer.form(top), normalizer.form(bottom)
    if not above or above.keys() != below.keys():
        return None
    word = min(above)
    ratio = build.divide(normalizer.ring.term(above[word]), normalizer.ring.term(below[word]))
    if normalizer.is_zero(ratio):
        return None
    return ratio if normalizer.is_zero(build.subtract(top, build.multiply(ratio, bottom))) else None
