"""The readings of a sign that goes on with a chain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.candidates.sources import as_inverse
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import is_name
from derive.reading.facts.ledger import LedgerEntry
from derive.reading.facts.rows import ORDERS, quantified
from derive.reading.facts.setting import Setting
from derive.reading.model import Chain, Link, Relation, Side
from derive.text.results import Code

_WORKED_OUT = Op.SUM, Op.INTEGRAL, Op.LIMIT, Op.DERIVATIVE, Op.EXPECTATION, Op.COVARIANCE


def readings_of_later_sign(
    chain: Chain,
    link: Link,
    earlier: Sequence[LedgerEntry],
    last_good: Side | None,
    setting: Setting,
) -> Iterator[Reading]:
    """`last_good` is the side before one that may hold a slip."""
    if link.relation in ORDERS:
        yield Reading(Role.BOUND)
        if reasons := _bound_as_constraint(chain, earlier):
            yield Reading(Role.CONSTRAINT, reasons)
        return
    carried = earlier[-1].taint is not None
    unvouched = link.left.span.line == link.span.line and not earlier[-1].holds and not carried
    yield Reading(Role.CHAIN, editable=(1, 0) if unvouched else (1,))
    yield from as_inverse(link, setting)
    settled = all(entry.holds and entry.link.relation is Relation.EQUAL for entry in earlier)
    if settled and any(entry.facts for entry in earlier):
        # In A = B = C, C may come from another equation for A.
        yield Reading(Role.CHAIN, start=chain.links[0].left, presented=False)
    if last_good:
        yield Reading(Role.CHAIN, start=last_good, presented=False)
    if link.relation is Relation.DEFINED:
        yield Reading(Role.DEFINITION, frozenset({Cue.DEFINED}))
    else:
        yield from _as_constraint(chain, link, setting)


def _has_values(link: Link, setting: Setting) -> bool:
    assert link.left.term is not None
    return all(setting.facts_about(symbol) for symbol in link.left.term.symbols)


def _bound_as_constraint(chain: Chain, earlier: Sequence[LedgerEntry]) -> frozenset[Cue]:
    """`0 < x < 1` is a range."""
    is_range = (
        all(link.relation in ORDERS for link in chain.links) and earlier[0].code is Code.PREMISE
    )
    posed = chain.evidence.hints(Proposal.CONSTRAINT)
    return cues({Cue.RANGE: is_range or not chain.display, Cue.SUPPOSED: posed})


def _as_constraint(chain: Chain, link: Link, setting: Setting) -> Iterator[Reading]:
    """`f'(x) = … = 0` sets a derivative to 0, and `a = b = 1` ties names."""
    subject, left, right = chain.links[0].left.term, link.left.term, link.right.term
    assert left is not None and right is not None
    is_last, is_value = link is chain.links[-1], right.op is Op.NUMBER or is_name(right)
    stationary = is_zero(right) and subject is not None and subject.has(Op.DERIVATIVE, Op.AT)
    posed = chain.evidence.hints(Proposal.CONSTRAINT, Proposal.SYSTEM) and is_value
    is_worked = chain.display and not left.op is right.op is Op.SYMBOL
    ties = is_name(left) and (right.op is Op.NUMBER or (is_name(right) and not is_worked))
    sets_a_value = is_last and right.op is Op.NUMBER and left.symbols and not left.has(*_WORKED_OUT)
    sets_a_value = sets_a_value and not left.symbols <= quantified(chain.lead_in, left)
    sets_a_value = sets_a_value and not _has_values(link, setting)
    seeks_roots = sets_a_value and is_zero(right) and len(left.symbols) == 1 and left.op is Op.ADD
    reasons = cues(
        {
            Cue.STATIONARY: is_last and stationary,
            Cue.SUPPOSED: is_last and posed,
            Cue.TIES_NAMES: ties,
            Cue.SEEKS_ROOTS: seeks_roots,
        }
    )
    if reasons or sets_a_value:
        yield Reading(Role.CONSTRAINT, reasons)
