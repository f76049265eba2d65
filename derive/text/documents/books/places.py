"""Where a note's book may be, and remembering what was read there."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TypeVar

from derive.text.documents.builder import is_inside
from derive.text.files import relative

LEVELS_ABOVE = 3
_MARKS = ("derive.toml", "pyproject.toml", ".git")
_REMEMBERED = 256
_Result = TypeVar("_Result")


def folders_above(path: Path, root: Path) -> list[Path]:
    """From the note's folder up to the project's; a few further if nothing marks the project."""
    folder = Path(os.path.abspath(path)).parent
    found, spare = [], 0 if _is_marked(root) else LEVELS_ABOVE
    for above in (folder, *folder.parents):
        if not is_inside(above, root):
            spare -= 1
        if spare < 0:
            break
        found.append(above if path.is_absolute() else relative(above))
    return found


def _is_marked(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _MARKS)


def widened(root: Path, folder: Path) -> Path:
    """The project, once a book is found in `folder`."""
    return root if is_inside(folder, root) else folder


def remembered(
    read: Callable[[Path, Path], tuple[_Result, Iterable[str]]],
) -> Callable[[Path, Path], _Result]:
    """`read` also names the files that it used. Its result is kept while they are unchanged."""
    known: dict[tuple[Path, Path, str], tuple[_Result, dict[str, object]]] = {}

    @wraps(read)
    def recall(path: Path, root: Path) -> _Result:
        key = path, root, os.getcwd()
        entry = known.pop(key, None)
        if entry is None or any(_stamp(file) != stamp for file, stamp in entry[1].items()):
            own = _stamp(str(path))
            result, files = read(path, root)
            entry = result, {**{file: _stamp(file) for file in files}, str(path): own}
        known[key] = entry
        if len(known) > _REMEMBERED:
            del known[next(iter(known))]
        return entry[0]

    return recall


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
