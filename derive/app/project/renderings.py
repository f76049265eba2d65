"""Telling a web page or Word file that was made from a note from one that only shares its name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from derive.text.backstop import limited
from derive.text.documents import read
from derive.text.documents.model import Maths

RENDERED = ("html", "word")
_SPELLING = re.compile(r"\\(?:begin|end|label|tag)\*?\{[^{}]*\}|\\[a-zA-Z]+|[^a-zA-Z0-9+=<>-]")
_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|approx|propto)(?![a-zA-Z])")


def adds_nothing(page: Path, sources: Sequence[Path], root: Path) -> bool:
    """Whether the notes of the same name hold each of its equations."""
    try:
        return limited(
            lambda: _equations(page, root) <= {e for s in sources for e in _equations(s, root)}
        )
    except Exception:  # checking the file will say what is wrong with it
        return False


def _equations(path: Path, root: Path) -> set[str]:
    """Each as its letters, digits and signs in any order, which a converter keeps."""
    formulas = (block.latex for block in read(path, root).blocks if isinstance(block, Maths))
    return {"".join(sorted(_SPELLING.sub("", each))) for each in formulas if _RELATION.search(each)}
