"""Antiderivatives of single products. Each is checked by differentiating it."""

from __future__ import annotations

from math import comb

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, PI, ZERO, sqrt
from derive.maths.algebra.shorthand import apply, exp, log, minus, over, plus, raised, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.products import Product, addends, coefficients, line, take_apart


def antiderivative(term: Term, x: Term, context: Context, unbounded: bool) -> Term:
    """On any interval free of poles. Over an `unbounded` one, a Gaussian is taken to decay."""
    result = _Antiderivatives(x, context, unbounded).of(term)
    if not context.is_zero(minus(differentiate(result, x, context), term)):
        raise Stuck
    return result


class _Antiderivatives:
    def __init__(self, x: Term, context: Context, unbounded: bool) -> None:
        self.x = x
        self.context = context
        self.unbounded = unbounded

    def of(self, term: Term) -> Term:
        parts = addends(self.context.simplify(term), self.x)
        return plus(*(self._of_product(take_apart(part, self.x, self.context)) for part in parts))

    def _of_product(self, pieces: Product) -> Term:
        self.context.budget.spend(10)
        rules = [self._power_and_log, self._partial_fractions, self._arctangent, self._wave]
        for rule in rules if pieces.exponent == ZERO else [self._exponential]:
            with self.context.attempt():
                return times(rule(pieces), pieces.constant)
        raise Stuck

    def _exponential(self, pieces: Product) -> Term:
        """xⁿ exp(q), for quadratic q, lowering n by (xᵏ exp q)′ = (k xᵏ⁻¹ + xᵏ q′) exp q."""
        x = self.x
        pieces.only(x)
        c, b, a = coefficients(pieces.exponent, x, self.context, degree=2)
        whole, n = exp(pieces.exponent), pieces.count(x)
        if a == ZERO:
            result = ZERO
            for k in range(n + 1):
                result = over(minus(times(raised(x, k), whole), times(k, result)), b)
            return result
        before, result = ZERO, ZERO if b == ZERO and n % 2 else self._bell(times(-1, a), b, c)
        for k in range(n):
            lower = plus(times(b, result), times(k, before))
            step = over(minus(times(raised(x, k), whole), lower), times(2, a))
            before, result = result, self.context.simplify(step)
        return result

    def _bell(self, a: Term, b: Term, c: Term) -> Term:
        """Of exp(−a x² + b x + c)."""
        if self.unbounded:
            self.context.require(a)
        elif self.context.leaning(a) != 1:
            raise Stuck
        height = exp(plus(c, over(raised(b, 2), times(4, a))))
        position = times(sqrt(a), minus(self.x, over(b, times(2, a))))
        return times(over(sqrt(PI), times(2, sqrt(a))), height, apply("erf", position))

    def _power_and_log(self, pieces: Product) -> Term:
        """xⁿ uᵖ (log u)ᵐ, where u is linear in x."""
        x = self.x
        logs = [base for base in pieces.powers if base.data == "log"]
        others = [base for base in pieces.powers if base != x and base not in logs]
        u = others[0] if others else logs[0].args[0] if logs else x
        pieces.only(x, u, log(u))
        intercept, slope = line(u, x, self.context)
        n, p = 0 if u == x else pieces.count(x), pieces.powers.get(u, ZERO)
        parts = [
            times(
                comb(n, k),
                raised(times(-1, intercept), n - k),
                self._power_of(u, plus(p, k + 1), pieces.count(log(u))),
            )
            for k in range(n + 1)
        ]
        return over(plus(*parts), raised(slope, n + 1))

    def _power_of(self, u: Term, p: Term, m: int) -> Term:
        """Of u^(p−1) (log u)ᵐ, in u."""
        if self.context.is_zero(p):
            return over(raised(log(u if m else apply("abs", u)), m + 1), m + 1)
        result = ZERO
        for k in range(m + 1):
            result = over(minus(times(raised(u, p), raised(log(u), k)), times(k, result)), p)
        return result

    def _partial_fractions(self, pieces: Product) -> Term:
        """Some combination of two linear divisors is constant, and splits the fraction."""
        divisors = [base for base, p in pieces.powers.items() if (p.number or 0) < 0]
        if len(divisors) < 2 or any(p.number is None or p.data % 1 for p in pieces.powers.values()):
            raise Stuck
        (b1, a1), (b2, a2) = (line(base, self.x, self.context) for base in divisors[:2])
        whole = times(*(raised(base, power) for base, power in pieces.powers.items()))
        first, second = (self.of(times(base, whole)) for base in divisors[:2])
        return over(minus(times(a2, first), times(a1, second)), minus(times(a2, b1), times(a1, b2)))

    def _arctangent(self, pieces: Product) -> Term:
        """xⁿ over a quadratic that has no real root."""
        x = self.x
        divisor = next((base for base in pieces.powers if base != x), x)
        pieces.only(x, divisor)
        c, b, a = coefficients(divisor, x, self.context, degree=2)
        gap = minus(times(4, a, c), raised(b, 2))
        if pieces.powers.get(divisor) != build.MINUS_ONE or self.context.leaning(gap) != 1:
            raise Stuck
        angle = apply("arctan", over(plus(times(2, a, x), b), sqrt(gap)))
        results = [over(times(2, angle), sqrt(gap))]
        results.append(over(minus(log(apply("abs", divisor)), times(b, results[0])), times(2, a)))
        for k in range(1, pieces.count(x)):
            lower = plus(times(b, results[-1]), times(c, results[-2]))
            results.append(self.context.simplify(over(minus(over(raised(x, k), k), lower), a)))
        return results[pieces.count(x)]

    def _wave(self, pieces: Product) -> Term:
        """xⁿ sinᵐ u cosᵏ u, where u is linear in x. The normal form has k at most 1."""
        x = self.x
        wave = next((base for base in pieces.powers if base != x), x)
        if wave.op is not Op.FUNCTION:
            raise Stuck
        sine, cosine = (apply(name, wave.args[0]) for name in ("sin", "cos"))
        pieces.only(x, sine, cosine)
        _, slope = line(wave.args[0], x, self.context)
        n, m = pieces.count(x), pieces.count(sine)
        if pieces.powers.get(cosine) == ONE:
            plain = over(raised(sine, m + 1), times(m + 1, slope))
        elif cosine not in pieces.powers:
            lower = times(m - 1, self.of(raised(sine, m - 2))) if m > 1 else ZERO
            plain = over(minus(lower, over(times(raised(sine, m - 1), cosine), slope)), m)
        else:
            raise Stuck
        if not n:
            return plain
        return minus(times(raised(x, n), plain), times(n, self.of(times(raised(x, n - 1), plain))))
