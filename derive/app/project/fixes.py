"""Applying suggested corrections to files, and leaving every other byte as it was."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from derive.text.documents import DocumentError
from derive.text.documents.builder import is_inside
from derive.text.documents.editing import edited
from derive.text.documents.formats import CONVERTED, SUFFIXES
from derive.text.files import relative, replace_file
from derive.text.results import FileReport, Verdict
from derive.text.source import Replacement


class Safety(IntEnum):
    SAFE = 1  # the mathematics is unchanged
    ONLY_REPAIR = 2
    SUGGESTED = 3


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes
    after: bytes
    corrections: int

    def patch(self) -> bytes:
        name = os.fsencode(relative(self.path).as_posix())
        tab = b"\t" * (b" " in name)  # how git and patch tell where such a name ends
        lines = difflib.diff_bytes(
            difflib.unified_diff,
            _lines(self.before),
            _lines(self.after),
            b"a/" + name + tab,
            b"b/" + name + tab,
        )
        return b"".join(
            line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
            for line in lines
        )

    def write(self, projects: Iterable[Path]) -> FileReport | None:
        """Make the change, or report why not."""
        if not any(is_inside(self.path, project) for project in projects):
            place = os.path.realpath(self.path)
            reason = f"it was not corrected: it lies outside the project, at {place}"
            return FileReport(str(self.path), error=reason)
        try:
            replace_file(self.path, self.after)
        except OSError as error:
            return FileReport(str(self.path), error=f"it cannot be written: {error.strerror}")
        return None


def _lines(data: bytes) -> list[bytes]:
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + [last] * bool(last)


def plan_changes(reports: Iterable[FileReport], up_to: Safety) -> Iterator[Change | FileReport]:
    """The change to each file, or a report of why it cannot be made."""
    files: dict[str, list[tuple[Replacement, ...]]] = {}
    for report in reports:
        for edits in _corrections(report, up_to):
            paths = {edit.span.source.path for edit in edits}
            # An edit inside a macro that the settings supply has no place in the note.
            if len(paths) == 1 and os.path.realpath(min(paths)) == os.path.realpath(report.path):
                files.setdefault(report.path, []).append(edits)
    for path, corrections in files.items():
        chosen = _disjoint(corrections)
        try:
            _refuse_unless_editable(Path(path))
            before, after = edited(Path(path), [edit for edits in chosen for edit in edits])
        except DocumentError as error:
            yield FileReport(path, error=f"it was not corrected: {error}")
        else:
            yield Change(Path(path), before, after, len(chosen))


def _refuse_unless_editable(path: Path) -> None:
    if SUFFIXES.get(path.suffix.lower()) in (None, *CONVERTED) or not path.is_file():
        raise DocumentError("derive does not edit this kind of file; make the change by hand")


def _corrections(report: FileReport, up_to: Safety) -> Iterator[tuple[Replacement, ...]]:
    yield from (warning.edits for warning in report.warnings if warning.edits)
    for step in report.steps:
        safety = Safety.ONLY_REPAIR if step.only_repair else Safety.SUGGESTED
        if step.edits and step.verdict is Verdict.WRONG and safety <= up_to:
            yield step.edits


def _disjoint(corrections: list[tuple[Replacement, ...]]) -> list[tuple[Replacement, ...]]:
    """Each correction whole or not at all. Of two that touch, the earlier one wins."""
    chosen = []
    taken: set[tuple[int | None, int]] = set()
    for edits in corrections:
        # Odd numbers are characters and even ones the gaps between, where insertions go.
        places = {
            (edit.span.source.cell, place)
            for edit in edits
            for place in range(2 * edit.span.start + 1, 2 * edit.span.end) or [2 * edit.span.start]
        }
        if taken.isdisjoint(places):
            taken |= places
            chosen.append(edits)
    return chosen
