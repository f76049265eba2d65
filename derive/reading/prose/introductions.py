"""Where the prose says what a letter stands for, in any words, and in what unit an angle is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from derive.reading.notation import conventions
from derive.reading.notation.runs import ParsedFormula
from derive.reading.notation.spelling import spell
from derive.reading.prose import lexicon
from derive.reading.prose.contexts import spoken
from derive.reading.prose.declarations import subjects_of
from derive.reading.prose.sentences import Sentence
from derive.text.latex.tree import Node
from derive.text.source import Span

_LONGEST_NOUN = 4
_DEFINING_SIGNS = frozenset({"=", ":=", r"\equiv", r"\approx"})
_CHOOSING_SIGNS = frozenset({r"\in", r"\sim"})
_INDEX = re.compile(rf"\b[{''.join(sorted(set('ijkl') | conventions.CLASS_LETTERS))}]{{1,2}}\b")
_FUNCTION_WORDS = lexicon.ARTICLES | lexicon.PREPOSITIONS | lexicon.COPULAS | lexicon.BREAKS


@dataclass(frozen=True)
class Letter:
    """A name as the prose sees it: `y_i` and `y_k` are one letter, and `y_0` is another."""

    stem: str
    bold: bool = False
    scripts: str = ""

    def covers(self, other: Letter) -> bool:
        """What is said of `y` is said of each `y_i`."""
        family = not self.scripts and not other.scripts.strip("*,()")
        return self == other or (family and (self.stem, self.bold) == (other.stem, other.bold))


@dataclass(frozen=True)
class Introduction:
    """`noun` is what the letter is called. One that is `fresh` is plainly about a new thing."""

    letter: Letter
    noun: tuple[str, ...]
    fresh: bool
    sentence: Sentence
    span: Span


@dataclass(frozen=True)
class AngleUnit:
    """With no `letter`, it is the unit of every angle."""

    letter: Letter | None
    is_degrees: bool
    sentence: Sentence
    span: Span


def letter_named(node: Node) -> Letter | None:
    """That of a symbol, of its square or inverse, or of a call."""
    spelled = spell(node.factors[0])
    if spelled is None:
        return None
    uppers = [each for each in spelled.uppers if each.core.latex.strip() not in ("2", "-1")]
    scripts = "".join(_INDEX.sub("*", each.core.latex) for each in (*spelled.lowers, *uppers))
    return Letter(spelled.stem, spelled.bold, re.sub(r"\*+", "*", scripts.replace(" ", "")))


def introductions_in(sentence: Sentence) -> Iterator[Introduction]:
    words = spoken(sentence.text)
    nouns: dict[ParsedFormula, tuple[str, ...]] = {}
    for phrase in (lexicon.INTRODUCES_AS, lexicon.INTRODUCES_BY):
        for match in phrase.finditer(words):
            said = tuple(word for word in match["noun"].split() if word not in _FUNCTION_WORDS)
            governed = words[: match.start()].split()[-1:]
            if said and lexicon.PREPOSITIONS.difference(["with"]).isdisjoint(governed):
                subjects = sentence.formulas_in(words, match.span("subjects"))
                nouns |= dict.fromkeys(subjects, said[:_LONGEST_NOUN])
    for formula, place in zip(sentence.formulas, re.finditer("@", words), strict=True):
        signs = [sign.token.text for run in formula.runs[:1] for sign in run.signs]
        if formula.display or not _DEFINING_SIGNS.isdisjoint(signs):
            continue
        before = words[: place.start()]
        noun = _appositive(before) + nouns.get(formula, ())
        chosen = not _CHOOSING_SIGNS.isdisjoint(signs)
        opens = lexicon.STARTS_AFRESH.search(before.rpartition(";")[2]) is not None
        if noun or (chosen and not lexicon.CONCLUDES.search(before)):
            named = formula in nouns or chosen
            for letter in _letters(formula):
                fresh = named and (opens or (chosen and bool(noun)))
                yield Introduction(letter, noun, fresh, sentence, formula.span)


def angle_units_in(sentence: Sentence) -> Iterator[AngleUnit]:
    words = spoken(sentence.text)
    for match in (*lexicon.UNIT_BEFORE.finditer(words), *lexicon.IN_UNIT.finditer(words)):
        if lexicon.NEGATION.search(match.groupdict().get("between", "")):
            continue
        in_degrees = match["unit"].startswith("deg")
        formulas = sentence.formulas_in(words, match.span("subjects"))
        if not formulas:
            listed = re.match("angles( @ ?,?( and)?)+", words[match.start() :])
            if listed is None:
                yield AngleUnit(None, in_degrees, sentence, sentence.span)
        for formula in formulas:
            for letter in _letters(formula):
                yield AngleUnit(letter, in_degrees, sentence, formula.span)


def _letters(formula: ParsedFormula) -> Iterator[Letter]:
    return (letter for node in subjects_of(formula) if (letter := letter_named(node)))


def _appositive(before: str) -> tuple[str, ...]:
    """The "inflation rate" of "with the inflation rate @"."""

    def may_be_a_noun(word: str) -> bool:
        return word[0].isalpha() and word not in _FUNCTION_WORDS and word not in lexicon.NOT_NOUNS

    words = re.findall(r"[\w'’-]+|\S", before.rstrip(" ,") if before.endswith(", ") else before)
    noun = list(takewhile(may_be_a_noun, reversed(words[-_LONGEST_NOUN:])))[::-1]
    lead = "".join(words[: len(words) - len(noun)][-1:])
    if lead not in lexicon.ARTICLES:
        is_verb = bool(noun) and noun[-1].endswith(("ing", "ed", "ly"))
        if is_verb or before.endswith(", ") or lead in ("we", "to", "@"):
            return ()
    return tuple(noun)
