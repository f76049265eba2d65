"""Which definition of a name is in force at a row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.deriving.compiler.definitions import Definition, only_renames
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.model import Page, Relation
from derive.reading.prose import lexicon
from derive.reading.prose.contexts import spoken
from derive.reading.prose.introductions import Introduction, Letter, introductions_in, letter_named
from derive.reading.scopes import WORKED
from derive.text.results import Code
from derive.text.source import Span

# How many formulas after its use a definition may come, with a "where" and without.
_WHERE_REACH = 8
_PLAIN_REACH = 2
_STEM = 5  # letters, by which "labels" and "labelled" are one word


@dataclass(frozen=True)
class Ending:
    """A definition that no longer held where its name was used, and the place that ended it."""

    definition: Definition
    span: Span


class Scopes:
    def __init__(self, page: Page, rows: Sequence[Definition]) -> None:
        self._page = page
        # A chain's first row with a value says what its name means; the others restate that.
        first: dict[int, Definition] = {}
        for row in rows:
            known = first.get(row.position)
            if known is None or (known.right and (not known.rules or only_renames(known, rows))):
                first[row.position] = row
        self._rows = list(first.values())
        sentences = page.text.sentences
        self._introductions = [found for each in sentences for found in introductions_in(each)]

    def letter(self, row: Definition) -> Letter | None:
        tree = self._page.text.runs[row.position].sides[0].tree
        return letter_named(tree) if tree and row.left.op is not Op.PROBABILITY else None

    def in_force(self, use: Definition, target: Definition) -> list[Definition]:
        """Those that a reader would apply to the row `use`, the likeliest first.

        A letter that has none there takes one that its section gives it before the `target`.
        """
        visible = [
            row
            for row in self._rows
            if self._is_visible(row, use)
            or (self._follows(row, use) and row is not target and self._is_visible(row, target))
            if row.position != target.position and self._end(row, use) is None
        ]
        return sorted(visible, key=lambda row: _distance(row, use))

    def ended(self, use: Definition) -> Iterator[Ending]:
        for row in self._rows:
            if self._is_visible(row, use) and row.position < use.position:
                span = self._end(row, use)
                yield from [Ending(row, span)] if span else ()

    def _is_visible(self, row: Definition, use: Definition) -> bool:
        if row.position < use.position:
            return row.is_stated or row.chain.section == use.chain.section
        reach = _WHERE_REACH if row.chain.evidence.hints(Proposal.EXPLANATION) else _PLAIN_REACH
        return self._follows(row, use) and row.chain.block - use.chain.block <= reach

    def _follows(self, row: Definition, use: Definition) -> bool:
        solved = any(step.code in (Code.FOLLOWS, Code.DOES_NOT_FOLLOW) for step in row.steps)
        nearby = row.chain.section == use.chain.section
        return row.position > use.position and nearby and not solved and row.left != use.left

    def _end(self, row: Definition, use: Definition) -> Span | None:
        """What comes between a definition and a use, and makes the letter another thing."""
        letter = self.letter(row)
        own = [each for each in self._introductions if letter and each.letter.covers(letter)]
        here, there = row.chain.sentence, use.chain.sentence
        if row.position > use.position:
            fresh = (
                each for each in own if each.fresh and there + 1 < each.sentence.number <= here
            )
            return next((each.span for each in fresh), None)
        for each in own:
            number = each.sentence.number
            explains = number == there + 1 and lexicon.WHERE.match(spoken(each.sentence.text))
            if (here < number <= there or explains) and self._is_new(each, row, own):
                return each.span
        return self._changed(row, use) or _example_left(row, use)

    def _is_new(self, said: Introduction, row: Definition, own: Sequence[Introduction]) -> bool:
        """Whether it brings in another thing, and does not speak of the one that was defined."""
        sentences, here = self._page.text.sentences, row.chain.sentence
        elsewhere = said.sentence.section != row.chain.section
        if lexicon.REFERS_BACK.search(spoken(said.sentence.text)):
            return False
        named = [
            word
            for each in own
            if each.sentence.section == row.chain.section and each is not said
            if each.sentence.number <= min(here + 1, said.sentence.number - 1)
            for word in each.noun
        ]
        heading = self._page.headings.get(row.chain.section, here)
        context = spoken(f"{sentences[heading].text} {sentences[here].text}")
        known = {word[:_STEM] for word in (*named, *re.findall(r"[\w-]+", context))}
        is_alike = not known.isdisjoint(word[:_STEM] for word in said.noun)
        opens = lexicon.STARTS_AFRESH.search(spoken(said.sentence.text)) is not None
        if said.fresh and opens:
            return True
        describes_it = said.sentence.number == here + 1 and not said.fresh
        return not is_alike and (elsewhere or (not describes_it and (said.fresh or bool(named))))

    def _changed(self, row: Definition, use: Definition) -> Span | None:
        """An update such as `w = w − ηg`, a value for `σ²` after one for σ, or "hold w fixed"."""
        name = _subject(row.left)
        for position in range(row.position + 1, use.position + 1):
            chain = self._page.chains[position]
            link = chain.links[0]
            left, right = link.left.term, link.right.term
            if name.op is Op.SYMBOL and name.data in chain.fixed:
                return link.span
            if position == use.position or left is None or _subject(left) != name:
                continue
            updates = right is not None and left.op is Op.SYMBOL and left in right.symbols
            if link.relation is Relation.ASSIGNED or (
                link.relation in (Relation.EQUAL, Relation.DEFINED)
                and (updates or (left != row.left and self._is_stated(position)))
            ):
                return link.span
        return None

    def _is_stated(self, position: int) -> bool:
        return any(row.position == position and row.is_stated for row in self._rows)


def _subject(left: Term) -> Term:
    return left.args[0] if left.op is Op.POWER else left


def _example_left(row: Definition, use: Definition) -> Span | None:
    """What an example sets a letter to is its own. A function that it defines may serve again."""
    left = {scope.kind for scope in row.chain.scope.left_for(use.chain.scope)}
    entered = {scope.kind for scope in use.chain.scope.left_for(row.chain.scope)}
    is_over = "example" in left or (left & WORKED and entered & WORKED - {"solution", "answer"})
    return use.span if is_over and row.left.op is Op.SYMBOL else None


def _distance(row: Definition, use: Definition) -> tuple[bool, bool, int]:
    restates = any(step.code is Code.IDENTITY for step in row.steps) and not row.is_stated
    steps = row.position - use.position
    return restates, steps > 0, abs(steps)
