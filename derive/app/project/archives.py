"""A project in a zip file, as Overleaf hands one out."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from derive.text.documents import DocumentError
from derive.text.documents.loading import MAX_UNPACKED_SIZE, check_size
from derive.text.results import FileReport
from derive.text.source import Source

MAX_MEMBERS = 20_000


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def check_archive(path: Path, check: Callable[[Path], list[FileReport]]) -> list[FileReport]:
    """Its files are named as if the zip were a folder."""
    with TemporaryDirectory() as folder:
        try:
            _unpack(path, Path(folder))
        except DocumentError as error:
            return [FileReport(str(path), error=str(error))]
        sources: dict[Source, Source] = {}
        return [_renamed(report, folder, str(path), sources) for report in check(Path(folder))]


def _unpack(path: Path, folder: Path) -> None:
    """`extractall` keeps every path inside the folder, and makes no links."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise DocumentError(f"it holds more than {MAX_MEMBERS:,} files")
            check_size(sum(member.file_size for member in members), MAX_UNPACKED_SIZE)
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, OSError, EOFError) as error:
        raise DocumentError(f"it cannot be unpacked: {error}") from error
    (folder / "derive.toml").touch()  # so that no settings or files outside it are looked for


def _renamed(value: Any, old: str, new: str, sources: dict[Source, Source]) -> Any:
    if type(value) is str:
        return value.replace(old, new)
    if isinstance(value, Source):
        return sources.setdefault(value, replace(value, path=value.path.replace(old, new)))
    if isinstance(value, tuple):
        return tuple(_renamed(each, old, new, sources) for each in value)
    if not is_dataclass(value) or isinstance(value, type):
        return value
    parts = {f.name: _renamed(getattr(value, f.name), old, new, sources) for f in fields(value)}
    return replace(value, **parts)
