"""What a definition owes by its kind: a density totals 1, and an inverse undoes its function."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.asking import refutation_of
from derive.judging.checks.attempts import Attempts, sample
from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op
from derive.maths.decide.rows.claims import Within
from derive.maths.decide.rows.counterexamples import Counterexample
from derive.maths.numeric.values import NoValue, show
from derive.reading.facts.corollaries import inverted
from derive.reading.facts.densities import density_in
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import Link
from derive.reading.notation import conventions
from derive.reading.notation.transforms import laplace_transform
from derive.text.results import Code

POINTS = 3
# Those of a formula that is meant for half the line, or that was rounded.
_INNOCENT_TOTALS = 1, 2
_ROUNDING = 0.02


def false_density(link: Link, setting: Setting) -> Refuted | None:
    """Only a total that no parameter changes counts: the page may go on to choose one."""
    assert link.left.term is not None and link.right.term is not None
    density = density_in(link.left.term, link.right.term, setting.assumptions)
    if density is None:
        return None
    whole = Variant(density.mean_of(build.ONE), build.ONE)
    for attempt in Attempts(setting).under(whole):
        total = attempt.ready.left
        if total.has(Op.INTEGRAL, Op.LIMIT):
            continue
        try:
            drawn = tuple(sample((total,), setting, POINTS))
            values = [point.value(total) for point in drawn]
        except NoValue:
            return None
        innocent = _INNOCENT_TOTALS[: 1 + density.is_on_the_line]
        steady = values and all(v.is_finite() and v.overlaps(values[0]) for v in values)
        known = setting.assumptions
        claims = (
            Within(total, build.number(each), _ROUNDING, known=known, at=drawn) for each in innocent
        )
        if steady and all(refuted := [refutation_of(claim, setting) for claim in claims]):
            span = f"from {plain(density.low)} to {plain(density.high)}"
            example = Counterexample({}, f"its integral {span} is {show(values[0])}")
            return Refuted(
                Code.WRONG_DEFINITION, "a density must total 1", (), example, result=refuted[0]
            )
    return None


def decide_inverse(link: Link, setting: Setting) -> Outcome | None:
    """A function of several branches has an inverse on some range only, so it takes a repair."""
    assert link.left.term is not None
    function = inverted(link.left.term)
    if function is None:
        return None
    if link.left.term.args[0].data == conventions.INVERSE_LAPLACE:
        undone = link.right.through(laplace_transform)
    else:
        undone = link.right.through(lambda term: build.call(function.args[0], term))
    identity = Identity(replace(link.left, term=function.args[1]), undone, setting)
    if held := identity.holds():
        return Holds(
            Code.FOLLOWS, f"{plain(function.args[0])} undoes it", held.facts, result=held.result
        )
    failure = Diagnosis(identity).outcome((1,))
    if not isinstance(failure, Refuted) or failure.repair is None:
        return None
    message = f"{plain(function.args[0])} does not undo it"
    return replace(failure, message=message, repair=replace(failure.repair, telling=True))
