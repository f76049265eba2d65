"""What the operations may rely on."""

from __future__ import annotations

from dataclasses import dataclass

from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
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

    def sign(self, term: Term) -> int | None:
        try:
            return Normalizer(self.assumptions, Budget(_WORK_FOR_A_SIGN)).sign(term)
        except (OverBudget, Undefined):
            return None

    def equal(self, left: Term, right: Term) -> bool:
        normalizer = Normalizer(self.assumptions, Budget())
        try:
            return left.shape == right.shape and normalizer.is_zero(build.subtract(left, right))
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
