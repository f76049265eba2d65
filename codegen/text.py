"""The two ways in which a user's text reaches generated code: as a name, and in a docstring."""

from __future__ import annotations

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Collection

_MARKS = {"'": "_prime", "′": "_prime", "*": "_star", "∗": "_star", "+": "_plus", "-": "_minus"}
_LONGEST_IDENTIFIER = 24


def identifier(text: str, taken: Collection[str] = ()) -> str:
    """An ASCII name: `Σ_i` is `Sigma_i`, `P(c_1)` is `P_c_1`, `lambda` is `lambda_`."""
    spelled = "".join(map(_spelled, unicodedata.normalize("NFKC", text)))
    name = "_".join(re.findall(r"[A-Za-z0-9]+", spelled))[:_LONGEST_IDENTIFIER]
    name = name if name[:1].isalpha() else f"value{name}"
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name


def _spelled(character: str) -> str:
    greek = re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(character, ""))
    if greek is None:
        return _MARKS.get(character, character)
    letter = greek[2].lower().replace("lamda", "lambda")
    return letter.capitalize() if greek[1] == "CAPITAL" else letter


def docstring_lines(text: str, width: int, hanging: str = "") -> list[str]:
    """Wrapped lines that can stand in a raw docstring, and are no doctest. LaTeX stays whole."""
    printable = "".join(mark if mark.isprintable() else " " for mark in text)
    safe = printable.replace(">>>", "> > >").replace('"', "″")
    return textwrap.wrap(
        safe, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )
