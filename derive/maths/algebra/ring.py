"""Polynomials over atoms, with rational exponents.

An atom is a term that is not taken apart further, known here by its key. A sum in a divisor or
under a root is an atom too, and turns back into its polynomial when its exponent reaches 1.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from math import floor

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.terms import Op, Term

Rational = int | Fraction
Monomial = tuple[tuple[int, Rational], ...]
Polynomial = dict[Monomial, Rational]

LONGEST_NUMBER_BITS = 40_000
_ONE: Polynomial = {(): 1}


class Undefined(ArithmeticError):
    """A term has no value anywhere that the assumptions allow."""


class NotReal(Exception):
    """A rule that needs real numbers met a complex one, so the term is kept whole."""


def tidy(value: Rational) -> Rational:
    """Whole numbers as `int`, which hashes and adds much faster."""
    return value.numerator if value.denominator == 1 else value


def constant(value: Rational) -> Polynomial:
    return {(): tidy(value)} if value else {}


def as_constant(polynomial: Polynomial) -> Rational | None:
    if not polynomial:
        return 0
    return polynomial.get(()) if len(polynomial) == 1 else None


def plus(*polynomials: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for polynomial in polynomials:
        for monomial, coefficient in polynomial.items():
            total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def scaled(polynomial: Polynomial, factor: Rational) -> Polynomial:
    return {m: tidy(c * factor) for m, c in polynomial.items()} if factor else {}


def minus(left: Polynomial, right: Polynomial) -> Polynomial:
    return plus(left, scaled(right, -1))


def number_power(base: Rational, exponent: int) -> Rational:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
    if bits * abs(exponent) > LONGEST_NUMBER_BITS:
        raise OverBudget(f"it makes a number of more than {LONGEST_NUMBER_BITS:,} bits")
    return (
        base**exponent if type(base) is int and exponent >= 0 else tidy(Fraction(base) ** exponent)
    )


class Ring:
    def __init__(self, budget: Budget, may_be_complex: Callable[[Term], bool]) -> None:
        self._may_be_complex = may_be_complex
        self.complex: set[int] = set()
        self.budget = budget
        self.atoms: dict[int, Term] = {}
        # atom -> (n, p), where the atom to the power n is the polynomial p
        self.roots: dict[int, tuple[int, Polynomial]] = {}
        self.idempotents: set[int] = set()
        self.factored: dict[Hashable, tuple[Rational, dict[int, Rational]]] = {}

    def register(self, term: Term) -> int:
        self.atoms[term.key] = term
        if self._may_be_complex(term):
            self.complex.add(term.key)
        return term.key

    def is_real(self, polynomial: Polynomial) -> bool:
        keys = (key for monomial in polynomial for key, _ in monomial)
        return not self.complex or self.complex.isdisjoint(keys)

    def atom(self, term: Term) -> Polynomial:
        return {((self.register(term), 1),): 1}

    def root(self, term: Term, degree: int, polynomial: Polynomial) -> int:
        """The key of an atom whose power `degree` is `polynomial`."""
        self.roots[term.key] = (degree, polynomial)
        return self.register(term)

    def wrap(self, polynomial: Polynomial) -> int:
        return self.root(self.term(polynomial), 1, polynomial)

    def monomial(self, powers: Mapping[int, Rational], coefficient: Rational = 1) -> Polynomial:
        kept, expanded = [], []
        for key, exponent in powers.items():
            if key in self.roots:
                degree, polynomial = self.roots[key]
                whole, value = exponent // degree, as_constant(polynomial)
                if value is not None:
                    coefficient *= number_power(value, whole)
                    exponent -= whole * degree
                elif whole > 0:
                    expanded.append(self.power(polynomial, whole))
                    exponent -= whole * degree
            elif key in self.idempotents and exponent > 0:
                exponent = 1
            if exponent:
                kept.append((key, tidy(exponent)))
        kept.sort()
        product = {tuple(kept): tidy(coefficient)}
        return self.times(product, *expanded) if expanded else product

    def times(self, product: Polynomial, *factors: Polynomial) -> Polynomial:
        for factor in factors:
            self.budget.spend(len(product) * len(factor))
            if factor == _ONE or product == _ONE:
                product = dict(product if factor == _ONE else factor)
                continue
            total: Polynomial = {}
            for first, a in product.items():
                for second, b in factor.items():
                    for monomial, c in self._pair(first, second, a * b).items():
                        total[monomial] = total[monomial] + c if monomial in total else c
            product = {monomial: c for monomial, c in total.items() if c}
        return product

    def _pair(self, first: Monomial, second: Monomial, coefficient: Rational) -> Polynomial:
        if not first or not second:
            return {first or second: coefficient}
        powers = dict(first)
        for key, exponent in second:
            powers[key] = powers[key] + exponent if key in powers else exponent
        if len(powers) == len(first) + len(second):
            return {tuple(sorted(powers.items())): coefficient}
        return self.monomial(powers, coefficient)

    def power(self, polynomial: Polynomial, exponent: int) -> Polynomial:
        """To a whole power, which may be negative only for a single monomial."""
        if len(polynomial) == 1:
            ((monomial, coefficient),) = polynomial.items()
            powers = {key: power * exponent for key, power in monomial}
            return self.monomial(powers, number_power(coefficient, exponent))
        product = constant(1)
        for _ in range(exponent):
            self.budget.spend()
            product = self.times(product, polynomial)
        return product

    def numerator(self, polynomial: Polynomial) -> tuple[Polynomial, dict[int, Rational]]:
        """Clear the sums from the divisors. Also gives the powers that undo this."""
        powers: dict[int, Rational] = {}
        while True:
            lowest: dict[int, int] = {}
            for monomial in polynomial:
                for key, exponent in monomial:
                    if exponent < 0 and key in self.roots:
                        lowest[key] = min(lowest.get(key, 0), floor(exponent))
            if not lowest:
                return polynomial, powers
            parts = []
            for monomial, coefficient in polynomial.items():
                raised = dict(monomial)
                for key, whole in lowest.items():
                    raised[key] = raised.get(key, 0) - whole
                parts.append(self.monomial(raised, coefficient))
            polynomial = plus(*parts)
            for key, whole in lowest.items():
                powers[key] = powers.get(key, 0) + whole

    def factor_terms(self, powers: Iterable[tuple[int, Rational]]) -> list[Term]:
        atoms = [(self.atoms[key], exponent) for key, exponent in powers]
        return [a if e == 1 else _raised(a, build.number(e)) for a, e in atoms]

    def term(self, polynomial: Polynomial) -> Term:
        self.budget.spend(len(polynomial))
        return build.add(
            *(
                build.multiply(*([] if c == 1 else [build.number(c)]), *self.factor_terms(monomial))
                for monomial, c in sorted(polynomial.items())
            )
        )


def _raised(atom: Term, exponent: Term) -> Term:
    if atom.op is Op.FUNCTION and atom.data == "exp":
        return build.function("exp", build.multiply(exponent, atom.args[0]))
    return build.power(atom, exponent)
