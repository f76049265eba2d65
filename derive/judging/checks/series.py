"""A series that is written out as far as its dots: what is written must be how it begins."""

from __future__ import annotations

from collections.abc import Callable

from derive.judging.checks.asking import confirmation_of
from derive.judging.checks.expansions import leading_terms
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.growth import AND_SO_ON, orders_in
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import Confirmed
from derive.maths.decide.rows.claims import Equal
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.reading.repair import search as repair
from derive.text.results import Code

FEWEST_TERMS_TO_MEND = 3
REPAIR_WORK = 30_000


def trails_off(term: Term) -> bool:
    return any(order.args[0] == AND_SO_ON for order in orders_in(term))


def _written(term: Term) -> Term:
    return build.substitute(term, dict.fromkeys(orders_in(term), build.ZERO))


def _agree(left: Term, right: Term, setting: Setting) -> Confirmed | None:
    return confirmation_of(Equal(left, right, known=setting.assumptions), setting)


def _beginnings(series: Term, most: int) -> list[Term]:
    body, index, low, _ = series.args
    places = (build.add(low, build.number(step)) for step in range(most))
    terms = [build.substitute(body, {index: place}) for place in places]
    return [build.add(*terms[: count + 1]) for count in range(most)]


def _test(whole: Term, count: int, setting: Setting) -> Callable[[Term], Confirmed | None]:
    """Of the written terms, against the other side."""
    if trails_off(whole):
        return lambda written: _agree(_written(whole), written, setting)
    if whole.op is Op.SUM and whole.args[3:] == (build.INFINITY,):
        # Every other term may be 0.
        beginnings = _beginnings(whole, 2 * count)[count - 1 :]
        return lambda written: next(
            filter(None, (_agree(each, written, setting) for each in beginnings)), None
        )
    unfolded = (setting.search.unfolded(whole, build.ZERO) or Variant(whole, whole)).left
    return lambda written: (
        held.result if (held := leading_terms(unfolded, written, setting)) else None
    )


def decide_series(left: Side, right: Side, setting: Setting) -> Outcome:
    assert left.term is not None and right.term is not None
    dotted_right = trails_off(right.term)
    whole, dotted = (left.term, right.term) if dotted_right else (right.term, left.term)
    count = len(dotted.args) - 1
    unknown = Open(Code.UNSUPPORTED, "the pattern that the dots stand for could not be told")
    if dotted.op is not Op.ADD or dotted.shape or len(orders_in(dotted)) > 1:
        return unknown
    begins = _test(whole, count, setting)
    if result := begins(_written(dotted)):
        return Holds(Code.IDENTITY, "the terms that are written out agree", result=result)
    if count < FEWEST_TERMS_TO_MEND or not dotted_right:
        return unknown

    def mends(_: Term, other: Term, __: Variant) -> bool:
        return begins(_written(other)) is not None

    as_is, budget = Variant(whole, dotted), setting.budget
    found = repair.repairs_of_row((left, right), (1,), as_is, mends, repair.ARITHMETIC, budget)
    for mend, _, mended in budget.within(REPAIR_WORK, found):
        message = "the terms that are written out are not the first of the series"
        return Refuted(Code.NOT_EQUAL, message, repair=mend, result=begins(_written(mended)))
    return unknown
