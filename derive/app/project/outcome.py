"""Checking one note, whatever goes wrong."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from derive.app.project.notes import Note
from derive.app.project.settings import Settings
from derive.app.readings.store import FILE_NAME
from derive.text.backstop import OUT_OF_MEMORY, OUT_OF_TIME, limited
from derive.text.documents import Document, DocumentError, read
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE
from derive.text.documents.model import Maths, Skipped
from derive.text.documents.written import as_written
from derive.text.results import Code, FileReport, Notice, Step
from derive.text.source import Source, Span

_BOOK_FILES = (".tex", ".ltx", ".sty", ".cls", ".Rnw", ".Rmd", ".rmd", ".html")
_ROWS_PER_FILE = 4  # the time and memory for what belongs to no one row


@dataclass(frozen=True)
class RunOutcome:
    """`digests` holds every file that the report depends on, and `parts` the included ones."""

    report: FileReport
    digests: dict[str, str] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    rulings: dict[bytes, bytes] = field(default_factory=dict)

    @property
    def repeatable(self) -> bool:
        """False where the machine, and not the note, may have decided the result."""
        findings: list[Step | Notice] = [*self.report.steps, *self.report.warnings]
        return self.report.error is None and not any(
            each.code is Code.INTERNAL_ERROR
            or OUT_OF_TIME in each.message
            or OUT_OF_MEMORY in each.message
            for each in findings
        )


def digest(path: str) -> str:
    """A hash of a file's content, or "" if there is none to read.

    A folder stands for the names in it that could be a book's main file, chapters or macros.
    """
    try:
        if os.path.isdir(path):
            names = sorted(name for name in os.listdir(path) if name.endswith(_BOOK_FILES))
            return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_NOTEBOOK_SIZE:
            return ""
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def check_note(note: Note) -> RunOutcome:
    path = str(note.path)
    readings_file = str(note.settings.root / FILE_NAME)
    digests = {path: digest(path), readings_file: digest(readings_file)}
    parts: list[str] = []

    def document() -> Document:
        result = read(note.path, note.settings.root, note.unsaved, chapters=False)
        digests.update({other: digest(other) for other in result.included if other != path})
        parts.extend(result.parts)
        return result

    rulings = None if note.rulings is None else dict(note.rulings)
    report = check_guarded(path, document, note.settings, rulings, digests[readings_file])
    return RunOutcome(report, digests, tuple(parts), rulings or {})


def check_guarded(
    path: str,
    document: Callable[[], Document],
    settings: Settings,
    rulings: dict[bytes, bytes] | None = None,
    reviewed: str = "",
) -> FileReport:
    """`reviewed` is the digest of the project's readings, if it has any."""
    # Imported here so that a run served from the cache never loads the checker.
    from derive.judging.checker import check_document

    def check() -> tuple[Document, FileReport]:
        note = document()
        readings = []
        if reviewed:
            from derive.app.readings.placing import readings_of

            readings = list(readings_of(note, settings.root, reviewed))
        report = check_document(
            note,
            settings.macros,
            settings.declarations,
            settings.work,
            settings.results,
            rulings,
            readings,
        )
        return note, as_written(report, note, settings.macros)

    try:
        note, report = limited(check, rows=_ROWS_PER_FILE)
    except (DocumentError, TimeoutError, MemoryError) as error:
        return FileReport(path, error=str(error) or OUT_OF_MEMORY)
    except Exception as error:
        reason = f"{type(error).__name__}: {str(error)[:200]}"
        return FileReport(path, error=f"derive failed on it, which is a bug in derive ({reason})")
    # What a chapter inherits is reported with the file that says it.
    foreign = set(note.included) - {path, *note.parts}
    own = (warning for warning in report.warnings if warning.span.source.path not in foreign)
    report = replace(report, warnings=tuple(own))
    if note.chapters or any(isinstance(block, Maths | Skipped) for block in note.blocks):
        return report
    empty = Notice(Span(Source(path, ""), 0, 0), Code.NO_MATHS, "no maths was found in this file")
    return replace(report, warnings=(*report.warnings, empty))
