"""Points at which given terms are defined and the page's inequalities hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from flint import fmpq

from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.numeric import arithmetic
from derive.maths.numeric.binders import BOUND
from derive.maths.numeric.draws import SIZES, Draws, DrawStyle, permits
from derive.maths.numeric.environment import Environment
from derive.maths.numeric.functions import apply
from derive.maths.numeric.needs import Survey, kind
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import Indeterminate, Undefined, is_complex, precise

__all__ = ["DrawStyle", "points"]

TRIES_PER_POINT = 24
MENDS_PER_TRY = 12
FAILURES_IN_A_ROW = 3
MOST_SHARED = 200


def points(
    terms: Iterable[Term],
    assumptions: Assumptions,
    budget: Budget,
    count: int,
    style: DrawStyle = DrawStyle.VARIED,
) -> Iterator[Point]:
    """Up to `count` points, the same on every run. Raises `NotEvaluable` and `OverBudget`."""
    survey = Survey(terms, assumptions)
    seen: set[str] = set()
    failures = 0
    for number in range(count):
        point = _search(survey, budget, style, number)
        failures = failures + 1 if point is None else 0
        if failures == FAILURES_IN_A_ROW:
            return
        if point is None:
            continue
        if style is DrawStyle.SIMPLE:
            values = [str(point.scope.memo[key]) for key in sorted(point.scope.memo)]
            if repr(values) in seen:
                continue
            seen.add(repr(values))
        yield point


@precise
def _search(survey: Survey, budget: Budget, style: DrawStyle, number: int) -> Point | None:
    """Redraw only the symbols of the part that fails, so that the others keep their range."""
    retries: Counter[str] = Counter()
    for attempt in range(TRIES_PER_POINT):
        try:
            point, culprit = _within_bounds(Draws(survey, style, number, dict(retries)), budget)
            if culprit is None:
                for term in survey.terms:
                    _evaluate(point.scope, term)
                return point
        except (Undefined, Indeterminate) as problem:
            culprit = problem.term
        names = _names_to_redraw(survey, culprit)
        if not names:
            return None
        # Values are at fault more often than sizes, which should stay small.
        retries.update(names if attempt >= 2 else names - {SIZES})
    return None


def _within_bounds(draws: Draws, budget: Budget) -> tuple[Point, Term | None]:
    """The variants of a row share their points, and so the values of the parts that they share."""
    survey, is_first = draws.survey, draws.style is DrawStyle.VARIED and not draws.number
    scale = 0 if is_first and not draws.retries else survey.largest_constant
    key = survey.key(), scale, draws.style, draws.number, frozenset(draws.retries.items())
    found = budget.paid_for.get(key)
    # A survey grows when its point is asked about new symbols.
    if found is None or found[0].scope.draws.survey.key() != key[0]:
        if len(budget.paid_for) >= MOST_SHARED:
            budget.paid_for.clear()
        found = budget.paid_for[key] = _mended(Point(draws, budget))
    return found


def _evaluate(scope: Environment, term: Term) -> None:
    if term.op in (Op.RELATION, Op.TUPLE):
        for part in term.args:
            _evaluate(scope, part)
    else:
        scope.extended(term)


def _names_to_redraw(survey: Survey, culprit: Term | None) -> set[str]:
    parts = survey.terms if culprit is None else (culprit,)
    names: set[str] = set().union(*map(survey.names, parts))
    if any(name in names for name, _ in survey.roles):
        names.add(SIZES)
    for whole in survey.terms:
        for term in whole.walk() if whole.has(*BINDERS, Op.PROBABILITY) else ():
            if term.op is Op.PROBABILITY and any(part.has(Op.PROBABILITY) for part in parts):
                names.add(f"#{term.data.lower()}")
            elif term.op in BINDERS and term.args[1].data in names:
                names = names.union({BOUND, SIZES}, *map(survey.names, term.args[2:]))
    for law in survey.assumptions.laws:
        if law.data in names:
            names |= survey.names(survey.assumptions.laws[law])
    return names


def _mended(point: Point) -> tuple[Point, Term | None]:
    """Move symbols across the bounds that they break. Also gives an inequality still broken."""
    for attempt in range(MENDS_PER_TRY):
        broken = point.violation()
        if broken is None:
            return point, None
        scope, inequality = broken
        moves = list(_moves(scope, inequality))
        if not moves:
            break
        # A member of a family is moved in preference to the bound that the family shares.
        moves = [move for move in moves if move[0][1]] or moves
        address, value = scope.draws.pick(moves, "#move", attempt)
        point = Point(scope.draws, scope.budget, given={**point.scope.given, address: value})
    return point, inequality


def _moves(scope: Environment, inequality: Term) -> Iterator[tuple[tuple[object, ...], object]]:
    if inequality.data == "and":
        for part in inequality.args:
            yield from _moves(scope, part)
    if inequality.data not in ("<", "≤", ">", "≥", "="):
        return
    for pair in pairwise(inequality.args):
        if any(side.shape for side in pair):
            continue
        if arithmetic.holds(scope, Term(Op.RELATION, pair, inequality.data)):
            continue
        low, high = pair[::-1] if inequality.data in ">≥" else pair
        for symbol, bound, direction in ((low, high, -1), (high, low, 1)):
            if symbol.op is Op.SYMBOL and symbol not in bound.symbols:
                value = _beyond(scope, symbol, bound, 0 if inequality.data == "=" else direction)
                if value is not None:
                    yield scope.address(symbol), value


def _beyond(scope: Environment, symbol: Term, bound: Term, direction: int) -> object | None:
    """A value on one side of the bound that the symbol's traits and other bounds allow."""
    draws, survey = scope.draws, scope.draws.survey
    edge = scope.extended(bound)
    if type(edge) is float or is_complex(edge):
        return None
    traits = survey.traits(symbol)
    if kind(symbol) in survey.roles:
        traits |= {Trait.INTEGER, Trait.POSITIVE}
    elif draws.style is DrawStyle.POSITIVE and Trait.NEGATIVE not in traits and edge > 0:
        traits |= {Trait.POSITIVE}
    if direction == 0:
        options = [edge]
    elif Trait.INTEGER in traits:
        start = apply("floor" if direction > 0 else "ceiling", [edge])
        options = [start + direction * step for step in (1 + draws.number % 3, 1, 0)]
    else:
        gap = draws.scalar(symbol.data, ("gap", scope.address(symbol)), frozenset({Trait.POSITIVE}))
        options = [edge + direction * gap * fmpq(1, part) for part in (1, 2, 4, 10, 100, 10_000)]
    options = [value for value in options if permits(traits, value)]
    related = [other for other in survey.inequalities if symbol in other.symbols]
    for value in options:
        trial = scope.bind(symbol, value)
        if all(arithmetic.holds(trial, other) for other in related):
            return value
    return options[0] if options else None
