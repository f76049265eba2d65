"""A product as a textbook would write it. SymPy keeps no order, so this puts one back."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

Power = tuple[Term, Fraction]

_LETTERS = (Op.SYMBOL, Op.CONSTANT, Op.PROBABILITY, Op.CALL, Op.NUMBER)
_OPERATORS = (Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.DERIVATIVE)


class _Rank(IntEnum):
    SIGN = auto()
    CONSTANT = auto()
    LETTER = auto()
    BRACKET = auto()
    VARIABLE = auto()
    # From here on, a factor is written after the fraction.
    LONG_BRACKET = auto()
    INNER_PRODUCT = auto()
    FUNCTION = auto()
    OPERATOR = auto()


def is_inner_product(term: Term) -> bool:
    return term.op is Op.MULTIPLY and term.shape is None and all(arg.shape for arg in term.args)


def _rank(base: Term, variable: Term | None) -> _Rank:
    if base == build.PLUS_MINUS:
        return _Rank.SIGN
    if base.op is Op.FUNCTION and base.data == "gamma":
        return _Rank.BRACKET
    if base.op in (Op.FUNCTION, Op.DENSITY):
        return _Rank.FUNCTION
    if not (base.args[0] if base.op is Op.POWER else base).symbols:
        return _Rank.CONSTANT
    if base.op in _LETTERS:
        return _Rank.VARIABLE if base == variable else _Rank.LETTER
    if base.op in _OPERATORS:
        return _Rank.OPERATOR
    if is_inner_product(base) or base.op is Op.NORM:
        return _Rank.INNER_PRODUCT
    return (
        _Rank.LONG_BRACKET
        if variable in base.symbols or (base.op is Op.ADD and base.has(Op.DIVIDE))
        else _Rank.BRACKET
    )


def raised(base: Term, exponent: Fraction | int) -> Term:
    return base if exponent == 1 else build.power(base, build.number(exponent))


def base_of(term: Term) -> Term:
    """σ, of σ² or of itself."""
    return term.args[0] if term.op is Op.POWER and term.args[1].number else term


def written(
    coefficient: Fraction, powers: Sequence[Power], word: Sequence[Term], variable: Term | None
) -> Term:
    """Letters go over the fraction bar. Long brackets, functions and matrices go after it, but
    only matrices do if the denominator is long too.
    """
    ranks = {base: _rank(base, variable) for base, _ in powers}
    ordered = sorted(powers, key=lambda power: ranks[power[0]])
    above, below = (
        [build.number(part)] if part != 1 else [] for part in abs(coefficient).as_integer_ratio()
    )
    below += [raised(base, -exponent) for base, exponent in ordered if exponent < 0]
    wide = any(
        exponent < 0 and (base.has(Op.FUNCTION, Op.DENSITY, *_OPERATORS) or is_inner_product(base))
        for base, exponent in powers
    )
    signs, after, last = [build.MINUS_ONE] * (coefficient < 0), [], []
    for base, exponent in ordered:
        if exponent < 0:
            continue
        if ranks[base] is _Rank.SIGN:
            signs.append(raised(base, exponent))
        elif wide or ranks[base] <= _Rank.VARIABLE:
            above.append(raised(base, exponent))
        elif ranks[base] is _Rank.OPERATOR:
            last.append(raised(base, exponent))
        else:
            after.append(raised(base, exponent))
    if below:
        above = [build.divide(build.multiply(*above), build.multiply(*below))]
    if len(word) == 1 and word[0].op in _OPERATORS:
        after, last = after + last, []
    factors = [*signs, *above, *after, *word, *last]
    if len(factors) == 2 and factors[0] == build.MINUS_ONE:
        return build.negate(factors[1])
    return build.multiply(*factors)
