"""The named scalar functions in normal form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import ceil

from derive.maths.algebra import build
from derive.maths.algebra.factoring import cancelled
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.powers import Powers
from derive.maths.algebra.ring import (
    Polynomial,
    Undefined,
    as_constant,
    constant,
    minus,
    plus,
    scaled,
)
from derive.maths.algebra.signs import POSITIVE, Sign
from derive.maths.algebra.terms import Op, Term

ONE, HALF = constant(1), constant(Fraction(1, 2))


class Functions:
    def __init__(self, powers: Powers, scalar: Callable[[Term], Polynomial]) -> None:
        self._scalar = scalar
        self.powers = powers
        self.ring = powers.ring
        self.signs = powers.signs
        self.pi = self.signs.mark(self.ring.atom(build.PI), POSITIVE)
        self._rules: dict[str, Callable[..., Polynomial]] = {
            "exp": self._exp,
            "log": powers.log,
            "abs": powers.absolute,
            "sign": powers.sign,
            "gamma": self._gamma,
            "digamma": self._digamma,
            "binomial": self._binomial,
            "kronecker_delta": self.delta,
            "sin": lambda x: self._sine_and_cosine(x)[0],
            "cos": lambda x: self._sine_and_cosine(x)[1],
        }

    def apply(self, name: str, arguments: Sequence[Term]) -> Polynomial:
        record = FUNCTIONS[name]
        if name in self._rules:
            return self._rules[name](*map(self._scalar, arguments))
        if record.means:
            return self._scalar(record.means(*arguments))
        if record.odd:
            return self._odd(name, cancelled(self.ring, self._scalar(arguments[0])))
        return self._atom(name, *map(self._scalar, arguments))

    def imaginary(self) -> Polynomial:
        return self.ring.monomial({self.ring.root(build.IMAGINARY, 2, constant(-1)): 1})

    def _exp(self, x: Polynomial) -> Polynomial:
        """By Euler's formula, for the terms that hold i."""
        unit = build.IMAGINARY.key, 1
        angle = {tuple(p for p in m if p != unit): c for m, c in x.items() if unit in m}
        size = self.powers.exp({m: c for m, c in x.items() if unit not in m})
        if not angle:
            return size
        sine, cosine = self._sine_and_cosine(angle)
        return self.ring.times(size, plus(cosine, self.ring.times(self.imaginary(), sine)))

    def _atom(self, name: str, *arguments: Polynomial, sign: Sign | None = None) -> Polynomial:
        terms = [self.ring.term(cancelled(self.ring, argument)) for argument in arguments]
        if name in ("max", "min", "kronecker_delta"):
            terms.sort(key=hash)
        return self.signs.mark(self.ring.atom(build.function(name, *terms)), sign)

    def _ratio(self, above: Iterable[Polynomial], below: Iterable[Polynomial]) -> Polynomial:
        return self.ring.times(ONE, *above, *map(self.powers.inverse, below))

    def _odd(self, name: str, x: Polynomial) -> Polynomial:
        if not x:
            return {}
        if x[max(x)] < 0:
            return scaled(self._odd(name, scaled(x, -1)), -1)
        inner = self.ring.term(x)
        if inner.op is Op.FUNCTION and {name, inner.data} == {"erf", "erfinv"}:
            return self._scalar(inner.args[0])
        return self._atom(name, x)

    def _shift(self, x: Polynomial) -> tuple[Polynomial, int, list[Polynomial]]:
        """Move the constant term of x into (0, 1]. Gives the whole steps that lie between."""
        x = cancelled(self.ring, x)
        steps = ceil(x.get((), 0)) - 1
        self.ring.budget.spend(20 * abs(steps))
        base = minus(x, constant(steps))
        between = [plus(base, constant(k)) for k in range(min(steps, 0), max(steps, 0))]
        return base, steps, between

    def _gamma(self, x: Polynomial) -> Polynomial:
        base, steps, between = self._shift(x)
        if base == ONE:
            value = ONE
        elif base == HALF:
            value = self.powers.power(self.pi, HALF)
        else:
            sign = POSITIVE if self.signs.of(base) == POSITIVE else None
            value = self._atom("gamma", base, sign=sign)
        return self._ratio([value, *between], []) if steps > 0 else self._ratio([value], between)

    def _digamma(self, x: Polynomial) -> Polynomial:
        base, steps, between = self._shift(x)
        harmonic = plus(*map(self.powers.inverse, between))
        return plus(self._atom("digamma", base), scaled(harmonic, 1 if steps > 0 else -1))

    def _factorial(self, x: Polynomial) -> Polynomial:
        return self._gamma(plus(x, ONE))

    def _binomial(self, n: Polynomial, k: Polynomial) -> Polynomial:
        try:
            below = [self._factorial(k), self._factorial(minus(n, k))]
            return self._ratio([self._factorial(n)], below)
        except Undefined:
            return self._atom("binomial", n, k)

    def delta(self, i: Polynomial, j: Polynomial) -> Polynomial:
        gap = as_constant(minus(i, j))
        if gap is not None:
            return constant(int(gap == 0))
        atom = self._atom("kronecker_delta", i, j, sign=Sign(1, strict=False))
        self.ring.idempotents.update(key for monomial in atom for key, _ in monomial)
        return atom

    def _sine_and_cosine(self, x: Polynomial) -> tuple[Polynomial, Polynomial]:
        """By the addition formulas, down to angles that are single terms."""
        sine: Polynomial = {}
        cosine = ONE
        for monomial, coefficient in x.items():
            if {monomial: 1} == self.pi and (2 * coefficient).denominator == 1:
                s, c, turns = ONE, constant(0), int(2 * coefficient) % 4
            else:
                turns = abs(int(coefficient)) if coefficient in range(-4, 5) else 1
                angle: Polynomial = {monomial: abs(Fraction(coefficient, turns))}
                s = self._atom("sin", angle)
                square = minus(ONE, self.ring.times(s, s))
                key = self.ring.root(build.function("cos", self.ring.term(angle)), 2, square)
                s, c = scaled(s, 1 if coefficient > 0 else -1), self.ring.monomial({key: 1})
            times = self.ring.times
            for _ in range(turns):
                sine, cosine = (
                    plus(times(sine, c), times(cosine, s)),
                    minus(times(cosine, c), times(sine, s)),
                )
        return sine, cosine
