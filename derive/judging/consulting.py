"""Deciding by the library's laws a step that the page alone leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.judging.checks.asking import proof_of
from derive.judging.checks.comparisons import Comparison
from derive.judging.checks.inequalities import larger_first, reversal
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Refuted
from derive.judging.library.laws import Instance
from derive.judging.library.letters import tokens_of
from derive.judging.suspects import Examiner
from derive.judging.verdict import Ruling, unconfirmed
from derive.maths.algebra.terms import Op
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Theorem
from derive.maths.decide.rows.claims import KeepsOrder, Normalised, SameOrder
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import EQUALITIES, ORDERS, STRICT
from derive.reading.model import Chain, Link, Relation
from derive.text.results import Code


def with_laws(ruling: Ruling, case: Case, laws: Sequence[Instance], examiner: Examiner) -> Ruling:
    outcome = _by_laws(case, laws)
    if isinstance(outcome, Holds):
        unstated = examiner.suppositions.unstated(outcome)
        return ruling if unstated else Ruling(outcome, Role.QUOTATION)
    if outcome is None:
        return ruling
    posed = cues({Cue.SUPPOSED: case.chain.evidence.states(Proposal.CONSTRAINT)})
    findings = [
        (Reading(Role.QUOTATION, frozenset({Cue.NAMED}), announced=False), outcome),
        (Reading(Role.CONSTRAINT, posed), ruling.outcome),
    ]
    found = unconfirmed(findings, examiner)
    return replace(found, suspects=(*found.suspects, *ruling.suspects), differs=ruling.differs)


def _by_laws(case: Case, laws: Sequence[Instance]) -> Holds | Refuted | None:
    if case.link.relation in ORDERS:
        return _by_inequality(case, [law for law in laws if law.relation in ORDERS])
    equations = [law for law in laws if law.relation is Relation.EQUAL]
    if case.link.relation not in EQUALITIES or not equations:
        return None
    tried = [(law, *_comparison(case, law)) for law in equations]
    for law, fact, comparison in tried:
        if (held := comparison.holds()) and fact in held.facts:
            message = f"it holds by the known result {law.entry.name}"
            held = replace(held, facts=tuple(each for each in held.facts if each is not fact))
            conditions = (*held.conditions, *law.conditions)
            held = replace(held, needs=(*held.needs, *law.needs))
            return replace(held, code=Code.KNOWN_RESULT, message=message, conditions=conditions)
    for law, fact, comparison in tried:
        failure = comparison.diagnose((1,)) if law.left == case.terms[0] else None
        if not isinstance(failure, Refuted) or not set(failure.facts) <= {fact}:
            continue
        if (failure.repair and failure.facts) or _garbles(law, case):
            return replace(
                _wrong(law, failure.result), repair=failure.repair, elaborate=failure.elaborate
            )
    return None


def _garbles(law: Instance, case: Case) -> bool:
    """Whether the prose names the law, and the row has its letters and all but one of its parts."""
    ours, theirs = tokens_of(law.right), tokens_of(case.terms[1])
    is_near = max((ours - theirs).total(), (theirs - ours).total()) <= 1 < theirs.total()
    return bool(law.entry.about) and is_near and case.terms[1].symbols == law.right.symbols


def _comparison(case: Case, law: Instance) -> tuple[Fact, Comparison]:
    link, setting = case.link, case.setting
    fact = Fact(law.left, law.right, link.sign, setting.assumptions, always_true=True)
    setting = replace(setting, facts=[fact, *setting.facts], cited=[fact, *setting.cited])
    return fact, Comparison(Relation.EQUAL, link.left, link.right, setting)


def _wrong(law: Instance, result: results.Refuted | Confirmed | None) -> Refuted:
    message = f"it is not the known result {law.entry.name}"
    return Refuted(Code.WRONG_FORMULA, message, conditions=law.conditions, result=result)


def _by_inequality(case: Case, laws: Sequence[Instance]) -> Holds | Refuted | None:
    setting, is_strict = case.setting, case.link.relation in STRICT
    claimed = larger_first(case.link.relation, *case.terms)
    simplified = tuple(map(setting.normalizer.simplify, claimed))
    for law in laws:
        bound, known = larger_first(law.relation, law.left, law.right), setting.assumptions
        same = tuple(map(setting.normalizer.simplify, bound))
        if simplified == same and (law.relation in STRICT or not is_strict):
            if theorem := proof_of(SameOrder(bound, claimed, known=known), setting):
                return _quoted(law, "it is", theorem)
        elif simplified == same[::-1] and simplified != same:
            if theorem := proof_of(SameOrder(bound, claimed[::-1], known=known), setting):
                return replace(_wrong(law, theorem), repair=reversal(case.link))
        elif not is_strict and law.left in case.terms[0].walk():
            claim = KeepsOrder(bound, claimed, known=known)
            if theorem := proof_of(claim, setting):
                return _quoted(law, "it holds by", theorem)
    return None


def _quoted(law: Instance, how: str, theorem: Theorem) -> Holds:
    message = f"{how} the known result {law.entry.name}"
    return Holds(
        Code.KNOWN_RESULT, message, result=theorem, needs=law.needs, conditions=law.conditions
    )


def by_normalising(link: Link, before: Chain) -> Holds | None:
    """A density that the chain before found proportional to a named one is equal to it."""
    left, right, relations = link.left.term, link.right.term, {e.relation for e in before.links}
    if not (left and right and left.op is Op.PROBABILITY and right.op is Op.DENSITY):
        return None
    restates = (before.links[0].left.term, before.links[-1].right.term) == (left, right)
    proportional = relations - EQUALITIES == {Relation.PROPORTIONAL}
    if not (restates and proportional and link.relation is Relation.EQUAL):
        return None
    result = decide(Normalised(left, right, known=before.assumptions))
    message = "two densities that are proportional are equal"
    return (
        Holds(Code.KNOWN_RESULT, message, result=result) if isinstance(result, Confirmed) else None
    )
