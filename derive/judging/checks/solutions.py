"""A claimed solution of a differential equation, checked by putting it in."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.attempts import Attempts, sample
from derive.judging.checks.counterexamples import agreement, counterexample_to_equal
from derive.judging.checks.explanations import OPAQUE
from derive.judging.checks.outcomes import Holds, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.inference import Theorem, prove_equal
from derive.maths.kernel.rewriting import Rule
from derive.maths.numeric.compare import Agreement
from derive.reading.facts.corollaries import meanings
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
        row, known, budget = self.equation, self.setting.assumptions, self.setting.budget
        return prove_equal(row.left, row.right, known, self._rules(formula), budget)

    def holds(self) -> Holds | None:
        theorem = self._proof(self.formula)
        message = f"put into line {self.equation.span.line}, it solves it"
        return Holds(Code.FOLLOWS, message, theorem=theorem) if theorem else None

    def diagnose(self) -> Refuted | None:
        """Only with a repair: the formula may as well be a guess, or solve some other equation."""
        sides = self._put_in(self.formula)
        if sides is None or build.group(*sides).has(*OPAQUE) or not names(self.formula):
            return None
        example = counterexample_to_equal(*sides, self.setting.assumptions, self.setting.budget)
        if example is None:
            return None

        def solves(_: Term, formula: Term, __: Variant) -> bool:
            return names(formula) == names(self.formula) and self._proof(formula) is not None

        link, budget, as_is = self.link, self.setting.budget, Variant(self.name, self.formula)
        found = repair.repairs_of_row(
            (link.left, link.right), (1,), as_is, solves, repair.ARITHMETIC, budget
        )
        mend = next((each for each, _, _ in budget.within(REPAIR_WORK, found)), None)
        message = f"it does not solve line {self.equation.span.line}"
        return Refuted(Code.DOES_NOT_FOLLOW, message, (), example, mend) if mend else None
