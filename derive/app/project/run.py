"""One run of the checker over files, folders or text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path

from derive.app.project import cache
from derive.app.project.archives import check_archive, is_archive
from derive.app.project.exemptions import apply_baseline, without_ignored, write_baseline
from derive.app.project.notes import Note, find_notes
from derive.app.project.outcome import RunOutcome, check_guarded
from derive.app.project.parts import by_file, left_out, units_of
from derive.app.project.settings import Settings, SettingsError
from derive.app.project.workers import check_all
from derive.app.readings.store import FILE_NAME, ReadingsError, read_readings
from derive.text.documents import read_text
from derive.text.results import FileReport


@dataclass(frozen=True)
class Options:
    """`progress` is told how many of how many notes are done."""

    cache: bool = True
    jobs: int | None = None
    baseline: Path | None = None
    update_baseline: bool = False
    force_exclude: bool = False
    progress: Callable[[int, int], None] | None = None


def check_paths(paths: Iterable[Path], options: Options) -> list[FileReport]:
    paths = list(paths)
    inside = replace(options, cache=False, baseline=None, update_baseline=False)
    packed = [
        report
        for path in filter(is_archive, paths)
        for report in check_archive(path, lambda folder: check_paths([folder], inside))
    ]
    entries = find_notes(filterfalse(is_archive, paths), options.force_exclude)
    notes = [entry for entry in entries if isinstance(entry, Note)]
    if options.update_baseline and not all(_baseline(note, options) for note in notes):
        raise SettingsError("name the baseline with --baseline FILE, or in the settings")
    reports, baselines = [], []
    named = {str(note.path) for note in notes}
    units = units_of(notes)
    outcomes = _outcomes(units, options)
    # Where a main file failed, the files that it would have reported are checked on their own.
    left = left_out(notes, outcomes)
    units, outcomes = units + left, outcomes + _outcomes(left, options)
    for index, report in by_file(outcomes, [str(note.path) for note in notes]):
        if report.path not in named and units[index].settings.excludes(Path(report.path)):
            continue
        reports.append(without_ignored(report, units[index].settings))
        baselines.append(_baseline(units[index], options))
    for file in filter(None, dict.fromkeys(baselines)):
        members = [index for index, own in enumerate(baselines) if own == file]
        group = [reports[index] for index in members]
        if options.update_baseline:
            write_baseline(file, group)
        group, unused = apply_baseline(file, group)
        for index, report in zip(members, group, strict=True):
            reports[index] = report
        reports += [unused] if unused.warnings else []
    reports += _unreadable_readings({note.settings.root for note in notes})
    return reports + packed + [entry for entry in entries if isinstance(entry, FileReport)]


def check_string(text: str, format: str, path: str, settings: Settings) -> FileReport:
    report = check_guarded(path, lambda: read_text(text, format, path), settings)
    return without_ignored(report, settings)


def _unreadable_readings(roots: Iterable[Path]) -> Iterator[FileReport]:
    for root in sorted(roots):
        try:
            read_readings(root)
        except ReadingsError as error:
            yield FileReport(str(root / FILE_NAME), error=str(error))


def _baseline(note: Note, options: Options) -> Path | None:
    return options.baseline or note.settings.baseline


def _outcomes(notes: list[Note], options: Options) -> list[RunOutcome]:
    recalled = {note.path: cache.recall(note) if options.cache else note for note in notes}
    known = {path: found for path, found in recalled.items() if isinstance(found, RunOutcome)}
    fresh = [found for found in recalled.values() if isinstance(found, Note)]

    def done(note: Note, outcome: RunOutcome) -> None:
        known[note.path] = outcome
        if options.cache:
            cache.remember(note, outcome)
        if options.progress:
            options.progress(len(known), len(notes))

    check_all(fresh, options.jobs, done)
    if options.cache and len(fresh) > 1:
        cache.forget_old()
    return [known[note.path] for note in notes]
