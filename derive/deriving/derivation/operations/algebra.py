"""Rewritings that keep a value, and the use of names and equations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from derive.deriving.derivation import (
    arrays,
    expanding,
    factoring,
    integrating,
    logarithms,
    polynomials,
    powers,
    squares,
    sums,
)
from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.domain import branches
from derive.deriving.derivation.entries import Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula
from derive.deriving.derivation.naming import abbreviated, is_answer_for, replaced
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.steps import Steps, reaching_inside
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Algebra(Steps):
    __slots__ = ()

    def substitute(self, *names: Formula) -> Self:
        """Replace names by their values: all that are defined, or those listed. An unknown that
        `solve` found, or the left side of an assumed equation, may be listed too; with none listed
        they are replaced if no defined name is left.
        """
        row = self.last
        self = self if row.is_equation and not names else self._settled()
        definitions, only = self._state.definitions, [self._term(name) for name in names]
        sides = build.group(*(row.left, row.right)[not row.is_equation :])
        defined = [name for name in only if definitions.meaning(name) is not None]
        if not only and not (defined := list(definitions.used_in(sides))):
            for fact in self._known_values():
                self = self._using(fact, Words.of("since {}", fact))
            return self
        if defined:
            reason = Words.of("substitute for ") + Words.listing(defined)
            family = [n for n in definitions.used_in(sides) if self._is_among(n, defined)]
            self = self._rewrite(lambda term, _: definitions.substituted(term, family), reason)
        for name in (name for name in only if name not in defined):
            facts = (fact for fact in self._known_values() if _gives(fact, name))
            if (known := next(facts, None)) is None:
                raise StepError(f"{plain(name)} has no definition, and nothing was solved for it")
            self = self._using(known, Words.of("substitute for {}", name), name)
        return self

    def use(self, label: str, *, reverse: bool = False) -> Self:
        """Replace the left side of a labelled row by its right side, or the `reverse`."""
        (fact,), reason = self._cited(label)
        if fact.data != "=":
            raise StepError(f"the row {label!r} is an inequality; try then(..., using={label!r})")
        identity = not (self[label].is_equation or self[label].rests_on)
        fact = build.relation("=", *fact.args[::-1]) if reverse else fact
        if (longer := self._using(fact, reason, anywhere=identity)) is self:
            raise StepError(f"{plain(fact.args[0])} does not occur in {self.last!r}")
        return longer

    def suppose(self, values: Mapping[Any, Formula]) -> Self:
        """Go on in the special case where these symbols have these values."""
        pairs: dict[Term, Term] = {}
        for name, value in values.items():
            if isinstance(name, str) and isinstance(value, str):  # together, to share their sizes
                self, (symbol, meaning) = self._read(f"{name} = {value}")
            else:
                self, meaning = self._expression(value)
                symbol = self._term(name)
            pairs[symbol] = meaning
        definitions = self._state.definitions
        for pair in pairs.items():
            if pair[0].op not in (Op.SYMBOL, Op.PROBABILITY, Op.CALL):
                raise StepError(f"{plain(pair[0])} is not a symbol")
            definitions = definitions.adding(*pair)
        definitions = replace(definitions, supposed=definitions.supposed.union(pairs))
        relations = [build.relation("=", *pair) for pair in pairs.items()]
        stated, self = (
            Words.of("Suppose that ") + Words.listing(relations),
            self._with(definitions=definitions),
        )
        symbols = {name: value for name, value in pairs.items() if name.op is Op.SYMBOL}
        functions = Definitions(tuple(pair for pair in pairs.items() if pair[0] not in symbols))
        longer = self._rewrite(
            lambda term, _: build.substitute(functions.substituted(term), symbols),
            stated + ". Then",
            pivotal=True,
            supposing=stated,
        )
        # Later rows rest on it, so it is stated even if this row does not change.
        return self._with(entries=(*self.entries, stated + ".")) if longer is self else longer

    def abbreviate(self, name: Formula, value: Formula | None = None) -> Self:
        """Use a name for its value, that value's negative and their exponentials. A name that is
        not defined yet needs the `value`.
        """
        where: tuple[tuple[Term, Term], ...] = ()
        if value is None:
            short = self._term(name)
            if (meaning := self._state.definitions.meaning(short)) is None:
                raise StepError(f"{plain(short)} has no definition; give its value too")
        else:
            self, meaning = self._expression(value)
            self, short = self._named(name, meaning)
            self, where = self._naming(short, meaning), ((short, meaning),)
        indices, reason = self._state.definitions.indices, Words.of("in terms of {}", short)
        longer = self._rewrite(
            lambda term, setting: abbreviated(term, short, meaning, setting, indices),
            reason,
            where=where,
        )
        if longer is self:
            raise StepError(f"{plain(meaning)} does not occur in {self.last!r}")
        return longer

    def hold_fixed(self, *names: Formula) -> Self:
        """Treat defined names as constants from here on, as EM does with the responsibilities."""
        definitions, terms = self._state.definitions, [self._term(name) for name in names]
        for term in terms:
            if definitions.meaning(term) is None:
                raise StepError(f"{plain(term)} has no definition, so it is fixed already")
            definitions = definitions.without(term)
        words = Words.of("From here on, hold ") + Words.listing(terms) + " fixed."
        return self._with(definitions=definitions, entries=(*self.entries, words))

    def expand(self) -> Self:
        """Multiply out, after writing out any density."""

        def rule(term: Term, setting: Premises) -> Term:
            if term.has(Op.DENSITY):
                term = logarithms.with_densities_written(term, setting)
            return expanding.expand(term, setting)

        return self._rewrite(reaching_inside(rule), "multiply out")

    def expand_powers(self) -> Self:
        """Expand each power of a sum, and keep it in its brackets."""
        return self._rewrite(expanding.expand_powers, "expand the powers")

    def factor(self) -> Self:
        return self._rewrite(reaching_inside(factoring.factor), "factor")

    def simplify(self) -> Self:
        """Cancel and gather like terms, without multiplying out."""
        return self._rewrite(factoring.simplify, "simplify")

    def split_logs(self) -> Self:
        return self._rewrite(reaching_inside(logarithms.split_logs), "split the logarithms")

    def combine_logs(self) -> Self:
        return self._rewrite(reaching_inside(logarithms.combine_logs), "combine the logarithms")

    def combine_powers(self) -> Self:
        """Write out densities, and gather the powers of each base, also across a ∏."""
        return self._rewrite(reaching_inside(powers.combine_powers), "gather the powers")

    def split_sums(self) -> Self:
        """Sum or integrate term by term, with constants in front."""
        return self._rewrite(sums.split_sums, "sum term by term")

    def combine_sums(self) -> Self:
        """Write a product of sums as a double sum, and like sums as one."""
        return self._rewrite(sums.combine_sums, "combine the sums")

    def integrate(self) -> Self:
        """Work out definite integrals; those of Gaussians over a part of the line with Φ."""
        return self._rewrite(integrating.integrate, "integrate")

    def evaluate(self) -> Self:
        """Work out sums, limits, integrals, and the means and chances of known distributions."""
        if (longer := self._rewrite(integrating.evaluate, "evaluate")) is self:
            raise StepError(f"no closed form was found for any part of {self.last!r}")
        return longer

    def order(self) -> Self:
        """Sort the terms by falling powers of the variable."""
        return self._rewrite(polynomials.order, Words.of("order by powers of {}", self._variable))

    def collect(self, *names: Formula) -> Self:
        """Write a polynomial in the variable. `names` name the coefficients, highest first."""
        row, setting = self.last, self._state.setting
        reason = Words.of("collect the terms in {}", self._variable)
        residual = build.subtract(row.left, row.right) if row.is_equation else row.right
        found = polynomials.coefficients(residual, setting)
        where: list[tuple[Term, Term]] = []
        if names and len(names) != len(found):
            raise StepError(f"there are {len(found)} coefficients, but {len(names)} names")
        for name, (degree, value) in zip(names, list(found.items()), strict=False):
            self, found[degree] = self._named(name, value)
            self = self._naming(found[degree], value)
            where.append((found[degree], value))
        result = polynomials.polynomial(found, setting)
        sides = (result, build.ZERO) if row.is_equation else (row.left, result)
        if list(map(plain, sides)) == [plain(row.left), plain(row.right)]:
            return self
        return self._step(*sides, reason, where=tuple(where))

    def complete_square(
        self, variable: Formula | None = None, *, name: Formula | None = None
    ) -> Self:
        """Write a quadratic in a scalar or a vector, perhaps in an exponent, as a square plus what
        is left. `name` names its centre.
        """
        x = self._variable if variable is None else self._term(variable)
        row, setting = self.last, self._state.setting
        side = row.left if row.is_equation else row.right
        result, centre = squares.completed(side, x, setting)
        where: tuple[tuple[Term, Term], ...] = ()
        if name is not None:
            self, short = self._named(name, centre)
            self, where = self._naming(short, centre), ((short, centre),)
            result, _ = squares.completed(side, x, setting, short)
        sides = (result, row.right) if row.is_equation else (row.left, result)
        return self._step(*sides, Words.of("complete the square in {}", x), where=where)

    def in_matrix_form(
        self,
        rows: Mapping[Any, Formula] | None = None,
        *,
        diagonals: Mapping[Any, Formula] | None = None,
    ) -> Self:
        """Write sums over samples as matrix products. `rows` maps each new vector or matrix to its
        row for one sample, and `diagonals` each diagonal matrix to its entry.
        """
        row, where = self.last, []
        limits = arrays.range_of(build.group(row.left, row.right))
        for members, diagonal in ((rows, False), (diagonals, True)):
            for name, member in (members or {}).items():
                known, setting = self._state.definitions.pairs, self._state.setting
                value = arrays.stacked(self._term(member), limits)
                value = arrays.diagonal_of(value, known, setting) if diagonal else value
                self, short = self._named(name, value)
                self = self._naming(short, value)
                where.append((short, value))
        pairs = self._state.definitions.pairs
        return self._rewrite(
            lambda term, setting: arrays.in_matrix_form(term, pairs, setting),
            "in matrix form",
            where=tuple(where),
        )

    def _is_among(self, name: Term, names: list[Term]) -> bool:
        """To name p_k is to name p_j, if k stands for any index."""
        general = self._state.definitions.indices
        return name in names or any(
            (name.op, name.data, len(name.args)) == (other.op, other.data, len(other.args))
            and name.op is Op.SYMBOL
            and general.intersection(other.args)
            for other in names
        )

    def _known_values(self) -> list[Term]:
        """The newest solution for each unknown, and then the assumed equations."""
        state = self._state
        solved = {
            row.left: row.relation
            for row in state.solved
            if len(branches(row.right)) == 1
            and row is not state.current
            and row.definitions.supposed <= state.definitions.supposed
        }
        return [*reversed(solved.values()), *(fact for fact in self._facts if fact.data == "=")]

    def _using(
        self, fact: Term, reason: Words, name: Term | None = None, anywhere: bool = False
    ) -> Self:
        """With the left side of the fact, or the unknown `name` that it answers, replaced. Only an
        identity holds `anywhere`, such as under an integral over one of its own variables.
        """
        definitions, (old, new) = self._state.definitions, fact.args
        if name is not None and is_answer_for(old, name):
            old, fact = name, build.relation("=", name, new)

        def rule(term: Term, setting: Premises) -> Term:
            form = term
            while (
                result := replaced(form, old, new, setting, definitions.indices, anywhere)
            ) == form:
                if (deeper := definitions.substituted(form)) == form:
                    return term
                form = deeper
            return result

        right = self.last.right
        turned, setting = sums.exchanged(right), self._state.setting
        if rule(right, setting) == right and rule(turned, setting) != turned:
            self = self._step(self.last.left, turned, "exchange the sums")
        return self._rewrite(rule, reason, facts=[fact])


def _gives(fact: Term, name: Term) -> bool:
    return fact.args[0] == name or is_answer_for(fact.args[0], name)
