"""The rows of a note that give a name a value, each with the checker's verdict on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.deriving.compiler.errors import CompileError, RestsOnWrongStep
from derive.deriving.compiler.formula import arguments_of
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.rewriting import Rule
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, is_name
from derive.reading.facts.rows import EQUALITIES
from derive.reading.model import Chain, Link, Page
from derive.text.results import Code, Step, Verdict
from derive.text.source import Span

_DEFINING = (Code.DEFINITION, Code.WRONG_DEFINITION, Code.KNOWN_RESULT, Code.WRONG_FORMULA)
_LABELS = (Op.SYMBOL, Op.ENTRY, Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE)


@dataclass(frozen=True, eq=False)
class Definition:
    """`left` equals the right side of the last of `links`. `steps` are the verdicts on the way."""

    left: Term
    links: tuple[Link, ...]
    steps: tuple[Step, ...]
    chain: Chain
    position: int
    indices: frozenset[Term]

    @property
    def span(self) -> Span:
        return self.links[-1].span

    @property
    def right(self) -> Term | None:
        return self.links[-1].right.term

    @property
    def number(self) -> Fraction | None:
        """The number that it sets a symbol to, if that is all that it does."""
        return self.right.number if self.right and self.left.op is Op.SYMBOL else None

    @property
    def is_stated(self) -> bool:
        """Whether the page lays it down, as opposed to working it out."""
        return any(step.code in _DEFINING for step in self.steps) or self.chain.evidence.hints(
            Proposal.EXPLANATION
        )

    def value(self) -> Term:
        """Raises unless the row was read, and neither it nor any row behind it is wrong."""
        name = plain(self.left)
        for step in self.steps:
            if step.verdict is Verdict.WRONG:
                raise RestsOnWrongStep(f"{name} rests on this wrong row: {step.message}", step.span)
            if step.inherits is not None:
                message = f"{name}, on line {self.span.line}, rests on this wrong row"
                raise RestsOnWrongStep(message, step.inherits)
            if step.code is Code.EXEMPT:
                raise CompileError(
                    f"{name} rests on this row, which is exempt from checks", step.span
                )
        caveat = self.links[-1].caveat
        if self.right is None or caveat:
            problem = caveat.problem if caveat else self.links[-1].right.problem
            reason = f": {problem.message}" if problem else ""
            raise CompileError(f"the formula for {name} could not be read{reason}", self.span)
        return self.right

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """An unread row still gives a rule, so that a formula which needs it can be refused."""
        unread = Term(Op.TUPLE, tuple(arguments_of(self.left)), shape=self.left.shape)
        right = self.right or unread
        fact = Fact(self.left, right, self.span, self.chain.assumptions, self.indices)
        if self.left.op is not Op.CALL or not fact.rules:
            return fact.rules
        variables = fact.rules[0].variables | arguments_of(self.left)
        return Rule(self.left, right, variables), Rule(self.left.args[0], right)


def definitions(page: Page, steps: Sequence[Step]) -> Iterator[Definition]:
    """One for each row of each chain that starts with a name, in the order of the page."""
    verdicts: dict[Span, list[Step]] = {}
    for step in steps:
        verdicts.setdefault(step.span, []).append(step)
    for position, chain in enumerate(page.chains):
        left = chain.links[0].left.term
        if left is None or chain.evidence.hints(Proposal.QUALIFIER) or not _can_be_defined(left):
            continue
        for count, link in enumerate(chain.links, 1):
            if link.relation not in EQUALITIES:
                break
            links = chain.links[:count]
            own = tuple(step for each in links for step in verdicts[each.span])
            yield Definition(left, links, own, chain, position, page.indices)


def only_renames(row: Definition, rows: Sequence[Definition]) -> bool:
    """As in `γ = p(z | x)`, where no row says what that is: the side computes nothing."""
    right = row.right
    if right is None or right in arguments_of(row.left):
        return False
    label = right.args[0] if right.op is Op.FUNCTION and right.data == "log" else right
    if label.op not in _LABELS or (label is not right and label.op in (Op.SYMBOL, Op.ENTRY)):
        return False
    if label.op in (Op.EXPECTATION, Op.COVARIANCE) and row.chain.assumptions.laws:
        return False
    others = (rule for other in rows if other.position != row.position for rule in other.rules)
    return all(rule(label) is label for rule in others)


def _can_be_defined(left: Term) -> bool:
    def is_variable(term: Term) -> bool:
        return (term.args[0] if term.op is Op.POWER else term).op is Op.SYMBOL

    named = is_name(left) or left.op in (Op.DERIVATIVE, Op.AT)
    return named and all(map(is_variable, arguments_of(left)))
