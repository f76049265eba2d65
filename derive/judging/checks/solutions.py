"""A claimed solution of a differential equation, checked by putting it in."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from derive.judging.checks.asking import difference, proof_of, refutation_of
from derive.judging.checks.attempts import Attempts, sample
from derive.judging.checks.outcomes import Holds, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.slopes import derivative_order
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import Theorem
from derive.maths.decide.rows.claims import Equal, General
from derive.maths.decide.rows.counterexamples import OPAQUE, agreement, counterexample_in
from derive.maths.decide.rows.families import order_in
from derive.maths.kernel.rewriting import Rule
from derive.maths.numeric.compare import Agreement
from derive.reading.facts.corollaries import as_function, meanings
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.search import Variant, names
from derive.reading.facts.setting import Setting
from derive.reading.model import Link
from derive.reading.repair import search as repair
from derive.text.results import Code

REPAIR_WORK = 20_000


class Solution:
    def __init__(self, link: Link, equation: StatedRow, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.link, self.equation = link, equation
        self.name, self.formula = link.left.term, link.right.term
        self.setting = replace(setting, facts=(), cited=())
        self.function = as_function(self.name, self.formula, equation.both_sides) or as_function(
            self.name, self.formula, self.formula
        )
        self._conditions = [
            fact
            for fact in setting.facts
            if fact.left.op is Op.CALL and len(fact.left.args) == 2 and not fact.is_corollary
            if not fact.left.args[1].symbols and not fact.right.has(*OPAQUE)
            if fact.chain and fact.chain.sentence >= equation.chain.sentence
        ]

    def _rules(self, formula: Term) -> list[Rule]:
        pairs = [*meanings(self.name, formula, self.equation.both_sides), (self.name, formula)]
        return [
            Rule(left, right, frozenset(left.args[1:] if left.op is Op.CALL else ()))
            for left, right in pairs
        ]

    def _put_in(self, formula: Term) -> tuple[Term, Term] | None:
        variant = Variant(self.equation.left, self.equation.right)
        for rule in self._rules(formula):
            variant = variant.then(rule)
        return next((each.sides for each in Attempts(self.setting).under(variant)), None)

    def _proof(self, formula: Term) -> Theorem | None:
        sides = self._put_in(formula)
        point = next(sample(sides, self.setting, 1), None) if sides else None
        if not sides or not point or agreement(point, *sides) is not Agreement.EQUAL:
            return None
        row, known, script = self.equation, self.setting.assumptions, tuple(self._rules(formula))
        return proof_of(Equal(row.left, row.right, known=known, script=script), self.setting)

    def holds(self) -> Holds | None:
        theorem = self._proof(self.formula)
        message = f"put into line {self.equation.span.line}, it solves it"
        return (
            Holds(Code.FOLLOWS, message, result=theorem)
            if theorem and not self._shortfall
            else None
        )

    @cached_property
    def _shortfall(self) -> Refuted | None:
        """What is asked of a solution beyond solving the equation."""
        if self.function is None:
            return None
        letter, variable = self.function
        constants = self.formula.symbols - self.equation.both_sides.symbols - {variable}
        if self.setting.asks_for_all and not self.formula.has(*OPAQUE) and not self.formula.shape:
            order = order_in(self.equation.both_sides, letter)
            claim = General(
                self.formula, variable, constants, order, known=self.setting.assumptions
            )
            if refuted := refutation_of(claim, self.setting):
                message = f"a general solution of line {self.equation.span.line} needs {order}"
                message += f" independent constant{'s' * (order > 1)}"
                return Refuted(Code.LOST_ROOT, message, result=refuted)
        given = build.group(*(fact.right for fact in self._conditions)).symbols
        fixed = [fact for fact in self._conditions if fact.right.symbols <= self.formula.symbols]
        for fact in fixed if constants <= given else ():
            base, order = derivative_order(fact.left.args[0])
            value = self.formula
            for _ in range(order):
                value = build.derivative(value, variable)
            value = build.bind(Op.AT, value, variable, fact.left.args[1])
            is_exact = not (
                self.link.right.last_digit or (fact.link and fact.link.right.last_digit)
            )
            if base != letter or not is_exact or value.shape != fact.right.shape:
                continue
            if refuted := difference(value, fact.right, self.setting):
                message = f"it does not meet the condition on line {fact.span.line}"
                return Refuted(
                    Code.DOES_NOT_FOLLOW,
                    message,
                    (fact,),
                    counterexample_in(refuted),
                    result=refuted,
                )
        return None

    def diagnose(self) -> Refuted | None:
        """Only with a repair: the formula may as well be a guess, or solve some other equation."""
        if self._proof(self.formula):
            return self._shortfall
        sides = self._put_in(self.formula)
        if sides is None or build.group(*sides).has(*OPAQUE) or not names(self.formula):
            return None
        if (refuted := difference(*sides, self.setting)) is None:
            return None

        def solves(_: Term, formula: Term, __: Variant) -> bool:
            return names(formula) == names(self.formula) and self._proof(formula) is not None

        link, budget, as_is = self.link, self.setting.budget, Variant(self.name, self.formula)
        found = repair.repairs_of_row(
            (link.left, link.right), (1,), as_is, solves, repair.ARITHMETIC, budget
        )
        mend = next((each for each, _, _ in budget.within(REPAIR_WORK, found)), None)
        message = f"it does not solve line {self.equation.span.line}"
        example = counterexample_in(refuted)
        return (
            Refuted(Code.DOES_NOT_FOLLOW, message, (), example, mend, result=refuted)
            if mend
            else None
        )
