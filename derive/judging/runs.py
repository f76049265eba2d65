"""A decided chain as a row that later ones may follow from."""

from __future__ import annotations

from derive.algebra import build
from derive.algebra.terms import Op
from derive.checks.outcomes import Open
from derive.claims import Chain, Relation
from derive.evidence import Proposal
from derive.facts.fact import can_define, is_name
from derive.facts.rows import EQUALITIES, ORDERS, Row, explains
from derive.judging.decision import Decision
from derive.results import Code


def as_row(chain: Chain, decisions: list[Decision]) -> Row | None:
    """The chain as an equation or inequality that a later one may rearrange."""
    first, last = decisions[0], decisions[-1]
    left, right = first.link.left.term, last.link.right.term
    relations = {link.relation for link in chain.links}
    is_equation, is_bound = relations <= EQUALITIES, len(decisions) == 1 and relations <= ORDERS
    if (
        left is None
        or right is None
        or not (is_equation or is_bound)
        or chain.evidence.hints(Proposal.GOAL)
    ):
        return None
    qualifies = not chain.display or chain.evidence.hints(Proposal.QUALIFIER)
    if is_bound and qualifies and not (left.symbols and right.symbols):
        return None
    in_passing = not chain.display and first.outcome.code is Code.DEFINITION
    if is_equation and (in_passing or explains(chain) or chain.evidence.hints(Proposal.QUALIFIER)):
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
    false_identity = first.is_wrong and not first.outcome.source and not is_name(left)
    if false_identity or all(each.outcome.is_always_true for each in decisions):
        return None
    if last.outcome.code is Code.PREMISE:
        left = last.link.left.term or left
    source = first.outcome.source
    slipped = source is not None and (first.is_wrong or (first.taint and source.last_good))
    good = (source.last_good or source) if source and slipped else None
    used = frozenset(fact for each in decisions for fact in each.outcome.facts)
    return Row(
        *(first.link.relation, left, right, last.link.span, chain),
        defines=can_define(left, right) and first.outcome.code is not Code.PREMISE,
        derived=source is not None and not isinstance(first.outcome, Open),
        inherits=last.taint,
        last_good=good,
        rests_on=used | source.rests_on if source else used,
    )
