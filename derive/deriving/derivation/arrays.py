"""From sums over samples to products of matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import expanded
from derive.deriving.derivation.layout import is_inner_product
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Shape, Term


def range_of(term: Term) -> tuple[Term, ...]:
    """The index and the limits of the first sum."""
    for part in term.walk():
        if part.op is Op.SUM and part.args[2:3] == (build.ONE,) and part.args[3:]:
            return part.args[1:]
    raise StepError("there is no sum from 1 to write with matrices")


def stacked(member: Term, limits: Sequence[Term]) -> Term:
    if limits[0] not in member.symbols:
        raise StepError(f"{plain(member)} lacks the index {plain(limits[0])} of the sum")
    row = member if build.dimensions(member)[0] == build.ONE else build.transpose(member)
    return build.stack(row, *limits)


def diagonal_of(stack: Term, names: Sequence[tuple[Term, Term]], setting: Premises) -> Term:
    """In terms of the arrays that have names, if they suffice."""
    stacking = _Stacking(build.bind(Op.SUM, *stack.args), names, setting)
    try:
        return build.diagonal(
            stacking.space.term(stacking.vector(stacking.space.product(stack.args[0])))
        )
    except StepError:
        return build.diagonal(stack)


def of_each(
    space: Workspace, scalar: Term, shape: Shape, array_of: Callable[[Term], Term | None]
) -> Term:
    """The array of a formula's values, given the arrays of some of its parts. `array_of` gives a
    constant back as it is.
    """

    def visit(part: Term) -> Term:
        if (found := array_of(part)) is not None:
            return found
        if part.op is Op.ADD:
            arrays = (visit(arg) for arg in part.args)
            ones = space.letter(build.filled(1, shape))
            terms = (space.product(each) * (1 if each.shape else ones) for each in arrays)
            return space.sum(terms, shape)
        if part.op is Op.POWER and part.args[1] == build.TWO:
            return build.hadamard(*[visit(part.args[0])] * 2)
        if part.op is Op.MULTIPLY and not any(arg.shape for arg in part.args):
            factors = [space.product(visit(arg)) for arg in part.args]
            arrays = (space.term(f / scalar_part(f)) for f in factors if not f.is_commutative)
            scale = sympy.Mul(*map(scalar_part, factors))
            return space.term(scale * space.product(reduce(build.hadamard, arrays)))
        if part.op is Op.FUNCTION and len(part.args) == 1:
            return build.entrywise(lambda x: build.function(part.data, x), visit(part.args[0]))
        raise StepError(f"no vector or matrix has the entries {plain(part)}; name one")

    return visit(scalar)


def in_matrix_form(term: Term, names: Sequence[tuple[Term, Term]], setting: Premises) -> Term:
    if term.op is not Op.SUM or len(term.args) != 4:
        parts = [in_matrix_form(arg, names, setting) for arg in term.args]
        return build.rebuild(term, parts)
    return _Stacking(term, names, setting).total()


class _Stacking:
    def __init__(self, total: Term, names: Sequence[tuple[Term, Term]], setting: Premises) -> None:
        self.space, self.sum, self.names = Workspace(setting), total, names
        self.index, self.shape = total.args[1], (total.args[3], build.ONE)

    def total(self) -> Term:
        space, body = self.space, self.sum.args[0]
        try:
            return space.sum(map(self._of_product, space.summands(body)), self.sum.shape)
        except StepError:
            return space.sum(map(self._of_product, expanded(space, body)), self.sum.shape)

    def _named(self, row: Term, diagonal: bool = False) -> Term | None:
        for name, value in self.names:
            array = value.args[0] if diagonal and value.op is Op.DIAGONAL else value
            if array.op is Op.STACK and (array is not value) == diagonal:
                own = build.substitute(array.args[0], {array.args[1]: self.index})
                if array.args[2:] == self.sum.args[2:] and self.space.setting.equal(own, row):
                    return name
        return None

    def _array_of(self, part: Term) -> Term | None:
        if self.index not in part.symbols:
            return part
        if is_inner_product(part):
            for head, *rest in (part.args, self.space.setting.mirrored(part.args)):
                if self.index not in build.group(*rest).symbols and (rows := self._named(head)):
                    return build.multiply(rows, *rest)
        return self._named(part)

    def vector(self, scalar: Expr) -> Expr:
        array = of_each(self.space, self.space.term(scalar), self.shape, self._array_of)
        ones = self.space.letter(build.filled(1, self.shape))
        return self.space.product(array) * (1 if array.shape else ones)

    def _matrix(self, row: Term) -> Expr:
        if (name := self._named(row)) is None:
            raise StepError(f"no matrix has the rows {plain(row)}; name one")
        return self.space.letter(name)

    def _of_product(self, product: Expr) -> Expr:
        space, word = self.space, self.space.word(product)
        moving = space.holding(scalar_part(product), self.index)
        fixed, weight = scalar_part(product).as_independent(*moving, as_Add=False)
        if not moving:
            fixed, weight = scalar_part(product), sympy.S.One
        if len(word) == 1:
            return (
                fixed
                * space.transposed(self._matrix(space.setting.transpose(word[0])))
                * self.vector(weight)
            )
        if len(word) == 2:
            first, second = self._matrix(space.setting.transpose(word[0])), self._matrix(word[1])
            middle = self._named(space.term(weight), diagonal=True)
            if middle is None and weight != 1:
                middle = build.diagonal(space.term(self.vector(weight)))
                same = (name for name, value in self.names if space.setting.equal(value, middle))
                middle = next(same, middle)
            return fixed * space.transposed(first) * space.product(middle or build.ONE) * second
        if word:
            raise StepError(f"{plain(space.term(product))} has too many factors for a matrix form")
        base, exponent = weight.as_base_exp()
        if exponent == 2:
            return fixed * space.letter(build.norm(space.term(self.vector(base)))) ** 2
        first = sympy.Mul.make_args(weight)[0] if weight.is_Mul else sympy.S.One
        pair = space.transposed(self.vector(first)) * self.vector(weight / first)
        return fixed * space.contracted(pair)
