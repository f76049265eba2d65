"""A row as a claim under all the equations near it, which rewriting applies only one at a time."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from derive.judging.checks.outcomes import Gap, Holds, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.cancelling import letters_in
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.claim import Claim, ForAll
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Result, Theorem
from derive.maths.decide.rows.counterexamples import counterexample_in
from derive.maths.decide.rows.restating import claim_under
from derive.reading.facts.fact import Fact, can_define, is_name
from derive.reading.facts.setting import Setting
from derive.text.results import Code

MOST_GIVEN = 6
WORK = 24_000
# Each says that an equation of the page may not have been put to use.
_CLOSED = frozenset({Gap.UNUSED_EQUATION, Gap.INDIRECT_FACT})
_BEYOND_THE_PAGE = frozenset({Gap.CITES_ELSEWHERE, Gap.UNREAD_STATEMENT, Gap.UNCHECKED_FACT})
# What these mean on a page turns on more than its equations say.
_IMPLICIT = (Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE, Op.INTEGRAL, Op.LIMIT)


def under_all_facts(failure: Refuted, left: Term, right: Term, setting: Setting) -> Outcome:
    """The failure, unless the row holds wherever the equations do, or fails at such a point too."""
    if failure.code is not Code.NOT_EQUAL or failure.allows_constant or left.shape != right.shape:
        return failure
    goal = build.relation("=", left, right)
    facts = _bearing_on(goal, setting) if failure.gaps.isdisjoint(_BEYOND_THE_PAGE) else []
    if all(can_define(fact.left, fact.right) for fact in facts):
        return failure  # definitions have all been put in
    claim = _claim(goal, facts, setting.assumptions)
    result = decide(claim, Budget(WORK))
    if isinstance(result, results.Refuted):
        has_total = any(fact.left.op is Op.SUM for fact in facts)
        gaps = failure.gaps - _CLOSED - ({Gap.WEIGHTS} if has_total else set())
        example = counterexample_in(result) or failure.counterexample
        return replace(
            failure, facts=tuple(facts), gaps=gaps, counterexample=example, result=result
        )
    return _confirmation(claim, result, facts) or failure


def from_a_system(left: Term, right: Term, setting: Setting) -> Holds | None:
    """A row that follows from several equations together, and from no one of them."""
    goal = build.relation("=", left, right)
    facts = _bearing_on(goal, setting) if left.shape == right.shape else []
    if sum(not can_define(fact.left, fact.right) for fact in facts) < 2:
        return None
    claim = _claim(goal, facts, setting.assumptions)
    return _confirmation(claim, decide(claim, Budget(WORK)), facts)


def _confirmation(claim: Claim, result: Result, facts: list[Fact]) -> Holds | None:
    if isinstance(result, results.Open | results.Refuted) or _says_nothing(claim):
        return None
    if isinstance(result, Theorem):
        return Holds(Code.IDENTITY, "the two sides are equal", tuple(facts), result=result)
    message = f"the two sides are equal at {result.points} points, but no proof was found"
    return Holds(Code.IDENTITY, message, tuple(facts), result=result)


def _bearing_on(goal: Term, setting: Setting) -> list[Fact]:
    """The latest formula for each name that it leads to, and the equations among those letters.

    There are none if some of them is in doubt, or if they are too many to be one problem.
    """
    usable = [
        fact
        for fact in setting.facts
        if not (fact.always_true or fact.backwards or fact.is_corollary or fact in setting.distant)
        if fact not in setting.pending and fact.left.shape == fact.right.shape
    ]
    letters, found = set(letters_in(goal)), dict[Term, Fact]()
    for _ in range(MOST_GIVEN):
        for fact in usable:
            if is_name(fact.left) and letters_in(fact.left) <= letters and fact.left not in found:
                found[fact.left] = fact
                letters |= fact.letters
    equations = [fact for fact in usable if not is_name(fact.left)]
    shared = Counter(letter for fact in equations for letter in fact.letters)
    letters |= {letter for letter, count in shared.items() if count > 1}  # it may be eliminated
    ties = [fact for fact in equations if fact.letters <= letters]
    facts = [*found.values(), *{fact.left: fact for fact in reversed(ties)}.values()]
    whole = build.group(goal, *(side for fact in facts for side in (fact.left, fact.right)))
    is_plain = len(facts) <= MOST_GIVEN and not whole.has(*_IMPLICIT, Op.OPTIMUM)
    return facts if is_plain and all(f.sound and not f.inherits for f in facts) else []


def _claim(goal: Term, facts: list[Fact], known: Assumptions) -> Claim:
    given: list[Term | ForAll] = []
    for fact in facts:
        equation = build.relation("=", fact.left, fact.right)
        general = sorted({v for rule in fact.rules for v in rule.variables}, key=repr)
        given.append(ForAll(tuple(general), equation) if general else equation)
    return claim_under(goal, known, given)


def _says_nothing(claim: Claim) -> bool:
    """Equations that make both sides 0 would confirm the row with any sign or factor in it."""
    left, right = claim.goal.args
    if not (left.symbols and right.symbols):
        return False
    doubled = build.relation("=", left, build.multiply(build.TWO, right))
    return not isinstance(decide(replace(claim, goal=doubled), Budget(WORK)), results.Refuted)
