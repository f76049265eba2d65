"""Points at which an equation holds, found by moving one variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.brackets import root_of_line, roots_of
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.draws import permits, scalar_traits
from derive.maths.numeric.needs import kind
from derive.maths.numeric.point import Point
from derive.maths.numeric.values import (
    Indeterminate,
    Matrix,
    Scalar,
    Undefined,
    Value,
    entries,
    grid,
    precise,
    sign,
)

__all__ = ["solutions"]

_RIGID = frozenset({Trait.ORTHONORMAL, Trait.IDEMPOTENT})
_LINEAR = frozenset({Op.DIVIDE, Op.SUM, Op.TRANSPOSE, Op.TRACE})
MOST_UNKNOWNS = 64


def solutions(residual: Term, variable: Term, point: Point, budget: Budget) -> Iterator[Point]:
    """Points that differ from `point` in `variable` alone, and where `residual` is 0.

    The simplest come first. There may be others: the search is not exhaustive.
    """
    if point.scope.draws.survey.assumptions.may_be_complex(residual):
        return
    search = _Search(residual, variable, point, budget).solutions()
    while (found := precise(next)(search, None)) is not None:
        yield found


def _is_affine(term: Term, variable: Term) -> bool:
    """By its form alone. Other members of the variable's family count as the variable."""
    if term.op is variable.op and (term == variable or term.op is Op.SYMBOL):
        return True
    moving = [arg for arg in term.args if _mentions(arg, variable)]
    if term.op is Op.ADD or not moving:
        return all(_is_affine(arg, variable) for arg in moving)
    in_place = term.op is Op.MULTIPLY or (term.op in _LINEAR and moving[0] is term.args[0])
    return in_place and len(moving) == 1 and _is_affine(moving[0], variable)


def _mentions(term: Term, variable: Term) -> bool:
    if variable.op is Op.SYMBOL:
        return any(symbol.data == variable.data for symbol in term.symbols)
    return term.has(variable.op) and variable in term.walk()


class _Search:
    def __init__(self, residual: Term, variable: Term, point: Point, budget: Budget) -> None:
        self.residual, self.variable, self.point, self.budget = residual, variable, point, budget
        survey = point.scope.draws.survey
        head = variable.args[0] if variable.op is Op.CALL else variable
        self.traits = survey.traits(head) if head.op is Op.SYMBOL else frozenset()
        if variable.op is Op.PROBABILITY:
            self.traits = frozenset({Trait.PROBABILITY})
        elif variable.op is Op.SYMBOL and kind(variable) in survey.roles:
            self.traits |= {Trait.INTEGER, Trait.POSITIVE}
        if variable.shape is None:
            self.traits = scalar_traits(self.traits)

    def solutions(self) -> Iterator[Point]:
        for value in self._matrices() if self.variable.shape else self._along(lambda x: x):
            moved = self.point.with_values({self.variable: value})
            try:
                if self._has_traits(value) and moved.violation() is None:
                    yield moved
            except (Undefined, Indeterminate):
                continue

    def _at(self, value: Value) -> list[Scalar] | None:
        self.budget.spend(2)
        try:
            return entries(self.point.scope_with(self.variable, value).value(self.residual))
        except (Undefined, Indeterminate):
            return None

    def _vanishes(self, value: Value) -> bool:
        cells = self._at(value)
        return cells is not None and all(compare(cell, 0) is Agreement.EQUAL for cell in cells)

    def _along(self, place: Callable[[Scalar], Value]) -> Iterator[Value]:
        """The solutions among the values that `place` makes of one number."""
        whole = Trait.INTEGER in self.traits
        loose = self.traits - {Trait.INTEGER, Trait.NONZERO}
        position = 0
        if self.residual.shape:
            first, second = (self._at(place(fmpq(k, 7))) or [] for k in (2, 3))
            changes = (
                k for k, (a, b) in enumerate(zip(first, second, strict=False)) if sign(a - b)
            )
            position = next(changes, 0)

        def function(number: Scalar) -> Scalar | None:
            if not permits(self.traits if whole and self._is_size() else loose, number):
                return None
            if self._is_size() and abs(number) > MOST_UNKNOWNS:
                return None
            cells = self._at(place(number))
            return None if cells is None else cells[position]

        roots = root_of_line(function) if _is_affine(self.residual, self.variable) else None
        for root in roots_of(function) if roots is None else roots:
            if self.residual.shape is None or self._vanishes(place(root)):
                yield place(root)

    def _is_size(self) -> bool:
        return kind(self.variable) in self.point.scope.draws.survey.roles

    def _matrices(self) -> Iterator[Matrix]:
        start = self.point.scope.value(self.variable)
        rows, columns = start.nrows(), start.ncols()
        cells = [(i, j) for i in range(rows) for j in range(columns)]
        mirrored = Trait.SYMMETRIC in self.traits and rows == columns
        diagonal = Trait.DIAGONAL in self.traits and rows == columns
        free = [(i, j) for i, j in cells if i == j or not (diagonal or (mirrored and i > j))]
        if self.traits & _RIGID or len(free) > MOST_UNKNOWNS:
            return

        def assemble(numbers: list[Scalar]) -> Matrix:
            at = dict(zip(free, numbers, strict=True))
            return grid(rows, columns, [at.get(cell, at.get(cell[::-1], 0)) for cell in cells])

        current = [start[cell] for cell in free]
        solved = self._affine(assemble, current)
        if solved is not None and self._vanishes(solved):
            yield solved
        elif self.residual.shape is None:
            yield from self._along(lambda x: assemble([x, *current[1:]]))
            yield from self._along(lambda x: assemble([*current[:-1], x]))

    def _affine(
        self, assemble: Callable[[list[Scalar]], Matrix], current: list[Scalar]
    ) -> Matrix | None:
        """The solution if the residual is affine, by elimination. Spare unknowns stay put."""
        base = self._at(assemble(current))
        steps = [
            self._at(assemble([value + (j == k) for j, value in enumerate(current)]))
            for k in range(len(current))
        ]
        moved = [step for step in steps if step is not None]
        if base is None or len(moved) < len(steps):
            return None
        rows = [[*(step[i] - value for step in moved), -value] for i, value in enumerate(base)]
        pivots: dict[int, int] = {}
        for k in range(len(current)):
            self.budget.spend(len(rows) * len(current) // 8)
            usable = (i for i, row in enumerate(rows) if i not in pivots.values() and sign(row[k]))
            pivot = next(usable, None)
            if pivot is None:
                continue
            pivots[k] = pivot
            lead = [cell / rows[pivot][k] for cell in rows[pivot]]
            rows = [[a - row[k] * b for a, b in zip(row, lead, strict=True)] for row in rows]
            rows[pivot] = lead
        return assemble(
            [
                value + rows[pivots[k]][-1] if k in pivots else value
                for k, value in enumerate(current)
            ]
        )

    def _has_traits(self, value: Value) -> bool:
        if not all(permits(self.traits, cell) for cell in entries(value)):
            return False
        if self.variable.shape is None or value.nrows() != value.ncols():
            return True
        if Trait.POSITIVE_DEFINITE in self.traits:
            corners = (
                grid(size, size, [value[i, j] for i in range(size) for j in range(size)])
                for size in range(1, value.nrows() + 1)
            )
            return all(corner.det() > 0 for corner in corners)
        return Trait.INVERTIBLE not in self.traits or bool(sign(value.det()))
