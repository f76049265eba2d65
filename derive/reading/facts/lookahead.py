"""What the rows after a chain tell about it: the definitions that follow, and the unknown."""

from __future__ import annotations

from collections.abc import Iterator, Set

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, can_define
from derive.reading.facts.reach import is_left_behind
from derive.reading.facts.rows import EQUALITIES, StatedRow, explains, terms_of, undecorated
from derive.reading.facts.search import name_of, names
from derive.reading.model import Chain, Page

CHAINS_AHEAD = 12
DISPLAYS_AHEAD = 2


class Lookahead:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._definitions: dict[Chain, Fact | None] = {}
        self._following: dict[int, list[Chain]] = {}

    def _after(self, position: int) -> list[Chain]:
        if position not in self._following:
            chain = self.page.chains[position]
            self._following[position] = [
                later
                for later in self.page.chains[position + 1 : position + CHAINS_AHEAD]
                if later.section == chain.section and not is_left_behind(chain, later)
            ]
        return self._following[position]

    def definitions(self, position: int, seen: Set[str], in_run: bool) -> Iterator[Fact]:
        """Those that explain the chain. `seen` are the names that the page used before it.

        With no "where", only a new symbol is looked up, and never the solution of a lone equation.
        """
        chain = self.page.chains[position]
        terms = terms_of(chain)
        is_equation = not can_define(chain.links[0].left.term, chain.links[0].right.term)
        wanted = set(names(build.group(*terms[not is_equation :])))
        fresh = wanted - seen
        may_be_defined = fresh != wanted and not (is_equation and len(chain.links) == 1)
        displays = {chain.block}
        for later in self._after(position):
            displays.update([later.block] if later.display else [])
            if len(displays) > DISPLAYS_AHEAD + 1 or (fact := self._definition(later)) is None:
                continue
            name = _defined_name(fact.left)
            if (explains(later) and name in wanted) or (name in fresh and may_be_defined):
                wanted |= names(fact.right)
                yield fact
            elif name in fresh and in_run and not names(fact.right) & fresh:
                yield fact

    def _definition(self, chain: Chain) -> Fact | None:
        if chain not in self._definitions:
            link, fact = chain.links[0], None
            left, right = link.left.term, link.right.term
            if link.relation in EQUALITIES and left and right and can_define(left, right):
                fact = Fact(
                    left, right, link.span, chain.assumptions, self.page.indices, link, chain
                )
            self._definitions[chain] = fact
        return self._definitions[chain]

    def unknown(self, position: int, row_before: StatedRow | None) -> Term | None:
        """The symbol that the run goes on to isolate, or else x."""
        if row_before is None:
            return None
        chain = self.page.chains[position]
        present, before = build.group(*terms_of(chain)).symbols, row_before.both_sides.symbols
        for later in (chain, *self._after(position)):
            left = later.links[0].left.term
            if left is not None and left.op is Op.POWER:
                left = left.args[0]
            if (
                left is not None
                and left.op is Op.SYMBOL
                and not later.evidence.hints(Proposal.QUALIFIER)
            ):
                symbol = left if left in before else undecorated(left, before)
                if symbol is not None and (symbol in present or left in present):
                    return symbol
        return next((symbol for symbol in present & before if repr(symbol) == "x"), None)


def _defined_name(term: Term) -> str | None:
    while term.op in (Op.POWER, Op.CALL, Op.ENTRY):
        term = term.args[0]
    return name_of(term) if term.op is Op.SYMBOL else None
