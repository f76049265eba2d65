"""What git would ignore."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from derive.text.documents import DocumentError
from derive.text.documents.loading import load

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def spec_of(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec  # a worker never needs it

    return GitIgnoreSpec.from_lines(lines)


def is_pattern(line: str) -> bool:
    try:
        spec_of([line])
    except (ValueError, re.error):
        return False
    return True


@dataclass(frozen=True)
class IgnoreRules:
    """Those of a folder and of each above it in its repository, nearest first."""

    specs: Sequence[tuple[Path, GitIgnoreSpec]]

    @classmethod
    def of(cls, folder: Path) -> IgnoreRules:
        specs = []
        for above in (here := Path(os.path.realpath(folder)), *here.parents):
            with suppress(DocumentError):
                lines = re.split(r"\r?\n", load(above / ".gitignore").text)
                # For git too, a line that is no pattern matches nothing.
                specs.append((above, spec_of(filter(is_pattern, lines))))
            if os.path.exists(above / ".git"):
                return cls(specs)
        return cls(())

    def below(self, top: Path) -> IgnoreRules:
        """If the rules above `top` ignore it and it was named all the same, only its own count."""
        top = Path(os.path.realpath(top))
        own = [(folder, spec) for folder, spec in self.specs if folder.is_relative_to(top)]
        return IgnoreRules(own) if IgnoreRules(self.specs[len(own) :]).ignore(top) else self

    def ignore(self, path: Path) -> bool:
        whole = Path(os.path.realpath(path.parent), path.name)
        for folder, spec in self.specs:
            name = whole.relative_to(folder).as_posix() + "/" * os.path.isdir(path)
            if (ignored := spec.check_file(name).include) is not None:
                return ignored
        return False
