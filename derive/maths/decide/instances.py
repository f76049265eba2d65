"""The constraints of a theory, one for each value of their variables that matters at a point."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from flint import arb, fmpq

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import Property
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.chance import at_every_outcome
from derive.maths.decide.evaluation.parameters import narrowed
from derive.maths.decide.evaluation.relations import holds, order
from derive.maths.decide.evaluation.scope import Point, Scope
from derive.maths.decide.evaluation.taylor import Series
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.decide.hypotheses.dependence import family
from derive.maths.decide.hypotheses.patterns import Constraint, places_of
from derive.maths.decide.hypotheses.rewording import FLIPPED, ORDERS
from derive.maths.numeric import matrices
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    Scalar,
    Value,
    complex_ball,
    entries,
    grid,
    integer,
    real_parts,
)

SAMPLES = 9
MOST_INSTANCES = 400
WIDEST_WINDOW = 60


@dataclass(frozen=True)
class Instance:
    """With a `margin`, an inequality is treated as the equation left − right = margin."""

    constraint: Constraint
    values: tuple[Value, ...] = field(default=(), compare=False)
    label: str = ""
    margin: Scalar | None = field(default=None, compare=False)

    @property
    def is_equation(self) -> bool:
        return self.constraint.trait is None and self.constraint.term.data == "="

    @property
    def is_inequality(self) -> bool:
        return self.constraint.trait is None and self.constraint.term.data in ORDERS

    def _scopes(self, point: Point) -> list[Scope]:
        """One for each outcome of chance, since a hypothesis holds whatever happens."""
        each, theory = self.constraint, point.theory
        scope = point.scope.bind_all(zip(each.variables, self.values, strict=True))
        if each.term.op is Op.TUPLE or theory.dependence.families(each.term).isdisjoint(
            theory.random
        ):
            return [scope]
        found: list[Scope] = []

        def visit(inner: Scope) -> None:
            for side in (each.term,) if each.trait else each.term.args:
                if side.op is not Op.TUPLE:
                    inner.value(side)
            found.append(inner)

        at_every_outcome(scope, each.term, visit)
        return found

    def holds(self, point: Point) -> bool:
        each = self.constraint
        if each.local:
            return all(map(taylor.is_nil, self.residuals(point)))
        return all(self._holds_in(scope) for scope in self._scopes(point))

    def _holds_in(self, scope: Scope) -> bool:
        each = self.constraint
        if each.term.op is Op.TUPLE:
            value = scope.value(each.term.args[0])
            return type(value) is not float
        if each.trait:
            return _has(scope.value(each.term), each.trait)
        return holds(scope, each.term)

    def residuals(self, point: Point) -> list[Scalar]:
        left, right = self.constraint.term.args
        if self.constraint.local:
            return self._derivatives(point)
        found = []
        for scope in self._scopes(point):
            gap = taylor.subtract(scope.value(left), scope.value(right))
            if type(gap) is float:
                raise Indeterminate("a hypothesis has an infinite side")
            if self.margin is not None:
                found.append(gap - self.margin)
            else:
                found += real_parts(complex_ball(gap) if point.theory.is_complex else gap)
        return found

    def _derivatives(self, point: Point) -> list[Scalar]:
        """Of the gap between the sides, as far as the goal can see."""
        each, theory = self.constraint, point.theory
        highest = theory.highest_derivative - theory.dependence.order(each.term)
        steps = [taylor.epsilon(highest) for _ in each.variables]
        values = [*map(taylor.add, map(point.scope.value, each.variables), steps)]
        scope = point.scope.bind_all(zip(each.variables, values, strict=True))
        gap = taylor.subtract(*map(scope.value, each.term.args))
        return list(_coefficients(gap, steps, highest))


def _coefficients(value: Value, steps: Sequence[Series], highest: int) -> Iterator[Scalar]:
    if not steps:
        yield from taylor.numbers(value)
    for power in range(highest + 1) if steps else ():
        inner = taylor.coefficient(value, steps[-1], power)
        yield from _coefficients(inner, steps[:-1], highest - power)


def _has(value: Value, trait: Trait | Property) -> bool:
    matrix = matrices.as_matrix(value)
    rows, columns = taylor.size_of(matrix)
    if trait is Trait.INVERTIBLE:
        return order(matrix.det(), taylor.ZERO) != 0
    if trait in (Trait.POSITIVE_DEFINITE, Property.SEMIDEFINITE):
        least = int(trait is Trait.POSITIVE_DEFINITE)
        subsets = ([k for k in range(rows) if mask >> k & 1] for mask in range(1, 2**rows))
        chosen = [list(range(k + 1)) for k in range(rows)] if least else islice(subsets, 1000)
        minors = (grid(len(c), len(c), [matrix[i, j] for i in c for j in c]).det() for c in chosen)
        return all(order(minor, taylor.ZERO) >= least for minor in minors)
    if trait in (Trait.SYMMETRIC, Trait.REAL):
        return trait is Trait.SYMMETRIC or len(real_parts(matrix)) == rows * columns
    if trait is Trait.ORTHONORMAL:
        product_of = matrices.multiply(matrix.transpose(), matrix)
        return order(product_of, matrices.identity(columns)) == 0
    if trait is Trait.IDEMPOTENT:
        return order(matrices.multiply(matrix, matrix), matrix) == 0
    if trait is Trait.DIAGONAL:
        return order(matrix, matrices.diagonal_matrix(matrices.diagonal_of(matrix))) == 0
    if trait is Property.PRIME:
        return Range(whole=True, prime=True).admits(value)
    if trait in (Trait.POSITIVE, Trait.NONNEGATIVE):
        return all(order(c, taylor.ZERO) >= (trait is Trait.POSITIVE) for c in entries(matrix))
    raise NotEvaluable(f"that a formula is {trait} cannot be checked")


def instances(point: Point, constraint: Constraint) -> list[Instance]:
    """Those that touch a member which the point has used so far."""
    if not constraint.variables or constraint.local:
        values = tuple(map(point.scope.value, constraint.variables))
        applies = all(holds(point.scope, limit) for limit in constraint.where)
        return [Instance(constraint, values)] * applies
    real = [
        v
        for v in point.theory.real_variables(constraint)
        if family(v) not in point.theory.chance.labels
    ]
    if real and (constraint.term.data != "=" or point.theory.unknown_functions(constraint.term)):
        if constraint.term.data == "=":
            point.special = "only very simple functions were found that meet its hypotheses"
        else:
            point.doubtful = "a hypothesis for all real numbers could only be sampled"
    counted = [variable for variable in constraint.variables if variable not in real]
    choices = [_indices(point, constraint, variable) for variable in counted]
    found = []
    for indices in islice(product(*choices), MOST_INSTANCES + 1):
        fixed = dict(zip(counted, map(fmpq, indices), strict=True))
        for sample in _samples(point, constraint, real, fixed):
            values = tuple({**fixed, **sample}[variable] for variable in constraint.variables)
            scope = point.scope.bind_all(zip(constraint.variables, values, strict=True))
            if all(holds(scope, limit) for limit in constraint.where):
                found.append(Instance(constraint, values, repr(values)))
    if len(found) > MOST_INSTANCES:
        raise Indeterminate("a hypothesis has too many instances")
    return found


def _uses(constraint: Constraint, variable: Term) -> Iterator[tuple[Term, int, Term]]:
    """Each symbol, call or entry that has the variable in a place, with that place."""
    for part in constraint.term.walk():
        if part.op in (Op.SYMBOL, Op.CALL, Op.ENTRY):
            places = part.args[1:] if part.op is Op.ENTRY else places_of(part)
            yield from ((part, at, p) for at, p in enumerate(places) if variable in p.symbols)


def _indices(point: Point, constraint: Constraint, variable: Term) -> Sequence[int | fmpq]:
    """All in a stated range. Otherwise those that tie together members which are in use."""
    if family(variable) in point.theory.chance.labels:
        return point.theory.chance.label_values(family(variable))
    stated = _range(point.scope, constraint, variable)
    if (
        stated.low is not None
        and stated.high is not None
        and stated.high - stated.low < WIDEST_WINDOW
    ):
        return range(int(arb(stated.low).floor().mid().fmpq()), int(float(arb(stated.high))) + 1)
    windows: dict[object, list[tuple[int, int]]] = {}
    for part, at, place in _uses(constraint, variable):
        if part.op is Op.ENTRY:
            sizes = [size for size in build.dimensions(part.args[0]) if size != build.ONE]
            used = [1, point.scope.whole(sizes[at])]
        else:
            members = point.members.get(family(part), {}).values()
            used = [n for each in members if each[at:] and (n := _whole(each[at])) is not None]
        others = place.symbols & {*constraint.variables} - {variable}
        if used and place.symbols - others == {variable}:
            base = point.scope.bind_all((other, fmpq(0)) for other in others)
            start, then = (base.bind(variable, fmpq(k)).value(place) for k in (0, 1))
            if type(start) is type(then) is fmpq and start != then:
                low, high = sorted((end - start) / (then - start) for end in (min(used), max(used)))
                windows.setdefault((family(part), at), []).append(
                    (int(low.ceil()), int(high.floor()))
                )
    if not windows and not any(_uses(constraint, variable)):
        point.doubtful = "a hypothesis for all integers could only be sampled"
        return range(int(stated.low or 0), int(stated.low or 0) + SAMPLES)
    found: set[int] = set()
    for own in windows.values():
        low, high = max(low for low, _ in own), min(high for _, high in own)
        if high - low > WIDEST_WINDOW:
            raise Indeterminate("a hypothesis has too many instances")
        found.update(range(low, high + 1))
    return sorted(found)


def _whole(value: Value) -> int | None:
    return integer(value) if type(value) in (fmpq, arb) else None


def _range(scope: Scope, constraint: Constraint, variable: Term) -> Range:
    found = Range(fixed=True)
    for limit in constraint.where:
        if limit.data in ORDERS and variable in limit.args:
            at = limit.args.index(variable)
            other = limit.args[1 - at]
            if other.symbols.isdisjoint(constraint.variables):
                scope.value(other)
                found = narrowed(scope, found, FLIPPED[limit.data] if at else limit.data, other)
    return found


def _samples(
    point: Point, constraint: Constraint, real: Sequence[Term], fixed: dict[Term, Value]
) -> Iterator[dict[Term, Value]]:
    """Values for the real variables: the arguments in use, for an inequality, and drawn ones."""
    if not real:
        yield {}
        return
    used: list[list[Value]] = []
    for variable in real if constraint.term.data != "=" else ():
        places = [(p, at) for p, at, place in _uses(constraint, variable) if place == variable]
        known = (each[at] for p, at in places for each in point.members.get(family(p), {}).values())
        used.append(list({repr(v): v for v in known if type(v) is not float}.values())[:SAMPLES])
    if used and all(used):
        yield from (dict(zip(real, each, strict=True)) for each in islice(product(*used), 30))
        return
    for number in range(SAMPLES + 4 * (len(real) - 1)):
        sample = {}
        for variable in real:
            rows, columns = point.scope.size(variable)
            within = replace(_range(point.scope, constraint, variable), fixed=True)
            key = "sample", constraint.term.key, variable.key, number
            parts = [point.unknown((*key, k), within) for k in range(rows * columns)]
            sample[variable] = taylor.assembled(rows, columns, parts)
        yield sample
