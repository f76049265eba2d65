"""A formula that the prose gives as the mean, variance or mode of a distribution just stated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from derive.judging.checks.comparisons import Comparison
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.maths.algebra.shorthand import exp, minus, over, plus
from derive.maths.algebra.terms import Term
from derive.maths.calculus.distributions import Formula, family_of
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.setting import Setting
from derive.reading.model import Link, Relation
from derive.text.results import Code

_MODES: Mapping[str, Formula] = {
    "normal": lambda mean, variance: mean,
    "lognormal": lambda mean, variance: exp(minus(mean, variance)),
    "beta": lambda a, b: over(minus(a, 1), minus(plus(a, b), 2)),
    "gamma": lambda shape, rate: over(minus(shape, 1), rate),
    "inverse_gamma": lambda shape, scale: over(scale, plus(shape, 1)),
    "chi2": lambda freedom: minus(freedom, 2),
}


def _value(summary: str, subject: Term, law: Term) -> Term | None:
    if (family := family_of(subject, law)) is None:
        return None
    formulas = {"mean": family.mean, "variance": family.variance, "mode": _MODES.get(law.data)}
    return formula(*law.args) if (formula := formulas[summary]) else None


def decide_summary(summary: str, stated: StatedRow, link: Link, setting: Setting) -> Outcome | None:
    """Other letters, or a formula that no edit mends, may be about another distribution."""
    value, written = _value(summary, stated.left, stated.right), link.right.term
    if not (value and written and value.symbols):
        return None
    if (value.symbols, value.shape) != (written.symbols, written.shape):
        return None
    comparison = Comparison(Relation.EQUAL, replace(link.left, term=value), link.right, setting)
    what = f"the {summary} of the distribution on line {stated.span.line}"
    if held := comparison.holds():
        inside = ("the density peaks inside its range",) * (summary == "mode")
        return Holds(
            Code.KNOWN_RESULT, f"it is {what}", held.facts, result=held.result, conditions=inside
        )
    failure = comparison.diagnose((1,))
    if isinstance(failure, Refuted) and failure.repair:
        return replace(failure, code=Code.WRONG_FORMULA, message=f"it is not {what}")
    return None
