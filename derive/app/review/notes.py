"""A review of some notes: what is still to be asked, and keeping what was answered."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from derive.app.project.notes import Note, find_notes
from derive.app.project.parts import units_of
from derive.app.project.run import Options, check_paths
from derive.app.readings.paragraphs import paragraph_of, texts_of
from derive.app.readings.store import (
    FILE_NAME,
    NoteReadings,
    ReadingsError,
    name_in,
    read_readings,
    write_readings,
)
from derive.app.review.answers import AnswerError, readings_in
from derive.app.review.passages import CheckedNote, passages_of
from derive.app.review.questions import Question, question_id, question_on
from derive.judging.explicit_rows import macros_of
from derive.text.documents import DocumentError, read
from derive.text.documents.model import Heading, Maths
from derive.text.results import FileReport

_ID = re.compile(r"\w+-([0-9]{1,9})-([0-9]{1,9})(-again)?")


class Review:
    """It checks the notes as it is made. After answers, a new one finds what is left to ask."""

    def __init__(self, paths: Iterable[Path], options: Options) -> None:
        paths = list(paths)
        self.reports = check_paths(paths, options)
        found = [each for each in find_notes(paths) if isinstance(each, Note)]
        self._notes = list(_checked_notes(units_of(found), self.reports))

    def questions(self) -> list[Question]:
        stored = {root: _read(root) for root in {note.root for note in self._notes}}
        return [
            question_on(passage)
            for note in self._notes
            for kept in [stored[note.root].get(note.name, NoteReadings())]
            for passage in passages_of(note, kept.standing_in(note.text))
        ]

    def keep(self, identifier: str, answer: Any) -> list[str]:
        """Store an answer at once, and say which of its rows could not be used."""
        note, asked, again = self._asked(identifier)
        readings, faults = readings_in(answer, note.text, asked)
        if faults and not readings:
            raise AnswerError(faults[0])
        stored = _read(note.root)
        kept = stored[note.name] = stored.get(note.name, NoteReadings()).standing_in(note.text)
        keys = {paragraph_of(at) for number, at in note.text.anchors.items() if number in asked}
        if again:
            rows = {(each.at, each.row) for each in readings}
            kept.readings = [each for each in kept.readings if (each.at, each.row) not in rows]
            kept.asked_again |= keys & kept.asked
        else:
            kept.readings = [each for each in kept.readings if paragraph_of(each.at) not in keys]
            kept.asked |= keys
        kept.readings += readings
        kept.readings.sort(key=lambda each: note.text.by_anchor[each.at].number)
        with _naming_the_file(note.root):
            write_readings(note.root, stored)
        return faults

    def _asked(self, identifier: str) -> tuple[CheckedNote, range, bool]:
        if parts := _ID.fullmatch(identifier):
            first, last, again = int(parts[1]), int(parts[2]), bool(parts[3])
            for note in self._notes:
                fits = first in note.text.lines and last in note.text.lines
                if fits and question_id(note, first, last, again) == identifier:
                    return note, range(first, last + 1), again
        raise AnswerError("it answers no question on these notes as they now stand")


def _checked_notes(units: list[Note], reports: list[FileReport]) -> Iterator[CheckedNote]:
    waiting = {
        os.path.realpath(each.path): each for each in reports if each.steps and not each.error
    }
    for unit in units:
        root = unit.settings.root
        with suppress(DocumentError):  # its report says why
            document = read(unit.path, root, chapters=False)
            macros = macros_of(document, unit.settings.macros)
            for path, text in texts_of(document).items():
                if report := waiting.pop(os.path.realpath(path), None):
                    own = [block for block in document.blocks if block.span.source.path == path]
                    maths = [block.span for block in own if isinstance(block, Maths)]
                    titles = [block.span for block in own if isinstance(block, Heading)]
                    yield CheckedNote(
                        root, name_in(root, path), text, report, maths, titles, macros
                    )


def _read(root: Path) -> dict[str, NoteReadings]:
    with _naming_the_file(root):
        return read_readings(root)


@contextmanager
def _naming_the_file(root: Path) -> Iterator[None]:
    try:
        yield
    except ReadingsError as error:
        raise ReadingsError(f"{root / FILE_NAME}: {error}") from error
