"""From an objective to its stationary point: derivatives, and Lagrange multipliers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

from derive.deriving.derivation.definitions import depends_on
from derive.deriving.derivation.differentiating import derivative
from derive.deriving.derivation.entries import Row, RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.formulas import Formula
from derive.deriving.derivation.layout import base_of
from derive.deriving.derivation.naming import abbreviated
from derive.deriving.derivation.operations import Operations
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Optimising(Operations):
    __slots__ = ()

    def differentiate(self, variable: Formula, *, of: str | None = None) -> Self:
        """Differentiate the expression, or the labelled row `of`, by a scalar, vector or matrix.

        After an equation this goes back to the objective, for its next unknown.
        """
        self = self._settled()._read(variable)[0]
        target, row = self._term(variable), self._objective if of is None else self[of]
        if row.is_equation:
            raise StepError("only an expression can be differentiated, and that row is an equation")
        self = self._in(x := base_of(target))
        definitions, setting = self._state.definitions, self._state.setting
        if definitions.meaning(x) is not None:
            raise StepError(f"{plain(x)} has been given a value, so it cannot vary")
        body = definitions.exposing(row.right, x)
        if not depends_on(body, x) and row.left.op is not Op.DERIVATIVE:
            raise StepError(f"{plain(x)} does not occur in {plain(row.right)}")
        try:
            left, before = build.derivative(row.left, target), build.derivative(body, target)
        except build.ShapeError as error:
            raise StepError(str(error)) from error
        result = derivative(body, target, setting)
        for name, value in definitions.hiding(row.right, x).items():
            result = abbreviated(result, name, value, setting)
        first = row.left.op is not Op.DERIVATIVE
        self = self._posing(
            objective=row if first else self._state.problem.objective, target=target
        )
        self = self._with(
            current=self._row(RowKind.EQUAL, left, before, Words(), domain=row.domain)
        )
        return self._step(left, result, Words.of("Differentiate with respect to {}", target))

    def set_to_zero(self) -> Self:
        """Go on with the equation that says that the expression vanishes."""
        row = self.last
        if row.is_equation:
            raise StepError("the last row is an equation already")
        reason = (
            "Set the derivative to zero" if row.left.op is Op.DERIVATIVE else "Set this to zero"
        )
        zero = build.filled(0, row.right.shape)
        return self._append(
            self._row(RowKind.PREMISE, row.right, zero, Words.of(reason), domain=row.domain)
        )

    def subject_to(
        self, constraint: Formula, multiplier: Formula = r"\lambda", name: Formula | None = None
    ) -> Self:
        """Go on with the Lagrangian: the objective, plus the multiplier times the constraint's
        left side less its right. A constraint on a vector has a vector of multipliers.
        """
        self, sides = self._settled()._read(multiplier)[0]._read(constraint)
        if len(sides) != 2:
            raise StepError("a constraint must be one equation")
        row, problem = self._objective, self._state.problem
        gap = sides[0] if sides[1] == build.ZERO else build.subtract(*sides)
        weight = self._name(multiplier, gap)
        if weight.op is not Op.SYMBOL or depends_on(row.value(build.group(row.right, gap)), weight):
            raise StepError(f"the multiplier needs a new letter, and {plain(weight)} is none")
        if row.right.shape:
            raise StepError("the objective must be a scalar")
        penalty = build.multiply(build.transpose(weight), gap)
        value = build.add(row.right, build.trace(penalty) if penalty.shape else penalty)
        self = self.start(value, name=name or self._unused(r"\mathcal{L}")).because(
            "To keep {}, take a multiplier {} and define the Lagrangian",
            *(build.relation("=", *sides), weight),
        )
        return self._posing(constraints=(*problem.constraints, (weight, sides[0], sides[1])))

    def eliminate_multipliers(self) -> Self:
        """Put the solved unknowns into each constraint, solve it for its multiplier, and restate
        the unknowns without that.
        """
        self = self._settled()
        problem = self._state.problem
        if not problem.constraints or not problem.solutions or problem.objective is None:
            raise StepError("first call subject_to(), and solve for the unknowns of the constraint")
        solutions, fixed = problem.solutions, problem.objective.right.symbols
        for multiplier, left, right in problem.constraints:
            outer = known = self._state.definitions
            for row in solutions:
                general = {index for index in row.left.args if index.op is Op.SYMBOL} - fixed
                known = replace(known, indices=known.indices | general).adding(row.left, row.right)
            self = self._append(
                self._row(RowKind.PREMISE, left, right, Words.of("The constraint is"))
            )
            sides = build.group(left, right)
            for row in solutions:
                sides = known.exposing(sides, multiplier)
                sides = known.substituted(
                    sides, [n for n in known.used_in(sides) if n.data == row.left.data]
                )
            reason = Words.of("Substitute for ") + Words.listing([row.left for row in solutions])
            self = self._with(definitions=known)._step(sides.args[0], sides.args[1], reason)
            self = self._with(definitions=outer).solve(multiplier)
            values, restated = {multiplier: self.last.right}, []
            self = self._with(definitions=outer.adding(multiplier, self.last.right))
            for row in solutions:
                if multiplier in row.right.symbols:
                    self = self._in(base_of(row.left))._with(current=row)
                    value = simplify(build.substitute(row.right, values), self._state.setting)
                    self = self._step(row.left, value, Words.of("Substitute for {}", multiplier))
                    row = self.last
                restated.append(row)
            solutions = tuple(restated)
        return self._posing(constraints=(), solutions=())

    @property
    def _objective(self) -> Row:
        objective = self._state.problem.objective
        if self.last.is_equation and objective is None:
            raise StepError("this operation needs an expression, and the last row is an equation")
        return objective if self.last.is_equation and objective else self.last

    def _posing(self, **changes: Any) -> Self:
        return self._with(problem=replace(self._state.problem, **changes))

    def _unused(self, letter: str) -> Term:
        taken = {part for row in self.rows for part in build.group(row.left, row.right).symbols}
        names = (
            build.symbol(letter, *[build.number(n)] * (n > 1)) for n in range(1, len(taken) + 2)
        )
        return next(name for name in names if name not in taken)
