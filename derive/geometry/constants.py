"""Numbers of the form r + s ln t, with r, s and t rational."""

from __future__ import annotations

from dataclasses import dataclass, replace

from flint import arb, ctx, fmpq

ZERO, ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True)
class Constant:
    """`argument` is above 1, or else it is 1 and `weight` is 0."""

    rational: fmpq = ZERO
    weight: fmpq = ZERO
    argument: fmpq = ONE

    @staticmethod
    def log(argument: fmpq, weight: fmpq = ONE) -> Constant:
        if argument == 1 or not weight:
            return Constant()
        if argument < 1:
            argument, weight = 1 / argument, -weight
        if weight.q % 2 == 0 and argument.p.is_square() and argument.q.is_square():
            argument, weight = fmpq(argument.p.isqrt(), argument.q.isqrt()), 2 * weight
        return Constant(ZERO, weight, argument)

    def __add__(self, other: Constant | fmpq) -> Constant:
        if not isinstance(other, Constant):
            return replace(self, rational=self.rational + other)
        # The logs merge into one, with small powers because the derived weights are 1 and ½.
        unit = self.weight.gcd(other.weight) or ONE
        first, second = (part.argument ** int((part.weight / unit).p) for part in (self, other))
        return Constant.log(first * second, unit) + (self.rational + other.rational)

    __radd__ = __add__

    def __mul__(self, factor: fmpq) -> Constant:
        return Constant.log(self.argument, self.weight * factor) + self.rational * factor

    __rmul__ = __mul__

    def __bool__(self) -> bool:
        """The log of a rational other than 1 is irrational, so the two parts never cancel."""
        return bool(self.rational or self.weight)

    def ball(self, bits: int = 64) -> arb:
        """An enclosure with this many correct bits, however nearly the two parts cancel."""
        precision = bits + 32
        while True:
            with ctx.workprec(precision):
                value = arb(self.rational) + arb(self.weight) * arb(self.argument).log()
            if not self or value.rel_accuracy_bits() >= bits:
                return value
            precision *= 2

    @property
    def sign(self) -> int:
        value = self.ball()
        return int(value > 0) - int(value < 0)

    def __float__(self) -> float:
        return float(self.ball())
