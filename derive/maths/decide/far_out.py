"""Why an inequality that holds at every point drawn may still fail beyond them."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import MINUS_INFINITY
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.limits import limit
from derive.maths.decide.claim import COUNT, STANDARD_FUNCTIONS, Claim
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.rewording import ORDERS
from derive.maths.decide.hypotheses.theory import Theory

_BOUNDED = frozenset({Trait.NEGATIVE, Trait.PROBABILITY, Trait.BINARY})
_RANGED = Op.SUM, Op.PRODUCT


def beyond_the_points(theory: Theory, levelled: Collection[object], budget: Budget) -> Term | None:
    """A symbol for whose large values the points that were drawn do not speak.

    They do speak for the addresses in `levelled`, along which the gap was seen to level off.
    """
    if theory.goal.data not in ORDERS or len(theory.goal.args) != 2:
        return None
    goal = theory.written_out(theory.goal)
    sizes = {s for s in _sizes_that_may_break(goal) if (family(s), ()) not in levelled}
    for symbol in sorted(goal.symbols | sizes, key=repr):
        if not _is_unbounded(symbol, theory, budget):
            continue
        if symbol in sizes or (
            not _is_tied(symbol, theory)
            and _fails_in_the_end(goal, symbol, theory.assumptions, budget)
        ):
            return symbol
    return None


def is_wave(term: Term) -> bool:
    return term.op is Op.FUNCTION and term.data in ("sin", "cos") and bool(term.symbols)


def with_free_waves(claim: Claim, goal: Term) -> Claim:
    """The stronger claim in which each sine and cosine is any number from −1 to 1."""
    waves = (part for part in goal.walk() if is_wave(part) and part.symbols <= goal.symbols)
    free = {wave: build.symbol(f"#wave{at}") for at, wave in enumerate(dict.fromkeys(waves))}
    ranges = (build.relation("≤", build.number(-1), each, build.ONE) for each in free.values())
    return Claim(build.substitute(goal, free), (*claim.given, *ranges))


def _is_unbounded(symbol: Term, theory: Theory, budget: Budget) -> bool:
    name = family(symbol)
    if symbol.shape or name in theory.random or theory.definitions.get(name):
        return False
    is_capped = any(each.sign in "<≤" for each in theory.bounds.get(name, ())) or any(
        each.term.data in ORDERS and _fails_in_the_end(each.term, symbol, Assumptions(), budget)
        for each in theory.constraints
    )
    return not (is_capped or theory.traits_of(symbol) & _BOUNDED)


def _is_tied(symbol: Term, theory: Theory) -> bool:
    """An equation, or a relation with other letters, may keep it from growing."""
    terms = (each.term for each in theory.constraints)
    own = (term for term in terms if family(symbol) in theory.dependence.families(term))
    return any(each.data not in (*ORDERS, "≠") or each.symbols != {symbol} for each in own)


def _sizes_that_may_break(inequality: Term) -> frozenset[Term]:
    """A bound with a constant in it can hold for every length of sum or vector that is drawn."""
    if max(map(largest_constant, inequality.args)) <= 2:
        return frozenset()
    parts = list(inequality.walk())
    sizes = (size for part in parts for size in part.shape or ())
    ends = (part.args[3] for part in parts if part.op in _RANGED and len(part.args) == 4)
    counted = (part.args[0] for part in parts if part.data in ("factorial", "binomial"))
    bound = {part.args[1] for part in parts if part.op in _RANGED}
    sets = [part.args[2] for part in parts if part.op in _RANGED and len(part.args) == 3]
    sets += [part.args[1] for part in parts if part.op is Op.CALL and part.args[0] == COUNT]
    found = build.group(*sizes, *ends, *counted, *sets).symbols - STANDARD_FUNCTIONS
    return found - (bound - inequality.symbols)


def _fails_in_the_end(inequality: Term, variable: Term, known: Assumptions, budget: Budget) -> bool:
    """Whether the side that should be the smaller overtakes the other as the variable grows."""
    if inequality.symbols != {variable} or len(inequality.args) != 2:
        return False
    larger, smaller = inequality.args[:: 1 if inequality.data in ">≥" else -1]
    with suppress(Stuck, Undefined, build.ShapeError):
        gap = build.subtract(larger, smaller)
        end = limit(gap, variable, build.INFINITY, "", Context(known, budget))
        return end == MINUS_INFINITY or Normalizer(known, budget).sign(end) == -1
    return False


def largest_constant(term: Term) -> int:
    """Apart from those that are exponents or subscripts."""
    if term.op is Op.NUMBER:
        return int(max(abs(term.data.numerator), term.data.denominator))
    is_plain_power = term.op is Op.POWER and term.args[0].symbols
    parts = () if term.op is Op.SYMBOL else term.args[:1] if is_plain_power else term.args
    return max(map(largest_constant, parts), default=0)
