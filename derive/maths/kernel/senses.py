"""What must be equal, or alike in sign, for two sides to agree in a weaker sense."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.residuals import Equation

DIRECTIONS = {"argmax": 1, "argmin": -1}


def without_constant(term: Term) -> Term:
    return build.substitute(term, {build.UNNAMED_CONSTANT: build.ONE})


def slope(term: Term, variable: Term) -> Term:
    """An indefinite integral is an integral from some fixed start."""
    start = build.symbol("#start")
    definite = {
        part: build.bind(Op.INTEGRAL, *part.args, start, variable)
        for part in term.walk()
        if part.op is Op.INTEGRAL and part.args[1:] == (variable,)
    }
    return build.derivative(build.substitute(without_constant(term), definite), variable)


def ranking(optimum: Term) -> Equation:
    """The objective for one candidate and for a rival, the one to be larger first."""
    objective, variable = optimum.args[:2]
    rival = build.symbol(variable.data + "'", *variable.args, shape=variable.shape)
    pair = objective, build.substitute(objective, {variable: rival})
    return pair if DIRECTIONS[optimum.data] > 0 else (pair[1], pair[0])
