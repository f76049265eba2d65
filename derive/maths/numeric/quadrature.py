"""True values of integrals of known functions in one variable, as rigorous balls."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

from flint import acb, arb

from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric import binders
from derive.maths.numeric.environment import Environment
from derive.maths.numeric.point import Point
from derive.maths.numeric.tails import Tail
from derive.maths.numeric.values import Indeterminate, NotEvaluable, Scalar, integer

__all__ = ["with_quadrature"]

TOLERANCE = 2.0**-54
MOST_EVALUATIONS = 8000
# Towards an end, the integral is taken out to each of these powers of 2 until the rest is small.
REACHES = (2, 3, 4, 6, 9, 14, 24, 48, 96, 190)

# With the flag set, it must be infinite wherever the function may not be analytic.
Integrand = Callable[[acb, bool], acb]


def _meromorphic(method: Callable[[acb], acb]) -> Integrand:
    return lambda z, _: method(z)


_FUNCTIONS: Mapping[str, Integrand] = {
    **{name: _meromorphic(getattr(acb, f.flint)) for name, f in FUNCTIONS.items() if f.flint},
    "log": lambda z, analytic: z.log(analytic=analytic),
    "abs": lambda z, analytic: z.real_abs(analytic=analytic),
    "sign": lambda z, analytic: z.real_sgn(analytic=analytic),
    "factorial": lambda z, _: (z + 1).gamma(),
    "normal_cdf": lambda z, _: (-z / arb(2).sqrt()).erfc() / 2,
    "arctan": lambda z, _: z.atan() if abs(z.imag) < 1 or abs(z.real) > 0 else acb("nan"),
}


def with_quadrature(point: Point) -> Point:
    """The same point with no stand-ins: a series, a limit or a harder integral is not evaluable."""
    return point.with_rules({**dict.fromkeys(binders.RULES, _finite), Op.INTEGRAL: _integral})


def _finite(scope: Environment, term: Term) -> Scalar:
    if term.op is Op.LIMIT or binders.is_series(scope, term):
        raise NotEvaluable("it has a series or a limit")
    return binders.RULES[term.op](scope, term)


def _compiled(scope: Environment, term: Term, x: Term) -> Integrand:
    if term.shape is not None:
        raise NotEvaluable("its integrand holds vectors or matrices")
    if term == x:
        return lambda z, _: z
    if x not in term.symbols:
        constant = acb(arb(scope.value(term)))
        return lambda z, _: constant
    if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.FUNCTION):
        raise NotEvaluable("its integrand is not made of known functions")
    parts = [_compiled(scope, arg, x) for arg in term.args]
    first, last = parts[0], parts[-1]
    if term.op is Op.ADD:
        return lambda z, analytic: sum([part(z, analytic) for part in parts])
    if term.op is Op.MULTIPLY:
        return lambda z, analytic: math.prod([part(z, analytic) for part in parts])
    if term.op is Op.DIVIDE:
        return lambda z, analytic: first(z, analytic) / last(z, analytic)
    if term.op is Op.POWER:
        whole = None if x in term.args[1].symbols else integer(scope.value(term.args[1]))
        if whole is not None:
            return lambda z, analytic: first(z, analytic) ** whole
        return lambda z, analytic: first(z, analytic).pow(last(z, analytic), analytic=analytic)
    if term.data not in _FUNCTIONS or len(parts) != 1:
        raise NotEvaluable(f"{term.data} cannot be integrated numerically")
    function = _FUNCTIONS[term.data]
    return lambda z, analytic: function(first(z, analytic), analytic)


def _integral(scope: Environment, term: Term) -> Scalar:
    body, x, *limits = term.args
    is_scalar = not any(part.shape for part in (x, *limits))
    if len(limits) != 2 or not is_scalar or any(s.data == x.data and s != x for s in body.symbols):
        raise NotEvaluable("it has an integral that is not over an interval")
    if scope.draws.survey.assumptions.may_be_complex(term):
        raise NotEvaluable("it has an integral of complex numbers")
    low, high = map(scope.extended, limits)
    direction = binders.orientation(low, high)
    if direction == 0:
        return arb(0)
    value = _Quadrature(scope, body, x).between(*(low, high)[::direction])
    if not value.is_finite() or not value.imag.contains(0):
        raise Indeterminate("an integral could not be bounded")
    return direction * value.real


class _Quadrature:
    def __init__(self, scope: Environment, body: Term, x: Term) -> None:
        self.scope, self.body, self.x = scope, body, x
        self.integrand = _compiled(scope, body, x)
        self.left = MOST_EVALUATIONS
        self.magnitude = arb(0)

    def between(self, low: Scalar, high: Scalar) -> acb:
        ends = (low, -1), (high, 1)
        finite = [end for end, _ in ends if type(end) is not float]
        gap = (high - low) / 4 if len(finite) == 2 else 1
        centre = finite[0] if finite else 0
        cuts, tails = [], []
        for end, side in ends:
            if type(end) is float:
                cuts.append(centre + 2 * side)
                tails.append((centre, side, True, 2))
            elif self.integrand(acb(arb(end) + arb(0, 2.0**-30)), True).is_finite():
                cuts.append(end)
            else:
                cuts.append(end - side * gap)
                tails.append((end, -side, False, 1 / arb(gap)))
        middle = self._piece(self.integrand, *map(arb, cuts))
        return sum((self._towards(*tail) for tail in tails), middle)

    def _piece(self, integrand: Integrand, low: arb, high: arb) -> acb:
        def counted(z: acb, analytic: bool) -> acb:
            self.left -= 1
            return integrand(z, analytic)

        before = self.left
        samples = (integrand(acb(low + (high - low) * k / 7), False) for k in (1, 3, 4, 6))
        rough = [abs(value).lower() * (high - low).mid() for value in samples if value.is_finite()]
        tolerance = max([self.magnitude, *rough]) * TOLERANCE
        value = acb.integral(
            counted, low, high, rel_tol=TOLERANCE, abs_tol=tolerance, eval_limit=max(self.left, 1)
        )
        self.scope.budget.spend((before - self.left) * self.body.size // 4)
        if not value.is_finite():
            raise Indeterminate("an integral could not be bounded")
        self.magnitude = max(self.magnitude, abs(value).lower())
        return value

    def _towards(self, origin: Scalar, direction: int, outward: bool, start: Scalar) -> acb:
        """Along x = origin + direction · exp(±u), where powers of x become exponentials in u."""
        base = acb(arb(origin))

        def stretched(u: acb, analytic: bool) -> acb:
            step = (u if outward else -u).exp()
            return self.integrand(base + direction * step, analytic) * step

        def bound(reach: int) -> arb | None:
            return Tail(self.scope, self.x, origin, direction, outward, arb(2) ** reach).bound(
                self.body
            )

        if bound(REACHES[-1]) is None:
            raise Indeterminate("an integral could not be bounded near an end of its range")
        total, done, rest = acb(0), arb(start).log(), None
        for reach in (reach for reach in REACHES if 2**reach > start):
            until = reach * arb.const_log2()
            total += self._piece(stretched, done, until)
            done, rest = until, bound(reach)
            if rest is not None and (rest <= self.magnitude * TOLERANCE or self.left <= 0):
                break
        return total + (arb("nan") if rest is None else arb(0, rest))
