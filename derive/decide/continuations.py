"""Deciding a later sign of a chain, which compares a side with the one before it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derive.algebra import build
from derive.algebra.terms import Op
from derive.claims import Chain, Link, Relation, Side
from derive.decide.decision import Decision, inherited
from derive.decide.facts import is_name
from derive.decide.inequalities import decide_bound
from derive.decide.outcome import PREMISE, UNEXPLAINED_BOUND, Outcome, Setting, given, unchecked
from derive.decide.rows import ORDERS
from derive.decide.sides import Comparison
from derive.evidence import Proposal
from derive.results import Code


@dataclass(frozen=True)
class Continuation:
    """`earlier` are the chain's decisions so far, and `last_good` the side before a carried slip.

    `holds` confirms the link with other sides, if it can.
    """

    chain: Chain
    link: Link
    earlier: Sequence[Decision]
    last_good: Side | None
    setting: Setting
    holds: Callable[[Side, Side], Outcome | None]

    def decide(self) -> Decision:
        link, carried = self.link, self.earlier[-1].taint
        if link.relation in ORDERS:
            return Decision(link, self._bound())
        if link.relation is Relation.DISTRIBUTED:
            return Decision(link, self._same_law())
        comparison = Comparison(link.relation, link.left, link.right, self.setting)
        if outcome := comparison.holds() or self._from_subject():
            return Decision(link, outcome, carried or inherited(outcome))
        if outcome := self.right_again():
            return Decision(link, outcome, inherited(outcome))
        if link.relation is Relation.DEFINED:
            return Decision(link, given(Code.DEFINITION, "it names the value"))
        unvouched = link.left.span.line == link.span.line and not self.earlier[-1].outcome.holds
        editable = (1, 0) if unvouched and not carried else (1,)
        outcome = comparison.diagnose(editable, needs_repair=carried is not None)
        is_arithmetic = outcome.counterexample is not None and not outcome.counterexample.values
        if self._may_be_premise() and not is_arithmetic:
            return Decision(link, PREMISE)
        return Decision(link, outcome, None if outcome.is_wrong else carried)

    def right_again(self) -> Outcome | None:
        if self.last_good is None or not (outcome := self.holds(self.last_good, self.link.right)):
            return None
        message = (
            f"it is right again: {outcome.message}, going back to line {self.last_good.span.line}"
        )
        return replace(outcome, message=message)

    def _from_subject(self) -> Outcome | None:
        """In `A = B = C` with `A = B` settled, C may come from another equation for A."""
        settled = all(d.outcome.holds and d.link.relation is Relation.EQUAL for d in self.earlier)
        if not settled or not any(decision.outcome.facts for decision in self.earlier):
            return None
        return self.holds(self.chain.links[0].left, self.link.right)

    def _may_be_premise(self) -> bool:
        """`f'(x) = ... = 0` sets a derivative to 0, and `a = b = c` in prose ties three names."""
        subject, left, right = self.setting.subject, self.link.left.term, self.link.right.term
        assert left is not None and right is not None
        is_last = self.link is self.chain.links[-1]
        if right == build.ZERO and subject is not None and subject.has(Op.DERIVATIVE, Op.AT):
            return is_last
        if Proposal.CONSTRAINT in self.chain.proposals and (
            right.op is Op.NUMBER or is_name(right)
        ):
            return is_last
        return not self.chain.display and is_name(left) and is_name(right)

    def _bound(self) -> Outcome:
        only_bounds = all(link.relation in ORDERS for link in self.chain.links)
        is_range = only_bounds and self.earlier[0].outcome is PREMISE
        claimed = (
            self.chain.display and Proposal.CONSTRAINT not in self.chain.proposals and not is_range
        )
        outcome = decide_bound(self.link, self.setting, claimed)
        return outcome or (UNEXPLAINED_BOUND if claimed else PREMISE)

    def _same_law(self) -> Outcome:
        left, right = self.link.left, self.link.right
        assert left.term is not None and right.term is not None
        if left.term.op is not Op.DISTRIBUTION:
            return PREMISE
        families = {(law.op, law.data, len(law.args)) for law in (left.term, right.term)}
        pairs = zip(left.term.args, right.term.args, strict=False) if len(families) == 1 else ()
        found = [self.holds(replace(left, term=a), replace(right, term=b)) for a, b in pairs]
        held = [outcome for outcome in found if outcome]
        if not held or len(held) < len(found):
            message = "the distributions differ in form; state the fact that it uses as an equation"
            return unchecked(Code.OUTSIDE_FACT, message)
        return replace(
            min(held, key=lambda outcome: outcome.proof is not None),
            message="the parameters are equal",
            conditions=tuple(c for each in held for c in (each.proof or each).conditions),
            facts=tuple(fact for each in held for fact in each.facts),
        )
