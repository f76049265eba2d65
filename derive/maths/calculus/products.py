"""Terms in normal form, taken apart by how they depend on one variable."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, ZERO
from derive.maths.algebra.shorthand import is_zero, log, plus, raised, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck

HIGHEST_DEGREE = 40


def factors_of(term: Term) -> tuple[Term, ...]:
    return term.args if term.op is Op.MULTIPLY else (term,)


def addends(term: Term, variable: Term) -> list[Term]:
    """The products whose sum is `term`, which is in normal form."""
    if term.op is Op.ADD:
        return [part for arg in term.args for part in addends(arg, variable)]
    if term.op is not Op.MULTIPLY:
        return [] if is_zero(term) else [term]
    choices = [addends(arg, variable) if variable in arg.symbols else [arg] for arg in term.args]
    return [build.multiply(*choice) for choice in product(*choices)]


@dataclass(frozen=True)
class Product:
    """`constant · exp(exponent) · ∏ base^power`, where every base holds the variable."""

    constant: Term
    exponent: Term
    powers: dict[Term, Term]

    def count(self, base: Term) -> int:
        """The power of a base, which must be a small whole number."""
        return natural(self.powers.get(base, ZERO))

    def only(self, *bases: Term) -> None:
        if not self.powers.keys() <= set(bases):
            raise Stuck


def natural(term: Term) -> int:
    if term.number not in range(HIGHEST_DEGREE + 1):
        raise Stuck
    return int(term.data)


def take_apart(term: Term, variable: Term, context: Context) -> Product:
    """A base whose sign is known comes out positive."""
    constants, exponents = [], []
    powers: dict[Term, Term] = {}
    for factor in factors_of(term):
        if variable not in factor.symbols:
            constants.append(factor)
            continue
        if factor.shape:
            raise Stuck
        base, power = factor, ONE
        while base.op is Op.POWER and not is_sign(base.args[0]):
            base, power = base.args[0], times(base.args[1], power)
        if base.op is Op.FUNCTION and base.data == "exp":
            exponents.append(times(power, base.args[0]))
        elif variable in power.symbols:
            exponents.append(times(power, log(base)))
        else:
            if base.op is Op.ADD and power.number is not None and context.leaning(base) == -1:
                constants.append(raised(-1, power))
                base = times(-1, base)
            base = context.simplify(base) if base.op is Op.MULTIPLY else base
            if base.data == "log" and base.args[0].op is Op.MULTIPLY:
                base = log(context.simplify(base.args[0]))
            powers[base] = plus(powers.get(base, ZERO), power)
    simplified = {base: context.simplify(power) for base, power in powers.items()}
    return Product(
        times(*constants),
        plus(*exponents),
        {base: power for base, power in simplified.items() if power != ZERO},
    )


def is_sign(term: Term) -> bool:
    return term.number == -1 or (term.op is Op.FUNCTION and term.data == "sign")


def by_power(term: Term, variable: Term, context: Context) -> dict[Term, Term]:
    """The coefficient of each power of the variable."""
    found: dict[Term, Term] = {}
    for part in addends(context.simplify(term), variable):
        pieces = take_apart(part, variable, context)
        pieces.only(variable)
        if pieces.exponent != ZERO:
            raise Stuck
        power = pieces.powers.get(variable, ZERO)
        found[power] = plus(found.get(power, ZERO), pieces.constant)
    return found


def coefficients(term: Term, variable: Term, context: Context, degree: int = 0) -> list[Term]:
    """Of a polynomial, lowest first. With a `degree`, it must be at most that, and is padded."""
    found = {natural(power): value for power, value in by_power(term, variable, context).items()}
    highest = max(found, default=0)
    if degree and highest > degree:
        raise Stuck
    return [found.get(power, ZERO) for power in range((degree or highest) + 1)]


def line(term: Term, variable: Term, context: Context) -> tuple[Term, Term]:
    """The intercept and the slope, which is not 0."""
    intercept, slope = coefficients(term, variable, context, degree=1)
    if slope == ZERO:
        raise Stuck
    return intercept, slope
