"""Steps that keep the solutions of an equation or an inequality."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from derive.deriving.derivation import factoring, logarithms, solving, vectors
from derive.deriving.derivation.domain import admissible, needs
from derive.deriving.derivation.entries import PROPORTIONAL, TURNED, RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula
from derive.deriving.derivation.layout import base_of
from derive.deriving.derivation.naming import is_answer_for
from derive.deriving.derivation.operations.algebra import Algebra
from derive.deriving.derivation.proving import proved
from derive.deriving.derivation.workspace import Workspace
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


class Equations(Algebra):
    __slots__ = ()

    def scale(self, factor: Formula) -> Self:
        """Multiply both sides of an equation, or the top and bottom of a fraction."""
        self, multiplier = self._expression(factor)
        row, setting = self.last, self._state.setting
        if multiplier.shape is not None:
            raise StepError(f"{plain(multiplier)} is not a scalar; try multiply()")
        direction, provided = setting.sign(multiplier), solving.provisos(multiplier, setting)
        if setting.equal(multiplier, build.ZERO):
            raise StepError("to multiply by 0 would lose the equation")

        def scaled(term: Term) -> Term:
            space = Workspace(setting)
            products = [each * space.product(multiplier) for each in space.summands(term)]
            return space.sum(products, term.shape)

        verb, shown = "multiply", multiplier
        if multiplier.op is Op.DIVIDE and multiplier.args[0] == build.ONE:
            verb, shown = "divide", multiplier.args[1]
        if not row.is_equation:
            if row.right.op is not Op.DIVIDE:
                raise StepError("only an equation or a fraction can be scaled")
            reason = Words.of(verb + " above and below by {}", shown)
            quotient = build.divide(*map(scaled, row.right.args))
            return self._step(row.left, quotient, reason, provided=tuple(provided))
        if row.sign not in "=≠" and direction is None:
            raise StepError(f"the sign of {plain(multiplier)} is not known; assume it")
        domain = (*row.domain, *needs(self._equation, setting))
        for need in provided:
            if setting.variable in need.symbols and need not in domain:
                raise StepError(f"this step needs {plain(need)}, and would change the solutions")
        sign = TURNED[row.sign] if direction == -1 else row.sign
        reason = Words.of(verb + " both sides by {}", shown)
        return self._step(
            scaled(row.left), scaled(row.right), reason, step=sign, provided=tuple(provided)
        )

    def multiply(self, *, left: Formula | None = None, right: Formula | None = None) -> Self:
        """Multiply an equation by a vector or a matrix, on the `left` or on the `right`."""
        sides, reason = self._equation, Words.of("multiply")
        for formula, place in ((left, "left"), (right, "right")):
            if formula is None:
                continue
            self, factor = self._expression(formula)
            before, after = ([factor], []) if place == "left" else ([], [factor])
            shape = build.common_shape(sides)
            full = (build.filled(0, shape) if side == build.ZERO else side for side in sides)
            first, second = (
                vectors.between(before, side, after, self._state.setting) for side in full
            )
            sides = first, second
            reason += Words.of(f" on the {place} by {{}}", factor)
        return self.therefore(build.relation(self.last.sign, *sides))._amend(reason=reason)

    def cancel(self) -> Self:
        """Clear the denominators of an equation and cancel what its terms share."""
        setting, (left, right) = self._state.setting, self._equation
        space = Workspace(setting)
        shared = factoring.common_factor(space.summands(left) + space.summands(right))
        for letter in space.letters(shared):
            power = shared.as_coeff_exponent(letter)[1]
            may_lose = power > 0 and letter in space.holding(shared, setting.variable)
            if not letter.is_nonzero and (may_lose or self.last.sign not in "=≠"):
                shared /= letter**power
        return self if shared == 1 else self.scale(space.term(1 / shared))

    def take_logs(self) -> Self:
        """Of both sides of an equation, or of the objective of an argmax or argmin."""
        row, setting = self.last, self._state.setting
        if row.right.op is Op.OPTIMUM and not row.is_equation:
            objective, *rest = row.right.args
            optimum = build.rebuild(row.right, [logarithms.logarithm(objective, setting), *rest])
            return self._step(row.left, optimum, "the logarithm is increasing")
        left, right = (logarithms.logarithm(side, setting) for side in self._equation)
        return self._step(left, right, "take logarithms")

    def separate(self) -> Self:
        """Move the terms in the variable to the left of an equation, and the rest to the right."""
        space, x = Workspace(self._state.setting), self._variable
        left, right = map(space.summands, self._equation)
        moved = [-product for product in right] + left
        varying = [product for product in moved if space.holding(product, x)]
        fixed = [-product for product in moved if not space.holding(product, x)]
        shape = build.common_shape(self._equation)
        reason = Words.of("move the terms in {} to the left", x)
        return self._step(space.sum(varying, shape), space.sum(fixed, shape), reason)

    def solve(self, variable: Formula | None = None, *, name: Formula | None = None) -> Self:
        """Solve an equation that is linear or quadratic in a scalar, or linear in a vector or
        matrix. The answer may have a `name`, and to solve for μ̂ is to solve for μ and name it so.

        A linear inequality can be solved too, and the unknown may be a part of a row, or a ratio.
        """
        residual = build.subtract(*self._equation)
        for formula in (variable, name):
            self = self if formula is None else self._read(formula)[0]
        target = self._state.problem.target if variable is None else self._term(variable)
        if target is None or (variable is None and self._variable not in target.symbols):
            target = self._variable
        x = base_of(target)
        if x.op is not Op.SYMBOL or self.last.sign != "=":
            return self._isolate(target)
        answer = None if name is None else base_of(self._term(name))
        for unknown in sorted(residual.symbols, key=hash) if x not in residual.symbols else ():
            if is_answer_for(x, unknown):
                answer, target, x = x, build.substitute(target, {x: unknown}), unknown
                break
        self = self._in(x)
        if target != x and (target.shape or target.args[1].number not in range(2, 5)):
            target = x
        setting, hiding = self._state.setting, self._state.definitions.hiding(residual, x)
        if hiding:
            self = self.substitute(*hiding)
            return self.solve(target, name=answer)
        found = solving.solution(residual, target, setting)
        domain = (*self.last.domain, *needs(self._equation, setting))
        value, broken = admissible(target, found.value, domain, setting)
        reason = Words.of("solve for {}", target)
        if broken is not None:
            reason += Words.of(", and keep the root with {}", broken)
        provided = self._dividing_by(found.divisors)
        self = self._step(
            target, found.value, reason, via=found.via, admitted=value, provided=provided
        )
        return self if answer is None else self._calling_the_unknown(self._name(answer, x))

    def eigenvalue_equation(
        self, vector: Formula | None = None, *, name: Formula = r"\lambda"
    ) -> Self:
        """Bring the equation to the form `A v = λ v`. A long eigenvalue gets the `name`."""
        self = self if vector is None else self._in(vector)
        x, setting = self._variable, self._state.setting
        residual = build.subtract(*self._equation)
        matrix, value, divisors = vectors.eigenproblem(residual, setting)
        where: tuple[tuple[Term, Term], ...] = ()
        if value.has(Op.DIVIDE, Op.ADD, Op.TRANSPOSE):
            self, short = self._named(name, value)
            self, where, value = self._naming(short, value), ((short, value),), short
        sides = build.multiply(matrix, x), build.multiply(value, x)
        provided = self._dividing_by(divisors)
        return self._step(*sides, "This is the eigenvalue equation", where=where, provided=provided)

    def solve_direction(self, vector: Formula | None = None) -> Self:
        """Solve for a vector up to a scalar factor, which may itself depend on the vector."""
        self = self if vector is None else self._in(vector)
        x, setting, before = self._variable, self._state.setting, self.last
        factor, direction, divisors = vectors.direction(build.subtract(*self._equation), setting)
        exact = self._row(
            RowKind.CONSEQUENCE,
            x,
            build.multiply(factor, direction),
            Words.of("Only the direction of {} matters, so drop the scalar factors", x),
            provided=self._dividing_by(divisors),
        )
        row = proved(before, exact, self._grounds())
        return self._append(replace(row, right=direction, sign=PROPORTIONAL))

    def _isolate(self, target: Term) -> Self:
        setting, sign = self._state.setting, self.last.sign
        slope, value = solving.isolated(build.subtract(*self._equation), target, setting)
        if sign not in "=≠":
            if (direction := setting.sign(slope)) is None:
                raise StepError(f"the sign of {plain(slope)} is not known; assume it")
            sign = sign if direction > 0 else TURNED[sign]
        reason = Words.of("solve for {}", target) if target.size < 8 else Words.of("rearrange")
        self = self._in(target) if target.op is Op.SYMBOL else self
        return self._step(target, value, reason, step=sign, provided=self._dividing_by([slope]))

    def _dividing_by(self, divisors: list[Term] | tuple[Term, ...]) -> tuple[Term, ...]:
        setting = self._state.setting
        for divisor in divisors:
            if setting.equal(self.last.value(divisor), build.filled(0, divisor.shape)):
                raise StepError(f"the leading coefficient {plain(divisor)} is 0")
        return tuple(need for each in divisors for need in solving.provisos(each, setting))
