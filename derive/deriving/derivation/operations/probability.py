"""The rules of probability, expectations, and named densities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from derive.deriving.derivation import chance, recognising
from derive.deriving.derivation.entries import PROPORTIONAL, RowKind, Words, parts_of
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula, as_sum_over
from derive.deriving.derivation.operations.bounding import Bounding
from derive.maths.algebra import build
from derive.maths.algebra.monotony import with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Probability(Bounding):
    __slots__ = ()

    def bayes(self, *probabilities: Formula) -> Self:
        """Apply Bayes' rule to each conditional probability, or to those listed. The first
        condition is the evidence.
        """
        return self._by_rule(chance.bayes, probabilities, "by Bayes' rule")

    def product_rule(self, given: Formula, *probabilities: Formula) -> Self:
        """Write each joint probability p(a, b) as p(a | b) p(b), where b is `given`."""
        self, event = self._event(given)
        return self._by_rule(
            lambda part: chance.conditioned(part, event), probabilities, "by the product rule"
        )

    def sum_rule(
        self,
        event: Formula,
        *probabilities: Formula,
        over: str | None = None,
        integral: bool = False,
    ) -> Self:
        """Write p(a) as the sum, or the `integral`, of p(a, event). `over="k"` names the index
        that runs through the events, and `over="k = 1..K"` says that there are no others.
        """
        limits: tuple[Term, ...] = ()
        if over is not None:
            self, total = self._expression(as_sum_over(over))
            limits = total.args[1:]
        self, hidden = self._event(event)
        if not limits and hidden.op is not Op.SYMBOL:
            raise StepError('name the index that runs through the events, as in over="k"')
        op, (index, *ends) = Op.INTEGRAL if integral else Op.SUM, limits or (hidden,)
        before = self.last
        self = self._by_rule(
            lambda part: chance.as_marginal(part, hidden, op, index),
            probabilities,
            "by the sum rule",
        )
        if not ends:
            return self
        # The limits say what the events are, so they are a premise and no step.
        old = set(build.group(before.left, before.right).walk())
        sides = build.group(self.last.left, self.last.right)
        for part in sides.walk():
            if part.op is op and part.args[1:] == (index,) and part not in old:
                sides = with_part(sides, part, build.bind(op, *part.args, *ends))
        known = before.definitions
        self = self._with(definitions=known)
        return self._amend(left=sides.args[0], right=sides.args[1], definitions=known)

    def split_expectations(self) -> Self:
        """Use the linearity of expectations, and independence. Variances of sums are opened."""
        reason = "by linearity" + " and independence" * bool(self.assumptions.independent)
        return self._rewrite(chance.split_expectations, reason)

    def use_variances(self) -> Self:
        """Write each E[X²] as Var(X) + E[X]², and each E[XY] with the covariance."""
        return self._rewrite(chance.in_variances, "in terms of variances")

    def recognise(self, variable: Formula | None = None) -> Self:
        """Name the density whose kernel this is. If the chain began with a density of the
        variable, the two are equal, since both integrate to 1.
        """
        self = self if variable is None else self._in(variable)
        x, left, setting = self._variable, self.last.left, self._state.setting
        kernel = self._state.definitions.exposing(self._value, x)
        family, law, support = recognising.law_with_kernel(kernel, setting)
        density = build.density(x, law)
        is_density = left.op is Op.PROBABILITY and left.args[0].args == (x,)
        if is_density:  # it has an integral, so the parameters are in range
            support = tuple(need for need in support if need.args[0] == x)
        reason = Words.of(f"recognise {family} density")
        self = self._step(left, density, reason, step=PROPORTIONAL, provided=support)
        if not is_density:
            return self
        reason = Words.of("Both sides are densities of {}, so they are equal", x)
        if self._state.definitions.meaning(left) is None:
            self = self._with(definitions=self._state.definitions.adding(left, density))
        row = replace(self.last, kind=RowKind.EQUAL, sign="=", step="=", varying=None)
        row = replace(row, definitions=self._state.definitions)
        return self._append(replace(row, reason=reason, provided=(), pivotal=True))

    def _event(self, formula: Formula) -> tuple[Self, Term]:
        self, sides = self._read(formula)
        return self, sides[0] if len(sides) == 1 else build.relation("=", *sides)

    def _by_rule(
        self, rule: Callable[[Term], Term | None], only: tuple[Formula, ...], reason: str
    ) -> Self:
        row, known = self.last, parts_of(self.rows)
        whole = build.group(*(row.left, row.right)[not row.is_equation :])
        parts = [*map(self._term, only)] or [p for p in whole.walk() if p.op is Op.PROBABILITY]
        changed = whole
        for part in parts:
            if part.op is Op.PROBABILITY and (value := rule(part)) is not None:
                changed = with_part(changed, part, chance.in_usual_letters(value, known))
        if changed == whole:
            raise StepError(f"the rule applies to no probability in {plain(whole.args[-1])}")
        return self._step(
            changed.args[0] if row.is_equation else row.left, changed.args[-1], reason
        )
