"""Deciding each sign of one chain, and passing the blame for a slip down it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from derive.algebra import build
from derive.algebra.assumptions import Assumptions
from derive.algebra.budget import OverBudget
from derive.algebra.normal import Undefined
from derive.claims import Chain, Link, Relation, Side
from derive.decide.clashes import decide_clash
from derive.decide.continuations import Continuation
from derive.decide.decision import Decision, inherited
from derive.decide.doubts import doubt
from derive.decide.facts import is_quantity
from derive.decide.inequalities import decide_bound
from derive.decide.known import corrected_side
from derive.decide.notebook import Notebook
from derive.decide.openings import Opening
from derive.decide.outcome import PREMISE, Outcome, Setting, given, unchecked
from derive.decide.rows import EQUALITIES, ORDERS
from derive.decide.runs import Run
from derive.decide.sides import Comparison, in_either_layout
from derive.evidence import Proposal
from derive.results import Code, Step, Verdict

_COMPARED = EQUALITIES | {Relation.APPROXIMATE, Relation.PROPORTIONAL}

Quote = Callable[[Chain], Step | None]


class ChainJudge:
    """`settled` are links whose outcome is known already, and `quote` checks a starting formula."""

    def __init__(
        self, position: int, notebook: Notebook, settled: Mapping[Link, Outcome], quote: Quote
    ) -> None:
        self.position = position
        self.chain = notebook.page.chains[position]
        self.notebook = notebook
        self.settled = settled
        self.quote = quote
        self.decisions: list[Decision] = []
        self._last_good: Side | None = None  # the side before a slip that is still carried

    def decide(self) -> list[Decision]:
        for link in self.chain.links:
            decision = self._guarded(link)
            if not self.decisions and decision.outcome.verdict is Verdict.GIVEN:
                decision = self._with_known_result(decision)
            if decision.mended is not None:
                self._last_good = replace(link.right, term=decision.mended)
            elif decision.outcome.is_wrong and self._last_good is None and link.left.term:
                self._last_good = link.left
            elif decision.taint is None:
                self._last_good = None
            self.decisions.append(decision)
        return self.decisions

    def _with_known_result(self, decision: Decision) -> Decision:
        step = self.quote(self.chain)
        if step is None or step.verdict is not Verdict.WRONG:
            return replace(decision, quoted=step)
        mended = corrected_side(decision.link, step)
        return replace(decision, quoted=step, inherits=step.span, mended=mended)

    def _guarded(self, link: Link) -> Decision:
        if link in self.settled:
            return Decision(link, self.settled[link])
        try:
            decision = self._decide(link)
            holds = partial(self._holds, link)
            source = decision.outcome.source
            in_stride = (
                self.decisions[-1].outcome.holds
                if self.decisions
                else bool(source and source.derived)
            )
            withdrawn = doubt(self.chain, link, decision.outcome, in_stride, holds)
            return Decision(link, withdrawn) if withdrawn else decision
        except (build.ShapeError, Undefined) as fault:
            message = f"once the definitions are put in, {fault}; state the shapes and ranges meant"
            return Decision(link, unchecked(Code.AMBIGUOUS, message))
        except OverBudget as limit:
            reason = str(limit)
        except RecursionError:
            reason = "it is nested too deeply"
        return Decision(link, unchecked(Code.OVER_LIMIT, f"{reason}; split it into smaller steps"))

    def _setting(self, link: Link) -> Setting:
        # An equation between two expressions would be "proved" by the solution that is its goal.
        solvable = not self.decisions and not (link.left.term and is_quantity(link.left.term))
        return self.notebook.setting(self.position, link, with_goals=not solvable)

    def _decide(self, link: Link) -> Decision:
        if outcome := self._without_a_claim(link):
            return Decision(link, outcome)
        setting, holds = self._setting(link), partial(self._holds, link)
        later = Continuation(self.chain, link, self.decisions, self._last_good, setting, holds)
        if link.left.problem and (outcome := later.right_again()):
            return Decision(link, outcome, inherited(outcome))
        if link.left.problem or link.right.problem or not in_either_layout(link.left, link.right):
            on_row = (1,) if self.decisions else (1, 0)
            outcome = decide_clash(link, on_row, self.chain.display, setting, holds)
            if (
                link.left.problem
                and outcome.is_wrong
                and (slip := self.decisions and self.decisions[-1].taint)
            ):
                message = f"it carries on the clash of shapes from line {slip.line}"
                return Decision(link, unchecked(Code.SHAPE_CLASH, message), slip)
            return Decision(link, outcome)
        if self.decisions:
            return later.decide()
        outcome = Opening(self.position, link, self.notebook, setting).decide()
        return Decision(link, outcome, inherited(outcome))

    def _without_a_claim(self, link: Link) -> Outcome | None:
        """The outcome of a link that states nothing to check, or that was not read."""
        if Proposal.QUALIFIER in self.chain.proposals:
            return given(Code.PREMISE, "a condition on another statement")
        problems = [side.problem for side in (link.right, link.left) if side.problem]
        checkable = link.relation in _COMPARED | ORDERS
        if link.relation is Relation.DISTRIBUTED:
            checkable = bool(self.decisions) and not problems
        elif link.relation is Relation.OTHER:
            checkable = bool(problems) and self.chain.display
        if not checkable:
            return PREMISE
        for problem in problems:
            if problem.code is not Code.SHAPE_CLASH:
                return replace(unchecked(problem.code, problem.message), fault=problem.span)
        return None

    def _holds(
        self, link: Link, left: Side, right: Side, known: Assumptions | None = None
    ) -> Outcome | None:
        """The link with other sides, confirmed or not. It is never diagnosed."""
        if left.term is None or right.term is None or not in_either_layout(left, right):
            return None
        other, setting = replace(link, left=left, right=right), self._setting(link)
        setting = replace(setting, assumptions=known or setting.assumptions)
        if link.relation in ORDERS:
            outcome = decide_bound(other, setting, claimed=False)
        else:
            relation = link.relation if link.relation in _COMPARED else Relation.EQUAL
            outcome = Comparison(relation, left, right, setting).holds()
        if outcome is None and not self.decisions:
            outcome = Run(self.position, other, self.notebook, setting).proved()
        return outcome if outcome and outcome.holds else None
