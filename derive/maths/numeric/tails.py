"""Rigorous bounds on an integrand near an end of its range, where quadrature cannot go.

The end is reached as t → ∞, along x = origin + direction · t or x = origin + direction / t.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from flint import arb, fmpq

from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric import functions
from derive.maths.numeric.environment import Environment
from derive.maths.numeric.values import Indeterminate, NoValue, Scalar, sign


@dataclass(frozen=True)
class _Envelope:
    """For every t from the start on, the value lies in `size · t^power · exp(exponent)`."""

    size: Scalar
    power: Scalar = 0
    exponent: _Envelope | None = None


class Tail:
    def __init__(
        self, scope: Environment, x: Term, origin: Scalar, direction: int, outward: bool, start: arb
    ) -> None:
        self.scope, self.x, self.start = scope, x, start
        self.origin, self.direction, self.order = origin, fmpq(direction), 1 if outward else -1

    def bound(self, body: Term) -> arb | None:
        """On the size of the integral from t = `start` on, if one is found."""
        try:
            flat = self._flat(self._of(body))
        except NoValue:
            return None
        decay = -arb(flat.power + self.order)
        size = abs(arb(flat.size)) * self.start**-decay / decay
        return size.upper() if decay > 0 and size.is_finite() else None

    def _affine(self, term: Term) -> tuple[Scalar, Scalar] | None:
        """Kept apart from the envelopes, so that 1 − x cancels exactly at x = 1."""
        if self.x not in term.symbols:
            return self.scope.value(term), fmpq(0)
        if term == self.x:
            return self.origin, self.direction
        if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
            return None
        moving = [arg for arg in term.args if self.x in arg.symbols]
        parts = [part for arg in moving if (part := self._affine(arg))]
        fixed = [self.scope.value(arg) for arg in term.args if self.x not in arg.symbols]
        if len(parts) < len(moving):
            return None
        if term.op is Op.ADD:
            return sum(a for a, _ in parts) + sum(fixed), sum(b for _, b in parts)
        if len(moving) > 1 or (term.op is Op.DIVIDE and moving[0] is not term.args[0]):
            return None
        scale = reduce(lambda a, b: a * b, fixed)
        scale = functions.reciprocal(scale) if term.op is Op.DIVIDE else scale
        return parts[0][0] * scale, parts[0][1] * scale

    def _of(self, term: Term) -> _Envelope:
        self.scope.budget.spend(3)
        if affine := self._affine(term):
            return self._sum([_Envelope(affine[0]), _Envelope(affine[1], self.order)])
        if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.FUNCTION):
            raise Indeterminate
        parts = [*map(self._of, term.args)]
        if term.op is Op.ADD:
            return self._sum(parts)
        if term.op is Op.MULTIPLY:
            return reduce(self._times, parts)
        if term.op is Op.DIVIDE:
            return self._times(parts[0], self._raised(parts[1], fmpq(-1)))
        if term.op is Op.FUNCTION:
            return self._function(term.data, parts)
        if self.x in term.args[1].symbols:
            return _Envelope(fmpq(1), 0, self._flat(self._times(parts[1], self._log(parts[0]))))
        return self._raised(parts[0], self.scope.value(term.args[1]))

    def _times(self, first: _Envelope, second: _Envelope) -> _Envelope:
        exponents = [part.exponent for part in (first, second) if part.exponent]
        exponent = self._sum(exponents) if exponents else None
        return _Envelope(first.size * second.size, first.power + second.power, exponent)

    def _raised(self, base: _Envelope, by: Scalar) -> _Envelope:
        exponent = base.exponent and self._times(base.exponent, _Envelope(by))
        return _Envelope(functions.power(base.size, by), base.power * by, exponent)

    def _sum(self, parts: list[_Envelope]) -> _Envelope:
        """Find a part beside which the others are bounded."""
        parts = [part for part in parts if sign(part.size) != 0] or [_Envelope(fmpq(0))]
        for position, largest in enumerate(parts):
            unit = self._raised(_Envelope(fmpq(1), largest.power, largest.exponent), fmpq(-1))
            others = parts[:position] + parts[position + 1 :]
            try:
                rest = sum(self._range(self._times(other, unit)) for other in others)
            except Indeterminate:
                continue
            return _Envelope(largest.size + rest, largest.power, largest.exponent)
        raise Indeterminate

    def _range(self, part: _Envelope) -> Scalar:
        """A ball that holds all the values."""
        flat = self._flat(part)
        if flat.power == 0 or flat.size == 0:
            return flat.size
        if not flat.power <= 0:
            raise Indeterminate
        return flat.size * arb(0).union(self.start ** arb(flat.power))

    def _flat(self, part: _Envelope) -> _Envelope:
        """Without the exponential. exp(−γ tᵍ) falls at least as fast as t^(−γ g startᵍ)."""
        exponent = part.exponent
        if exponent is None:
            return part
        if not (exponent.power > 0 and exponent.size < 0):
            return _Envelope(part.size * arb(self._range(exponent)).exp(), part.power)
        depth = (-arb(exponent.size) * self.start ** arb(exponent.power)).lower()
        steepness = min((depth * exponent.power).lower(), arb(10_000))
        peak = (-min(depth, arb(2**40))).exp() * self.start**steepness
        return _Envelope(part.size * arb(0).union(peak), part.power - steepness)

    def _log(self, part: _Envelope) -> _Envelope:
        """log t ≤ (log T / e) t^(1 / log T) for t ≥ T."""
        reach = self.start.log()
        slow = _Envelope(part.power * arb(0).union(reach / arb.const_e()), (1 / reach).upper())
        parts = [_Envelope(functions.apply("log", [part.size]))]
        return self._sum(
            [*parts, *[slow] * (sign(part.power) != 0), *filter(None, [part.exponent])]
        )

    def _function(self, name: str, parts: list[_Envelope]) -> _Envelope:
        first = parts[0]
        if name == "exp":
            return _Envelope(fmpq(1), 0, self._flat(first))
        if name == "log":
            return self._log(first)
        if name == "abs":
            return _Envelope(abs(first.size), first.power, first.exponent)
        if bound := FUNCTIONS[name].bound:
            return _Envelope(arb(0, bound))
        return _Envelope(functions.apply(name, [*map(self._range, parts)]))
