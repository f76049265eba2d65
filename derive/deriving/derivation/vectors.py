"""Equations in which a vector is known only up to its length."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import expanded
from derive.deriving.derivation.factoring import bracketed
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.solving import is_invertible
from derive.deriving.derivation.workspace import Expr, Workspace, is_negative, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

Word = tuple[Term, ...]


def between(before: Sequence[Term], term: Term, after: Sequence[Term], setting: Premises) -> Term:
    """Each term of the sum, with these factors before it and after it."""
    space, shape = Workspace(setting), build.multiply(*before, term, *after).shape
    products = (
        space.chained(before) * each * space.chained(after) for each in space.summands(term)
    )
    return space.sum(map(space.contracted, products), shape)


def _by_word(space: Workspace, residual: Term) -> dict[Word, Expr]:
    """The scalar that multiplies each word. Brackets are opened only round the unknown itself."""
    x, groups = space.setting.unknown, dict[Word, list[Expr]]()
    if x.shape is None or residual.shape != x.shape:
        raise StepError(f"this needs a vector {plain(x)}, and an equation between such vectors")

    def opened(product: Expr) -> list[Expr]:
        word = space.word(product)
        if not any(factor.op is Op.ADD and x in factor.symbols for factor in word):
            return [product]
        if len(word) == 1:
            terms = space.summands(word[0])
            return [part for each in terms for part in opened(scalar_part(product) * each)]
        return [scalar_part(product) * each for each in expanded(space, build.multiply(*word), x)]

    for product in (part for each in space.summands(residual) for part in opened(each)):
        groups.setdefault(space.word(product), []).append(scalar_part(product))
    return {word: bracketed(space, scalars) for word, scalars in groups.items()}


def _inverse(space: Workspace, word: Word) -> Expr:
    return (space.letter(build.multiply(*word)) if len(word) > 1 else space.chained(word)) ** -1


def eigenproblem(residual: Term, setting: Premises) -> tuple[Term, Term, list[Term]]:
    """A and λ of `A x = λ x`, and what was divided by."""
    space, x = Workspace(setting), setting.unknown
    groups = _by_word(space, residual)
    if len(groups) < 2 or any(word[-1] != x for word in groups):
        raise StepError(f"each term must be a matrix or a scalar times {plain(x)}")

    def fitness(word: Word) -> tuple[bool, bool, bool]:
        invertible = len(word) > 1 and is_invertible(build.multiply(*word[:-1]), setting)
        return len(word) == 1, invertible, is_negative(groups[word])

    metric = max(groups, key=fitness)
    others = [
        scalar * space.chained(word[:-1]) for word, scalar in groups.items() if word != metric
    ]
    gain = bracketed(space, others)
    matrix = space.term(_inverse(space, metric[:-1]) * (gain / scalar_part(gain)))
    divisors = [space.term(scalar_part(gain)), *[build.multiply(*metric[:-1])] * (len(metric) > 1)]
    return matrix, space.term(-groups[metric] / scalar_part(gain)), divisors


def direction(residual: Term, setting: Premises) -> tuple[Term, Term, list[Term]]:
    """c and v of `x = c v`, where v is free of x, and what was divided by."""
    space, x = Workspace(setting), setting.unknown
    groups = _by_word(space, residual)
    own = [word for word in groups if x in build.group(*word).symbols]
    known = [word for word in groups if word not in own]
    linear = len(own) == 1 and own[0][-1] == x and x not in build.group(*own[0][:-1]).symbols
    rest = bracketed(space, [-groups[word] * space.chained(word) for word in known])
    if not linear or not known or space.holding(sympy.Mul(*rest.args_cnc()[1]), x):
        raise StepError(
            f"the equation is not of the form a A {plain(x)} = b v, for scalars a and b"
        )
    scalar, matrix = groups[own[0]], own[0][:-1]
    value = space.term(_inverse(space, matrix) * (rest / scalar_part(rest)))
    divisors = [space.term(scalar), *[build.multiply(*matrix)] * bool(matrix)]
    return space.term(scalar_part(rest) / scalar), value, divisors
