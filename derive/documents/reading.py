"""What is shared by all the files and cells that make up one note."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derive.documents.loading import MAX_NOTE_SIZE, check_size, load
from derive.documents.model import Block, DocumentError
from derive.source import Source

MAX_INCLUDE_DEPTH = 20
MAX_INCLUDES = 2_000


def source_of(path: str, text: str, cell: int | None = None) -> Source:
    return Source(path, re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), cell)


@dataclass(frozen=True)
class DisplayMacro:
    """A command that opens a display. Where it closes it too, `formula` numbers the argument."""

    closer: str
    arguments: int = 0
    formula: int | None = None
    readable: bool = True  # false if it adds maths of its own


@dataclass(frozen=True)
class Scope:
    """`name` is what ends it, unless it ends at the offset `until` of `source`.

    One with no `kind` has no blocks of its own, and only bounds the scopes inside it.
    """

    kind: str
    name: str
    source: Source
    until: int | None = None


@dataclass
class Reading:
    root: Path | None = None
    main: Path | None = None
    blocks: list[Block] = field(default_factory=list)
    included: dict[str, None] = field(default_factory=dict)
    parts: dict[str, None] = field(default_factory=dict)
    display_macros: dict[str, DisplayMacro] = field(default_factory=dict)
    closing_macros: dict[str, list[str]] = field(default_factory=dict)
    theorems: dict[str, str] = field(default_factory=dict)
    packages: set[str] = field(default_factory=set)
    scopes: list[Scope] = field(default_factory=list)
    in_preamble: bool = False
    _open: list[Path] = field(default_factory=list)
    _count: int = 0
    _size: int = 0

    def locate(self, names: Sequence[str]) -> Path | None:
        """The first of `names` that exists beside the main file, the including one or the root."""
        if self.root is None or self.main is None:
            raise DocumentError("only a note in a file can include another")
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise DocumentError(f"the note names more than {MAX_INCLUDES:,} files")
        folders = [self.main.parent, *(path.parent for path in self._open[-1:]), self.root]
        root = os.path.realpath(self.root)
        paths = [Path(os.path.normpath(folder / name)) for folder in folders for name in names]
        inside = [path for path in paths if Path(os.path.realpath(path)).is_relative_to(root)]
        for path in inside:
            self.included[str(path)] = None
            if os.path.isfile(path):
                return path
        if len(inside) < len(paths) and paths[0] not in inside:
            raise DocumentError(
                "it is outside the project; put a derive.toml in a folder that holds both files"
            )
        return None

    def include(self, path: Path, reader: Callable[[Source, Reading], None]) -> None:
        if any(other and path.resolve() == other.resolve() for other in [self.main, *self._open]):
            raise DocumentError("it includes itself")
        if len(self._open) >= MAX_INCLUDE_DEPTH:
            raise DocumentError(f"files are included more than {MAX_INCLUDE_DEPTH} deep")
        check_size(self._size + path.stat().st_size, MAX_NOTE_SIZE)
        text = load(path).text
        self._size += len(text)
        self.parts[str(path)] = None
        self._open.append(path)
        reader(source_of(str(path), text), self)
        self._open.pop()
