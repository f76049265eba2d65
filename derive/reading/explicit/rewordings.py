"""Put the many ways of wording a hypothesis into the few that the grammar has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from derive.reading.explicit.pieces import DOTS, Formula, Piece, glossary, phrases, pieces_of
from derive.text.latex.macros import Macros
from derive.text.source import Source

_TERM, _RELATION = r"(?:@\d+)", r"(?:#\d+)"
_LIST = rf"(?:{_TERM}(?:(?: (?:,|and|{DOTS}))+ {_TERM})*)"
_LAW = re.compile(r"(?:\\\w+\{)?([A-Za-z]{3,})\}?\s*(?:\\left)?\((.+?)(?:\\right)?\)")
_OF_A_SAMPLE = (["sample", "mean"], ["sample", "variance"], ["sample", "average"])


@cache
def _rules() -> list[tuple[re.Pattern[str], str]]:
    def pattern(key: str) -> re.Pattern[str]:
        marks = {"@": _TERM, "#": _RELATION, "&": _LIST}
        return re.compile(rf"(?<!\S)(?:{''.join(marks.get(c, c) for c in key)})(?!\S)")

    return [(pattern(key), meant) for key, meant in phrases()["rewordings"].items()]


def _spelt(pieces: Sequence[Piece]) -> str:
    return " ".join(
        piece if isinstance(piece, str) else f"{'@#'[bool(piece.signs)]}{at}"
        for at, piece in enumerate(pieces)
    )


def reworded(pieces: Sequence[Piece]) -> list[Piece]:
    pieces = _with_law_in_words(pieces)
    text = _spelt(pieces)
    for pattern, meant in _rules():
        text = " ".join(pattern.sub(meant, text).split())
    found: list[Piece] = []
    for word in text.split():
        if word.isdigit():
            found += pieces_of(Source("<given>", word), Macros())
        else:
            found.append(pieces[int(word[1:])] if word[0] in "@#" and word[1:] else word)
    return found


def _with_law_in_words(pieces: Sequence[Piece]) -> list[Piece]:
    """`X ∼ Geom(p)` becomes "X is geom with parameter p", if that is a notion of the glossary."""
    found: list[Piece] = []
    for piece in pieces:
        law = None
        if isinstance(piece, Formula) and piece.signs == [r"\sim"]:
            law = _LAW.fullmatch(piece.sides[1].span.text.strip())
        name = law[1].lower() if law else ""
        if (
            isinstance(piece, Formula)
            and law
            and any(
                re.fullmatch(key, name) and r"\sim" not in str(meaning)
                for key, meaning in glossary()["notions"].items()
            )
        ):
            values = pieces_of(Source("<given>", f"${law[2]}$"), Macros())
            found += [piece.side(0), "is", name, "with", "parameter"]
            found += ["and" if each == "," else each for each in values]
        else:
            found.append(piece)
    return found


def with_antecedent(pieces: list[Piece], earlier: Sequence[Sequence[Piece]]) -> list[Piece]:
    """ "Their mean" is that of the last things that were listed, and so is "the sample mean"."""
    if "its" in pieces and earlier and isinstance(earlier[-1][0], Formula):
        return [*("the" if piece == "its" else piece for piece in pieces), "of", earlier[-1][0]]
    if "their" not in pieces and pieces[-2:] not in _OF_A_SAMPLE:
        return pieces
    for sentence in reversed(earlier):
        listed = re.match(_LIST.replace("@", "[@#]"), _spelt(sentence))
        subjects = list(sentence[: len(listed[0].split())]) if listed else []
        if sum(isinstance(each, Formula) for each in subjects) > 1:
            if len(subjects) == 3:
                subjects[1] = "and"
            return [*("the" if piece == "their" else piece for piece in pieces), "of", *subjects]
    return pieces
