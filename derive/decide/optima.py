"""Two argmaxes agree if their objectives rank any two candidates alike."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.claims import Side
from derive.decide import repair
from derive.decide.inequalities import MOST_VARIANTS, many_points, order
from derive.decide.outcome import Outcome, Setting, holding, wrong
from derive.decide.proof import Proof, prove_same_order
from derive.decide.refute import Counterexample, is_certifiable, values_at
from derive.decide.residuals import Equation
from derive.decide.variants import Variant
from derive.results import Code

_DIRECTIONS = {"argmax": 1, "argmin": -1}


def _ranking(optimum: Term, variant: Variant) -> Equation:
    """The objective for one candidate and for a rival, the one to be larger first."""
    objective, variable = variant(optimum.args[0]), optimum.args[1]
    rival = build.symbol(variable.data + "'", *variable.args, shape=variable.shape)
    pair = objective, build.substitute(objective, {variable: rival})
    return pair if _DIRECTIONS[optimum.data] > 0 else (pair[1], pair[0])


def _are_rivals(left: Term, right: Term) -> bool:
    optima = all(side.op is Op.OPTIMUM and side.data in _DIRECTIONS for side in (left, right))
    return optima and left.args[1] == right.args[1] and left.args[1].op is Op.SYMBOL


def decide_optimum(left: Side, right: Side, setting: Setting) -> Outcome | None:
    """Ranking differently need not move the optimum, so only a repair shows a slip."""
    first, second = left.term, right.term
    if first is None or second is None or not _are_rivals(first, second):
        return None

    def prove(one: Equation, other: Equation) -> Proof | None:
        return prove_same_order(one, other, setting.assumptions, budget=setting.budget)

    search = replace(setting, variables=first.args[1:]).search
    variants = list(search.variants(first.args[0], second.args[0], MOST_VARIANTS))
    for variant in variants:
        if proof := prove(_ranking(first, variant), _ranking(second, variant)):
            message = "both objectives rank the candidates alike"
            return holding(Code.UP_TO_CONSTANT, message, variant.facts, proof)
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
    return wrong(Code.NOT_EQUAL, message, variant.facts, example, mend)
