"""Chains of inequalities, and steps that hold up to a constant."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from derive.deriving.derivation import inequalities, powers
from derive.deriving.derivation.definitions import depends_on
from derive.deriving.derivation.domain import needs
from derive.deriving.derivation.entries import PLUS_CONSTANT, PROPORTIONAL, TURNED, RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula
from derive.deriving.derivation.grounds import Support
from derive.deriving.derivation.inequalities import Bound
from derive.deriving.derivation.operations.optimising import Optimising
from derive.deriving.derivation.proving import supported
from derive.deriving.derivation.workspace import Expr, Workspace, is_negative
from derive.maths.algebra import build
from derive.maths.algebra.monotony import direction, with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Bounding(Optimising):
    __slots__ = ()

    def jensen(self, weight: Formula | None = None) -> Self:
        """Exchange a convex or concave function with an average: an expectation, or a sum or
        integral against a distribution. A `weight` that is no factor yet is first put in.
        """
        factor = None
        if weight is not None:
            self, factor = self._expression(weight)
            reason = Words.of("multiply and divide by {}", factor)
            self = self._rewrite(lambda term, _: inequalities.weighted(term, factor), reason)
        bound = inequalities.jensen(self._value, factor, self._state.setting)
        return self._bounded(bound, "by Jensen's inequality")

    def markov(self) -> Self:
        """Bound P(Y ≥ c) by E[Y]/c."""
        return self._bounded(inequalities.markov(self._value), "by Markov's inequality")

    def cauchy_schwarz(self) -> Self:
        """Bound an inner product, or the sum, integral or expectation of a product."""
        bound = inequalities.cauchy_schwarz(self._value, self._state.setting)
        return self._bounded(bound, "by the Cauchy–Schwarz inequality")

    def bound(self, inequality: Formula) -> Self:
        """Replace a part of the expression by a bound on it, as in `\\ln u \\le u - 1`. The
        inequality is decided, and its letters may stand for any parts.
        """
        self, relation = self._relation(inequality)
        if relation.data not in "<≤>≥":
            raise StepError("a bound is an inequality")
        bound = inequalities.instance(self._value, relation)
        return self._bounded(bound, Words.of("since {}", relation))

    def proportional(self, variable: Formula | None = None) -> Self:
        """Drop the factors that are free of the variable, and go on with ∝."""
        self = self if variable is None else self._in(variable)
        row, x = self.last, self._variable
        kept = powers.varying_factors(self._value, self._varies, self._state.setting)
        if plain(kept) == plain(row.right):
            return self
        reason = Words.of("drop the factors free of {}", x)
        return self._step(row.left, kept, reason, step=PROPORTIONAL)

    def drop_constants(self, index: Formula | None = None, name: Formula | None = None) -> Self:
        """Drop the terms that are free of a variable, and go on with "+ const", or else define
        `name` as what is left. In an argmax or argmin, positive factors are dropped too.
        """
        row, outer = self.last, self._state.setting
        if row.right.op is Op.OPTIMUM and row.right.data.startswith("arg") and name is None:
            return self._simpler_objective()
        inner = self if index is None else self._in(index)
        letter, space = inner._variable, Workspace(outer)
        terms = space.summands(self._value)
        kept = [each for each in terms if inner._varies(space.term(each))]
        dropped = [space.term(each) for each in terms if each not in kept]
        if name is None:
            reason = Words.of("drop the terms free of {}", letter)
            step = PLUS_CONSTANT
            return inner._step(row.left, space.sum(kept), reason, step=step) if dropped else self
        if row.sign != "=":
            raise StepError("only the terms of an equal expression can be dropped under a new name")
        kept.sort(key=lambda product: not space.holding(product, outer.variable))
        restored = [space.term(-each) for each in terms if each not in kept]
        value, reason = build.add(row.left, *restored), Words.of("define")
        if dropped:
            noun, verb = ("term", "is") if len(dropped) == 1 else ("terms", "are")
            same = f" {verb} the same for every {{}}, and cannot change the winner. Define"
            reason = Words.of(f"The {noun} ") + Words.listing(dropped) + Words.of(same, letter)
        self, short = self._named(name, value)
        written = build.add(row.right, *restored)
        self = self._naming(short, written)
        shown = self._append(self._row(RowKind.DEFINITION, short, value, reason))
        shown = shown._with(current=replace(shown.last, right=written))
        return shown._step(short, space.sum(kept), Words())

    def _varies(self, term: Term) -> bool:
        return depends_on(self._state.definitions.written_out(term), self._variable)

    def _simpler_objective(self) -> Self:
        optimum, setting = self.last.right, self._state.setting
        objective, x, *rest = optimum.args
        space, varies = Workspace(setting), self._in(x)._varies
        terms = [each for each in space.summands(objective) if varies(space.term(each))]

        def constant_part(product: Expr) -> Expr:
            moving = [each for each in space.letters(product) if varies(space.meaning(each))]
            return product.as_independent(*moving, as_Add=False)[0]

        factors, sense = {constant_part(each) for each in terms}, optimum.data
        if len(factors) == 1 and (factor := factors.pop()).is_nonzero:
            terms, turned = [each / factor for each in terms], factor.is_negative
        elif turned := all(map(is_negative, terms)):
            terms = [-each for each in terms]
        if turned:
            sense = "argmin" if sense == "argmax" else "argmax"
        simpler = build.bind(Op.OPTIMUM, space.sum(terms), x, *rest, data=sense)
        if simpler == optimum:
            return self
        return self._step(self.last.left, simpler, Words.of("drop what is free of {}", x))

    def _bounded(self, bound: Bound, reason: str | Words) -> Self:
        """The engine decides the conditions of the law, and the sign of each factor round the
        part. It also tries the whole step, which stands unless it is refuted.
        """
        before = self.last
        if (found := direction(before.right, bound.part, self._state.setting.leaning)) is None:
            raise StepError(
                f"{plain(before.right)} is not known to rise or fall with {plain(bound.part)}"
            )
        way, signs = found
        right = with_part(before.right, bound.part, bound.value)
        sign = {"<": "≤", ">": "≥"}.get(bound.sign, bound.sign)
        sign = sign if way > 0 else TURNED[sign]
        row = self._proposed(before.left, right, reason, sign, domain=before.domain, pivotal=True)
        setting, support = self._state.setting, Support()
        known = needs([before.right], setting)
        row = replace(row, provided=tuple(n for n in needs([right], setting) if n not in known))
        for need in (*bound.conditions, *signs):
            subject = f"{plain(need)}, which this step needs,"
            support += replace(self._grounds(), subject=subject).holds(need)
        replace(self._grounds(), subject=repr(row)).withstands(
            build.relation(sign, before.right, right)
        )
        return self._append(supported(row, before, support))
