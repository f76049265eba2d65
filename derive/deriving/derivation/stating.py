"""A formula that is stated in SymPy, as a function of terms."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from derive.deriving.derivation.expanding import bottom_up
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace
from derive.maths.algebra import build
from derive.maths.algebra.bridge import from_sympy
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.terms import Op, Term


def stated(expression: Expr, *parameters: Expr) -> Callable[..., Term]:
    """Laid out as a textbook would, with the first parameter as the variable."""
    # SymPy splits √(2π) into √2 √π, unless it is one symbol.
    turn = sympy.Symbol("tau", positive=True)
    whole, assumptions = from_sympy(sympy.Tuple(expression.subs(sympy.pi, turn / 2), *parameters))
    term, *symbols = whole.args
    term = build.substitute(term, {from_sympy(turn)[0]: (constant := build.symbol("#turn"))})
    space = Workspace(Premises(assumptions, symbols[0]))
    space.letter(constant)

    def tidy(part: Term) -> Term:
        if part.op is Op.POWER and part.args[1].number is None:
            negative, size = split_sign(part.args[1])
            space.letter(power := build.power(part.args[0], size))  # it keeps its place in front
            return build.inverse(power) if negative else part
        return space.term(space.product(part)) if part.op in (Op.MULTIPLY, Op.DIVIDE) else part

    term = bottom_up(term, tidy)
    term = build.substitute(term, {constant: build.multiply(build.TWO, build.PI)})

    def at(*values: Term) -> Term:
        pairs = dict(zip(symbols, values, strict=True))
        for symbol, value in list(pairs.items()):
            pairs |= zip(symbol.shape or (), value.shape or (), strict=False)
        return build.substitute(term, {old: new for old, new in pairs.items() if old.symbols})

    return at
