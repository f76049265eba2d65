"""What the operations may rely on."""

from __future__ import annotations

from dataclasses import dataclass

from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op, Term

_WORK_FOR_A_SIGN = 20_000


@dataclass(frozen=True)
class Premises:
    """The assumptions, and the variable, which is written last in a product."""

    assumptions: Assumptions
    variable: Term | None = None

    @property
    def unknown(self) -> Term:
        """The variable, for an operation that cannot do without one."""
        if self.variable is None:
            raise StepError("no variable is named; pass one, as in start(formula, variable='x')")
        return self.variable

    def normalizer(self) -> Normalizer:
        return Normalizer(self.assumptions, Budget())

    def leaning(self, term: Term) -> int | None:
        """1 if the term is not negative, and -1 if it is not positive."""
        try:
            return Normalizer(self.assumptions, Budget(_WORK_FOR_A_SIGN)).leaning(term)
        except (OverBudget, Undefined):
            return None

    def is_nonzero(self, term: Term) -> bool:
        """By assumption, or as a definite form in a vector that an assumption shows is not 0."""
        unequal = (fact for fact in self.assumptions.inequalities if fact.data == "≠")
        gaps = [a if is_zero(b) else build.subtract(a, b) for a, b in (f.args for f in unequal)]
        if any(self.equal(term, each) for gap in gaps for each in (gap, build.negate(gap))):
            return True
        if term.op is Op.MULTIPLY and term.shape is None and term.args[-1].shape:
            row, *middle, v = term.args
            definite = all(self.assumptions.holds(m, Trait.POSITIVE_DEFINITE) for m in middle)
            factors = {f for gap in gaps for f in (gap, *(gap.args * (gap.op is Op.MULTIPLY)))}
            shown = self.assumptions.holds(v, Trait.NONZERO) or not factors.isdisjoint((v, row))
            return row == build.transpose(v) and len(middle) < 2 and definite and shown
        return self.assumptions.holds(term, Trait.NONZERO)

    def sign(self, term: Term) -> int | None:
        try:
            return Normalizer(self.assumptions, Budget(_WORK_FOR_A_SIGN)).sign(term)
        except (OverBudget, Undefined):
            return None

    def equal(self, left: Term, right: Term) -> bool:
        try:
            return left.shape == right.shape and self.normalizer().is_zero(
                build.subtract(left, right)
            )
        except (OverBudget, Undefined):
            return False

    def transpose(self, factor: Term) -> Term:
        if factor.op is Op.TRANSPOSE:
            return factor.args[0]
        base = factor.args[0] if factor.op is Op.POWER else factor
        symmetric = base.op is Op.IDENTITY or self.assumptions.holds(base, Trait.SYMMETRIC)
        if base.op is Op.ADD and factor.op is Op.POWER:
            symmetric = self.equal(base, build.transpose(base))
        return factor if symmetric else build.transpose(factor)

    def mirrored(self, word: tuple[Term, ...]) -> tuple[Term, ...]:
        """The factors of the transpose of a product."""
        return tuple(map(self.transpose, reversed(word)))
