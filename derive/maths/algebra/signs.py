"""What is known of the sign of a polynomial."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from derive.maths.algebra import build
from derive.maths.algebra.factoring import factor
from derive.maths.algebra.ring import (
    Monomial,
    Polynomial,
    Ring,
    Undefined,
    as_constant,
    constant,
    minus,
    scaled,
)
from derive.maths.algebra.terms import Op, Term

BOUNDS_COMBINED = 2


class Sign(NamedTuple):
    """`direction` is 1 or -1. A sign that is not strict allows 0."""

    direction: int
    strict: bool = True


POSITIVE, NEGATIVE, NONNEGATIVE = Sign(1), Sign(-1), Sign(1, strict=False)


class Signs:
    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.known: dict[int, Sign] = {}
        self.units: set[int] = set()  # atoms that are 1 or -1
        self._bounds: list[tuple[Polynomial, bool]] = []
        self._tied: dict[int, Polynomial] = {}  # a unit -> its value in other units

    def mark(self, polynomial: Polynomial, sign: Sign | None) -> Polynomial:
        """Record the sign of a polynomial that is a single atom, and return it."""
        if sign is not None:
            (((key, _),),) = polynomial
            self.known.setdefault(key, sign)
        return polynomial

    def bound(self, polynomial: Polynomial, strict: bool) -> None:
        """Record that the polynomial is positive, or at least not negative."""
        if (polynomial, strict) not in self._bounds:
            self._bounds.append((polynomial, strict))

    def assume_positive(self, polynomial: Polynomial, strict: bool) -> bool:
        """Like `bound`, but also deduces the sign of a factor. Says whether this was news."""
        if not self.ring.is_real(polynomial):
            return False
        coefficient, powers = factor(self.ring, polynomial)
        if not coefficient:
            if strict:
                raise Undefined("0 is not positive")
            return False
        ((units, direction),) = self.of_factors(coefficient, powers).items()
        if not units:
            if direction < 0:
                raise Undefined("a quantity that must be positive is negative")
            return False
        *others, (last, _) = units
        unit = self.ring.atoms[last]
        if others or unit.op is not Op.FUNCTION:
            self._tied[last] = {tuple(others): direction}
        else:
            self.known[unit.args[0].key] = Sign(int(direction), strict)
            self._tied[last] = constant(direction)
        self.bound(polynomial, strict)
        return True

    def has_a_vanishing_weight(self, polynomial: Polynomial) -> bool:
        """Whether a factor of known sign may be 0, so that the product says nothing of the rest."""
        powers = factor(self.ring, polynomial)[1] if self.ring.is_real(polynomial) else {}
        return len(powers) > 1 and any(
            power > 0 and not self.is_nonzero(key) and (power % 2 != 1 or self.of_atom(key))
            for key, power in powers.items()
        )

    def of_factors(
        self, coefficient: int | Fraction, powers: dict[int, int | Fraction]
    ) -> Polynomial:
        """The sign as a monomial: 1 or -1, times `sign(f)` for each factor that is left open."""
        odd = [key for key, e in powers.items() if e.denominator == 1 and e % 2]
        return self.ring.times(constant(1 if coefficient > 0 else -1), *map(self.unit, odd))

    def unit(self, key: int) -> Polynomial:
        """The sign of an atom as a monomial."""
        if key in self._tied:
            ((units, direction),) = self._tied[key].items()
            return self.of_factors(direction, dict(units))
        if key in self.units:
            return {((key, 1),): 1}
        if (sign := self.of_atom(key)) is not None:
            return constant(sign.direction)
        return self.new_unit(build.function("sign", self.ring.atoms[key]))

    def new_unit(self, term: Term) -> Polynomial:
        self.units.add(self.ring.root(term, 2, constant(1)))
        return self.unit(term.key)

    def of_atom(self, key: int) -> Sign | None:
        if key not in self.known and key in self.ring.roots:
            degree, polynomial = self.ring.roots[key]
            if degree == 1 and (sign := self._of_sum(polynomial, BOUNDS_COMBINED)):
                self.known[key] = sign
        return self.known.get(key)

    def of(self, polynomial: Polynomial) -> Sign | None:
        if not self.ring.is_real(polynomial):
            return None
        if sign := self._of_sum(polynomial, 0):
            return sign
        coefficient, powers = factor(self.ring, polynomial)
        if not coefficient:
            return NONNEGATIVE
        if direction := as_constant(self.of_factors(coefficient, powers)):
            nonzero = all(e < 0 or self.is_nonzero(key) for key, e in powers.items())
            return Sign(int(direction), nonzero)
        return self._of_sum(polynomial, BOUNDS_COMBINED)

    def is_nonzero(self, key: int) -> bool:
        sign = self.of_atom(key)
        return key in self.units or (sign is not None and sign.strict)

    def _of_monomial(self, monomial: Monomial, coefficient: int | Fraction) -> Sign | None:
        direction, strict = 1 if coefficient > 0 else -1, True
        for key, exponent in monomial:
            sign = self.known.get(key)
            if exponent.denominator == 1 and exponent % 2:
                if sign is None:
                    return None
                direction *= sign.direction
            strict = strict and (exponent < 0 or (sign is not None and sign.strict))
        return Sign(direction, strict)

    def _of_sum(self, polynomial: Polynomial, depth: int) -> Sign | None:
        """Either all terms agree, or they do once multiples of known bounds are taken off."""
        self.ring.budget.spend(len(polynomial))
        signs = {monomial: self._of_monomial(monomial, c) for monomial, c in polynomial.items()}
        directions = {sign and sign.direction for sign in signs.values()}
        if len(directions) == 1 and (direction := directions.pop()):
            return Sign(direction, any(sign and sign.strict for sign in signs.values()))
        for bound, strict in self._bounds if depth else ():
            shared = [monomial for monomial in bound if monomial and monomial in polynomial]
            for multiple in {Fraction(polynomial[m]) / bound[m] for m in shared}:
                direction = 1 if multiple > 0 else -1
                rest = minus(polynomial, scaled(bound, multiple))
                sign = self._of_sum(rest, depth - 1) if rest else Sign(direction, strict=False)
                if sign and sign.direction == direction:
                    return Sign(direction, strict or sign.strict)
        return None
