"""Finding the notes under the paths that a user names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from derive.documents import SUFFIXES
from derive.project.settings import Settings, SettingsFinder
from derive.results import FileReport

_NOT_NOTES = {"node_modules", "__pycache__", "site-packages", "_site", "_build", "_book", "_freeze"}


@dataclass(frozen=True)
class Note:
    path: Path
    settings: Settings


def find_notes(paths: Iterable[Path], force_exclude: bool = False) -> list[Note | FileReport]:
    """Each note once, in a fixed order. A folder that yields none becomes a report of why."""
    finder = SettingsFinder()
    found: dict[str, Note | FileReport] = {}
    for path in paths:
        if os.path.isdir(path):
            entries = list(_walk(path, finder)) or [FileReport(str(path), error=_no_notes())]
        else:
            note = Note(path, finder.find(path.parent, path.parent))
            entries = [] if force_exclude and note.settings.excludes(path) else [note]
        for entry in entries:
            found.setdefault(os.path.realpath(entry.path), entry)
    return list(found.values())


def _no_notes() -> str:
    return f"the folder holds no notes that are not excluded (looked for {' '.join(SUFFIXES)})"


def _walk(top: Path, finder: SettingsFinder) -> Iterator[Note | FileReport]:
    errors: list[OSError] = []
    for name, folders, files in os.walk(top, onerror=errors.append):
        folder = Path(name)
        settings = finder.find(folder, top)
        folders[:] = sorted(
            child
            for child in folders
            if not _is_machinery(folder / child) and not settings.excludes(folder / child)
        )
        for path in (folder / file for file in sorted(files) if not file.startswith(".")):
            special = os.path.exists(path) and not os.path.isfile(path)
            if path.suffix.lower() in SUFFIXES and not special and not settings.excludes(path):
                yield Note(path, settings)
    for error in errors:
        yield FileReport(error.filename, error=f"it cannot be opened: {error.strerror}")


def _is_machinery(folder: Path) -> bool:
    hidden = folder.name.startswith(".")
    return hidden or folder.name in _NOT_NOTES or os.path.exists(folder / "pyvenv.cfg")
