"""Where Markdown's own parser finds code. Our scanner then looks for maths in the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_NESTED_FENCES = 8
_MAY_HOLD_CODE = re.compile(r"^[ >]*(?: {4}|\t)|```|~~~", re.M)
# Pandoc's other list marks and MkDocs' tabs hold indented text as a numbered item does.
_OTHER_ITEM = re.compile(r"^( *)(\(@[\w-]*\)|\(?[a-z#]\)|#\.|===(?= +\"))(?= )", re.M)


@dataclass
class Blocks:
    """By offset. `fences` maps the line that opens one to the ends of its content and of itself."""

    indented: list[tuple[int, int]] = field(default_factory=list)
    fences: dict[int, tuple[int, int]] = field(default_factory=dict)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark").use(admon_plugin).use(deflist_plugin)
    return parser.use(footnote_plugin, move_to_end=False).disable("inline")


def blocks_in(text: str, holds_prose: re.Pattern[str]) -> Blocks:
    """`holds_prose` matches the name of a fence whose content is more Markdown."""
    blocks = Blocks()
    if not _MAY_HOLD_CODE.search(text):
        return blocks
    lines = text.split("\n")
    starts = [
        min(start, len(text)) for start in accumulate((len(line) + 1 for line in lines), initial=0)
    ]
    for first, last, content in _code(text, holds_prose, 0, MAX_NESTED_FENCES):
        if content is None:
            blocks.indented.append((starts[first], starts[last]))
        elif content < last or last < len(lines) - 1:  # not one that is never closed
            blocks.fences[starts[first]] = starts[content], starts[last] - (last < len(lines))
    return blocks


def _code(
    text: str, holds_prose: re.Pattern[str], offset: int, depth: int
) -> Iterator[tuple[int, int, int | None]]:
    """The lines of each block, and for a fence the line at which its content ends."""
    for token in _parser().parse(_OTHER_ITEM.sub(r"\1-  ", text)):
        if token.map is None or token.type not in ("code_block", "fence"):
            continue
        first, last = (offset + line for line in token.map)
        if token.type == "code_block":
            yield first, last, None
        elif not holds_prose.match(token.info.strip()):
            yield first, last, min(last, first + 1 + len(token.content.splitlines()))
        elif depth:
            yield from _code(token.content, holds_prose, first + 1, depth - 1)
