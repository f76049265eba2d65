"""Deciding by the library's laws a step that the page alone leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.judging.checks.comparisons import Comparison
from derive.judging.checks.inequalities import larger_first, reversal
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Refuted
from derive.judging.library.laws import Instance
from derive.judging.library.letters import tokens_of
from derive.judging.suspects import Examiner
from derive.judging.verdict import Ruling, unconfirmed
from derive.maths.algebra import build
from derive.maths.algebra.monotony import direction, with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import EQUALITIES, ORDERS, RISING, STRICT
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
            return replace(_wrong(law), repair=failure.repair, elaborate=failure.elaborate)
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


def _wrong(law: Instance) -> Refuted:
    message = f"it is not the known result {law.entry.name}"
    return Refuted(Code.WRONG_FORMULA, message, conditions=law.conditions)


def _by_inequality(case: Case, laws: Sequence[Instance]) -> Holds | Refuted | None:
    simplify = case.setting.normalizer.simplify
    claimed = tuple(map(simplify, larger_first(case.link.relation, *case.terms)))
    for law in laws:
        known = tuple(map(simplify, larger_first(law.relation, law.left, law.right)))
        if claimed == known and (law.relation in STRICT or case.link.relation not in STRICT):
            message = f"it is the known result {law.entry.name}"
            return Holds(Code.KNOWN_RESULT, message, needs=law.needs, conditions=law.conditions)
        if claimed == known[::-1] and claimed != known:
            return replace(_wrong(law), repair=reversal(case.link))
        if case.link.relation not in STRICT and (signs := _bounds_a_part(case, law)) is not None:
            message = f"it holds by the known result {law.entry.name}"
            conditions = (*law.conditions, *map(plain, signs))
            return Holds(Code.KNOWN_RESULT, message, needs=law.needs, conditions=conditions)
    return None


def _bounds_a_part(case: Case, law: Instance) -> list[Term] | None:
    """The signs that it takes for the law, put to a part of the left side, to give the step."""
    (left, right), normalizer = case.terms, case.setting.normalizer

    def leaning(term: Term) -> int | None:
        sign = normalizer.weak_sign(term)
        return sign.direction if sign else None

    way, signs = direction(left, law.left, leaning) or (0, [])
    same_way = (law.relation in RISING) == (case.link.relation in RISING)
    if way != (1 if same_way else -1) or not all(leaning(each.args[0]) for each in signs):
        return None
    bounded = with_part(left, law.left, law.right)
    return signs if normalizer.is_zero(build.subtract(bounded, right)) else None


def by_normalising(link: Link, before: Chain) -> Holds | None:
    """A density that the chain before found proportional to a named one is equal to it."""
    left, right, relations = link.left.term, link.right.term, {e.relation for e in before.links}
    if not (left and right and left.op is Op.PROBABILITY and right.op is Op.DENSITY):
        return None
    restates = (before.links[0].left.term, before.links[-1].right.term) == (left, right)
    proportional = relations - EQUALITIES == {Relation.PROPORTIONAL}
    if not (restates and proportional and link.relation is Relation.EQUAL):
        return None
    if left.args[0].args != right.args[:1] or right.args[0] in right.args[1].symbols:
        return None
    message = "two densities that are proportional are equal"
    return Holds(Code.KNOWN_RESULT, message, conditions=("both have the same support",))
