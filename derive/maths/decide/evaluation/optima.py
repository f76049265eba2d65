"""The largest and least values of a body, and where it takes a given value.

Finitely many values are compared, and a quadratic is solved. Any other function of one number is
scanned on a grid and refined by bisection, so its result is an estimate, as a quadrature's is.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from flint import arb, fmpq

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import BOUNDS, INTEGERS, MOD, index_letters
from derive.maths.decide.evaluation import calculus, taylor
from derive.maths.decide.evaluation.parameters import matched, narrowed, range_of
from derive.maths.decide.evaluation.quadrature import path
from derive.maths.decide.evaluation.relations import holds, order
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.rewording import FLIPPED, ORDERS, conjuncts
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.numeric import matrices
from derive.maths.numeric.values import Indeterminate, NotEvaluable, Undefined, Value, grid

HALVINGS = 64
MOST_PEAKS = 8
MOST_CANDIDATES = 2000
_NUDGES = fmpq(-1, 97), fmpq(1, 1009), fmpq(1, 89)
_JUMPS = frozenset({"floor", "ceiling", "sign"})
# A place and the value there, or None and a value that is only approached.
_Candidate = tuple[Value | None, Value]


def optimum(scope: Scope, term: Term) -> Value:
    """A body with one case has that case's condition for its domain."""
    body, variable, *limits = term.args
    if limits or body.shape:
        raise NotEvaluable("it has a maximum or minimum that is not of a number")
    domain: list[Term] = []
    if body.op is Op.CASES and len(body.args) == 2:
        body, domain = body.args[0], [*conjuncts(body.args[1])]
    sense = 1 if term.data.endswith(("max", "sup")) else -1
    candidates = _candidates(scope, body, variable, domain, sense)
    if not candidates:
        raise Undefined("it has a maximum or minimum of no values")
    value = candidates[0][1]
    for _, other in candidates[1:]:
        if order(other, value) == sense:
            value = other
    ties = [each for each in candidates if not order(each[1], value)]
    reached = [place for place, _ in ties if place is not None and type(value) is not float]
    point = scope.point
    if not term.data.startswith("arg"):
        if not reached and term.data not in BOUNDS:
            point.special = "its maximum or minimum is not reached; write sup or inf"
        return value
    if not reached:
        raise Undefined("an optimum is not reached")
    if reached[1:]:
        # Ties by chance, as among equal values, do not stop a claim from being confirmed.
        point.doubtful = "an optimum in it is reached at several places"
        point.special = point.special or point.doubtful * point.unknowns.style.is_generic
    return reached[0]


def _candidates(
    scope: Scope, body: Term, variable: Term, domain: Sequence[Term], sense: int
) -> list[_Candidate]:
    theory = scope.point.theory
    within = _range(scope, variable, domain)
    if theory.is_complex:
        raise NotEvaluable("it has a maximum or minimum among complex numbers")
    if not domain and _is_constrained(theory, variable):
        raise NotEvaluable("an equation may restrict the variable of a maximum or minimum")
    if within.choices or within.whole or variable in index_letters(body):
        places = _listed(scope, body, variable, within)
        scopes = [scope.bind(variable, place) for place in places]
        allowed = (each for each in scopes if all(holds(each, limit) for limit in domain))
        return [(each.value(variable), each.value(body)) for each in allowed]
    is_free = within.low is None and within.high is None and not domain
    is_free &= theory.traits_of(variable) <= {Trait.REAL}
    if is_free and theory.dependence.degree(body, family(variable)) == 2:
        return _vertex(scope, body, variable, sense)
    if variable.shape or not all(_bound_on(variable, limit) for limit in domain):
        raise NotEvaluable("it has a maximum or minimum over more than an interval")
    parts = theory.dependence.unfolded([body])
    if any(
        p.op is Op.CASES or p == MOD or (p.op is Op.FUNCTION and p.data in _JUMPS) for p in parts
    ):
        raise NotEvaluable("it has a maximum or minimum of a function that may jump")
    return _peaks(scope, body, variable, within, sense)


def _is_constrained(theory: Theory, variable: Term) -> bool:
    """Whether the letter is given as an optimum, and is also in an equation of its own."""
    stated = [g for g in theory.given if isinstance(g, Term) and g.data == "="]
    if not any(variable in each.args and each.has(Op.OPTIMUM) for each in stated):
        return False
    own = [each.term for each in theory.constraints if each.term.data == "="]
    own += [each for each in stated if each.args[0] == variable]
    return any(variable in each.symbols and not each.has(Op.OPTIMUM) for each in own)


def _bound_on(variable: Term, limit: Term) -> tuple[str, Term] | None:
    if limit.data not in (*ORDERS, "∈") or variable not in limit.args:
        return None
    at = limit.args.index(variable)
    other = limit.args[1 - at]
    return None if variable in other.symbols else (FLIPPED[limit.data] if at else limit.data, other)


def _range(scope: Scope, variable: Term, domain: Sequence[Term]) -> Range:
    """With no domain of its own, it has the range that the hypotheses give to its letter."""
    theory = scope.point.theory
    found = range_of(theory.traits_of(variable))
    bounds = [bound for limit in domain if (bound := _bound_on(variable, limit))]
    if domain:
        found = Range(whole=found.whole)
    else:
        bounds = [(each.sign, each.other) for each in theory.bounds.get(family(variable), ())]
    for sign, other in bounds:
        if other == INTEGERS:
            found = Range(found.low, found.high, found.has_low, found.has_high, whole=True)
            continue
        ends = [*map(scope.value, other.args if sign == "∈" else [other])]
        if any(type(end) is taylor.Series for end in ends):
            raise NotEvaluable("the range of a maximum or minimum moves in it")
        found = narrowed(scope, found, sign, other)
    return found


def _listed(scope: Scope, body: Term, variable: Term, within: Range) -> Sequence[Value]:
    if within.choices:
        return within.choices
    if within.low is None and within.high is None:
        return calculus.unlimited(scope, body, variable)
    if within.low is None or within.high is None or within.high - within.low > MOST_CANDIDATES:
        raise NotEvaluable("it has a maximum or minimum over endless integers")
    span = range(math.floor(float(within.low)), math.ceil(float(within.high)) + 1)
    return [each for each in map(fmpq, span) if within.admits(each)]


def _vertex(scope: Scope, body: Term, variable: Term, sense: int) -> list[_Candidate]:
    """Of a quadratic, whose gradient is linear."""
    rows, columns = scope.size(variable)
    count, slope = rows * columns, build.derivative(body, variable)

    def gradient(axis: int) -> Value:
        unit = taylor.collapsed(grid(rows, columns, [int(k == axis) for k in range(count)]))
        return taylor.assembled(count, 1, taylor.cells(scope.bind(variable, unit).value(slope)))

    start = gradient(-1)
    cells = [c for k in range(count) for c in taylor.cells(taylor.subtract(gradient(k), start))]
    bend = taylor.assembled(count, count, cells)
    if count == 1 and not order(bend, taylor.ZERO):
        if order(start, taylor.ZERO):
            return [(None, sense * math.inf)]
        return [(each, scope.bind(variable, each).value(body)) for each in map(fmpq, (1, -1))]
    square = matrices.as_matrix(taylor.centre(taylor.multiply(fmpq(-sense), bend)))
    for size in range(1, count + 1):
        minor = grid(size, size, [square[i, j] for i in range(size) for j in range(size)]).det()
        if not (side := order(minor, taylor.ZERO)):
            raise Indeterminate("an optimum is not reached at just one place")
        if side < 0:
            return [(None, sense * math.inf)]
    step = taylor.negative(taylor.multiply(taylor.inverse(bend), start))
    place = taylor.assembled(rows, columns, taylor.cells(step))
    return [(place, scope.bind(variable, place).value(body))]


def _landmarks(scope: Scope) -> list[Value]:
    """The numbers of the claim and of the point, since a narrow peak would lie near one."""
    unknowns = scope.point.unknowns
    own = [*unknowns.constants[:MOST_PEAKS], *list(unknowns.values.values())[:MOST_PEAKS]]
    return [sign * each for each in own for sign in (1, -1)]


def _scanned(
    scope: Scope, at: Callable[[Value], Value], within: Range
) -> list[tuple[arb, Value | None]]:
    """From low to high, with None where there is no value."""
    low, high = within.low, within.high
    spans = [(-math.inf if low is None else low, math.inf if high is None else high)]
    if low is None and high is None:
        spans = [(-math.inf, taylor.ZERO), (taylor.ZERO, math.inf)]
    fineness = 12 * (1 + 2 * scope.point.refinement)
    times = [k / fineness for k in range(-2 * fineness, 3 * fineness - fineness // 2)]
    places = (path(*span, taylor.ONE)(time)[0].mid() for span in spans for time in times)
    near = (arb(mark + step) for mark in _landmarks(scope) for step in _NUDGES)
    inside = (each.mid() for each in near if within.admits(each))
    found: list[tuple[arb, Value | None]] = []
    for _, place in sorted({float(each): each for each in (*places, *inside)}.items()):
        value = None
        with suppress(Undefined, Indeterminate):
            value = at(place)
        if value is not None and type(value) not in (arb, fmpq):
            raise NotEvaluable("it differentiates a maximum or minimum")
        found.append((place, value))
    scope.point.estimated = True
    return found


def _bisected(side: Callable[[arb], int], low: arb, high: arb) -> arb:
    """Where a sign that is positive at `low` turns negative."""
    for _ in range(HALVINGS):
        half = ((low + high) / 2).mid()
        if not (found := side(half)):
            return half + arb(0, abs(high - low) * 2.0**-HALVINGS)
        low, high = (half, high) if found > 0 else (low, half)
    return low.union(high)


def _peaks(scope: Scope, body: Term, variable: Term, within: Range, sense: int) -> list[_Candidate]:
    def at(place: Value) -> Value:
        return scope.bind(variable, place).value(body)

    def rise(place: arb) -> int:
        try:
            slope = calculus.derivative(scope.bind(variable, place), body, variable, 1)
        except Undefined:  # a kink
            return 0
        return sense * ((slope > 0) - (slope < 0))

    if within.low is not None and within.high is not None and not within.low < within.high:
        raise Undefined("it has a maximum or minimum over no interval")
    with suppress(Undefined, Indeterminate):
        at(taylor.ONE)  # draws the other letters, which are landmarks
    marks = _scanned(scope, at, within)
    known = [(place, sense * value) for place, value in marks if value is not None]
    tops = [
        (before[0], after[0])
        for before, here, after in zip(known, known[1:], known[2:], strict=False)
        if here[1] > before[1] and not here[1] < after[1]
    ]
    if len(tops) > MOST_PEAKS or len(known) < len(marks) // 4:
        raise Indeterminate("a maximum or minimum could not be found")
    places = [_bisected(rise, *span) for span in tops]
    found: list[_Candidate] = [(place, at(place)) for place in places]
    ends = (within.low, -1, marks[0], known[:2]), (within.high, 1, marks[-1], known[:-3:-1])
    for end, way, mark, (outer, inner) in ends:
        if outer[1] < inner[1]:
            continue
        if mark[1] is None and end is not None:
            raise Indeterminate("a maximum or minimum could not be found")
        is_closed = within.has_low if way < 0 else within.has_high
        is_level = all(value == outer[1] for _, value in known)
        place = end if is_closed else inner[0] if is_level else None
        edge = build.symbol("#edge")
        towards = build.bind(Op.LIMIT, body, variable, edge, data="+" if way < 0 else "-")
        if end is None:
            far = build.INFINITY if way > 0 else build.negate(build.INFINITY)
            towards = build.bind(Op.LIMIT, body, variable, far, data="")
        found.append((place, (scope if end is None else scope.bind(edge, end)).value(towards)))
    return found


def preimage(scope: Scope, body: Term, variable: Term, target: Term) -> Value:
    """The one number at which the body, a call of some function, has the target's value."""
    definitions = scope.point.theory.definitions.get(family(body), ())
    wanted = scope.value(target)
    level = taylor.centre(wanted)
    if type(level) not in (arb, fmpq) or body.shape:
        raise NotEvaluable("it inverts a function that is not one of real numbers")

    def at(place: Value) -> Value:
        if definitions and not any(matched(scope, each, [place]) for each in definitions):
            raise Undefined("a function is used where it is not defined")
        return scope.bind(variable, place).value(body)

    def side(way: int, place: arb) -> int:
        value = at(place)
        return way * (int(value > level) - int(value < level))

    signs = [
        (place, int(value > level) - int(value < level))
        for place, value in _scanned(scope, at, Range())
        if value is not None and (value > level or value < level)
    ]
    crossings = [(one, other) for one, other in pairwise(signs) if one[1] != other[1]]
    places = []
    for (low, first), (high, _) in crossings[:MOST_PEAKS]:
        with suppress(Undefined, Indeterminate):  # at a pole
            place = _bisected(partial(side, first), low, high)
            places += [] if order(at(place), level) else [place]
    if places[1:]:
        scope.point.special = "a function in it takes some value twice, so it has no inverse"
    if len(places) != 1:
        raise Indeterminate(scope.point.special or "a function was not seen to take a value")
    (place,) = places
    if type(wanted) is not taylor.Series:
        return place
    slope = calculus.derivative(scope.bind(variable, place), body, variable, 1)
    for _ in range(taylor.depth(wanted) - 1):  # each round gives one more order
        place = taylor.add(place, taylor.divide(taylor.subtract(wanted, at(place)), slope))
    return place
