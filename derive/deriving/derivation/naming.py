"""Putting a name in the place of its value."""

from __future__ import annotations

import re

import sympy

from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

_DECORATED = re.compile(
    r"\\(?:hat|widehat|tilde)\{(.+)\}(?:_\{.+\})?|(.+)\^\{?(?:\*|\\star|\\ast)\}?"
)


def abbreviated(term: Term, name: Term, value: Term, setting: Premises) -> Term:
    """With the name for the value, its negative and their exponentials, and for the value as a
    factor of a longer product.
    """
    space, forms = Workspace(setting), [name, build.negate(name)]
    forms += [build.function("exp", form) for form in forms if form.shape is None]
    meanings = [(form, build.substitute(form, {name: value})) for form in forms]
    factor = space.product(value)

    def shortened(part: Term) -> Term:
        for form, meaning in meanings if part.args else ():
            if part.op is not Op.TUPLE and setting.equal(part, meaning):
                return form
        if part.op in (Op.MULTIPLY, Op.DIVIDE) and value.shape is None and factor.is_Mul:
            product, times = space.product(part), 0
            while _divides(factor, product):
                product, times = product / factor, times + 1
            if times:
                return shortened(space.term(space.letter(name) ** times * product, part.shape))
        return build.rebuild(part, [shortened(arg) for arg in part.args])

    return shortened(term)


def _divides(factor: Expr, product: Expr) -> bool:
    powers = sympy.Mul(*product.args_cnc()[0]).as_powers_dict()
    wanted = factor.as_coeff_Mul()[1].as_powers_dict()
    return all(powers.get(base, 0) / exponent >= 1 for base, exponent in wanted.items())


def is_answer_for(name: Term, unknown: Term) -> bool:
    """Whether it is the unknown with a hat, a tilde or a star."""
    found = _DECORATED.fullmatch(str(name.data)) if name.op is Op.SYMBOL else None
    return found is not None and unknown.data in found.groups() and name.args == unknown.args
