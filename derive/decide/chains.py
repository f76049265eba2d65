"""Deciding each sign of one chain, and passing the blame for a slip down it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from derive.algebra import build
from derive.algebra.budget import OverBudget
from derive.algebra.normal import Undefined
from derive.algebra.terms import Op, Term
from derive.decide.clashes import decide_clash
from derive.decide.facts import is_name, is_quantity
from derive.decide.inequalities import decide_bound
from derive.decide.known import corrected_side
from derive.decide.notebook import Notebook
from derive.decide.openings import PREMISE, UNEXPLAINED_BOUND, Opening
from derive.decide.outcome import Outcome, Setting, given, unchecked
from derive.decide.rows import EQUALITIES, ORDERS
from derive.decide.runs import Run
from derive.decide.sides import Comparison, in_either_layout
from derive.meaning.claims import Chain, Cue, EditKind, Link, Relation, Side
from derive.results import Code, Step, Verdict
from derive.source import Span

_COMPARED = EQUALITIES | {Relation.APPROXIMATE, Relation.PROPORTIONAL}
OTHER_READINGS_TRIED = 6

Quote = Callable[[Chain], Step | None]


@dataclass(frozen=True)
class Decision:
    """`inherits` is a wrong row behind the link.

    `quoted` is the verdict of a known result on it, and `mended` the right side that this asks for.
    """

    link: Link
    outcome: Outcome
    inherits: Span | None = None
    quoted: Step | None = None
    mended: Term | None = None

    @property
    def taint(self) -> Span | None:
        """The slip that whatever follows from this link carries."""
        return self.link.span if self.outcome.is_wrong else self.inherits


class ChainJudge:
    """`settled` are links whose outcome is known already, and `quote` checks a starting formula."""

    def __init__(
        self, position: int, notebook: Notebook, settled: Mapping[Link, Outcome], quote: Quote
    ) -> None:
        self.settled = settled
        self.quote = quote
        self.position = position
        self.chain = notebook.page.chains[position]
        self.notebook = notebook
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
        if step is None:
            return decision
        if step.verdict is not Verdict.WRONG:
            return replace(decision, quoted=step)
        return replace(
            decision, quoted=step, inherits=step.span, mended=corrected_side(decision.link, step)
        )

    def _guarded(self, link: Link) -> Decision:
        try:
            decision = self._decide(link)
            return (
                self._with_doubts(decision)
                if decision.outcome.is_wrong and link not in self.settled
                else decision
            )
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
        if link in self.settled:
            return Decision(link, self.settled[link])
        opens = not self.decisions
        problems = [side.problem for side in (link.right, link.left) if side.problem]
        if Cue.SIDE_CONDITION in self.chain.cues:
            return Decision(link, given(Code.PREMISE, "a condition on another statement"))
        if link.relation not in _COMPARED | ORDERS and not (
            problems and link.relation is Relation.OTHER and self.chain.display
        ):
            return Decision(link, self._other_relation(link))
        if unread := [problem for problem in problems if problem.code is not Code.SHAPE_CLASH]:
            outcome = unchecked(unread[0].code, unread[0].message)
            return Decision(link, replace(outcome, fault=unread[0].span))
        if not opens and problems and link.right.problem is None and self._last_good:
            return self._continuation(replace(link, left=self._last_good), link)
        if problems or not in_either_layout(link.left, link.right):
            return Decision(link, self._clash(link))
        return self._opening(link) if opens else self._continuation(link, link)

    def _other_relation(self, link: Link) -> Outcome:
        left, right = link.left.term, link.right.term
        if not self.decisions or link.relation is not Relation.DISTRIBUTED:
            return PREMISE
        if not (
            left and right and left.op is right.op is Op.DISTRIBUTION and left.data == right.data
        ):
            return (
                PREMISE
                if left is None or left.op is not Op.DISTRIBUTION
                else unchecked(Code.OUTSIDE_FACT, "it needs a fact about these distributions")
            )
        outcomes = [
            self._holds(link, replace(link.left, term=one), replace(link.right, term=other))
            for one, other in zip(left.args, right.args, strict=False)
        ]
        if not outcomes or len(left.args) != len(right.args) or None in outcomes:
            return unchecked(
                Code.OUTSIDE_FACT, "the parameters differ, and the page does not say why"
            )
        held = [outcome for outcome in outcomes if outcome]
        weakest = min(held, key=lambda outcome: outcome.proof is not None)
        conditions = [c for each in held for c in (each.proof or each).conditions]
        facts = tuple(fact for each in held for fact in each.facts)
        return replace(
            weakest, message="the parameters are equal", conditions=tuple(conditions), facts=facts
        )

    def _holds(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """The link with other sides, confirmed or not. It is never diagnosed."""
        if left.term is None or right.term is None or not in_either_layout(left, right):
            return None
        if link.relation in ORDERS:
            outcome = decide_bound(
                replace(link, left=left, right=right), self._setting(link), False
            )
            return outcome if outcome and outcome.holds else None
        relation = link.relation if link.relation in _COMPARED else Relation.EQUAL
        outcome = Comparison(relation, left, right, self._setting(link)).holds()
        if outcome is None and not self.decisions and link.relation is Relation.EQUAL:
            other = replace(link, left=left, right=right)
            outcome = Run(self.position, other, self.notebook, self._setting(link)).proved()
        return outcome if outcome and outcome.holds else None

    def _clash(self, link: Link) -> Outcome:
        on_row = (1,) if self.decisions else (1, 0)
        setting = self._setting(link)
        return decide_clash(
            link,
            on_row,
            self.chain.display,
            setting,
            lambda *sides: bool(self._holds(link, *sides)),
        )

    def _opening(self, link: Link) -> Decision:
        outcome = Opening(self.position, link, self.notebook, self._setting(link)).decide()
        carried = outcome.source.inherits if outcome.source and outcome.holds else None
        return Decision(link, outcome, _inherited(outcome) or carried)

    def _continuation(self, link: Link, written: Link) -> Decision:
        """`link` is `written`, unless the row before had no meaning and was passed over."""
        setting = self._setting(link)
        if link.relation in ORDERS:
            return Decision(written, self._bound(link, setting))
        carried = self.decisions[-1].taint if link is written else None
        comparison = Comparison(link.relation, link.left, link.right, setting)
        if outcome := comparison.holds():
            return Decision(written, outcome, inherits=carried or _inherited(outcome))
        good = self._last_good if link is written else None
        if good and (outcome := self._holds(link, good, link.right)):
            message = f"it is right again: {outcome.message}, going back to line {good.span.line}"
            return Decision(
                written, replace(outcome, message=message), inherits=_inherited(outcome)
            )
        if outcome := self._from_subject(link):
            return Decision(written, outcome, inherits=carried or _inherited(outcome))
        if self._is_premise(link):
            return Decision(
                written,
                PREMISE
                if link.relation is Relation.EQUAL
                else given(Code.DEFINITION, "it names the value"),
            )
        defined_here = (
            link.left.span.line == link.span.line and not self.decisions[-1].outcome.holds
        )
        editable = (1, 0) if defined_here and not carried else (1,)
        outcome = comparison.diagnose(editable, needs_repair=carried is not None)
        return Decision(written, outcome, inherits=None if outcome.is_wrong else carried)

    def _bound(self, link: Link, setting: Setting) -> Outcome:
        claimed = self.chain.display and Cue.PREMISE not in self.chain.cues
        is_range = (
            all(each.relation in ORDERS for each in self.chain.links)
            and self.decisions[0].outcome is PREMISE
        )
        if outcome := decide_bound(link, setting, claimed and not is_range):
            return outcome
        if is_range or not claimed:
            return PREMISE
        return UNEXPLAINED_BOUND

    def _from_subject(self, link: Link) -> Outcome | None:
        """In `A = B = C` with `A = B` settled, C may come from another equation for A."""
        subject = self.chain.links[0].left
        settled = all(d.outcome.holds and d.link.relation is Relation.EQUAL for d in self.decisions)
        if not settled or not any(decision.outcome.facts for decision in self.decisions):
            return None
        return self._holds(link, subject, link.right)

    def _is_premise(self, link: Link) -> bool:
        """`f'(x) = ... = 0` sets a derivative to 0, and `... = z` may name a value."""
        subject, right = self.chain.links[0].left.term, link.right.term
        assert right is not None
        if link.relation is Relation.DEFINED:
            return True
        if right == build.ZERO and subject is not None and subject.has(Op.DERIVATIVE, Op.AT):
            return link is self.chain.links[-1]
        if Cue.PREMISE in self.chain.cues and (right.op is Op.NUMBER or is_name(right)):
            return link is self.chain.links[-1]
        return (
            not self.chain.display
            and is_name(right)
            and link.left.term is not None
            and is_name(link.left.term)
        )

    def _with_doubts(self, decision: Decision) -> Decision:
        """An alarm is dropped if the page can be read so that the step holds."""
        link = decision.link
        if Cue.UNREAD_CONDITION in self.chain.cues and not _is_plain_sign_slip(decision.outcome):
            message = "it fails in general, but the prose sets a condition that we could not read"
            message += "; state it as a formula"
            return Decision(link, unchecked(Code.UNSTATED_CONDITION, message))
        readings = zip(range(OTHER_READINGS_TRIED), link.other_readings(), strict=False)
        for _, (description, left, right) in readings:
            if self._holds(link, replace(link.left, term=left), replace(link.right, term=right)):
                message = f"it holds only if {description}; say which is meant"
                return Decision(link, unchecked(Code.AMBIGUOUS, message))
        return decision


def _inherited(outcome: Outcome) -> Span | None:
    facts = outcome.facts if outcome.holds else ()
    return next((fact.inherits for fact in facts if fact.inherits), None)


def _is_plain_sign_slip(outcome: Outcome) -> bool:
    """A special case makes terms vanish or coincide; it does not turn one + into a −.

    The exception is an even function, so the sign must stand outside every unknown call.
    """
    if outcome.code is not Code.NOT_EQUAL or not outcome.repair or len(outcome.repair.edits) > 1:
        return False
    side, edit = outcome.repair.edits[0]
    before, after = (
        {part for part in term.walk() if part.op is Op.CALL} if term else None
        for term in (side.term, edit.term())
    )
    return edit.kind is EditKind.SIGN and before == after
