"""Checks of indices: one that is free on one side only, and an average over the wrong range."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judging.lint.binders import Binder
from derive.judging.lint.differences import key_with
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm, letters_in
from derive.judging.lint.sheet import LintSide, Sheet
from derive.text.latex.tree import NodeKind

_COUNTS = frozenset("nNmM")


def free_index(sheet: Sheet) -> Iterator[Finding]:
    """An index may be fixed by the prose, so the row itself must show what was meant."""
    for row in sheet.rows:
        known: set[str] = set()
        for left, right in row.links("=", ":=", r"\approx", r"\propto", r"\gets"):
            known |= left.free_names
            gained = [index for index in _free_indices(sheet, right) if index.text not in known]
            names = {index.text for index in gained}
            if len(names) == 1 and row.is_whole and not names & row.remarked:
                yield from _explained(sheet, left, right, gained)


def _explained(
    sheet: Sheet, left: LintSide, right: LintSide, gained: list[LintForm]
) -> Iterator[Finding]:
    index = gained[0]
    host = index.host
    assert host is not None
    around = [each for each in right.binders if each.is_series and index in _inside(each)]
    in_scope = [variable for each in around[::-1] for variable in each.variables]
    for meant in in_scope + _free_indices(sheet, left):
        usual = meant.kind is NodeKind.LETTER and sheet.copies.get(key_with(host, index, meant.key))
        is_tie = key_with(right.form, index, meant.key) == left.form.key
        if usual and not is_tie and meant.text not in letters_in(host):
            message = f"{quoted(host)} has an index that nothing binds; is it {quoted(meant)}?"
            mend = meant.node.latex if len(gained) == 1 else None
            yield Finding("free-index", right, index, message, mend)
            return


def _inside(binder: Binder) -> list[LintForm]:
    return [letter for form in binder.body for letter in form.letters()]


def _free_indices(sheet: Sheet, side: LintSide) -> list[LintForm]:
    series = [form for form in side.form.walk() if form.text in (r"\sum", r"\prod")]
    listed = any(
        f.is_dots and f.parent and f.parent.kind is not NodeKind.PRODUCT for f in side.form.walk()
    )
    if listed or (side.has_dots and not series) or any(form.decorated is form for form in series):
        return []
    limits = letters_in(*(form.decorated.children[-1] for form in series))
    return [
        letter
        for letter in side.free
        if letter.text in sheet.indices and letter.text not in limits and _counts(sheet, letter)
    ]


def _counts(sheet: Sheet, letter: LintForm) -> bool:
    """Whether it is an index, and not part of a label such as the `in` of `V_{in}`."""
    if letter.host is None or letter.node.core.font or letter.decorated is not letter:
        return False
    word = letter.parent.factors if letter.parent else ()
    return all(part.kind is not NodeKind.LETTER or part.text in sheet.indices for part in word)


def miscounted(sheet: Sheet) -> Iterator[Finding]:
    """`\\frac{1}{n} \\sum_{i=1}^m`, where the page has i run to n."""
    ranges = {
        (binder.operator.children[1].key, binder.operator.children[2].key)
        for side in sheet.sides
        for binder in side.binders
        if binder.is_series
    }
    for side in sheet.sides:
        for binder in side.binders:
            count = _divisor(binder) if binder.is_series else None
            if count is None or _is_weighted(binder, count):
                continue
            _, start, limit = binder.operator.children
            if not limit or limit.children or limit.key == count.key:
                continue
            slight = limit.kind is NodeKind.NUMBER or limit.text.lower() == count.text.lower()
            if slight or (start.key, count.key) in ranges:
                message = f"this average divides by {quoted(count)}, but runs to {quoted(limit)}"
                yield Finding("miscounted", side, limit, message, count.node.latex)


def _divisor(binder: Binder) -> LintForm | None:
    """The n of a `\\frac{1}{n}` or `(1/n)` just before a sum."""
    for before in binder.operator.earlier_factors[-1:]:
        share = before.children[0] if before.kind is NodeKind.BRACKET else before
        parts = [part for part in share.children if part.text != "/"]
        divides = share.kind is NodeKind.FRACTION or len(parts) < len(share.children)
        if divides and len(parts) == 2 and parts[0].text == "1" and parts[1].text in _COUNTS:
            return parts[1]
    return None


def _is_weighted(binder: Binder, count: LintForm) -> bool:
    """Whether each term may stand for several of those that are counted."""
    inner = (form.text for part in binder.body for form in part.walk())
    return any(text in (r"\sum", count.text, count.text.swapcase(), "f") for text in inner)
