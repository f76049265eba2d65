"""Deciding a step from an argmax: to another, or to its place."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.asking import proof_of, refutation_of
from derive.judging.checks.attempts import sample
from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.inequalities import MOST_VARIANTS, Bound
from derive.judging.checks.outcomes import Holds, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import Theorem, jointly
from derive.maths.decide.rows.claims import SameOrder, SameRanking
from derive.maths.decide.rows.counterexamples import (
    Counterexample,
    is_certifiable,
    order,
    values_at,
)
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.senses import DIRECTIONS, ranking
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import Link, Relation, Side
from derive.reading.repair import search as repair
from derive.text.results import Code

POINTS = 10
REPAIR_WORK = 30_000


def _rewritten(optimum: Term, variant: Variant) -> Term:
    return build.rebuild(optimum, [variant(optimum.args[0]), *optimum.args[1:]])


def _are_rivals(left: Term, right: Term) -> bool:
    optima = all(side.op is Op.OPTIMUM and side.data in DIRECTIONS for side in (left, right))
    return optima and left.args[1] == right.args[1] and left.args[1].op is Op.SYMBOL


def decide_optimum(left: Side, right: Side, setting: Setting) -> Holds | Refuted | None:
    """Ranking differently need not move the optimum, so only a repair shows a slip."""
    first, second = left.term, right.term
    if first is None or second is None or not _are_rivals(first, second):
        return None

    def prove(one: Equation, other: Equation) -> Theorem | None:
        return proof_of(SameOrder(one, other, known=setting.assumptions), setting)

    search = replace(setting, variables=first.args[1:]).search
    variants = list(search.variants(first.args[0], second.args[0], MOST_VARIANTS))
    for variant in variants:
        claim = SameRanking(first, second, known=setting.assumptions, script=variant.script)
        if proof := proof_of(claim, setting):
            message = "both objectives rank the candidates alike"
            return Holds(Code.UP_TO_CONSTANT, message, variant.facts, result=proof)
    variant = min(variants, key=lambda each: each.distance)
    optima = _rewritten(first, variant), _rewritten(second, variant)
    wanted, found = map(ranking, optima)
    points = tuple(sample((*wanted, *found), setting, POINTS * is_certifiable(*wanted, *found)))
    failing = refutation_of(SameRanking(*optima, known=setting.assumptions, at=points), setting)
    if not failing or not failing.point:
        return None

    def test(_: Term, edited: Term, ready: Variant) -> bool:
        if not _are_rivals(first, edited):
            return False
        ranks = ranking(_rewritten(edited, ready))
        alike = all(order(point, wanted) == order(point, ranks) for point in points)
        return alike and prove(wanted, ranks) is not None

    repairs = repair.repairs_of_row(
        (left, right), (1,), variant, test, repair.EVERY_KIND, setting.budget
    )
    mend = next((mend for mend, _, _ in setting.budget.within(REPAIR_WORK, repairs)), None)
    if mend is None and not prove(wanted, (found[1], found[0])):
        return None
    example = Counterexample(
        values_at(failing.point, (*wanted, *found)), "they prefer different candidates"
    )
    message = f"the objectives rank the candidates {'differently' if mend else 'in reverse'}"
    return Refuted(Code.NOT_EQUAL, message, variant.facts, example, mend, result=failing)


def _is_smooth_at(optimum: Term, place: Term, setting: Setting) -> bool:
    """Whether a slope that is not 0 rules the place out. It may be the end of a range."""
    body, variable = optimum.args
    known = setting.assumptions
    has_kinks = any(part.data in ("abs", "max", "min", "sign", "floor") for part in body.walk())
    bounded = known.stated(variable) - {Trait.REAL} or any(
        variable in each.symbols for each in known.inequalities
    )
    is_inside = not bounded or (place.op is not Op.NUMBER and place.op is not Op.SYMBOL)
    whole = known.holds(variable, Trait.INTEGER)
    return is_inside and not (has_kinks or whole or body.has(Op.CASES, Op.CALL, Op.PROBABILITY))


def decide_place(left: Side, right: Side, setting: Setting) -> Holds | Refuted | None:
    """`argmax f = c`: the slope is 0 at c, and no other point does better."""
    optimum, place = left.term, right.term
    if optimum is None or place is None or optimum.op is not Op.OPTIMUM or len(optimum.args) > 2:
        return None
    body, variable = optimum.args
    if optimum.data not in DIRECTIONS or variable.op is not Op.SYMBOL or variable in place.symbols:
        return None
    if place.has(Op.OPTIMUM) or not _is_smooth_at(optimum, place, setting):
        return None
    slope = build.derivative(body, variable)
    there = right.through(lambda term: build.bind(Op.AT, slope, variable, term))
    bare = replace(setting, facts=[fact for fact in setting.facts if fact.left != variable])
    flat = Identity(replace(left, term=build.filled(0, slope.shape)), there, bare)
    if held := flat.holds():
        best = build.substitute(body, {variable: place})
        relation = Relation.AT_LEAST if optimum.data == "argmax" else Relation.AT_MOST
        sides = replace(left, term=best), replace(right, term=body)
        beats_all = Bound(Link(relation, *sides, right.span, right.span), bare).holds()
        message = "the slope is 0 there, and no point tried does better"
        if beats_all is None:
            return None
        result = jointly([held.result, beats_all.result])
        return Holds(Code.IDENTITY, message, held.facts, result=result)
    failure = Diagnosis(flat).outcome((1,))
    if not isinstance(failure, Refuted) or (failure.repair is None and body.symbols - {variable}):
        return None
    return replace(failure, message="the slope of the objective is not 0 there")
