"""From an objective to its stationary point: derivatives, and Lagrange multipliers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from derive.deriving.derivation.definitions import depends_on
from derive.deriving.derivation.differentiating import derivative
from derive.deriving.derivation.entries import PLUS_CONSTANT, Row, RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.formulas import Formula, as_sum_over
from derive.deriving.derivation.grounds import Grounds
from derive.deriving.derivation.layout import base_of
from derive.deriving.derivation.naming import abbreviated
from derive.deriving.derivation.operations.equations import Equations
from derive.deriving.derivation.proving import proved
from derive.deriving.derivation.record import Constraint
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Optimising(Equations):
    __slots__ = ()

    def differentiate(
        self, variable: Formula, *, of: str | None = None, name: Formula | None = None
    ) -> Self:
        """Differentiate the expression, or the labelled row `of`, by a scalar, vector or matrix.

        After an equation this goes back to the objective, for its next unknown. The variable may
        be a defined name. Later derivatives are written in terms of this one's `name`.
        """
        self, target = self._settled()._expression(variable)
        row = self._objective if of is None else self[of]
        if row.is_equation:
            raise StepError("only an expression can be differentiated, and that row is an equation")
        self = self._in(x := base_of(target))
        state, setting = self._state, self._state.setting
        if x in state.definitions.supposed:
            raise StepError(f"{plain(x)} has been given a value, so it cannot vary")
        varying, (subject, body) = state.definitions.without(x), _as_function_of(row, x)
        if not depends_on(varying.written_out(body), x) and row.left.op is not Op.DERIVATIVE:
            raise StepError(f"{plain(x)} does not occur in {plain(row.right)}")
        try:
            left = build.derivative(subject, target)
        except build.ShapeError as error:
            raise StepError(str(error)) from error
        squashing = (
            body.op is Op.DIVIDE and varying.meaning(subject) == body and body.has(Op.FUNCTION)
        )
        result = derivative(subject if squashing else body, target, setting, varying)
        for slope in state.slopes:
            if (value := varying.meaning(slope)) is not None:
                result = abbreviated(result, slope, value, setting, varying.indices)
        reason = Words.of("differentiate with respect to {}", target)
        before = self._row(
            RowKind.EQUAL, left, build.derivative(body, target), "", domain=row.domain
        )
        after = self._row(RowKind.EQUAL, left, result, reason, rests_on=row.rests_on)
        after = proved(before, after, Grounds(setting, varying))
        objective = state.problem.objective if row.left.op is Op.DERIVATIVE else row
        self = self._posing(objective=objective, target=target)
        if name is None:
            return self._append(after)
        self, short = self._named(name, result)
        self = self._with(definitions=state.definitions.adding(short, result))
        self = self._append(self._row(RowKind.DEFINITION, short, left, "define"))
        after = replace(after, left=short, reason=Words(), definitions=self._state.definitions)
        return self._append(after)._with(slopes=(*state.slopes, short))

    def set_to_zero(self) -> Self:
        """Go on with the equation that says that the expression vanishes."""
        row = self.last
        if row.is_equation:
            raise StepError("the last row is an equation already")
        reason = (
            "set the derivative to zero" if row.left.op is Op.DERIVATIVE else "set this to zero"
        )
        zero = build.filled(0, row.right.shape)
        return self._append(self._row(RowKind.PREMISE, row.right, zero, reason, domain=row.domain))

    def subject_to(
        self,
        constraint: Formula,
        multiplier: Formula = r"\lambda",
        name: Formula | None = None,
        *,
        for_each: str | None = None,
        maximise: bool = False,
    ) -> Self:
        """Go on with the Lagrangian. The constraint holds in every later step.

        An equation adds the multiplier times its left side less its right. An inequality has a
        multiplier that is not negative, with the sign that suits a minimum. `maximise` turns
        either sign. `for_each="n = 1..N"` gives a constraint and a multiplier for each index.
        """
        self, limits = self._settled(), tuple[Term, ...]()
        if for_each is not None:
            self, total = self._expression(as_sum_over(for_each))
            limits, known = total.args[1:], self._state.definitions
            self = self._with(definitions=replace(known, indices=known.indices | {limits[0]}))
        self, relation = self._relation(constraint)
        row, (left, right) = self._objective, relation.args
        gap = left if right == build.ZERO else build.subtract(left, right)
        self, weight = self._named(multiplier, gap)
        if weight.op is not Op.SYMBOL or depends_on(row.value(build.group(row.right, gap)), weight):
            raise StepError(f"the multiplier needs a new letter, and {plain(weight)} is none")
        if limits and limits[0] not in weight.symbols:
            raise StepError(f"the multiplier needs the index {plain(limits[0])}")
        if row.right.shape:
            raise StepError("the objective must be a scalar")
        if relation.data not in "=≤≥" or (relation.data != "=" and gap.shape):
            raise StepError(r"a constraint is an equation, or compares scalars by \le or \ge")
        penalty = build.multiply(build.transpose(weight), gap)
        penalty = build.trace(penalty) if penalty.shape else penalty
        penalty = build.bind(Op.SUM, penalty, *limits) if limits else penalty
        taken_away = (relation.data == "≥") != maximise
        value = build.add(row.right, build.negate(penalty) if taken_away else penalty)
        known, earlier = self._state.definitions, self._state.problem.constraints
        added = Constraint(weight, relation, limits)
        shown = [added]
        if (
            earlier
            and self.entries[-1] is row
            and row.kind is RowKind.DEFINITION
            and not row.labels
        ):
            # Constraints in a row share one Lagrangian.
            shown, name, known = [*earlier, added], name or row.left, known.without(row.left)
            self = self._with(entries=self.entries[:-1])
        constraints = (*row.definitions.constraints, relation, *added.sign)
        self = self._with(definitions=replace(known, constraints=constraints))
        self = self.start(value, name=name or self._unused(r"\mathcal{L}"))
        return self._amend(reason=_introducing(shown))._posing(constraints=(*earlier, added))

    def complementary_slackness(self) -> Self:
        """State that each inequality constraint is tight, or else has the multiplier 0."""
        self = self._settled()
        bounds = [each for each in self._state.problem.constraints if each.relation.data != "="]
        if not bounds:
            raise StepError("first call subject_to() with an inequality")
        for each in bounds:
            left, right = each.relation.args
            gap = left if right == build.ZERO else build.subtract(left, right)
            reason = "At the optimum, complementary slackness requires"
            product = build.multiply(each.multiplier, gap)
            self = self._append(self._row(RowKind.PREMISE, product, build.ZERO, reason))
        return self

    def eliminate_multipliers(self, *, using: str | None = None) -> Self:
        """Put the solved unknowns into each equality constraint, solve it for its multiplier, and
        restate the unknowns without that. The labelled row `using` may simplify the multiplier.
        """
        self = self._settled()
        problem = self._state.problem
        if not problem.constraints or not problem.solutions or problem.objective is None:
            raise StepError("first call subject_to(), and solve for the unknowns of the constraint")
        solutions, fixed = problem.solutions, problem.objective.right.symbols
        for each in (each for each in problem.constraints if each.relation.data == "="):
            multiplier, sides = each.multiplier, build.group(*each.relation.args)
            outer = known = self._state.definitions
            for row in solutions:
                general = {index for index in row.left.args if index.op is Op.SYMBOL} - fixed
                known = replace(known, indices=known.indices | general).adding(row.left, row.right)
            self = self._append(
                self._row(RowKind.PREMISE, sides.args[0], sides.args[1], "The constraint is")
            )
            for row in solutions:
                sides = known.exposing(sides, multiplier)
                sides = known.substituted(
                    sides, [n for n in known.used_in(sides) if n.data == row.left.data]
                )
            reason = Words.of("substitute for ") + Words.listing([row.left for row in solutions])
            self = self._with(definitions=known)._step(sides.args[0], sides.args[1], reason)
            self = self._with(definitions=outer).solve(multiplier)
            self = self if using is None else self.use(using)
            values, restated = {multiplier: self.last.right}, []
            self = self._with(definitions=outer.adding(multiplier, self.last.right))
            for row in solutions:
                if multiplier in row.right.symbols:
                    self = self._in(base_of(row.left))._with(current=row)
                    value = simplify(build.substitute(row.right, values), self._state.setting)
                    self = self._step(row.left, value, Words.of("substitute for {}", multiplier))
                    row = self.last
                    self = self._with(solved=(*self._state.solved, row))
                restated.append(row)
            solutions = tuple(restated)
        return self._posing(constraints=(), solutions=())

    @property
    def _objective(self) -> Row:
        objective = self._state.problem.objective
        if self.last.is_equation and objective is None:
            raise StepError(
                "this operation needs an expression, and the last row is an equation; to name an"
                " expression, write start(expression, name=...)"
            )
        return objective if self.last.is_equation and objective else self.last

    def _posing(self, **changes: Any) -> Self:
        return self._with(problem=replace(self._state.problem, **changes))

    def _unused(self, letter: str) -> Term:
        taken = {part for row in self.rows for part in build.group(row.left, row.right).symbols}
        names = (
            build.symbol(letter, *[build.number(n)] * (n > 1)) for n in range(1, len(taken) + 2)
        )
        return next(name for name in names if name not in taken)


def _introducing(constraints: Sequence[Constraint]) -> Words:
    relations = Words.listing([each.relation for each in constraints])
    multipliers = Words.listing([(*each.sign, each.multiplier)[0] for each in constraints])
    indices = list(dict.fromkeys(each.limits[0] for each in constraints if each.limits))
    scope = Words.of(" for each ") + Words.listing(indices) if indices else Words()
    noun = "multipliers " if indices or constraints[1:] else "a multiplier "
    opening = Words.of("Subject to ") + relations + scope + f", with {noun}"
    return opening + multipliers + ", define the Lagrangian as"


def _as_function_of(row: Row, x: Term) -> tuple[Term, Term]:
    """What to call the function, and its formula. The left side will do only if it equals the
    right for every x nearby: a bound does not, nor a row that used an equation about x.
    """
    if row.right.op is Op.OPTIMUM:
        return row.right.args[0], row.right.args[0]
    alike = row.sign == "=" or (row.sign == PLUS_CONSTANT and row.varying == x)
    pinned = any(depends_on(row.value(fact), x) for fact in row.rests_on)
    return row.left if alike and not pinned else row.right, row.right
