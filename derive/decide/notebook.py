"""What a reader remembers on the way down a page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.algebra import build
from derive.algebra.budget import Budget
from derive.algebra.terms import Op, Term
from derive.decide.equations import undecorated
from derive.decide.facts import Fact, is_name, is_quantity
from derive.decide.outcome import Outcome, Setting
from derive.decide.rows import EQUALITIES, Rows, explains, terms_of
from derive.decide.variants import name_of, names
from derive.meaning.claims import Chain, Cue, Link, Page
from derive.results import Code, Verdict
from derive.source import Span

# These keep the cost of a step apart from the length of the page.
MOST_FACTS = 40
MOST_FACTS_PER_NAME = 12
CHAINS_AHEAD = 12
BLOCKS_AHEAD = 2


class Notebook:
    def __init__(self, page: Page, work: int) -> None:
        self.page = page
        self.work = work
        self.rows = Rows()
        self.constrained: frozenset[str] = frozenset()
        self.free: frozenset[str] = frozenset()
        self._by_name: dict[str, list[Fact]] = {}
        self._by_label: dict[str, list[Fact]] = {}
        self._order: dict[Fact, int] = {}
        self._retired: set[Fact] = set()
        self._goals: set[Fact] = set()
        self._supposed: set[Fact] = set()
        self._local: dict[Fact, int] = {}  # a side condition -> its block
        self._seen: set[str] = set()
        self._previews: dict[int, Fact | None] = {}
        self._worded: dict[int, Fact] = {}

    def setting(self, position: int, link: Link, with_goals: bool) -> Setting:
        """`with_goals` admits what a theorem defines, but never what it says of the subject."""
        chain = self.page.chains[position]
        subject = chain.links[0].left.term
        pending = list(self._pending(position))
        labels = (*link.cited, *chain.cited)

        def usable(fact: Fact) -> bool:
            if fact in self._goals:
                return with_goals and fact.left != subject and is_name(fact.left)
            if fact in self._supposed and fact.section != chain.section:
                return False
            return self._local.get(fact, chain.block) >= chain.block - 1

        cited = [f for label in labels for f in self._by_label.get(label, ()) if usable(f)]
        nearby = [*pending, *self._stated_in_words(position), *cited]
        sides = [side.term for side in (link.left, link.right) if side.term is not None]
        sides += [*terms_of(chain)[:1], *([self.rows.last.both_sides] if self.rows.last else [])]
        related = filter(usable, self._related(sides, nearby))
        return Setting(
            chain.assumptions,
            Budget(self.work),
            facts=list(dict.fromkeys((*nearby, *related))),
            cited=cited,
            pending=pending,
            cites_elsewhere=any(label not in self._by_label for label in labels),
            cues=chain.cues,
            constrained=self.constrained,
            free=self.free,
            indices=self.page.indices,
            subject=subject,
            unknown=chain.unknown or self._unknown(position),
        )

    def _related(self, terms: Sequence[Term], known: Sequence[Fact]) -> list[Fact]:
        """The facts about these terms' symbols, and about the symbols of those, latest first."""
        wanted = sorted(_keys(build.group(*terms, *(fact.right for fact in known))))
        asked, found = set(wanted), set[Fact]()
        while wanted and len(found) < MOST_FACTS:
            for fact in self._by_name.get(wanted.pop(0), [])[-MOST_FACTS_PER_NAME:]:
                if fact not in self._retired and self._retired.isdisjoint(fact.uses):
                    found.add(fact)
                    wanted += sorted(_keys(fact.right) - asked)
                    asked.update(wanted)
        return sorted(found, key=self._order.__getitem__, reverse=True)

    def _stated_in_words(self, position: int) -> Iterator[Fact]:
        known = self.page.chains[position].assumptions
        for at, said in enumerate(self.page.equalities):
            if said.first <= position <= said.last:
                fact = Fact(said.left, said.right, said.span, known, self.page.indices)
                yield self._worded.setdefault(at, fact)

    def _ahead(self, position: int) -> Iterator[tuple[int, Chain]]:
        section = self.page.chains[position].section
        for at, chain in enumerate(
            self.page.chains[position + 1 : position + CHAINS_AHEAD], position + 1
        ):
            if chain.section == section:
                yield at, chain

    def _pending(self, position: int) -> Iterator[Fact]:
        """Definitions that follow a chain and explain it."""
        chain = self.page.chains[position]
        terms = terms_of(chain)
        is_equation = not any(map(is_name, terms[:1]))
        wanted = set(names(build.group(*terms[not is_equation :])))
        lone_equation = len(chain.links) == 1 and is_equation
        fresh = wanted - self._seen
        displays = {chain.block}
        for at, later in self._ahead(position):
            displays.update([later.block] if later.display else [])
            if len(displays) > BLOCKS_AHEAD + 1 or (fact := self._preview(at)) is None:
                continue
            name = _defined_name(fact.left)
            if (explains(later) and name in wanted) or (
                name in fresh and fresh != wanted and not lone_equation
            ):
                wanted |= names(fact.right)
                yield fact
            elif name in fresh and self.rows.last and not names(fact.right) & fresh:
                yield fact

    def _preview(self, position: int) -> Fact | None:
        if position not in self._previews:
            chain = self.page.chains[position]
            link = chain.links[0]
            left, right = link.left.term, link.right.term
            self._previews[position] = None
            if link.relation in EQUALITIES and left and right and is_name(left):
                known, indices = chain.assumptions, self.page.indices
                self._previews[position] = Fact(left, right, link.span, known, indices, link=link)
        return self._previews[position]

    def _unknown(self, position: int) -> Term | None:
        """The symbol that the run goes on to isolate, or else x."""
        chain = self.page.chains[position]
        present = build.group(*terms_of(chain)).symbols
        if self.rows.last is None:
            return None
        before = self.rows.last.both_sides.symbols
        for later in [chain, *(later for _, later in self._ahead(position))]:
            left = later.links[0].left.term
            if left is not None and left.op is Op.POWER:
                left = left.args[0]
            if left is not None and left.op is Op.SYMBOL and Cue.SIDE_CONDITION not in later.cues:
                symbol = left if left in before else undecorated(left, before)
                if symbol is not None and (symbol in present or left in present):
                    return symbol
        return next((symbol for symbol in present & before if repr(symbol) == "x"), None)

    def record(
        self, chain: Chain, outcomes: Sequence[Outcome], inherits: Sequence[Span | None]
    ) -> None:
        terms = terms_of(chain)
        self._seen |= names(build.group(*terms))
        first = chain.links[0]
        if (
            not chain.display
            and first.relation not in EQUALITIES
            and chain.cues & {Cue.DEFINES, Cue.UNIVERSAL}
        ):
            self.free |= names(build.group(*terms))
        if first.relation in EQUALITIES and None in (first.left.term, first.right.term):
            self.constrained |= names(build.group(*terms[:1]))
        start = 0
        for at, link in enumerate((*chain.links, None)):
            if link is None or link.relation not in EQUALITIES:
                if at > start:
                    self._record_equalities(chain, start, outcomes[start:at], inherits[start:at])
                start = at + 1

    def _record_equalities(
        self, chain: Chain, start: int, outcomes: Sequence[Outcome], inherits: Sequence[Span | None]
    ) -> None:
        links = chain.links[start : start + len(outcomes)]
        sides = [links[0].left.term, *(link.right.term for link in links)]
        readable = [at for at, term in enumerate(sides) if term is not None]
        if len(readable) < 2:
            return
        first, last = readable[0], readable[-1]
        pairs = [(first, readable[1]), (first, last)]
        for at in readable[1:]:
            term = sides[at]
            if term is not None and is_quantity(term):
                pairs.append((at, first if at == last else last))
        if outcomes[0].code is Code.DEFINITION and Cue.SIDE_CONDITION not in chain.cues:
            self._retire(sides[0], chain)
        for left, right in dict.fromkeys(pairs):
            low, high = sorted((left, right))
            between, link = outcomes[low:high], links[high - 1]
            one, other = sides[left], sides[right]
            assert one is not None and other is not None
            trivial = all(each.is_always_true for each in between)
            if one == other or (trivial and not is_quantity(one)):
                self._by_label.update(
                    {label: [] for label in chain.labels if label not in self._by_label}
                )
                continue
            if left > right and _is_antiderivative(other):
                continue
            uses = frozenset(fact for each in between for fact in each.facts)
            fact = Fact(
                one, other, link.span, chain.assumptions, self.page.indices, chain.labels, link
            )
            sound = all(each.verdict is not Verdict.UNCHECKED for each in between)
            fact = replace(
                fact,
                inherits=inherits[high - 1],
                sound=sound and all(used.sound for used in uses),
                uses=uses,
                always_true=trivial,
                backwards=left > right,
                section=chain.section,
            )
            self._file(fact, chain)

    def record_correction(self, chain: Chain, right: Term) -> None:
        """What the chain's first row should have said, for later rows that are right again."""
        link = chain.links[0]
        if link.left.term is not None:
            fact = Fact(link.left.term, right, link.span, chain.assumptions, self.page.indices)
            self._file(replace(fact, section=chain.section), chain)

    def _retire(self, name: Term | None, chain: Chain) -> None:
        """A new definition ends the old one, and whatever was worked out from it."""
        for key in _keys(name) if name is not None else ():
            self._retired.update(
                fact
                for fact in self._by_name.get(key, [])[-MOST_FACTS_PER_NAME:]
                if fact.left == name
                and name.op in (Op.SYMBOL, Op.CALL)
                and fact.span != chain.links[0].span
            )

    def _file(self, fact: Fact, chain: Chain) -> None:
        self._order[fact] = len(self._order)
        about = fact.left if is_quantity(fact.left) else build.group(fact.left, fact.right)
        for key in _keys(about.args[0] if about.op is Op.CALL else about):
            self._by_name.setdefault(key, []).append(fact)
        for label in chain.labels:
            self._by_label.setdefault(label, []).insert(0, fact)
        if Cue.THEOREM in chain.cues and Cue.DEFINES not in chain.cues:
            self._goals.add(fact)
        if fact.is_special_case and Cue.PREMISE in chain.cues and Cue.DEFINES not in chain.cues:
            self._supposed.add(fact)
        if Cue.SIDE_CONDITION in chain.cues:
            self._local[fact] = chain.block


def _is_antiderivative(term: Term) -> bool:
    """It is known only up to a constant, so it cannot define the symbol that it is equated to."""
    return term.has(Op.INTEGRAL) and any(
        part.op is Op.INTEGRAL and len(part.args) == 2 for part in term.walk()
    )


def _keys(term: Term) -> frozenset[str]:
    return frozenset(symbol.data for symbol in term.symbols)


def _defined_name(term: Term) -> str | None:
    while term.op in (Op.POWER, Op.CALL, Op.ENTRY):
        term = term.args[0]
    return name_of(term) if term.op is Op.SYMBOL else None
