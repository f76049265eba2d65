"""The facts that the chains so far have stated, and how to find those that bear on a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.claims import Chain
from derive.decide.decision import Decision
from derive.decide.facts import Fact, is_antiderivative, is_quantity
from derive.decide.rows import EQUALITIES
from derive.evidence import Proposal
from derive.results import Code, Verdict

# These keep the cost of a step apart from the length of the page.
MOST_FACTS = 40
MOST_FACTS_PER_NAME = 12


class Ledger:
    def __init__(self, indices: frozenset[Term]) -> None:
        self.indices = indices
        self.by_label: dict[str, list[Fact]] = {}
        self._by_name: dict[str, list[Fact]] = {}
        self._order: dict[Fact, int] = {}
        self._retired: set[Fact] = set()

    def related(self, term: Term) -> list[Fact]:
        """The facts about the term's symbols, and about the symbols of those, latest first."""
        wanted = sorted(_letters(term))
        asked, found = set(wanted), set[Fact]()
        while wanted and len(found) < MOST_FACTS:
            for fact in self._by_name.get(wanted.pop(0), [])[-MOST_FACTS_PER_NAME:]:
                if fact not in self._retired and self._retired.isdisjoint(fact.uses):
                    found.add(fact)
                    wanted += sorted(_letters(fact.right) - asked)
                    asked.update(wanted)
        return sorted(found, key=self._order.__getitem__, reverse=True)

    def record(self, chain: Chain, decisions: Sequence[Decision]) -> None:
        link, name = decisions[0].link, decisions[0].link.left.term
        defines = decisions[0].outcome.code is Code.DEFINITION
        if name is not None and defines and Proposal.QUALIFIER not in chain.proposals:
            self._retire(name)
        if name is not None and (mended := decisions[0].mended) is not None:
            self._file(Fact(name, mended, link.span, chain.assumptions, self.indices, chain=chain))
        for equal, stretch in groupby(decisions, lambda each: each.link.relation in EQUALITIES):
            for fact in self._facts(chain, list(stretch)) if equal else ():
                self._file(fact)

    def _facts(self, chain: Chain, decisions: Sequence[Decision]) -> Iterator[Fact]:
        """A run of equal sides gives the first and last value of each quantity among them."""
        sides = [decisions[0].link.left, *(decision.link.right for decision in decisions)]
        terms = {at: side.term for at, side in enumerate(sides) if side.term is not None}
        if len(terms) < 2:
            return
        first, second, *_ = terms
        last = max(terms)
        pairs = [(first, second), (first, last)]
        pairs += [(at, first if at == last else last) for at in terms if is_quantity(terms[at])]
        for label in chain.labels:
            self.by_label.setdefault(label, [])
        for left, right in dict.fromkeys(pairs):
            between = decisions[min(left, right) : max(left, right)]
            outcomes = [decision.outcome for decision in between]
            always_true = all(outcome.is_always_true for outcome in outcomes)
            idle = terms[left] == terms[right] or (always_true and not is_quantity(terms[left]))
            if idle or (left > right and is_antiderivative(terms[right])):
                continue
            direct = [fact for outcome in outcomes for fact in outcome.facts]
            uses = frozenset(direct).union(*(_special_cases(fact) for fact in direct))
            checked = all(outcome.verdict is not Verdict.UNCHECKED for outcome in outcomes)
            link = between[-1].link
            yield Fact(
                *(terms[left], terms[right], link.span, chain.assumptions, self.indices, link),
                chain=chain,
                inherits=between[-1].taint,
                sound=checked and all(fact.sound for fact in uses),
                uses=uses,
                always_true=always_true,
                backwards=left > right,
                defines=left < right and outcomes[0].code is Code.DEFINITION,
            )

    def _retire(self, name: Term) -> None:
        """A new definition ends the old one, and whatever was worked out from it."""
        for letter in _letters(name) if name.op in (Op.SYMBOL, Op.CALL) else ():
            recent = self._by_name.get(letter, [])[-MOST_FACTS_PER_NAME:]
            self._retired.update(fact for fact in recent if fact.left == name)

    def _file(self, fact: Fact) -> None:
        self._order[fact] = len(self._order)
        about = fact.left if is_quantity(fact.left) else build.group(fact.left, fact.right)
        for letter in _letters(about.args[0] if about.op is Op.CALL else about):
            self._by_name.setdefault(letter, []).append(fact)
        for label in fact.chain.labels if fact.chain else ():
            self.by_label.setdefault(label, []).insert(0, fact)


def _special_cases(fact: Fact) -> Iterator[Fact]:
    """Those behind a fact. Whatever is worked out from it ends when they do."""
    return (used for used in fact.uses if used.is_special_case or used.chain is None)


def _letters(term: Term) -> frozenset[str]:
    return frozenset(symbol.data for symbol in term.symbols)
