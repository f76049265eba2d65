"""Whether a relation holds at a point."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from flint import acb, arb, fmpq, fmpz

from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import DIVISORS, INTEGERS, PRIME_DIVISORS, Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.evaluation.taylor import Series
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.numeric.arithmetic import SIGNS
from derive.maths.numeric.values import Indeterminate, NotEvaluable, Undefined, Value, is_matrix

# Values agree if their balls overlap and are this narrow for their size.
AGREEMENT = 1e-9
# Where both are balls round 0 there is no size, and this is the width allowed.
AGREEMENT_AT_ZERO = 1e-14
_IN_OR_OUT = Range(choices=(fmpq(1), fmpq(0), fmpq(1)))
_SET_OPERATIONS: dict[str, Callable[[list[bool]], bool]] = {
    r"\cup": any,
    r"\cap": all,
    r"\setminus": lambda inside: inside[0] and not any(inside[1:]),
}
# Sets may also be joined as events are, where "= 0" is the complement.
_CONNECTIVES: dict[str, Callable[[list[bool]], bool]] = {
    "or": any,
    "and": all,
    "=": lambda inside: not inside[0],
}
LARGEST_DIVIDED = 10**12


def order(left: Value, right: Value, *, exactly: bool = False) -> int:
    """The sign of left − right, or 1 for values that differ and have no order.

    A sign other than 0 is certain. So is 0 with `exactly`; otherwise it means that they agree.
    """
    if type(left) is fmpq and type(right) is fmpq:
        return (left > right) - (left < right)
    if type(left) is float or type(right) is float:
        ends = [side if type(side) is float else 0 for side in (left, right)]
        return (ends[0] > ends[1]) - (ends[0] < ends[1])
    gap = taylor.subtract(left, right)
    if type(gap) is Series:
        return taylor.sign_of(gap)
    parts = list(taylor.numbers(gap))
    for part in parts:
        if part > 0 or part < 0:
            return 1 if parts[1:] or part > 0 else -1
    if all(part == 0 for part in parts):
        return 0
    size = max(arb(part).abs_lower() for side in (left, right) for part in taylor.numbers(side))
    allowed = size * AGREEMENT if size > 0 else AGREEMENT_AT_ZERO
    if exactly or not all(arb(part).rad() < allowed for part in parts):
        raise Indeterminate("two values are too close to tell apart")
    return 0


def compared(sign: str, left: Value, right: Value, *, exactly: bool = False) -> bool:
    if sign not in "=≠" and any(is_matrix(side) or type(side) is acb for side in (left, right)):
        raise NotEvaluable("it orders matrices or complex numbers")
    return order(left, right, exactly=exactly) in SIGNS[sign]


def holds(scope: Scope, stated: Term, *, exactly: bool = False) -> bool:
    """Anything but a relation is an event, which holds if its value is not 0."""
    if stated.op is not Op.RELATION:
        return order(scope.value(stated), taylor.ZERO) != 0
    sign, parts = stated.data, stated.args
    if sign in ("and", "or"):
        answers = (holds(scope, part, exactly=exactly) for part in parts)
        return all(answers) if sign == "and" else any(answers)
    if sign == "∈" and parts[1] == INTEGERS:
        return _is_whole(taylor.centre(scope.value(parts[0])))
    if sign == "∈" and parts[1].op is Op.TUPLE:
        member = scope.value(parts[0])
        return any(order(member, scope.value(each), exactly=exactly) == 0 for each in parts[1].args)
    if sign == "∈":
        return is_member(scope, scope.value(parts[0]), parts[1])
    if sign not in SIGNS:
        raise NotEvaluable(f"the relation {sign} is not evaluated")
    values = [scope.value(part) for part in parts]
    return all(compared(sign, *pair, exactly=exactly) for pair in pairwise(values))


def is_member(scope: Scope, value: Value, named: Term) -> bool:
    """Whether a set that is only named has a number is one more unknown."""
    if named.op is Op.CALL and (join := _SET_OPERATIONS.get(named.args[0].data)):
        return join([is_member(scope, value, part) for part in named.args[1:]])
    if named.op is Op.RELATION and named.data in _CONNECTIVES:
        parts = named.args[: 1 if named.data == "=" else None]
        return _CONNECTIVES[named.data]([is_member(scope, value, part) for part in parts])
    if named.op is not Op.SYMBOL or named.data.startswith(r"\mathbb") or type(value) is not fmpq:
        raise NotEvaluable("it speaks of a set that is not listed")
    return bool(scope.point.unknown(("member", scope.address(named), value), _IN_OR_OUT))


def elements(scope: Scope, named: Term) -> list[Value]:
    """A set that is summed over or counted is taken to be one of a few small integers."""
    if named.op is Op.CALL and named.args[0] in (DIVISORS, PRIME_DIVISORS):
        return _divisors(scope.whole(named.args[1]), primes=named.args[0] == PRIME_DIVISORS)
    if any(Property.SET not in scope.point.theory.traits_of(each) for each in named.symbols):
        scope.point.doubtful = "it does not list the members of a set that it sums over"
    return [each for each in map(fmpq, range(1, 6)) if is_member(scope, each, named)]


def _divisors(whole: int, *, primes: bool) -> list[Value]:
    if whole < 1:
        raise Undefined("it takes the divisors of a number that is not positive")
    if whole > LARGEST_DIVIDED:
        raise Indeterminate("a number in it is too large")
    factors, found = fmpz(whole).factor(), [1]
    for prime, count in factors:
        found = [each * prime**power for each in found for power in range(count + 1)]
    return [fmpq(each) for each in ([prime for prime, _ in factors] if primes else found)]


def _is_whole(value: Value) -> bool:
    if type(value) is fmpq:
        return bool(value.q == 1)
    if type(value) is not arb or not value.contains_integer():
        return False
    if value.rad() < AGREEMENT_AT_ZERO:
        return True
    raise Indeterminate("a value may or may not be an integer")
