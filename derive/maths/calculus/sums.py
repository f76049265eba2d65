"""Closed forms of sums, and a standard index and range for those that have none."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from flint import fmpq_poly

from derive.maths.algebra import build
from derive.maths.algebra.binders import MOST_TERMS_WRITTEN_OUT
from derive.maths.algebra.build import INFINITY, ONE, ZERO
from derive.maths.algebra.shorthand import (
    apply,
    exp,
    fresh,
    gamma,
    is_infinite,
    log,
    minus,
    over,
    plus,
    put,
    raised,
    times,
    total,
)
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.products import addends, coefficients, factors_of
from derive.maths.calculus.rational_series import rational_series

MOST_TERMS_SPLIT_OFF = 4
_GAMMAS = frozenset({"gamma", "factorial", "binomial", "beta"})


def add_up(body: Term, index: Term, low: Term, high: Term, context: Context) -> Term:
    """A symbolic upper limit is taken to be no less than the lower one."""
    low, high = context.end(low), context.end(high)
    if None not in (low.number, high.number) and high.data - low.data < MOST_TERMS_WRITTEN_OUT:
        raise Stuck  # the normal form writes it out
    if is_infinite(low) or (high != INFINITY and context.sign(minus(plus(high, 1), low)) == -1):
        raise Stuck
    if low == ONE and high.op is Op.SYMBOL and _is_only_a_subscript(index, body):
        raise Stuck  # the range is standard, and the normal form takes out the constants
    k = fresh(body, index, low, high)
    body = put(body, index, k)
    series = _Series(k, low, high, context)
    if high == INFINITY:  # the parts of a series may each diverge, so they are moved together
        with context.attempt():
            return rational_series(body, k, low)
        return series.closed_or_standard(body)
    parts = []
    for part in body.args if body.op is Op.ADD else (body,):
        # The normal form of a factorial has gaps, such as Γ(k + 1) / k at 0.
        written = any(inner.data in _GAMMAS for inner in part.walk() if inner.op is Op.FUNCTION)
        parts += [part] if written else addends(series.context.simplify(part), k)
    return plus(build.filled(0, body.shape), *map(series.closed_or_standard, parts))


def _is_only_a_subscript(index: Term, body: Term) -> bool:
    holders = [part for part in body.walk() if index in part.args]
    return bool(holders) and all(part.op in (Op.SYMBOL, Op.ENTRY) for part in holders)


class _Series:
    def __init__(self, k: Term, low: Term, high: Term, outer: Context) -> None:
        self.k, self.low, self.high, self.outer = k, low, high, outer
        self.context = outer.within(k, low, high, whole=True)

    def closed_or_standard(self, body: Term) -> Term:
        k = self.k
        if not any(k in part.symbols for part in body.walk() if _is_unknown(part)):
            with self.context.attempt():
                return plus(*map(self._closed, addends(self.context.simplify(body), k)))
            with self.context.attempt():
                if self.low != ZERO:
                    length = self.high if self.high == INFINITY else minus(self.high, self.low)
                    moved = _Series(k, ZERO, self.outer.end(length), self.outer)
                    shifted = moved.context.simplify(put(body, k, plus(k, self.low)))
                    return plus(*map(moved._closed, addends(shifted, k)))
        return standard_range(total(body, k, self.low, self.high), self.outer)

    def _closed(self, part: Term) -> Term:
        """The part is a polynomial in k, times rᵏ, times the coefficients of a known series."""
        k, context = self.k, self.context
        constant = times(*(factor for factor in factors_of(part) if k not in factor.symbols))
        varying = [factor for factor in factors_of(part) if k in factor.symbols]
        if any(factor.shape for factor in varying):
            raise Stuck
        geometric = times(*(factor for factor in varying if _is_exponential(factor, k)))
        rest = times(*(factor for factor in varying if not _is_exponential(factor, k)))
        ratio = context.simplify(over(put(geometric, k, plus(k, 1)), geometric))
        if k in ratio.symbols:
            raise Stuck
        constant = times(put(geometric, k, ZERO), constant)
        if ratio == ONE and self.high != INFINITY:
            with context.attempt():
                return times(self._polynomial(coefficients(rest, k, context)), constant)
        z = fresh(part, k)
        for weight, function, last, bounded in chain(
            self._known_series(z, rest), self._every_other_term(z, ratio)
        ):
            with context.attempt():
                polynomial = coefficients(over(rest, weight), k, context)
                if bounded:
                    context.require(minus(1, raised(ratio, 2)))
                whole = put(self._weighted(polynomial, function, z), z, ratio)
                if not self.outer.is_defined(whole):
                    raise Stuck
                extra = [
                    times(c, raised(j, m), put(weight, k, j), raised(ratio, j))
                    for j in self._outside(last)
                    for m, c in enumerate(polynomial)
                ]
                return times(minus(whole, plus(*extra)), constant)
        raise Stuck

    def _known_series(self, z: Term, rest: Term) -> Iterator[tuple[Term, Term, Term | None, bool]]:
        """Weights w, the sum of w(k) zᵏ, the last k of a sum from 0, and whether |z| < 1 is needed.

        The last k is None where the sum is over our own range.
        """
        k, low, high = self.k, self.low, self.high
        if high != INFINITY:
            yield (
                ONE,
                over(minus(raised(z, low), raised(z, plus(high, 1))), minus(1, z)),
                None,
                False,
            )
            for n in (high, plus(high, 1)):
                yield apply("binomial", n, k), raised(plus(1, z), n), n, False
            return
        yield ONE, over(raised(z, low), minus(1, z)), None, True
        yield over(1, apply("factorial", k)), exp(z), INFINITY, False
        if low == ONE:
            yield over(1, k), times(-1, log(minus(1, z))), None, True
        for part in rest.walk():
            if part.data == "gamma":
                r = self.context.simplify(minus(part.args[0], plus(k, 1)))
                if r != ZERO and k not in r.symbols:
                    weight = over(gamma(plus(k, r)), times(gamma(r), apply("factorial", k)))
                    yield weight, raised(minus(1, z), times(-1, r)), INFINITY, True

    def _every_other_term(self, z: Term, ratio: Term) -> Iterator[tuple[Term, Term, Term, bool]]:
        """The even and the odd series, which are circular where their signs alternate."""
        if self.high != INFINITY or not (sign := self.outer.leaning(ratio)):
            return
        root, double = raised(times(sign, z), build.HALF), times(2, self.k)
        even, odd = ("cosh", "sinh") if sign > 0 else ("cos", "sin")
        yield over(1, apply("factorial", double)), apply(even, root), INFINITY, False
        odd_weight = over(1, apply("factorial", plus(double, 1)))
        yield odd_weight, over(apply(odd, root), root), INFINITY, False
        if sign < 0:
            yield over(1, plus(double, 1)), over(apply("arctan", root), root), INFINITY, True

    def _outside(self, last: Term | None) -> list[Term]:
        """The values of k from 0 to `last` that our range leaves out."""
        if last is None:
            return []
        if self.low.number not in range(MOST_TERMS_SPLIT_OFF):
            raise Stuck
        return [*map(build.number, range(int(self.low.data))), *([last] * (last != self.high))]

    def _weighted(self, polynomial: list[Term], function: Term, z: Term) -> Term:
        """A factor k in the sum is z d/dz on its value."""
        parts = [times(polynomial[0], function)]
        for coefficient in polynomial[1:]:
            function = times(z, differentiate(function, z, self.outer))
            parts.append(times(coefficient, function))
        return plus(*parts)

    def _polynomial(self, polynomial: list[Term]) -> Term:
        """By Bernoulli's polynomials."""
        return plus(
            *(
                times(
                    Fraction(int(b.p), int(b.q) * (m + 1)),
                    minus(raised(plus(self.high, 1), j), raised(self.low, j)),
                    coefficient,
                )
                for m, coefficient in enumerate(polynomial)
                for j, b in enumerate(fmpq_poly.bernoulli_poly(m + 1).coeffs())
            )
        )


def _is_unknown(term: Term) -> bool:
    return term.op in (Op.CALL, Op.PROBABILITY, Op.ENTRY) or (
        term.op is Op.SYMBOL and bool(term.args)
    )


def _is_exponential(factor: Term, k: Term) -> bool:
    if factor.op is Op.POWER:
        return k in factor.args[1].symbols or _is_exponential(factor.args[0], k)
    return factor.op is Op.FUNCTION and factor.data == "exp"


def standard_range(term: Term, context: Context) -> Term:
    """Shift a sum or product so that `x_{i+1}` reads `x_i`, and make it run from 1 to a bare n."""
    body, k, low, high = term.args
    shift = _offset(body, k, context)
    body = put(body, k, minus(k, shift))
    low, high = (
        end if end == INFINITY else context.simplify(plus(end, shift)) for end in (low, high)
    )
    ends: list[tuple[int, Term]] = []
    if low.number in range(-MOST_TERMS_SPLIT_OFF, MOST_TERMS_SPLIT_OFF):
        moved = _between(body, k, low, 1 - int(low.data), context)
        if moved is not None:
            low, ends = ONE, moved
    excess = _constant_part(high)
    if high.number is None and 0 < abs(excess) <= MOST_TERMS_SPLIT_OFF:
        moved = _between(body, k, plus(high, 1 - excess), excess, context)
        if moved is not None:
            high, ends = context.simplify(minus(high, excess)), ends + moved
    core = build.bind(term.op, body, k, low, high)
    if term.op is Op.SUM:
        return plus(core, *(times(side, value) for side, value in ends))
    return times(core, *(raised(value, side) for side, value in ends))


def _between(
    body: Term, k: Term, start: Term, count: int, context: Context
) -> list[tuple[int, Term]] | None:
    """The `count` terms from `start` on or, for a negative count, those before it, to take away."""
    if count < 0 and body.has(Op.ENTRY):
        return None
    values = [put(body, k, plus(start, j)) for j in range(min(count, 0), max(count, 0))]
    return (
        [(1 if count > 0 else -1, v) for v in values]
        if all(map(context.is_defined, values))
        else None
    )


def _constant_part(term: Term) -> int:
    value = sum(part.number or 0 for part in (term.args if term.op is Op.ADD else (term,)))
    return 0 if value % 1 else int(value)


def _offset(body: Term, k: Term, context: Context) -> int:
    """The least c among the subscripts k + c, or else among the arguments and divisors."""
    subscripts = [arg for part in body.walk() if _is_unknown(part) for arg in part.args]
    others = [part.args[0] for part in body.walk() if part.op in (Op.POWER, Op.FUNCTION)]
    for places in (subscripts, others):
        plain = [p for p in places if k in p.symbols and (p == k or p.op is Op.ADD) and not p.shape]
        gaps = [context.simplify(minus(place, k)) for place in plain]
        if whole := [int(gap.data) for gap in gaps if gap.op is Op.NUMBER and gap.data % 1 == 0]:
            return min(whole)
        if places is subscripts and gaps and all(k not in gap.symbols for gap in gaps):
            return min(map(_constant_part, gaps))  # as in t + k + c
    return 0
