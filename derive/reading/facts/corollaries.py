"""What a reader takes from `u = g(x)` untold: `du`, `u'`, `u(0)`, an integral over u."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.slopes import derivative_order, renamed, with_primes
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.densities import density_in, moments
from derive.reading.facts.fact import Fact

_DIFFERENTIAL = r"\mathrm{d}{"
_INVERSE = "^{-1}"
_X, _T = build.symbol("x"), build.symbol("t")


def differential_of(symbol: Term) -> Term:
    return renamed(symbol, f"{_DIFFERENTIAL}{symbol.data}}}")


def slopes_of(name: Term) -> list[Term]:
    """y' and y'', whose formulas end when y gets another."""
    return [with_primes(name, order) for order in (1, 2)] if name.op is Op.SYMBOL else []


def differentiated(symbol: Term) -> Term:
    """The u of `du` or `u'`. Any other symbol comes back as it is."""
    if symbol.data.startswith(_DIFFERENTIAL):
        return renamed(symbol, symbol.data[len(_DIFFERENTIAL) : -1])
    return derivative_order(symbol)[0]


def inverted(name: Term) -> Term | None:
    """The f(y) of f⁻¹(y)."""
    if name.op is not Op.CALL or len(name.args) != 2 or not name.args[0].data.endswith(_INVERSE):
        return None
    head = build.symbol(name.args[0].data.removesuffix(_INVERSE), *name.args[0].args)
    return None if name.shape or name.args[1].shape else build.call(head, name.args[1])


def unknown_functions(equation: Term) -> Iterator[str]:
    """The letters that it holds derivatives of."""
    for part in equation.walk():
        if part.op is Op.SYMBOL and (found := derivative_order(part))[1]:
            yield found[0].data
        elif part.op is Op.DERIVATIVE and (body := part.args[0]).op in (Op.SYMBOL, Op.CALL):
            yield (body.args[0] if body.op is Op.CALL else body).data


def as_function(name: Term, formula: Term, step: Term) -> tuple[Term, Term] | None:
    """The letter that an equation defines, and its variable."""
    if name.op is Op.CALL:
        fits = len(name.args) == 2 and name.args[1].op is Op.SYMBOL
        return (name.args[0], name.args[1]) if fits else None
    bound = {part.args[1] for part in step.walk() if part.op in (Op.INTEGRAL, Op.DERIVATIVE)}
    for candidates in (bound, {_T}, {_X}, formula.symbols):
        if name.op is Op.SYMBOL and len(found := formula.symbols & candidates) == 1:
            return name, next(iter(found))
    return None


def meanings(name: Term, formula: Term, step: Term) -> Iterator[tuple[Term, Term]]:
    """The parts of the step that the equation gives a value, each with that value."""
    function = as_function(name, formula, step)
    if function is None or function[0] in formula.symbols:
        return
    letter, variable = function
    for symbol in sorted(step.symbols, key=repr):
        base, order = derivative_order(symbol)
        if order and base == letter:
            slope = formula
            for _ in range(order):
                slope = build.derivative(slope, variable)
            yield symbol, slope
    heads = {part.args[0] for part in step.walk() if part.op is Op.CALL and len(part.args) == 2}
    if name.op is Op.SYMBOL and letter in heads:
        yield build.call(letter, variable), formula
    elif name.op is Op.CALL and letter in step.symbols - heads:
        yield letter, formula


def _substitutions(name: Term, formula: Term, step: Term) -> Iterator[tuple[Term, Term]]:
    if name.op is not Op.SYMBOL or name.shape or name in formula.symbols:
        return
    moving = [s for s in sorted(formula.symbols, key=repr) if differential_of(s) in step.symbols]
    if moving and differential_of(name) in step.symbols:
        parts = (build.multiply(build.derivative(formula, s), differential_of(s)) for s in moving)
        yield differential_of(name), build.add(*parts)
    function = as_function(name, formula, step)
    for integral in step.walk() if function else ():
        over_it = integral.op is Op.INTEGRAL and integral.args[1:] == (name,)
        if over_it and function and function[1] not in integral.symbols:
            body = build.substitute(integral.args[0], {name: formula})
            body = build.multiply(body, build.derivative(formula, function[1]))
            yield integral, build.bind(Op.INTEGRAL, body, function[1])


def corollaries(facts: Sequence[Fact], step: Term) -> Iterator[Fact]:
    """Only those that the step could use."""
    for fact in facts:
        stated = fact.left, fact.right, step
        for left, right in () if fact.backwards else (*meanings(*stated), *_substitutions(*stated)):
            yield replace(fact, left=left, right=right, defines=False, is_corollary=True)


def means(facts: Sequence[Fact], step: Term) -> Iterator[Fact]:
    """Those of the step that a density among the facts gives."""
    for fact in facts:
        is_said = fact.defines and fact.chain and fact.chain.evidence.hints(Proposal.DENSITY)
        density = density_in(fact.left, fact.right, fact.assumptions) if is_said else None
        for left, right in moments(density, step) if density else ():
            yield replace(fact, left=left, right=right, defines=False, is_corollary=True)
