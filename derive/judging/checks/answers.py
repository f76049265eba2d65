"""Worked answers in linear algebra: a system's solution, an eigenpair, a row reduction."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from flint import fmpq, fmpq_mat

from derive.judging.checks.attempts import sample
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import Counterexample, agreement
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.values import show
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind, Link
from derive.reading.repair import search as repair
from derive.text.results import Code


def _rational(term: Term, setting: Setting) -> fmpq | None:
    with suppress(Undefined):
        if (value := setting.normalizer.simplify(term).number) is not None:
            return fmpq(value.numerator, value.denominator)
    return None


def _table(rows: Sequence[Sequence[Term]], setting: Setting) -> fmpq_mat | None:
    values = [[_rational(cell, setting) for cell in row] for row in rows]
    return None if any(cell is None for row in values for cell in row) else fmpq_mat(values)


def _solution(system: Sequence[StatedRow], setting: Setting) -> dict[Term, Fraction]:
    """Empty unless the system is linear and has just one."""
    gaps = [build.subtract(row.left, row.right) for row in system]
    unknowns = sorted(build.group(*gaps).symbols, key=repr)
    origin = dict.fromkeys(unknowns, build.ZERO)
    rows = []
    for gap in gaps:
        offset = build.substitute(gap, origin)
        moved = (build.substitute(gap, {**origin, each: build.ONE}) for each in unknowns)
        slopes = [build.subtract(each, offset) for each in moved]
        linear = build.add(offset, *map(build.multiply, slopes, unknowns))
        if _rational(build.subtract(gap, linear), setting) != 0:
            return {}
        rows.append([*slopes, build.negate(offset)])
    table, count = _table(rows, setting), len(unknowns)
    reduced, rank = table.rref() if table is not None else (None, 0)
    if reduced is None or rank != count or reduced[count - 1, count - 1] != 1:
        return {}
    values = (reduced[at, count] for at in range(count))
    return {each: Fraction(int(v.p), int(v.q)) for each, v in zip(unknowns, values, strict=True)}


def decide_answer(link: Link, system: Sequence[StatedRow], setting: Setting) -> Outcome | None:
    assert link.left.term is not None and link.right.term is not None
    name, stated = link.left.term, _rational(link.right.term, setting)
    value = _solution(system, setting).get(name)
    if value is None or stated is None:
        return None
    where = f"the system on line {system[0].span.line}"
    gap = abs(value - Fraction(int(stated.p), int(stated.q)))
    if not gap:
        return Holds(Code.FOLLOWS, f"it is the solution of {where}")
    if gap < (link.right.last_digit or 0):
        return Holds(Code.ROUNDED, f"it solves {where}, to the digits that are printed")
    meant = build.number(value)
    example = Counterexample({}, f"its solution has {plain(name)} = {plain(meant)}")
    fix = f"{link.left.latex} = {latex(meant, Style())}"
    return Refuted(Code.DOES_NOT_FOLLOW, f"it does not solve {where}", (), example, fix=fix)


def _is_eigen(value: Term, matrix: Term, setting: Setting) -> bool:
    """Whether it is an eigenvector, or for a scalar an eigenvalue."""
    size = build.dimensions(matrix)[0]
    if value.shape is None:
        shifted = build.subtract(matrix, build.multiply(value, build.identity(size)))
        sides = build.determinant(shifted), build.ZERO
    elif value.shape == (size, build.ONE):
        wedge = build.multiply(matrix, value, build.transpose(value))
        sides = wedge, build.transpose(wedge)
    else:
        return False
    point = next(sample(sides, setting, 1), None)
    if point is None or agreement(point, *sides) is not Agreement.EQUAL:
        return False
    zero = build.filled(0, value.shape)
    return value.shape is None or agreement(point, value, zero) is Agreement.DIFFERENT


def decide_eigen(link: Link, matrices: Sequence[StatedRow], setting: Setting) -> Outcome | None:
    """`matrices` are the square tables of numbers in scope, the latest first."""
    assert link.left.term is not None and link.right.term is not None
    value = link.right.term
    kind = "eigenvector" if value.shape else "eigenvalue"
    for row in matrices:
        if _is_eigen(value, row.right, setting):
            return Holds(Code.FOLLOWS, f"it is an {kind} of the matrix on line {row.span.line}")
    named = [row for row in matrices if row.defines]
    if len(named) != 1 or link.right.last_digit:
        return None

    def fits(_: Term, other: Term, __: Variant) -> bool:
        return _is_eigen(other, named[0].right, setting)

    sides, as_is = (link.left, link.right), Variant(link.left.term, value)
    found = repair.repairs_of_row(sides, (1,), as_is, fits, {EditKind.SIGN}, setting.budget)
    mend = next((each for each, _, _ in found), None)
    message = f"it is no {kind} of the matrix on line {named[0].span.line}"
    example = None if value.shape else _as_no_root(value, named[0], setting)
    return Refuted(Code.DOES_NOT_FOLLOW, message, (), example, mend) if mend or example else None


def _as_no_root(value: Term, matrix: StatedRow, setting: Setting) -> Counterexample | None:
    unit = build.identity(build.dimensions(matrix.right)[0])
    sides = build.determinant(build.subtract(matrix.right, build.multiply(value, unit))), build.ZERO
    point = next(sample(sides, setting, 1), None)
    if point is None or agreement(point, *sides) is not Agreement.DIFFERENT:
        return None
    found = show(point.exact_value(sides[0]))
    return Counterexample({}, f"at this λ, det({plain(matrix.left)} − λI) is {found} and not 0")


def _reduced(matrix: Term, setting: Setting) -> tuple[fmpq_mat, int] | None:
    width = matrix.data[1]
    table = _table(
        [matrix.args[at : at + width] for at in range(0, len(matrix.args), width)], setting
    )
    return None if table is None else table.rref()


def decide_reduction(link: Link, setting: Setting) -> Outcome | None:
    """Row operations keep the reduced form."""
    assert link.left.term is not None and link.right.term is not None
    before, after = _reduced(link.left.term, setting), _reduced(link.right.term, setting)
    if before is None or after is None or link.right.last_digit:
        return None
    if before == after:
        if before[1] == before[0].ncols():
            message = "row operations lead from it to any matrix of full rank, so it says little"
            return Open(Code.UNSUPPORTED, message)
        return Holds(Code.FOLLOWS, "row operations lead from one matrix to the other")

    def fits(_: Term, other: Term, __: Variant) -> bool:
        return other.op is Op.MATRIX and _reduced(other, setting) == before

    sides, as_is = (link.left, link.right), Variant(link.left.term, link.right.term)
    found = repair.repairs_of_row(sides, (1,), as_is, fits, repair.ARITHMETIC, setting.budget)
    mend = next((replace(each, telling=False) for each, _, _ in found), None)
    message = "no row operations lead from one matrix to the other"
    return Refuted(Code.DOES_NOT_FOLLOW, message, repair=mend)
