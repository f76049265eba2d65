"""How the author wrote things that the reader does not tell apart, so that we write them back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.maths.algebra.printing import Style

_IN_A_FONT = re.compile(
    r"\\(mathbf|boldsymbol|bm|mathsf|vec)(?![A-Za-z])[\s{]*"
    r"(?:\\(?:wide)?(?:hat|bar|tilde)[\s{]*)?(\\[A-Za-z]+|[A-Za-z])(?![A-Za-z])"
)
_WITH_A_BAR = re.compile(r"(?<![A-Za-z\\])([A-Za-oQ-Z])\([^()]*(?:\\mid|(?<!\\)\|)[^()|]*\)")


def in_authors_style(style: Style, typed: Sequence[str]) -> Style:
    text = " ".join(typed)
    fonts = {
        letter: "\\" + ("boldsymbol" if font == "bm" else font)
        for font, letter in reversed(_IN_A_FONT.findall(text))
    }
    plain_mean = re.search(r"(?<![A-Za-z{])E(_\w|_\{[^{}]*\})?(\\left)?[\[(]", text)
    return replace(
        style,
        fonts=tuple(fonts.items()),
        expectation="E" if plain_mean and r"\mathbb" not in text else style.expectation,
        parameters=r" \mid " if re.search(r"(N|[a-z]{2})\}?\([^()]*\\mid", text) else "; ",
        conditional=frozenset(_WITH_A_BAR.findall(text)),
        short_powers="e^" in text,
    )
