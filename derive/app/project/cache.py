"""Results kept between runs, in the user's own cache folder and never in a project's."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome, digest
from derive.text.files import replace_file

KEEP_DAYS = 30
_RESULT_MODULES = {"derive.text.results", "derive.text.source", RunOutcome.__module__}


def cache_folder() -> Path:
    named = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or ""
    return Path(named if os.path.isabs(named) else os.path.expanduser("~/.cache"), "derive")


def recall(note: Note) -> RunOutcome | Note:
    """Its last outcome, or if a file has changed, the note with the rulings of that."""
    try:
        key, outcome = _ResultsOnly(io.BytesIO(_entry(note).read_bytes())).load()
        digests, rulings = outcome.digests, outcome.rulings
    except Exception:  # whatever is wrong with an entry, checking again mends it
        key = None
    if key != _key(note):
        return replace(note, rulings={})
    unchanged = all(digest(path) == old for path, old in digests.items())
    return outcome if unchanged else replace(note, rulings=rulings)


def remember(note: Note, outcome: RunOutcome) -> None:
    if outcome.repeatable and outcome.digests.get(str(note.path)):
        with suppress(OSError):
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(_entry(note), pickle.dumps((_key(note), outcome)))


def forget_old() -> None:
    with suppress(OSError):
        for entry in cache_folder().glob("*.result"):
            if entry.stat().st_mtime < time.time() - KEEP_DAYS * 86_400:
                entry.unlink()


class _ResultsOnly(pickle.Unpickler):
    """Builds our result types and nothing else, so an entry cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules[module], name) if module in _RESULT_MODULES else None
        if not isinstance(found, type) or found.__module__ != module:
            raise pickle.UnpicklingError(f"{module}.{name} is not a result type")
        return found


def _entry(note: Note) -> Path:
    name = os.fsencode(f"{os.path.abspath(note.path)}\0{note.path}")
    return cache_folder() / f"{hashlib.sha256(name).hexdigest()[:32]}.result"


def _key(note: Note) -> tuple[object, ...]:
    settings = note.settings
    root = os.path.realpath(settings.root)
    results = repr(settings.results)
    return code_digest(), root, settings.macros, settings.declarations, settings.work, results


@cache
def code_digest() -> str:
    """Covers our own files, since a working tree changes without changing its version."""
    total = hashlib.sha256(sys.version.encode())
    for folder, children, files in os.walk(Path(__file__).parents[2]):
        children[:] = sorted(set(children) - {"__pycache__"})
        for name in sorted(files):
            total.update(os.fsencode(name + digest(os.path.join(folder, name))))
    flint = find_spec("flint")
    total.update(digest(flint.origin or "").encode() if flint else b"")
    return total.hexdigest()
