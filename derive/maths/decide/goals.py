"""What a goal comes to at a point."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from derive.maths.algebra import build
from derive.maths.algebra.build import INFINITY, ZERO
from derive.maths.algebra.growth import AND_SO_ON, LITTLE_O, orders_in
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.decide.claim import INTEGERS, STANDARD_FUNCTIONS, Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.quadrature import Diverges
from derive.maths.decide.evaluation.relations import SIGNS, compared, holds, order
from derive.maths.decide.evaluation.scope import NotDrawn, Point
from derive.maths.decide.hypotheses.dependence import MOMENTS, Family, family
from derive.maths.decide.hypotheses.rewording import terms_of
from derive.maths.numeric.values import Indeterminate, NotEvaluable, NoValue, Value, show

MOST_MEMBERS_SHOWN = 12


@dataclass(frozen=True)
class Outcome:
    """`slack` is how far an inequality is from failing, for the size of its sides, and `gap` is how
    far outright.
    """

    holds: bool
    sides: tuple[str, ...] = ()
    reason: str = ""
    slack: float = 1.0
    gap: float = math.inf


def outcome(point: Point, goal: Term) -> Outcome:
    """Raises `NoValue`. That the goal fails is certain, but for the error of an estimate."""
    if orders_in(goal):
        return _of_growth(point, goal)
    if goal.data not in SIGNS or len(goal.args) != 2:
        strict = any(part.data in ("<", ">", "≠") for part in goal.walk())
        return Outcome(holds(point.scope, goal, exactly=strict))
    values: list[Value] = []
    for side in goal.args:
        try:
            values.append(point.scope.value(side))
        except Diverges as problem:
            other = point.scope.value(goal.args[side is goal.args[0]])
            name = plain(problem.term or side)
            return Outcome(
                False, reason=f"{name} has no value: {problem}; the other side is {shown(other)}"
            )
    left, right = values
    if type(left) is type(right) is float and not any(INFINITY in _summands(s) for s in goal.args):
        raise Indeterminate("both sides are infinite")
    if taylor.size_of(left) != taylor.size_of(right) and ZERO not in goal.args:
        return Outcome(goal.data == "≠", reason="the sides have different shapes")
    if compared(goal.data, left, right, exactly=goal.data in "<>≠"):
        return Outcome(True, slack=_slack(left, right), gap=_gap(left, right))
    return Outcome(False, _told_apart(left, right))


def _summands(side: Term) -> tuple[Term, ...]:
    return side.args if side.op is Op.MULTIPLY else (side,)


def _gap(left: Value, right: Value) -> float:
    is_real = type(left) in (arb, fmpq) and type(right) in (arb, fmpq)
    return float(abs(arb(left - right))) if is_real else math.inf


def _slack(left: Value, right: Value) -> float:
    if type(left) not in (arb, fmpq) or type(right) not in (arb, fmpq):
        return 1.0
    return float(abs(arb(left - right)) / (abs(arb(left)) + abs(arb(right)) + 1e-3))


def shown(value: Value) -> str:
    return ("∞" if value > 0 else "-∞") if type(value) is float else show(_sharp(value))


def _sharp(value: Value) -> Value:
    """An estimate that is within its error of a simple fraction is shown as that."""
    if type(value) is arb and abs(value) < 1e9 and value.rad() < 1e-9:
        near = fmpq(round(float(value) * 5040), 5040)
        return near if value.contains(near) else value
    return value


def _told_apart(left: Value, right: Value) -> tuple[str, str]:
    first, second = shown(left), shown(right)
    if first == second and {type(left), type(right)} <= {arb, fmpq} and order(left, right):
        second += f" {'+' if right > left else '-'} {shown(abs(right - left))}"
    return first, second


def _of_growth(point: Point, goal: Term) -> Outcome:
    """The gap between the sides, over the size that the right side allows it, in the limit."""
    theory, (left, right) = point.theory, goal.args
    orders, approach = orders_in(right), theory.approach
    if goal.data != "=" or orders_in(left) or left.shape or AND_SO_ON in goal.symbols:
        raise NotEvaluable("an order of growth is read only on the right of an equation")
    if approach is None:
        raise NotEvaluable("it does not say what tends to what")
    for name in theory.unknown_functions(goal):
        if Property.SMOOTH not in theory.traits_of(theory.calls[name].args[0]):
            point.special = "it expands a function that is not said to be smooth"
    exact = build.substitute(right, dict.fromkeys(orders, ZERO))
    sizes = [
        build.subtract(
            build.substitute(right, {o: o.args[1] if o == own else ZERO for o in orders}), exact
        )
        for own in orders
    ]
    if right in orders:
        sizes = [right.args[1]]
    allowed = build.add(*(build.function("abs", size) for size in sizes))
    remainder = left if right in orders else build.subtract(left, exact)
    ratio = build.divide(remainder, sizes[0] if len(sizes) == 1 else allowed)
    is_little = all(each.args[0] == LITTLE_O for each in orders)
    tends = f"as {plain(approach.variable)} → {plain(approach.point)}"
    at_infinity = INFINITY in approach.point.walk()
    for side in ("",) if at_infinity else approach.side or "+-":
        whole = build.bind(Op.LIMIT, ratio, approach.variable, approach.point, data=side)
        try:
            value = point.scope.value(whole)
        except NotEvaluable:
            raise
        except NoValue:
            if side == "-" and not approach.side:
                continue
            raise
        if type(value) is float or (is_little and order(value, taylor.ZERO)):
            over = f"the remainder over {plain(orders[0].args[1])}"
            return Outcome(False, reason=f"{over} tends to {shown(value)} {tends}")
    return Outcome(True)


def values_at(point: Point, goal: Term) -> dict[Term, str]:
    """What a reader needs to work the claim out."""
    theory, found = point.theory, {}
    stated = [t for each in theory.given for t in terms_of(each) if isinstance(each, Term)]
    whole = build.group(goal, *stated)
    members = {name: dict(known) for name, known in point.members.items()}
    point.looking = True
    for atom in dict.fromkeys((*_atoms(point, whole), *_hidden(point, members))):
        with suppress(NoValue, NotDrawn):
            if atom.op is Op.SYMBOL and atom.args:
                for indices in sorted(members.get(family(atom), ()))[:MOST_MEMBERS_SHOWN]:
                    member = build.symbol(atom.data, *map(build.number, indices), shape=atom.shape)
                    found[member] = shown(point.scope.value(member))
            elif theory.approach is None or theory.approach.variable not in atom.symbols:
                found[atom] = shown(point.scope.value(atom))
    point.looking = False
    return found


def _hidden(point: Point, members: Collection[Family]) -> Iterator[Term]:
    """The symbols that only definitions and sizes have."""
    theory = point.theory
    sizes = [s for part in theory.parts for size in part.shape or () for s in size.symbols]
    for part in (*theory.parts, *sizes):
        if part.op is Op.SYMBOL and family(part) in members and _is_worth_showing(point, part):
            yield part


def _is_worth_showing(point: Point, symbol: Term) -> bool:
    theory = point.theory
    is_head = family(symbol) in theory.calls or symbol in STANDARD_FUNCTIONS or symbol == INTEGERS
    by_chance = theory.dependence.families(symbol) & theory.random
    return not (is_head or by_chance or symbol.data.startswith("#"))


def _atoms(point: Point, term: Term, bound: frozenset[Term] = frozenset()) -> Iterator[Term]:
    is_free = term.symbols.isdisjoint(bound)
    inner = term
    while inner.op in (Op.DERIVATIVE, Op.AT):
        inner = inner.args[0]
    is_unknown = inner.op is Op.CALL and family(inner) in point.theory.unknown_functions(inner)
    if is_free and (is_unknown or term.op in MOMENTS):
        yield term
    is_used = term.op is Op.SYMBOL and term not in bound and family(term) in point.members
    if is_used and _is_worth_showing(point, term):
        yield term
    if term.op in BINDERS:
        yield from _atoms(point, term.args[0], bound | {term.args[1]})
    for part in term.args[2 if term.op in BINDERS else 0 :]:
        yield from _atoms(point, part, bound)
