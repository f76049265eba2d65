"""What a reader remembers on the way down a page, and brings to bear on each step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, with_implied
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.corollaries import (
    corollaries,
    differentiated,
    inverted,
    means,
    slopes_of,
    unknown_functions,
)
from derive.reading.facts.fact import Fact, is_name
from derive.reading.facts.ledger import Ledger, LedgerEntry
from derive.reading.facts.lookahead import Lookahead
from derive.reading.facts.problems import Problems
from derive.reading.facts.reach import FORMULA_STAYS_NEAR, Reach, is_left_behind, reach
from derive.reading.facts.rows import EQUALITIES, ORDERS, StatedRow, StatedRows, terms_of
from derive.reading.facts.search import name_of, names
from derive.reading.facts.setting import Setting, Towards
from derive.reading.model import Chain, Link, Page, Relation
from derive.reading.prose import lexicon
from derive.text.source import Span

# The letter of a substitution is taken up again in the very next example.
JUST_SAID = 2
SOURCES_PUT_INTO = 2
ANSWERS_APART = 4
_LIMITING = Proposal.QUALIFIER, Proposal.GOAL, Proposal.CONSTRAINT


class Notebook:
    def __init__(self, page: Page, work: int) -> None:
        self.page = page
        self.work = work
        self.equations = StatedRows()
        self.bounds = StatedRows()
        self.problems = Problems()
        self.differential_equations: dict[str, StatedRow] = {}
        self._ledger = Ledger(page.indices)
        for chain in page.elsewhere:
            self._ledger.borrow(chain)
        self._lookahead = Lookahead(page)
        self._displays_before = _displays_before(page)
        self._seen: set[str] = set()
        self._last_used: dict[Span, int] = {}
        self._constrained: set[str] = set()
        self._ranged = set(map(name_of, page.free))
        self._released: dict[str, int] = {}
        self._freed: dict[str, Chain] = {}
        self._ordered: dict[str, Chain] = {}
        self._in_words = {
            said: Fact(said.left, said.right, said.span, chain.assumptions, page.indices)
            for said in page.equalities
            for chain in page.chains[said.first : said.first + 1]
        }
        self._ends = {fact: said.last for said, fact in self._in_words.items()}
        self._lasting: dict[Fact, int] = {}

    def setting(self, position: int, link: Link, with_goals: bool) -> Setting:
        """`with_goals` admits what a theorem defines, but never what it says of the subject."""
        chain, before = self.page.chains[position], self.equations.last
        subject, labels = chain.links[0].left.term, (*link.cited, *chain.cited)
        pending = list(self._lookahead.definitions(position, self._seen, in_run=bool(before)))
        worded = [f for said, f in self._in_words.items() if said.first <= position <= said.last]
        cited = [fact for label in labels for fact in self._ledger.by_label.get(label, ())]
        terms = [term for term in (link.left.term, link.right.term, subject) if term]
        step = build.group(*terms)
        terms += [differentiated(symbol) for symbol in step.symbols]
        letter = subject and (subject.args[0] if subject.op is Op.CALL else subject)
        is_named = letter is not None and letter.op is Op.SYMBOL
        equation = self.differential_equations.get(letter.data) if letter and is_named else None
        terms += slopes_of(letter) if letter and equation else ()  # for its initial values
        terms += filter(None, map(inverted, terms[:1]))
        terms += [part.args[1] for part in step.walk() if part.op is Op.INTEGRAL]
        terms += [fact.right for fact in (*pending, *worded, *cited)]
        related = self._ledger.related(
            build.group(
                *terms, *(row.both_sides for row in (before, before and before.last_good) if row)
            )
        )
        facts = dict.fromkeys((*pending, *worded, *cited, *related))
        same_letters = _has_the_same_letters(link)
        usable, distant = [], set()
        for fact in facts:
            found = Reach.NEAR if fact in pending or fact in cited else self._reach(fact, chain)
            if (
                found is not Reach.GONE
                and (found is Reach.NEAR or fact.is_formula or not same_letters)
                and (fact in pending or self._is_in_force(fact, chain, with_goals))
                and position <= self._lasts_until(fact)
            ):
                usable.append(fact)
                if found is Reach.DISTANT:
                    distant.add(fact)
        near = [fact for fact in usable if self._was_just_said(fact, chain)]
        # "Try y = …" is put into the equation before it.
        posed = [row.both_sides for row in self.equations.sources(chain)[:SOURCES_PUT_INTO]]
        return Setting(
            _heeding_values(chain.assumptions, [fact for fact in near if fact.is_supposed]),
            Budget(self.work),
            facts=[
                *corollaries(near, build.group(*step.args, *posed)),
                *means(self._density_near(chain), step),
                *usable,
            ],
            cited=[fact for fact in cited if fact in usable],
            pending=pending,
            distant=distant,
            cites_elsewhere=any(label not in self._ledger.by_label for label in labels),
            evidence=chain.evidence,
            constrained=self._constrained,
            free=_nearby(self._freed, chain),
            ordered=_nearby(self._ordered, chain),
            indices=self.page.indices,
            subject=subject,
            unknown=chain.unknown or self._lookahead.unknown(position, before),
            towards=_towards(chain.lead_in),
            asks_for_all=self._asks_for_all(chain, equation),
            answers=self._answers(position, link),
        )

    def _asks_for_all(self, chain: Chain, equation: StatedRow | None) -> bool:
        if equation is None:
            return False
        together = [equation.chain] * (equation.chain.sentence == chain.sentence)
        return any(lexicon.GENERAL_SOLUTION.search(each.lead_in) for each in (chain, *together))

    def _answers(self, position: int, link: Link) -> list[Term]:
        name = link.left.term
        if (
            name is None
            or name.op is not Op.SYMBOL
            or not link.right.term
            or link.right.term.symbols
        ):
            return []
        chains = self.page.chains[max(0, position - ANSWERS_APART) : position + ANSWERS_APART + 1]
        ends = ((chain.links[0].left.term, chain.links[-1].right.term) for chain in chains)
        return [value for left, value in ends if left and value and left.data == name.data]

    def begin(self, chain: Chain) -> None:
        for letter in chain.fixed:
            self._ledger.forget(letter)
        for letter in chain.introduced:
            self._ledger.release(letter)
            self._released[letter] = chain.sentence
            self._freed.update(dict.fromkeys({letter, f"{letter}_"} & self._ranged, chain))

    def record(self, chain: Chain, entries: Sequence[LedgerEntry], row: StatedRow | None) -> None:
        if row:
            (self.bounds if row.relation in ORDERS else self.equations).add(row)
        terms, first = terms_of(chain), chain.links[0]
        if len(terms) == 2 and first.relation is Relation.EQUAL and not entries[0].holds:
            equation = StatedRow(first.relation, terms[0], terms[1], first.span, chain)
            self.differential_equations.update(
                dict.fromkeys(unknown_functions(equation.both_sides), equation)
            )
        mentioned = names(build.group(*terms))
        self._seen |= mentioned
        if first.relation is Relation.ASSIGNED and first.left.term:
            self._ledger.release(str(first.left.term.data))
        elif first.relation not in EQUALITIES:
            introduces = chain.evidence.hints(Proposal.DEFINITION, Proposal.IDENTITY)
            if first.relation in ORDERS and sum(bool(term.symbols) for term in terms) > 1:
                tells = any(not entry.always_true for entry in entries)
                self._ordered.update(dict.fromkeys(mentioned if tells else (), chain))
            elif introduces and not chain.display:
                self._freed.update(dict.fromkeys(mentioned, chain))
        elif first.left.term is None or first.right.term is None:
            self._constrained |= names(build.group(*terms[:1]))
        for entry in entries:
            if entry.holds:
                self._last_used.update((fact.span, chain.sentence) for fact in entry.facts)
        self._ledger.record(chain, entries)
        self.problems.record(chain, entries)

    def _density_near(self, chain: Chain) -> list[Fact]:
        latest = self._ledger.densities[-1:]
        return [
            fact for fact in latest if self._reach(fact, chain) is Reach.NEAR and not fact.refuted
        ]

    def _was_just_said(self, fact: Fact, chain: Chain) -> bool:
        stated = self._last_used.get(fact.span, fact.chain.sentence) if fact.chain else None
        return stated is not None and chain.sentence - stated <= JUST_SAID

    def _reach(self, fact: Fact, chain: Chain) -> Reach:
        stated = fact.chain.sentence if fact.chain else 0
        found = reach(fact, chain, self._last_used.get(fact.span, stated))
        return Reach.DISTANT if found is Reach.NEAR and fact in self._ledger.superseded else found

    def stands(self, row: StatedRow, position: int) -> bool:
        """Whether the row still holds, rather than belonging to a case that the page has left."""
        end, letters = row.chain.holds_until, {symbol.data for symbol in row.both_sides.symbols}
        if any(self._released.get(letter, 0) > row.chain.sentence for letter in letters):
            return False
        return (end is None or position <= end) and all(
            position <= self._lasts_until(fact) for fact in row.rests_on
        )

    def _lasts_until(self, fact: Fact) -> int:
        """The last chain of any special case that it, or a fact that it uses, belongs to."""
        if fact not in self._lasting:
            own = (fact, *fact.uses)
            ends = (each.chain.holds_until if each.chain else self._ends.get(each) for each in own)
            self._lasting[fact] = min(
                (end for end in ends if end is not None), default=len(self.page.chains)
            )
        return self._lasting[fact]

    def _is_in_force(self, fact: Fact, chain: Chain, with_goals: bool) -> bool:
        stated = fact.chain
        if stated is None or not stated.evidence.hints(*_LIMITING):
            return True
        if stated.evidence.hints(Proposal.QUALIFIER):
            leads_up = not stated.display and stated.block > self._displays_before[chain.block]
            return leads_up or stated.block == chain.block
        if stated.evidence.hints(Proposal.DEFINITION):
            return True
        if stated.evidence.hints(Proposal.GOAL):
            return with_goals and fact.left != chain.links[0].left.term and is_name(fact.left)
        supposed = fact.is_special_case and stated.evidence.hints(Proposal.CONSTRAINT)
        return not supposed or stated.section == chain.section


@lru_cache(maxsize=1024)
def _towards(words: str) -> Towards | None:
    """The last that they say."""
    phrases = lexicon.TOWARDS_ZERO, lexicon.TOWARDS_INFINITY, lexicon.TOWARDS_ANOTHER
    said = {
        found.start(): way
        for way, phrase in zip(Towards, phrases, strict=True)
        for found in phrase.finditer(words)
    }
    return said[max(said)] if said else None


def _heeding_values(known: Assumptions, supposed: Sequence[Fact]) -> Assumptions:
    """After "let σ = −2", σ is not positive, whatever its letter suggests."""
    traits: dict[Term | str, frozenset[Trait]] = {}
    for fact in supposed:
        if fact.left.op is Op.SYMBOL and not fact.left.args and split_sign(fact.right)[0]:
            own, size = known.stated(fact.left), split_sign(fact.right)[1].number
            if size and with_implied(own) & {Trait.NONNEGATIVE}:
                traits[fact.left] = own & {Trait.INTEGER, Trait.RANDOM}
    names = {symbol.data for symbol in traits if isinstance(symbol, Term)}
    kept = (
        {subject: own for subject, own in known.traits.items() if subject not in names}
        if traits
        else {}
    )
    return replace(known, traits={**kept, **traits}) if traits else known


def _has_the_same_letters(link: Link) -> bool:
    """Such a row is about its letters, and not about a value that they had long ago."""
    left, right = link.left.term, link.right.term
    return bool(left and right and left.symbols and left.symbols == right.symbols)


def _nearby(said: Mapping[str, Chain], chain: Chain) -> set[str]:
    """The names of which something was said that still stands."""
    return {
        name
        for name, stated in said.items()
        if chain.sentence - stated.sentence <= FORMULA_STAYS_NEAR
        and not is_left_behind(stated, chain)
    }


def _displays_before(page: Page) -> dict[int, int]:
    """For each block, the last one before it that is a display."""
    found: dict[int, int] = {}
    last = -1
    for chain in page.chains:
        found.setdefault(chain.block, last)
        last = chain.block if chain.display else last
    return found
