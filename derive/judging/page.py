"""Deciding every step of a page, in reading order."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derive.judging.chains import ChainJudge
from derive.judging.checks.goals import compare_with_proof
from derive.judging.checks.obligations import Case, definition_of
from derive.judging.checks.outcomes import Holds, Met, Open, Refuted
from derive.judging.decision import Decision
from derive.judging.library.matcher import LibraryMatcher
from derive.judging.memory import Memory
from derive.judging.runs import as_row
from derive.judging.steps import as_doubt, as_step
from derive.judging.suspects import Examiner
from derive.judging.verdict import Ruling, unconfirmed
from derive.judging.weighing import Finding, weigh, weigh_typos
from derive.maths.algebra import build
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.reading.candidates.roles import Reading, Role
from derive.reading.evidence import Proposal
from derive.reading.facts.notebook import Notebook
from derive.reading.model import Chain, Link, Page
from derive.text.results import Code, Notice, Step, SymbolNote, Verdict

_UNDECIDED = Verdict.GIVEN, Verdict.UNCHECKED


@dataclass(frozen=True)
class Judgement:
    steps: tuple[Step, ...]
    warnings: tuple[Notice, ...]
    definitions: tuple[SymbolNote, ...]


def decide_page(page: Page, work: int, library: LibraryMatcher, memory: Memory | None) -> Judgement:
    return _PageJudge(page, work, library, memory).judge()


class _PageJudge:
    def __init__(
        self, page: Page, work: int, library: LibraryMatcher, memory: Memory | None
    ) -> None:
        self.page = page
        self.notebook = Notebook(page, work)
        self.library, self.memory = library, memory
        self.decisions: dict[Link, Decision] = {}
        self.settled: dict[Link, Ruling] = {}
        self.explaining: set[Link] = set()

    def judge(self) -> Judgement:
        for position, chain in enumerate(self.page.chains):
            self.notebook.begin(chain)
            decisions = [self._blame(decision) for decision in self._decide(position, chain)]
            self.decisions.update((decision.link, decision) for decision in decisions)
            self.notebook.record(
                chain, [each.entry for each in decisions], as_row(chain, decisions)
            )
        for position, chain in enumerate(self.page.chains):
            stated = self.decisions[chain.links[0]]
            is_open = isinstance(stated.outcome, Met) and stated.inherits is None
            if chain.evidence.hints(Proposal.GOAL) and is_open:
                with suppress(OverBudget, RecursionError, build.ShapeError, Undefined):
                    self.decisions[stated.link] = self._as_goal(position, stated)
        weighed, findings = weigh([*self.decisions.values()])
        self.decisions = {each.link: each for each in weighed}
        steps = {link: as_step(d, findings.get(link)) for link, d in self.decisions.items()}
        shown = tuple(_exempted(step) if link.exempt else step for link, step in steps.items())
        return Judgement(shown, tuple(self._warnings(steps, findings)), tuple(self._definitions()))

    def _as_goal(self, position: int, stated: Decision) -> Decision:
        link, chain = stated.link, self.page.chains[position]
        outcome = compare_with_proof(position, self.notebook)
        if not isinstance(outcome, Refuted):
            return replace(stated, ruling=Ruling(outcome), quoted=None) if outcome else stated
        case = Case(link, chain, self.notebook.setting(position, link, with_goals=True))
        examiner = Examiner(case, True, lambda *_: None)
        ruling = unconfirmed([(Reading(Role.GOAL), outcome)], examiner)
        return replace(stated, ruling=ruling, quoted=None)

    def _decide(self, position: int, chain: Chain) -> list[Decision]:
        if chain.links[0] in self.explaining:
            # It was taken as a definition to check an earlier row, so it cannot follow from that.
            self.settled.setdefault(chain.links[0], Ruling(definition_of(chain.links[0])))
        try:
            return ChainJudge(
                position, self.notebook, self.settled, self.library, self.memory
            ).decide()
        except Exception as error:  # a fault of ours on one chain must not cost the others
            message = f"derive failed here ({type(error).__name__}: {error}); please report it"
            failed = Ruling(Open(Code.INTERNAL_ERROR, message))
            return [Decision(link, failed) for link in chain.links]

    def _blame(self, decision: Decision) -> Decision:
        """Move an alarm from a step to the definition whose repair mends it."""
        link, outcome = decision.link, decision.outcome
        for fact in outcome.facts:
            if fact.link and fact.link not in self.decisions and fact.link is not link:
                self.explaining.add(fact.link)
        if not isinstance(outcome, Refuted):
            return decision
        repair = outcome.repair
        definition = repair and repair.definition
        if link in self.settled or not repair or not definition or definition.link is None:
            return decision
        name, line = plain(definition.left), definition.span.line
        message = f"with this {name}, line {link.span.line} fails"
        blamed = replace(outcome, code=Code.WRONG_DEFINITION, message=message, facts=())
        taken = (each for each in decision.ruling.suspects if each.failure is outcome)
        suspects = tuple(replace(each, failure=blamed) for each in taken)
        self.settled[definition.link] = Ruling(blamed, Role.DEFINITION, suspects)
        if repair.unique and repair.result:
            message, condition = f"it holds once {name} is corrected", f"line {line} is corrected"
            outcome = Holds(Code.FOLLOWS, message, result=repair.result, conditions=(condition,))
        else:
            message = f"it fails as written, but the slip seems to be on line {line}"
            outcome = Open(Code.AMBIGUOUS, message)
        return Decision(link, Ruling(outcome), definition.span, presumes=definition.span)

    def _warnings(self, steps: dict[Link, Step], findings: dict[Link, Finding]) -> list[Notice]:
        warned = {link: notice for link, d in self.decisions.items() if (notice := _warning(d))}
        warned |= {link: as_doubt(link, f) for link, f in findings.items() if not f.is_wrong}
        found = [notice for link, notice in warned.items() if not link.exempt]
        typos = {
            notice: self._links_under(notice) for notice in self.page.warnings if notice.is_doubt
        }
        found[:0] = weigh_typos(
            [
                notice
                for notice in self.page.warnings
                if not any(
                    link.exempt or link in warned or steps[link].verdict not in _UNDECIDED
                    for link in typos.get(notice, ())
                )
            ]
        )
        failing = (Verdict.WRONG, Verdict.UNCHECKED)
        needed = {link.exempt for link, step in steps.items() if step.verdict in failing}
        needed |= {link.exempt for links in (warned, *typos.values()) for link in links}
        message = "nothing is wrong with the row that this comment exempts; remove the comment"
        for comment in dict.fromkeys(link.exempt for link in steps):
            if comment is not None and comment not in needed:
                found.append(Notice(comment, Code.UNUSED_EXEMPTION, message))
        return found

    def _links_under(self, notice: Notice) -> list[Link]:
        """The first link that has the warning's place in one of its sides."""
        at = notice.span
        sides = ((link, side.span) for link in self.decisions for side in (link.right, link.left))
        return [
            link
            for link, side in sides
            if side.source is at.source and side.start <= at.start < side.end
        ][:1]

    def _definitions(self) -> list[SymbolNote]:
        return [
            SymbolNote(plain(link.left.term), f"defined as {plain(link.right.term)}", link.span)
            for link, decision in self.decisions.items()
            if decision.outcome.code is Code.DEFINITION and link.left.term and link.right.term
        ]


def _warning(decision: Decision) -> Notice | None:
    if isinstance(outcome := decision.outcome, Holds) and outcome.warning:
        return Notice(decision.link.span, Code.GAINED_ROOT, outcome.warning)
    return None


def _exempted(step: Step) -> Step:
    if step.verdict not in (Verdict.WRONG, Verdict.UNCHECKED):
        return step
    return Step(step.span, Verdict.GIVEN, Code.EXEMPT, "a comment exempts it", step.latex)
