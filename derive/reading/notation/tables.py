"""Drafts of vectors and matrices that are written out, perhaps with dots."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts, ellipses
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.progressions import COUNTER
from derive.text.latex.tree import Node

DOTS = (r"\dots", r"\vdots", r"\ddots")
_COLUMN = build.symbol("#j")


def written_out(drafter: Drafter, rows: Sequence[Sequence[Node]], node: Node) -> Term:
    if len({len(row) for row in rows}) == 1:  # a blank column only sets the others apart
        columns = [column for column in zip(*rows, strict=True) if any(column)]
        rows = list(zip(*columns, strict=True)) or rows
    if filled := _filled(drafter, rows, node):
        return filled
    if not any(cell.is_mark(*DOTS) for row in rows for cell in row):
        if len({len(row) for row in rows}) > 1:
            raise node.unreadable("the rows of this matrix differ in length")
        return drafts.grid([[drafter.term(cell) for cell in row] for row in rows])
    lines = [drafts.ELLIPSIS if _is_gap(row) else _row(drafter, row, node) for row in rows]
    return drafts.grid([[line] for line in ellipses.resolve(drafter, Op.STACK, lines, node)])


def _filled(drafter: Drafter, rows: Sequence[Sequence[Node]], node: Node) -> Term | None:
    """`(1, \\dots, 1)`, whose length comes from where it stands."""
    cells = [cell for row in rows for cell in row]
    written = {cell.core.text if not cell.core.children else "" for cell in cells} - {*DOTS}
    is_line = len(rows) == 1 or len(cells) == len(rows)
    if written != {"1"} or not is_line or not any(cell.is_mark(*DOTS) for cell in cells):
        return None
    ones = drafts.sized(Op.FILLED, drafter.occurrence(node))
    return drafts.transposed(ones) if len(rows) == 1 else ones


def _is_gap(row: Sequence[Node]) -> bool:
    return all(not cell or cell.is_mark(*DOTS) for cell in row)


def _row(drafter: Drafter, row: Sequence[Node], node: Node) -> Term:
    """A stack has rows, so what stands side by side is stacked on its side."""
    cells = [drafts.ELLIPSIS if cell.is_mark(*DOTS) else drafter.term(cell) for cell in row if cell]
    if drafts.ELLIPSIS not in cells:
        return drafts.grid([cells]) if cells[1:] else cells[0]
    parts = [
        drafts.beside(drafts.replaced(part.args[0], COUNTER, _COLUMN), _COLUMN, *part.args[2:])
        if part.op is Op.STACK
        else part
        for part in ellipses.resolve(drafter, Op.STACK, cells, node)
    ]
    return drafts.grid([parts]) if parts[1:] else parts[0]
