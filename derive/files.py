"""Writing a file so that a reader sees either the old bytes or the new ones."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path


def replace_file(path: Path, data: bytes) -> None:
    """Write atomically, through any symbolic link, and keep the permissions of an existing file."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derive-") as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
