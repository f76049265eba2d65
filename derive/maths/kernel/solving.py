"""The rules that follow from one equation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.rewriting import Rule, occurs
from derive.maths.kernel.theorem import Hypothesis

WORK_TO_SOLVE = 5_000
NAMES = frozenset({Op.SYMBOL, Op.CALL, Op.PROBABILITY, Op.ENTRY, Op.DENSITY})

# Given a pattern and its result, the symbols for all values of which the equation is meant.
Generality = Callable[[Term, Term], frozenset[Term]]


def _rule(equation: Equation, pattern: Term, result: Term, general: Generality) -> Rule:
    rule = Rule(pattern, result, general(pattern, result))
    rule.hypothesis = Hypothesis(*equation, rule.variables)
    return rule


def as_written(equation: Equation, known: Assumptions, general: Generality) -> tuple[Rule, ...]:
    """From left to right. `ln p = a` is a rule for p, and `σ² = a` one for a positive σ."""
    left, right = equation
    if left.shape != right.shape and right != build.ZERO:
        right = build.transpose(right)
    if (left.shape != right.shape and right != build.ZERO) or not (
        left.symbols or left.has(Op.INTEGRAL, Op.SUM)
    ):
        return ()
    equation = left, right
    if left.op is Op.FUNCTION and left.data == "log":
        if left.args[0].op in (Op.PROBABILITY, Op.CALL):
            left, right = left.args[0], build.function("exp", right)
    elif left.op is Op.POWER and left.args[0].op in NAMES and _has_one_root(left, known):
        left, right = left.args[0], build.power(right, build.number(1 / left.args[1].data))
    return () if occurs(left, right) else (_rule(equation, left, right, general),)


def _has_one_root(power: Term, known: Assumptions) -> bool:
    base, exponent = power.args[0], power.args[1].number
    trait = Trait.POSITIVE_DEFINITE if base.shape else Trait.NONNEGATIVE
    return exponent == -1 or (exponent == 2 and known.holds(base, trait))


def solved(equation: Equation, known: Assumptions, general: Generality) -> tuple[Rule, ...]:
    """The equation solved for each part that occurs in it linearly, in normal form."""
    rules = []
    try:
        normalizer = Normalizer(known, Budget(WORK_TO_SOLVE))
        whole = normalizer.simplify(build.subtract(*equation))
        for part, value, divisor in _solutions(whole, normalizer):
            rules.append(_rule(equation, part, value, general))
            rules[-1].nonzero = (divisor,) if divisor.symbols else ()
    except (OverBudget, Undefined, build.ShapeError):
        return ()
    return tuple(rules)


def _solutions(whole: Term, normalizer: Normalizer) -> Iterator[tuple[Term, Term, Term]]:
    """Each part, its value, and what was divided by to get it."""
    summands = whole.args if whole.op is Op.ADD else (whole,)
    if whole.shape is not None:
        for summand in summands:
            factors = summand.args if summand.op is Op.MULTIPLY else (summand,)
            scalar = build.multiply(*(factor for factor in factors if factor.shape is None))
            word = build.multiply(*(factor for factor in factors if factor.shape))
            rest = normalizer.simplify(build.subtract(word, build.divide(whole, scalar)))
            if word.symbols and not occurs(word, rest):
                yield word, rest, scalar
        return
    parts = {part: None for summand in summands for part in normalizer.factors(summand)[1]}
    for part in parts:
        if not part.symbols or part.op in (Op.ADD, Op.POWER):
            continue
        exponents = [normalizer.factors(summand)[1].get(part, Fraction(0)) for summand in summands]
        if not set(exponents) <= {0, 1}:
            continue
        holding = [s for s, exponent in zip(summands, exponents, strict=True) if exponent]
        others = [s for s, exponent in zip(summands, exponents, strict=True) if not exponent]
        slope = normalizer.simplify(build.divide(build.add(*holding), part))
        # A product that is 0 does not say which of its factors is.
        if others or not slope.symbols:
            value = normalizer.simplify(build.divide(build.negate(build.add(*others)), slope))
            if not occurs(part, value):
                yield part, value, slope
