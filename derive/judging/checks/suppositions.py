"""What a confirmation takes for granted, though the page does not say it."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.needs import unmet_need
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, is_quantity
from derive.reading.model import Relation
from derive.text.results import Code


class Suppositions:
    def __init__(self, case: Case) -> None:
        self.case, self.link, self.chain = case, case.link, case.chain
        self.known = case.chain.assumptions
        self.whole = build.group(*(s.term for s in (case.link.left, case.link.right) if s.term))

    def unstated(self, held: Holds) -> Open | None:
        """What a confirmation rests on, though the page does not say it."""
        if foreign := self._foreign() or unmet_need(held, self.case):
            return foreign
        if (mean := self.mean_of_nothing_random(held)) and mean.has(Op.CALL):
            message = f"nothing in {plain(mean)} is known to be random; say what is"
            return Open(Code.AMBIGUOUS, message)
        if self.chain.evidence.hints(Proposal.GENERAL) and self._leans_on_an_example(held):
            message = "it holds for the values or sizes given earlier, but is stated for any"
            return Open(Code.UNSTATED_CONDITION, f"{message}; give its symbols a range")
        if value := self._idle_value(held):
            message = f"it holds only with the value of line {value.span.line}, which it ignores"
            return Open(Code.OUTSIDE_FACT, f"{message}; cite that line if it is meant")
        if any(map(_computes_with_infinity, self.whole.args)):
            return Open(Code.UNSUPPORTED, "arithmetic on ∞ is not checked; write it as a limit")
        if tall := self._inverted_though_tall():
            message = f"it holds only if {plain(tall)} is square and invertible; say so if it is"
            return Open(Code.UNSTATED_CONDITION, message)
        for fact in held.facts:
            if fact.refuted and not is_quantity(fact.left):
                message = f"it holds only by line {fact.span.line}, which is wrong; mend that first"
                return Open(Code.OUTSIDE_FACT, message)
        if pair := self.taken_for_constant(held):
            message = f"{plain(pair[0])} changes with {plain(pair[1])}, and no equation says how"
            return Open(Code.OUTSIDE_FACT, f"{message}; give its formula")
        return None

    def rescued(self, held: Holds) -> Refuted | None:
        """The failure of a row that is one sign from an identity, and holds only by some value."""
        setting, link = self.case.setting, self.link
        stray = [
            fact
            for fact in held.facts
            if not (fact.always_true or fact.chain is None)
            if not fact.is_formula or fact in setting.distant
            if fact not in setting.cited and fact not in setting.pending
        ]
        if not stray or held.code is not Code.IDENTITY or link.relation is not Relation.EQUAL:
            return None
        left, right = self.case.terms
        if not left.symbols or left.symbols != right.symbols or left.shape != right.shape:
            return None
        bare = replace(setting, facts=(), cited=(), pending=())
        return Diagnosis(Identity(link.left, link.right, bare)).mended_by_a_sign()

    def _foreign(self) -> Open | None:
        """We reason about numbers, which says nothing of a structure that we do not model."""
        if self.chain.evidence.hints(Proposal.STRUCTURE):
            message = "its symbols are not numbers or matrices, so it is not read"
            return Open(Code.UNSUPPORTED, message)
        return None

    def _idle_value(self, held: Holds) -> Fact | None:
        """An `x = c` that makes the row match a distant formula, though the row keeps both."""
        right = self.link.right.term
        if right is None or self.case.setting.distant.isdisjoint(held.facts):
            return None
        ties = (f for f in held.facts if f.is_special_case and f not in self.case.setting.cited)
        return next((f for f in ties if {f.left, f.right} <= right.symbols), None)

    def _leans_on_an_example(self, held: Holds) -> bool:
        sizes = [symbol.shape for symbol in self.whole.symbols if symbol.shape]
        fixed = any(not build.group(*shape).symbols for shape in sizes)
        values = any(not fact.right.symbols and fact.left.op is Op.SYMBOL for fact in held.facts)
        return values or (fixed and not self.whole.has(Op.MATRIX))

    def taken_for_constant(self, outcome: Outcome) -> tuple[Term, Term] | None:
        """A symbol that an integral or limit would move outside, and what it changes with."""
        replaced = {fact.left for fact in outcome.facts}
        for part in self.whole.walk() if self.known.dependences else ():
            inside = part.args[0].symbols - replaced if part.op in (Op.INTEGRAL, Op.LIMIT) else ()
            for symbol in sorted(inside, key=repr):
                if (symbol.data, part.args[1].data) in self.known.dependences:
                    return symbol, part.args[1]
        return None

    def _inverted_though_tall(self) -> Term | None:
        """The X of a step from (XᵀX)⁻¹ to X⁻¹. Nobody writes the first of a square matrix."""
        parts = self.whole.walk() if self.whole.has(Op.TRANSPOSE) else ()
        inverted = {p.args[0] for p in parts if p.op is Op.POWER and p.args[1] == build.MINUS_ONE}
        for matrix in sorted(inverted, key=repr):
            unsized = matrix.op is Op.SYMBOL and matrix.shape and "#" in repr(matrix.shape)
            if unsized and build.multiply(build.transpose(matrix), matrix) in inverted:
                return None if self.known.holds(matrix, Trait.INVERTIBLE) else matrix
        return None

    def mean_of_nothing_random(self, outcome: Outcome) -> Term | None:
        """A `Var(p)` that we would work out as 0, where the page likely means something else."""
        fixed = {fact.left for fact in outcome.facts if not fact.right.symbols}
        for part in self.whole.walk() if self.whole.has(Op.EXPECTATION, Op.COVARIANCE) else ():
            if part.op in (Op.EXPECTATION, Op.COVARIANCE):
                used = [fact.right for fact in outcome.facts if fact.left.symbols & part.symbols]
                if random_symbols(build.group(*part.args, *used), self.known) <= fixed:
                    return part
        return None


def _computes_with_infinity(term: Term) -> bool:
    """The normal form takes ∞ for a letter, which cancels in ∞ − ∞ and vanishes in 0·∞."""
    if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER) or is_infinite(term):
        return False
    return any(is_infinite(part) or _computes_with_infinity(part) for part in term.args)
