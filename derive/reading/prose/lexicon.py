"""The English of `lexicon.toml`, ready to match. A phrase `new_clause` is `lexicon.NEW_CLAUSE`."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from derive.maths.algebra.assumptions import Trait
from derive.reading.evidence import Proposal, Strength, Topic
from derive.reading.notation import arrays

_DATA = tomllib.loads((files(__package__) / "lexicon.toml").read_text(encoding="utf-8"))


def _unwrapped(text: str) -> str:
    return re.sub(r"(^|\n) {4}", "", text)


def pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{_unwrapped(alternatives)})")


@dataclass(frozen=True)
class Sense:
    """What a word says of the symbol that it describes."""

    kind: int = 0
    traits: frozenset[Trait] = frozenset()
    role: str = ""


def _senses(table: str, ending: str) -> list[tuple[re.Pattern[str], Sense]]:
    return [
        (
            pattern(f"(?:{words}){ending}"),
            Sense(
                getattr(arrays, entry["kind"].upper()) if "kind" in entry else 0,
                frozenset(Trait[name.upper()] for name in entry.get("traits", ())),
                entry.get("role", ""),
            ),
        )
        for words, entry in _DATA[table].items()
    ]


def _words(name: str) -> frozenset[str]:
    return frozenset(_DATA["words"][name].split())


NOUNS, ADJECTIVES = _senses("nouns", "s?$"), _senses("adjectives", r"\b")
PROPERTY_ROLES = {role: pattern(text) for role, text in _DATA["property_roles"].items()}
EQUAL_ROLES = {role: pattern(text) for role, text in _DATA["equal_roles"].items()}
OTHER_MEANINGS = {
    Topic[topic.upper()]: pattern(text) for topic, text in _DATA["other_meanings"].items()
}
EVIDENCE = [
    (Proposal[proposal.upper()], Strength[strength.upper()], pattern(text))
    for proposal, phrases in _DATA["evidence"].items()
    for strength, text in phrases.items()
]
ARTICLES, PREPOSITIONS, COPULAS = _words("articles"), _words("prepositions"), _words("copulas")
BREAKS, SIZE_WORDS = _words("breaks"), _words("size_words")
NOT_NOUNS = _words("not_nouns")


def __getattr__(name: str) -> re.Pattern[str]:
    """Each phrase is compiled when it is first wanted."""
    phrase = globals()[name] = _phrase(name)
    return phrase


def _phrase(name: str) -> re.Pattern[str]:
    if text := _DATA["phrases"].get(name.lower()):
        return pattern(text)
    if text := _DATA["anywhere"].get(name.lower()):
        return re.compile(_unwrapped(text))
    raise AttributeError(name)
