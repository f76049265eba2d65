"""Waiting for a note, or anything that its result depends on, to be saved."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from watchfiles import Change, DefaultFilter, watch

from derive.app.project.settings import project_of
from derive.app.readings.store import FILE_NAME
from derive.text.documents import SUFFIXES

_WATCHED = {*SUFFIXES, ".sty", ".cls", ".toml"}


def saves(paths: Sequence[Path], baseline: Path | None) -> Iterator[None]:
    """Yields once as soon as the watch is set, so that no save is missed, then after each save."""
    named = {os.path.abspath(path) for path in [*paths, baseline] if path}
    roots = {project_of(path).resolve() for path in paths}
    named |= {str(root / FILE_NAME) for root in roots}
    ordinary = DefaultFilter()

    def matters(change: Change, path: str) -> bool:
        return path in named or (Path(path).suffix.lower() in _WATCHED and ordinary(change, path))

    # Folders are watched, not files, since editors save by replacing the file.
    events = watch(
        *(root for root in roots if root.is_dir()),
        watch_filter=matters,
        rust_timeout=100,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for count, changes in enumerate(events):
        if changes or count == 0:
            yield
