"""The symbols that a page puts in a structure other than the real numbers and matrices."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.terms import Op
from derive.evidence import Proposal
from derive.prose import lexicon
from derive.readings.hypotheses import Unread
from derive.symbols.drafted import Reading
from derive.symbols.randomness import plain_name
from derive.symbols.statements import Stretch, scope_of

_PROPOSALS = {"complex": Proposal.COMPLEX, "structure": Proposal.STRUCTURE}


def structures(reading: Reading) -> Iterator[Unread]:
    contexts = reading.contexts
    for declaration, draft in reading.declared:
        sentence, roles = declaration.sentence, declaration.description.roles
        if "member" in roles and lexicon.STRUCTURES.search(contexts.words.get(sentence, "")):
            roles = roles | {"structure"}
        for role in roles & _PROPOSALS.keys() if draft.op is Op.SYMBOL else ():
            last = contexts.section_end(sentence) if sentence in contexts.words else sentence.last
            said = scope_of(sentence, contexts) if sentence in contexts.words else None
            scope = Stretch(sentence.first, min(last, said.last) if said else last)
            yield Unread(scope, frozenset({plain_name(draft)}), proposal=_PROPOSALS[role])
    for sentence, words in contexts.words.items():
        passage = Stretch(sentence.first, contexts.passage_end(sentence))
        written = " ".join(formula.text for formula in sentence.formulas)
        if lexicon.UNLIKE_THE_REALS.search(words) or lexicon.FINITE_FIELD.search(written):
            yield Unread(passage, proposal=Proposal.OTHER_ARITHMETIC)
        if lexicon.MUCH_SMALLER.search(written):
            yield Unread(passage, proposal=Proposal.APPROXIMATION)
