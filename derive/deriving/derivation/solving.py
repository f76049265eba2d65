"""Solving an equation for a scalar, a vector or a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import ending_in, expanded, is_function
from derive.deriving.derivation.factoring import (
    bracketed,
    common_factor,
    factored,
    quotient,
    simplify,
    square_and_rest,
    without_minus,
)
from derive.deriving.derivation.logarithms import combine_logs
from derive.deriving.derivation.polynomials import by_degree
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.sums import split_sums
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, is_negative, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.monotony import with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import fresh
from derive.maths.algebra.terms import Op, Term

Word = tuple[Term, ...]


@dataclass(frozen=True)
class Solution:
    """The `divisors` must not be 0, or singular. `via` are terms that vanish together with the
    equation's residual, each a small enough step from the one before for the kernel.
    """

    value: Term
    divisors: tuple[Term, ...] = ()
    via: tuple[Term, ...] = ()


def solution(residual: Term, target: Term, setting: Premises) -> Solution:
    """Where the residual is 0. The target is the variable, or a power of it such as σ²."""
    found = _solution(residual, target, setting)
    if found.value.has(Op.SUM) and target.shape is None:  # its sums may cancel in part
        with suppress(StepError):
            other = _solution(split_sums(residual, setting), target, setting)
            return min(found, other, key=lambda each: each.value.size)
    return found


def _solution(residual: Term, target: Term, setting: Premises) -> Solution:
    space, x = Workspace(setting), setting.unknown
    if x not in residual.symbols:
        raise StepError(f"{plain(x)} does not occur in the equation")
    products = expanded(space, residual, x)
    if x.shape:
        return _matrix_solution(space, products, residual)
    if residual.shape:
        raise StepError(f"an equation between vectors cannot be solved for the scalar {plain(x)}")
    divisor = sympy.fraction(common_factor(products))[1]
    if holding := space.holding(divisor, x):
        cleared = divisor.as_independent(*holding, as_Add=False)[1]
        products = expanded(space, space.sum(product * cleared for product in products), x)
    shared = common_factor(products)
    for letter in space.holding(shared, x):
        if letter.is_nonzero and space.meaning(letter) != x:
            divisor = letter ** shared.as_coeff_exponent(letter)[1]
            products = [product / divisor for product in products]
    holding = space.holding(sympy.Add(*products), x)
    if (
        len(holding) == 1
        and space.meaning(holding[0]).op in (Op.FUNCTION, Op.POWER)
        and target == x
    ):
        return _inverted(space, products, holding[0])
    if len(holding) > 1 and all(is_function(space.meaning(each), "exp") for each in holding):
        return _balanced(space, products)
    step = 1 if target == x else int(target.args[1].data)
    groups = by_degree(space, products)
    if max(groups, default=0) not in (step, 2 * step) or any(degree % step for degree in groups):
        raise StepError(f"the equation is not linear or quadratic in {plain(target)}")
    return _roots(space, {n // step: factored(space, group) for n, group in groups.items()})


def isolated(residual: Term, target: Term, setting: Premises) -> tuple[Term, Term]:
    """a and b such that the residual is a (target − b). The target may be any part, or a ratio."""
    t = fresh(residual)
    changed = with_part(residual, target, t)
    if changed == residual and target.op is Op.DIVIDE:
        changed = with_part(residual, target.args[0], build.multiply(t, target.args[1]))
    space = Workspace(Premises(setting.assumptions, t))
    space.summands(residual)
    groups = by_degree(space, expanded(space, changed, t)) if changed.shape is None else {}
    if max(groups, default=0) != 1:
        raise StepError(f"the row is not linear in {plain(target)}")
    slope, rest = (factored(space, groups.get(degree, [])) for degree in (1, 0))
    value = quotient(space, build.negate(rest), slope)
    if any(
        part in value.walk()
        for part in (target.args if target.op is Op.DIVIDE else [target])
        if part.symbols
    ):
        raise StepError(f"the row depends on more than the ratio {plain(target)}")
    return slope, value


def _roots(space: Workspace, coefficients: dict[int, Term]) -> Solution:
    unknown, leading = sympy.Symbol("unknown"), (coefficients[max(coefficients)],)
    terms = (space.product(value) * unknown**degree for degree, value in coefficients.items())
    roots = sympy.roots(sympy.Add(*terms), unknown, multiple=True)
    if len(roots) == 1:
        parts = map(space.term, sympy.fraction(space.closed(roots[0])))
        return Solution(quotient(space, *parts), leading)
    a = space.product(*leading)
    centre, square = sympy.expand(sum(roots) * a), sympy.expand(((roots[1] - roots[0]) * a) ** 2)
    if square.is_negative:
        raise StepError("the equation has no real solution")
    radicand = simplify(space.term(space.closed(square)), space.setting)
    spread, rest = square_and_rest(space, radicand)
    if centre == 0 and rest != build.ZERO and space.setting.sign(space.setting.unknown) == 1:
        value = space.term(space.closed(sympy.factor(square / (2 * a) ** 2)))
        return Solution(build.sqrt(value), leading)
    if rest != build.ONE:
        spread *= space.product(build.sqrt(rest))
    above = space.summands(space.term(centre))
    above += [space.letter(build.PLUS_MINUS) * spread] * (rest != build.ZERO)
    if len(above) < 2:
        return Solution(space.sum(product / (2 * a) for product in above), leading)
    shared = common_factor([*above, 2 * a]) * (-1 if is_negative(a) else 1)
    top, bottom = space.sum(product / shared for product in above), space.term(2 * a / shared)
    return Solution(top if bottom == build.ONE else build.divide(top, bottom), leading)


def _inverted(space: Workspace, products: Sequence[Expr], letter: Expr) -> Solution:
    """For an unknown that stands in one function only, as in `a exp(kx) = b`."""
    x, total = space.setting.unknown, sympy.Add(*products)
    try:
        found = sympy.solve(
            total.subs(letter, space.opened(space.meaning(letter))), space.letter(x)
        )
    except NotImplementedError:
        found = []
    if len(found) != 1:
        raise StepError(f"{plain(space.meaning(letter))} cannot be undone to give {plain(x)}")
    return Solution(space.term(space.closed(found[0])))


def _balanced(space: Workspace, products: Sequence[Expr]) -> Solution:
    """Of `a exp(kx) = b exp(mx)`, by way of its logarithm."""
    x, groups = space.setting.unknown, dict[Expr, list[Expr]]()
    for product in products:
        weight, growth = product.as_independent(*space.holding(product, x), as_Add=False)
        groups.setdefault(growth, []).append(weight)
    weights = [bracketed(space, group) for group in groups.values()]
    if len(groups) != 2 or 1 in groups:
        raise StepError(f"the exponentials cannot be undone to give {plain(x)}")
    first, second = (sympy.expand_log(sympy.log(space.opened(space.term(g)))) for g in groups)
    ratio = without_minus(space, -weights[0] / weights[1])
    log = space.product(build.function("log", space.term(ratio)))
    found = sympy.solve(first - second + log, space.letter(x))
    if len(found) != 1 or ratio.is_negative:
        raise StepError(f"the exponentials cannot be undone to give {plain(x)}")
    return Solution(combine_logs(space.term(space.closed(found[0])), space.setting))


def _matrix_solution(space: Workspace, products: list[Expr], residual: Term) -> Solution:
    """Of `A x = b`, `X A = B` or `A X B = C`, perhaps after multiplying by X or transposing."""
    x, shape, via = space.setting.unknown, residual.shape, []
    if shape is None:
        raise StepError(f"one scalar equation cannot be solved for {plain(x)}, which is no scalar")
    if any(build.transpose(x) in space.word(product) for product in products):
        products, shape = [space.transposed(product) for product in products], shape[::-1]
        via.append(space.sum(products, shape))
    for end in (0, -1):
        while (multiplier := _multiplier(space, products, end)) is not None:
            products = gathered(p * multiplier if end else multiplier * p for p in products)
            via.append(space.sum(products, shape))
    known, lefts, rights = [], [], []
    for product in products:
        scalar, word = ending_in(space, product, x)
        places = [place for place, factor in enumerate(word) if x in factor.symbols]
        if space.holding(scalar, x) or [word[place] for place in places] not in ([], [x]):
            raise StepError(f"{plain(space.term(product))} is not linear in {plain(x)}")
        if places:
            lefts.append((scalar, word[: places[0]]))
            rights.append((scalar, word[places[0] + 1 :]))
        else:
            known.append(-product)
    if not lefts:
        raise StepError(f"{plain(x)} cancels from the equation")
    on_left = len({word for _, word in rights}) == 1
    if not on_left and len({word for _, word in lefts}) > 1:
        raise StepError(f"{plain(x)} has different factors on both sides, so it cannot be isolated")
    terms, other = (lefts, rights[0][1]) if on_left else (rights, lefts[0][1])
    if on_left and not any(word for _, word in lefts):
        on_left, terms, other = False, rights, ()
    gain = bracketed(space, [scalar * space.chained(word) for scalar, word in terms])
    first, second = _inverse(space, space.word(gain)), _inverse(space, other)
    before, after = (first, second) if on_left else (second, first)
    scaled = [product / scalar_part(gain) for product in known]
    if other and space.word(gain):
        half = space.term(before * bracketed(space, scaled, shape), shape)
        whole = build.multiply(x, *(other if on_left else space.word(gain)))
        via.append(build.subtract(whole, half))
    value = before * bracketed(space, scaled, shape) * after
    divisors = (space.term(scalar_part(gain)), *_whole(space.word(gain)), *_whole(other))
    return Solution(space.term(value, x.shape), divisors, tuple(via))


def _multiplier(space: Workspace, products: Sequence[Expr], end: int) -> Expr | None:
    """What clears X⁻¹, or an invertible matrix that all terms share, from one end of the words."""
    x, words = space.setting.unknown, [space.word(product) for product in products]
    ends = [word[end] if word else None for word in words]
    if any(each and each.op is Op.POWER and each.args[0] == x for each in ends):
        negative = any(each and each.args[1:] and (each.args[1].number or 0) < 0 for each in ends)
        return space.letter(x) if negative else None
    shared = ends[0] if len(set(ends)) == 1 else None
    if shared and x not in shared.symbols and is_invertible(shared, space.setting):
        return space.product(shared) ** -1
    return None


def _whole(word: Word) -> list[Term]:
    return [build.multiply(*word)] if word else []


def _inverse(space: Workspace, word: Word) -> Expr:
    for matrix in _whole(word):
        rows, columns = build.dimensions(matrix)
        if rows != columns:
            raise StepError(f"{plain(matrix)} is not square, so it cannot be inverted")
        return (space.letter(matrix) if len(word) > 1 else space.product(matrix)) ** -1
    return sympy.S.One


def is_invertible(matrix: Term, setting: Premises) -> bool:
    """By assumption, or as a definite matrix plus others of the form BᵀB and BᵀSB."""
    if matrix.op is Op.POWER and matrix.args[1] == build.MINUS_ONE:
        return True
    if setting.assumptions.holds(matrix, Trait.INVERTIBLE):
        return True
    if matrix.op is not Op.ADD:
        return False
    space, definite = Workspace(setting), False
    for product in space.summands(matrix):
        word = space.word(product)
        middle = [word[len(word) // 2]] if len(word) % 2 else []
        bases = (factor.args[0] if factor.op is Op.POWER else factor for factor in middle)
        positive = all(setting.assumptions.holds(base, Trait.POSITIVE_DEFINITE) for base in bases)
        if not (positive and scalar_part(product).is_positive and setting.mirrored(word) == word):
            return False
        definite = definite or len(word) < 2
    return definite


def provisos(divisor: Term, setting: Premises) -> list[Term]:
    """What must not be 0 for a division to be allowed, beyond what is assumed."""
    if divisor.shape:
        factors = [] if is_invertible(divisor, setting) else [build.determinant(divisor)]
    else:
        space = Workspace(setting)
        letters = space.letters(space.product(divisor))
        factors = [space.meaning(letter) for letter in letters if not letter.is_nonzero]
    return [build.relation("≠", factor, build.ZERO) for factor in factors]
