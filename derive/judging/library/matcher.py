"""The library as one page consults it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile

from derive.judging.checks.outcomes import Holds, Refuted
from derive.judging.fingerprint import of_side
from derive.judging.library.entries import Entry, shipped
from derive.judging.library.forms import Form, forms_of
from derive.judging.library.laws import Instance, instances
from derive.judging.library.letters import letters_of, name_of
from derive.judging.library.naming import CLOSE, Index, Naming, Surroundings, spoken
from derive.judging.library.quotations import Comparison, Quotation, is_about_one_member, slips
from derive.judging.memory import Memory
from derive.maths.algebra import build
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.terms import Op
from derive.maths.numeric.values import NoValue
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import is_quantity
from derive.reading.facts.rows import EQUALITIES
from derive.reading.model import Chain, Link, Page

LARGEST_FORMULA = 200
MOST_PARTS = 3
LETTERS_OF_ONE_SLIP = 3
SHORTEST_DOUBTED = 6


@dataclass(frozen=True)
class Match:
    """It is `certain` unless the name stands some way from the row, or the prose hedges it."""

    outcome: Holds | Refuted
    certain: bool = True


# What the entries say of each link that they speak of, by its place among the row and its parts.
_Verdicts = tuple[tuple[int, Holds | Refuted, bool], ...]


class LibraryMatcher:
    """`own` are the project's entries. Ask about the chains in their order."""

    def __init__(self, page: Page, own: Sequence[Entry] = (), memory: Memory | None = None) -> None:
        self.page, self._own, self._memory = page, own, memory
        self._found: dict[Link, Match] = {}
        self._slipped: list[list[str]] = []

    @cached_property
    def _entries(self) -> list[Entry]:
        return list({**shipped(), **{entry.name: entry for entry in self._own}}.values())

    @cached_property
    def _quoted(self) -> Index:
        return Index([entry for entry in self._entries if not entry.law])

    @cached_property
    def _laws(self) -> list[Entry]:
        return [entry for entry in self._entries if entry.law]

    @cached_property
    def _prose(self) -> tuple[str, ...]:
        return spoken(self.page)

    def _round(self, chain: Chain) -> Surroundings:
        return Surroundings(self.page, self._prose, chain)

    @cached_property
    def _defined(self) -> frozenset[str]:
        lefts = (chain.links[0].left.term for chain in self.page.chains)
        return frozenset(name_of(left) for left in lefts if left is not None)

    def words_before(self, chain: Chain) -> tuple[str, ...]:
        """Those that decide which laws apply."""
        return (*self._round(chain).before(CLOSE), chain.remarks)

    def laws_for(self, chain: Chain, link: Link) -> list[Instance]:
        sides = link.left.term, link.right.term
        if not all(side and side.size <= LARGEST_FORMULA for side in sides):
            return []
        if all(side and side.op in (Op.SYMBOL, Op.NUMBER) for side in sides):
            return []
        return instances(link, filter(self._round(chain).allows, self._laws), chain.assumptions)

    def quotation(self, position: int) -> Match | None:
        """What the entries say of the chain's first link, or of a formula that it is a part of."""
        chain = self.page.chains[position]
        link = chain.links[0]
        if link not in self._found and self.page.prose and _is_a_formula(link):
            following = (c.links[0] for c in self.page.chains[position + 1 :][:MOST_PARTS])
            parts = takewhile(lambda other: _defines_a_part(link, other), following)
            with suppress(NoValue, OverBudget, Undefined, build.ShapeError):
                self._consult(chain, [link, *parts])
        return self._found.get(link)

    def _consult(self, chain: Chain, links: Sequence[Link]) -> None:
        words = self._round(chain)
        named = [(e, naming) for e in self._quoted.called(words) if (naming := words.naming(e))]
        forms = [(form, naming) for entry, naming in named for form in forms_of(entry)]
        if not forms:
            return
        defined = self._defined & {name_of(part) for form, _ in forms for part in form.letters}
        choices = [links[:1], links] if links[1:] else [links]
        quotations = [Quotation(each, words, defined) for each in choices]
        unsure = chain.evidence.hints(Proposal.CONDITION, Proposal.MENTION, Proposal.APPROXIMATION)
        compare = partial(self._compare, quotations, forms, unsure)
        if self._memory:
            sides = [side for link in links for side in (link.left, link.right)]
            entries = [(entry.name, naming.value) for entry, naming in named]
            page = words.content, sorted(defined), self.page.habits, self._slipped
            grounds = [*map(of_side, sides)], entries, page, unsure
            verdicts, slipped = self._memory.result(grounds, sides, compare)
        else:
            verdicts, slipped = compare()
        self._found.update((links[at], Match(found, certain)) for at, found, certain in verdicts)
        self._slipped += [slipped] if slipped else []

    def _compare(
        self, quotations: Sequence[Quotation], forms: Sequence[tuple[Form, Naming]], unsure: bool
    ) -> tuple[_Verdicts, list[str]]:
        """With the letters of the formula, if it is a slip."""
        comparisons = [[Comparison(quotation, *each) for each in forms] for quotation in quotations]
        every = [comparison for own in comparisons for comparison in own]
        for comparison in every:
            if held := comparison.confirmation():
                return tuple((at, held, True) for at in range(len(comparison.quotation.links))), []
        if any(comparison.is_legitimate() for comparison in every):
            return (), []
        letters = {name_of(letter) for letter in letters_of(every[-1].formula)}
        if any(len(letters.intersection(each)) >= LETTERS_OF_ONE_SLIP for each in self._slipped):
            return (), []  # it may only go on from that slip
        for quotation, own in zip(quotations, comparisons, strict=True):
            near = [
                each
                for each in sorted(own, key=lambda each: -each.naming)
                if each.is_near and (each.naming is Naming.CLOSE or each.length >= SHORTEST_DOUBTED)
            ]
            for link, comparison, failure in sorted(slips(quotation, near), key=_order)[:1]:
                certain = comparison.naming is Naming.CLOSE and not unsure
                return ((quotation.links.index(link), failure, certain),), sorted(letters)
        return (), []


def _order(found: tuple[Link, Comparison, Refuted]) -> tuple[int, ...]:
    """Where a sign before a part could be turned instead, the part is the likelier slip."""
    link, comparison, failure = found
    edit = failure.repair.edits[0][1] if failure.repair else None
    size = len(edit.latex()) - len(link.right.latex) if edit else 0
    return -comparison.naming, edit is None, link is comparison.quotation.links[0], size


def _is_a_formula(link: Link) -> bool:
    left, right = link.left.term, link.right.term
    if link.relation not in EQUALITIES or left is None or right is None:
        return False
    is_named = is_quantity(left) or left.op in (Op.DENSITY, Op.FUNCTION)
    has_substance = bool(right.symbols) and right.size <= LARGEST_FORMULA
    return is_named and has_substance and is_about_one_member(link)


def _defines_a_part(link: Link, other: Link) -> bool:
    assert link.right.term is not None
    is_equation = other.relation in EQUALITIES and other.right.term is not None
    return is_equation and other.left.term in link.right.term.symbols
