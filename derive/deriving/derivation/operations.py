"""The named operations. Each has SymPy propose a row, which `Record` proves before keeping it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

from derive.deriving.derivation import (
    expanding,
    factoring,
    integrating,
    logarithms,
    polynomials,
    solving,
)
from derive.deriving.derivation.domain import admissible, needs
from derive.deriving.derivation.entries import RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula
from derive.deriving.derivation.layout import base_of
from derive.deriving.derivation.naming import abbreviated, is_answer_for
from derive.deriving.derivation.proving import is_free_of
from derive.deriving.derivation.record import Record
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Workspace
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Operations(Record):
    """On an equation a rewriting acts on both sides. One that changes nothing adds no row."""

    __slots__ = ()

    def substitute(self, *names: Formula) -> Self:
        """Replace defined names by their values: all of them, or those listed."""
        definitions, only = self._state.definitions, [self._term(name) for name in names]
        for name in only:
            if definitions.meaning(name) is None:
                raise StepError(f"{plain(name)} has no definition")
        sides = (self.last.left, self.last.right)[not self.last.is_equation :]
        used = Words.listing(only or list(definitions.used_in(*sides)))
        return self._rewrite(
            lambda term, _: definitions.substituted(term, only), Words.of("Substitute for ") + used
        )

    def suppose(self, values: Mapping[Any, Formula]) -> Self:
        """Go on in the special case where these symbols have these values."""
        pairs: dict[Term, Term] = {}
        for name, value in values.items():
            self, _ = self._read(value)
            pairs[self._term(name)] = self._term(value)
        definitions = self._state.definitions
        for pair in pairs.items():
            if pair[0].op not in (Op.SYMBOL, Op.PROBABILITY):
                raise StepError(f"{plain(pair[0])} is not a symbol")
            definitions = definitions.adding(*pair)
        stated = Words.listing([build.relation("=", *pair) for pair in pairs.items()])
        return self._with(definitions=definitions)._rewrite(
            lambda term, _: build.substitute(term, pairs),
            Words.of("Suppose that ") + stated + ". Then",
        )

    def expand(self) -> Self:
        """Multiply out, after writing out any density."""

        def rule(term: Term, setting: Premises) -> Term:
            if term.has(Op.DENSITY):
                term = logarithms.with_densities_written(term, setting)
            return expanding.expand(term, setting)

        return self._rewrite(rule, "Multiply out")

    def expand_powers(self) -> Self:
        """Expand each power of a sum, and keep it in its brackets."""
        return self._rewrite(expanding.expand_powers, "Expand the powers")

    def factor(self) -> Self:
        return self._rewrite(factoring.factor, "Factor")

    def simplify(self) -> Self:
        """Cancel and gather like terms, without multiplying out."""
        return self._rewrite(factoring.simplify, "Simplify")

    def split_logs(self) -> Self:
        return self._rewrite(logarithms.split_logs, "Split the logarithms")

    def combine_logs(self) -> Self:
        return self._rewrite(logarithms.combine_logs, "Combine the logarithms")

    def split_sums(self) -> Self:
        return self._rewrite(expanding.split_sums, "Sum term by term")

    def integrate(self) -> Self:
        """Work out definite integrals; those of Gaussians with the distribution function Φ."""
        return self._rewrite(integrating.integrate, "Integrate")

    def order(self) -> Self:
        """Sort the terms by falling powers of the variable."""
        return self._rewrite(polynomials.order, Words.of("Order by powers of {}", self._variable))

    def scale(self, factor: Formula) -> Self:
        """Multiply both sides of an equation, or the top and bottom of a fraction."""
        self, _ = self._read(factor)
        multiplier, setting = self._term(factor), self._state.setting
        if multiplier.shape is not None:
            raise StepError(f"{plain(multiplier)} is not a scalar")
        unsure = multiplier.symbols and setting.sign(multiplier) is None
        provided = (build.relation("≠", multiplier, build.ZERO),) if unsure else ()

        def scaled(term: Term) -> Term:
            space = Workspace(setting)
            products = [each * space.product(multiplier) for each in space.summands(term)]
            return space.sum(products, term.shape)

        verb, shown = "Multiply", multiplier
        if multiplier.op is Op.DIVIDE and multiplier.args[0] == build.ONE:
            verb, shown = "Divide", multiplier.args[1]
        left, right = self.last.left, self.last.right
        if self.last.is_equation:
            reason = Words.of(verb + " both sides by {}", shown)
            return self._step(scaled(left), scaled(right), reason, provided=provided)
        if right.op is not Op.DIVIDE:
            raise StepError("only an equation or a fraction can be scaled")
        reason = Words.of(verb + " the numerator and the denominator by {}", shown)
        return self._step(left, build.divide(*map(scaled, right.args)), reason, provided=provided)

    def cancel(self) -> Self:
        """Clear the denominators of an equation and cancel what its terms share."""
        setting, (left, right) = self._state.setting, self._equation
        space = Workspace(setting)
        shared = factoring.common_factor(space.summands(left) + space.summands(right))
        for letter in space.holding(shared, setting.variable):
            if (power := shared.as_coeff_exponent(letter)[1]) > 0 and not letter.is_nonzero:
                shared /= letter**power
        return self if shared == 1 else self.scale(space.term(1 / shared))

    def take_logs(self) -> Self:
        left, right = (logarithms.logarithm(side, self._state.setting) for side in self._equation)
        return self._step(left, right, Words.of("Take logarithms"))

    def separate(self) -> Self:
        """Move the terms in the variable to the left of an equation, and the rest to the right."""
        space, x = Workspace(self._state.setting), self._variable
        left, right = map(space.summands, self._equation)
        moved = [-product for product in right] + left
        varying = [product for product in moved if space.holding(product, x)]
        fixed = [-product for product in moved if not space.holding(product, x)]
        shape = build.common_shape(self._equation)
        reason = Words.of("Move the terms in {} to the left and the others to the right", x)
        return self._step(space.sum(varying, shape), space.sum(fixed, shape), reason)

    def collect(self, *names: Formula) -> Self:
        """Write a polynomial in the variable. `names` name the coefficients, highest first."""
        setting, reason = self._state.setting, Words.of("Collect the terms in {}", self._variable)
        found = polynomials.coefficients(self._residual, setting)
        where: list[tuple[Term, Term]] = []
        if names:
            if len(names) != len(found):
                raise StepError(f"there are {len(found)} coefficients, but {len(names)} names")
            where = [
                (self._name(*pair), pair[1]) for pair in zip(names, found.values(), strict=True)
            ]
            found = {degree: name for degree, (name, _) in zip(found, where, strict=True)}
        for pair in where:
            self = self._naming(*pair)
        result = polynomials.polynomial(found, setting)
        sides = (result, build.ZERO) if self.last.is_equation else (self.last.left, result)
        if list(map(plain, sides)) == [plain(self.last.left), plain(self.last.right)]:
            return self
        return self._step(*sides, reason, where=tuple(where))

    def solve(self, variable: Formula | None = None, *, name: Formula | None = None) -> Self:
        """Solve an equation that is linear or quadratic in a scalar, or linear in a vector or
        matrix. The answer may have a `name`, and to solve for μ̂ is to solve for μ and name it so.
        """
        residual = build.subtract(*self._equation)
        for formula in (variable, name):
            self = self if formula is None else self._read(formula)[0]
        target = self._state.problem.target if variable is None else self._term(variable)
        if target is None or (variable is None and self._variable not in target.symbols):
            target = self._variable
        x = base_of(target)
        answer = None if name is None else base_of(self._term(name))
        for unknown in sorted(residual.symbols, key=hash) if x not in residual.symbols else ():
            if is_answer_for(x, unknown):
                answer, target, x = x, build.substitute(target, {x: unknown}), unknown
                break
        self = self._in(x)
        if target != x and (target.shape or target.args[1].number not in range(2, 5)):
            target = x
        setting = self._state.setting
        found = solving.solution(residual, target, setting)
        for divisor in found.divisors:
            if setting.equal(self.last.value(divisor), build.filled(0, divisor.shape)):
                raise StepError(f"the leading coefficient {plain(divisor)} is 0")
        provided = tuple(
            need for each in found.divisors for need in solving.provisos(each, setting)
        )
        reason = Words.of("Solve for {}", target)
        domain = (*self.last.domain, *needs(self._equation, setting))
        value, broken = admissible(target, found.value, domain, setting)
        if broken is not None:
            reason += Words.of(", and keep the root with {}", broken)
        self = self._step(target, found.value, reason, found.via, value, provided=provided)
        return self if answer is None else self._calling_the_unknown(self._name(answer, x))

    def abbreviate(self, name: Formula, value: Formula) -> Self:
        """Define a name, and use it for the value, its negative and their exponentials."""
        self = self._read(name)[0]._read(value)[0]
        setting, meaning, row = self._state.setting, self._term(value), self.last
        short = self._name(name, meaning)
        left = abbreviated(row.left, short, meaning, setting) if row.is_equation else row.left
        right = abbreviated(row.right, short, meaning, setting)
        reason = Words.of("In terms of {}", short)
        return self._naming(short, meaning)._step(left, right, reason, where=((short, meaning),))

    def drop_constants(self, index: Formula, name: Formula) -> Self:
        """Define `name` as the expression without the terms that are the same for every `index`."""
        setting, row, letter = self._state.setting, self.last, self._term(index)
        if row.is_equation:
            raise StepError("terms can be dropped only from an expression")
        space = Workspace(setting)
        terms = space.summands(row.right)
        dropped = [
            each for each in terms if is_free_of(row.value(space.term(each)), letter, setting)
        ]
        kept = [product for product in terms if product not in dropped]
        kept.sort(key=lambda product: not space.holding(product, setting.variable))
        restored = [space.term(-product) for product in dropped]
        value = build.add(row.left, *restored)
        reason = Words.of("Define")
        if dropped:
            noun, verb = ("term", "is") if len(dropped) == 1 else ("terms", "are")
            listed = Words.listing([space.term(product) for product in dropped])
            same = f" {verb} the same for every {{}}, and cannot change the winner. Define"
            reason = Words.of(f"The {noun} ") + listed + Words.of(same, letter)
        short = self._name(name, value)
        written = build.add(row.right, *restored)
        self = self._naming(short, written)
        shown = self._append(self._row(RowKind.DEFINITION, short, value, reason))
        shown = shown._with(current=replace(shown.last, right=written))
        return shown._step(short, space.sum(kept), Words())

    @property
    def _variable(self) -> Term:
        return self._state.setting.unknown

    @property
    def _equation(self) -> tuple[Term, Term]:
        if not self.last.is_equation:
            raise StepError("this operation needs an equation, and the last row is an expression")
        return self.last.left, self.last.right

    @property
    def _residual(self) -> Term:
        return build.subtract(*self._equation) if self.last.is_equation else self.last.right

    def _naming(self, name: Term, value: Term) -> Self:
        row = self.last
        if name in row.value(build.group(row.left, row.right)).walk():
            raise StepError(f"{plain(name)} is in use already; choose another name")
        return self._with(definitions=self._state.definitions.adding(name, value))

    def _rewrite(self, rule: Callable[[Term, Premises], Term], reason: str | Words) -> Self:
        row, setting = self.last, self._state.setting
        left = rule(row.left, setting) if row.is_equation else row.left
        right = rule(row.right, setting)
        if (left, right) == (row.left, row.right):
            return self
        return self._step(left, right, Words.of(reason) if isinstance(reason, str) else reason)
