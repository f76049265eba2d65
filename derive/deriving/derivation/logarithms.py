"""Splitting and joining logarithms, and writing out the densities that stand in them."""

from __future__ import annotations

import sympy

from derive.deriving.derivation.expanding import (
    bottom_up,
    distributed,
    is_function,
    replacing_factors,
)
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import density_formula


def _without_densities(term: Term) -> Term:
    def rule(part: Term) -> Term:
        return (density_formula(*part.args) if part.op is Op.DENSITY else None) or part

    return bottom_up(term, rule) if term.has(Op.DENSITY) else term


def logarithm(term: Term, setting: Premises) -> Term:
    """`ln term` as a sum, with the terms that come from exponentials first."""
    if term.op is Op.PRODUCT:
        return build.bind(Op.SUM, logarithm(term.args[0], setting), *term.args[1:])
    if term.op in (Op.MULTIPLY, Op.DIVIDE) and not term.symbols:
        return build.function("log", term)
    space = Workspace(setting)
    whole = sympy.log(space.opened(_without_densities(term), brackets=False))
    pieces = sympy.Add.make_args(sympy.expand_log(whole))
    if whole.has(sympy.I, sympy.zoo) or sympy.Add(*pieces).has(sympy.I):
        return build.function("log", term)

    def place(piece: Expr) -> tuple[bool, bool, list[str]]:
        logs = piece.atoms(sympy.log)
        return bool(logs), piece.is_number, [x.name for x in space.letters(*logs or [piece])]

    result = []
    for piece in sorted(pieces, key=place):
        products = {
            log: space.product(logarithm(space.meaning(log.args[0]), setting))
            for log in piece.atoms(sympy.log)
            if log.args[0].is_Symbol and space.meaning(log.args[0]).op is Op.PRODUCT
        }
        result += space.summands(space.term(space.closed(piece.xreplace(products))))
    return space.sum(result)


def split_logs(term: Term, setting: Premises) -> Term:
    space = Workspace(setting)

    def rule(base: Term) -> list[Expr] | None:
        if base.op in (Op.SUM, Op.INTEGRAL, Op.EXPECTATION) and base.has(Op.FUNCTION):
            body = _in_brackets(base.args[0], setting)
            return [space.letter(build.rebuild(base, [body, *base.args[1:]]))]
        if base.op is Op.ADD and (split := split_logs(base, setting)) != base:
            return [space.product(split)]
        return (
            space.summands(logarithm(base.args[0], setting)) if is_function(base, "log") else None
        )

    if not any(is_function(part, "log") for part in term.walk()):
        return term
    return space.sum(replacing_factors(space, term, rule), term.shape)


def _in_brackets(body: Term, setting: Premises) -> Term:
    """Under a weight such as q(z), the split logarithm stays together."""
    weighted = body.op is Op.MULTIPLY and any(
        f.op in (Op.PROBABILITY, Op.DENSITY) for f in body.args
    )
    if not weighted:
        return split_logs(body, setting)
    return build.multiply(*(split_logs(factor, setting) for factor in body.args))


def with_densities_written(term: Term, setting: Premises) -> Term:
    """Each density by its formula, and the logarithm of one, or of a ∏, as a sum."""

    def rule(part: Term) -> Term:
        if is_function(part, "log") and part.has(Op.DENSITY, Op.PRODUCT):
            return logarithm(part.args[0], setting)
        return part

    return _without_densities(bottom_up(term, rule))


def combine_logs(term: Term, setting: Premises) -> Term:
    """Join the logarithms whose coefficients differ at most in sign."""
    space = Workspace(setting)
    groups: dict[object, list[tuple[Expr, Term | None]]] = {}
    for place, product in enumerate(space.summands(term)):
        factors = (factor for factor in sympy.Mul.make_args(product) if factor.is_Symbol)
        logs = [factor for factor in factors if is_function(space.meaning(factor), "log")]
        if len(logs) == 1:
            weight = product / logs[0]
            size, rest = weight.as_coeff_Mul()
            groups.setdefault((abs(size), rest), []).append((weight, space.meaning(logs[0])))
        else:
            groups[place] = [(product, None)]
    result = []
    for group in groups.values():
        weight, log = max(group, key=lambda member: member[0].as_coeff_Mul()[0])
        if len(group) > 1:
            log = _joined([(own / weight, each.args[0]) for own, each in group if each])
        result += distributed([weight], [space.product(log or build.ONE)])
    return space.sum(result, term.shape)


def _joined(signed: list[tuple[Expr, Term]]) -> Term:
    """Each argument has a letter of its own, so that nothing cancels before `simplify`."""
    names = sympy.symbols(f"argument:{len(signed)}", positive=True)
    total = sum(sign * sympy.log(name) for name, (sign, _) in zip(names, signed, strict=True))
    above, below = (
        build.multiply(*(signed[place][1] for place, name in enumerate(names) if part.has(name)))
        for part in sympy.fraction(sympy.exp(sympy.logcombine(total)))
    )
    return build.function("log", above if below == build.ONE else build.divide(above, below))
