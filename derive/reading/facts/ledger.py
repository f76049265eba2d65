"""The facts that the chains so far have stated, and how to find those that bear on a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from derive.maths.algebra import build
from derive.maths.algebra.cancelling import letters_in
from derive.maths.algebra.growth import orders_in
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.corollaries import slopes_of
from derive.reading.facts.fact import Fact, is_antiderivative, is_quantity
from derive.reading.facts.rows import EQUALITIES
from derive.reading.model import Chain, Link
from derive.text.results import Code, Verdict
from derive.text.source import Span

# These keep the cost of a step apart from the length of the page.
MOST_FACTS = 40
MOST_FACTS_PER_NAME = 12


@dataclass(frozen=True)
class LedgerEntry:
    """A decided link. `taint` is the slip that it carries, and `mended` a corrected right side."""

    link: Link
    verdict: Verdict
    code: Code
    facts: tuple[Fact, ...]
    always_true: bool
    taint: Span | None
    mended: Term | None
    defines: bool

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


class Ledger:
    def __init__(self, indices: frozenset[Term]) -> None:
        self.indices = indices
        self.by_label: dict[str, list[Fact]] = {}
        self._by_name: dict[str, list[Fact]] = {}
        self._order: dict[Fact, int] = {}
        self._retired: set[Fact] = set()
        self.superseded: set[Fact] = set()
        self.densities: list[Fact] = []

    def related(self, term: Term) -> list[Fact]:
        """The facts about the term's symbols, and about the symbols of those, latest first."""
        wanted = sorted(letters_in(term))
        asked, found = set(wanted), set[Fact]()
        while wanted and len(found) < MOST_FACTS:
            for fact in self._by_name.get(wanted.pop(0), [])[-MOST_FACTS_PER_NAME:]:
                if fact in found or fact in self._retired:
                    continue
                if self._retired.isdisjoint(fact.uses):
                    found.add(fact)
                    if new := letters_in(fact.right) - asked:
                        wanted += sorted(new)
                        asked |= new
        return sorted(found, key=self._order.__getitem__, reverse=True)

    def record(self, chain: Chain, entries: Sequence[LedgerEntry]) -> None:
        first, name = entries[0], entries[0].link.left.term
        if name is not None and not chain.evidence.hints(Proposal.QUALIFIER):
            if first.defines:
                old = list(self._about(name))
                is_the_same = any(fact.right == first.link.right.term for fact in old)
                self._retired.update(old, *map(self._about, () if is_the_same else slopes_of(name)))
            elif first.verdict is Verdict.UNCHECKED:
                self.superseded.update(self._about(name))
        if name is not None and first.mended is not None:
            stated = first.link.span, chain.assumptions, self.indices
            self._file(Fact(name, first.mended, *stated, chain=chain))
        for equal, stretch in groupby(entries, lambda each: each.link.relation in EQUALITIES):
            for fact in self._facts(chain, list(stretch)) if equal else ():
                self._file(fact)

    def borrow(self, chain: Chain) -> None:
        """A labelled equation of another chapter, which serves only where it is cited."""
        left, link = chain.links[0].left.term, chain.links[-1]
        if left and link.right.term and all(each.relation in EQUALITIES for each in chain.links):
            fact = Fact(left, link.right.term, link.span, chain.assumptions, self.indices, link)
            for label in chain.labels:
                self.by_label.setdefault(label, []).append(fact)

    def release(self, letter: str) -> None:
        """After "for any x", the values that x had no longer bind it."""
        for fact in self._by_name.get(letter, [])[-MOST_FACTS_PER_NAME:]:
            if fact.left.op is Op.SYMBOL or not is_quantity(fact.left):
                (self.superseded if fact.is_formula else self._retired).add(fact)

    def forget(self, letter: str) -> None:
        recent = self._by_name.get(letter, [])[-MOST_FACTS_PER_NAME:]
        self._retired.update(fact for fact in recent if fact.left.op is Op.SYMBOL)

    def _facts(self, chain: Chain, entries: Sequence[LedgerEntry]) -> Iterator[Fact]:
        """A run of equal sides gives each quantity its first, last and last confirmed value."""
        sides = [entries[0].link.left, *(entry.link.right for entry in entries)]
        terms = {
            at: side.term for at, side in enumerate(sides) if side.term and not orders_in(side.term)
        }
        if len(terms) < 2:
            return
        first, second, *_ = terms
        last = max(terms)
        worked = second + len(list(takewhile(lambda entry: entry.holds, entries[second:])))
        pairs = [(first, second), (first, worked if worked in terms else second), (first, last)]
        pairs += [(at, first if at == last else last) for at in terms if is_quantity(terms[at])]
        for label in chain.labels:
            self.by_label.setdefault(label, [])
        for left, right in dict.fromkeys(pairs):
            between = entries[min(left, right) : max(left, right)]
            always_true = all(entry.always_true for entry in between)
            idle = terms[left] == terms[right] or (always_true and not is_quantity(terms[left]))
            if idle or (left > right and is_antiderivative(terms[right])):
                continue
            direct = [fact for entry in between for fact in entry.facts]
            uses = frozenset(direct).union(*(_special_cases(fact) for fact in direct))
            verdicts, link = {entry.verdict for entry in between}, between[-1].link
            yield Fact(
                *(terms[left], terms[right], link.span, chain.assumptions, self.indices, link),
                chain=chain,
                inherits=between[-1].taint,
                sound=Verdict.UNCHECKED not in verdicts and all(fact.sound for fact in uses),
                uses=uses,
                always_true=always_true,
                backwards=left > right,
                defines=left < right and between[0].defines,
                refuted=Verdict.WRONG in verdicts,
            )

    def _about(self, name: Term) -> Iterator[Fact]:
        for letter in letters_in(name) if name.op in (Op.SYMBOL, Op.CALL) else ():
            recent = self._by_name.get(letter, [])[-MOST_FACTS_PER_NAME:]
            yield from (fact for fact in recent if _is_same_name(fact.left, name))

    def _file(self, fact: Fact) -> None:
        self._order[fact] = len(self._order)
        if not fact.backwards and fact.chain and fact.chain.evidence.hints(Proposal.DENSITY):
            self.densities.append(fact)
        about = fact.left if is_quantity(fact.left) else build.group(fact.left, fact.right)
        for letter in letters_in(about.args[0] if about.op is Op.CALL else about):
            self._by_name.setdefault(letter, []).append(fact)
        for label in fact.chain.labels if fact.chain else ():
            self.by_label.setdefault(label, []).insert(0, fact)


def _is_same_name(old: Term, new: Term) -> bool:
    """A new `u` replaces `u(x)`, and a new `u(x)` the old `u(0)`."""
    if old.op is not Op.CALL or old == new:
        return old == new
    if new.op is Op.SYMBOL:
        return old.args[0].data == new.data and old.args[0].args == new.args
    general = [all(arg.op is Op.SYMBOL for arg in call.args[1:]) for call in (old, new)]
    return old.args[0] == new.args[0] and general == [False, True]


def _special_cases(fact: Fact) -> Iterator[Fact]:
    """Those behind a fact. Whatever is worked out from it ends when they do."""
    return (used for used in fact.uses if used.is_special_case or used.chain is None)
