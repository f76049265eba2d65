"""What the prose says of a symbol or a notation that no rule could read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from derive.maths.algebra.terms import Op
from derive.reading.evidence import Proposal, Topic, UnreadPhrase
from derive.reading.model import Chain
from derive.reading.notation.arrays import SCALAR
from derive.reading.prose import lexicon
from derive.reading.prose.descriptions import Description, describe
from derive.reading.prose.sentences import Sentence
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.randomness import plain_name
from derive.reading.symbols.statements import Stretch

(_OTHER_ARITHMETIC,) = (x for said, _, x in lexicon.EVIDENCE if said is Proposal.OTHER_ARITHMETIC)


def with_unread_phrases(reading: DraftedPage, chains: Sequence[Chain]) -> list[Chain]:
    """Of the phrases on one topic and symbol, a chain gets the one that reaches furthest."""
    waiting = sorted(_unread_phrases(reading), key=lambda found: -found[1].first)
    active: dict[tuple[Topic, str], tuple[UnreadPhrase, Stretch]] = {}
    marked = []
    for position, chain in enumerate(chains):
        while waiting and waiting[-1][1].first <= position:
            new = waiting.pop()
            key = new[0].topic, new[0].name
            active[key] = max(new, active.get(key, new), key=lambda found: found[1].last)
        active = {key: found for key, found in active.items() if found[1].last >= position}
        unread = tuple(phrase for phrase, _ in active.values())
        marked.append(replace(chain, unread=unread) if unread else chain)
    return marked


def _unread_phrases(reading: DraftedPage) -> Iterator[tuple[UnreadPhrase, Stretch]]:
    """Each with the runs that it may bear on."""
    said: dict[str, list[Description]] = defaultdict(list)
    for declaration, draft in reading.declared:
        if draft.op is Op.SYMBOL:
            said[plain_name(draft)].append(declaration.description)
            if "varying" in declaration.description.roles:
                sentence = declaration.sentence
                phrase = UnreadPhrase(Topic.CONSTANCY, sentence.span, name=plain_name(draft))
                yield phrase, Stretch(sentence.first, reading.contexts.section_end(sentence))
    for sentence, words in reading.contexts.words.items():
        phrases = _SentencePhrases(reading, sentence, words, said)
        yield from phrases.of_notation()
        if "@" in words:
            yield from phrases.predicates()
            yield from phrases.kinds()


class _SentencePhrases:
    def __init__(
        self,
        reading: DraftedPage,
        sentence: Sentence,
        words: str,
        said: dict[str, list[Description]],
    ) -> None:
        self.reading, self.sentence, self.words, self.said = reading, sentence, words, said
        contexts = reading.contexts
        ends = [part.last for part in sentence.scope.lineage if part.is_self_contained]
        self.section = Stretch(sentence.first, min([contexts.section_end(sentence), *ends]))
        self.passage = Stretch(sentence.first, max(sentence.last, contexts.passage_end(sentence)))

    def predicates(self) -> Iterator[tuple[UnreadPhrase, Stretch]]:
        """Whatever a symbol is said to do, it may not stay constant, or keep its usual sign."""
        for found in lexicon.PREDICATE.finditer(self.words):
            said = list(takewhile(lambda x: x not in lexicon.PREPOSITIONS, found["said"].split()))
            is_named = lexicon.NAMES_A_THING.match(found["said"])
            if is_named or lexicon.GOVERNS.search(self.words, 0, found.start()):
                continue
            if describe(" ".join(said[1:] if said[0] in lexicon.COPULAS else said[1:3])):
                continue
            for name in self._names(found):
                known = self.said[name]
                stays = lexicon.STAYS.search(found["said"]) or any(
                    "constant" in x.roles for x in known
                )
                if not stays:
                    yield self._phrase(Topic.CONSTANCY, found, name), self.section
                if not any(each.traits for each in known):
                    yield self._phrase(Topic.SIGN, found, name), self.section

    def kinds(self) -> Iterator[tuple[UnreadPhrase, Stretch]]:
        """ "Let A be a …" says what kind of thing it is, as "the mass m" does not."""
        for pattern in (lexicon.IS_OF_A_KIND, lexicon.OF_A_KIND):
            for found in pattern.finditer(self.words):
                if not describe(found["said"]) and not lexicon.LIKE_NUMBERS.search(found["said"]):
                    for name in self._names(found):
                        if not any(each.kind for each in self.said[name]):
                            yield self._phrase(Topic.KIND, found, name), self.section

    def of_notation(self) -> Iterator[tuple[UnreadPhrase, Stretch]]:
        for found in lexicon.FOR_ALL_OF_A_KIND.finditer(self.words):
            kind = describe(found["said"].replace("matrices", "matrix"))
            if kind.kind not in (0, SCALAR) or "structure" in kind.roles:
                yield self._phrase(Topic.KIND, found), self.passage
        if other := _OTHER_ARITHMETIC.search(self.words):
            # A sentence with no row of its own sets the scene for those that follow.
            reach = self.section if self.sentence.last < self.sentence.first else self.passage
            yield UnreadPhrase(Topic.ARITHMETIC, self.sentence.span, other[0]), reach
        for topic, pattern in lexicon.OTHER_MEANINGS.items():
            if meaning := pattern.search(self.words):
                reach = Stretch(self.sentence.first) if topic is Topic.BASE else self.section
                yield self._phrase(topic, meaning), reach

    def _names(self, found: re.Match[str]) -> Sequence[str]:
        formulas = self.sentence.formulas_in(self.words, found.span("subjects"))
        bare = (each for each in formulas if not each.display and each.last < each.first)
        subjects = (subject for formula in bare for subject in self.reading.subjects(formula))
        return [plain_name(subject) for subject in subjects if subject.op is Op.SYMBOL]

    def _phrase(self, topic: Topic, found: re.Match[str], name: str = "") -> UnreadPhrase:
        return UnreadPhrase(topic, self.sentence.span, found["said"].strip(), name)
