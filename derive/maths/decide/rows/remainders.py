"""An equation with `O(h)` or `o(h)` in it: the rest of it must shrink as fast as that says."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.growth import BIG_O, LITTLE_O, orders_in
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Term
from derive.maths.decide.results import NO_COUNTEREXAMPLE, NO_PROOF, Refuted, Result, Seek
from derive.maths.decide.rows.claims import Remainder
from derive.maths.decide.rows.counterexamples import sample
from derive.maths.decide.rows.working_out import Calculus
from derive.maths.kernel.inference import prove_remainder
from derive.maths.kernel.remainders import excess
from derive.maths.numeric.values import NoValue

DISTANCES = Fraction(1, 10**2), Fraction(1, 10**5)
# Between those distances, one order more or less changes a ratio a thousandfold.
STEADY, GROWING = 5, 100


def decide_remainder(claim: Remainder, budget: Budget, seek: Seek) -> Result:
    """Sampling never confirms one."""
    sides, way = (claim.left, claim.right), (claim.variable, claim.limit)
    if seek is not Seek.COUNTEREXAMPLE:
        return prove_remainder(*sides, *way, claim.known, claim.script, budget) or NO_PROOF
    # A logarithm grows too slowly to show between two points.
    is_explicit = build.group(*sides).symbols - {BIG_O, LITTLE_O} == {claim.variable}
    is_too_large = not claim.script and (
        (growth(claim, budget) or 0) >= GROWING
        or (is_explicit and excess(*sides, *way, Normalizer(claim.known, budget)))
    )
    reason = "the remainder over its stated size grows without bound"
    return Refuted(build.group(*sides), reason=reason) if is_too_large else NO_COUNTEREXAMPLE


def filled(term: Term, stand_in: Callable[[Term], Term]) -> Term:
    return build.substitute(term, {order: stand_in(order) for order in orders_in(term)})


def growth(claim: Remainder, budget: Budget) -> float | None:
    """How much larger the ratio gets on the way in, where it should stay bounded."""
    ratios = list(_ratios(claim, budget))
    if len(ratios) < len(DISTANCES):
        return None
    far, near = ratios
    vanishes = all(order.args[0] == LITTLE_O for order in orders_in(claim.right))
    return 0 if near < 1e-12 else near / max(far, 1e-12) * (GROWING * 2 if vanishes else 1)


def _ratios(claim: Remainder, budget: Budget) -> Iterator[float]:
    """What the sides differ by, over what the right side allows, at each distance."""
    calculus = Calculus(Normalizer(claim.known, budget))
    for distance in DISTANCES:
        # An O(h) on the left may be any multiple of h, and an o(h) any that tends to 0.
        def typical(order: Term, near: Fraction = distance) -> Term:
            share = near if order.args[0] == LITTLE_O else Fraction(7, 5)
            return build.multiply(build.number(share), order.args[1])

        exact = filled(claim.right, lambda _: build.ZERO)
        gap = build.subtract(filled(claim.left, typical), exact)
        allowed = build.subtract(filled(claim.right, lambda order: order.args[1]), exact)
        place = {claim.variable: _near(claim.limit, distance)}
        ratio = build.substitute(build.divide(gap, allowed), place)
        with suppress(NoValue, Undefined, build.ShapeError):
            sides = calculus.sides(ratio, build.ZERO)
            for point in sample(sides, claim.known, budget, 1):
                yield float(abs(point.value(sides[0])))


def _near(limit: Term, distance: Fraction) -> Term:
    if limit == build.INFINITY:
        return build.number(1 / distance)
    return build.add(limit, build.number(distance))
