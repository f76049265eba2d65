"""Which rows are shown, with what reasons, and which of them share a display."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from derive.deriving.derivation.entries import (
    Citation,
    Entry,
    Row,
    RowKind,
    SectionTitle,
    Words,
    capitalised,
)
from derive.deriving.derivation.layout import base_of
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op, Term

_IN_A_CHAIN = (RowKind.EQUAL, RowKind.RELATED)
_MOST_REASONS = 3
_NOT_COMMANDS = ("by ", "since ", "in ", "the ")


@dataclass(frozen=True)
class Passage:
    """The rows of one display."""

    rows: tuple[Row, ...]


Item = Passage | SectionTitle | Words


def outline(entries: Sequence[Entry], brief: bool) -> list[Item]:
    shown = _without_working(entries, cited_in(entries), brief)
    items: list[Item] = []
    for entry in _with_conditions_once(shown):
        before = items[-1] if items else None
        if isinstance(entry, Row) and isinstance(before, Passage) and _joins(before.rows, entry):
            items[-1] = Passage((*before.rows, entry))
        else:
            items.append(Passage((entry,)) if isinstance(entry, Row) else entry)
    return items


def cited_in(entries: Sequence[Entry | Item]) -> set[str]:
    rows = [row for each in entries if isinstance(each, Passage) for row in each.rows]
    texts = [each.reason if isinstance(each, Row) else each for each in (*entries, *rows)]
    parts = (part for text in texts if isinstance(text, Words) for part in text.parts)
    return {part.label for part in parts if isinstance(part, Citation)}


def is_short(reason: Words) -> bool:
    """One in lower case is a remark, and any other a sentence."""
    return str(reason)[:1].islower() or not (reason.parts and reason.parts[0])


def is_command(reason: Words) -> bool:
    return bool(reason) and is_short(reason) and not str(reason).startswith(_NOT_COMMANDS)


def _follows(before: Row, row: Entry | None) -> bool:
    """Whether it is a step from the row before."""
    if not isinstance(row, Row) or row.recalled:
        return False
    if row.kind in _IN_A_CHAIN:
        return row.left == before.left and not before.is_equation
    return row.kind in (RowKind.EQUIVALENT, RowKind.CONSEQUENCE)


def _joins(rows: Sequence[Row], row: Row) -> bool:
    before = rows[-1]
    if before.where:
        return False
    if row.kind is before.kind is RowKind.DEFINITION:
        return str(row.reason) == "define" and not (row.boxed or before.boxed)
    if row.is_equation:
        same = (row.left, row.sign, before.sign) == (before.left, "=", "=")
        return (
            same
            and base_of(row.left).op is Op.SYMBOL
            and row.kind is RowKind.EQUIVALENT
            and before.kind is RowKind.EQUIVALENT
        )
    new_claim = row.pivotal and row.step == "="  # a special case, or = after ∝
    return _follows(before, row) and not new_claim and row.left == rows[0].left


def _without_working(
    entries: Sequence[Entry], cited: Collection[str], brief: bool
) -> Iterator[Entry]:
    """A row that is left out hands its reason and its conditions to the next."""
    skipped: list[Row] = []
    last: Row | None = None
    for place, row in enumerate(entries):
        if not isinstance(row, Row):
            yield row
            continue
        after = entries[place + 1] if place + 1 < len(entries) else None
        leads_on = _follows(row, after)
        needed = row.boxed or row.where or row.pivotal or not set(row.labels).isdisjoint(cited)
        at_zero = last is not None and row.kind is RowKind.PREMISE and row.left == last.right
        at_zero = at_zero and is_zero(row.right) and is_command(row.reason) and not row.labels
        # The step after a bound is one between two bounds, so the earlier one has to be shown.
        is_bound = not row.is_equation and row.sign != "="
        if row.recalled and not (needed or is_bound) and row.kind is not RowKind.EXPRESSION:
            skipped = [row] if leads_on else []
        elif row.recalled and not leads_on:
            continue
        elif (isinstance(after, Row) and leads_on and _is_unworked(row, after)) or (
            leads_on
            and not needed
            and (
                (at_zero and isinstance(after, Row) and is_command(after.reason))
                or (brief and (at_zero or skipped or (last is not None and _follows(last, row))))
            )
        ):
            skipped.append(row)
        else:
            yield _after(
                skipped, replace(row, reason=Words()) if row.recalled and not is_bound else row
            )
            skipped = []
        last = row


def _is_unworked(row: Row, after: Row) -> bool:
    """A special case is shown once it is simplified."""
    plain = not (row.boxed or row.labels or row.where) and row.sign == "="
    return row.pivotal and plain and str(after.reason) == "simplify"


def _after(skipped: Sequence[Row], row: Row) -> Row:
    if not skipped:
        return row
    if skipped[-1].pivotal:
        provided = skipped[-1].provided + row.provided
        return _after(
            skipped[:-1], replace(row, reason=skipped[-1].reason, provided=provided, pivotal=True)
        )
    rows = [*skipped, row]
    steps = [each.step for each in rows if each.step != "="]
    provided = tuple(need for each in rows for need in each.provided)
    step, reason = steps[-1] if steps else "=", _summary(rows)
    return replace(row, reason=reason, step=step, provided=provided, recalled=skipped[0].recalled)


def _summary(rows: Sequence[Row]) -> Words:
    """One reason for several steps. Where they start from and what they rest on is always said."""
    *working, last = rows
    opens = rows[0].recalled or rows[0].kind is RowKind.PREMISE
    earlier = [() if not opens else rows[0].rests_on, *(each.rests_on for each in working)]
    resting = [
        each for each, known in zip(rows, earlier, strict=True) if set(each.rests_on) - set(known)
    ]
    reasons = [_as_command(each.reason) for each in rows if each.reason]
    if len(reasons) > _MOST_REASONS or not all(map(is_command, reasons)):
        kept = [*rows[:opens], *resting, *[last] * (last.is_equation or last.pivotal)]
        reasons = [
            _as_command(each.reason) for each in kept if each.reason and is_short(each.reason)
        ]
    commands = Words.listing([each for each in dict.fromkeys(reasons) if is_command(each)])
    if not is_short(last.reason) or (last.pivotal and not is_command(last.reason)):
        return capitalised(commands) + ". " + capitalised(last.reason) if commands else last.reason
    remarks = Words.listing([reason for reason in reasons if not is_command(reason)])
    whole = commands + ", " + remarks if commands and remarks else commands or remarks
    return capitalised(whole) if opens else whole


def _as_command(reason: Words) -> Words:
    """ "Use (3)" for "by (3)"."""
    cites = reason.parts[:1] == ("by ",) and isinstance(reason.parts[1], Citation)
    return Words(("use ", *reason.parts[1:])) if cites else reason


def _with_conditions_once(entries: Iterator[Entry]) -> Iterator[Entry]:
    said: set[Term] = set()
    for entry in entries:
        if isinstance(entry, Row):
            meant = {entry.value(need): need for need in entry.provided}
            new = tuple(need for value, need in meant.items() if not {value, need} & said)
            said.update(meant, new)
            entry = replace(entry, provided=new)
        yield entry
