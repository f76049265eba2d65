"""Derivatives, gradients and Jacobians.

SymPy applies the rules for scalars, one bracket at a time, so the author's brackets survive. Its
matrix derivatives are unsound, so those of inner products, traces and determinants are our own.
"""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from derive.deriving.derivation.definitions import depends_on
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import bottom_up, squared_norm, summed
from derive.deriving.derivation.factoring import bracketed, simplify
from derive.deriving.derivation.logarithms import with_densities_written
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.bridge.counterparts import FUNCTIONS
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve


def derivative(term: Term, variable: Term, setting: Premises) -> Term:
    """The variable is that of the setting, or a power of it such as σ² or Σ⁻¹."""

    def without_norm(part: Term) -> Term:
        squared = part.op is Op.POWER and part.args[0].op is Op.NORM and part.args[1] == build.TWO
        return squared_norm(part.args[0]) if squared else part

    space, shape = Workspace(setting), build.derivative(term, variable).shape
    term = bottom_up(with_densities_written(term, setting), without_norm)
    if variable.shape or variable == setting.unknown:
        return space.sum(_Slopes(space, variable).of(term), shape)
    slopes = _Slopes(space, setting.unknown)
    (rate,) = slopes.of(variable)
    return space.sum((product / rate for product in slopes.of(term)), shape)


class _Slopes:
    def __init__(self, space: Workspace, variable: Term) -> None:
        self.space = space
        self.variable = variable
        self.x = space.setting.unknown

    def of(self, term: Term) -> list[Expr]:
        products = self.space.summands(term)
        return gathered(part for product in products for part in self._of_product(product))

    def _of_product(self, product: Expr) -> Iterable[Expr]:
        space, scalar = self.space, scalar_part(product)
        word, matrix = product / scalar, build.multiply(*space.word(product))
        for letter in space.letters(scalar):
            if depends_on(space.meaning(letter), self.x):
                slope = self._of_factor(space.meaning(letter))
                if word != 1 and self.variable.shape:  # a row of the Jacobian for each component
                    column = word if build.dimensions(matrix)[1] == build.ONE else None
                    slope = (column or space.transposed(word)) * space.transposed(slope)
                else:
                    slope *= word
                yield from self._opened(sympy.diff(scalar, letter) * slope)
        if depends_on(matrix, self.x):
            yield from self._opened(scalar * self._of_factor(matrix))

    def _opened(self, product: Expr) -> list[Expr]:
        """A bracket with nothing but a sign before it is no bracket."""
        lone = (product.is_Symbol or (-product).is_Symbol) and product.free_symbols
        return self.space.summands(self.space.term(product)) if lone else [product] * (product != 0)

    def _of_factor(self, term: Term) -> Expr:
        space, shape = self.space, build.derivative(term, self.variable).shape
        if term == self.variable:
            return sympy.S.One
        if term.op is Op.SUM and (result := self._of_sum(term)) is not None:
            return result
        is_product = term.op in (Op.MULTIPLY, Op.DIVIDE) and not space.product(term).is_Symbol
        if term.op is Op.ADD or (is_product and term.shape is None):
            return bracketed(space, self.of(term), shape)
        if term.shape is None and (term.op is Op.POWER or term.data in FUNCTIONS):
            return self._by_chain_rule(term)
        return self._of_matrix_expression(term)

    def _by_chain_rule(self, term: Term) -> Expr:
        space, slots = self.space, sympy.symbols(f"slot:{len(term.args)}", real=True)
        outer = (sympy.Pow if term.op is Op.POWER else FUNCTIONS[term.data])(*slots)
        insides = dict(zip(slots, map(space.product, term.args), strict=True))
        parts = []
        for slot, inside in zip(slots, term.args, strict=True):
            if depends_on(inside, self.x):
                slope = outer.diff(slot).xreplace({outer: space.letter(term)}).xreplace(insides)
                parts.append(space.closed(slope) * bracketed(space, self.of(inside)))
        return bracketed(space, gathered(parts))

    def _of_sum(self, term: Term) -> Expr | None:
        """Of Σⱼ f(μⱼ), only the term j = k moves with μₖ."""
        body, index = term.args[:2]
        members = {part for part in body.symbols if depends_on(part, self.x)}
        members = {part for part in members if part.data == self.x.data}
        shape = build.derivative(term, self.variable).shape
        if not any(index in member.symbols for member in members):
            slope = bracketed(self.space, self.of(body), shape)
            return summed(self.space, slope, term) if slope != 0 else slope
        if len(members) > 1 or index not in (indices := members.pop().args):
            return None
        chosen = build.substitute(body, {index: self.x.args[indices.index(index)]})
        return bracketed(self.space, self.of(chosen), shape)

    def _of_matrix_expression(self, term: Term) -> Expr:
        space, setting = self.space, self.space.setting
        try:
            result = resolve(build.derivative(term, self.variable), Normalizer(setting.assumptions))
        except (OverBudget, Undefined) as error:
            raise StepError(f"{plain(term)} could not be differentiated: {error}") from error
        if result.has(Op.DERIVATIVE):
            raise StepError(f"no rule differentiates {plain(term)} by {plain(self.variable)}")
        return bracketed(space, space.summands(simplify(result, setting)), result.shape)
