"""Closed forms of definite integrals in one scalar variable."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, ONE, ZERO
from derive.maths.algebra.shorthand import (
    MINUS_INFINITY,
    exp,
    fresh,
    is_infinite,
    log,
    minus,
    over,
    plus,
    put,
    raised,
    times,
)
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.antiderivatives import antiderivative
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.euler import euler_integral
from derive.maths.calculus.limits import limit
from derive.maths.calculus.products import Product, addends, coefficients, line, take_apart
from derive.maths.calculus.waves import damped_waves

MOST_SUBSTITUTIONS = 3


def integrate(body: Term, variable: Term, low: Term, high: Term, context: Context) -> Term:
    """Parts with no closed form stay as integrals, in a standard variable and range."""
    x = fresh(body, variable, low, high)
    body = put(body, variable, x)
    with context.attempt():
        body, low, high = _with_bare_argument(body, x, low, high, context)
    integral = _Integral(x, low, high, context)
    if (low, high) == (ZERO, INFINITY):
        with context.attempt():
            return damped_waves(body, x, integral.context, integral.of)
    return integral.of(body)


def _with_bare_argument(
    body: Term, x: Term, low: Term, high: Term, context: Context
) -> tuple[Term, Term, Term]:
    """Change the variable so that `f(a x + b)` reads `f(x)`.

    Only the whole integrand is moved: the parts of F(x + 1) − F(x) may each diverge.
    """
    calls = [part for part in body.walk() if part.op is Op.CALL]
    arguments = {argument for call in calls for argument in call.args if x in argument.symbols}
    if len(arguments) != 1 or x in arguments or any(part.shape for part in arguments):
        raise Stuck
    (argument,) = arguments
    intercept, slope = line(argument, x, context)
    low, high = (context.end(put(argument, x, end)) for end in (low, high))
    return over(put(body, x, over(minus(x, intercept), slope)), slope), low, high


def _switches(body: Term) -> Iterator[tuple[Term, Term]]:
    """Each function with two branches, and the term whose sign picks one."""
    for part in body.walk():
        if part.op is Op.FUNCTION and part.data in ("sign", "abs"):
            yield part, part.args[0]
        elif part.op is Op.FUNCTION and part.data in ("max", "min") and len(part.args) == 2:
            yield part, minus(*part.args)


def _branch(function: Term, sign: int) -> Term:
    if function.data == "sign":
        return build.number(sign)
    return function.args[(sign > 0) != (function.data == "max")]


class _Integral:
    """Integrates over one range. `direction` is -1 if the limits were given high to low."""

    def __init__(self, x: Term, low: Term, high: Term, outer: Context, depth: int = 0) -> None:
        low, high = outer.end(low), outer.end(high)
        self.direction = -1 if low != high and outer.at_most(high, low) else 1
        self.low, self.high = (low, high)[:: self.direction]
        self.x, self.outer, self.depth = x, outer, depth
        self.context = outer.within(x, self.low, self.high)

    def of(self, body: Term) -> Term:
        return plus(build.filled(0, body.shape), *map(self.closed_or_standard, self.parts(body)))

    def parts(self, body: Term) -> list[Term]:
        if self.low == self.high:
            return []
        branches = {
            part: _branch(part, sign)
            for part, switch in _switches(body)
            if part.data != "abs" and (sign := self.context.sign(switch))
        }
        return addends(self.context.simplify(build.substitute(body, branches)), self.x)

    def closed_or_standard(self, part: Term) -> Term:
        with self.context.attempt():
            return times(self.direction, self._closed(part))
        return times(self.direction, self._standard(part))

    def _over(self, body: Term, low: Term, high: Term) -> Term:
        """The closed form of another integral in the same letter."""
        if self.depth >= MOST_SUBSTITUTIONS:
            raise Stuck
        other = _Integral(self.x, low, high, self.outer, self.depth + 1)
        return times(other.direction, plus(*map(other._closed, other.parts(body))))

    def _closed(self, part: Term) -> Term:
        self.context.budget.spend(20)
        pieces = take_apart(part, self.x, self.context)
        if self.low == ZERO:
            with self.context.attempt():
                return euler_integral(pieces, self.x, self.high, self.context)
        for method in (self._by_antiderivative, self._split_at_kink, self._by_substitution):
            with self.context.attempt():
                return method(part, pieces)
        if part.has(Op.CALL, Op.PROBABILITY):
            raise Stuck
        return self._moved_to_zero(part)

    def _by_antiderivative(self, part: Term, pieces: Product) -> Term:
        unbounded = is_infinite(self.low) or is_infinite(self.high)
        for base, power in pieces.powers.items():
            if power.number is None or power.data < 0 or power.data % 1:
                self._keep_away_from_zero(base)
        varying = times(exp(pieces.exponent), *(raised(*pair) for pair in pieces.powers.items()))
        result = antiderivative(varying, self.x, self.context, unbounded)
        top, bottom = self._at(result, self.high, "-"), self._at(result, self.low, "+")
        return times(minus(top, bottom), pieces.constant)

    def _keep_away_from_zero(self, base: Term) -> None:
        """A base that is not a whole power must have one sign between the limits."""
        if self.context.leaning(base) is not None:
            return
        if len(coefficients(base, self.x, self.context)) == 3:
            return  # the only rule for a quadratic divisor checks that it has no root
        _, slope = line(base, self.x, self.context)
        ends = [
            times(slope, 1 if end == INFINITY else -1)
            if is_infinite(end)
            else put(base, self.x, end)
            for end in (self.low, self.high)
        ]
        self.outer.require(times(*ends), "≥")

    def _at(self, function: Term, end: Term, side: str) -> Term:
        """The finite value that a function approaches at one end of the range."""
        if not self.outer.at_most(self.low, self.high):
            side = ""

        def finite(term: Term) -> Term:
            value = limit(term, self.x, end, side, self.outer, converges=True)
            if is_infinite(value):
                raise Stuck
            return value

        with self.outer.attempt():
            return plus(*map(finite, addends(self.context.simplify(function), self.x)))
        return finite(function)

    def _split_at_kink(self, part: Term, _: Product) -> Term:
        for _inner, switch in _switches(part):
            if self.x in switch.symbols:
                intercept, slope = line(switch, self.x, self.context)
                kink = self.outer.simplify(over(times(-1, intercept), slope))
                inside = self.outer.at_most(self.low, kink) and self.outer.at_most(kink, self.high)
                if inside and kink not in (self.low, self.high):
                    return plus(self._over(part, self.low, kink), self._over(part, kink, self.high))
        raise Stuck

    def _by_substitution(self, part: Term, pieces: Product) -> Term:
        x, u = self.x, fresh(part, self.x)
        has_poles = any(
            self.context.sign(power) != 1 and self.context.leaning(base) is None
            for base, power in pieces.powers.items()
        )
        for inner, undo in list(self._inner_functions(pieces)):
            if has_poles and undo is None:  # it may turn back, and so hide one
                continue
            with self.context.attempt():
                slope = differentiate(inner, x, self.context)
                rest = self.context.simplify(over(part, slope))
                body = put(rest, x, put(undo, x, u)) if undo else put(rest, inner, u)
                if x not in body.symbols:
                    ends = [(self.low, "+"), (self.high, "-")]
                    low, high = (limit(inner, x, *end, self.outer) for end in ends)
                    if low != high or not is_infinite(low):
                        return self._over(put(body, u, x), low, high)
        raise Stuck

    def _inner_functions(self, pieces: Product) -> Iterator[tuple[Term, Term | None]]:
        """Functions that are smooth on the range, each with its inverse if it has one."""
        x = self.x
        exponent = self.context.simplify(pieces.exponent)
        if log(x) in build.group(exponent, *pieces.powers).walk():
            yield log(x), exp(x)
        for inner in build.group(exponent, *pieces.powers).walk():
            if x not in inner.symbols or inner == x:
                continue
            if inner.op is Op.FUNCTION and inner.data == "exp":
                with self.context.attempt():
                    intercept, slope = line(inner.args[0], x, self.context)
                    yield inner, over(minus(log(x), intercept), slope)
            elif inner.op is Op.ADD or inner.data in ("sin", "cos", "erf"):
                with self.context.attempt():
                    argument = inner if inner.op is Op.ADD else inner.args[0]
                    if len(coefficients(argument, x, self.context)) > 2 - (argument != inner):
                        yield inner, None

    def _moved_to_zero(self, part: Term) -> Term:
        """The standard kernels start at 0."""
        x, low, high = self.x, self.low, self.high
        if low == ZERO:
            raise Stuck
        if low != MINUS_INFINITY:
            length = high if high == INFINITY else minus(high, low)
            return self._over(put(part, x, plus(x, low)), ZERO, length)
        if high != INFINITY:
            return self._over(put(part, x, minus(high, x)), ZERO, INFINITY)
        centre = ZERO
        for base in take_apart(part, x, self.context).powers:
            with self.context.attempt():
                _, b, a = coefficients(base, x, self.context, degree=2)
                centre = centre if a == ZERO else over(b, times(-2, a))
        halves = (put(part, x, plus(centre, times(side, x))) for side in (1, -1))
        return plus(*(self._over(half, ZERO, INFINITY) for half in halves))

    def _standard(self, part: Term) -> Term:
        """Cut the range at 0, so that the integrals over neighbouring ranges add up."""
        x, low, high = self.x, self.low, self.high
        with self.context.attempt():
            return self._by_fundamental_theorem(part)
        restricted = any(
            inner.data == "log" or (inner.op is Op.POWER and inner.args[1].number not in range(99))
            for inner in part.walk()
            if x in inner.symbols
        )
        if restricted:
            return build.bind(Op.INTEGRAL, part, x, low, high)
        halves = [(1, ZERO, high), (1, low, ZERO) if low == MINUS_INFINITY else (-1, ZERO, low)]
        return plus(
            build.filled(0, part.shape),
            *(times(k, build.bind(Op.INTEGRAL, part, x, a, b)) for k, a, b in halves if a != b),
        )

    def _by_fundamental_theorem(self, part: Term) -> Term:
        """∫ f′ is the change in f."""
        pieces = take_apart(part, self.x, self.context)
        if pieces.exponent != ZERO or list(pieces.powers.values()) != [ONE]:
            raise Stuck
        (call,) = pieces.powers
        if call.op is not Op.CALL or call.args[1:] != (self.x,) or call.args[0].data[-1] != "'":
            raise Stuck
        head = call.args[0]
        original = build.call(build.symbol(head.data[:-1], *head.args), self.x)
        top, bottom = (
            build.bind(Op.LIMIT, original, self.x, end, data="")
            if is_infinite(end)
            else put(original, self.x, end)
            for end in (self.high, self.low)
        )
        return times(minus(top, bottom), pieces.constant)
