"""Exponentials, logarithms, powers and absolute values in normal form.

Logs and roots are taken of magnitudes: log(ab) becomes log|a| + log|b|. That is exact wherever
the original is defined, whatever the signs of a and b.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import floor

from flint import fmpz

from derive.maths.algebra import build
from derive.maths.algebra.factoring import factor, reciprocal
from derive.maths.algebra.ring import (
    Monomial,
    NotReal,
    Polynomial,
    Rational,
    Ring,
    Undefined,
    as_constant,
    constant,
    minus,
    plus,
    scaled,
)
from derive.maths.algebra.signs import NONNEGATIVE, POSITIVE, Sign, Signs
from derive.maths.algebra.terms import Op, Term

FACTORED_INTEGER_BITS = 80


class Powers:
    def __init__(self, ring: Ring, signs: Signs, log_of_product: Callable[[Term], Polynomial]):
        self.ring = ring
        self.signs = signs
        self.integers: set[int] = set()
        self.exponents: dict[int, Polynomial] = {}  # exp(m) -> m
        self._log_of_product = log_of_product
        self._logs: dict[int, int] = {}  # log|f| -> f
        self._magnitudes: dict[int, int] = {}  # |f| -> f

    def inverse(self, polynomial: Polynomial) -> Polynomial:
        if not self.ring.numerator(polynomial)[0]:
            raise Undefined("it divides by 0")
        return reciprocal(self.ring, polynomial)

    def absolute(self, polynomial: Polynomial) -> Polynomial:
        return self.ring.times(polynomial, self.sign(polynomial))

    def sign(self, polynomial: Polynomial) -> Polynomial:
        if not self.ring.is_real(polynomial):
            raise NotReal
        coefficient, powers = factor(self.ring, polynomial)
        return self.signs.of_factors(coefficient, powers) if coefficient else {}

    def power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        value = as_constant(exponent)
        if value is not None and value.denominator == 1:
            return self.ring.power(base if value >= 0 else self.inverse(base), abs(int(value)))
        if not self.ring.numerator(base)[0]:
            sign = self.signs.of(exponent)
            if sign != POSITIVE:
                raise Undefined("it raises 0 to a power that may not be positive")
            return {}
        magnitude = self.exp(self.ring.times(exponent, self.log(base)))
        if not self.is_integer(exponent):
            return magnitude
        return self.ring.times(magnitude, self._power_of_sign(self.sign(base), exponent))

    def is_integer(self, polynomial: Polynomial) -> bool:
        return all(
            coefficient.denominator == 1
            and all(key in self.integers and e.denominator == 1 and e > 0 for key, e in monomial)
            for monomial, coefficient in polynomial.items()
        )

    def _power_of_sign(self, sign: Polynomial, exponent: Polynomial) -> Polynomial:
        ((units, direction),) = sign.items()
        bases: list[Polynomial] = [{(unit,): 1} for unit in units]
        bases += [constant(-1)] if direction < 0 else []
        parts = [
            self.signs.new_unit(build.power(self.ring.term(base), self.ring.term({monomial: 1})))
            if monomial
            else base
            for monomial, coefficient in exponent.items()
            if coefficient % 2
            for base in bases
        ]
        return self.ring.times(constant(1), *parts)

    def exp(self, polynomial: Polynomial) -> Polynomial:
        parts = []
        for monomial, coefficient in polynomial.items():
            if len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0] in self._logs:
                parts.append(self._power_of_magnitude(self._logs[monomial[0][0]], coefficient))
            else:
                parts.append(self.ring.monomial({self._exponential(monomial): coefficient}))
        return self.ring.times(constant(1), *parts)

    def _exponential(self, monomial: Monomial) -> int:
        logs = [key for key, exponent in monomial if key in self._logs and exponent == 1]
        if len(logs) == 1:
            rest = self.ring.term({tuple(part for part in monomial if part[0] != logs[0]): 1})
            term = build.power(self.ring.atoms[logs[0]].args[0], rest)
        else:
            term = build.function("exp", self.ring.term({monomial: 1}))
        self.exponents[term.key] = {monomial: 1}
        self.signs.known[term.key] = POSITIVE
        return self.ring.register(term)

    def _power_of_magnitude(self, key: int, exponent: Rational) -> Polynomial:
        unit = self.signs.unit(key)
        if unit == constant(1):
            return self.ring.monomial({key: exponent})
        whole = floor(exponent)
        parts = [self.ring.monomial({key: whole}), self.ring.power(unit, whole % 2)]
        if exponent != whole:
            value = self.ring.times(unit, self.ring.monomial({key: 1}))
            magnitude = self.ring.root(self._magnitude_term(key), 1, value)
            self._magnitudes[magnitude] = key
            self.signs.known[magnitude] = Sign(1, self.signs.is_nonzero(key))
            parts.append(self.ring.monomial({magnitude: exponent - whole}))
        return self.ring.times(*parts)

    def _magnitude_term(self, key: int) -> Term:
        atom, direction = self.ring.atoms[key], as_constant(self.signs.unit(key))
        if direction is None:
            return build.function("abs", atom)
        return atom if direction > 0 else build.negate(atom)

    def log(self, polynomial: Polynomial) -> Polynomial:
        """The log of the magnitude."""
        if not self.ring.is_real(polynomial):
            raise NotReal
        coefficient, powers = factor(self.ring, polynomial)
        if not coefficient:
            raise Undefined("it takes the log of 0")
        ratio = abs(Fraction(coefficient))
        parts = [scaled(self._log_of_atom(key), exponent) for key, exponent in powers.items()]
        for integer, direction in ((ratio.numerator, 1), (ratio.denominator, -1)):
            for prime, count in _primes(integer):
                key = self.ring.root(build.number(prime), 1, constant(prime))
                self.signs.known[key] = POSITIVE
                parts.append(scaled(self._log_of_atom(key), direction * count))
        return plus(*parts)

    def _log_of_atom(self, key: int) -> Polynomial:
        if key in self.exponents:
            return self.exponents[key]
        if key in self.signs.units:
            return {}
        key = self._magnitudes.get(key, key)
        atom = self.ring.atoms[key]
        if atom.op is Op.PRODUCT:
            return self._log_of_product(atom)
        term = build.function("log", self._magnitude_term(key))
        self._logs[term.key] = key
        if term.key not in self.signs.known and self.signs.of_atom(key) in (POSITIVE, NONNEGATIVE):
            excess = self.signs.of(minus(self.ring.monomial({key: 1}), constant(1)))
            return self.signs.mark(self.ring.atom(term), excess)
        return self.ring.atom(term)


def _primes(integer: int) -> list[tuple[int, int]]:
    if integer.bit_length() > FACTORED_INTEGER_BITS:
        parts = fmpz(integer).factor_smooth(bits=15)
    else:
        parts = fmpz(integer).factor()
    return [(int(prime), int(count)) for prime, count in parts]
