"""Check a family of like terms or rows for one member that breaks the pattern."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from derive.judging.lint.differences import columns
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintSide, Sheet
from derive.text.latex.tree import NodeKind

Column = Sequence[LintForm]


def broken_pattern(sheet: Sheet) -> Iterator[Finding]:
    for side in sheet.sides:
        for form in side.form.walk():
            if len(form.children) < 3:
                continue
            members = _members(form)
            dotted = any(member.is_dots for member in members)
            for family in _alike([member for member in members if not member.is_dots]):
                for odd, meant in _breaks(columns(family) or [], dotted):
                    yield _finding(side, odd, meant)
    for _, group in groupby(sheet.rows, key=lambda row: row.run.formula):
        rows = [row for row in group if row.is_whole and len(row.sides) == 2]
        if len(rows) < 3:
            continue
        left, right = (columns([row.sides[at].form for row in rows]) for at in (0, 1))
        for odd, meant in _breaks(left + right, False) if left and right else ():
            root = [*odd.ancestry()][-1]
            yield _finding(next(s for row in rows for s in row.sides if s.form is root), odd, meant)


def _finding(side: LintSide, odd: LintForm, meant: LintForm) -> Finding:
    message = f"{quoted(odd.host or odd.decorated)} breaks the pattern of its neighbours"
    message += f", which calls for {quoted(meant)}"
    return Finding("broken-pattern", side, odd, message, meant.node.latex)


def _members(form: LintForm) -> Sequence[LintForm]:
    if form.kind is NodeKind.SUM:
        return [term.children[1] for term in form.children]
    listed = form.kind is NodeKind.LIST and set(form.text) == {","}
    return form.children if listed or form.kind is NodeKind.TABLE else ()


def _outline(form: LintForm) -> tuple[object, ...]:
    return tuple((part.label, len(part.children)) if part.children else () for part in form.walk())


def _alike(members: Sequence[LintForm]) -> Iterator[list[LintForm]]:
    """Each run of three or more that are built alike."""
    for _, group in groupby(members if len(members) > 2 else (), key=_outline):
        family = list(group)
        if len(family) > 2 and family[0].children:
            yield family


def _counts_up(column: Column) -> bool:
    """1, 2, 3, or 1, 2, n."""
    numbers = [int(form.text) for form in column if form.text.isdigit()]
    in_step = len(numbers) >= max(2, len(column) - 1) and all(
        b == a + 1 for a, b in pairwise(numbers)
    )
    return in_step and column[0].text in ("0", "1") and column[1].text.isdigit()


def _breaks(table: list[Column], dotted: bool) -> Iterator[tuple[LintForm, LintForm]]:
    """A token that is out of step with a counter, and what would be in step."""
    counter = next((c for c in table if _counts_up(c) and all(form.host for form in c)), None)
    if counter is None:
        return
    for column in table:
        off = [(own, due) for own, due in zip(column, counter, strict=True) if own.key != due.key]
        odd = off[0][0] if len(off) == 1 else None
        if odd and odd.parent and odd.parent.base.kind is NodeKind.NUMBER:
            continue  # the n of `1_n` is a length
        if odd and (not _counts_up(column) or (dotted and odd is column[-1] and odd.host)):
            yield off[0]
        elif dotted and all(form.kind is NodeKind.LETTER for form in column):
            counts = Counter(form.key for form in column)
            if sorted(counts.values()) == [1, len(column) - 1]:
                odd, usual = (f(column, key=lambda form: counts[form.key]) for f in (min, max))
                yield odd, usual
