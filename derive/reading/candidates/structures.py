"""The symbols that a page puts in a structure other than numbers and matrices."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra.terms import Op
from derive.reading.candidates.hypotheses import Unread
from derive.reading.evidence import Proposal
from derive.reading.prose import lexicon
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.randomness import plain_name
from derive.reading.symbols.statements import Stretch, scope_of


def structures(reading: DraftedPage) -> Iterator[Unread]:
    contexts = reading.contexts
    for declaration, draft in reading.declared:
        sentence, roles = declaration.sentence, declaration.description.roles
        words = contexts.words.get(sentence)
        if words is None or draft.op is not Op.SYMBOL:
            continue
        if "structure" in roles or ("member" in roles and lexicon.STRUCTURES.search(words)):
            last, said = contexts.section_end(sentence), scope_of(sentence, contexts)
            scope = Stretch(sentence.first, min(last, said.last) if said else last)
            yield Unread(scope, frozenset({plain_name(draft)}), proposal=Proposal.STRUCTURE)
    for sentence, words in contexts.words.items():
        passage = Stretch(sentence.first, contexts.passage_end(sentence))
        written = " ".join(formula.text for formula in sentence.formulas)
        if lexicon.UNLIKE_THE_REALS.search(words) or lexicon.FINITE_FIELD.search(written):
            yield Unread(passage, proposal=Proposal.OTHER_ARITHMETIC)
        if lexicon.MUCH_SMALLER.search(written):
            yield Unread(passage, proposal=Proposal.APPROXIMATION)
