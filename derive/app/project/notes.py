"""Finding the notes under the paths that a user names."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from derive.app.project.ignoring import IgnoreRules
from derive.app.project.renderings import RENDERED, adds_nothing
from derive.app.project.settings import Settings, SettingsFinder
from derive.text.documents import SUFFIXES, DocumentError
from derive.text.documents.builder import is_inside
from derive.text.documents.formats import UNREAD, format_of
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, load
from derive.text.results import Code, FileReport, Notice
from derive.text.source import Source, Span
from derive.text.wording import counted

_STYLES = (".sty", ".cls")
# Prices and jQuery calls stand between dollars too, but not as an equation does.
_EQUATION = re.compile(r"\$[^$;]{0,500}=[^$;]{0,500}\$(?![\w({])")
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
    links: list[Path] = []
    for name, folders, files in os.walk(top, onerror=errors.append):
        folder = Path(name)
        settings, rules = finder.find(folder, top), IgnoreRules.of(folder).below(top)
        wanted = [
            path
            for path in (folder / each for each in sorted([*folders, *files]))
            if not (_is_machinery(path) or rules.ignore(path) or settings.excludes(path))
        ]
        inner = [path for path in wanted if os.path.isdir(path)]
        folders[:] = [path.name for path in inner]
        links += [path for path in inner if path.is_symlink() and not is_inside(path, top)]
        # A broken link is kept, to be reported. A pipe or a device is not.
        regular = [path for path in wanted if os.path.isfile(path) or not os.path.exists(path)]
        yield from (Note(path, settings) for path in _notes_among(regular, files, settings))
        stems = {Path(file).stem for file in files if _format(file) not in (None, "text", "html")}
        unread += [p for p in regular if p.suffix.lower() in UNREAD and p.stem not in stems]
    for error in errors:
        yield FileReport(error.filename, error=f"it cannot be opened: {error.strerror}")
    messages = [f"{link} is a link to a folder elsewhere; name it to check it" for link in links]
    if unread:
        kinds = ", ".join(sorted({path.suffix.lower() for path in unread}))
        messages.append(
            f"{counted(len(unread), 'file')} ({kinds}) with no source of the same name went unread"
        )
    if messages:
        start = Span(Source(str(top), ""), 0, 0)
        notices = tuple(Notice(start, Code.NO_MATHS, message) for message in messages)
        yield FileReport(str(top), warnings=notices)


def _format(name: str) -> str | None:
    return SUFFIXES.get(Path(name).suffix.lower())


def _notes_among(paths: list[Path], neighbours: list[str], settings: Settings) -> Iterator[Path]:
    sources = defaultdict(list)
    for name in neighbours:
        if _format(name) not in (None, *RENDERED):
            sources[Path(name).stem].append(name)
    for path in paths:
        format = _format(path.name)
        if format is None or (format == "html" and not _has_maths(path)):
            continue
        own = [path.with_name(name) for name in sources[path.stem]] if format in RENDERED else []
        if not (own and adds_nothing(path, own, settings.root)):
            yield path


def _has_maths(page: Path) -> bool:
    """A site's templates are HTML too, and are no notes."""
    from derive.text.documents.pages import has_maths  # slow to import, and rarely needed

    if "_layouts" in page.parts:
        return False
    try:
        text = load(page, MAX_NOTEBOOK_SIZE).text
    except DocumentError:
        return True  # checking it will say what is wrong
    return has_maths(text) or bool(_EQUATION.search(text))


def _is_machinery(path: Path) -> bool:
    hidden = path.name.startswith((".", "~$"))
    return hidden or path.name in _NOT_NOTES or os.path.exists(path / "pyvenv.cfg")
