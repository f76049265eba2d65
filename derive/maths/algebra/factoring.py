"""A polynomial of the ring as a number times powers of irreducible atoms."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from math import lcm

from flint import fmpq, fmpq_mpoly_ctx

from derive.maths.algebra.ring import Polynomial, Rational, Ring, number_power, scaled, tidy

Factors = tuple[Rational, dict[int, Rational]]
_Terms = tuple[tuple[tuple[int, ...], Rational], ...]

# Past these sizes a polynomial is kept whole: factoring is not charged to the budget by the step.
MOST_TERMS = 400
HIGHEST_DEGREE = 48


def factor(ring: Ring, polynomial: Polynomial) -> Factors:
    if len(polynomial) == 1:
        ((monomial, coefficient),) = polynomial.items()
        return coefficient, {key: tidy(exponent) for key, exponent in monomial if exponent}
    key = tuple(polynomial.items())
    if key not in ring.factored:
        ring.factored[key] = _factor_sum(ring, polynomial)
    coefficient, powers = ring.factored[key]
    return coefficient, dict(powers)


def _factor_sum(ring: Ring, polynomial: Polynomial) -> Factors:
    polynomial, divisors = ring.numerator(polynomial)
    if not polynomial:
        return 0, {}
    powers: dict[int, Rational] = defaultdict(int, divisors)
    common, rest = _without_common_monomial(polynomial)
    for key, exponent in common.items():
        powers[key] += exponent
    coefficient, parts = _irreducibles(ring, rest)
    for part, multiplicity in parts:
        powers[ring.wrap(part)] += multiplicity
    return coefficient, {key: tidy(exponent) for key, exponent in powers.items() if exponent}


def reciprocal(ring: Ring, polynomial: Polynomial) -> Polynomial:
    coefficient, powers = factor(ring, polynomial)
    return ring.monomial({key: -e for key, e in powers.items()}, 1 / Fraction(coefficient))


def cancelled(ring: Ring, polynomial: Polynomial) -> Polynomial:
    """Over one divisor, in lowest terms."""
    if not any(e < 0 and key in ring.roots for monomial in polynomial for key, e in monomial):
        return polynomial
    coefficient, powers = factor(ring, polynomial)
    return ring.monomial(powers, coefficient) if coefficient else {}


def _without_common_monomial(polynomial: Polynomial) -> tuple[dict[int, Rational], Polynomial]:
    rows = [dict(monomial) for monomial in polynomial]
    keys = sorted({key for row in rows for key in row})
    common = {key: min(row.get(key, 0) for row in rows) for key in keys}
    rest = {
        tuple((key, tidy(e)) for key in keys if (e := row.get(key, 0) - common[key])): coefficient
        for row, coefficient in zip(rows, polynomial.values(), strict=True)
    }
    return common, rest


def _irreducibles(
    ring: Ring, polynomial: Polynomial
) -> tuple[Rational, list[tuple[Polynomial, int]]]:
    if len(polynomial) == 1:
        return polynomial[()], []
    scales: dict[int, int] = {}
    for monomial in polynomial:
        for key, exponent in monomial:
            scales[key] = lcm(scales.get(key, 1), exponent.denominator)
    keys = sorted(scales)
    entries = {}
    for monomial, value in polynomial.items():
        row = dict(monomial)
        exponents = tuple(int(row.get(key, 0) * scales[key]) for key in keys)
        entries[exponents] = value
    ring.budget.spend(len(entries) * len(keys))
    if len(entries) > MOST_TERMS or max(map(max, entries)) > HIGHEST_DEGREE:
        leading = polynomial[max(polynomial)]
        return leading, [(scaled(polynomial, number_power(leading, -1)), 1)]
    content, parts = _factored(tuple(entries.items()))
    return content, [
        (
            {
                tuple(
                    (key, e if scales[key] == 1 else tidy(Fraction(e, scales[key])))
                    for key, e in zip(keys, exponents, strict=True)
                    if e
                ): value
                for exponents, value in part
            },
            multiplicity,
        )
        for part, multiplicity in parts
    ]


@lru_cache(maxsize=2048)
def _factored(terms: _Terms) -> tuple[Rational, list[tuple[_Terms, int]]]:
    """The same few polynomials come up all down a page."""
    entries = {exponents: fmpq(value.numerator, value.denominator) for exponents, value in terms}
    content, parts = fmpq_mpoly_ctx.get(("x", len(terms[0][0]))).from_dict(entries).factor()
    return _rational(content), [
        (tuple((tuple(map(int, e)), _rational(value)) for e, value in part.terms()), int(times))
        for part, times in parts
    ]


def _rational(value: fmpq) -> Rational:
    return tidy(Fraction(int(value.p), int(value.q)))
