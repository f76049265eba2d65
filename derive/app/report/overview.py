"""What the terminal says of a whole course: its files, and why steps went unchecked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from click import style

from derive.app.report.codes import explanations
from derive.app.report.findings import (
    category_counts,
    common_folder,
    focus,
    most_likely_first,
    printable,
    width,
)
from derive.text.results import Code, FileReport, Step, Verdict
from derive.text.wording import counted

MAX_FILES = 15
MAX_LIKELY = 10
MAX_REASONS = 4
_MAX_NAME = 44
_COLUMNS = ("wrong", "doubt", "unchecked", "proved", "tested", "given")
_COLOURS = {"wrong": "red", "doubt": "yellow"}


def overview(reports: Sequence[FileReport], unlisted: bool) -> Iterator[str]:
    """`unlisted` says that the single unchecked steps were left out above."""
    yield from _most_likely(reports)
    yield from _table([report for report in reports if report.error is None])
    steps = [step for x in reports for step in x.steps if step.verdict is Verdict.UNCHECKED]
    if steps:
        hint = " (--verbose lists them, and so does naming one file)" * unlisted
        yield style("Why steps are unchecked", bold=True) + f"{hint}:"
        yield from _reasons(steps)
        yield ""


def _most_likely(reports: Sequence[FileReport]) -> Iterator[str]:
    """Where to start, when there are too many findings to see at once."""
    ranked = most_likely_first(reports)
    if len(ranked) > MAX_LIKELY // 2:
        yield style("The most likely slips", bold=True) + ":"
        for report, finding in ranked[:MAX_LIKELY]:
            span = focus(finding)
            cell = f"cell {span.source.cell}:" * bool(span.source.cell)
            message = shorten(finding.message, 110, placeholder=" …")
            yield printable(f"  {report.path}:{cell}{span.line}: {message}")
        yield ""


def _table(reports: list[FileReport]) -> Iterator[str]:
    """The files that need the most attention, in the course's order."""
    if not reports:
        return
    counts = [category_counts([report]) for report in reports]
    ranked = sorted(range(len(reports)), key=lambda at: [-counts[at][x] for x in _COLUMNS[:3]])
    kept = MAX_FILES if len(reports) == MAX_FILES else MAX_FILES - 1
    folder = common_folder(reports)
    rows = [(reports[at].path.removeprefix(folder), counts[at]) for at in sorted(ranked[:kept])]
    if rest := [reports[at] for at in ranked[kept:]]:
        rows.append((counted(len(rest), "other file"), category_counts(rest)))
    names = [_shortened(name) for name in (folder or "file", *(name for name, _ in rows))]
    title, *names = (name + " " * (max(map(width, names)) - width(name)) for name in names)
    yield style("  ".join([title, *_COLUMNS]), bold=True)
    for name, (_, own) in zip(names, rows, strict=True):
        yield "  ".join([name, *(_cell(column, own[column]) for column in _COLUMNS)])
    yield ""


def _shortened(name: str) -> str:
    return printable(name if len(name) <= _MAX_NAME else "…" + name[1 - _MAX_NAME :])


def _cell(column: str, count: int) -> str:
    text = f"{count or '·':>{len(column)}}"
    return style(text, fg=_COLOURS[column], bold=True) if count and column in _COLOURS else text


def _reasons(steps: list[Step]) -> Iterator[str]:
    for code, count in Counter(step.code for step in steps).most_common(MAX_REASONS):
        entry = explanations()[code]
        yield f"{count:>6,}  {style(code, fg='cyan')}: {entry.summary}"
        if code is Code.UNKNOWN_COMMAND and (names := _commands(steps)):
            yield printable(f"        The commonest: {names}.")
        yield f"        {entry.remedy}"


def _commands(steps: list[Step]) -> str:
    quoted = Counter(
        name
        for step in steps
        if step.code is Code.UNKNOWN_COMMAND
        for name in re.findall(r"`([^`]{1,40})`", step.message)[:1]
    )
    return ", ".join(f"{name} ({count})" for name, count in quoted.most_common(5))
