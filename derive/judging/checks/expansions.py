"""An equation with `O(h)` or `o(h)` in it: the rest of it must shrink as fast as that says."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.judging.checks.asking import proof_of, refutation_of
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.growth import BIG_O, LITTLE_O, orders_in
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.claims import Remainder
from derive.maths.decide.rows.counterexamples import OPAQUE, Counterexample
from derive.maths.decide.rows.remainders import STEADY, filled, growth
from derive.maths.kernel.polynomials import as_polynomial
from derive.reading.facts.search import Variant, names
from derive.reading.facts.setting import Setting, Towards
from derive.reading.model import Side
from derive.reading.repair import search as repair
from derive.text.results import Code

_COUNTS = frozenset("nNmk")


@dataclass(frozen=True)
class _Approach:
    variable: Term
    limit: Term


def _approach(size: Term, towards: Towards | None) -> _Approach | None:
    base = size.args[0] if size.op is Op.POWER else size
    if base.op is Op.ADD and len(base.args) == 2 and base.args[0].op is Op.SYMBOL:
        return _Approach(base.args[0], build.negate(base.args[1]))
    if len(size.symbols) != 1 or towards is Towards.ANOTHER:
        return None
    (variable,) = size.symbols
    grows = towards is Towards.INFINITY if towards else variable.data in _COUNTS
    return _Approach(variable, build.INFINITY if grows else build.ZERO)


def decide_expansion(left: Side, right: Side, setting: Setting) -> Outcome:
    assert left.term is not None and right.term is not None
    first, orders = left.term, orders_in(right.term)
    size = orders[0].args[1] if orders else build.ONE
    if not size.symbols:  # O(1) does not name its variable
        size = build.group(*(build.group(first, right.term).symbols - {BIG_O, LITTLE_O}))
    way = _approach(size, setting.towards) if orders and not first.shape else None
    if way is None:
        message = "it is not clear what tends to what; put the order of the remainder on the right"
        return Open(Code.OUTSIDE_FACT, message)
    tends = f"as {plain(way.variable)} → {plain(way.limit)}"
    variant = setting.search.unfolded(first, right.term) or Variant(first, right.term)

    def claim(one: Term, other: Term) -> Remainder:
        return Remainder(one, other, way.variable, way.limit, known=setting.assumptions)

    for each in dict.fromkeys((variant, Variant(first, right.term))):
        if theorem := proof_of(replace(claim(first, right.term), script=each.script), setting):
            message = f"the remainder is as small as stated {tends}"
            return Holds(Code.IDENTITY, message, each.facts, result=theorem)
    whole = filled(build.group(variant.left, variant.right), lambda order: order.args[1])
    is_closed = not whole.has(*OPAQUE) and names(whole.args[0]) == names(whole.args[1])
    if not (is_closed and (refuted := refutation_of(claim(variant.left, variant.right), setting))):
        return Open(Code.OUTSIDE_FACT, f"the size of the remainder {tends} could not be told")

    def mends(one: Term, other: Term, ready: Variant) -> bool:
        is_alike = orders_in(other) == orders
        found = growth(claim(ready(one), ready(other)), setting.budget) if is_alike else None
        return found is not None and found < STEADY

    sides, kinds = (left, right), repair.ARITHMETIC
    repairs = repair.repairs_of_row(sides, (1,), variant, mends, kinds, setting.budget)
    example = Counterexample({}, f"{refuted.reason} {tends}")
    message = f"the remainder is larger than {plain(orders[0])} {tends}"
    mend = next(repairs, (None,))[0]
    return Refuted(Code.NOT_EQUAL, message, variant.facts, example, mend, result=refuted)


def leading_terms(left: Term, right: Term, setting: Setting) -> Holds | None:
    """`sin x ≈ x`: a polynomial that is right in every power that it has."""
    polynomial = as_polynomial(right)
    if polynomial is None or polynomial.degree() < 1 or left.symbols != right.symbols:
        return None
    (variable,) = right.symbols
    order = build.call(LITTLE_O, build.power(variable, build.number(polynomial.degree())))
    claim = Remainder(
        left, build.add(right, order), variable, build.ZERO, known=setting.assumptions
    )
    if setting.towards not in (None, Towards.ZERO) or not (theorem := proof_of(claim, setting)):
        return None
    message = f"it is right to order {polynomial.degree()} as {plain(variable)} → 0"
    return Holds(Code.ROUNDED, message, result=theorem)
