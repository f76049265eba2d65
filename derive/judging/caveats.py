"""Hold back a verdict on a link that was not read in full."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.outcomes import Holds, Met, Open, Outcome, Refuted
from derive.judging.decision import Decision
from derive.judging.verdict import Ruling
from derive.maths.algebra import build
from derive.reading.candidates.caveats import UNMODELLED
from derive.reading.evidence import Proposal
from derive.reading.model import Caveat, Chain, Link, Problem, Relation
from derive.reading.notation.objects import is_ordered, unmodelled_in
from derive.text.results import Code


def within_caveats(decision: Decision, chain: Chain) -> Decision:
    link, outcome, suspects = decision.link, decision.outcome, decision.ruling.suspects
    read = tuple(s for s in suspects if not (link.caveat or _from_other_rows(s.failure, link)))
    if read != suspects:
        decision = replace(decision, ruling=replace(decision.ruling, suspects=read, differs=False))
    quoted = decision.quoted.outcome if decision.quoted else None
    caveat = link.caveat or _from_other_rows(outcome, link)
    if caveat is None or chain.evidence.hints(Proposal.QUALIFIER):
        return decision
    problem = caveat.problem
    unread = Ruling(Open(problem.code, problem.message, fault=problem.span))
    if isinstance(outcome, Holds) and caveat.confirms:
        return decision
    is_explained = link.left.problem or link.right.problem or problem.code is Code.AMBIGUOUS
    if isinstance(outcome, Open) and is_explained and not (link.caveat and suspects):
        return decision
    is_a_claim = not caveat.states and problem.code is Code.UNSUPPORTED
    if is_a_claim or not isinstance(outcome, Met):
        return Decision(link, unread)
    if isinstance(quoted, Holds) and caveat.confirms:
        return decision
    # Later steps may still use what it states.
    is_step = chain.display or link.relation not in (Relation.OTHER, Relation.ASSIGNED)
    is_shown = not caveat.states and is_step and link.relation is not Relation.DISTRIBUTED
    return Decision(link, decision.ruling, quoted=unread if is_shown else None)


def _from_other_rows(outcome: Outcome, link: Link) -> Caveat | None:
    """A row of plain letters may rest on one that makes them operators."""
    if not isinstance(outcome, Holds | Refuted):
        return None
    terms = [term for fact in outcome.facts for term in (fact.left, fact.right)]
    terms += [outcome.source.both_sides] if outcome.source else []
    whole = build.group(*terms)
    if not (is_ordered(whole) if isinstance(outcome, Holds) else unmodelled_in(whole)):
        return None
    return Caveat(Problem(Code.UNSUPPORTED, UNMODELLED, link.span), confirms=False)
