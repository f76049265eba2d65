"""Tables of rational numbers, worked exactly."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq, fmpq_mat

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import Obstacle, Open, Refuted, Result, Seek, Tested
from derive.maths.decide.rows.claims import RowEquivalent
from derive.maths.kernel.residuals import Equation


def rational(term: Term, normalizer: Normalizer) -> Fraction | None:
    with suppress(Undefined):
        return normalizer.simplify(term).number
    return None


def _reduced(rows: Sequence[Sequence[Term]], normalizer: Normalizer) -> tuple[fmpq_mat, int] | None:
    """The reduced form and the rank."""
    values = [
        value for row in rows for cell in row if (value := rational(cell, normalizer)) is not None
    ]
    if len(values) < sum(map(len, rows)):
        return None
    cells = [fmpq(*value.as_integer_ratio()) for value in values]
    return fmpq_mat(len(rows), len(rows[0]), cells).rref()


def solution_of(system: Sequence[Equation], normalizer: Normalizer) -> dict[Term, Fraction]:
    """Empty unless the system is linear and has just one."""
    gaps = [build.subtract(*equation) for equation in system]
    unknowns = sorted(build.group(*gaps).symbols, key=repr)
    origin = dict.fromkeys(unknowns, build.ZERO)
    rows = []
    for gap in gaps:
        offset = build.substitute(gap, origin)
        moved = (build.substitute(gap, {**origin, each: build.ONE}) for each in unknowns)
        slopes = [build.subtract(each, offset) for each in moved]
        linear = build.add(offset, *map(build.multiply, slopes, unknowns))
        if rational(build.subtract(gap, linear), normalizer) != 0:
            return {}
        rows.append([*slopes, build.negate(offset)])
    (reduced, rank), count = _reduced(rows, normalizer) or (None, 0), len(unknowns)
    if reduced is None or rank != count or reduced[count - 1, count - 1] != 1:
        return {}
    values = (reduced[at, count] for at in range(count))
    return {each: Fraction(int(v.p), int(v.q)) for each, v in zip(unknowns, values, strict=True)}


def _rows(matrix: Term) -> list[tuple[Term, ...]]:
    width = matrix.data[1]
    return [matrix.args[at : at + width] for at in range(0, len(matrix.args), width)]


def decide_row_equivalent(claim: RowEquivalent, budget: Budget, seek: Seek) -> Result:
    """Row operations keep the reduced form."""
    normalizer, tables = Normalizer(claim.known, budget), (claim.first, claim.second)
    before, after = (_reduced(_rows(t), normalizer) if t.op is Op.MATRIX else None for t in tables)
    if before is None or after is None:
        return Open(Obstacle.UNSUPPORTED, "its entries are not all rational numbers")
    if before != after:
        return Refuted(build.group(*tables), reason="their reduced forms differ")
    return Tested(1, exhaustive=True)


def has_full_column_rank(matrix: Term, normalizer: Normalizer) -> bool:
    found = _reduced(_rows(matrix), normalizer)
    return found is not None and found[1] == matrix.data[1]
