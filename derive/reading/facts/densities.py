"""What a formula that the page calls a density says: its total, and the moments of its variable."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.shorthand import MINUS_INFINITY
from derive.maths.algebra.terms import Op, Term

_LINE = MINUS_INFINITY, build.INFINITY
_ORDERS = build.ONE, build.TWO


@dataclass(frozen=True)
class Density:
    """It is `formula` from `low` to `high`, and 0 elsewhere."""

    variable: Term
    formula: Term
    low: Term
    high: Term

    @property
    def is_on_the_line(self) -> bool:
        return (self.low, self.high) == _LINE

    def mean_of(self, body: Term) -> Term:
        weighted = build.multiply(body, self.formula)
        return build.bind(Op.INTEGRAL, weighted, self.variable, self.low, self.high)


def _ends(variable: Term, conditions: tuple[Term, ...]) -> tuple[Term, Term] | None:
    low, high = _LINE
    for condition in conditions:
        if condition.data not in ("<", "≤", ">", "≥") or variable not in condition.args:
            return None
        smaller, larger = condition.args[:: 1 if condition.data in "<≤" else -1]
        low, high = (smaller, high) if larger == variable else (low, larger)
    return low, high


def density_in(name: Term, formula: Term, known: Assumptions) -> Density | None:
    """Its range is in its one case, or else in what is assumed of its variable."""
    arguments = name.args[0].args if name.op is Op.PROBABILITY else name.args[1:]
    if name.op not in (Op.CALL, Op.PROBABILITY) or len(arguments) != 1 or formula.shape:
        return None
    variable = arguments[0]
    if variable.op is not Op.SYMBOL or variable.shape or known.holds(variable, Trait.INTEGER):
        return None
    if formula.op is Op.CASES and formula.args[2:] == (build.ZERO,):
        formula, condition = formula.args[:2]
        conditions = condition.args if condition.data == "and" else (condition,)
    else:
        conditions = tuple(each for each in known.inequalities if variable in each.symbols)
        if known.holds(variable, Trait.NONNEGATIVE):
            conditions = (build.relation("≤", build.ZERO, variable), *conditions)
        if known.holds(variable, Trait.PROBABILITY):
            conditions = (build.relation("≤", variable, build.ONE), *conditions)
    ends = _ends(variable, conditions)
    if ends is None or formula.has(Op.CASES, Op.CALL, Op.PROBABILITY, Op.DENSITY):
        return None
    return Density(variable, formula, *ends)


def moments(density: Density, step: Term) -> Iterator[tuple[Term, Term]]:
    """The means and variances of X in the step, for a density in x, each with its value."""
    random = build.symbol(density.variable.data.upper())
    for part in step.walk() if step.has(Op.EXPECTATION, Op.COVARIANCE) else ():
        is_variance = part.op is Op.COVARIANCE and len(part.args) == 2 and len({*part.args}) == 1
        is_mean = part.op is Op.EXPECTATION and len(part.args) == 1
        if (is_mean or is_variance) and not part.data and part.symbols == {random}:
            body = build.substitute(part.args[0], {random: density.variable})
            if not body.has(Op.EXPECTATION, Op.COVARIANCE):
                mean, square = (density.mean_of(build.power(body, n)) for n in _ORDERS)
                spread = build.subtract(square, build.power(mean, build.TWO))
                yield part, mean if is_mean else spread
