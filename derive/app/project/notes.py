"""Finding the notes under the paths that a user names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pathspec import GitIgnoreSpec

from derive.app.project.settings import Settings, SettingsFinder
from derive.text.documents import SUFFIXES, DocumentError
from derive.text.documents.formats import UNREAD, format_of
from derive.text.documents.loading import load
from derive.text.results import Code, FileReport, Notice
from derive.text.source import Source, Span
from derive.text.wording import counted

_STYLES = (".sty", ".cls")
_NOT_NOTES = {"node_modules", "__pycache__", "site-packages", "_site", "_build", "_book", "_freeze"}


@dataclass(frozen=True)
class Note:
    """`rulings` are those of its last check, or None if none are to be kept."""

    path: Path
    settings: Settings
    unsaved: str | None = None
    rulings: Mapping[bytes, bytes] | None = field(default=None, compare=False, repr=False)


def find_notes(paths: Iterable[Path], force_exclude: bool = False) -> list[Note | FileReport]:
    """Each note once, in a fixed order. A folder that yields none becomes a report of why."""
    finder = SettingsFinder()
    found: dict[str, Note | FileReport] = {}
    for path in paths:
        if os.path.isdir(path):
            entries = list(_walk(path, finder)) or [FileReport(str(path), error=_no_notes())]
        elif path.suffix in _STYLES and path.is_file():  # it stands for the notes that may use it
            notes = (each for each in _walk(path.parent, finder) if isinstance(each, Note))
            entries = [each for each in notes if format_of(each.path) == "latex"]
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
    unread: list[Path] = []
    for name, folders, files in os.walk(top, onerror=errors.append):
        folder = Path(name)
        settings = finder.find(folder, top)
        left_out = partial(_is_left_out, settings=settings, rules=_ignore_rules(folder))
        folders[:] = sorted(
            child
            for child in folders
            if not (_is_machinery(folder / child) or left_out(folder / child))
        )
        stems = {
            Path(file).stem
            for file in files
            if SUFFIXES.get(Path(file).suffix.lower(), "html") not in ("html", "word")
        }
        for path in (folder / file for file in sorted(files) if not file.startswith((".", "~$"))):
            suffix = path.suffix.lower()
            special = os.path.exists(path) and not os.path.isfile(path)
            is_output = path.stem in stems and SUFFIXES.get(suffix, "html") in ("html", "word")
            if special or is_output or left_out(path):
                continue
            if suffix in SUFFIXES and (SUFFIXES[suffix] != "html" or _has_maths(path)):
                yield Note(path, settings)
            unread += [path] * (suffix in UNREAD)
    for error in errors:
        yield FileReport(error.filename, error=f"it cannot be opened: {error.strerror}")
    if unread:
        kinds = ", ".join(sorted({path.suffix.lower() for path in unread}))
        message = (
            f"{counted(len(unread), 'file')} ({kinds}) with no source of the same name went unread"
        )
        notice = Notice(Span(Source(str(top), ""), 0, 0), Code.NO_MATHS, message)
        yield FileReport(str(top), warnings=(notice,))


def _has_maths(page: Path) -> bool:
    """A site's templates are HTML too, and are no notes."""
    try:
        return (
            bool(re.search(r"<math\b|\\[\[(]|\$\$|math/tex", load(page).text))
            and "_layouts" not in page.parts
        )
    except DocumentError:
        return False


def _ignore_rules(folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
    """Those of the folder and of each above it in its repository, nearest first."""
    rules = []
    for above in (here := folder.absolute(), *here.parents):
        with suppress(DocumentError):
            rules.append(
                (above, GitIgnoreSpec.from_lines(load(above / ".gitignore").text.splitlines()))
            )
        if (above / ".git").exists():
            return rules
    return []


def _is_left_out(path: Path, settings: Settings, rules: list[tuple[Path, GitIgnoreSpec]]) -> bool:
    for folder, spec in rules:
        name = path.absolute().relative_to(folder).as_posix() + "/" * os.path.isdir(path)
        if (ignored := spec.check_file(name).include) is not None:
            return ignored or settings.excludes(path)
    return settings.excludes(path)


def _is_machinery(folder: Path) -> bool:
    hidden = folder.name.startswith(".")
    return hidden or folder.name in _NOT_NOTES or os.path.exists(folder / "pyvenv.cfg")
