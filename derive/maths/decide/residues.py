"""How far apart the exceptions to a claim about remainders, floors and divisors can lie.

`gcd(n² + 200, (n + 1)² + 200)` is 801 for one n in 801, which no draw is likely to meet.
"""

from __future__ import annotations

import math
from functools import reduce
from operator import mul

from flint import fmpq, fmpq_poly

from derive.maths.algebra.build import ZERO
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import GCD, LCM, MOD

HIGHEST_DEGREE = 64


def steps_in(goal: Term) -> list[Term]:
    """Its parts that jump with an unknown.

    A congruence has none: a polynomial that meets one at a few integers in a row does so at all.
    """
    is_congruence = goal.data == "=" and goal.args[0].args[:1] == (MOD,) and goal.args[1] == ZERO
    parts = (goal.args[0].args[1] if is_congruence else goal).walk()
    return [
        part
        for part in parts
        if part.symbols - {MOD, GCD, LCM}
        if (part.op is Op.CALL and part.args[0] in (MOD, GCD, LCM))
        or (part.op is Op.FUNCTION and part.data in ("floor", "ceiling"))
    ]


def period(steps: list[Term], variable: Term) -> int:
    """After how many integers their jumps repeat, as far as that can be told."""
    return math.lcm(*(_period(step, variable) for step in steps if variable in step.symbols))


def _period(step: Term, variable: Term) -> int:
    parts = [_polynomial(each, variable) for each in step.args[step.op is Op.CALL :]]
    known = [each for each in parts if each is not None]
    scale = math.lcm(*(int(each.denom()) for each in known))
    if step.op is Op.CALL and step.args[0] == MOD:
        modulus = step.args[-1].number
        return scale * (abs(modulus.numerator) if modulus else 1)
    if len(known) != 2 or 0 in known:
        return scale
    # What two polynomials share at an integer, beyond their common factor, divides this number.
    one, other = (each // known[0].gcd(known[1]) for each in known)
    _, *weights = one.xgcd(other)
    return scale * math.lcm(*(int(each.denom()) for each in weights))


def _polynomial(term: Term, variable: Term) -> fmpq_poly | None:
    """In one variable, with 1 for each of the others."""
    if term.op is Op.NUMBER:
        return fmpq_poly([fmpq(term.data.numerator, term.data.denominator)])
    if term.op is Op.SYMBOL:
        return fmpq_poly([0, 1] if term == variable else [1])
    parts = [found for each in term.args if (found := _polynomial(each, variable)) is not None]
    if len(parts) < len(term.args):
        return None
    if term.op is Op.ADD:
        return sum(parts[1:], parts[0])
    if term.op is Op.MULTIPLY:
        return reduce(mul, parts)
    if term.op is Op.DIVIDE and parts[1].degree() == 0:
        return parts[0] / parts[1][0]
    power = term.args[1].number if term.op is Op.POWER else None
    if power is None or power.denominator != 1 or power < 0:
        return None
    is_small = power * max(parts[0].degree(), 1) <= HIGHEST_DEGREE
    return parts[0] ** int(power) if is_small else None
