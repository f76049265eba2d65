"""What is shared by all the files and cells that make up one note."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from derive.text.documents import model
from derive.text.documents.loading import MAX_BOOK_SIZE, check_size, load
from derive.text.documents.model import Block, DocumentError
from derive.text.latex import recent
from derive.text.latex.macros import Macros
from derive.text.source import Source, Span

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
class MacroScope:
    """`name` is what ends it, unless it ends at the offset `until` of `source`.

    One with no `kind` has no blocks of its own, and only bounds the scopes inside it.
    """

    kind: str
    name: str
    source: Source
    until: int | None = None


@dataclass
class Setup:
    """What the text so far has defined. A chapter that is read alone starts from its book's."""

    macros: Macros = field(default_factory=Macros)
    display_macros: dict[str, DisplayMacro] = field(default_factory=dict)
    closing_macros: dict[str, list[str]] = field(default_factory=dict)
    theorems: dict[str, str] = field(default_factory=dict)
    switches: dict[str, bool] = field(default_factory=dict)
    hidden: set[str] = field(default_factory=set)  # environments that are not typeset
    packages: set[str] = field(default_factory=set)
    imports: list[Path] = field(default_factory=list)  # the folders of \import, innermost first

    def copy(self) -> Setup:
        setup = Setup(**{name: copy(value) for name, value in vars(self).items()})
        setup.closing_macros = deepcopy(self.closing_macros)
        return setup


@dataclass(frozen=True)
class Part:
    """An included file gave the blocks from `first` up to `last`, and began with `setup`."""

    path: Path
    first: int
    last: int
    setup: Setup
    within: tuple[str, ...]  # the files that were being read


@dataclass
class DocumentBuilder:
    """`base` is the folder that the names of files start from, if not that of `main`.

    `top` is the folder of its book.
    """

    root: Path | None = None
    main: Path | None = None
    base: Path | None = None
    setup: Setup = field(default_factory=Setup)
    blocks: list[Block] = field(default_factory=list)
    included: dict[str, None] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    body: Part | None = None  # the place where the preamble ends
    scopes: list[MacroScope] = field(default_factory=list)
    in_preamble: bool = False
    top: Path | None = None
    _open: list[Path] = field(default_factory=list)
    _count: int = 0
    _size: int = 0

    def folders(self) -> list[Path]:
        """Where a file is looked for, in order."""
        if self.root is None or self.main is None:
            raise DocumentError("only a note in a file can include another")
        own = [self.main, *self._open][-1].parent
        first = [*self.setup.imports, self.base or self.main.parent, own]
        return list(dict.fromkeys([*first, self.top or self.root, self.root]))

    def locate(self, names: Sequence[str]) -> Path | None:
        """The first of `names` that exists in one of the folders."""
        folders = self.folders()
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise DocumentError(f"the note names more than {MAX_INCLUDES:,} files")
        paths = [Path(os.path.normpath(folder / name)) for folder in folders for name in names]
        for path in filter(self.holds, paths):
            self.included[str(path)] = None
            if os.path.isfile(path):
                return path
        if not self.holds(paths[0]):
            raise DocumentError(
                "it is outside the project; put a derive.toml in a folder that holds both files"
            )
        return None

    def holds(self, path: Path) -> bool:
        return self.root is not None and is_inside(path, self.root)

    def here(self, path: Path) -> Part:
        within = tuple(str(file) for file in [self.main, *self._open])
        return Part(path, len(self.blocks), len(self.blocks), self.setup.copy(), within)

    def include(self, path: Path, reader: Callable[[Source, DocumentBuilder], None]) -> None:
        if any(other and path.resolve() == other.resolve() for other in [self.main, *self._open]):
            raise DocumentError("it includes itself")
        if len(self._open) >= MAX_INCLUDE_DEPTH:
            raise DocumentError(f"files are included more than {MAX_INCLUDE_DEPTH} deep")
        check_size(self._size + path.stat().st_size, MAX_BOOK_SIZE)
        text = load(path).text
        self._size += len(text)
        place, part = len(self.parts), self.here(path)
        self.parts.append(part)
        self._open.append(path)
        try:
            reader(source_of(str(path), text), self)
        finally:
            self._open.pop()
            self.parts[place] = replace(part, last=len(self.blocks))

    def define(self, latex: str, span: Span) -> None:
        recent.define(latex, self.setup.macros)
        self.blocks.append(model.MacroDefinitions(latex, span))


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
