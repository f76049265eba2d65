"""Put the many ways of wording a hypothesis into the few that the grammar has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from derive.reading.explicit.pieces import DOTS, Formula, Piece, glossary, phrases, pieces_of
from derive.reading.explicit.sentences import split
from derive.reading.explicit.slots import is_member, part_of
from derive.reading.notation.conventions import FUNCTION_LETTERS
from derive.reading.notation.spelling import letter_in
from derive.text.latex.macros import Macros
from derive.text.source import Source

_TERM, _RELATION = r"(?:@\d+)", r"(?:#\d+)"
_LIST = rf"(?:{_TERM}(?:(?: (?:,|and|{DOTS}))+ {_TERM})*)"
_LAW = re.compile(r"(?:\\\w+\{)?([A-Za-z]{3,})\}?\s*(?:\\left)?\((.+?)(?:\\right)?\)")
_RANGES = frozenset({"<", ">", "=", r"\le", r"\ge", r"\ne", r"\in"})
_CLASS = re.compile(
    r"(?:C|\\mathcal\{?C\}?)\^\{?(?P<order>\d|k|\\infty|∞)\}?(?P<domain>[(\[].+[)\]])?"
)
_EVERYWHERE = re.compile(r"\(?(\\mathbb\{?R\}?|\\R|R|ℝ)\)?")
_DEPENDENCE = re.compile(
    r"(\\[a-zA-Z]+|[a-zA-Z])\s*=\s*\1\((?P<variables>(\s*(\\[a-zA-Z]+|[a-zA-Z])\s*(,|(?=\))))+)\)"
)


def _grammar(name: str) -> Any:
    return phrases()["grammar"][name]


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
    for change in (
        _with_law_in_words,
        _with_classes_in_words,
        _with_limit,
        _with_dependence_in_words,
        _with_ranges_apart,
    ):
        pieces = change(pieces)
    first, *others = map(_by_rules, split(pieces, ";"))
    return [*first, *(piece for each in others for piece in (";", *each))]


def _by_rules(pieces: Sequence[Piece]) -> list[Piece]:
    text = _spelt(pieces)
    for pattern, meant in _rules():
        text = " ".join(pattern.sub(meant, text).split())
    found: list[Piece] = []
    for word in text.split():
        if word.isdigit():
            found += _parsed(word)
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
            values = _parsed(f"${law[2]}$")
            found += [piece.side(0), "is", name, "with", "parameter"]
            found += ["and" if each == "," else each for each in values]
        else:
            found.append(piece)
    return found


def _with_classes_in_words(pieces: Sequence[Piece]) -> list[Piece]:
    """`f ∈ C²` and "is C²" become "is smooth", and a function "on ℝ" is simply a function."""
    found: list[Piece] = []
    for piece in pieces:
        before = found[-1] if found else None
        if not isinstance(piece, Formula) or piece.signs not in ([], [r"\in"]):
            found.append(piece)
            continue
        text = "".join(piece.sides[-1].span.text.split())
        kind = _CLASS.fullmatch(text)
        if kind and piece.signs:  # `z ∈ C²` may be a pair of complex numbers
            is_function = letter_in(piece.sides[0].span.text.strip()) in FUNCTION_LETTERS
            kind = kind if is_function or not re.fullmatch(r"C\^\{?\w\}?", text) else None
        if kind and (piece.signs or before in _grammar("before_a_class")):
            found = found[:-2] if found[-2:] == ["of", "class"] else found
            found += [piece.side(0), "is"] if piece.signs else []
            found.append("continuous" if kind["order"] == "0" else "smooth")
            if kind["domain"] and not _EVERYWHERE.fullmatch(kind["domain"]):
                found += ["on", "some", "domain"]
        elif before == "on" and _EVERYWHERE.fullmatch(text) and _speaks_of_functions(found):
            del found[-1]
        else:
            found.append(piece)
    return found


def _speaks_of_functions(pieces: Sequence[Piece]) -> bool:
    return bool(re.search(rf"\b({_grammar('of_functions')}) on$", _spelt(pieces)))


def _parsed(text: str) -> list[Piece]:
    return pieces_of(Source("<given>", text), Macros())


def _with_limit(pieces: Sequence[Piece]) -> list[Piece]:
    """ "aₙ → L as n → ∞" becomes an equation, even if its last part is left unsaid."""
    arrows = [p for p in pieces if isinstance(p, Formula) and p.signs == [r"\to"]]
    if not arrows or pieces[0] is not arrows[0]:
        return list(pieces)
    if list(pieces[1:3]) == ["as", *arrows[1:2]] and arrows[1:]:
        approach, rest = arrows[1].span.text, pieces[3:]
    elif is_member(arrows[0]):
        approach, rest = rf"{part_of(arrows[0], 'index')} \to \infty", pieces[1:]
    else:
        return list(pieces)
    body, value = (part_of(arrows[0], part) for part in ("bare", "right"))
    return [*_parsed(rf"$\lim_{{{approach}}} \left({body}\right) = {value}$"), *rest]


def _with_dependence_in_words(pieces: Sequence[Piece]) -> list[Piece]:
    """`u = u(x, t)` says that u is a function of x and t."""
    first = pieces[0] if pieces else None
    said = _DEPENDENCE.fullmatch(first.span.text.strip()) if isinstance(first, Formula) else None
    if said is None or not isinstance(first, Formula):
        return list(pieces)
    name = first.side(0)
    declared = [name, "is", "a", "function", "of", *_parsed(f"${said['variables']}$")]
    return [*declared, ";", name, *pieces[1:]] if pieces[1:] else declared


def _with_ranges_apart(pieces: Sequence[Piece]) -> list[Piece]:
    """ "With rate λ > 0" becomes "with rate λ; λ > 0"."""
    found: list[Piece] = []
    ranges: list[Piece] = []
    before_a_name = re.compile(rf".*\b(?:{_grammar('before_a_name')})")
    for piece in pieces:
        said = " ".join(each if isinstance(each, str) else "@" for each in found[-4:])
        if isinstance(piece, Formula) and piece.signs and before_a_name.fullmatch(said):
            is_second = len(piece.sides) == 3 or piece.sides[0].span.text.strip().isdigit()
            if _RANGES.issuperset(piece.signs) and "for" not in pieces and "if" not in pieces:
                ranges += [";", piece]
                piece = piece.side(int(is_second and "=" not in piece.signs))
        found.append(piece)
    return [*found, *ranges]


def with_antecedent(pieces: list[Piece], earlier: Sequence[Sequence[Piece]]) -> list[Piece]:
    """ "Their mean" is that of the last things that were listed, and so is "the sample mean"."""
    if "its" in pieces and any(each in _grammar("of_a_body") for each in pieces):
        return ["the" if piece == "its" else piece for piece in pieces]
    if "its" in pieces and earlier and isinstance(earlier[-1][0], Formula):
        return [*("the" if piece == "its" else piece for piece in pieces), "of", earlier[-1][0]]
    if "their" not in pieces and pieces[-2:] not in _grammar("of_a_sample"):
        return pieces
    for sentence in reversed(earlier):
        listed = re.match(_LIST.replace("@", "[@#]"), _spelt(sentence))
        subjects = list(sentence[: len(listed[0].split())]) if listed else []
        if sum(isinstance(each, Formula) for each in subjects) > 1:
            if len(subjects) == 3:
                subjects[1] = "and"
            return [*("the" if piece == "their" else piece for piece in pieces), "of", *subjects]
    return pieces
