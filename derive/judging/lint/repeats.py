"""Checks for a copy that was never edited: a name defined twice, or a thing set against itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from derive.judging.lint.differences import columns, key_with
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintRow, LintSide, Sheet
from derive.text.latex.tree import NodeKind


def defined_twice(sheet: Sheet) -> Iterator[Finding]:
    """A name is also repeated to simplify its value, so the two rows must look like siblings."""
    for _, group in groupby(sheet.rows, key=lambda row: row.run.formula):
        named: dict[int, list[LintRow]] = defaultdict(list)
        for row in group:
            if row.is_whole and row.signs[:1] in (["="], [":="]):
                named[row.sides[0].form.key].append(row)
        for rows in named.values():
            if len(rows) != 2 or any(
                r.run.statement.lead or r.run.statement.remark.strip() for r in rows
            ):
                continue
            first, second = rows
            if first.run.is_aside and first.sides[0].line != second.sides[0].line:
                continue  # each belongs to the row of a table
            name = second.sides[0].form
            if not name.factors[0].is_symbol or name.size > 6:
                continue
            message = f"{quoted(name)} is defined twice in this list"
            if number := _skipped_number(sheet, name, named):
                mend = str(int(number.text) + 1)
                yield Finding(
                    "defined-twice", second.sides[0], number, message, mend, first.sides[0]
                )
            elif _are_parallel(first.sides[1].form, second.sides[1].form):
                yield Finding("defined-twice", second.sides[0], name, message, None, first.sides[0])


def _skipped_number(
    sheet: Sheet, name: LintForm, named: dict[int, list[LintRow]]
) -> LintForm | None:
    """The 2 of `B_2`, if the page uses a `B_3` that the list leaves out."""
    for number in name.walk():
        if number.kind is NodeKind.NUMBER and number.text.isdigit() and number.host:
            before, after = (
                key_with(
                    name,
                    number,
                    LintForm(NodeKind.NUMBER, str(int(number.text) + step), (), number.node).key,
                )
                for step in (-1, 1)
            )
            if before in named and after not in named and after in sheet.copies:
                return number
    return None


def _are_parallel(first: LintForm, second: LintForm) -> bool:
    changed = [pair for pair in columns((first, second)) or () if pair[0].key != pair[1].key]
    renamed = all(a.kind is b.kind and (a.kind is NodeKind.LETTER or a.host) for a, b in changed)
    return first.size >= 4 and bool(changed) and renamed


def against_itself(sheet: Sheet) -> Iterator[Finding]:
    """`a / a` and `a - a` are written on purpose on the way to a result, but not as one."""
    for row, following in pairwise([*sheet.rows, None]):
        assert row is not None
        if row.signs != ["="] or not row.is_whole or _goes_on(row, following):
            continue
        side = row.sides[1]
        for form in side.form.walk() if not side.has_dots else ():
            for first, second, what in _opposed(form):
                if _same(first, second) and not _is_on_purpose(form, row.sides[0]):
                    message = f"{quoted(form)} has one thing {what} itself"
                    yield Finding("against-itself", side, form, message)


def _same(first: Sequence[LintForm], second: Sequence[LintForm]) -> bool:
    return [form.key for form in first] == [form.key for form in second]


def _goes_on(row: LintRow, following: LintRow | None) -> bool:
    later = following.sides[:1] if following else []
    return any(side.form.key == row.sides[0].form.key for side in later)


def _is_on_purpose(form: LintForm, left: LintSide) -> bool:
    """Whether it only multiplies the left side by one, or is what a special case comes to."""
    rest = form.earlier_factors + form.later_factors
    if rest and _same(rest, left.form.factors):
        return True
    return not form.letters() or (form.parent is None and form.size < 4)


def _opposed(form: LintForm) -> Iterator[tuple[Sequence[LintForm], Sequence[LintForm], str]]:
    parts = form.children
    if form.kind is NodeKind.FRACTION:
        yield parts[:1], parts[1:], "divided by"
    elif form.kind is NodeKind.SUM and [term.children[0].text for term in parts] == ["+", "-"]:
        yield parts[0].children[1:], parts[1].children[1:], "taken from"
    elif form.kind is NodeKind.PRODUCT and len(parts) % 2 and parts[len(parts) // 2].text == "/":
        yield parts[: len(parts) // 2], parts[len(parts) // 2 + 1 :], "divided by"
