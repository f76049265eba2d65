"""The named operations. Each proposes a row, which `Record` proves before keeping it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.derivation import expanding, factoring, polynomials
from derive.derivation.entries import Kind, Words
from derive.derivation.errors import StepError
from derive.derivation.formulas import Formula
from derive.derivation.monomials import Monomial, Setting, common_factor, summands
from derive.derivation.record import Record
from derive.kernel.inference import prove_free_of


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
        return self._rewrite(expanding.expand, "Multiply out")

    def expand_powers(self) -> Self:
        """Expand each power of a sum, and keep it in its brackets."""
        return self._rewrite(expanding.expand_powers, "Expand the powers")

    def factor(self) -> Self:
        return self._rewrite(factoring.factor, "Factor")

    def simplify(self) -> Self:
        """Cancel and gather like terms, without multiplying out."""
        return self._rewrite(factoring.simplify, "Simplify")

    def split_logs(self) -> Self:
        return self._rewrite(expanding.split_logs, "Split the logarithms")

    def combine_logs(self) -> Self:
        return self._rewrite(factoring.combine_logs, "Combine the logarithms")

    def split_sums(self) -> Self:
        return self._rewrite(expanding.split_sums, "Sum term by term")

    def integrate(self) -> Self:
        """Write definite integrals of Gaussians with the normal distribution function Φ."""
        return self._rewrite(polynomials.integrate, "Integrate")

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
            products = (monomial * Monomial.of(multiplier) for monomial in summands(term))
            return setting.sum(products)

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
        shared = common_factor(summands(left) + summands(right))
        safe = (
            (base, exponent)
            for base, exponent in shared.powers
            if setting.variable not in base.symbols or setting.sign(base) or exponent < 0
        )
        factor = setting.product(replace(shared, powers=tuple(safe)) ** -1)
        return self if factor == build.ONE else self.scale(factor)

    def take_logs(self) -> Self:
        setting = self._state.setting
        left, right = (setting.sum(expanding.logarithm(side, setting)) for side in self._equation)
        return self._step(left, right, Words.of("Take logarithms"))

    def separate(self) -> Self:
        """Move the terms in the variable to the left of an equation, and the rest to the right."""
        setting, x = self._state.setting, self._variable
        left, right = map(summands, self._equation)
        varying = [-m for m in right if m.holds(x)] + [m for m in left if m.holds(x)]
        fixed = [m for m in right if not m.holds(x)] + [-m for m in left if not m.holds(x)]
        reason = Words.of("Move the terms in {} to the left and the others to the right", x)
        return self._step(setting.sum(varying), setting.sum(fixed), reason)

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

    def solve(self, variable: Formula | None = None) -> Self:
        """Solve a linear or quadratic equation."""
        self = self if variable is None else self._in(variable)
        setting, x = self._state.setting, self._variable
        value, leading = polynomials.roots(build.subtract(*self._equation), setting)
        if setting.equal(self.last.value(leading), build.filled(0, leading.shape)):
            raise StepError(f"the leading coefficient {plain(leading)} is 0")
        unsure = (base for base, _ in Monomial.of(leading).powers if setting.sign(base) is None)
        provided = tuple(build.relation("≠", base, build.ZERO) for base in unsure)
        return self._step(x, value, Words.of("Solve for {}", x), provided=provided)

    def abbreviate(self, name: Formula, value: Formula) -> Self:
        """Define a name, and use it for the value, its negative and their exponentials."""
        self, _ = self._read(value)
        setting, meaning = self._state.setting, self._term(value)
        short = self._name(name, meaning)
        forms = [short, build.negate(short)]
        forms += [build.function("exp", form) for form in forms if form.shape is None]

        def shortened(term: Term) -> Term:
            for form in forms:
                if term.args and setting.equal(term, build.substitute(form, {short: meaning})):
                    return form
            return build.rebuild(term, [shortened(arg) for arg in term.args])

        left = shortened(self.last.left) if self.last.is_equation else self.last.left
        self = self._naming(short, meaning)
        reason = Words.of("In terms of {}", short)
        return self._step(left, shortened(self.last.right), reason, where=((short, meaning),))

    def drop_constants(self, index: Formula, name: Formula) -> Self:
        """Define `name` as the expression without the terms that are the same for every `index`."""
        setting, row, letter = self._state.setting, self.last, self._term(index)
        if row.is_equation:
            raise StepError("terms can be dropped only from an expression")
        terms = summands(row.right)
        dropped = [
            monomial
            for monomial in terms
            if prove_free_of(row.value(setting.product(monomial)), [letter], self.assumptions)
        ]
        kept = [monomial for monomial in terms if monomial not in dropped]
        kept.sort(key=lambda monomial: not monomial.holds(setting.variable))
        value = build.add(row.left, *(setting.product(-monomial) for monomial in dropped))
        reason = Words.of("Define")
        if dropped:
            noun, verb = ("term", "is") if len(dropped) == 1 else ("terms", "are")
            listed = Words.listing([setting.product(monomial) for monomial in dropped])
            same = f" {verb} the same for every {{}}, and cannot change the winner. Define"
            reason = Words.of(f"The {noun} ") + listed + Words.of(same, letter)
        short = self._name(name, value)
        written = build.add(row.right, *(setting.product(-monomial) for monomial in dropped))
        self = self._naming(short, written)
        shown = self._append(self._row(Kind.DEFINITION, short, value, reason))
        shown = shown._with(current=replace(shown.last, right=written))
        return shown._step(short, setting.sum(kept), Words())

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

    def _rewrite(self, rule: Callable[[Term, Setting], Term], reason: str | Words) -> Self:
        row, setting = self.last, self._state.setting
        left = rule(row.left, setting) if row.is_equation else row.left
        right = rule(row.right, setting)
        if (left, right) == (row.left, row.right):
            return self
        return self._step(left, right, Words.of(reason) if isinstance(reason, str) else reason)
