"""Deciding every step of a page, in reading order."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derive.algebra import build
from derive.algebra.budget import OverBudget
from derive.algebra.normal import Undefined
from derive.algebra.printing import plain
from derive.algebra.terms import Op
from derive.claims import Chain, Link, Page, Relation
from derive.decide.chains import ChainJudge, Quote
from derive.decide.decision import Decision
from derive.decide.facts import can_define, is_name
from derive.decide.notebook import Notebook
from derive.decide.openings import definition_of
from derive.decide.outcome import Outcome, holding, unchecked
from derive.decide.rows import EQUALITIES, ORDERS, Row, explains
from derive.decide.steps import as_step
from derive.decide.theorems import compare_with_proof
from derive.evidence import Proposal
from derive.results import Code, Notice, Step, SymbolNote, Verdict


@dataclass(frozen=True)
class Judgement:
    steps: tuple[Step, ...]
    warnings: tuple[Notice, ...]
    definitions: tuple[SymbolNote, ...]


def decide_page(page: Page, work: int, quote: Quote) -> Judgement:
    return _PageJudge(page, work, quote).judge()


class _PageJudge:
    def __init__(self, page: Page, work: int, quote: Quote) -> None:
        self.page = page
        self.notebook = Notebook(page, work)
        self.quote = quote
        self.decisions: dict[Link, Decision] = {}
        self.settled: dict[Link, Outcome] = {}
        self.explaining: set[Link] = set()

    def judge(self) -> Judgement:
        for position, chain in enumerate(self.page.chains):
            decisions = [self._blame(decision) for decision in self._decide(position, chain)]
            self.decisions.update((decision.link, decision) for decision in decisions)
            if row := _as_row(chain, decisions):
                (self.notebook.bounds if row.relation in ORDERS else self.notebook.equations).add(
                    row
                )
            self.notebook.record(chain, decisions)
        for position, chain in enumerate(self.page.chains):
            stated = self.decisions[chain.links[0]]
            is_open = stated.outcome.verdict is Verdict.GIVEN and not stated.quoted
            if Proposal.GOAL in chain.proposals and is_open:
                with suppress(OverBudget, RecursionError, build.ShapeError, Undefined):
                    outcome = compare_with_proof(position, self.notebook) or stated.outcome
                    self.decisions[stated.link] = replace(stated, outcome=outcome)
        steps = {link: d.quoted or as_step(d) for link, d in self.decisions.items()}
        shown = tuple(_exempted(step) if link.exempt else step for link, step in steps.items())
        return Judgement(shown, tuple(self._warnings(steps)), tuple(self._definitions()))

    def _decide(self, position: int, chain: Chain) -> list[Decision]:
        if chain.links[0] in self.explaining:
            # It was taken as a definition to check an earlier row, so it cannot follow from that.
            self.settled.setdefault(chain.links[0], definition_of(chain.links[0]))
        try:
            return ChainJudge(position, self.notebook, self.settled, self.quote).decide()
        except Exception as error:  # a fault of ours on one chain must not cost the others
            message = f"derive failed here ({type(error).__name__}: {error}); please report it"
            return [Decision(link, unchecked(Code.INTERNAL_ERROR, message)) for link in chain.links]

    def _blame(self, decision: Decision) -> Decision:
        """Move an alarm from a step to the definition whose repair mends it."""
        link, outcome = decision.link, decision.outcome
        for fact in outcome.facts:
            if fact.link and fact.link not in self.decisions and fact.link is not link:
                self.explaining.add(fact.link)
        definition = outcome.repair and outcome.repair.definition
        if link in self.settled or not outcome.repair or not definition or definition.link is None:
            return decision
        message = f"with this {plain(definition.left)}, line {link.span.line} fails"
        message += f": {outcome.repair.description}"
        self.settled[definition.link] = replace(
            outcome, code=Code.WRONG_DEFINITION, message=message, facts=()
        )
        if not outcome.repair.unique:
            message = (
                f"it fails as written, but the slip seems to be on line {definition.span.line}"
            )
            return replace(
                decision, outcome=unchecked(Code.AMBIGUOUS, message), inherits=definition.span
            )
        condition = f"line {definition.span.line} is corrected"
        message = f"it holds once {plain(definition.left)} is corrected"
        mended = holding(Code.FOLLOWS, message, (), outcome.repair.proof, [condition])
        return replace(decision, outcome=mended, inherits=definition.span)

    def _warnings(self, steps: dict[Link, Step]) -> list[Notice]:
        found = [
            Notice(link.span, Code.GAINED_ROOT, decision.outcome.warning)
            for link, decision in self.decisions.items()
            if decision.outcome.warning and not link.exempt
        ]
        failing = (Verdict.WRONG, Verdict.UNCHECKED)
        needed = {link.exempt for link, step in steps.items() if step.verdict in failing}
        needed |= {
            link.exempt for link, decision in self.decisions.items() if decision.outcome.warning
        }
        message = "nothing is wrong with the row that this comment exempts; remove the comment"
        for comment in dict.fromkeys(link.exempt for link in steps):
            if comment is not None and comment not in needed:
                found.append(Notice(comment, Code.UNUSED_EXEMPTION, message))
        return found

    def _definitions(self) -> list[SymbolNote]:
        return [
            SymbolNote(plain(link.left.term), f"defined as {plain(link.right.term)}", link.span)
            for link, decision in self.decisions.items()
            if decision.outcome.code is Code.DEFINITION and link.left.term and link.right.term
        ]


def _as_row(chain: Chain, decisions: list[Decision]) -> Row | None:
    """The chain as an equation or inequality that a later one may rearrange."""
    first, last = decisions[0], decisions[-1]
    left, right = first.link.left.term, last.link.right.term
    relations = {link.relation for link in chain.links}
    is_equation, is_bound = relations <= EQUALITIES, len(decisions) == 1 and relations <= ORDERS
    if (
        left is None
        or right is None
        or not (is_equation or is_bound)
        or Proposal.GOAL in chain.proposals
    ):
        return None
    qualifies = not chain.display or Proposal.QUALIFIER in chain.proposals
    if is_bound and qualifies and not (left.symbols and right.symbols):
        return None
    in_passing = not chain.display and first.outcome.code is Code.DEFINITION
    if is_equation and (in_passing or explains(chain) or Proposal.QUALIFIER in chain.proposals):
        return None
    if left.op is Op.DERIVATIVE and right != build.ZERO:
        return Row(
            Relation.EQUAL,
            right,
            build.ZERO,
            last.link.span,
            chain,
            implied=True,
            inherits=last.taint,
        )
    false_identity = first.outcome.is_wrong and not first.outcome.source and not is_name(left)
    if false_identity or all(each.outcome.is_always_true for each in decisions):
        return None
    if last.outcome.code is Code.PREMISE:
        left = last.link.left.term or left
    source = first.outcome.source
    slipped = source is not None and (first.outcome.is_wrong or (first.taint and source.last_good))
    good = (source.last_good or source) if source and slipped else None
    used = frozenset(fact for each in decisions for fact in each.outcome.facts)
    return Row(
        *(first.link.relation, left, right, last.link.span, chain),
        defines=can_define(left, right) and first.outcome.code is not Code.PREMISE,
        derived=source is not None,
        inherits=last.taint,
        last_good=good,
        rests_on=used | source.rests_on if source else used,
    )


def _exempted(step: Step) -> Step:
    if step.verdict not in (Verdict.WRONG, Verdict.UNCHECKED):
        return step
    return Step(step.span, Verdict.GIVEN, Code.EXEMPT, "a comment exempts it", step.latex)
