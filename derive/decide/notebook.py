"""What a reader remembers on the way down a page, and brings to bear on each step."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra import build
from derive.algebra.budget import Budget
from derive.claims import Chain, Link, Page
from derive.decide.decision import Decision
from derive.decide.facts import Fact, is_name
from derive.decide.ledger import Ledger
from derive.decide.lookahead import Lookahead
from derive.decide.outcome import Setting
from derive.decide.rows import EQUALITIES, Row, Rows, terms_of
from derive.decide.variants import name_of, names
from derive.evidence import Proposal


class Notebook:
    def __init__(self, page: Page, work: int) -> None:
        self.page = page
        self.work = work
        self.equations = Rows()
        self.bounds = Rows()
        self._ledger = Ledger(page.indices)
        self._lookahead = Lookahead(page)
        self._displays_before = _displays_before(page)
        self._seen: set[str] = set()
        self._constrained: set[str] = set()
        self._free = set(map(name_of, page.free))
        self._in_words = {
            said: Fact(said.left, said.right, said.span, chain.assumptions, page.indices)
            for said in page.equalities
            for chain in page.chains[said.first : said.first + 1]
        }

        self._ends = {fact: said.last for said, fact in self._in_words.items()}

    def setting(self, position: int, link: Link, with_goals: bool) -> Setting:
        """`with_goals` admits what a theorem defines, but never what it says of the subject."""
        chain, before = self.page.chains[position], self.equations.last
        subject, labels = chain.links[0].left.term, (*link.cited, *chain.cited)
        pending = list(self._lookahead.definitions(position, self._seen, in_run=bool(before)))
        worded = [f for said, f in self._in_words.items() if said.first <= position <= said.last]
        cited = [fact for label in labels for fact in self._ledger.by_label.get(label, ())]
        terms = [term for term in (link.left.term, link.right.term, subject) if term]
        terms += [fact.right for fact in (*pending, *worded, *cited)]
        related = self._ledger.related(
            build.group(*terms, *([before.both_sides] if before else []))
        )
        facts = dict.fromkeys((*pending, *worded, *cited, *related))
        usable = [
            fact
            for fact in facts
            if fact in pending or self._is_in_force(fact, chain, with_goals)
            if not any(self._has_expired(each, position) for each in (fact, *fact.uses))
        ]
        return Setting(
            chain.assumptions,
            Budget(self.work),
            facts=usable,
            cited=[fact for fact in cited if fact in usable],
            pending=pending,
            cites_elsewhere=any(label not in self._ledger.by_label for label in labels),
            cues=chain.proposals,
            constrained=self._constrained,
            free=self._free,
            indices=self.page.indices,
            subject=subject,
            unknown=chain.unknown or self._lookahead.unknown(position, before),
        )

    def record(self, chain: Chain, decisions: Sequence[Decision]) -> None:
        terms, first = terms_of(chain), chain.links[0]
        mentioned = names(build.group(*terms))
        self._seen |= mentioned
        if first.relation not in EQUALITIES:
            introduces = not chain.display and chain.proposals & {
                Proposal.DEFINITION,
                Proposal.IDENTITY,
            }
            self._free.update(mentioned if introduces else ())
        elif first.left.term is None or first.right.term is None:
            self._constrained |= names(build.group(*terms[:1]))
        self._ledger.record(chain, decisions)

    def stands(self, row: Row, position: int) -> bool:
        """Whether the row still holds, rather than belonging to a case that the page has left."""
        end = row.chain.holds_until
        used = (each for fact in row.rests_on for each in (fact, *fact.uses))
        return (end is None or position <= end) and not any(
            self._has_expired(fact, position) for fact in used
        )

    def _has_expired(self, fact: Fact, position: int) -> bool:
        """Whether it belongs to a special case that the page has left."""
        end = fact.chain.holds_until if fact.chain else self._ends.get(fact)
        return end is not None and position > end

    def _is_in_force(self, fact: Fact, chain: Chain, with_goals: bool) -> bool:
        stated = fact.chain
        if stated is None:
            return True
        if Proposal.QUALIFIER in stated.proposals:
            leads_up = not stated.display and stated.block > self._displays_before[chain.block]
            return leads_up or stated.block == chain.block
        if Proposal.DEFINITION in stated.proposals:
            return True
        if Proposal.GOAL in stated.proposals:
            return with_goals and fact.left != chain.links[0].left.term and is_name(fact.left)
        supposed = fact.is_special_case and Proposal.CONSTRAINT in stated.proposals
        return not supposed or stated.section == chain.section


def _displays_before(page: Page) -> dict[int, int]:
    """For each block, the last one before it that is a display."""
    found: dict[int, int] = {}
    last = -1
    for chain in page.chains:
        found.setdefault(chain.block, last)
        last = chain.block if chain.display else last
    return found
