"""What the page says round a step."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Testimony
from derive.reading.facts.fact import Fact, is_name
from derive.reading.facts.search import Search


class Towards(Enum):
    """Where the words before a row send its variable."""

    ZERO = auto()
    INFINITY = auto()
    ANOTHER = auto()


@dataclass(frozen=True)
class Setting:
    """`facts` come most relevant first. Among them, `pending` are stated after the step to explain
    it, and `distant` so long before it that their letters may have been reused.

    `constrained` are names that some unread or unusable statement speaks of, and `free` those that
    the page lets take any value. `ordered` are those that an inequality nearby ties to others.
    `subject` is the first side of the chain.
    """

    assumptions: Assumptions
    budget: Budget
    facts: Sequence[Fact] = ()
    cited: Sequence[Fact] = ()
    pending: Sequence[Fact] = ()
    distant: Set[Fact] = frozenset()
    cites_elsewhere: bool = False
    evidence: Testimony = field(default_factory=Testimony)
    constrained: Set[str] = frozenset()
    free: Set[str] = frozenset()
    ordered: Set[str] = frozenset()
    indices: frozenset[Term] = frozenset()
    subject: Term | None = None
    unknown: Term | None = None
    variables: Sequence[Term] = ()
    towards: Towards | None = None
    asks_for_all: bool = False  # the words ask for the general solution
    answers: Sequence[Term] = ()  # all the values that rows round this one give its left side

    def facts_about(self, term: Term) -> list[Fact]:
        """Those that gave a value to this name or quantity before."""
        named = term.args[0] if is_name(term) and term.op in (Op.POWER, Op.FUNCTION) else term
        return [
            fact
            for fact in self.facts
            if fact not in self.pending and any(rule.fits(named) for rule in fact.rules)
        ]

    @cached_property
    def normalizer(self) -> Normalizer:
        """For the search alone: a proof makes its own."""
        return Normalizer(self.assumptions, self.budget)

    @cached_property
    def search(self) -> Search:
        return Search(self.facts, self.cited, self.normalizer, self.variables)
