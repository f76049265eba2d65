"""Naming files, and writing one so that a reader sees either the old bytes or the new ones."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import tempfile
from pathlib import Path


def relative(path: str | Path, start: str | Path = ".") -> Path:
    """On Windows no relative path leads to another drive, so that one is absolute."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return Path(os.path.abspath(path))


def replace_file(path: Path, data: bytes) -> None:
    """Write atomically, through any symbolic link, and keep an existing file's mode and owner."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derive-") as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(data)
        if target.exists():
            status = target.stat()
            if not status.st_mode & stat.S_IWUSR:
                raise PermissionError(errno.EACCES, "it is read-only")
            shutil.copymode(target, draft)
            if (status.st_uid, status.st_gid) != (draft.stat().st_uid, draft.stat().st_gid):
                os.chown(draft, status.st_uid, status.st_gid)
        draft.replace(target)
