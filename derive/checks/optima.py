"""Two argmaxes agree if their objectives rank any two candidates alike."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.checks.counterexamples import Counterexample, is_certifiable, values_at
from derive.checks.inequalities import MOST_VARIANTS, many_points, order
from derive.checks.outcomes import Holds, Refuted
from derive.claims import Side
from derive.facts.search import Variant
from derive.facts.setting import Setting
from derive.kernel.inference import Theorem, prove_same_order, prove_same_ranking
from derive.kernel.residuals import Equation
from derive.kernel.senses import DIRECTIONS, ranking
from derive.repair import search as repair
from derive.results import Code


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
    points = many_points((*wanted, *found), setting) if is_certifiable(*wanted, *found) else []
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
    mend = next((mend for mend, _, _ in repairs), None)
    if mend is None and not prove(wanted, (found[1], found[0])):
        return None
    example = Counterexample(
        values_at(failing[0], (*wanted, *found)), "they prefer different candidates"
    )
    message = f"the objectives rank the candidates {'differently' if mend else 'in reverse'}"
    return Refuted(Code.NOT_EQUAL, message, variant.facts, example, mend)
