"""The forms that a hypothesis can take, and how each is recognised."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ONE, ZERO
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import (
    Given,
    Property,
)
from derive.maths.decide.hypotheses.dependence import (
    Dependence,
    family,
)
from derive.maths.decide.hypotheses.rewording import FLIPPED

Traits = frozenset[Trait | Property]


@dataclass(frozen=True)
class Pattern:
    """`head sign other`, for the values of the variables that meet `where`."""

    head: Term
    sign: str
    other: Term
    variables: tuple[Term, ...] = ()
    where: tuple[Term, ...] = ()

    @property
    def places(self) -> tuple[Term, ...]:
        return places_of(self.head)


@dataclass(frozen=True)
class Flow:
    """The derivative of this order of the function is `slope`, a term in `state(function, k)`."""

    function: Term
    order: int
    variable: Term
    slope: Term
    where: tuple[Term, ...]


@dataclass(frozen=True)
class Constraint:
    """A relation, or a term that must have the `trait`. A term with neither must have a value.

    One that is `local` ties unknown functions at one point, where its derivatives must hold too.
    """

    source: Given
    term: Term
    variables: tuple[Term, ...] = ()
    where: tuple[Term, ...] = ()
    trait: Trait | Property | None = None
    local: bool = False


def places_of(head: Term) -> tuple[Term, ...]:
    """The indices and arguments that pick one value of a family or a function."""
    return head.args if head.op is Op.SYMBOL else (*head.args[0].args, *head.args[1:])


def state(function: Term, order: int) -> Term:
    return build.symbol(f"#{function!r}'{order}", shape=function.shape)


def can_match(head: Term, variables: Sequence[Term]) -> bool:
    """Whether the variables can be read off the indices and arguments of one use of it."""
    named = head.op in (Op.CALL, Op.ENTRY) and head.args[0].op is Op.SYMBOL
    if not (named or head.op is Op.SYMBOL) or head in variables:
        return False
    found: set[Term] = set()
    for place in places_of(head):
        own = place.symbols & {*variables}
        if len(own) > 1 or any(Dependence({}).degree(place, family(v)) != 1 for v in own):
            return False
        found |= own
    return found == {*variables}


def are_apart(use: Term, head: Term) -> bool:
    pairs = zip(places_of(use), places_of(head), strict=False)
    return any(a.op is b.op is Op.NUMBER and a != b for a, b in pairs)


def comes_earlier(definition: Pattern, use: Term | None) -> bool:
    """Whether a recurrence that makes this use of its own family can come to an end."""
    if not definition.variables:
        return False
    counted = definition.head.op is Op.SYMBOL or bool(definition.where)
    if use is None or not counted or use.op is not definition.head.op:
        return counted and use is None
    far = dict.fromkeys(definition.variables, build.number(1000))
    pairs = zip(places_of(use), definition.places, strict=False)
    gaps = [_figure(build.substitute(build.subtract(a, b), far)) for a, b in pairs]
    return all(gap is None or gap <= 0 for gap in gaps) and any(gap != 0 for gap in gaps)


def _figure(term: Term) -> float | None:
    if term.op is Op.NUMBER:
        return float(term.data)
    parts = [figure for part in term.args if (figure := _figure(part)) is not None]
    if len(parts) < len(term.args) or term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
        return None
    if term.op is Op.DIVIDE:
        return parts[0] / parts[1] if parts[1] else None
    result = float(term.op is Op.MULTIPLY)
    for part in parts:
        result = result + part if term.op is Op.ADD else result * part
    return result


def order_in(term: Term, variable: Term) -> tuple[int, Term]:
    order = 0
    while term.op is Op.DERIVATIVE and term.args[1] == variable:
        order, term = order + 1, term.args[0]
    return order, term


def solved_for(part: Term, left: Term, right: Term) -> Term | None:
    for one, other in ((left, right), (right, left)):
        if one == part and part not in other.walk():
            return other
    mark = build.symbol("#highest")
    if part.shape:
        return None
    gap = build.substitute(build.subtract(left, right), {part: mark})
    if gap.shape or Dependence({}).degree(gap, family(mark)) != 1:
        return None
    rest, whole = (build.substitute(gap, {mark: value}) for value in (ZERO, ONE))
    return build.divide(rest, build.subtract(rest, whole))


def isolated(side: Term, sign: str, other: Term) -> Iterator[tuple[Term, str, Term]]:
    """`|x − a| < b` bounds x on both sides."""
    if side.op is Op.FUNCTION and side.data == "abs":
        if sign in "<≤":
            yield from isolated(side.args[0], sign, other)
            yield from isolated(side.args[0], FLIPPED[sign], build.negate(other))
    elif side.op is Op.ADD and side.args[0].op is Op.SYMBOL and not side.shape:
        yield side.args[0], sign, build.subtract(other, build.add(*side.args[1:]))
    elif side.op in (Op.SYMBOL, Op.CALL):
        yield side, sign, other
