"""Integrals of damped sines and cosines over the positive numbers, as in a Laplace transform."""

from __future__ import annotations

from collections.abc import Callable

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, ZERO
from derive.maths.algebra.shorthand import fresh, minus, over, plus, put, raised, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.products import addends, line, take_apart

HIGHEST_POWER = 4


def damped_waves(body: Term, x: Term, context: Context, plain: Callable[[Term], Term]) -> Term:
    """The waves are kept from the normal form, which would expand cos 3x in powers of cos x.

    `plain` integrates what has no wave.
    """
    waves = [p for p in body.walk() if p.op is Op.FUNCTION and p.data in ("sin", "cos")]
    marks = {wave: build.symbol(f"#wave{at}") for at, wave in enumerate(waves) if x in wave.symbols}
    if not marks or body.shape:
        raise Stuck
    marked = build.substitute(body, marks)
    calm = dict.fromkeys(marks.values(), ZERO)
    rest = build.substitute(marked, calm)
    weights = {w: minus(build.substitute(marked, {**calm, m: ONE}), rest) for w, m in marks.items()}
    if not context.is_zero(
        minus(marked, plus(rest, *(times(weights[w], marks[w]) for w in marks)))
    ):
        raise Stuck
    damped = (
        _damped(part, wave, x, context)
        for wave, weight in weights.items()
        for part in addends(context.simplify(weight), x)
    )
    return plus(*damped, plain(rest))


def _damped(part: Term, wave: Term, x: Term, context: Context) -> Term:
    """c xⁿ e^(−ax) times the wave. Each factor x is a derivative in a."""
    pieces = take_apart(part, x, context)
    pieces.only(x)
    power = pieces.powers.get(x, ZERO).number
    (phase, speed), (start, slope) = (line(t, x, context) for t in (wave.args[0], pieces.exponent))
    if power not in range(HIGHEST_POWER + 1) or not context.is_zero(phase) or start != ZERO:
        raise Stuck
    context.require(times(-1, slope))
    rate = fresh(part, wave)
    result = over(speed if wave.data == "sin" else rate, plus(raised(rate, 2), raised(speed, 2)))
    for _ in range(int(power or 0)):
        result = times(-1, differentiate(result, rate, context))
    return times(pieces.constant, put(result, rate, times(-1, slope)))
