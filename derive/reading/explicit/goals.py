"""The relation that one sign of a claim asserts."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, PLUS_MINUS, UNNAMED_CONSTANT, ZERO, relation
from derive.maths.algebra.growth import BIG_O, orders_in
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import MOD, Claim, Tends
from derive.maths.decide.hypotheses.rewording import terms_of
from derive.reading.explicit.claims import Goal
from derive.reading.explicit.facts import SIGNS
from derive.reading.explicit.unsaid import BOUNDS_OF_GROWTH
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

# In an O(…) that does not say what tends to what, these grow and the others shrink.
_GROWING, _SHRINKING = frozenset("nNmk"), frozenset({"h", r"\epsilon", r"\varepsilon", r"\delta"})


def _unsupported(message: str) -> Unreadable:
    return Unreadable(Code.UNSUPPORTED, message, 0, 0)


def claim_of(goal: Goal, left: Term, right: Term) -> Claim:
    """With these terms for its sides. Raises `Unreadable`."""
    given, sign = goal.given, SIGNS.get("=" if goal.sign == r"\approx" else goal.sign)
    approach = next((each for each in given if isinstance(each, Tends)), None)
    if left.shape != right.shape and ZERO not in (left, right):
        right = build.transpose(right)
    if goal.sign == r"\to":
        if approach is None:
            raise _unsupported("it does not say what tends to what; add a given such as `n → ∞`")
        limit = build.bind(Op.LIMIT, left, approach.variable, approach.point, data=approach.side)
        return Claim(relation("=", limit, right), given)
    is_loose = UNNAMED_CONSTANT in build.group(left, right).walk() and not _indefinite_in(
        left, right
    )
    if goal.sign == r"\propto" or (sign == "=" and is_loose):
        return Claim(_up_to_a_constant(goal, left, right), given)
    if sign is None:
        raise _unsupported(f"a claim with `{goal.sign}` is not decided")
    if goal.modulus is not None:
        gap = build.call(MOD, build.subtract(left, right), goal.modulus)
        return Claim(relation(sign, gap, ZERO), given)
    is_bound = right.op is Op.CALL and right.args[0] in BOUNDS_OF_GROWTH and len(right.args) == 2
    if (
        sign == "="
        and is_bound
        and not any(right.args[0] in t.symbols for g in given for t in terms_of(g))
    ):
        size = right.args[1]
        pairs = [(size, left), *[(left, size)] * (right.args[0].data == r"\Theta")]
        both = (relation("=", small, build.call(BIG_O, large)) for small, large in pairs)
        return Claim(relation("and", *both), (*given, *([] if approach else _usual_approach(size))))
    if approach is None and (orders := orders_in(right)):
        given = (*given, *_usual_approach(orders[0].args[1]))
    if sign == "=" and (variable := _indefinite_in(left, right)):
        left, right = (_slope(side, variable) for side in (left, right))
    stated = relation(sign, left, right)
    if PLUS_MINUS in stated.walk():
        either = (build.substitute(stated, {PLUS_MINUS: build.number(k)}) for k in (1, -1))
        stated = relation("and" if PLUS_MINUS in left.walk() else "or", *either)
    return Claim(stated, given)


def _up_to_a_constant(goal: Goal, left: Term, right: Term) -> Term:
    if not goal.variables or left.shape:
        raise _unsupported("it does not say what is constant; end it with “as a function of x”")
    join = build.divide if goal.sign == r"\propto" else build.subtract
    rest = build.substitute(join(left, right), {UNNAMED_CONSTANT: build.ONE})
    flat = [relation("=", build.derivative(rest, variable), ZERO) for variable in goal.variables]
    return relation("and", *flat) if flat[1:] else flat[0]


def _usual_approach(size: Term) -> list[Tends]:
    letters = [s for s in size.symbols if s.data in _GROWING | _SHRINKING]
    if len(letters) != 1:
        return []
    return [Tends(letters[0], INFINITY if letters[0].data in _GROWING else ZERO)]


def _indefinite_in(left: Term, right: Term) -> Term | None:
    """The variable of an integral with no limits, if its value is still a function of that."""
    whole = build.group(left, right)
    variables = {p.args[1] for p in whole.walk() if p.op is Op.INTEGRAL and len(p.args) == 2}
    if len(variables) != 1 or whole.has(Op.PROBABILITY):
        return None
    (variable,) = variables
    is_open = variable in whole.symbols or UNNAMED_CONSTANT in whole.walk()
    return variable if is_open and variable.shape is None else None


def _slope(side: Term, variable: Term) -> Term:
    """Two antiderivatives are equal, but for a constant, if their derivatives are."""
    if side.op is Op.INTEGRAL and len(side.args) == 2:
        return side.args[0]
    if side.op is Op.ADD:
        return build.add(*(_slope(part, variable) for part in side.args))
    holders = [part for part in side.args if part.has(Op.INTEGRAL)]
    others = build.group(*(part for part in side.args if part not in holders))
    is_multiple = side.op is Op.MULTIPLY or (side.op is Op.DIVIDE and holders == [side.args[0]])
    if is_multiple and len(holders) == 1 and variable not in others.symbols:
        return build.rebuild(side, [_slope(p, variable) if p in holders else p for p in side.args])
    if variable not in side.symbols and not side.has(Op.INTEGRAL):
        return ZERO
    return build.derivative(side, variable)
