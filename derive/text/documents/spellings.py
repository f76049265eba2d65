"""Telling that two converters' LaTeX for one row of Typst, Word or MathML is the same row."""

from __future__ import annotations

import re

_LOOK = re.compile(
    r"\\(?:(?:begin|end)\{\w+\}|(?:left|right)(?!arrow)|middle|math[a-z]{2,4}?(?=\{)|boldsymbol"
    r"|text|operatorname|limits|displaystyle|q?quad|[lr]?[vV]ert|parallel|mid|wide|var|prime"
    r"|[lr]bra(?:ck|ce))"
)
_SYNONYMS = {
    r"\leq": "le",
    r"\geq": "ge",
    r"\neq": "ne",
    r"\rightarrow": "to",
    r"\ldots": "dots",
    r"\overline": "bar",
    r"\Rightarrow": "implies",
    r"\ast": "",
    r"\dfrac": "frac",
}
_SYNONYM = re.compile("|".join(map(re.escape, _SYNONYMS)))


def unspelled(row: str) -> str:
    """Its letters, digits and signs in order, without brackets, fonts or spaces."""
    plain = _LOOK.sub("", _SYNONYM.sub(lambda found: _SYNONYMS[found[0]], row))
    return "".join(re.findall(r"[a-zA-Z0-9+=<>/!-]", plain))
