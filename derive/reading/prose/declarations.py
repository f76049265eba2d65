"""What the prose says of its symbols: "let `A` be a symmetric `n × n` matrix"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.maths.algebra.assumptions import Trait
from derive.reading.notation.arrays import COLUMN, MATRIX, SCALAR
from derive.reading.notation.runs import ParsedFormula, Run
from derive.reading.notation.spelling import bracket_of, spell
from derive.reading.prose import lexicon
from derive.reading.prose.descriptions import Description, describe, describe_set
from derive.reading.prose.factorisations import factors_of
from derive.reading.prose.sentences import DISPLAY, INLINE, Sentence
from derive.text.latex.tree import Node, NodeKind
from derive.text.source import Span

_WORD = re.compile(f"[{INLINE}{DISPLAY}]\\d+|\\w+(?:[-'’.]\\w+)*|[,;:×|]")
_LONGEST_PHRASE = 8
_REGARDING = frozenset({"treat", "treating", "regard", "view", "write", "think", "store"})
_NAMING = frozenset({"write", "writing", "use", "using"})


@dataclass
class Declaration:
    """`run` is the relation that it was read from, if any. A `forced` one overrides the rest."""

    subject: Node
    description: Description
    span: Span
    sentence: Sentence
    run: Run | None = None
    forced: bool = False


def subjects_of(formula: ParsedFormula) -> list[Node]:
    """The symbols that a formula such as `x_1, \\dots, x_n` or `v > 0` is about."""
    subjects: list[Node] = []
    for run in formula.runs[:1]:
        trees = run.trees
        bounded = len(trees) == 3 and trees[0].kind is NodeKind.NUMBER
        for item in trees[bounded].items if trees else ():
            factors = item.factors
            if spell(factors[0]) and (
                len(factors) == 1 or (len(factors) == 2 and bracket_of(factors[1]))
            ):
                subjects.append(item)
            elif not item.is_mark(r"\dots"):
                return []
    return subjects


def declarations_in(sentence: Sentence) -> list[Declaration]:
    declarations = list(_Words(sentence).declarations()) if sentence.formulas else []
    words = sentence.text.lower()
    for formula in sentence.formulas:
        for run in formula.runs:
            for subject, description in _memberships(run):
                declarations.append(
                    Declaration(subject, description, run.sides[0].span, sentence, run)
                )
            for subject, description in factors_of(run, words):
                declarations.append(Declaration(subject, description, run.sides[0].span, sentence))
    return declarations


class _Words:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        found = _WORD.findall(sentence.text.lower())
        self.formulas = {
            at: sentence.formulas[int(word[1:])]
            for at, word in enumerate(found)
            if word[0] == INLINE
        }
        self.words = ["@" if word[0] in (INLINE, DISPLAY) else word for word in found]
        self.subjects = {
            at: subjects
            for at, formula in self.formulas.items()
            if not self._is_size(at) and (subjects := subjects_of(formula))
        }

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _tree(self, at: int) -> Node | None:
        runs = self.formulas[at].runs if at in self.formulas else []
        return runs[0].sides[0].tree if len(runs) == 1 and not runs[0].signs else None

    def _is_size(self, at: int) -> bool:
        tree = self._tree(at)
        if tree is None:
            return False
        crossed = any(factor.is_mark(r"\times") for factor in tree.factors)
        paired = "by" in (self.word(at + 1), self.word(at - 1)) and (
            at + 2 in self.formulas or (at - 2 in self.formulas and self.word(at - 1) == "by")
        )
        return crossed or paired or self.word(at + 1) in ("dimensional", "dim", "vector", "vectors")

    def _groups(self) -> Iterator[list[int]]:
        """The positions of subjects listed together."""
        group: list[int] = []
        for at in self.subjects:
            if group and self.words[group[-1] + 1 : at] not in (
                [","],
                ["and"],
                [",", "and"],
                [",", "@", ","],
            ):
                yield group
                group = []
            group.append(at)
        if group:
            yield group

    def declarations(self) -> Iterator[Declaration]:
        waiting: list[int] = []
        for group in self._groups():
            start = self._phrase_start(group[0])
            plural = self.word(group[0] - 1).endswith("s") or self.word(group[0] - 1) == "real"
            yield from self._declare(group if plural else group[:1], start, group[0], group[-1] + 1)
            while self.word(start - 1) in lexicon.ARTICLES:
                start -= 1
            if not (waiting and waiting[-1] == start - 2 and self.word(start - 1) == "and"):
                waiting = []
            governed = self.word(start - 1) in lexicon.PREPOSITIONS | {"has", "have"}
            yield from self._predicate([*waiting, *group], start, governed)
            plain = not governed and all(self._tree(at) for at in group)
            waiting = [*waiting, *group] if plain else []

    def _phrase_start(self, end: int) -> int:
        at = end
        while at > max(end - _LONGEST_PHRASE, 0) and self._describes(at - 1):
            at -= 1
        return at - (self.word(at - 1) in ("any", "all", "every"))

    def _describes(self, at: int) -> bool:
        word = self.word(at)
        if word == "@":
            return self._is_size(at)
        if word in ("and", ",", "but"):
            return _is_adjective(self.word(at - 1)) and _is_adjective(self.word(at + 1))
        if word in ("of", "by"):
            return self.word(at + 1) == "freedom" or (self._is_size(at - 1) and word == "by")
        stops = (lexicon.ARTICLES, lexicon.PREPOSITIONS, lexicon.COPULAS, lexicon.BREAKS)
        return bool(word) and not any(word in words for words in stops)

    def _predicate(self, group: list[int], start: int, governed: bool) -> Iterator[Declaration]:
        at = group[-1] + 1
        relative = self.words[at : at + 2] == [",", "which"] or self.word(at) in ("which", "that")
        at += relative + (relative and self.word(at) == ",")
        ahead = " ".join(self.words[at : at + 4])
        columns = self.words[max(start - 2, 0) : start] == ["columns", "of"]
        if lexicon.HAS_ORTHONORMAL_COLUMNS.match(ahead) or (
            columns and "orthonormal" in self.words[at : at + 6]
        ):
            description = Description(MATRIX, traits={Trait.ORTHONORMAL})
            yield from self._each(group[-1:], description)
            return
        if lexicon.HAS_UNIT_LENGTH.match(ahead):
            yield from self._each(group[-1:], Description(traits={Trait.ORTHONORMAL}))
            return
        if lexicon.HAS_NO_INVERSE.match(" ".join(self.words[at : at + _LONGEST_PHRASE])):
            yield from self._each(group[-1:], Description(denied={Trait.INVERTIBLE}))
            return
        if ranged := self._range(at):
            yield from self._each(group, Description(traits={ranged}))
            return
        qualified = self.word(group[0] - 1) in ("with", "for", "and", "any")
        if qualified and _is_adjective(self.word(at)):  # with A symmetric
            end = next(n for n in range(at, len(self.words) + 1) if not self._describes(n))
            yield from self._declare(group[-1:], at, end, end)
            return
        while self.word(at) in ("must", "will", "to", "also", "both", "all", "now", "here"):
            at += 1
        verb = self.word(at)
        earlier = self.words[: group[0]]
        if verb == "for" and not _NAMING.isdisjoint(earlier):  # write S for the covariance
            at += 1
            verb = self.word(at)
        if verb == "as" and not _REGARDING.isdisjoint(earlier[-2:]):  # treat x as a row vector
            verb, governed = "be", False
        elided = verb in ("a", "an", "the", "its", "their") and (
            "with" in earlier[-1:] or not (lexicon.COPULAS | _NAMING).isdisjoint(earlier)
        )
        governed &= not (elided and "with" in earlier[-1:])
        if (governed and not relative) or not (
            elided or verb in lexicon.COPULAS or verb == "follows"
        ):
            return
        if verb == "follows":
            yield from self._each(group[-1:], Description(traits={Trait.RANDOM}))
            return
        first = at = at + (not elided)
        if self.words[at : at + 3] in (["assumed", "to", "be"], ["taken", "to", "be"]):
            at += 3
        while self.word(at) in lexicon.ARTICLES or self.word(at) == "not":
            at += 1
        while at < first + 2 * _LONGEST_PHRASE and self._describes(at):
            at += 1
        singular = (
            verb in ("is", "denotes")
            or (elided and not self.word(at - 1).endswith("s"))
            or (verb == "be" and self.word(first) in ("a", "an"))
        )
        described = group[-1:] if singular else group
        yield from self._declare(described, first, at, at)
        yield from self._further(described, at)

    def _further(self, group: list[int], at: int) -> Iterator[Declaration]:
        """What follows the noun, as in "A is a matrix that is not invertible"."""
        ahead = " ".join(self.words[at : at + _LONGEST_PHRASE])
        if lexicon.HAS_NO_INVERSE.match(ahead):
            yield from self._each(group, Description(denied={Trait.INVERTIBLE}))
        elif goes_on := lexicon.IS_ALSO.match(ahead):
            first = end = at + len(goes_on[0].split())
            while end < first + _LONGEST_PHRASE and self._describes(end):
                end += 1
            if _is_adjective(self.word(end - 1)):
                yield from self._declare(group, first, end, end)

    def _range(self, at: int) -> Trait | None:
        """ "is 0 or 1", or "between 0 and 1"."""
        said = [tree.text if (tree := self._tree(n)) else self.word(n) for n in range(at, at + 6)]
        found = lexicon.IN_A_RANGE.match(" ".join(said) + " ")
        return (Trait.BINARY if found[1] else Trait.PROBABILITY) if found else None

    def _declare(self, group: list[int], start: int, end: int, after: int) -> Iterator[Declaration]:
        if start == end:
            return
        description = describe(" ".join(self.words[start:end]), self.word(end))
        if "or" in (self.word(end), self.word(start - 1)):  # one of two descriptions is neither
            description.traits &= {Trait.RANDOM}
            if {"positive", "zero"} <= set(self.words[max(start - 2, 0) : end + 2]):
                description.traits.add(Trait.NONNEGATIVE)
        if "full" in self.words[after : after + 3] and "rank" in self.words[after : after + 5]:
            description.roles.add("full rank")
        sizes = [self._tree(at) for at in range(start, end) if self._is_size(at)]
        if self.word(after) in ("of", "with") and self.word(after + 1) in lexicon.SIZE_WORDS:
            sizes = [self._tree(after + 2)] if description.kind else sizes
        elif self.word(after) == "in" and (space := self._tree(after + 1)):
            within = describe_set(space)
            description.kind = description.kind or within.kind
            description.sizes = within.sizes
        description.sizes = [size for size in sizes if size] or description.sizes
        if description.sizes and not description.kind and "dimensional" in self.words[start:end]:
            description.kind = COLUMN
        if description.sizes and description.kind == SCALAR:
            description.kind = COLUMN  # an n-dimensional random variable
        yield from self._each(group, description)

    def _each(self, group: list[int], description: Description) -> Iterator[Declaration]:
        before = " ".join(self.words[: self._phrase_start(group[0])]) if description else ""
        if lexicon.NOT_SUPPOSED.search(f"{before} "):
            # Not to suppose that a matrix is invertible is not to say that it is singular.
            withheld = description.traits - {Trait.INVERTIBLE, Trait.RANDOM}
            description = Description(description.kind, description.sizes, denied=withheld)
        for at in group if description else ():
            for subject in self.subjects[at]:
                yield Declaration(subject, description, self.formulas[at].span, self.sentence)


def _is_adjective(word: str) -> bool:
    usual = ("definite", "real", "normal", "known", "unknown", "identically", "semi-definite")
    return word in usual or any(words.match(word) for words, _ in lexicon.ADJECTIVES)


def _memberships(run: Run) -> Iterator[tuple[Node, Description]]:
    """`x \\in \\mathbb{R}^n`, and `x = (x_1, \\dots, x_n)`."""
    if not run.signs or not run.sides[0].tree:
        return
    subjects = [item for item in run.sides[0].tree.items if spell(item)]
    last = run.sides[-1].tree
    if last and run.signs[-1].token.text == r"\in":
        if all(sign.token.text == "=" for sign in run.signs[:-1]) and (
            description := describe_set(last)
        ):
            yield from ((subject, description) for subject in subjects)
    elif subjects and (length := listed_length(run)):
        yield subjects[0], Description(sizes=[length], roles={"listed"})


def listed_length(run: Run) -> Node | None:
    """The n of `x = (x_1, \\dots, x_n)`."""
    left, right = run.sides[0].tree, run.sides[1].tree if run.signs else None
    bracket = bracket_of(right, ("(", "[", r"\{"))
    items = bracket.children[0].items if bracket else ()
    if not left or len(items) < 3 or not items[-2].is_mark(r"\dots"):
        return None
    whole, first, last = spell(left), spell(items[0]), spell(items[-1])
    if not (whole and first and last and first.lowers and last.lowers):
        return None
    alike = whole.stem == last.stem and first.lowers[0].core.text == "1" and not last.bold
    return last.lowers[0] if alike else None
