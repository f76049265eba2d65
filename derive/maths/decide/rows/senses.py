"""The senses in which two sides may be equal."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.indices import subscripts
from derive.maths.algebra.terms import Term
from derive.maths.kernel.senses import slope, without_constant

# Scaling keeps a value positive, below 1, or positive definite.
NUDGE = build.number(Fraction(5, 7))


class UpTo(Enum):
    NOTHING = auto()
    TERM = auto()
    FACTOR = auto()
    INTEGRATION_CONSTANT = auto()
    SCALAR = auto()  # of two matrices; only a proof can show it


@dataclass(frozen=True)
class Sense:
    """What the sides may differ by is free of the `variables`. Some may be `indices` of classes."""

    up_to: UpTo = UpTo.NOTHING
    variables: tuple[Term, ...] = ()
    indices: frozenset[Term] = frozenset()

    def finish(self, term: Term) -> Term:
        """What must be equal outright, for two sides to be equal in this sense."""
        if self.up_to is UpTo.INTEGRATION_CONSTANT:
            return slope(term, self.variables[0])
        relate = build.divide if self.up_to is UpTo.FACTOR else build.subtract
        term = without_constant(term)
        return relate(term, self._moved(term))

    def _moved(self, term: Term) -> Term:
        """The term for another class, or at another value of the variables."""
        indices = self.indices | subscripts(term)
        others = {
            variable: build.add(variable, build.ONE)
            if variable in indices
            else build.multiply(NUDGE, variable)
            for variable in self.variables
        }
        return build.substitute(term, others)


EXACTLY = Sense()
