"""Noticing that a file which a report rests on has changed, in the editor or outside it.

Files are polled, since many editors do not watch them for a server.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from derive.app.project.outcome import digest
from derive.app.project.settings import Settings, SettingsError, SettingsFinder

POLL = 0.5  # seconds


def settings_of(note: Path) -> Settings | str:
    """The settings in force, or what is wrong with them."""
    try:
        return SettingsFinder().find(note.parent, note.parent)
    except SettingsError as error:
        return str(error)


async def changed(note: Path, settings: Settings | str, digests: Mapping[str, str]) -> None:
    """Return once the settings, or a file other than the note, are no longer as given."""
    others = {path: old for path, old in digests.items() if path != str(note)}
    while settings_of(note) == settings and all(_digest(p) == old for p, old in others.items()):
        await asyncio.sleep(POLL)


def _digest(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return _digest_as_of(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=10_000)
def _digest_as_of(path: str, *status: int) -> str:
    return digest(path)
