"""A product as powers of its bases, with densities written out and each ∏ taken apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import sympy

from derive.deriving.derivation.expanding import is_function, summed
from derive.deriving.derivation.factoring import in_reading_order, positive_first, simplify
from derive.deriving.derivation.layout import is_inner_product
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, is_negative
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import density_formula

Powers = dict[Term, list[Expr]]  # the terms of each base's exponent; an exponential has the base e


def powers_of(space: Workspace, term: Term) -> Powers:
    if term.op is Op.DENSITY and (formula := density_formula(*term.args)):
        return powers_of(space, formula)
    if is_function(term, "exp"):
        return {build.E: space.summands(simplify(term.args[0], space.setting))}
    if term.op is Op.MULTIPLY and not any(arg.shape for arg in term.args):
        return _merged(powers_of(space, factor) for factor in term.args)
    if term.op is Op.DIVIDE and term.shape is None:
        above, below = (powers_of(space, part) for part in term.args)
        return _merged([above, _raised(below, [sympy.S.NegativeOne])])
    if term.op is Op.POWER and term.shape is None:
        base, exponent = term.args
        whole = exponent.number is not None and exponent.number.denominator == 1
        parts = powers_of(space, base)
        splits = whole or (
            base.has(Op.DENSITY, Op.FUNCTION, Op.PRODUCT) and not is_inner_product(base)
        )
        return _raised(parts if splits else _whole(space, base), space.summands(exponent))
    if term.op is Op.PRODUCT and term.shape is None:
        return _merged(
            _across(space, term, *item) for item in powers_of(space, term.args[0]).items()
        )
    return _whole(space, term)


def _whole(space: Workspace, base: Term) -> Powers:
    if base.op is Op.ADD:
        base = space.sum(positive_first(space, space.summands(base)))
    return {} if base == build.ONE else {base: [sympy.S.One]}


def _merged(parts: Iterable[Powers]) -> Powers:
    result: Powers = {}
    for base, exponent in (item for part in parts for item in part.items()):
        result[base] = gathered([*result.get(base, ()), *exponent])
    return result


def _raised(powers: Powers, by: list[Expr]) -> Powers:
    return {base: gathered(a * b for a in own for b in by) for base, own in powers.items()}


def _across(space: Workspace, product: Term, base: Term, exponent: list[Expr]) -> Powers:
    index, *limits = product.args[1:]
    if index not in base.symbols:
        like = build.bind(Op.SUM, build.ONE, index, *limits)
        return {base: [summed(space, each, like) for each in exponent]}
    sign = -1 if all(map(is_negative, exponent)) else 1
    body = product_of(space, {base: [sign * each for each in exponent]})
    return {build.bind(Op.PRODUCT, body, index, *limits): [sympy.Integer(sign)]}


def product_of(space: Workspace, powers: Powers) -> Term:
    result = sympy.S.One
    for base, exponent in powers.items():
        total = sympy.Add(*exponent)
        if base == build.E and total != 0:
            result *= space.letter(build.function("exp", space.sum(exponent)))
        elif total.is_Rational:
            result *= space.product(build.power(base, space.term(total))) if total else 1
        else:
            sign = -1 if all(map(is_negative, exponent)) else 1
            terms = in_reading_order(space, [sign * each for each in exponent])
            result *= space.letter(build.power(base, space.sum(terms))) ** sign
    return space.term(result)


def combine_powers(term: Term, setting: Premises) -> Term:
    if term.shape or term.op not in (Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.PRODUCT, Op.DENSITY):
        return term
    space = Workspace(setting)
    return product_of(space, powers_of(space, term))


def varying_factors(term: Term, varies: Callable[[Term], bool], setting: Premises) -> Term:
    """The factors that change with a variable, in their order."""
    if not varies(term):
        return build.ONE
    if term.op is Op.DIVIDE or (term.op is Op.MULTIPLY and not any(x.shape for x in term.args)):
        kept = [varying_factors(part, varies, setting) for part in term.args]
        if term.op is Op.DIVIDE and kept[1] != build.ONE:
            return build.divide(*kept)
        return build.multiply(*(part for part in kept if part != build.ONE))
    if term.shape or not term.has(Op.DENSITY, Op.PRODUCT, Op.FUNCTION):
        return term
    space = Workspace(setting)
    powers = {
        base: own if varies(base) else [each for each in own if varies(space.term(each))]
        for base, own in powers_of(space, term).items()
    }
    return product_of(space, powers)
