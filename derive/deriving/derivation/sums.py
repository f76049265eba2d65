"""Taking sums and integrals apart, and putting sums together."""

from __future__ import annotations

from itertools import chain

import sympy

from derive.deriving.derivation.expanding import replacing_factors, squared_norm, summed
from derive.deriving.derivation.factoring import bracketed
from derive.deriving.derivation.layout import is_inner_product
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term


def split_sums(term: Term, setting: Premises) -> Term:
    """Term by term, with the factors that are free of the variable outside."""
    space = Workspace(setting)

    def rule(base: Term) -> list[Expr] | None:
        if base.op not in (Op.SUM, Op.INTEGRAL):
            return None

        def opened(factor: Term) -> list[Expr] | None:
            if factor.op is Op.ADD and base.args[1] in factor.symbols:
                return replacing_factors(space, factor, opened)
            return rule(factor)

        parts = replacing_factors(space, base.args[0], opened)
        return [_with_vectors_outside(space, part, base) for part in parts]

    return space.sum(replacing_factors(space, term, rule), term.shape)


def _with_vectors_outside(space: Workspace, product: Expr, like: Term) -> Expr:
    """Σ aₙ wᵀxₙ as wᵀ Σ aₙ xₙ."""
    letters = space.holding(product, like.args[1])
    inner = [letter for letter in letters if is_inner_product(space.meaning(letter))]
    if not product.is_commutative or len(inner) != 1 or (product / inner[0]).has(inner[0]):
        return summed(space, product, like)
    opened = product / inner[0] * space.chained(space.meaning(inner[0]).args)
    return space.contracted(summed(space, opened, like))


def unused_index(*terms: Term, after: Term) -> Term:
    """A letter for a second index, near the first in the alphabet."""
    taken = {part.data for part in build.group(*terms).walk() if part.op is Op.SYMBOL}
    near = {"n": "m", "m": "n", "i": "j", "j": "kl", "k": "lj"}.get(after.data, "")
    letters = chain(near, "jklmnrstuv", (after.data + "'" * n for n in range(1, len(taken) + 2)))
    return build.symbol(next(letter for letter in letters if letter not in taken))


def combine_sums(term: Term, setting: Premises) -> Term:
    """A product of sums as a double sum. If there is none, the sums over one range as one."""
    space = Workspace(setting)
    products = space.summands(term)
    nested = [_nested(space, product, term) for product in products]
    if nested != products:
        return space.sum(nested, term.shape)
    groups: dict[object, list[Expr]] = {}
    for place, product in enumerate(products):
        sums = [x for x in space.letters(product) if space.meaning(x).op is Op.SUM]
        linear = len(sums) == 1 and sums[0] in sympy.Mul.make_args(product)
        groups.setdefault(space.meaning(sums[0]).args[1:] if linear else place, []).append(product)
    result = []
    for limits, group in groups.items():
        if isinstance(limits, tuple) and len(group) > 1:
            bodies = [each.xreplace(_bodies(space, each)) for each in group]
            body = space.term(bracketed(space, bodies, term.shape), term.shape)
            group = [space.letter(build.bind(Op.SUM, body, *limits))]
        result += group
    return space.sum(result, term.shape)


def _bodies(space: Workspace, product: Expr) -> dict[Expr, Expr]:
    meanings = ((letter, space.meaning(letter)) for letter in space.letters(product))
    return {x: space.product(term.args[0]) for x, term in meanings if term.op is Op.SUM}


def _nested(space: Workspace, product: Expr, whole: Term) -> Expr:
    ranges: list[tuple[Term, ...]] = []

    def opened(part: Term) -> Expr:
        if part.op is Op.TRANSPOSE and part.args[0].op is Op.SUM:
            return space.transposed(opened(part.args[0]))
        if part.op is Op.POWER and part.args[1] == build.TWO and part.has(Op.SUM):
            base = part.args[0]
            return opened(squared_norm(base)) if base.op is Op.NORM else opened(base) * opened(base)
        if part.op is Op.MULTIPLY:
            return space.contracted(sympy.Mul(*map(opened, part.args)))
        if part.op is not Op.SUM:
            return space.product(part)
        body, index, *limits = part.args
        if index in whole.symbols or any(index == taken[0] for taken in ranges):
            index = unused_index(whole, *(taken[0] for taken in ranges), after=index)
        ranges.append((index, *limits))
        return space.product(build.substitute(body, {part.args[1]: index}))

    number = scalar_part(product).as_coeff_Mul()[0]
    inside = opened(space.term(product / number))
    if len(ranges) < 2:
        return product
    body = space.term(inside)
    for limits in reversed(ranges):
        body = build.bind(Op.SUM, body, *limits)
    return number * space.letter(body)


def exchanged(term: Term) -> Term:
    """With the order turned in each double sum whose limits allow it."""
    inner = term.args[0] if term.op is Op.SUM else term
    if (
        inner is term
        or inner.op is not Op.SUM
        or term.args[1] in build.group(*inner.args[2:]).symbols
    ):
        return build.rebuild(term, [*map(exchanged, term.args)])
    return build.bind(Op.SUM, build.bind(Op.SUM, inner.args[0], *term.args[1:]), *inner.args[1:])
