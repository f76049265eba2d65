"""Whether the hypotheses allow what a proof has had to assume."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.limits import limit, trend
from derive.maths.calculus.resolve import close
from derive.maths.kernel.conditions import divisors
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue

POINTS = 3
SIMPLE_POINTS = 12
_OPPOSITE = {">": "≤", "≥": "<", "<": "≥", "≤": ">", "≠": "="}
_STOOD_IN = (Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.DERIVATIVE, Op.EXPECTATION, Op.COVARIANCE)


def nonzero(term: Term) -> Term:
    """Of a matrix, that it is invertible."""
    return build.relation("≠", build.determinant(term) if term.shape else term, build.ZERO)


def to_be_defined(terms: Sequence[Term]) -> list[Term]:
    """What must hold of the free symbols for the terms to have values."""
    whole = build.group(*terms)
    if whole.has(Op.CASES):
        return []
    logs = (part.args[0] for part in whole.walk() if part.op is Op.FUNCTION and part.data == "log")
    needs = [*map(nonzero, divisors(whole)), *(build.relation(">", a, build.ZERO) for a in logs)]
    return [need for need in needs if need.symbols and need.symbols <= whole.symbols]


def of_odd_roots(terms: Sequence[Term]) -> list[Term]:
    """A negative number has a real cube root, but our rules are for positive ones."""
    whole = build.group(*terms)
    return [
        build.relation("≥", part.args[0], build.ZERO)
        for part in whole.walk()
        if part.op is Op.POWER and not part.shape and _is_odd_fraction(part.args[1])
        if part.symbols and part.symbols <= whole.symbols
    ]


def _is_odd_fraction(exponent: Term) -> bool:
    with suppress(Undefined):
        if not exponent.symbols and (value := Normalizer(Assumptions()).simplify(exponent).number):
            return value.denominator > 1 and value.denominator % 2 == 1
    return False


def to_converge(terms: Sequence[Term], known: Assumptions, budget: Budget) -> tuple[Term, ...]:
    """What the closed forms of their series, integrals and limits rest on."""
    whole, normalizer = build.group(*terms), Normalizer(known, budget)
    with suppress(Undefined, build.ShapeError):
        close(whole, normalizer)
    return tuple(normalizer.assumed)


def divergent_part(terms: Sequence[Term], known: Assumptions, budget: Budget) -> Term | None:
    """A limit, series or integral that is computed with, though it has no finite value."""
    whole = build.group(*terms)
    for part in whole.walk() if whole.has(Op.LIMIT, Op.SUM, Op.INTEGRAL) else ():
        if part.op in (Op.LIMIT, Op.SUM, Op.INTEGRAL) and not part.symbols and not part.shape:
            is_a_term = any(side.op is Op.ADD and part in side.walk() for side in terms)
            if is_a_term and _diverges(part, Context(known, budget)):
                return part
    return None


def _diverges(term: Term, context: Context) -> bool:
    """By comparison with 1/x. A body that has a leading term keeps its sign in the end."""
    body, variable, *ends = term.args
    with suppress(Stuck, Undefined):
        if term.op is Op.LIMIT:
            return is_infinite(limit(body, variable, ends[0], term.data, context))
        if ends[1:] == [build.INFINITY]:
            return trend(build.multiply(variable, body), variable, ends[1], context) >= 0
    return False


def is_denied(need: Term, known: Assumptions, budget: Budget) -> bool:
    """Whether the hypotheses can hold, but not together with the need."""
    if need.has(*_STOOD_IN, Op.CALL, Op.PROBABILITY):
        return False
    with suppress(NoValue):
        answers = {point.holds(need) for point in points(need.args, known, budget, POINTS)}
        return answers == {False} and not any(_witnesses(need, (), known, budget))
    return False


def narrows(need: Term, terms: Sequence[Term], known: Assumptions, budget: Budget) -> bool:
    """Whether it fails somewhere that the hypotheses hold and the terms have values."""
    if need.has(*_STOOD_IN):
        return False
    opposite = build.relation(_OPPOSITE[need.data], *need.args)
    with suppress(NoValue):
        return any(_witnesses(opposite, terms, known.with_ends(need), budget))
    return False


def _witnesses(
    relation: Term, terms: Sequence[Term], known: Assumptions, budget: Budget
) -> Iterator[bool]:
    """Simple points are the ones that fall on the edge of a range."""
    known = replace(known, inequalities=(*known.inequalities, relation))
    for style, count in ((DrawStyle.VARIED, POINTS), (DrawStyle.SIMPLE, SIMPLE_POINTS)):
        for point in points((*relation.args, *terms), known, budget, count, style):
            yield bool(point.holds(relation))
