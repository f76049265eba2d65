"""What each code means. The words and examples are in codes.toml."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from derive.text.results import Code


@dataclass(frozen=True)
class Explanation:
    """`example` is a Markdown note that gets the code, and `mended` the same note without it.

    `remedy` says what would let such a step be checked.
    """

    kind: str
    summary: str
    text: str
    example: str = ""
    mended: str = ""
    remedy: str = ""


@cache
def explanations() -> dict[Code, Explanation]:
    table = tomllib.loads(files("derive.app.report").joinpath("codes.toml").read_text("utf-8"))
    return {
        Code(code): Explanation(**{**entry, "text": " ".join(entry["text"].split())})
        for code, entry in table.items()
    }
