"""Definite integrals, by SymPy."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.logarithms import with_densities_written
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.terms import Op, Term

_antiderivative = lru_cache(maxsize=64)(sympy.integrate)


def integrate(term: Term, setting: Premises) -> Term:
    """Each definite integral in closed form; that of a Gaussian in terms of Φ."""
    term = build.rebuild(term, [integrate(arg, setting) for arg in term.args])
    if term.op is not Op.INTEGRAL or len(term.args) != 4:
        return term
    body, variable, low, high = term.args
    space = Workspace(replace(setting, variable=variable))
    x, refusal = space.letter(variable), StepError(f"no closed form was found for {plain(term)}")
    if term.shape or variable.shape:
        raise refusal
    integrand = space.opened(with_densities_written(body, setting))
    if any(letter != x for letter in space.holding(integrand, variable)):
        raise refusal
    scale, varying = integrand.as_independent(x, as_Add=False)
    if varying.func is sympy.exp:
        height, shape = _antiderivative(varying, x).as_independent(x, as_Add=False)
        if shape.func is sympy.erf:
            return _in_terms_of_phi(space, scale * height, shape.args[0], low, high)
    value = sympy.integrate(integrand, (x, space.opened(low), space.opened(high)))
    if value.has(sympy.Integral, sympy.Piecewise, sympy.nan, sympy.oo, -sympy.oo):
        raise refusal
    return space.term(space.closed(sympy.factor_terms(value)))


def _in_terms_of_phi(space: Workspace, height: Expr, line: Expr, low: Term, high: Term) -> Term:
    """For the antiderivative `height` erf(`line`), as erf(z/√2) is 2Φ(z) − 1."""
    x = space.letter(space.setting.unknown)
    spread = sympy.simplify(1 / (sympy.sqrt(2) * line.diff(x)))
    if spread.could_extract_minus_sign():
        height, spread = -height, -spread
    mean, sigma = (space.term(space.closed(part)) for part in (*sympy.solve(line, x), spread))

    def cdf(point: Term, origin: Term) -> Term:
        return build.function("normal_cdf", build.divide(build.subtract(point, origin), sigma))

    from_below = split_sign(low) == (True, build.INFINITY)
    if high == build.INFINITY:
        share = build.ONE if from_below else cdf(mean, low)
    else:
        share = cdf(high, mean) if from_below else build.subtract(cdf(high, mean), cdf(low, mean))
    return space.term(space.closed(sympy.simplify(2 * height)) * space.product(share))
