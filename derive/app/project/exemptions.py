"""Setting findings aside: ignored codes, and a baseline of the findings that a course had."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from derive.app.project.settings import Settings, SettingsError
from derive.text.documents.formats import CONVERTED, format_of
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, load
from derive.text.documents.model import DocumentError
from derive.text.documents.spellings import unspelled
from derive.text.files import relative, replace_file
from derive.text.results import Code, FileReport, Notice, Step, Verdict
from derive.text.source import Source, Span

BASELINE_VERSION = 1
# A finding's file, code and row. It has no line number, so it survives a move.
_Entry = tuple[str, str, str]
_FIELDS = ("path", "code", "row")


def without_ignored(report: FileReport, settings: Settings) -> FileReport:
    return _set_aside(report, lambda finding: finding.code in settings.ignore, "the settings")


def apply_baseline(
    file: Path, reports: Sequence[FileReport]
) -> tuple[list[FileReport], FileReport]:
    """The reports with the baseline's findings set aside, and one on its unused entries."""
    source, entries = _read(file)
    left = Counter(entries)
    on_row: dict[tuple[str, str], list[_Entry]] = {}
    for entry in left:
        on_row.setdefault(_row_of(entry), []).append(entry)

    def without_old(report: FileReport) -> FileReport:
        """A later version may give a row another code, or a doubt beside its step."""
        findings = [(each, _entry(file, report, each)) for each in _findings(report)]
        old: set[int] = set()
        for exactly in (True, False):
            for finding, own in findings:
                fitting = [own] if exactly else on_row.get(_row_of(own), [])
                unspent = next((entry for entry in fitting if left[entry]), None)
                if unspent and id(finding) not in old:
                    left[unspent] -= 1
                    old.add(id(finding))
        rows = {step.span for step in report.steps if id(step) in old}
        old |= {id(w) for w in report.warnings if w.code is Code.POSSIBLE_SLIP and w.span in rows}
        return _set_aside(report, lambda finding: id(finding) in old, "the baseline")

    kept = [without_old(report) for report in reports]
    checked = _checked(file, reports)
    unused = [
        _unused(source, entry)
        for entry, count in left.items()
        if count > 0 and (entry[0] in checked or not os.path.exists(file.parent / entry[0]))
    ]
    return kept, FileReport(str(file), warnings=tuple(unused))


def _row_of(entry: _Entry) -> tuple[str, str]:
    """A converted row's LaTeX is ours, and a later version may spell it another way."""
    path, _, row = entry
    return path, unspelled(row) if format_of(Path(path)) in CONVERTED else row


def write_baseline(file: Path, reports: Sequence[FileReport]) -> None:
    """Record today's findings. Those of files that were not checked this time are kept."""
    checked = _checked(file, reports)
    old = _read(file)[1] if os.path.exists(file) else []
    entries = [
        entry for entry in old if entry[0] not in checked and os.path.exists(file.parent / entry[0])
    ]
    for report in reports:
        entries += [_entry(file, report, finding) for finding in _findings(report)]
    rows = ",".join(f"\n  {_line(entry)}" for entry in sorted(entries))
    try:
        replace_file(file, f'{{"version": {BASELINE_VERSION}, "findings": [{rows}\n]}}\n'.encode())
    except OSError as error:
        raise SettingsError(f"{file}: it cannot be written: {error.strerror}") from error


def _findings(report: FileReport) -> list[Step | Notice]:
    return [*filter(_is_finding, report.steps), *report.warnings]


def _is_finding(step: Step) -> bool:
    return step.verdict in (Verdict.WRONG, Verdict.UNCHECKED)


def _set_aside(report: FileReport, chosen: Callable[[Step | Notice], bool], by: str) -> FileReport:
    def exempt(step: Step) -> Step:
        message = f"set aside by {by}; it was {step.verdict} ({step.code}): {step.message}"
        return Step(
            step.span, Verdict.GIVEN, Code.EXEMPT, message, step.latex, written=step.written
        )

    return replace(
        report,
        steps=tuple(
            exempt(step) if _is_finding(step) and chosen(step) else step for step in report.steps
        ),
        warnings=tuple(warning for warning in report.warnings if not chosen(warning)),
    )


def _relative(file: Path, report: FileReport) -> str:
    return relative(report.path, file.parent).as_posix()


def _checked(file: Path, reports: Sequence[FileReport]) -> set[str]:
    return {_relative(file, report) for report in reports if report.error is None}


def _entry(file: Path, report: FileReport, finding: Step | Notice) -> _Entry:
    row = "" if finding.code is Code.NO_MATHS else "".join(finding.span.text.split())
    return _relative(file, report), finding.code.value, row


def _line(entry: _Entry) -> str:
    return json.dumps(dict(zip(_FIELDS, entry, strict=True)))


def _unused(source: Source, entry: _Entry) -> Notice:
    start = source.text.find(_line(entry))
    span = Span(source, start, start + len(_line(entry))) if start >= 0 else Span(source, 0, 0)
    message = f"{entry[0]} no longer has this {entry[1]} finding; --update-baseline removes it"
    return Notice(span, Code.UNUSED_EXEMPTION, message)


def _read(file: Path) -> tuple[Source, list[_Entry]]:
    if not os.path.exists(file):
        raise SettingsError(f"{file}: there is no such baseline; --update-baseline writes it")
    try:
        text = load(file, MAX_NOTEBOOK_SIZE).text.replace("\r\n", "\n")
        content = json.loads(text)
        if content["version"] != BASELINE_VERSION:
            raise DocumentError(f"it has version {content['version']}, not {BASELINE_VERSION}")
        entries = [(str(x["path"]), str(x["code"]), str(x["row"])) for x in content["findings"]]
    except DocumentError as error:
        raise SettingsError(f"{file}: {error}") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise SettingsError(f"{file}: it is not a baseline that derive wrote") from error
    return Source(str(file), text), entries
