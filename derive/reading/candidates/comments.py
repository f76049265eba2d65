"""The rows that a `derive: ignore` or `derive: verify` comment is about."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.reading.model import Chain, Link
from derive.reading.notation.runs import Run
from derive.reading.prose.sentences import Text
from derive.text.source import Span

_NEAR = 100  # runs
_LEAD_IN = 3  # lines


def with_row_comments(text: Text, chains: Sequence[Chain]) -> list[Chain]:
    marked = list(chains)
    for comment, position in text.row_comments:
        for at, number in _rows_under(comment.span, position, text.runs, chains):
            links = list(marked[at].links)
            if comment.is_exemption:
                links[number] = replace(links[number], exempt=comment.span)
            else:
                links[number] = replace(links[number], verify=(*links[number].verify, comment))
            marked[at] = replace(marked[at], links=tuple(links))
    return marked


def _rows_under(
    comment: Span, position: int, runs: Sequence[Run], chains: Sequence[Chain]
) -> list[tuple[int, int]]:
    """The row that the comment is on, or else the next row or display, by chain and link."""
    links: dict[tuple[int, int], Link] = {
        (at, number): link
        for at in range(max(position - _NEAR, 0), min(position + _NEAR, len(runs)))
        for number, link in enumerate(chains[at].links)
        if link.span.source is comment.source
    }
    rows = sorted(links, key=lambda row: links[row].span.start)
    beside = [
        row for row in rows if links[row].span.line <= comment.line <= links[row].span.end_line
    ]
    later = [row for row in rows if links[row].span.start >= comment.end]
    if beside or not later:
        return beside
    formulas = {
        (at, number): runs[at].signs[number].formula if runs[at].signs else runs[at].formula
        for at, number in later
    }
    # Inline maths in the sentence that leads up to a display is passed over.
    shown = next((formula for formula in formulas.values() if formula.display), None)
    first_end = links[later[0]].span.end_line
    if shown and shown.span.start >= comment.end and shown.span.line <= first_end + _LEAD_IN:
        return [row for row in later if formulas[row] is shown]
    return [row for row in later if links[row].span.line <= first_end]
