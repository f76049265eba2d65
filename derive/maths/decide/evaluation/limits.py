"""Limits, from a series or from the rules for them."""

from __future__ import annotations

import math
from contextlib import suppress

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.normal import Undefined as NoNormalForm
from derive.maths.algebra.shorthand import log, minus, over, plus, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close
from derive.maths.decide.claim import Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.quadrature import Diverges
from derive.maths.decide.evaluation.relations import holds, order
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.evaluation.taylor import Series
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.numeric.values import NotEvaluable, Undefined, Value

# A limit is tried along x = a + ε^k, so that roots have series too, to so many orders.
PATHS = (1, 10), (2, 18), (6, 30)


def limit(scope: Scope, term: Term) -> Value:
    """From the leading term of a series, or else by the rules for limits. May be ±∞."""
    body, variable, place = term.args
    theory = scope.point.theory
    if variable.shape:
        raise NotEvaluable("it takes a limit in a vector or matrix")
    for name in theory.unknown_functions(body):
        traits = theory.traits_of(theory.calls[name].args[0])
        if name not in theory.flows and traits.isdisjoint({Property.SMOOTH, Property.CONTINUOUS}):
            scope.point.special = "it takes a limit of a function not said to be continuous"
    target = scope.value(place)
    sides = (1,) if type(target) is float else {"+": (1,), "-": (-1,), "": (1, -1)}[term.data or ""]
    values, problem = [], None
    try:
        for side in sides:
            try:
                values.append(_one_sided(scope, body, variable, target, side))
            except Diverges:
                raise
            except Undefined as error:  # the body has no values on this side
                problem = error
    except NotEvaluable:
        return _by_rules(scope, term)
    if problem and not values:
        raise problem
    if order(values[0], values[-1]):
        raise Diverges("its limits from the left and from the right differ")
    return values[0]


def _one_sided(scope: Scope, body: Term, variable: Term, target: Value, side: int) -> Value:
    for root, orders in PATHS:
        step = taylor.epsilon(orders, one_sided=True)
        if type(target) is float:
            place = step.like([fmpq(1 if target > 0 else -1), *[taylor.ZERO] * orders], -root)
        else:
            place = taylor.add(target, step.like([fmpq(side), *[taylor.ZERO] * orders], root))
        try:
            value = scope.bind(variable, place).value(body)
            if type(value) is not Series or value.level != step.level:
                return value
            value = taylor.trimmed(value)
            if value.start < 0 and value.terms:
                return math.inf * taylor.sign_of(value)
            return taylor.coefficient(value, step, 0)
        except NotEvaluable:
            if root == PATHS[-1][0] or not any(
                part.op is Op.POWER or part.op is Op.DIVIDE
                for part in scope.point.theory.dependence.unfolded([body])
            ):
                raise
    raise AssertionError


def _by_rules(scope: Scope, term: Term) -> Value:
    """With the numbers of this point written in, so that every sign that a rule needs is known."""
    theory, variable = scope.point.theory, term.args[1]
    body = theory.written_out(term.args[0])
    values = {}
    for symbol in (body.symbols | term.args[2].symbols) - {variable}:
        if family(variable) in theory.dependence.families(symbol) or family(symbol) in theory.calls:
            raise NotEvaluable("a limit in it could not be worked out")
        if type(value := scope.value(symbol)) is fmpq:
            values[symbol] = build.divide(*(build.number(int(n)) for n in (value.p, value.q)))
    whole = build.substitute(build.rebuild(term, [body, *term.args[1:]]), values)
    if (value := _closed(scope, whole)) is not None:
        return value
    if (value := _by_stirling(scope, whole)) is not None:
        return value
    if whole.args[2] == build.INFINITY and (logarithm := _rough_log(scope, whole)) is not None:
        value = _closed(scope, build.rebuild(whole, [logarithm, *whole.args[1:]]))
        if value is not None:
            return max(value, 0) or taylor.ZERO if type(value) is float else taylor.exp(value)
    raise NotEvaluable("a limit in it could not be worked out")


def _closed(scope: Scope, term: Term) -> Value | None:
    normalizer = Normalizer(scope.point.theory.assumptions, scope.point.budget)
    with suppress(NoNormalForm, build.ShapeError):
        closed = close(term, normalizer)
        needs = [each for each in normalizer.assumed if term.args[1] not in each.symbols]
        if not closed.has(Op.LIMIT) and all(holds(scope, need) for need in needs):
            return scope.value(closed)
    return None


def _stirling(size: Term) -> Term:
    """log Γ(size), but for about 1 / (12 size)."""
    rest = over(log(times(2, build.PI)), 2)
    return plus(times(minus(size, build.HALF), log(size)), times(-1, size), rest)


def _by_stirling(scope: Scope, whole: Term) -> Value | None:
    """Stirling's formula may stand for the log of a factorial if its error makes no difference."""
    sizes = {
        part: plus(inner.args[0], int(inner.data == "factorial"))
        for part in whole.walk()
        if part.op is Op.FUNCTION and part.data == "log"
        if (inner := part.args[0]).op is Op.FUNCTION and inner.data in ("factorial", "gamma")
    }
    body, *rest = whole.args
    grow = (_closed(scope, build.rebuild(whole, [size, *rest])) for size in sizes.values())
    if not sizes or not all(type(each) is float and each > 0 for each in grow):
        return None
    values = []
    for share in (0, 1):
        rough = {p: plus(_stirling(s), over(share, times(12, s))) for p, s in sizes.items()}
        values.append(_closed(scope, build.rebuild(whole, [build.substitute(body, rough), *rest])))
    return None if None in values or order(*values) else values[0]


def _rough_log(scope: Scope, whole: Term) -> Term | None:
    """The log of a product that ends up positive, but for a part that vanishes at infinity.

    Stirling's formula stands in for each factorial.
    """
    variable = whole.args[1]

    def tends_to(term: Term) -> Value | None:
        return _closed(scope, build.rebuild(whole, [term, *whole.args[1:]]))

    def of(term: Term, *, exactly: bool = False) -> Term | None:
        parts = term.args
        if term.op is Op.FUNCTION and term.data == "exp":
            return parts[0]
        if term.op is Op.FUNCTION and term.data in ("factorial", "binomial", "beta"):
            means = FUNCTIONS[term.data].means
            return of(means(*parts), exactly=exactly) if means else None
        if term.op is Op.FUNCTION and term.data == "gamma" and variable in term.symbols:
            if exactly or tends_to(size := parts[0]) != math.inf:
                return None
            return _stirling(size)
        if term.op is Op.POWER:
            power = tends_to(parts[1])
            inner = of(parts[0], exactly=exactly or power is None or type(power) is float)
            return None if inner is None else times(parts[1], inner)
        if term.op in (Op.MULTIPLY, Op.DIVIDE):
            logs = [each for part in parts if (each := of(part, exactly=exactly)) is not None]
            if len(logs) < len(parts):
                return None
            return plus(*logs) if term.op is Op.MULTIPLY else minus(*logs)
        value = tends_to(term)
        return log(term) if value is not None and value > 0 else None

    return None if whole.shape else of(whole.args[0])
