"""Symbols that name a derivative, as `y'` and `\\ddot x` do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term

PRIMED = re.compile(r"(.+)\^\{((?:\\prime ?)+)\}")
DOTTED = re.compile(r"\\(d+)ot\{(.+)\}")


def renamed(symbol: Term, name: str) -> Term:
    return build.symbol(name, *symbol.args, shape=symbol.shape)


def with_primes(symbol: Term, order: int) -> Term:
    marks = " ".join([r"\prime"] * order)
    return renamed(symbol, f"{symbol.data}^{{{marks}}}")


def derivative_order(symbol: Term) -> tuple[Term, int]:
    """The y and the 2 of `y''` or `\\ddot y`."""
    if primed := PRIMED.fullmatch(symbol.data):
        return renamed(symbol, primed[1]), primed[2].count("prime")
    dotted = DOTTED.fullmatch(symbol.data)
    return (renamed(symbol, dotted[2]), len(dotted[1])) if dotted else (symbol, 0)


def usual_variable(slope: Term) -> str:
    return "x" if PRIMED.fullmatch(slope.data) else "t"


def named_slopes(symbols: Set[Term], variable: Term, names: Iterable[str]) -> dict[Term, Term]:
    """The derivatives of these symbols that have one of these names, each with its own symbol."""
    marked = (build.symbol(name) for name in sorted(names))
    by_order = {derivative_order(s): s.data for s in marked if usual_variable(s) == variable.data}
    slopes = {}
    for symbol in symbols:
        base, order = derivative_order(build.symbol(symbol.data))
        while name := by_order.get((base, order := order + 1)):
            slope = slopes[build.derivative(symbol, variable)] = renamed(symbol, name)
            symbol = slope
    return slopes
