"""Derivatives, gradients and Jacobians.

SymPy applies the rules for scalars, one bracket at a time, so the author's brackets survive. Its
matrix derivatives are unsound, so those of inner products, traces and determinants are our own.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import sympy

from derive.deriving.derivation.arrays import of_each
from derive.deriving.derivation.definitions import Definitions, depends_on
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import (
    bottom_up,
    expanded,
    is_function,
    squared_norm,
    summed,
)
from derive.deriving.derivation.factoring import bracketed, positive_first, simplify, without_minus
from derive.deriving.derivation.logarithms import with_densities_written
from derive.deriving.derivation.naming import abbreviated, instances
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.sums import unused_index
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, is_negative, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.bridge.counterparts import FUNCTIONS
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.monotony import with_part
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import fresh
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve


def derivative(term: Term, variable: Term, setting: Premises, names: Definitions) -> Term:
    """The variable is that of the setting, or a power of it such as σ² or Σ⁻¹. The chain rule goes
    through the defined names, which stay in the result.
    """

    def without_norm(part: Term) -> Term:
        squared = part.op is Op.POWER and part.args[0].op is Op.NORM and part.args[1] == build.TWO
        return squared_norm(part.args[0]) if squared else part

    space, shape = Workspace(setting), build.derivative(term, variable).shape
    term = bottom_up(with_densities_written(term, setting), without_norm)
    if variable.shape or variable == setting.unknown:
        products = positive_first(space, _Slopes(space, variable, names).of(term))
        return space.sum((_with_sign_inside(space, each) for each in products), shape)
    slopes = _Slopes(space, setting.unknown, names)
    (rate,) = slopes.of(variable)
    return space.sum((product / rate for product in slopes.of(term)), shape)


def _with_sign_inside(space: Workspace, product: Expr) -> Expr:
    """Σ (p − y) x for −Σ (y − p) x."""
    total = space.meaning(-product) if (-product).is_Symbol else None
    if total is None or total.op is not Op.SUM:
        return product
    body = without_minus(space, -space.product(total.args[0]))
    return product if is_negative(body) else summed(space, body, total)


class _Slopes:
    def __init__(self, space: Workspace, variable: Term, names: Definitions) -> None:
        self.space = space
        self.variable = variable
        self.names = names
        self.x = space.setting.unknown

    def moves(self, term: Term) -> bool:
        return depends_on(self.names.written_out(term), self.x)

    def of(self, term: Term) -> list[Expr]:
        products = self.space.summands(term)
        return gathered(part for product in products for part in self._of_product(product))

    def _of_product(self, product: Expr) -> Iterable[Expr]:
        space, scalar = self.space, scalar_part(product)
        word, matrix = product / scalar, build.multiply(*space.word(product))
        for letter in space.letters(scalar):
            if self.moves(space.meaning(letter)):
                slope = self._of_factor(space.meaning(letter))
                if word != 1 and self.variable.shape:  # a row of the Jacobian for each component
                    column = word if build.dimensions(matrix)[1] == build.ONE else None
                    slope = (column or space.transposed(word)) * space.transposed(slope)
                else:
                    slope *= word
                yield from self._opened(sympy.diff(scalar, letter) * slope)
        if self.moves(matrix):
            yield from self._opened(scalar * self._of_factor(matrix))

    def _opened(self, product: Expr) -> list[Expr]:
        """A bracket with nothing but a sign before it is no bracket."""
        lone = (product.is_Symbol or (-product).is_Symbol) and product.free_symbols
        return self.space.summands(self.space.term(product)) if lone else [product] * (product != 0)

    def _of_factor(self, term: Term) -> Expr:
        space, shape = self.space, build.derivative(term, self.variable).shape
        if term == self.variable:
            return sympy.S.One
        if term.shape is None and (value := self.names.meaning(term)) is not None:
            slope = bracketed(space, self.of(with_densities_written(value, space.setting)), shape)
            return self._in_terms_of(term, value, slope)
        if term.op is Op.SYMBOL and term.shape is None and self.variable == self.x:
            pairs = zip(term.args, self.x.args, strict=True)
            return sympy.Mul(*(self._delta(*pair) for pair in pairs))
        if term.op is Op.CALL and len(term.args) == 2 and not (term.shape or term.args[1].shape):
            inside = term.args[1]
            if inside.op is Op.SYMBOL:
                outer = space.letter(build.derivative(term, inside))
                return outer * bracketed(space, self.of(inside), shape)
        if term.op is Op.PROBABILITY:
            return space.letter(build.derivative(term, self.variable))
        if term.op is Op.INTEGRAL and not self.moves(build.group(*term.args[1:])):
            return summed(space, bracketed(space, self.of(term.args[0]), shape), term)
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
            if self.moves(inside):
                slope = outer.diff(slot).xreplace({outer: space.letter(term)}).xreplace(insides)
                parts.append(space.closed(slope) * bracketed(space, self.of(inside)))
        return bracketed(space, gathered(parts))

    def _delta(self, first: Term, second: Term) -> Expr:
        if first == second or None not in (first.number, second.number):
            return sympy.Integer(first == second)
        return self.space.letter(build.function("kronecker_delta", first, second))

    def _in_terms_of(self, name: Term, value: Term, slope: Expr) -> Expr:
        """The slope of a sigmoid or a softmax is shortest in its own values. To find that form,
        solve the definition for its exponential.
        """
        space, general = self.space, self.names.indices
        written = space.term(slope)
        forms = [abbreviated(written, name, value, space.setting, general)]
        formula = space.opened(value, functions=False)
        letters = [x for x in space.letters(formula) if is_function(space.meaning(x), "exp")]
        if (
            len(letters) == 1
            and len(roots := sympy.solve(formula - space.letter(name), letters[0])) == 1
        ):
            exponential, root = space.meaning(letters[0]), space.term(space.closed(roots[0]))
            whole = space.opened(space.term(scalar_part(slope)), functions=False)
            known = {
                space.letter(build.substitute(exponential, choice)): space.opened(
                    build.substitute(root, choice), functions=False
                )
                for choice in instances(exponential, written, general | set(name.args))
            }
            scalar = space.closed(sympy.factor(whole.xreplace(known)))
            forms.append(space.term(without_minus(space, scalar) * (slope / scalar_part(slope))))
        return space.product(
            min(
                forms, key=lambda form: (any(is_function(p, "exp") for p in form.walk()), form.size)
            )
        )

    def _of_sum(self, term: Term) -> Expr | None:
        """Of Σⱼ f(μⱼ), only the term j = k moves with μₖ."""
        space, (body, index) = self.space, term.args[:2]
        members = {part for part in body.symbols if part.data == self.x.data and self.moves(part)}
        shape = build.derivative(term, self.variable).shape
        named = self.names.hiding(body, self.x)
        if not named and not any(index in member.symbols for member in members):
            slope = bracketed(space, self.of(body), shape)
            return summed(space, slope, term) if slope != 0 else slope
        if not named and len(members) == 1 and index in (indices := next(iter(members)).args):
            chosen = build.substitute(body, {index: self.x.args[indices.index(index)]})
            return bracketed(space, self.of(chosen), shape)
        if index in self.x.symbols:
            index = unused_index(self.names.written_out(term), self.x, after=index)
            body = build.substitute(body, {term.args[1]: index})
            term = build.rebuild(term, [body, index, *term.args[2:]])
        return bracketed(space, self._sifted(self.of(body), term), shape)

    def _sifted(self, products: list[Expr], like: Term) -> list[Expr]:
        """The sum of the products over the range of `like`, where Σⱼ δⱼₖ f(j) is f(k)."""
        space, index = self.space, like.args[1]
        shape = build.derivative(like, self.variable).shape
        body = space.sum(products, shape)
        for part in body.walk():
            if is_function(part, "kronecker_delta") and part.args[0] == index:
                without, with_it = (with_part(body, part, n) for n in (build.ZERO, build.ONE))
                rest = space.summands(simplify(without, space.setting))
                picked = (
                    expanded(space, build.subtract(with_it, without))
                    if rest
                    else space.summands(simplify(with_it, space.setting))
                )
                one = build.substitute(space.sum(picked, shape), {index: part.args[1]})
                return [*self._sifted(rest, like), *space.summands(one)]
        whole = bracketed(space, products, shape)
        if (
            len(products) > 1
            and body.size > (opened := space.sum(expanded(space, body), shape)).size
        ):
            whole = bracketed(space, expanded(space, opened), shape)
        return [summed(space, whole, like)] if whole != 0 else []

    def _of_matrix_expression(self, term: Term) -> Expr:
        space, setting = self.space, self.space.setting
        named = self.names.hiding(term, self.x)
        if named and term.shape is None and all(name.shape for name in named):
            return bracketed(space, self._through(term, named), self.variable.shape)
        result = self._by_our_rules(self.names.exposing(term, self.x))
        for name, value in named.items():
            result = abbreviated(result, name, value, setting)
        return bracketed(space, space.summands(result), result.shape)

    def _by_our_rules(self, term: Term) -> Term:
        setting = self.space.setting
        try:
            result = resolve(build.derivative(term, self.variable), setting.normalizer())
        except (OverBudget, Undefined) as error:
            raise StepError(f"{plain(term)} could not be differentiated: {error}") from error
        if result.has(Op.DERIVATIVE):
            raise StepError(f"no rule differentiates {plain(term)} by {plain(self.variable)}")
        return simplify(result, setting)

    def _through(self, term: Term, named: dict[Term, Term]) -> list[Expr]:
        """Backpropagation: the gradient by each named array, carried back through its formula."""
        space, setting, nothing = self.space, self.space.setting, Definitions()
        direct = depends_on(term, self.x)
        parts = _Slopes(space, self.variable, nothing).of(term) if direct else []
        for name, value in named.items():
            outer = derivative(term, name, replace(setting, variable=name), nothing)
            weight = scalar_part(product := bracketed(space, space.summands(outer), name.shape))
            if weight == 0:
                continue
            outer = space.term(product / weight, name.shape)
            while value.op is Op.ENTRYWISE:
                outer, value = build.hadamard(outer, self._of_each(value, name)), value.args[2]
            slot = fresh(term, name, like=name)
            pairing = build.multiply(build.transpose(slot), value)
            pairing = build.trace(pairing) if pairing.shape else pairing
            inner = space.sum(self.of(pairing), self.variable.shape)
            inner = simplify(build.substitute(inner, {slot: outer}), setting)
            parts += [weight * each for each in space.summands(inner)]
        return gathered(parts)

    def _of_each(self, function: Term, name: Term) -> Term:
        """The slope of an activation at each entry, in terms of its own values where it can be."""
        (body, entry, array), setting = function.args, self.space.setting
        own = fresh(function)
        names = Definitions(((own, body),))
        slope = derivative(own, entry, replace(setting, variable=entry), names)
        if entry in slope.symbols or self.names.meaning(name) != function:
            slope = names.written_out(slope)
            return build.entrywise(lambda x: build.substitute(slope, {entry: x}), array)

        def array_of(part: Term) -> Term | None:
            return name if part == own else None if own in part.symbols else part

        return of_each(self.space, slope, build.dimensions(name), array_of)
