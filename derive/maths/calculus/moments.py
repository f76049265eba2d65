"""Expectations of symbols whose distribution is known, and Gaussian integrals over vectors."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.binders import MOST_TERMS_WRITTEN_OUT
from derive.maths.algebra.build import PI, ZERO, filled, sqrt, transpose
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.shorthand import exp, fresh, over, plus, put, raised, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.distributions import Family, family_of, law_of
from derive.maths.calculus.integrals import integrate
from derive.maths.calculus.products import addends, factors_of
from derive.maths.calculus.sums import add_up

_UNFINISHED = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION)


def with_known_moments(term: Term, context: Context) -> Term:
    """An expectation or covariance, with the averages that the laws decide worked out."""
    known = context.assumptions
    if not any(law_of(symbol, known) for symbol in term.symbols):
        raise Stuck

    def visit(part: Term) -> Term:
        if not part.has(Op.EXPECTATION):
            return part
        part = build.rebuild(part, [*map(visit, part.args)])
        if part.op is Op.EXPECTATION and not part.data and len(part.args) == 1:
            with context.attempt():
                return _of_core(part.args[0], context)
        return part

    return visit(context.derived(known).simplify(term))


def _of_core(core: Term, context: Context) -> Term:
    known = context.assumptions
    random = random_symbols(core, known)
    if len(random) != 1 or core.has(Op.PROBABILITY):
        raise Stuck
    (symbol,) = random
    law = law_of(symbol, known)
    family = family_of(symbol, law) if law else None
    if law is None or family is None or random_symbols(law, known):
        raise Stuck
    x = fresh(core, law, like=symbol)
    core = put(core, symbol, x)
    if random_symbols(core, known):
        raise Stuck
    with context.attempt():
        return _from_table(core, x, law, family)
    if x.shape is None:
        return _from_density(core, x, law, family, context)
    if law.data != "normal":
        raise Stuck
    return gaussian_integral(times(family.density(x, *law.args), core), x, context, again=False)


def _from_table(core: Term, x: Term, law: Term, family: Family) -> Term:
    if family.mean is None:
        raise Stuck
    mean = put(x, x, family.mean(*law.args))  # gives a bare 0 the shape of x
    if core in (x, transpose(x)):
        return put(core, x, mean)
    square = times(x, transpose(x)) if x.shape else raised(x, 2)
    if family.variance is None or core != square:
        raise Stuck
    return plus(family.variance(*law.args), times(mean, transpose(mean)))


def _from_density(core: Term, x: Term, law: Term, family: Family, context: Context) -> Term:
    low, high = family.support(*law.args)
    body = times(core, family.density(x, *law.args))
    if family.discrete and None not in (low.number, high.number):
        count = int(high.data - low.data) + 1
        if count <= MOST_TERMS_WRITTEN_OUT:
            return plus(*(put(body, x, low.data + k) for k in range(count)))
    ordered = [(low, high)] if low.symbols | high.symbols and not family.discrete else []
    for value, traits in zip(law.args, family.parameters.values(), strict=True):
        if traits & {Trait.POSITIVE, Trait.PROBABILITY}:
            ordered.append((ZERO, value))
        if Trait.PROBABILITY in traits:
            ordered.append((value, build.ONE))
    known = context.assumptions
    facts = (*known.inequalities, *(build.relation("<", *pair) for pair in ordered))
    inside = context.derived(replace(known, inequalities=facts))
    result = (add_up if family.discrete else integrate)(body, x, low, high, inside)
    if result.has(*_UNFINISHED):
        raise Stuck
    return result


def mean_under(body: Term, variable: Term, law: Term, context: Context) -> Term:
    """The mean of `body` if `variable` has this law, and nothing else is random."""
    known, x = context.assumptions, fresh(body, variable, law, like=variable)
    if body.has(Op.EXPECTATION, Op.COVARIANCE, Op.PROBABILITY):
        raise Stuck
    if variable not in body.symbols:
        return body
    traits = {key: value - {Trait.RANDOM} for key, value in known.traits.items()}
    only = replace(known, traits={**traits, x: frozenset({Trait.RANDOM})}, laws={x: law})
    result = with_known_moments(build.expectation(put(body, variable, x)), context.derived(only))
    if result.has(Op.EXPECTATION):
        raise Stuck
    return result


def gaussian_integral(body: Term, x: Term, context: Context, again: bool = True) -> Term:
    """Over all vectors, of exp(quadratic) times, if `again`, something whose mean is known."""
    context = context.within(x)
    groups: dict[Term, list[Term]] = {}
    for part in addends(context.simplify(body), x):
        exponents = {f: f.args[0] for f in factors_of(part) if f.data == "exp" and x in f.symbols}
        rest = times(*(factor for factor in factors_of(part) if factor not in exponents))
        groups.setdefault(plus(*exponents.values()), []).append(rest)
    parts = []
    for exponent, rests in groups.items():
        slope = differentiate(exponent, x, context)
        precision = context.simplify(times(-1, differentiate(slope, x, context)))
        rest = plus(*rests)
        unusable = x in precision.symbols or precision.op is Op.FILLED or slope.has(Op.DERIVATIVE)
        if unusable or build.dimensions(x)[1] != build.ONE or (x in rest.symbols and not again):
            raise Stuck
        _need_a_peak(precision, context)
        pull, covariance = put(slope, x, ZERO), build.inverse(precision)
        mean = times(covariance, pull)
        peak = exp(plus(put(exponent, x, ZERO), over(times(transpose(pull), mean), 2)))
        volume = raised(times(2, PI), over(build.dimensions(x)[0], 2))
        average = mean_under(rest, x, build.distribution("normal", mean, covariance), context)
        parts.append(times(peak, over(volume, sqrt(build.determinant(precision))), average))
    return plus(filled(0, body.shape), *parts)


def _need_a_peak(precision: Term, context: Context) -> None:
    """Refuse an exponent that plainly opens upwards. Otherwise the integral is taken to exist."""
    for part in addends(precision, build.ONE):
        scale = times(*(factor for factor in factors_of(part) if factor.shape is None))
        if context.leaning(scale) != -1:
            return
    raise Stuck
