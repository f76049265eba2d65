"""The equations and inequalities that a later row may follow from."""

from __future__ import annotations

import re
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, can_define
from derive.reading.facts.reach import is_left_behind
from derive.reading.model import Chain, Relation
from derive.reading.notation.conventions import ESTIMATE_FORMS
from derive.reading.prose import lexicon
from derive.text.source import Span

EQUALITIES = frozenset({Relation.EQUAL, Relation.DEFINED})
RISING = frozenset({Relation.LESS, Relation.AT_MOST})
STRICT = frozenset({Relation.LESS, Relation.GREATER})
ORDERS = RISING | STRICT | {Relation.AT_LEAST}
ROWS_BACK = 3
FRESH_START = Proposal.DEFINITION, Proposal.EXPLANATION, Proposal.NEW_CASE
_LETTER = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]")
_UNKNOWN = Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE


def terms_of(chain: Chain) -> list[Term]:
    sides = [chain.links[0].left, *(link.right for link in chain.links)]
    return [side.term for side in sides if side.term is not None]


def undecorated(symbol: Term, among: frozenset[Term]) -> Term | None:
    """The θ that `θ̂`, `θ*` or `θ_ML` estimates, or of which `θ₁` is one value."""
    for other in sorted(among, key=repr):
        alike = other.args == symbol.args and other.shape == symbol.shape
        if alike and any(symbol.data.startswith(form % other.data) for form in ESTIMATE_FORMS):
            return other
    is_numbered = len(symbol.args) == 1 and symbol.args[0].op is Op.NUMBER and not symbol.shape
    return next(iter(among)) if is_numbered and among == {build.symbol(symbol.data)} else None


def explains(chain: Chain) -> bool:
    """Whether it is a "where" that defines a symbol, rather than one that sets a condition."""
    link = chain.links[0]
    said = chain.evidence.hints(Proposal.EXPLANATION)
    return said and can_define(link.left.term, link.right.term)


def quantified(lead_in: str, terms: Term) -> frozenset[Term]:
    """The symbols of the terms that follow a "for all" in the words."""
    subjects = " ".join(found["subject"] for found in lexicon.FOR_ALL.finditer(lead_in))
    letters = set(_LETTER.findall(" ".join(subjects.split("$")[1::2])))
    return frozenset(symbol for symbol in terms.symbols if symbol.data in letters)


def is_stated_for_all(chain: Chain) -> bool:
    """Whether a display is claimed to hold whatever its letters stand for."""
    return chain.display and is_put_as_a_law(chain)


def is_put_as_a_law(chain: Chain) -> bool:
    left, right = chain.links[0].left.term, chain.links[0].right.term
    if not (left and right and right.symbols) or left.symbols != right.symbols:
        return False
    whole = build.group(left, right)
    if whole.has(*_UNKNOWN) or any(symbol.args or symbol.shape for symbol in whole.symbols):
        return False
    if chain.evidence.hints(Proposal.CONSTRAINT, Proposal.MENTION, Proposal.CONDITION):
        return False
    # What is recalled of one letter, with no function in it, is as often an equation to solve.
    is_general = len(whole.symbols) > 1 or whole.has(Op.FUNCTION)
    is_law = is_general and lexicon.AS_A_LAW.search(chain.lead_in) is not None
    return is_law or quantified(chain.lead_in, whole) == whole.symbols


@dataclass(frozen=True, eq=False)
class StatedRow:
    """`defines` says that it gives a name its value, and `derived` that it followed from another.

    `implied` marks the `f' = 0` that a derivative invites but that nobody wrote. `last_good` is the
    row before a slip that this one carries. `rests_on` are the facts that it, or the rows that it
    came from, used. It is `sound` unless it ends a chain that has an unchecked sign.
    """

    relation: Relation
    left: Term
    right: Term
    span: Span
    chain: Chain
    defines: bool = False
    derived: bool = False
    implied: bool = False
    sound: bool = True
    inherits: Span | None = None
    last_good: StatedRow | None = None
    rests_on: frozenset[Fact] = frozenset()

    @property
    def both_sides(self) -> Term:
        return build.group(self.left, self.right)


class StatedRows:
    """A run of equations, or one of inequalities."""

    def __init__(self) -> None:
        self._rows: list[StatedRow] = []
        self._labelled: dict[str, StatedRow] = {}

    @property
    def last(self) -> StatedRow | None:
        return self._rows[-1] if self._rows else None

    def add(self, row: StatedRow) -> None:
        self._rows.append(row)
        self._labelled.update(dict.fromkeys(row.chain.labels, row))

    def last_function(self) -> StatedRow | None:
        """The latest of the recent rows that gives a formula for `f(x)` or its log."""
        recent = self._rows[: -ROWS_BACK - 1 : -1]
        return next((row for row in recent if row.defines and row.left.has(Op.CALL)), None)

    def sources(self, chain: Chain) -> list[StatedRow]:
        """The row before, the last good one, those cited, and those that may be gone back to."""
        recent = self._rows[: -ROWS_BACK - 1 : -1]
        good = [row.last_good for row in recent[:1] if row.last_good]
        cited = [self._labelled[label] for label in _cited(chain) if label in self._labelled]
        rows = dict.fromkeys((*recent[:1], *good, *cited, *recent[1:]))
        return [row for row in rows if row in cited or not is_left_behind(row.chain, chain)]

    def leads_to(self, row: StatedRow, chain: Chain) -> bool:
        """Whether the page presents the chain as coming from the row."""
        if row.chain.block == chain.block or set(_cited(chain)) & set(row.chain.labels):
            return True
        said = chain.evidence.hints(Proposal.CONSEQUENCE)
        latest = self.last is not None and row in (self.last, self.last.last_good)
        goes_on = said or (chain.display and not chain.evidence.hints(*FRESH_START))
        return latest and goes_on and row.chain.section == chain.section


def _cited(chain: Chain) -> tuple[str, ...]:
    return *chain.links[0].cited, *chain.cited
