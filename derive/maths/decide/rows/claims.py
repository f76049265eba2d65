"""What a row may claim, in the form that is cheap to decide.

A page offers many readings of each row, so their equations come already chosen and ordered, as
a script of rewritings. A `Claim` leaves that choice to the engine, and costs far more.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.maths.decide.rows.senses import EXACTLY, Sense
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.rewriting import Rule, Working
from derive.maths.numeric.point import Point


@dataclass(frozen=True, kw_only=True)
class RowClaim:
    """It is to hold wherever `known` and the equations of the `script` do.

    `at` are points that the caller suspects. A counterexample is then sought among them alone.
    """

    known: Assumptions
    script: tuple[Rule | Working, ...] = ()
    at: tuple[Point, ...] = field(default=(), compare=False)

    def suspected(self) -> list[Point]:
        """Those of `at` that were drawn under these hypotheses."""
        return [each for each in self.at if each.scope.draws.survey.assumptions is self.known]


@dataclass(frozen=True)
class Equal(RowClaim):
    """The right side must have a value for either sign of the symbols that are `general`.

    At points, integrals and series have stand-in values, which can agree but never refute. With
    `closed` they get closed forms first, and with `by_quadrature` their true values.
    """

    left: Term
    right: Term
    sense: Sense = EXACTLY
    general: frozenset[Term] = frozenset()
    closed: bool = False
    by_quadrature: bool = False


@dataclass(frozen=True)
class Defined(RowClaim):
    """`after` has a value somewhere, if `before` has. It can only be refuted."""

    before: Term
    after: Term


@dataclass(frozen=True)
class Normalised(RowClaim):
    """Two densities that are given as proportional are equal."""

    left: Term
    right: Term


@dataclass(frozen=True)
class Within(RowClaim):
    """No entry of the sides differs by more than the tolerance, at any of the points `at`."""

    left: Term
    right: Term
    tolerance: float


@dataclass(frozen=True)
class Follows(RowClaim):
    """Every solution of `before` solves `after`, and with `reversibly` the other way too."""

    before: Equation
    after: Equation
    unknown: Term | None = None
    reversibly: bool = False


@dataclass(frozen=True)
class Greater(RowClaim):
    larger: Term
    smaller: Term
    strict: bool


@dataclass(frozen=True)
class SameOrder(RowClaim):
    """Each pair has its larger side first, and the second inequality says what the first does."""

    before: Equation
    after: Equation
    strict: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class KeepsOrder(RowClaim):
    """`after` comes of putting the inequality `before` to a part. Larger sides stand first."""

    before: Equation
    after: Equation


@dataclass(frozen=True)
class SameRanking(RowClaim):
    """Two argmaxes or argmins prefer the same of any two candidates."""

    first: Term
    second: Term


@dataclass(frozen=True)
class Remainder(RowClaim):
    """The sides differ by no more than the O(…) or o(…) on the right, towards the limit."""

    left: Term
    right: Term
    variable: Term
    limit: Term


@dataclass(frozen=True)
class General(RowClaim):
    """The formula is wide enough to be every solution of a differential equation of this order.

    It can only be refuted.
    """

    formula: Term
    variable: Term
    constants: frozenset[Term]
    order: int


@dataclass(frozen=True)
class RowEquivalent(RowClaim):
    """Row operations lead from one table of numbers to the other."""

    first: Term
    second: Term
