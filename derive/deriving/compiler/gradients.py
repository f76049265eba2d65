"""The formula of a gradient, worked out as a textbook would give it, and then proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy

from derive.deriving.derivation import differentiating
from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.bridge import from_sympy
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import is_zero, plus, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.decide.identity import is_identity

_LARGEST_TIDIED = 150
_GIVES_UP = (OverBudget, Undefined, ValueError)


def proved_gradient(value: Term, variable: Term, known: Assumptions) -> Term | None:
    """The shortest form that is proved to be the derivative, if any is."""
    forms = _whole(value, variable, known), _term_by_term(value, variable, known)
    return min(filter(None, forms), key=lambda form: form.size, default=None)


def _whole(value: Term, variable: Term, known: Assumptions) -> Term | None:
    derivative = build.derivative(value, variable)
    candidates = sorted(_candidates(derivative, known), key=lambda term: term.size)
    return next((own for own in candidates if is_identity(derivative, own, known)), None)


def _term_by_term(value: Term, variable: Term, known: Assumptions) -> Term | None:
    """The kernel puts fractions over one denominator only outside sums. So it first proves that
    the derivative may go inside them, and then what it is there."""
    slopes: dict[Term, Term | None] = {}

    def inward(part: Term, sign: int, done: bool) -> Term:
        if part.op is Op.ADD:
            return plus(*(inward(each, sign, done) for each in part.args))
        if part.op is Op.MULTIPLY and len(part.args) == 2 and part.args[0] == build.MINUS_ONE:
            return inward(part.args[1], -sign, done)
        body = times(sign, part.args[0] if part.op is Op.SUM else part)
        if done and body not in slopes:
            slopes[body] = _whole(body, variable, known)
        slope = slopes.get(body) or build.derivative(body, variable)
        is_summed = part.op is Op.SUM and not is_zero(slope)
        return build.bind(Op.SUM, slope, *part.args[1:]) if is_summed else slope

    if variable.args or not value.has(Op.SUM):
        return None
    if not is_identity(build.derivative(value, variable), inward(value, 1, False), known):
        return None
    result = inward(value, 1, True)
    return None if None in slopes.values() else result


def _candidates(derivative: Term, known: Assumptions) -> Iterator[Term]:
    value, variable = derivative.args
    with suppress(*_GIVES_UP):
        taken = resolve(derivative, Normalizer(known))
        if not taken.has(Op.DERIVATIVE):
            yield taken
            yield Normalizer(known).simplify(taken)
    with suppress(*_GIVES_UP):
        if value.size <= _LARGEST_TIDIED:
            taken = differentiating.derivative(
                value, variable, Premises(known, variable), Definitions()
            )
            yield taken
            yield _with_fractions_cancelled(taken)


def _with_fractions_cancelled(term: Term) -> Term:
    """With the scalars gathered that multiply each vector or matrix."""
    scalars: dict[tuple[Term, ...], list[Term]] = {}
    for part in term.args if term.op is Op.ADD else (term,):
        factors = part.args if part.op is Op.MULTIPLY else (part,)
        word = tuple(factor for factor in factors if factor.shape)
        scalars.setdefault(word, []).append(times(*(own for own in factors if not own.shape)))
    return plus(*(times(_cancelled(plus(*own)), *word) for word, own in scalars.items()))


def _cancelled(scalar: Term) -> Term:
    """As a rational function of whatever else is in it."""
    letters: dict[Term, Any] = {}
    rational = sympy.cancel(_rational(scalar, letters))
    forms = [sympy.factor(rational)]
    forms += [sympy.apart(rational, own) for part, own in letters.items() if part.data == "exp"][:1]
    meanings = {from_sympy(letter)[0]: part for part, letter in letters.items()}
    terms = (build.substitute(_ones_first(from_sympy(form)[0]), meanings) for form in forms)
    return min([scalar, *terms], key=lambda own: own.size)


def _ones_first(term: Term) -> Term:
    """1 + e^z, as notes write it."""
    args = [_ones_first(arg) for arg in term.args]
    return build.rebuild(
        term, sorted(args, key=lambda arg: arg != build.ONE) if term.op is Op.ADD else args
    )


def _rational(term: Term, letters: dict[Term, Any]) -> Any:
    is_whole_power = term.op is Op.POWER and (term.args[1].number or 0.5) in range(-4, 5)
    if term.op is Op.NUMBER:
        return sympy.Rational(term.data)
    if any(arg.shape for arg in term.args) or not (
        term.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE) or is_whole_power
    ):
        return letters.setdefault(term, sympy.Symbol(f"part{'x' * len(letters)}"))
    first, *rest = (_rational(arg, letters) for arg in term.args)
    if term.op in (Op.ADD, Op.MULTIPLY):
        return (sympy.Add if term.op is Op.ADD else sympy.Mul)(first, *rest)
    return first / rest[0] if term.op is Op.DIVIDE else first ** rest[0]
