"""An equation with `O(h)` or `o(h)` in it: the rest of it must shrink as fast as that says."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from derive.judging.checks.attempts import Attempts, sample
from derive.judging.checks.explanations import OPAQUE
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.growth import BIG_O, LITTLE_O, orders_in
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import Counterexample
from derive.maths.kernel.inference import prove_remainder
from derive.maths.kernel.polynomials import as_polynomial
from derive.maths.kernel.remainders import excess
from derive.maths.numeric.values import NoValue
from derive.reading.facts.search import Variant, names
from derive.reading.facts.setting import Setting, Towards
from derive.reading.model import Side
from derive.reading.repair import search as repair
from derive.text.results import Code

DISTANCES = Fraction(1, 10**2), Fraction(1, 10**5)
# Between those distances, one order more or less changes a ratio a thousandfold.
STEADY, GROWING = 5, 100
_COUNTS = frozenset("nNmk")


@dataclass(frozen=True)
class _Approach:
    variable: Term
    limit: Term

    def at(self, distance: Fraction) -> Term:
        if self.limit == build.INFINITY:
            return build.number(1 / distance)
        return build.add(self.limit, build.number(distance))


def _approach(size: Term, towards: Towards | None) -> _Approach | None:
    base = size.args[0] if size.op is Op.POWER else size
    if base.op is Op.ADD and len(base.args) == 2 and base.args[0].op is Op.SYMBOL:
        return _Approach(base.args[0], build.negate(base.args[1]))
    if len(size.symbols) != 1 or towards is Towards.ANOTHER:
        return None
    (variable,) = size.symbols
    grows = towards is Towards.INFINITY if towards else variable.data in _COUNTS
    return _Approach(variable, build.INFINITY if grows else build.ZERO)


def _filled(term: Term, stand_in: Callable[[Term], Term]) -> Term:
    return build.substitute(term, {order: stand_in(order) for order in orders_in(term)})


def _ratios(left: Term, right: Term, way: _Approach, setting: Setting) -> Iterator[float]:
    """What the sides differ by, over what the right side allows, at each distance."""
    for distance in DISTANCES:
        # An O(h) on the left may be any multiple of h, and an o(h) any that tends to 0.
        def typical(order: Term, near: Fraction = distance) -> Term:
            share = near if order.args[0] == LITTLE_O else Fraction(7, 5)
            return build.multiply(build.number(share), order.args[1])

        exact = _filled(right, lambda _: build.ZERO)
        gap = build.subtract(_filled(left, typical), exact)
        allowed = build.subtract(_filled(right, lambda order: order.args[1]), exact)
        ratio = build.substitute(build.divide(gap, allowed), {way.variable: way.at(distance)})
        for attempt in Attempts(setting).under(Variant(ratio, build.ZERO)):
            for point in sample(attempt.sides, setting, 1):
                with suppress(NoValue):
                    yield float(abs(point.value(attempt.ready.left)))
            break


def _growth(left: Term, right: Term, way: _Approach, setting: Setting) -> float | None:
    """How much larger the ratio gets on the way in, where it should stay bounded."""
    ratios = list(_ratios(left, right, way, setting))
    if len(ratios) < len(DISTANCES):
        return None
    far, near = ratios
    vanishes = all(order.args[0] == LITTLE_O for order in orders_in(right))
    return 0 if near < 1e-12 else near / max(far, 1e-12) * (GROWING * 2 if vanishes else 1)


def _is_too_large(variant: Variant, way: _Approach, setting: Setting) -> bool:
    """A logarithm grows too slowly to show between two points."""
    if (_growth(variant.left, variant.right, way, setting) or 0) >= GROWING:
        return True
    sides, alone = (variant.left, variant.right), {way.variable}
    is_explicit = build.group(*sides).symbols - {BIG_O, LITTLE_O} == alone
    return is_explicit and bool(excess(*sides, way.variable, way.limit, setting.normalizer))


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
    known, budget = setting.assumptions, setting.budget
    for each in dict.fromkeys((variant, Variant(first, right.term))):
        claim = first, right.term, way.variable, way.limit
        if theorem := prove_remainder(*claim, known, each.script, budget):
            message = f"the remainder is as small as stated {tends}"
            return Holds(Code.IDENTITY, message, each.facts, theorem)
    whole = _filled(build.group(variant.left, variant.right), lambda order: order.args[1])
    is_closed = not whole.has(*OPAQUE) and names(whole.args[0]) == names(whole.args[1])
    if not is_closed or not _is_too_large(variant, way, setting):
        return Open(Code.OUTSIDE_FACT, f"the size of the remainder {tends} could not be told")

    def mends(one: Term, other: Term, ready: Variant) -> bool:
        found = (
            _growth(ready(one), ready(other), way, setting) if orders_in(other) == orders else None
        )
        return found is not None and found < STEADY

    sides, kinds = (left, right), repair.ARITHMETIC
    repairs = repair.repairs_of_row(sides, (1,), variant, mends, kinds, setting.budget)
    example = Counterexample({}, f"the remainder over its stated size grows without bound {tends}")
    message = f"the remainder is larger than {plain(orders[0])} {tends}"
    return Refuted(Code.NOT_EQUAL, message, variant.facts, example, next(repairs, (None,))[0])


def leading_terms(left: Term, right: Term, setting: Setting) -> Holds | None:
    """`sin x ≈ x`: a polynomial that is right in every power that it has."""
    polynomial = as_polynomial(right)
    if polynomial is None or polynomial.degree() < 1 or left.symbols != right.symbols:
        return None
    (variable,) = right.symbols
    order = build.call(LITTLE_O, build.power(variable, build.number(polynomial.degree())))
    claim = left, build.add(right, order), variable, build.ZERO
    if setting.towards not in (None, Towards.ZERO) or not prove_remainder(
        *claim, setting.assumptions, (), setting.budget
    ):
        return None
    return Holds(
        Code.ROUNDED, f"it is right to order {polynomial.degree()} as {plain(variable)} → 0"
    )
