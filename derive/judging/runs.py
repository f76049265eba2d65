"""A decided chain as a row that later ones may follow from."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.outcomes import Open
from derive.judging.decision import Decision
from derive.maths.algebra import build
from derive.maths.algebra.growth import orders_in
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op
from derive.reading.candidates.roles import Role
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import can_define, is_quantity
from derive.reading.facts.rows import (
    EQUALITIES,
    ORDERS,
    StatedRow,
    explains,
    is_stated_for_all,
    terms_of,
)
from derive.reading.model import Chain, Relation
from derive.text.results import Code


def as_row(chain: Chain, decisions: list[Decision]) -> StatedRow | None:
    """The chain as an equation or inequality that a later one may rearrange."""
    first, last = decisions[0], decisions[-1]
    left, right = first.link.left.term, last.link.right.term
    if left is None or right is None or not _states_a_row(chain, decisions):
        return None
    sound = len(decisions) == 1 or not any(isinstance(each.outcome, Open) for each in decisions)
    row = StatedRow(first.link.relation, left, right, last.link.span, chain, sound=sound)
    if left.op is Op.DERIVATIVE and not is_zero(right):
        zero = build.filled(0, right.shape)
        row = replace(row, relation=Relation.EQUAL, left=right, right=zero, implied=True)
        return replace(row, inherits=last.taint, last_good=_before_the_slip(row, last))
    false_identity = first.is_wrong and not first.outcome.source and not is_quantity(left)
    false_identity |= first.ruling.differs and is_stated_for_all(chain)
    if false_identity or all(each.outcome.is_always_true for each in decisions):
        return None
    source = None if first.ruling.role is Role.SOLUTION else first.outcome.source
    used = frozenset(fact for each in decisions for fact in each.outcome.facts)
    row = replace(
        row,
        defines=can_define(left, right) and first.outcome.code is not Code.PREMISE,
        derived=source is not None and not isinstance(first.outcome, Open),
        inherits=last.taint,
        rests_on=used | source.rests_on if source else used,
    )
    if last.outcome.code is Code.PREMISE and len(decisions) > 1:
        before = decisions[-2]
        row = replace(row, left=last.link.left.term or left, defines=False, inherits=before.taint)
        return replace(row, last_good=_before_the_slip(row, before))
    slipped = source is not None and (first.is_wrong or (first.taint and source.last_good))
    return replace(row, last_good=source.last_good or source) if source and slipped else row


def _states_a_row(chain: Chain, decisions: list[Decision]) -> bool:
    first, says = decisions[0], chain.evidence
    relations = {link.relation for link in chain.links}
    if orders_in(build.group(*terms_of(chain))):
        return False
    if says.hints(Proposal.GOAL) or first.ruling.role is Role.ROOT:
        return False
    if relations <= EQUALITIES:
        in_passing = not chain.display and first.outcome.code is Code.DEFINITION
        return not (in_passing or explains(chain) or says.hints(Proposal.QUALIFIER))
    qualifies = not chain.display or says.hints(Proposal.QUALIFIER)
    is_range = qualifies and not all(term.symbols for term in terms_of(chain))
    return len(decisions) == 1 and relations <= ORDERS and not is_range


def _before_the_slip(row: StatedRow, decision: Decision) -> StatedRow | None:
    """The row as it would be without a slip in its left side. An author may go on from either."""
    good = decision.link.left.term
    fits = decision.is_wrong and good is not None and good.shape == row.left.shape
    return replace(row, left=good, inherits=None) if good and fits else None
