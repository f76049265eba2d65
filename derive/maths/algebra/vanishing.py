"""Whether a polynomial is 0, where the normal form alone can hide it.

Exponents and summands are split term by term, so one divisor can leave a/(a+b) + b/(a+b) unadded.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.maths.algebra import build
from derive.maths.algebra.powers import Powers
from derive.maths.algebra.ring import Polynomial, minus, plus, scaled
from derive.maths.algebra.terms import Op, Term
from derive.maths.algebra.words import Words


def vanishes(polynomial: Polynomial, powers: Powers, form: Callable[[Term], Words]) -> bool:
    ring = powers.ring
    polynomial, _ = ring.numerator(polynomial)
    if not polynomial:
        return True
    groups = _by_exponent(polynomial, powers, form) or _by_range(polynomial, powers, form)
    return groups is not None and all(vanishes(group, powers, form) for group in groups)


def _by_exponent(
    polynomial: Polynomial, powers: Powers, form: Callable[[Term], Words]
) -> list[Polynomial] | None:
    """The coefficient of each distinct exponential."""
    if not any(key in powers.exponents for monomial in polynomial for key, _ in monomial):
        return None
    spellings: dict[tuple[object, ...], tuple[Polynomial, Polynomial]] = {}
    for monomial, value in polynomial.items():
        raised = tuple(part for part in monomial if part[0] in powers.exponents)
        if raised not in spellings:
            spellings[raised] = plus(*(scaled(powers.exponents[k], e) for k, e in raised)), {}
        spellings[raised][1][tuple(part for part in monomial if part not in raised)] = value
    groups: list[tuple[Polynomial, list[Polynomial]]] = []
    for exponent, coefficient in spellings.values():
        powers.ring.budget.spend(len(groups))
        for other, members in groups:
            if vanishes(minus(exponent, other), powers, form):
                members.append(coefficient)
                break
        else:
            groups.append((exponent, [coefficient]))
    return [plus(*members) for _, members in groups]


def _by_range(
    polynomial: Polynomial, powers: Powers, form: Callable[[Term], Words]
) -> list[Polynomial] | None:
    """The whole summand or integrand over each range, and what stands outside them all."""
    ring = powers.ring
    groups: dict[object, list[Polynomial]] = {}
    for monomial, value in polynomial.items():
        ranged = [part for part in monomial if ring.atoms[part[0]].op in (Op.SUM, Op.INTEGRAL)]
        if not ranged:
            groups.setdefault(None, []).append({monomial: value})
            continue
        if len(ranged) > 1 or ranged[0][1] != 1:
            return None
        atom = ring.atoms[ranged[0][0]]
        weight = {tuple(part for part in monomial if part not in ranged): value}
        body, variable, *limits = atom.args
        if variable in build.group(*ring.factor_terms(monomial)).symbols:
            return None
        summand = ring.times(weight, form(body).get((), {}))
        groups.setdefault((atom.op, variable, *limits), []).append(summand)
    return None if list(groups) == [None] else [plus(*members) for members in groups.values()]
