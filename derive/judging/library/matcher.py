"""The library as one page consults it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from derive.judging.checks.outcomes import Holds, Refuted
from derive.judging.library.entries import Entry, shipped
from derive.judging.library.forms import forms_of
from derive.judging.library.laws import Instance, instances
from derive.judging.library.letters import letters_of, name_of
from derive.judging.library.naming import CLOSE, Naming, Surroundings, spoken
from derive.judging.library.quotations import Comparison, Quotation, is_about_one_member, slips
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


class LibraryMatcher:
    """`own` are the project's entries. Ask about the chains in their order."""

    def __init__(self, page: Page, own: Sequence[Entry] = ()) -> None:
        self.page, self._own = page, own
        self._found: dict[Link, Match] = {}
        self._slipped: list[set[str]] = []

    @cached_property
    def _entries(self) -> list[Entry]:
        return list({**shipped(), **{entry.name: entry for entry in self._own}}.values())

    @cached_property
    def _quoted(self) -> dict[tuple[str, ...], list[Entry]]:
        """By their names, which the entries of a topic share."""
        found: dict[tuple[str, ...], list[Entry]] = {}
        for entry in self._entries:
            if not entry.law:
                found.setdefault(entry.called, []).append(entry)
        return found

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
            parts = list(takewhile(lambda other: _defines_a_part(link, other), following))
            words = self._round(chain)
            with suppress(NoValue, OverBudget, Undefined, build.ShapeError):
                choices = [[link], [link, *parts]] if parts else [[link]]
                self._compare(chain, [Quotation(each, words, self._defined) for each in choices])
        return self._found.get(link)

    def _compare(self, chain: Chain, quotations: Sequence[Quotation]) -> None:
        words = quotations[0].words
        called = (own for names, own in self._quoted.items() if words.says(names, closely=False))
        named = [(e, naming) for own in called for e in own if (naming := words.naming(e))]
        comparisons = [
            [Comparison(quotation, form, naming) for e, naming in named for form in forms_of(e)]
            for quotation in quotations
        ]
        every = [comparison for own in comparisons for comparison in own]
        for comparison in every:
            if held := comparison.confirmation():
                self._found.update(dict.fromkeys(comparison.quotation.links, Match(held)))
                return
        if not every or any(comparison.is_legitimate() for comparison in every):
            return
        unsure = chain.evidence.hints(Proposal.CONDITION, Proposal.MENTION, Proposal.APPROXIMATION)
        letters = {name_of(letter) for letter in letters_of(every[-1].formula)}
        if any(len(letters & each) >= LETTERS_OF_ONE_SLIP for each in self._slipped):
            return  # it may only go on from that slip
        for quotation, own in zip(quotations, comparisons, strict=True):
            near = [
                each
                for each in sorted(own, key=lambda each: -each.naming)
                if each.is_near and (each.naming is Naming.CLOSE or each.length >= SHORTEST_DOUBTED)
            ]
            for link, comparison, failure in sorted(slips(quotation, near), key=_order)[:1]:
                self._found[link] = Match(failure, comparison.naming is Naming.CLOSE and not unsure)
                self._slipped.append(letters)
                return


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
