"""Polynomials in a scalar, and quadratic forms in a vector."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import expanded, multiplied_out
from derive.deriving.derivation.factoring import factored, with_mirrors_joined
from derive.deriving.derivation.layout import is_inner_product, raised
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Shape, Term


def _degree_and_coefficient(space: Workspace, product: Expr) -> tuple[int, Expr]:
    x, holding = space.setting.unknown, space.holding(product, space.setting.unknown)
    rest, power = product.as_coeff_exponent(holding[0]) if holding else (product, 0)
    base = space.meaning(holding[0]) if holding else x
    if is_inner_product(base) and power == 1 and base.args[-1] == x:
        if base.args[0] == build.transpose(x):
            power, rest = 2, rest * space.chained(base.args[1:-1])
        else:
            rest *= space.chained(space.setting.mirrored(base.args[:-1]))
    elif holding and (base != x or x.shape):
        rest = product
    if space.holding(rest, x) or power % 1 or power < 0:
        raise StepError(f"{plain(space.term(product))} is not a power of {plain(x)}")
    return int(power), rest


def order(term: Term, setting: Premises) -> Term:
    """The terms by falling degree."""
    space = Workspace(setting)

    def degree(product: Expr) -> int:
        parts = with_mirrors_joined(space, multiplied_out(space, product, setting.unknown))
        return max((_degree_and_coefficient(space, part)[0] for part in parts), default=0)

    return space.sum(sorted(space.summands(term), key=degree, reverse=True), term.shape)


def by_degree(space: Workspace, products: Iterable[Expr]) -> dict[int, list[Expr]]:
    """The terms of each coefficient, by falling degree."""
    groups: dict[int, list[Expr]] = {}
    for product in with_mirrors_joined(space, list(products)):
        degree, rest = _degree_and_coefficient(space, product)
        groups.setdefault(degree, []).append(rest)
    return dict(sorted(groups.items(), reverse=True))


def coefficients(term: Term, setting: Premises) -> dict[int, Term]:
    """By falling degree. For a vector x they are W, w and w₀ of `xᵀWx + wᵀx + w₀`."""
    space, x = Workspace(setting), setting.unknown
    in_sums = any(part.op is Op.SUM and x in part.symbols for part in term.walk())
    shapes: dict[int, Shape] = {2: (x.shape[0], x.shape[0])} if x.shape else {}
    groups = by_degree(space, expanded(space, term, x if in_sums else None))
    return {n: factored(space, group, shapes.get(n, term.shape)) for n, group in groups.items()}


def polynomial(found: Mapping[int, Term], setting: Premises) -> Term:
    space, x, terms = Workspace(setting), setting.unknown, []
    for degree, coefficient in found.items():
        if degree == 0:
            terms.append(coefficient)
        elif x.shape is None:
            power = raised(x, degree)
            terms.append(power if coefficient == build.ONE else build.multiply(coefficient, power))
        else:
            own = space.product(coefficient)
            word = space.word(own)
            word = (build.transpose(x), *word) if degree == 2 else setting.mirrored(word)
            terms.append(space.term(space.contracted(scalar_part(own) * space.chained((*word, x)))))
    return build.add(*terms)
