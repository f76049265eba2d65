"""What a reader takes from `u = g(x)` without being told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.facts.fact import Fact

_DIFFERENTIAL = r"\mathrm{d}{"


def differential_of(symbol: Term) -> Term:
    return build.symbol(f"{_DIFFERENTIAL}{symbol.data}}}", *symbol.args, shape=symbol.shape)


def differentiated(symbol: Term) -> Term:
    """The u of `du`. Any other symbol comes back as it is."""
    if not symbol.data.startswith(_DIFFERENTIAL):
        return symbol
    return build.symbol(symbol.data[len(_DIFFERENTIAL) : -1], *symbol.args, shape=symbol.shape)


def corollaries(facts: Sequence[Fact], step: Term) -> Iterator[Fact]:
    """Only those that the step could use: `du`, `u(a)`, and an integral over u."""
    calls = {part.args[0] for part in step.walk() if part.op is Op.CALL and len(part.args) == 2}
    integrals = [part for part in step.walk() if part.op is Op.INTEGRAL]
    for fact in facts:
        name, formula = fact.left, fact.right
        if name.op is not Op.SYMBOL or name.shape or fact.backwards or name in formula.symbols:
            continue
        moving = [
            s for s in sorted(formula.symbols, key=repr) if differential_of(s) in step.symbols
        ]
        if moving and differential_of(name) in step.symbols:
            parts = (
                build.multiply(build.derivative(formula, s), differential_of(s)) for s in moving
            )
            yield replace(fact, left=differential_of(name), right=build.add(*parts), defines=False)
        variables = {each.args[1] for each in integrals} & formula.symbols or formula.symbols
        if len(variables) != 1:
            continue
        (variable,) = variables
        if name in calls:
            yield replace(fact, left=build.call(name, variable), defines=False)
        for integral in integrals:
            if integral.args[1:] == (name,) and variable not in integral.symbols:
                body = build.substitute(integral.args[0], {name: formula})
                body = build.multiply(body, build.derivative(formula, variable))
                changed = build.bind(Op.INTEGRAL, body, variable)
                yield replace(fact, left=integral, right=changed, defines=False)
