"""The sign of a polynomial in one variable, decided exactly."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, fmpq, fmpq_poly

from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op, Term

HIGHEST_DEGREE = 40


def as_polynomial(term: Term) -> fmpq_poly | None:
    """None unless the term is a polynomial with rational coefficients, in at most one symbol."""
    if term.shape or len(term.symbols) > 1:
        return None
    if term.op is Op.SYMBOL:
        return fmpq_poly([0, 1])
    if term.op is Op.NUMBER:
        return fmpq_poly([fmpq(*Fraction(term.data).as_integer_ratio())])
    if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER):
        return None
    parts = [part for part in map(as_polynomial, term.args) if part is not None]
    if len(parts) < len(term.args):
        return None
    result = parts[0]
    if term.op is Op.POWER:
        exponent = term.args[1].number
        fits = exponent in range(HIGHEST_DEGREE // max(result.degree(), 1) + 1)
        return result ** int(exponent or 0) if fits else None
    if term.op is Op.DIVIDE:
        return result / parts[1][0] if parts[1].degree() == 0 else None
    for part in parts[1:]:
        result = result + part if term.op is Op.ADD else result * part
    return result if result.degree() <= HIGHEST_DEGREE else None


def real_roots(polynomial: fmpq_poly) -> list[tuple[arb, int]]:
    """Each in a ball of its own, with its multiplicity."""
    roots = polynomial.complex_roots() if polynomial.degree() > 0 else []
    return [(root.real, count) for root, count in roots if root.imag.is_zero()]


def is_positive(term: Term, strict: bool, normalizer: Normalizer) -> bool:
    """Whether a polynomial is above 0, or not below, on the whole line or the stated half of it."""
    polynomial = as_polynomial(term)
    if polynomial is None or not term.symbols:
        return False
    (variable,) = term.symbols
    side = _side(variable, normalizer.assumptions)
    if side < 0:
        polynomial = polynomial(fmpq_poly([0, -1]))
    if polynomial.degree() < 0 or polynomial.leading_coefficient() < 0:
        return polynomial.degree() < 0 and not strict
    if side:
        if strict and polynomial[0] == 0 and not normalizer.sign(variable):
            return False
        while polynomial[0] == 0:
            polynomial = polynomial.right_shift(1)
    inside = [count for root, count in real_roots(polynomial) if not (side and root < 0)]
    return not inside if strict else all(count % 2 == 0 for count in inside)


def _side(variable: Term, known: Assumptions) -> int:
    return known.holds(variable, Trait.NONNEGATIVE) - known.holds(variable, Trait.NEGATIVE)
