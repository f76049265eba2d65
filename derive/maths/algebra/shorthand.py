"""Short constructors for the formulas in rules. They take plain numbers, and drop 0s and 1s."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, ONE, ZERO
from derive.maths.algebra.terms import Op, Term

Operand = Term | int | Fraction

MINUS_INFINITY = build.negate(INFINITY)


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else build.number(operand)


def is_zero(term: Term) -> bool:
    return term.op in (Op.NUMBER, Op.FILLED) and term.data == 0


def is_infinite(end: Term) -> bool:
    return end in (INFINITY, MINUS_INFINITY)


def put(term: Term, variable: Term, value: Operand) -> Term:
    return build.substitute(term, {variable: as_term(value)})


def plus(*operands: Operand) -> Term:
    terms = [as_term(operand) for operand in operands]
    constant = sum(term.data for term in terms if term.op is Op.NUMBER)
    rest = [term for term in terms if term.op is not Op.NUMBER and not is_zero(term)]
    if constant:
        rest.append(build.number(constant))
    return build.add(*rest) if rest else build.filled(0, build.common_shape(terms))


def times(*operands: Operand) -> Term:
    terms = [as_term(operand) for operand in operands]
    numbers = [term for term in terms if term.op is Op.NUMBER and term != ONE]
    if len(numbers) > 1:
        constant = prod(term.data for term in numbers)
        numbers = [] if constant == 1 else [build.number(constant)]
    product = build.multiply(*numbers, *(term for term in terms if term.op is not Op.NUMBER))
    return build.filled(0, product.shape) if any(map(is_zero, terms)) else product


def minus(left: Operand, right: Operand) -> Term:
    return plus(left, times(-1, right))


def over(numerator: Operand, denominator: Operand) -> Term:
    top, bottom = as_term(numerator), as_term(denominator)
    if bottom.number:
        return times(1 / bottom.data, top)
    return top if is_zero(top) else build.divide(top, bottom)


def raised(base: Operand, exponent: Operand) -> Term:
    root, power = as_term(base), as_term(exponent)
    if power == ZERO:
        return build.identity(build.dimensions(root)[0])
    return root if ONE in (root, power) else build.power(root, power)


def apply(name: str, *arguments: Operand) -> Term:
    return build.function(name, *map(as_term, arguments))


def exp(argument: Operand) -> Term:
    return ONE if as_term(argument) == ZERO else apply("exp", argument)


def log(argument: Operand) -> Term:
    return ZERO if as_term(argument) == ONE else apply("log", argument)


def gamma(argument: Operand) -> Term:
    return apply("gamma", argument)


def beta(first: Operand, second: Operand) -> Term:
    return over(times(gamma(first), gamma(second)), gamma(plus(first, second)))


def total(body: Term, index: Term, low: Operand, high: Operand) -> Term:
    return build.bind(Op.SUM, body, index, as_term(low), as_term(high))


def fresh(*terms: Term, like: Term = ONE) -> Term:
    """A variable with the shape of `like` that occurs in none of the terms."""
    return build.symbol(f"#{build.group(*terms).key & 0xFFFFFFFFFFFF:x}", shape=like.shape)
