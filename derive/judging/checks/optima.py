"""Deciding a step from an argmax: to another, or to its place."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.attempts import sample
from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.inequalities import MOST_VARIANTS, Bound, order
from derive.judging.checks.outcomes import Holds, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import Counterexample, is_certifiable, values_at
from derive.maths.kernel.inference import Theorem, prove_same_order, prove_same_ranking
from derive.maths.kernel.residuals import Equation
from derive.maths.kernel.senses import DIRECTIONS, ranking
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import Link, Relation, Side
from derive.reading.repair import search as repair
from derive.text.results import Code

POINTS = 10
REPAIR_WORK = 30_000


def _ranking(optimum: Term, variant: Variant) -> Equation:
    return ranking(build.rebuild(optimum, [variant(optimum.args[0]), *optimum.args[1:]]))


def _are_rivals(left: Term, right: Term) -> bool:
    optima = all(side.op is Op.OPTIMUM and side.data in DIRECTIONS for side in (left, right))
    return optima and left.args[1] == right.args[1] and left.args[1].op is Op.SYMBOL


def decide_optimum(left: Side, right: Side, setting: Setting) -> Holds | Refuted | None:
    """Ranking differently need not move the optimum, so only a repair shows a slip."""
    first, second = left.term, right.term
    if first is None or second is None or not _are_rivals(first, second):
        return None

    def prove(one: Equation, other: Equation) -> Theorem | None:
        return prove_same_order(one, other, setting.assumptions, budget=setting.budget)

    search = replace(setting, variables=first.args[1:]).search
    variants = list(search.variants(first.args[0], second.args[0], MOST_VARIANTS))
    for variant in variants:
        known, budget = setting.assumptions, setting.budget
        if proof := prove_same_ranking(first, second, known, variant.script, budget):
            message = "both objectives rank the candidates alike"
            return Holds(Code.UP_TO_CONSTANT, message, variant.facts, proof)
    variant = min(variants, key=lambda each: each.distance)
    wanted, found = _ranking(first, variant), _ranking(second, variant)
    points = [*sample((*wanted, *found), setting, POINTS * is_certifiable(*wanted, *found))]
    failing = [p for p in points if (order(p, wanted), order(p, found)) in ((1, -1), (-1, 1))]
    if not failing:
        return None

    def test(_: Term, edited: Term, ready: Variant) -> bool:
        if not _are_rivals(first, edited):
            return False
        ranks = _ranking(edited, ready)
        alike = all(order(point, wanted) == order(point, ranks) for point in (*failing, *points))
        return alike and prove(wanted, ranks) is not None

    repairs = repair.repairs_of_row(
        (left, right), (1,), variant, test, repair.EVERY_KIND, setting.budget
    )
    mend = next((mend for mend, _, _ in setting.budget.within(REPAIR_WORK, repairs)), None)
    if mend is None and not prove(wanted, (found[1], found[0])):
        return None
    example = Counterexample(
        values_at(failing[0], (*wanted, *found)), "they prefer different candidates"
    )
    message = f"the objectives rank the candidates {'differently' if mend else 'in reverse'}"
    return Refuted(Code.NOT_EQUAL, message, variant.facts, example, mend)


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
        return Holds(Code.IDENTITY, message, held.facts) if beats_all else None
    failure = Diagnosis(flat).outcome((1,))
    if not isinstance(failure, Refuted) or (failure.repair is None and body.symbols - {variable}):
        return None
    return replace(failure, message="the slope of the objective is not 0 there")
