"""What has been proved, and on what it rests."""

from __future__ import annotations

from dataclasses import InitVar, dataclass
from enum import Enum, auto

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term

SEAL = object()  # an import contract keeps this module inside the kernel


class Predicate(Enum):
    """Each comment says what holds of a statement's terms, wherever they are defined."""

    EQUAL = auto()  # a = b
    UP_TO_TERM = auto()  # a − b is free of the variables
    UP_TO_FACTOR = auto()  # a / b is free of the variables
    PROPORTIONAL = auto()  # the matrix a is a scalar times b
    SAME_DERIVATIVE = auto()  # a′ = b′, in the variable
    SAME_RANKING = auto()  # the optima a and b rank any two candidates alike
    SAME_SOLUTIONS = auto()  # a = b exactly where c = d
    IMPLIES = auto()  # c = d wherever a = b
    SAME_SIGN = auto()  # a − b has the sign of c − d
    GREATER = auto()  # a > b
    AT_LEAST = auto()  # a ≥ b
    REMAINDER = auto()  # a = b, where each O(…) of b may be chosen to suit those of a, towards c
    FREE_OF = auto()  # a does not depend on the variables
    KEEPS_ORDER = auto()  # c ≥ d wherever a ≥ b, whatever the variables bound round a and b are
    NORMALISED = auto()  # a = b if the density a is proportional to the density b


@dataclass(frozen=True)
class Statement:
    claim: Predicate
    terms: tuple[Term, ...]
    variables: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Hypothesis:
    """`left = right`, for every value of the `variables`."""

    left: Term
    right: Term
    variables: frozenset[Term] = frozenset()


@dataclass(frozen=True)
class Theorem:
    """The statement holds if the `hypotheses` and the `assumed` relations do, and nothing in
    `nonzero` is 0. `conditions` puts the last two in words, with the ranges of the symbols.

    Of `nonzero`, those `cancelled` are factors that a row loses, with the solutions that they had.
    """

    statement: Statement
    hypotheses: tuple[Hypothesis, ...]
    nonzero: tuple[Term, ...]
    assumed: tuple[Term, ...]
    conditions: tuple[str, ...]
    seal: InitVar[object]
    cancelled: tuple[Term, ...] = ()

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("a theorem comes only from the rules of derive.maths.kernel")

    def is_about(self, left: Term | None, right: Term) -> bool:
        """Whether these are sides of the statement, or a formula that it shows to fit.

        Either may be in the other layout. `left` is None for a side that could not be read.
        """
        pairs = [self.statement.terms, *((each.left, each.right) for each in self.hypotheses)]
        return any(
            all(side in terms or build.transpose(side) in terms for side in (left or right, right))
            for terms in pairs
        )
