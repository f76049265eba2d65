"""Drafts of the Laplace transform, from t to s, and of its inverse."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts

_TIME, _FREQUENCY = build.symbol("t"), build.symbol("s")


def laplace_transform(body: Term) -> Term:
    decay = build.function("exp", drafts.negative(drafts.times(_FREQUENCY, _TIME)))
    return build.bind(Op.INTEGRAL, drafts.times(decay, body), _TIME, build.ZERO, build.INFINITY)


def inverse_laplace_transform(body: Term) -> Term:
    """It has no formula that we could work out, so it is a call on each term, less constants."""
    if body.op is Op.ADD:
        return build.add(*map(inverse_laplace_transform, body.args))
    top = body.args[0] if body.op is Op.DIVIDE else body
    factors = top.args if top.op is Op.MULTIPLY else (top,)
    fixed = [each for each in factors if _FREQUENCY not in each.symbols]
    if fixed and fixed != [build.ONE] and _FREQUENCY in body.symbols:
        rest = drafts.times(*[each for each in factors if each not in fixed] or [build.ONE])
        rest = build.divide(rest, body.args[1]) if body.op is Op.DIVIDE else rest
        return drafts.times(*fixed, inverse_laplace_transform(rest))
    return build.call(build.symbol(conventions.INVERSE_LAPLACE), body)
