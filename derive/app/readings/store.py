"""The file `derive-readings.json`."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from derive.app.readings.paragraphs import NoteText, paragraph_of
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, load
from derive.text.documents.model import DocumentError
from derive.text.files import replace_file
from derive.text.results import Opinion

FILE_NAME = "derive-readings.json"
VERSION = 1


class ReadingsError(ValueError):
    """The readings cannot be read or written. The message does not name the file."""


@dataclass(frozen=True)
class StoredHypothesis:
    """`at` is the anchor of the line that states it, or "" if it was recalled."""

    text: str
    at: str = ""


@dataclass(frozen=True)
class StoredReading:
    """What a model said of the line `at`. `row` picks one of several signs there."""

    at: str
    says: Opinion
    row: str = ""
    claim: str = ""
    given: tuple[StoredHypothesis, ...] = ()
    mended: str = ""
    reason: str = ""

    def stands_in(self, text: NoteText) -> bool:
        anchors = (self.at, *(each.at for each in self.given if each.at))
        return all(anchor in text.by_anchor for anchor in anchors)


@dataclass
class NoteReadings:
    """`asked` are the paragraphs that a model has read, and `asked_again` those it read twice."""

    readings: list[StoredReading] = field(default_factory=list)
    asked: set[str] = field(default_factory=set)
    asked_again: set[str] = field(default_factory=set)

    def standing_in(self, text: NoteText) -> NoteReadings:
        """A paragraph is to be read anew if it has changed, or if one that it cites has."""
        lapsed = {paragraph_of(each.at) for each in self.readings if not each.stands_in(text)}
        kept = [each for each in self.readings if each.stands_in(text)]
        current = text.keys - lapsed
        return NoteReadings(kept, self.asked & current, self.asked_again & current)


def name_in(root: Path, path: str) -> str:
    """How the file names a note."""
    return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(root))).as_posix()


def read_readings(root: Path) -> dict[str, NoteReadings]:
    if not os.path.lexists(root / FILE_NAME):
        return {}
    try:
        content = json.loads(load(_own_file(root), MAX_NOTEBOOK_SIZE).text)
        if content["version"] != VERSION:
            raise DocumentError(f"it has version {content['version']}, not {VERSION}")
        return {name: _note(entry) for name, entry in content["notes"].items()}
    except DocumentError as error:
        raise ReadingsError(str(error)) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        advice = "if a merge left it so, keep either version"
        raise ReadingsError(f"it is not as `derive review` wrote it; {advice}") from error


def write_readings(root: Path, notes: dict[str, NoteReadings]) -> None:
    """One reading or paragraph a line, in a fixed order, so that a diff shows what changed."""
    entries = [
        f'{_json(name)}: {{\n "readings": {_listed([_record(x) for x in note.readings])},\n'
        f' "asked": {_listed(sorted(note.asked))},\n'
        f' "asked_again": {_listed(sorted(note.asked_again))}\n}}'
        for name, note in sorted(notes.items())
        if note.readings or note.asked
    ]
    text = f'{{"version": {VERSION}, "notes": {{\n' + ",\n".join(entries) + "\n}}\n"
    try:
        replace_file(_own_file(root), text.encode(errors="replace"))
    except DocumentError as error:
        raise ReadingsError(str(error)) from error
    except OSError as error:
        raise ReadingsError(f"it cannot be written: {error.strerror}") from error


def _own_file(root: Path) -> Path:
    if os.path.islink(root / FILE_NAME):
        raise DocumentError("it is a link to another file")
    return root / FILE_NAME


def _note(entry: dict[str, Any]) -> NoteReadings:
    readings = [
        StoredReading(
            says=Opinion(each["says"]),
            given=tuple(StoredHypothesis(**_texts(x, "text", "at")) for x in each.get("given", ())),
            **_texts(each, "at", "row", "claim", "mended", "reason"),
        )
        for each in entry["readings"]
    ]
    return NoteReadings(
        readings, set(map(str, entry["asked"])), set(map(str, entry["asked_again"]))
    )


def _texts(record: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: str(record[name]) for name in names if name in record}


def _record(reading: StoredReading) -> dict[str, Any]:
    return asdict(reading, dict_factory=lambda pairs: {key: value for key, value in pairs if value})


def _listed(items: list[Any]) -> str:
    return "[" + ",".join(f"\n  {_json(item)}" for item in items) + "\n ]" if items else "[]"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
