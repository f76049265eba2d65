"""Integrals from 0 that are Gamma or Beta functions, or their derivatives."""

from __future__ import annotations

from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, ZERO
from derive.maths.algebra.shorthand import (
    beta,
    fresh,
    gamma,
    log,
    minus,
    over,
    plus,
    put,
    raised,
    times,
)
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.products import Product, by_power, line


def euler_integral(pieces: Product, x: Term, high: Term, context: Context) -> Term:
    kernels = _Kernels(x, high, context)
    for kernel in (kernels.gamma, kernels.beta, kernels.beta_prime):
        with context.attempt():
            return times(kernel(pieces), pieces.constant)
    raise Stuck


@dataclass(frozen=True)
class _Kernels:
    x: Term
    high: Term
    context: Context

    def _with_logs(self, formula: Term, exponents: list[tuple[Term, Term, int]]) -> Term:
        """Each log in the integrand is a derivative in the exponent of what it is the log of."""
        for stand_in, _, count in exponents:
            for _ in range(count):
                formula = differentiate(formula, stand_in, self.context)
        if formula.has(Op.DERIVATIVE):
            raise Stuck
        return build.substitute(formula, {stand_in: value for stand_in, value, _ in exponents})

    def _order(self, pieces: Product, base: Term) -> tuple[Term, Term, int]:
        """A stand-in for one more than the power of `base`, its value, and the power of its log."""
        value = plus(pieces.powers.get(base, ZERO), 1)
        return fresh(self.x, base, value), value, pieces.count(log(base))

    def _single_power(self, found: dict[Term, Term]) -> tuple[Term, Term, Term]:
        """k, |k| and c, from c xᵏ."""
        if len(found) != 1:
            raise Stuck
        ((k, c),) = found.items()
        sign = self.context.sign(k)
        if sign is None:
            raise Stuck
        return k, times(sign, k), c

    def gamma(self, pieces: Product) -> Term:
        """x^(s−1) exp(−b xᵏ) over the positive numbers."""
        x = self.x
        pieces.only(x, log(x))
        if self.high != INFINITY:
            raise Stuck
        k, size, c = self._single_power(by_power(pieces.exponent, x, self.context))
        order = s, value, _ = self._order(pieces, x)
        self.context.require(times(-1, c))
        self.context.require(over(value, k))
        formula = over(gamma(over(s, k)), times(size, raised(times(-1, c), over(s, k))))
        return self._with_logs(formula, [order])

    def _other_base(self, pieces: Product) -> Term:
        bases = [base.args[0] if base.data == "log" else base for base in pieces.powers]
        other = next((base for base in bases if base != self.x), None)
        if other is None or pieces.exponent != ZERO:
            raise Stuck
        pieces.only(self.x, log(self.x), other, log(other))
        return other

    def beta(self, pieces: Product) -> Term:
        """x^(a−1) u^(b−1), where u is linear and falls to 0 at the upper limit."""
        u = self._other_base(pieces)
        start, _ = line(u, self.x, self.context)
        if self.high == INFINITY or not self.context.is_zero(put(u, self.x, self.high)):
            raise Stuck
        orders = (a, first, _), (b, second, _) = [self._order(pieces, v) for v in (self.x, u)]
        for positive in (self.high, start, first, second):
            self.context.require(positive)
        formula = times(raised(self.high, a), raised(start, minus(b, 1)), beta(a, b))
        return self._with_logs(formula, orders)

    def beta_prime(self, pieces: Product) -> Term:
        """x^(s−1) (c + d xᵏ)^(r−1) over the positive numbers."""
        u = self._other_base(pieces)
        found = by_power(u, self.x, self.context)
        c = found.pop(ZERO, None)
        k, size, d = self._single_power(found)
        if self.high != INFINITY or c is None or {*map(self.context.leaning, (c, d))} != {1}:
            raise Stuck
        orders = (s, first, _), (r, second, _) = [self._order(pieces, v) for v in (self.x, u)]
        self.context.require(over(first, k))
        self.context.require(minus(minus(1, second), over(first, k)))
        a = over(s, k)
        scale = over(times(raised(c, minus(r, 1)), raised(over(c, d), a)), size)
        return self._with_logs(times(scale, beta(a, minus(minus(1, r), a))), orders)
