"""Reporting each row under the file that holds it, when notes include one another."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome
from derive.text.documents.books.latex import contents
from derive.text.results import FileReport


def units_of(notes: Sequence[Note]) -> list[Note]:
    """What to check: a book's chapters one by one, and no file that comes with one of them."""
    units = {os.path.realpath(note.path): note for note in notes}
    chapters: dict[str, Note] = {}
    parts: set[str] = set()
    for note in notes:
        own, files = contents(note.path, note.settings.root)
        chapters |= {os.path.realpath(path): Note(path, note.settings) for path in own}
        parts.update(map(os.path.realpath, files))
    return [note for key, note in (chapters | units).items() if key in chapters or key not in parts]


def left_out(notes: Sequence[Note], outcomes: Sequence[RunOutcome]) -> list[Note]:
    covered = [outcome.report.path for outcome in outcomes]
    covered += [part for each in outcomes if each.report.error is None for part in each.parts]
    keys = set(map(os.path.realpath, covered))
    return [note for note in notes if os.path.realpath(note.path) not in keys]


def by_file(outcomes: Sequence[RunOutcome], paths: Sequence[str]) -> list[tuple[int, FileReport]]:
    """One report a file, each with the position of the outcome that it came from.

    A chapter that another note includes is reported as read there, with that note's macros and
    definitions, and its own separate result is dropped. The `paths` come first, in their order.
    """
    keys = [os.path.realpath(outcome.report.path) for outcome in outcomes]
    named = {os.path.realpath(path): path for path in paths}
    usable = [outcome for outcome in outcomes if outcome.report.error is None]
    included = {os.path.realpath(part) for outcome in usable for part in outcome.parts}
    reports: dict[str, tuple[int, FileReport]] = {}
    for index in sorted(range(len(outcomes)), key=lambda index: keys[index] in included):
        if keys[index] in reports:
            continue
        whole = outcomes[index].report
        parts = outcomes[index].parts if whole.error is None else ()
        for path in (whole.path, *parts):
            key = os.path.realpath(path)
            own = replace(_rows_of(whole, path, parts), path=named.get(key, path))
            if key in reports:
                reports[key] = reports[key][0], _merged(reports[key][1], own)
            elif key in named or own.steps or own.warnings or own.error:
                reports[key] = index, own
    order = {key: index for index, key in enumerate(named)}
    return [reports[key] for key in sorted(reports, key=lambda key: order.get(key, len(order)))]


def _rows_of(report: FileReport, path: str, parts: Sequence[str]) -> FileReport:
    def home(source: str) -> str:
        return source if source in parts else report.path

    return replace(
        report,
        steps=tuple(step for step in report.steps if home(step.span.source.path) == path),
        warnings=tuple(note for note in report.warnings if home(note.span.source.path) == path),
        objections=tuple(x for x in report.objections if home(x.span.source.path) == path),
        symbols=report.symbols if path == report.path else (),
    )


def _merged(first: FileReport, second: FileReport) -> FileReport:
    """A file included by two notes keeps every verdict that either reading gave it."""
    steps = {(step.span.start, step.verdict) for step in first.steps}
    warnings = {(note.span.start, note.code) for note in first.warnings}
    more_steps = [step for step in second.steps if (step.span.start, step.verdict) not in steps]
    more_warnings = [
        note for note in second.warnings if (note.span.start, note.code) not in warnings
    ]
    return replace(
        first, steps=(*first.steps, *more_steps), warnings=(*first.warnings, *more_warnings)
    )
