"""What was found out about one step, and the setting in which it is decided."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from derive.algebra.assumptions import Assumptions
from derive.algebra.budget import Budget
from derive.algebra.normal import Normalizer
from derive.algebra.terms import Op, Term
from derive.claims import Edit, Side
from derive.decide.facts import Fact, is_name
from derive.decide.proof import Proof
from derive.decide.refute import Counterexample
from derive.decide.rows import Row
from derive.decide.variants import Search
from derive.evidence import Proposal
from derive.results import Code, Verdict
from derive.source import Span


@dataclass(frozen=True)
class Repair:
    """Edits that make a step hold. With a `definition`, they are to that fact's right side.

    `keeps_symbols` says that no symbol comes or goes in the step.
    """

    edits: tuple[tuple[Side, Edit], ...]
    definition: Fact | None = None
    unique: bool = False
    keeps_symbols: bool = False
    proof: Proof | None = None

    @property
    def description(self) -> str:
        return ", and ".join(edit.description for _, edit in self.edits)


@dataclass(frozen=True)
class Outcome:
    """A step that holds is `tested` here, and becomes `proved` through its `proof`.

    `facts` are the equations that it uses, and `source` the row that it was compared with.
    """

    verdict: Verdict
    code: Code
    message: str
    proof: Proof | None = None
    facts: tuple[Fact, ...] = ()
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    fault: Span | None = None
    warning: str | None = None
    source: Row | None = None

    @property
    def holds(self) -> bool:
        return self.verdict is Verdict.TESTED

    @property
    def is_always_true(self) -> bool:
        """An identity that needs nothing from the page, and so tells nothing about it."""
        return self.code is Code.IDENTITY and not self.facts

    @property
    def is_wrong(self) -> bool:
        return self.verdict is Verdict.WRONG


def unchecked(code: Code, message: str) -> Outcome:
    return Outcome(Verdict.UNCHECKED, code, message)


def given(code: Code, message: str) -> Outcome:
    return Outcome(Verdict.GIVEN, code, message)


def holding(
    code: Code,
    message: str,
    facts: Sequence[Fact],
    proof: Proof | None = None,
    conditions: Sequence[str] = (),
) -> Outcome:
    return Outcome(Verdict.TESTED, code, message, proof, tuple(facts), tuple(conditions))


def wrong(
    code: Code,
    message: str,
    facts: Sequence[Fact] = (),
    example: Counterexample | None = None,
    repair: Repair | None = None,
) -> Outcome:
    message += f": {repair.description}" if repair else ""
    return Outcome(Verdict.WRONG, code, message, None, tuple(facts), (), example, repair)


PREMISE = given(Code.PREMISE, "a premise or quoted result: nothing on the page to check it against")
UNEXPLAINED_BOUND = unchecked(Code.OUTSIDE_FACT, "the bound needs a fact that is not on the page")


@dataclass(frozen=True)
class Setting:
    """What the page says round a step.

    `facts` come most relevant first. `pending` are those among them that are stated after the step
    to explain it. `constrained` are names that some unread or unusable statement speaks of,
    and `free` those that the page lets take any value. `subject` is the first side of the chain.
    """

    assumptions: Assumptions
    budget: Budget
    facts: Sequence[Fact] = ()
    cited: Sequence[Fact] = ()
    pending: Sequence[Fact] = ()
    cites_elsewhere: bool = False
    cues: frozenset[Proposal] = frozenset()
    constrained: Set[str] = frozenset()
    free: Set[str] = frozenset()
    indices: frozenset[Term] = frozenset()
    subject: Term | None = None
    unknown: Term | None = None
    variables: Sequence[Term] = ()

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
