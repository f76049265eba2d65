"""Worked answers in linear algebra: a system's solution, an eigenpair, a row reduction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.judging.checks.asking import confirmation_of, difference
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Term
from derive.maths.decide import results
from derive.maths.decide.claim import Claim
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed
from derive.maths.decide.rows.claims import Equal, RowEquivalent
from derive.maths.decide.rows.counterexamples import Counterexample
from derive.maths.decide.rows.tables import has_full_column_rank, rational, solution_of
from derive.maths.kernel.residuals import Equation
from derive.maths.numeric.values import show
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind, Link
from derive.reading.repair import search as repair
from derive.text.results import Code

WORK_PER_SYSTEM = 100_000


def decide_answer(link: Link, system: Sequence[StatedRow], setting: Setting) -> Outcome | None:
    assert link.left.term is not None and link.right.term is not None
    name, stated = link.left.term, rational(link.right.term, setting.normalizer)
    equations = [(row.left, row.right) for row in system]
    value = solution_of(equations, setting.normalizer).get(name)
    if value is None or stated is None:
        return None
    where, digit = f"the system on line {system[0].span.line}", link.right.last_digit
    goal, is_rounded = build.relation("=", name, link.right.term), bool(digit) and value != stated
    if digit and is_rounded:
        error = build.function("abs", build.subtract(*goal.args))
        goal = build.relation("<", error, build.number(digit))
    given = tuple(build.relation("=", *each) for each in equations)
    result = decide(Claim(goal, given), Budget(WORK_PER_SYSTEM))
    if isinstance(result, results.Open):
        return None
    if isinstance(result, Confirmed) and is_rounded:
        message = f"it solves {where}, to the digits that are printed"
        return Holds(Code.ROUNDED, message, result=result)
    if isinstance(result, Confirmed):
        return Holds(Code.FOLLOWS, f"it is the solution of {where}", result=result)
    meant, message = build.number(value), f"it does not solve {where}"
    example = Counterexample({}, f"its solution has {plain(name)} = {plain(meant)}")
    fix = f"{link.left.latex} = {latex(meant, Style())}"
    return Refuted(Code.DOES_NOT_FOLLOW, message, (), example, fix=fix, result=result)


def _eigen_equation(value: Term, matrix: Term) -> Equation | None:
    """What holds of an eigenvector, or for a scalar of an eigenvalue."""
    size = build.dimensions(matrix)[0]
    if value.shape is None:
        shifted = build.subtract(matrix, build.multiply(value, build.identity(size)))
        return build.determinant(shifted), build.ZERO
    if value.shape != (size, build.ONE):
        return None
    wedge = build.multiply(matrix, value, build.transpose(value))
    return wedge, build.transpose(wedge)


def _as_eigen(value: Term, matrix: Term, setting: Setting) -> Confirmed | None:
    sides = _eigen_equation(value, matrix)
    result = sides and confirmation_of(Equal(*sides, known=setting.assumptions), setting)
    if not result or (value.shape and not difference(value, build.filled(0, value.shape), setting)):
        return None
    return result


def decide_eigen(link: Link, matrices: Sequence[StatedRow], setting: Setting) -> Outcome | None:
    """`matrices` are the square tables of numbers in scope, the latest first."""
    assert link.left.term is not None and link.right.term is not None
    value = link.right.term
    kind = "eigenvector" if value.shape else "eigenvalue"
    for row in matrices:
        if result := _as_eigen(value, row.right, setting):
            message = f"it is an {kind} of the matrix on line {row.span.line}"
            return Holds(Code.FOLLOWS, message, result=result)
    named = [row for row in matrices if row.defines]
    if len(named) != 1 or link.right.last_digit:
        return None
    equation = _eigen_equation(value, named[0].right)
    if equation is None or not (refuted := difference(*equation, setting)):
        return None

    def fits(_: Term, other: Term, __: Variant) -> bool:
        return _as_eigen(other, named[0].right, setting) is not None

    sides, as_is = (link.left, link.right), Variant(link.left.term, value)
    found = repair.repairs_of_row(sides, (1,), as_is, fits, {EditKind.SIGN}, setting.budget)
    mend, example = next((each for each, _, _ in found), None), None
    if refuted.point and not value.shape:
        shown = show(refuted.point.exact_value(equation[0]))
        summary = f"at this λ, det({plain(named[0].left)} − λI) is {shown} and not 0"
        example = Counterexample({}, summary)
    message = f"it is no {kind} of the matrix on line {named[0].span.line}"
    failure = Refuted(Code.DOES_NOT_FOLLOW, message, (), example, mend, result=refuted)
    return failure if mend or example else None


def decide_reduction(link: Link, setting: Setting) -> Outcome | None:
    assert link.left.term is not None and link.right.term is not None
    claim = RowEquivalent(link.left.term, link.right.term, known=setting.assumptions)
    if link.right.last_digit or isinstance(result := decide(claim, setting.budget), results.Open):
        return None
    if isinstance(result, Confirmed):
        if has_full_column_rank(claim.first, setting.normalizer):
            message = "row operations lead from it to any matrix of full rank, so it says little"
            return Open(Code.UNSUPPORTED, message)
        return Holds(
            Code.FOLLOWS, "row operations lead from one matrix to the other", result=result
        )

    def fits(_: Term, other: Term, __: Variant) -> bool:
        return confirmation_of(replace(claim, second=other), setting) is not None

    sides, as_is = (link.left, link.right), Variant(link.left.term, link.right.term)
    found = repair.repairs_of_row(sides, (1,), as_is, fits, repair.ARITHMETIC, setting.budget)
    mend = next((replace(each, telling=False) for each, _, _ in found), None)
    message = "no row operations lead from one matrix to the other"
    return Refuted(Code.DOES_NOT_FOLLOW, message, repair=mend, result=result)
