"""The grammar of a hypothesis: relations and descriptions, perhaps under a "for all"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from derive.reading.explicit.pieces import DOTS, Formula, Piece, glossary, phrases
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

_VERBS = frozenset(
    {"is", "are", "be", "has", "have", "follows", "follow", "form", "forms", "takes", "take"}
)
_JOINS = frozenset({",", "and", "with", "where", "such", "that", "satisfying", "as", ":", "when"})
_OPENINGS = frozenset({"let", "assume", "suppose", "that", "the", "all", "each", "every", "both"})
_SIZED = frozenset({"vector", "row", "matrix", "square", "identity", "orthogonal", "orthonormal"})
_BY = re.compile(r"\\times|×|\sx\s")
_UNIT = re.compile(r"[ij]((\^\{?2\}?|²|\*\*2)=[-−]1|:?=(\\sqrt|sqrt|√)[{(][-−]1[})])")
# After these words, a description goes on to take in a relation.
_BEFORE_A_RELATION = re.compile(
    r".*\b(density|pdf|pmf|mass)( function)?$"
    r"|.*\b(roots?|zeros?|solutions?|indicator( \w+)*) (of|to)( the)?( [a-z]+)?$"
    r"|.*…$"
)
_ORDERS = frozenset({"<", ">", r"\le", r"\ge", r"\ne"})
_WORDS_FOR_SIGNS = {
    r"\sim": "distributed as @",
    r"\succ": "positive definite",
    r"\succeq": "positive semidefinite",
}
_EVERY = frozenset({"all", "every", "each", "any"})


class Notion(NamedTuple):
    """A key of the glossary, and the formulas that its phrase names."""

    key: str
    formulas: list[Formula]


@dataclass
class Description:
    """The roles that its phrases give, and the formulas that they name."""

    roles: set[str] = field(default_factory=set)
    formulas: dict[str, list[Formula]] = field(default_factory=lambda: defaultdict(list))
    notions: list[Notion] = field(default_factory=list)

    def __contains__(self, role: str) -> bool:
        return role in self.roles or bool(self.formulas.get(role))


@dataclass
class Clause:
    """Some subjects with a description, or with a relation that the last of them begins.

    Subjects that are `listed` had dots among them. A relation may run on `until` a last value,
    as `i = 1, …, n` does, or have alternatives.
    """

    subjects: list[Formula]
    description: Description | None = None
    relation: Formula | None = None
    listed: bool = False
    until: Formula | None = None
    alternatives: list[Formula] = field(default_factory=list)
    divides: Formula | None = None


@dataclass
class Sentence:
    """The `clauses` hold for all values of the subjects of `ranges` that meet those.

    With `here`, they hold at one point only.
    """

    clauses: list[Clause]
    ranges: list[Clause] = field(default_factory=list)
    here: bool = False
    # Relations that hold under a condition, or if no earlier condition is met.
    cases: list[tuple[Formula, list[Clause]]] = field(default_factory=list)


def _unread(pieces: Sequence[Piece]) -> Unreadable:
    said = " ".join(p if isinstance(p, str) else p.span.text.strip() for p in pieces[:6])
    message = f"“{said}” is not understood" if said else "something is missing"
    return Unreadable(Code.SYNTAX, message, 0, 0)


def split(pieces: Sequence[Piece], *words: str) -> list[list[Piece]]:
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece in words:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def sentence_of(pieces: Sequence[Piece]) -> Sentence:
    pieces = list(pieces)
    while pieces and pieces[0] in _OPENINGS:
        del pieces[0]
    here = False
    for at in range(len(pieces) - 1):
        if pieces[at : at + 2] == ["at", "this"] and len(pieces) <= at + 3:
            pieces, here = pieces[:at], True
    if pieces[:1] == ["if"] and "then" in pieces:
        at = pieces.index("then")
        pieces = [*pieces[at + 1 :], *pieces[:at]]
    body, *quantifiers = split(pieces, "for")
    if not body and quantifiers:
        last = quantifiers.pop()
        cut = _end_of_quantifier(last)
        quantifiers.append(last[:cut])
        body = last[cut + 1 :]
    ranges = [clause for each in quantifiers for clause in _ranges(each)]
    if "if" in body:
        return Sentence([], ranges, here, _cases(body))
    clauses = _clauses(body)
    if not clauses or any(not (c.description or c.relation or c.divides) for c in clauses):
        raise _unread(body)
    return Sentence(clauses, ranges, here)


def _cases(pieces: Sequence[Piece]) -> list[tuple[Formula, list[Clause]]]:
    """As in "a = 1 if x > 0, a = 2 if x < 0, and a = 0 otherwise"."""
    starts = [at - 1 for at, piece in enumerate(pieces) if piece in ("if", "otherwise")]
    found = []
    for start, end in pairwise([*starts, len(pieces)]):
        stated, condition = pieces[start], _clauses(pieces[start + 2 : end])
        is_relation = starts[0] == 0 and isinstance(stated, Formula) and stated.signs
        if not is_relation or bool(condition) != (pieces[start + 1] == "if"):
            raise _unread(pieces)
        assert isinstance(stated, Formula)
        found.append((stated, condition))
    return found


def _end_of_quantifier(pieces: Sequence[Piece]) -> int:
    """In "for all x, y: …", the last colon or comma before the last clause."""
    for mark in (":", ","):
        if places := [at for at, piece in enumerate(pieces) if piece == mark]:
            return places[-1]
    raise _unread(pieces)


def _ranges(pieces: Sequence[Piece]) -> list[Clause]:
    """ "all positive integers n with n > 2", or "i = 1, …, n"."""
    pieces = list(pieces)
    while pieces and pieces[0] in _EVERY:
        del pieces[0]
    first = next((at for at, piece in enumerate(pieces) if isinstance(piece, Formula)), None)
    if first is None or "some" in pieces[:first]:
        raise _unread(["for", *pieces])
    rest = [p for piece in pieces[first:] for p in (("is", piece) if piece == "in" else (piece,))]
    clauses = _clauses(rest)
    if first:
        head = clauses[0]
        named = [*head.subjects, *([head.relation] if head.relation else [])]
        clauses.insert(0, Clause(named, _description(pieces[:first])))
    return clauses


def _clauses(pieces: Sequence[Piece]) -> list[Clause]:
    clauses: list[Clause] = []
    current, at = Clause([]), 0
    while at < len(pieces):
        piece = pieces[at]
        at += 1
        if isinstance(piece, Formula) and not piece.signs:
            current.subjects.append(piece)
            continue
        if piece == DOTS and current.subjects:
            current.listed = True
            continue
        if piece in _JOINS:
            if piece not in (",", "and", ":") and current.subjects:
                clauses.append(current)
                current = Clause([])
            continue
        if isinstance(piece, Formula) and _UNIT.fullmatch("".join(piece.span.text.split())):
            current.subjects, current.description = [piece], Description({"imaginary"})
        elif isinstance(piece, Formula):
            current.relation = piece
            at = _continued(current, pieces, at)
        elif piece == "divides" and current.subjects and _is_term(pieces, at):
            current.divides, at = pieces[at], at + 1  # type: ignore[assignment]
        elif current.subjects or clauses:
            start = at - (piece not in _VERBS)  # "x real" has no verb
            at = _end_of_description(pieces, start)
            current.description = _description(pieces[start:at])
            if not current.subjects:
                current.subjects = _spoken_of(clauses, current.description, piece)
                current.listed = clauses[-1].listed
        else:
            raise _unread(pieces[at - 1 :])
        clauses.append(current)
        current = Clause([])
    return [*clauses, current] if current.subjects else clauses


def _spoken_of(clauses: Sequence[Clause], said: Description, verb: Piece) -> list[Formula]:
    """In "X ∈ S has full rank" and "0 ≤ a ≤ b are integers", the subjects are the relation's."""
    last = clauses[-1]
    is_mutual = "independent" in said and len(last.subjects) + bool(last.relation) == 1
    found: list[Formula] = []
    for clause in clauses if is_mutual else [last]:
        found += clause.subjects
        stated = clause.relation
        if stated and _ORDERS.issuperset(stated.signs):
            sides = [stated.side(at) for at in range(len(stated.sides))]
            named = [side for side in sides if side.is_name]
            if verb in ("is", "has") and named[1:]:
                named = sides[1:2] if len(sides) == 3 else named[:1]
            found += named or [stated]
        elif stated:
            found.append(stated)
    return found


def _is_term(pieces: Sequence[Piece], at: int) -> bool:
    piece = pieces[at] if at < len(pieces) else None
    return isinstance(piece, Formula) and not piece.signs


def _continued(clause: Clause, pieces: Sequence[Piece], at: int) -> int:
    """Take in the rest of `i = 1, 2, …, n`, or the alternatives after "or"."""
    end = at
    while pieces[end : end + 1] == [","] and _is_term(pieces, end + 1):
        end += 2
    if pieces[end : end + 2] == [",", DOTS]:
        clause.listed, end = True, end + 2
        end += pieces[end : end + 1] == [","]
        if _is_term(pieces, end):
            clause.until, end = pieces[end], end + 1  # type: ignore[assignment]
        return end
    while pieces[at : at + 1] == ["or"] and at + 1 < len(pieces):
        other = pieces[at + 1]
        if not isinstance(other, Formula) or not other.signs:
            break
        clause.alternatives.append(other)
        at += 2
    return at


def _end_of_description(pieces: Sequence[Piece], start: int) -> int:
    """It runs until a relation, or until the subjects of another verb."""
    for at in range(start, len(pieces)):
        piece = pieces[at]
        is_taken = _BEFORE_A_RELATION.match(" ".join(_words(pieces[max(at - 6, start) : at])))
        if (isinstance(piece, Formula) and piece.signs and not is_taken) or (
            piece in _VERBS and at > start
        ):
            if isinstance(piece, str) and pieces[at - 2] in _JOINS:
                at -= _is_term(pieces, at - 1)
            while at > start and pieces[at - 1] in _JOINS:
                at -= 1
            return at
    return len(pieces)


@cache
def _patterns() -> list[tuple[re.Pattern[str], list[str] | str]]:
    """Each phrase with its roles, or with its key in the glossary."""
    return [
        *((re.compile(key), meaning.split()) for key, meaning in phrases()["descriptions"].items()),
        *((re.compile(key), key) for key in glossary()["notions"]),
    ]


def _words(pieces: Sequence[Piece]) -> list[str]:
    return [piece if isinstance(piece, str) else "@" for piece in pieces]


def _without_middles(pieces: Sequence[Piece]) -> list[Piece]:
    """`x_1, x_2, …, x_n` becomes `x_1 … x_n`."""
    found = list(pieces)
    if DOTS in found:
        start = end = found.index(DOTS)
        while start > 1 and found[start - 1] == "," and _is_term(found, start - 2):
            start -= 2
        listed = " ".join(each.span.text for each in found[start:end] if isinstance(each, Formula))
        numbers = [*map(int, re.findall(r"\d+", listed))]
        counts_by_one = all(after == before + 1 for before, after in pairwise(numbers))
        if start < end and found[end + 1 : end + 2] == [","] and counts_by_one:
            found[start + 1 : end + 2] = [DOTS]
    return found


def _description(pieces: Sequence[Piece]) -> Description:
    pieces = _without_middles(pieces)
    words = _words(pieces)
    found, at = Description(), 0
    if not words:
        raise _unread(pieces)
    while at < len(words):
        matches = (
            (count, meaning)
            for count in range(min(len(words) - at, 14), 0, -1)
            for phrase in [" ".join(words[at : at + count])]
            for pattern, meaning in _patterns()
            if pattern.fullmatch(phrase)
        )
        length, meaning = next(matches, (0, ""))
        if not length:
            raise _unread(pieces[at:])
        formulas = [piece for piece in pieces[at : at + length] if isinstance(piece, Formula)]
        at += length
        if isinstance(meaning, str):
            found.notions.append(Notion(meaning, formulas))
            continue
        named = [role[:-1] for role in meaning if role.endswith("=")]
        for number, formula in enumerate(formulas if named else ()):
            found.formulas[named[min(number, len(named) - 1)]].append(formula)
        found.roles.update(role for role in meaning if not role.endswith("="))
    for notion in found.notions:
        if not notion.formulas and "<1" in str(glossary()["notions"][notion.key]):
            for role in ("parameter", "scale", "size"):
                notion.formulas.extend(found.formulas.pop(role, ()))
    takes_sizes = found.roles & _SIZED or any(role.startswith("law:") for role in found.roles)
    for size in found.formulas.get("size", ()):
        is_word = re.search(r"(?<![\\A-Za-z])[A-Za-z]{3}", size.span.text)
        if is_word or not (
            takes_sizes or {"dimensional", "by"} & {*words} or _BY.search(size.span.text)
        ):
            raise _unread([size])
    return found


def conclusion_in(pieces: Sequence[Piece]) -> tuple[str, str, list[Formula]] | None:
    """Its group and key in the glossary, and its formulas, if it is like "AᵀA is symmetric"."""
    formulas = [piece for piece in pieces if isinstance(piece, Formula)]
    said = re.fullmatch(r"@ is (?:an? )?(.+?)(?: matrix| number)?", " ".join(_words(pieces)))
    phrase = said[1] if said and not any(each.signs for each in formulas) else ""
    if len(pieces) == len(formulas) == 1 and "".join(formulas[0].signs) in _WORDS_FOR_SIGNS:
        (stated,) = formulas
        if stated.signs == [r"\sim"] or stated.sides[1].span.text.strip() == "0":
            phrase, formulas = _WORDS_FOR_SIGNS[stated.signs[0]], [stated, stated]
    keys = ((about, key) for about, own in glossary()["conclusions"].items() for key in own)
    return next(((about, key, formulas) for about, key in keys if re.fullmatch(key, phrase)), None)


def split_variables(pieces: list[Piece]) -> tuple[list[Piece], list[Formula]]:
    """A closing "as a function of x" or "in x" names what a `∝` or a `+ const` is about."""
    for words in (["as", "a", "function", "of"], ["in"]):
        for at in range(1, len(pieces)):
            rest = [piece for piece in pieces[at + len(words) :] if piece not in (",", "and")]
            named = [piece for piece in rest if isinstance(piece, Formula) and not piece.signs]
            is_closing = rest and len(named) == len(rest) and "for" not in pieces[:at]
            if pieces[at : at + len(words)] == words and is_closing:
                return [p for p in pieces[:at] if p != ","], named
    return pieces, []


def directions_of(pieces: list[Piece]) -> Iterator[tuple[list[list[Piece]], list[Piece]]]:
    """The premises and the conclusion of each implication in a claim."""
    for word in ("iff", "implies"):
        parts = split(pieces, word)
        if parts[1:]:
            for one, other in pairwise(parts):
                yield from [([one], other), ([other], one)][: 1 + (word == "iff")]
            return
    if pieces[:1] == ["if"] and "then" in pieces:
        premise, conclusion = split(pieces[1:], "then")[:2]
        yield [premise], conclusion
        return
    conclusion, *premises = split(pieces, "if", "when", "where", "as")
    yield premises, conclusion
