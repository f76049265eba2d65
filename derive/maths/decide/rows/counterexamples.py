"""Certified counterexamples, as small as can be found."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import Refuted
from derive.maths.kernel.conditions import divisors
from derive.maths.kernel.residuals import Equation, branches, residual
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.needs import conditions_of
from derive.maths.numeric.point import Point
from derive.maths.numeric.roots import solutions
from derive.maths.numeric.sampling import DrawStyle, points
from derive.maths.numeric.values import NoValue, show

SIMPLE_POINTS = 16
WIDE_POINTS = 24
ROOTS_PER_POINT = 4
WORK_PER_SEARCH = 5_000
SEARCHES_FOR_A_SMALL_ROOT = 12
OPAQUE = (
    *(Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE),
    *(Op.DERIVATIVE, Op.DENSITY, Op.OPTIMUM, Op.AT),
)


@dataclass(frozen=True)
class Counterexample:
    values: dict[str, str]
    summary: str


def agreement(point: Point, left: Term, right: Term) -> Agreement:
    try:
        return compare(point.value(left), point.value(right))
    except NoValue:
        return Agreement.UNKNOWN


def order(point: Point, pair: Equation) -> int | None:
    """The sign of the first minus the second."""
    if agreement(point, *pair) is Agreement.EQUAL:
        return 0
    try:
        return {True: 1, False: -1, None: None}[point.holds(build.relation(">", *pair))]
    except NoValue:
        return None


def satisfies(point: Point, equation: Equation) -> Agreement:
    """With ±, either sign will do."""
    sides = [branches(side) for side in equation]
    found = {agreement(point, left, right) for left in sides[0] for right in sides[1]}
    if Agreement.EQUAL in found:
        return Agreement.EQUAL
    return Agreement.DIFFERENT if found == {Agreement.DIFFERENT} else Agreement.UNKNOWN


def values_at(point: Point, terms: Sequence[Term]) -> dict[str, str]:
    """Without our own symbols, or the letters that only tell classes apart."""
    described = point.describe(terms)
    labels = {index for atom in described if atom.op is Op.SYMBOL for index in atom.args}
    operands = {
        arg for part in build.group(*terms).walk() if part.op is not Op.SYMBOL for arg in part.args
    }
    shown = [
        atom for atom in described if "#" not in str(atom.data) and atom not in labels - operands
    ]
    named = {plain(atom): described[atom] for atom in shown}
    return dict(sorted(named.items()))


def sides_at(point: Point, equation: Equation) -> str:
    left, right = (
        " or ".join(show(point.exact_value(each)) for each in branches(side)) for side in equation
    )
    return f"the left side is {left} and the right side is {right}"


def counterexample_in(refuted: Refuted) -> Counterexample | None:
    if refuted.point:
        sides = refuted.goal.args[0], refuted.goal.args[1]
        return Counterexample(values_at(refuted.point, sides), sides_at(refuted.point, sides))
    if len(refuted.sides) != 2:
        return None
    values = {plain(term): text for term, text in refuted.values.items()}
    shown = {name: text for name, text in sorted(values.items()) if "#" not in name}
    summary = "the left side is {} and the right side is {}".format(*refuted.sides)
    return Counterexample(shown, summary)


def sample(
    terms: Sequence[Term],
    known: Assumptions,
    budget: Budget,
    count: int,
    style: DrawStyle = DrawStyle.VARIED,
) -> Iterator[Point]:
    """None, or no more, where the terms cannot be evaluated."""
    with suppress(NoValue):
        yield from points(terms, known, budget, count, style)


def candidates(terms: Sequence[Term], assumptions: Assumptions, budget: Budget) -> Iterator[Point]:
    """Points that can be checked by hand, then others."""
    yield from points(terms, assumptions, budget, SIMPLE_POINTS, DrawStyle.SIMPLE)
    yield from points(terms, assumptions, budget, WIDE_POINTS)


def _has_true_values(*terms: Term) -> bool:
    """Integrals, limits and series are only given stand-in values."""
    whole = build.group(*terms)
    return not whole.has(Op.INTEGRAL, Op.LIMIT) and not any(
        part.op is Op.SUM and build.INFINITY in part.args for part in whole.walk()
    )


def stand_ins_suffice(terms: Sequence[Term], assumptions: Assumptions) -> bool:
    """A few nodes stand in for an integral or series. They can miss a kink, and cannot tell whether
    two infinite operations may change places. No samples tell a limit.

    Samples also never meet a condition such as yᵢ = 1 on real numbers, may all fall on one
    branch of a complex root, and never show how a condition can tie independent variables together.
    """
    whole = build.group(*terms)
    if whole.has(Op.LIMIT) or any(_is_never_sampled(part, assumptions) for part in whole.walk()):
        return False
    for part in whole.walk() if whole.has(Op.INTEGRAL) else ():
        inside = part.args[0].walk() if part.op is Op.INTEGRAL else ()
        if any(each.op is Op.FUNCTION and each.data in ("min", "max") for each in inside):
            return False
    return len({frozenset(_nestings(term)) for term in terms} - {frozenset()}) < 2


def _nestings(term: Term) -> Iterator[tuple[Term, Term]]:
    """The variables of a series or integral and of one inside it, where their order may matter."""
    unending = [
        part
        for part in term.walk()
        if part.op is Op.INTEGRAL or (part.op is Op.SUM and build.INFINITY in part.args)
    ]
    for outer, inner in product(unending, unending):
        both = {outer.args[1], inner.args[1]}
        has_pole = any(
            both <= divisor.symbols and not divisor.has(Op.CALL, Op.PROBABILITY)
            for divisor in divisors(inner)
        )
        if (has_pole or Op.SUM in (outer.op, inner.op)) and inner in outer.args[0].walk():
            yield outer.args[1], inner.args[1]


def _is_never_sampled(part: Term, assumptions: Assumptions) -> bool:
    if part.op in (Op.EXPECTATION, Op.COVARIANCE):
        return bool(conditions_of(part) and assumptions.independent)
    is_cut = part.data == "log" or (part.op is Op.POWER and not _is_whole(part.args[1]))
    if is_cut and part.symbols and assumptions.may_be_complex(part.args[0]):
        return not part.args[0].has(Op.NORM) and all(p.data != "abs" for p in part.walk())
    if part.op is not Op.RELATION or part.data not in ("=", "≠"):
        return False
    chosen = {known.args[0] for known in assumptions.inequalities if known.data == "∈"}
    return any(
        side.op is Op.SYMBOL and side.args and not assumptions.holds(side, Trait.BINARY)
        for side in part.args
        if side not in chosen
    )


def _is_whole(exponent: Term) -> bool:
    return not exponent.has(Op.DIVIDE) and all((p.number or 0) % 1 == 0 for p in exponent.walk())


def is_certifiable(*terms: Term) -> bool:
    """Whether a difference in the computed values shows a difference in the terms."""
    return _has_true_values(*terms) and not build.group(*terms).has(Op.OPTIMUM)


def movable(equation: Equation, unknown: Term | None) -> list[Term]:
    """What to solve the equation for: the unknown first, then whatever occurs least often."""
    whole = build.group(*equation)
    indices = {index for symbol in whole.symbols for index in symbol.args}
    heads = {part.args[0] for part in whole.walk() if part.op is Op.CALL}
    atoms = [part for part in whole.walk() if part.op in (Op.PROBABILITY, Op.CALL)]
    inside = build.group(*(atom for atom in atoms if atom.op is Op.PROBABILITY)).symbols
    atoms += sorted(whole.symbols - indices - heads - inside, key=repr)
    free = [atom for atom in atoms if atom.symbols <= whole.symbols and "#" not in repr(atom)]
    text = repr(whole)
    return sorted(free, key=lambda atom: (atom != unknown, text.count(repr(atom))))


def solutions_of(
    equation: Equation, variable: Term, point: Point, budget: Budget
) -> Iterator[Point]:
    return islice(solutions(residual(equation), variable, point, budget), ROOTS_PER_POINT)


def solution_that_fails(
    true: Equation,
    false: Equation,
    assumptions: Assumptions,
    unknown: Term | None,
    budget: Budget,
    source: str | None,
) -> Counterexample | None:
    """`source` names the row that holds, or is None if that is the row being checked."""
    terms = (*true, *false)

    def examples() -> Iterator[Counterexample | None]:
        """None after each search, so that the caller can stop between them."""
        for point in candidates(terms, assumptions, budget) if is_certifiable(*terms) else ():
            for variable in movable(true, unknown)[:3]:
                for root in budget.within(
                    WORK_PER_SEARCH, solutions_of(true, variable, point, budget)
                ):
                    if satisfies(root, false) is Agreement.DIFFERENT:
                        lead = (
                            f"{source} holds, but here"
                            if source
                            else "this row holds, but before it"
                        )
                        yield Counterexample(
                            values_at(root, terms), f"{lead} {sides_at(root, false)}"
                        )
                yield None

    best, searches = None, 0
    with suppress(NoValue, OverBudget):
        for example in examples():
            searches += example is None
            best = min(filter(None, (best, example)), key=_effort, default=None)
            if best and (
                searches >= SEARCHES_FOR_A_SMALL_ROOT or _effort(best) <= 2 * len(best.values)
            ):
                break
    return best


def _effort(example: Counterexample) -> int:
    return sum(map(len, example.values.values()))
