"""Opening brackets and sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import comb

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.layout import is_inner_product
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

MOST_TERMS = 2000


def is_function(term: Term, name: str) -> bool:
    return term.op is Op.FUNCTION and term.data == name


def bottom_up(term: Term, rule: Callable[[Term], Term]) -> Term:
    return rule(build.rebuild(term, [bottom_up(arg, rule) for arg in term.args]))


def distributed(left: Sequence[Expr], right: Sequence[Expr], power: int = 1) -> list[Expr]:
    """One sum times a power of another. A tag on each term carries its place through SymPy."""
    if not right or (len(right) == 1 and len(left) <= 1):
        return [first * second**power for first in left for second in right]
    commutes = all(product.is_commutative for product in right)
    count = comb(len(right) + power - 1, power) if commutes else len(right) ** power
    if len(left) * count > 5 * MOST_TERMS:
        raise StepError(f"the expansion has more than {MOST_TERMS:,} terms")
    tags = sympy.symbols(f"tag:{len(left) + len(right)}")
    tagged = [tag * product for tag, product in zip(tags, (*left, *right), strict=True)]
    whole = sympy.Add(*tagged[: len(left)]) * sympy.Add(*tagged[len(left) :]) ** power
    places = {tag: place for place, tag in enumerate(tags)}

    def origin(product: Expr) -> tuple[list[tuple[int, int]], str]:
        powers = (factor.as_base_exp() for factor in product.args_cnc()[0])
        found = sorted((places[base], -int(n)) for base, n in powers if base in places)
        return found, "" if commutes else str(product.args_cnc()[1])

    terms = sorted(sympy.Add.make_args(sympy.expand(whole, power_exp=False)), key=origin)
    result = gathered(term.xreplace(dict.fromkeys(tags, sympy.S.One)) for term in terms)
    if len(result) > MOST_TERMS:
        raise StepError(f"the expansion has more than {MOST_TERMS:,} terms")
    return result


def expanded(space: Workspace, term: Term, only: Term | None = None) -> list[Expr]:
    """Every product multiplied out, or `only` the brackets that hold this symbol. The arguments of
    functions are left alone.
    """
    return gathered(
        space.contracted(part)
        for product in space.summands(term)
        for part in multiplied_out(space, product, only)
    )


def multiplied_out(space: Workspace, product: Expr, only: Term | None = None) -> list[Expr]:
    coefficient, rest = product.as_coeff_Mul()
    scalars, word = rest.args_cnc()
    result = [coefficient]
    for factor in (*sorted(scalars, key=str), *word):
        base, exponent = factor.as_base_exp()
        inside = None
        if base != 1 and exponent.is_Integer and exponent > 0:
            term = space.meaning(base)
            if term.op is Op.NORM and exponent % 2 == 0:
                term, exponent = squared_norm(term), exponent // 2
            inside = _inside(space, term, only) if only is None or only in term.symbols else None
        result = distributed(
            result, *((inside, int(exponent)) if inside is not None else [[factor]])
        )
    return result


def squared_norm(norm: Term) -> Term:
    square = build.multiply(build.transpose(norm.args[0]), norm.args[0])
    return square if square.shape is None else build.trace(square)


def _inside(space: Workspace, term: Term, only: Term | None) -> list[Expr] | None:
    if term.op is Op.ADD or (term.op is Op.MULTIPLY and not is_inner_product(term)):
        return expanded(space, term, only)
    if term.op is Op.TRANSPOSE:
        return [space.transposed(product) for product in expanded(space, term.args[0], only)]
    if is_inner_product(term):
        return [*map(space.contracted, multiplied_out(space, space.chained(term.args), only))]
    if term.op is Op.TRACE and (shape := term.args[0].shape):
        return [
            scalar_part(part)
            * space.letter(build.trace(space.term(part / scalar_part(part), shape)))
            for part in expanded(space, term.args[0], only)
        ]
    if term.op is Op.SUM:
        body = expanded(space, term.args[0], only)
        if only is not None:
            return gathered(summed(space, product, term, only) for product in body)
        return [space.letter(build.rebuild(term, [space.sum(body, term.shape), *term.args[1:]]))]
    return None


def expand(term: Term, setting: Premises) -> Term:
    space = Workspace(setting)
    return space.sum(expanded(space, term), term.shape)


def expand_powers(term: Term, setting: Premises) -> Term:
    def rule(part: Term) -> Term:
        return expand(part, setting) if part.op is Op.POWER and part.args[0].op is Op.ADD else part

    return bottom_up(term, rule)


def ending_in(
    space: Workspace, product: Expr, vector: Term | None
) -> tuple[Expr, tuple[Term, ...]]:
    """The scalar part and the word, with `(wᵀx) x` turned to `x xᵀw` to bring w to the end."""
    scalar, word = scalar_part(product), space.word(product)
    if word and build.dimensions(word[-1])[1] == build.ONE:
        for letter in space.holding(scalar, vector):
            inner = space.meaning(letter)
            if is_inner_product(inner) and sympy.degree(scalar, letter) == 1:
                for factors in (inner.args, space.setting.mirrored(inner.args)):
                    if factors[-1] == vector:
                        return scalar / letter, word + factors
    return scalar, word


def summed(space: Workspace, product: Expr, like: Term, vector: Term | None = None) -> Expr:
    """The sum or integral of a product over the range of `like`, with its constants outside."""
    index, *limits = like.args[1:]
    scalar, word = ending_in(space, product, vector)
    free, bound = scalar.as_independent(*space.holding(scalar, index), as_Add=False)
    if not space.holding(scalar, index):
        free, bound = scalar, sympy.S.One
    varying = [place for place, factor in enumerate(word) if index in factor.symbols]
    start, end = (varying[0], varying[-1] + 1) if varying else (0, 0)
    body = space.term(bound * space.chained(word[start:end]))
    total = build.bind(like.op, body, index, *limits)
    if like.op is Op.SUM and body == build.ONE and len(limits) == 2:
        total = expand(build.add(limits[1], build.negate(limits[0]), build.ONE), space.setting)
    return free * space.chained(word[:start]) * space.product(total) * space.chained(word[end:])


def replacing_factors(
    space: Workspace, term: Term, rule: Callable[[Term], list[Expr] | None]
) -> list[Expr]:
    """The term multiplied out after the rule has turned some of its factors into sums."""
    result: list[Expr] = []
    for product in space.summands(term):
        scalars, word = product.args_cnc()
        partial = [sympy.S.One]
        for factor in (*sorted(scalars, key=str), *word):
            opened = rule(space.meaning(factor)) if factor.is_Symbol else None
            partial = distributed(partial, [factor] if opened is None else opened)
        result += map(space.contracted, partial)
    return gathered(result)
