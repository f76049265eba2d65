"""Densities under sums and integrals: their supports, and marginals."""

from __future__ import annotations

import re

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import INFINITY, ONE, ZERO
from derive.maths.algebra.shorthand import MINUS_INFINITY, is_infinite, minus, plus, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.distributions import family_of
from derive.maths.calculus.products import addends, factors_of

_FONT = re.compile(r"\\math[a-z]+\{(.*)\}")
_WHOLE_SPACE = re.compile(r"\\Omega|\\mathcal\{[XYZ]\}|\\mathbb\{R\}(\^\{?\w\}?)?")


def density_value(term: Term, context: Context) -> Term:
    """The formula, on condition that the point is in the support."""
    point, law = term.args
    family = family_of(point, law)
    if family is None:
        raise Stuck
    low, high = family.support(*law.args)
    pairs = [] if point.shape else [(low, point), (point, high)]
    gaps = [minus(b, a) for a, b in pairs if not context.at_most(a, b)]
    if any(context.sign(gap) == -1 for gap in gaps):
        return ZERO
    subscripts = {index for symbol in point.symbols for index in symbol.args}
    sweeps = (point.symbols - subscripts) & context.ranging
    if sweeps and (gaps or family.vector):
        raise Stuck
    for gap in gaps:
        context.require(gap, "≥")
    return family.density(point, *law.args)


def covers_everything(term: Term, context: Context) -> bool:
    """Whether a sum or integral runs over all values of its variable.

    A named set does if it has the variable's letter or is a usual name for a whole space. Others
    may be mere regions.
    """
    _, variable, *limits = term.args
    if len(limits) == 1:
        named = limits[0]
        if named.op is not Op.SYMBOL or named.args:
            return False
        letters = {_FONT.sub(r"\1", str(symbol.data)).lower() for symbol in (named, variable)}
        return len(letters) == 1 or bool(_WHOLE_SPACE.fullmatch(named.data))
    known = context.assumptions
    low = ZERO if known.holds(variable, Trait.NONNEGATIVE) else MINUS_INFINITY
    bounded = any(known.holds(variable, trait) for trait in (Trait.PROBABILITY, Trait.BINARY))
    return not limits or (
        limits[0] in (low, MINUS_INFINITY) and limits[1] in (INFINITY, *[ONE] * bounded)
    )


def natural_range(term: Term, context: Context) -> tuple[Term, Term]:
    """For an integral over everything: the line, or the part where its integrand has values."""
    body, variable, *limits = term.args
    if not covers_everything(term, context) or any("^" in named.data for named in limits):
        raise Stuck
    inside = context.within(variable)
    inside.normalizer.assume_defined(body)
    low = ZERO if inside.leaning(variable) == 1 else MINUS_INFINITY
    return low, ONE if inside.leaning(minus(1, variable)) == 1 else INFINITY


def weighting_density(term: Term) -> tuple[Term, Term] | None:
    """The law of a density of the variable that is a factor of the body, and the other factors."""
    body, variable = term.args[:2]
    factors = factors_of(body)
    for position, factor in enumerate(factors):
        if factor.op is Op.DENSITY and factor.args[0] == variable:
            law = factor.args[1]
            family = family_of(variable, law)
            if family and variable not in law.symbols and family.discrete == (term.op is Op.SUM):
                return law, times(*factors[:position], *factors[position + 1 :])
    return None


def on_support(term: Term, context: Context) -> Term:
    """Cut the range of a sum or integral down to where its density is not 0."""
    body, variable, *limits = term.args
    weighting = weighting_density(term)
    family = weighting and family_of(variable, weighting[0])
    if weighting is None or family is None or variable.shape:
        raise Stuck
    first, last = family.support(*weighting[0].args)
    if covers_everything(term, context) and len(limits) < 2:
        return build.bind(term.op, body, variable, first, last)
    if len(limits) != 2:
        raise Stuck
    low, high = map(context.end, limits)
    beside = context.at_most(high, first) or context.at_most(last, low)
    if beside and context.at_most(low, high) and not family.discrete:
        return build.filled(0, term.shape)
    low = first if context.at_most(low, first) else low
    high = last if context.at_most(last, high) else high
    if not context.at_most(low, high) and context.at_most(high, low):
        raise Stuck
    for a, b in ((first, low), (low, last), (first, high), (high, last)):
        if not context.at_most(a, b):
            if is_infinite(a) or is_infinite(b):
                raise Stuck
            context.require(minus(b, a), "≥")
    return build.bind(term.op, body, variable, low, high)


def marginalised(term: Term, context: Context) -> Term:
    """∫ p(y, θ) dθ is p(y). The parts of the body that are not of this form stay."""
    body, variable, *limits = term.args
    if term.op is Op.PRODUCT or not covers_everything(term, context):
        raise Stuck
    parts = addends(context.within(variable, *limits).simplify(body), variable)
    results = [_without(part, term, context) for part in parts]
    if not any(results):
        raise Stuck
    stays = (build.bind(term.op, part, variable, *limits) for part in parts)
    return plus(*(result or stay for result, stay in zip(results, stays, strict=True)))


def _without(part: Term, binder: Term, context: Context) -> Term | None:
    _, variable, *limits = binder.args
    varying = [factor for factor in factors_of(part) if variable in factor.symbols]
    if len(varying) != 1:
        return None
    (factor,) = varying
    value = None
    if factor.op is Op.PROBABILITY:
        events = factor.args[0].args
        others = [event for event in events if variable not in event.symbols]
        own = [event for event in events if variable in event.symbols]
        if len(own) == 1 and _takes_each_value(own[0], binder):
            value = build.probability(factor.data, others) if others else ONE
    elif factor.op in (Op.SUM, Op.INTEGRAL):
        inner, *binding = factor.args
        if variable not in build.group(*binding).symbols:
            with context.attempt():
                swapped = marginalised(build.bind(binder.op, inner, variable, *limits), context)
                value = build.bind(factor.op, swapped, *binding)
                if covers_everything(value, context):
                    with context.attempt():
                        value = marginalised(value, context)
    return value and times(*(value if other is factor else other for other in factors_of(part)))


def _takes_each_value(event: Term, binder: Term) -> bool:
    variable = binder.args[1]
    if event.op is Op.RELATION and event.data == "=" and binder.op is Op.SUM:
        return [side for side in event.args if variable in side.symbols] == [variable]
    return event == variable
