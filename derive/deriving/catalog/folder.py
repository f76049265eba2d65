"""A folder of generated files, which may hold other people's files too.

Each file that we write names its own path in its first line. That line, and nothing else, makes
a file ours to replace or remove, so a renamed copy is safe.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from derive.text.files import replace_file

_COMMENTS = {".py": "# {}", ".tex": "% {}", ".md": "<!-- {} -->"}


class ForeignFileError(OSError):
    """A file that we did not write stands where one of ours should go."""


def _stamp(name: str) -> str:
    sentence = f"Written by `derive build` as {name}. The next build undoes any edit."
    return _COMMENTS[Path(name).suffix].format(sentence)


def _is_ours(folder: Path, name: str) -> bool:
    path = folder / name
    if path.suffix not in _COMMENTS or path.is_symlink() or not path.is_file():
        return False
    stamp = _stamp(name).encode()
    with path.open("rb") as file:
        return file.read(len(stamp)) == stamp


@dataclass(frozen=True)
class Plan:
    """How a folder differs from what it should hold. `foreign` files block a build."""

    folder: Path
    contents: Mapping[str, bytes]
    missing: tuple[str, ...]
    changed: tuple[str, ...]
    leftover: tuple[str, ...]
    foreign: tuple[str, ...]

    @property
    def is_stale(self) -> bool:
        return bool(self.missing or self.changed or self.leftover or self.foreign)

    def apply(self) -> None:
        """Does nothing at all if a foreign file is in the way."""
        if self.foreign:
            paths = ", ".join(str(self.folder / name) for name in self.foreign)
            raise ForeignFileError(
                f"will not overwrite what `derive build` did not write: {paths}."
                " Move it away, or choose another folder with --out."
            )
        for name in self.missing:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name in self.missing + self.changed:
            replace_file(self.folder / name, self.contents[name])
        for name in self.leftover:
            (self.folder / name).unlink()


def plan(folder: Path, texts: Mapping[str, str]) -> Plan:
    contents = {name: f"{_stamp(name)}\n{texts[name]}".encode() for name in sorted(texts)}
    present = {
        path.relative_to(folder).as_posix()
        for directory in {(folder / name).parent for name in texts}
        if directory.is_dir()
        for path in directory.iterdir()
    }
    ours = {name for name in present if _is_ours(folder, name)}
    # Git may have checked the files out with Windows line ends.
    found = {name: (folder / name).read_bytes().replace(b"\r\n", b"\n") for name in ours}
    return Plan(
        folder,
        contents,
        missing=tuple(name for name in contents if name not in present),
        changed=tuple(name for name in contents if name in ours and found[name] != contents[name]),
        leftover=tuple(sorted(ours - contents.keys())),
        foreign=tuple(name for name in contents if name in present - ours),
    )
