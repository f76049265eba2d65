"""Where an integrand jumps or bends, which is where its interval has to be cut."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key
from itertools import combinations, pairwise

from flint import arb, fmpq

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import MAX_NORM, SUM_NORM
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.quadrature import path
from derive.maths.decide.evaluation.relations import SIGNS, order
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.hypotheses.dependence import Family
from derive.maths.numeric.values import NotEvaluable, NoValue, Value

_HALVINGS = 90
ERROR_OF_A_CUT = 1e-18  # in a probability, from a cut that was found by halving
_TIMES = tuple(step / 16 for step in range(-40, 41))


class Unresolved(Exception):
    """A random symbol has no outcome yet. `branch` evaluates a body at each that it can have."""

    def __init__(self, branch: Callable[..., Value]) -> None:
        self.branch = branch


def _gaps(scope: Scope, body: Term, name: Family) -> Iterator[Term]:
    """The terms that change sign at a kink, inner ones first."""
    theory = scope.point.theory
    for part in reversed(list(theory.dependence.unfolded([body]))):
        pairs: list[tuple[Term, ...]] = []
        if part.op is Op.RELATION and part.data in SIGNS:
            pairs = list(pairwise(part.args))
        elif part.op is Op.FUNCTION and part.data in ("abs", "sign"):
            is_real = not theory.assumptions.may_be_complex(theory.written_out(part))
            pairs = [(part.args[0], build.ZERO)] * is_real
        elif part.op is Op.FUNCTION and part.data in ("max", "min"):
            pairs = list(combinations(part.args, 2))
        elif part.op is Op.FUNCTION and part.data in ("floor", "ceiling"):
            if name in theory.dependence.families(part):
                raise NotEvaluable("it integrates a function with endless jumps")
        elif part.op is Op.OPTIMUM or part.args[:1] in ((SUM_NORM,), (MAX_NORM,)):
            if name in theory.dependence.families(part):
                raise NotEvaluable("it integrates a maximum or a norm whose kinks are not found")
        elif part.op is Op.CALL:
            for each in theory.definitions.get((part.args[0].data, len(part.args[0].args)), ()):
                own = dict(zip(each.head.args[1:], part.args[1:], strict=False))
                inner = each.where and build.relation("and", *each.where)
                if name in theory.dependence.families(part) and not each.other.has(Op.CALL):
                    whole = build.group(each.other, *([inner] if inner else []))
                    yield from _gaps(scope, build.substitute(whole, own), name)
        for left, right in pairs:
            if not left.shape and name in theory.dependence.families(build.group(left, right)):
                yield build.subtract(left, right)


def pieces(
    scope: Scope,
    body: Term,
    name: Family,
    at: Callable[[Value], Scope],
    ends: tuple[Value, Value],
    middle: tuple[Value, Value] = (taylor.ZERO, taylor.ONE),
) -> list[tuple[Value, Value]]:
    """`at` binds the variable. `middle` is where the whole line is cut, and a typical width."""
    low, high = ends
    cuts = [middle[0]] if type(low) is float and type(high) is float else []
    for gap in dict.fromkeys(_gaps(scope, body, name)):
        with suppress(Unresolved):  # it is for an inner integral to cut
            if scope.point.theory.dependence.degree(gap, name) == 1:
                first, second = (at(end).value(gap) for end in (taylor.ZERO, taylor.ONE))
                slope = taylor.subtract(first, second)
                roots = [] if taylor.is_nil(slope) else [taylor.divide(first, slope)]
            else:
                roots = [
                    root
                    for piece in pairwise([low, *cuts, high])
                    for root in _roots(lambda x, gap=gap: at(x).value(gap), piece, middle[1])  # type: ignore[misc]
                ]
            for root in roots:
                inside = order(low, root) < 0 and order(root, high) < 0
                if inside and all(order(root, cut) for cut in cuts):
                    cuts = sorted([*cuts, root], key=cmp_to_key(order))
    return list(pairwise([low, *cuts, high]))


def _roots(
    gap: Callable[[Value], Value], ends: tuple[Value, Value], width: Value
) -> Iterator[Value]:
    along = path(*ends, width)

    def side(place: Value) -> int:
        try:
            value = gap(place)
        except NoValue:
            return 0
        if type(value) is taylor.Series or type(place) is taylor.Series:
            raise NotEvaluable("it differentiates an integral whose kinks move")
        return (value > 0) - (value < 0) if type(value) in (arb, fmpq) else 0

    marks = [(place, sign) for time in _TIMES if (sign := side(place := along(time)[0]))]
    for (one, before), (other, after) in pairwise(marks):
        if before != after:
            for _ in range(_HALVINGS):
                half = ((one + other) / 2).mid()
                one, other = (half, other) if side(half) == before else (one, half)
            yield one
