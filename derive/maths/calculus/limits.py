"""Limits, from the leading behaviour of a term as a variable t grows without bound."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, ONE, PI, ZERO
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.shorthand import (
    MINUS_INFINITY,
    apply,
    exp,
    fresh,
    is_infinite,
    log,
    minus,
    over,
    plus,
    put,
    raised,
    times,
)
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.products import addends, factors_of, take_apart

DEEPEST_CANCELLATION = 6
LARGEST_DIFFERENTIATED = 200
JUMPS = frozenset({"sign", "floor", "ceiling", "kronecker_delta", "argument"})
_UNKNOWN = BINDERS | {
    *(Op.CALL, Op.PROBABILITY, Op.DENSITY, Op.DERIVATIVE, Op.CASES, Op.RELATION),
    *(Op.EXPECTATION, Op.COVARIANCE, Op.ENTRY, Op.SYMBOL),
}
_PLATEAUS = {"erf": ONE, "arctan": over(PI, 2)}


def limit(
    body: Term, variable: Term, point: Term, side: str, context: Context, converges: bool = False
) -> Term:
    """May be ±∞. With `converges`, growth of unknown sign is taken to be decay, as a condition."""
    point = context.end(point)
    if any(variable in size.symbols for part in body.walk() for size in part.shape or ()):
        raise Stuck
    if not is_infinite(point) and _is_continuous(body, variable):
        value = put(body, variable, point)
        if context.is_defined(value):
            return value
    if body.shape or variable.shape:
        raise Stuck
    t = fresh(body, variable, point)
    values = []
    for path in _paths(t, point, side):
        try:
            growth = _Asymptotics(t, context.within(t, ONE, INFINITY))
            values.append(growth.limit(put(body, variable, path), converges))
        except Undefined:  # the body has no values on this side
            continue
    if not values or not context.is_zero(minus(values[0], values[-1])):
        raise Stuck
    return values[0]


def trend(body: Term, variable: Term, point: Term, context: Context) -> int:
    """1 if the term grows without bound towards the point, -1 if it vanishes, and 0 if neither.

    It may be 0 or 1 though the term does better for some values of its other symbols.
    """
    t = fresh(body, variable, point)
    trends = []
    for path in _paths(t, context.end(point), ""):
        with suppress(Undefined):  # the body has no values on this side
            growth = _Asymptotics(t, context.within(t, ONE, INFINITY))
            trends.append(growth.trend_of(put(body, variable, path)))
    if not trends:
        raise Stuck
    return max(trends)


def _paths(t: Term, point: Term, side: str) -> list[Term]:
    if is_infinite(point):
        return [t if point == INFINITY else times(-1, t)]
    return [plus(point, over(k, t)) for k in {"+": (1,), "-": (-1,), "": (1, -1)}[side]]


def _is_continuous(body: Term, variable: Term) -> bool:
    """Wherever it is defined."""
    for part in body.walk():
        if part == variable or variable not in part.symbols:
            continue
        if part.op in _UNKNOWN or (part.op is Op.FUNCTION and part.data in JUMPS):
            return False
        if part.op is Op.POWER and variable in part.args[1].symbols and part.args[0].symbols:
            return False
    return True


@dataclass(frozen=True)
class _Growth:
    """`size · exp(Σ rates[p] tᵖ) · t^power · (log t)^logs`."""

    size: Term
    rates: dict[Fraction, Term] = field(default_factory=dict)
    power: Term = ZERO
    logs: Term = ZERO

    def __mul__(self, other: _Growth) -> _Growth:
        rates = {
            p: plus(self.rates.get(p, ZERO), other.rates.get(p, ZERO))
            for p in self.rates | other.rates
        }
        size = times(self.size, other.size)
        return _Growth(size, rates, plus(self.power, other.power), plus(self.logs, other.logs))

    def __pow__(self, exponent: Term | int) -> _Growth:
        rates = {p: times(exponent, rate) for p, rate in self.rates.items()}
        size = raised(self.size, exponent)
        return _Growth(size, rates, times(exponent, self.power), times(exponent, self.logs))

    def orders(self) -> list[Term]:
        """Most important first."""
        return [*(self.rates[p] for p in sorted(self.rates, reverse=True)), self.power, self.logs]


class _Asymptotics:
    def __init__(self, t: Term, context: Context) -> None:
        self.t = t
        self.context = context
        self._depth = 0

    def limit(self, term: Term, converges: bool = False) -> Term:
        if any(map(self.context.is_zero, factors_of(term))):
            return ZERO
        growth = self.leading(term)
        trend = self._trend(growth, converges)
        if trend <= 0:
            return self.context.simplify(growth.size) if trend == 0 else ZERO
        return INFINITY if self._sign(growth.size) > 0 else MINUS_INFINITY

    def trend_of(self, term: Term) -> int:
        if any(map(self.context.is_zero, factors_of(term))):
            return -1
        return self._trend(self.leading(term))

    def _sign(self, term: Term) -> int:
        sign = self.context.sign(term)
        if sign is None:
            raise Stuck
        return sign

    def _trend(self, growth: _Growth, converges: bool = False) -> int:
        """1 if it grows, -1 if it decays, 0 if it settles."""
        for order in growth.orders():
            if self.context.is_zero(order):
                continue
            if converges and self.context.sign(order) is None:
                self.context.require(times(-1, order))
                return -1
            return self._sign(order)
        return 0

    def leading(self, term: Term) -> _Growth:
        """Of a term that is not 0. Taking factors one by one saves multiplying them out."""
        if term.op is Op.MULTIPLY:
            with self.context.attempt():
                return reduce(_Growth.__mul__, map(self._of_sum, term.args))
        return self._of_sum(term)

    def _of_sum(self, term: Term) -> _Growth:
        if self.t not in term.symbols and not self.context.is_zero(term):
            return _Growth(term)
        term = self.context.simplify(term)
        parts = addends(term, self.t)
        if not parts:
            raise Stuck
        largest: list[_Growth] = []
        for growth in map(self._of_product, parts):
            trend = self._trend(growth * largest[0] ** -1) if largest else 1
            largest = [growth] if trend > 0 else largest + [growth] * (trend == 0)
        size = plus(*(growth.size for growth in largest))
        if not self.context.is_zero(size):
            return replace(largest[0], size=size)
        scale = replace(largest[0], size=ONE, logs=ZERO)
        rest = self.context.simplify(over(term, exp(self._log_term(scale))))
        if self.context.is_zero(largest[0].logs):
            return scale * self._vanishing(rest)
        return scale * self._after_logs_cancel(rest)

    def _log_term(self, growth: _Growth) -> Term:
        """The log of the growth, which differs from the log of the term by something vanishing."""
        if not self.context.is_zero(growth.logs):
            raise Stuck
        rates = (times(rate, raised(self.t, p)) for p, rate in growth.rates.items())
        return plus(log(growth.size), times(growth.power, log(self.t)), *rates)

    def _after_logs_cancel(self, term: Term) -> _Growth:
        rough = []
        for part in addends(term, self.t):
            pieces = take_apart(part, self.t, self.context)
            logs = [b for b, power in pieces.powers.items() if b.data == "log" and power == ONE]
            if len(logs) == len(pieces.powers) == 1 and pieces.exponent == ZERO:
                part = times(pieces.constant, self._log_term(self.leading(logs[0].args[0])))
            rough.append(part)
        if self.context.is_zero(minus(term, plus(*rough))):
            raise Stuck
        if not self.context.is_zero(plus(*rough)):
            growth = self.leading(plus(*rough))
            if self._trend(growth) >= 0:
                return growth
        return self._vanishing(term)

    def _vanishing(self, term: Term) -> _Growth:
        """Of a term that tends to 0, from its derivative, by l'Hôpital's rule."""
        if self._depth >= DEEPEST_CANCELLATION or term.size > LARGEST_DIFFERENTIATED:
            raise Stuck
        self._depth += 1
        try:
            slope = self._of_sum(differentiate(term, self.t, self.context))
        finally:
            self._depth -= 1
        for p in sorted(slope.rates, reverse=True):
            if not self.context.is_zero(slope.rates[p]):
                return slope * _Growth(over(1, times(p, slope.rates[p])), power=build.number(1 - p))
        if self._sign(plus(slope.power, 1)) > 0:
            raise Stuck
        return slope * _Growth(over(1, plus(slope.power, 1)), power=ONE)

    def _of_product(self, term: Term) -> _Growth:
        pieces = take_apart(term, self.t, self.context)
        gammas = {base: power for base, power in pieces.powers.items() if self._is_factorial(base)}
        parts = [self._of_factorials(gammas)]
        for base, power in pieces.powers.items():
            if base in gammas:
                continue
            growth = self._of_base(base)
            if self.context.sign(power) != 1:
                self._sign(growth.size)  # 1 / (c t + 1) does not tend to 0 if c is 0
            parts.append(growth**power)
        return reduce(_Growth.__mul__, parts, _Growth(pieces.constant) * self._exp(pieces.exponent))

    def _is_factorial(self, base: Term) -> bool:
        """Whether it is Γ(t + a)."""
        is_gamma = base.op is Op.FUNCTION and base.data == "gamma"
        return is_gamma and self.t not in self.context.simplify(minus(base.args[0], self.t)).symbols

    def _of_factorials(self, powers: dict[Term, Term]) -> _Growth:
        """Γ(t + a) grows like Γ(t) tᵃ, and the Γ(t) must cancel."""
        if not self.context.is_zero(plus(*powers.values())):
            raise Stuck
        shifts = (times(power, minus(base.args[0], self.t)) for base, power in powers.items())
        return _Growth(ONE, power=self.context.simplify(plus(*shifts)))

    def _exp(self, exponent: Term) -> _Growth:
        result = _Growth(ONE)
        for _ in range(DEEPEST_CANCELLATION):
            if self.context.is_zero(exponent):
                return result
            growth = self.leading(exponent)
            trend = self._trend(growth)
            if trend <= 0:
                return result * _Growth(exp(growth.size)) if trend == 0 else result
            *rates, power, logs = map(self.context.simplify, growth.orders())
            if any(rate != ZERO for rate in rates):
                break
            if (power, logs) == (ZERO, ONE):
                result *= _Growth(ONE, power=growth.size)
                exponent = minus(exponent, times(growth.size, log(self.t)))
            elif power.number is not None and logs == ZERO:
                result *= _Growth(ONE, {power.data: growth.size})
                exponent = minus(exponent, times(growth.size, raised(self.t, power)))
            else:
                break
        raise Stuck

    def _of_base(self, base: Term) -> _Growth:
        if base == self.t:
            return _Growth(ONE, power=ONE)
        if base == log(self.t):
            return _Growth(ONE, logs=ONE)
        if base.op is Op.ADD:
            return self.leading(base)
        if base.op is not Op.FUNCTION or len(base.args) != 1:
            raise Stuck
        inner = self.leading(base.args[0])
        if base.data == "sign":
            return _Growth(build.number(self._sign(inner.size)))
        if base.data == "abs":
            return replace(inner, size=apply("abs", inner.size))
        trend = self._trend(inner)
        if base.data == "log" and trend:
            return self.leading(self._log_term(inner))
        if trend > 0 and base.data in _PLATEAUS:
            return _Growth(times(self._sign(inner.size), _PLATEAUS[base.data]))
        value = apply(base.data, inner.size if trend == 0 else ZERO)
        if trend > 0 or base.data in JUMPS or not self.context.is_defined(value):
            raise Stuck
        return self._vanishing(base) if self.context.is_zero(value) else _Growth(value)
