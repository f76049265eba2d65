"""What a derivation is made of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from derive.deriving.derivation.definitions import Definitions
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


@dataclass(frozen=True)
class Citation:
    """The number of the row with this label."""

    label: str


@dataclass(frozen=True)
class Words:
    """Plain text with formulas in it, kept apart so that a notation can change them."""

    parts: tuple[str | Term | Citation, ...] = ()

    @classmethod
    def of(cls, text: str, *formulas: Term | Citation) -> Words:
        """Each formula fills the next `{}`."""
        pieces = text.split("{}") if formulas else [text]
        if len(pieces) != len(formulas) + 1:
            raise ValueError(f"the text needs one {{}} for each of its {len(formulas)} formulas")
        filled = (part for pair in zip(formulas, pieces[1:], strict=True) for part in pair)
        return cls((pieces[0], *filled))

    @classmethod
    def listing(cls, items: Sequence[Term | Citation | Words]) -> Words:
        """As in "a, b and c"."""
        parts: list[str | Term | Citation] = []
        for place, item in enumerate(items):
            if place:
                parts.append(" and " if place == len(items) - 1 else ", ")
            parts += item.parts if isinstance(item, Words) else [item]
        return cls(tuple(parts))

    def __add__(self, other: Words | str) -> Words:
        return Words(self.parts + (other.parts if isinstance(other, Words) else (other,)))

    def __bool__(self) -> bool:
        return any(self.parts)

    def __str__(self) -> str:
        return "".join(map(_as_text, self.parts))


def capitalised(words: Words) -> Words:
    first, *rest = words.parts or ("",)
    return Words((first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest))


def _as_text(part: str | Term | Citation) -> str:
    if isinstance(part, Citation):
        return f"({part.label})"
    return part if isinstance(part, str) else plain(part)


# The signs of a chain, besides those of a comparison. Both hold up to what is free of a variable.
PROPORTIONAL, PLUS_CONSTANT = "∝", "≐"
TURNED = {"=": "=", "≠": "≠", "<": ">", "≤": "≥", ">": "<", "≥": "≤"}


class RowKind(StrEnum):
    EXPRESSION = "expression"  # where a chain starts: both sides are the same term
    DEFINITION = "definition"
    PREMISE = "premise"
    EQUAL = "equal"  # an identity
    RELATED = "related"  # a bound on the row before, or that row up to a constant
    EQUIVALENT = "equivalent"  # has the solutions of the row before
    CONSEQUENCE = "consequence"  # holds wherever the row before does


@dataclass(frozen=True)
class Row:
    """`left sign right`. In a chain, `step` is how the right side before stands to this one.

    `conditions` are all that its proof needs, and `provided` those among them that go beyond the
    derivation's assumptions. It is `tested` if the engine bore it out by sampling, not by proof.
    `where` are the names that it introduces. `domain` is what the rows that led to it need in order
    to have values, and `rests_on` the equations that they used. `varying` is the variable of ∝.
    A `pivotal` row is shown even in brief, and a `recalled` one repeats an earlier row. One that
    opens a special case is `supposing` it.
    """

    kind: RowKind
    left: Term
    right: Term
    reason: Words
    definitions: Definitions
    sign: str = "="
    step: str = "="
    varying: Term | None = None
    conditions: tuple[str, ...] = ()
    provided: tuple[Term, ...] = ()
    tested: bool = False
    where: tuple[tuple[Term, Term], ...] = ()
    labels: tuple[str, ...] = ()
    domain: tuple[Term, ...] = ()
    rests_on: tuple[Term, ...] = ()
    boxed: bool = False
    pivotal: bool = False
    recalled: bool = False
    supposing: Words = Words()

    @property
    def is_equation(self) -> bool:
        """Whether the steps from it keep its solutions, and not its value. It may be `a < b`."""
        return self.kind in (RowKind.PREMISE, RowKind.EQUIVALENT, RowKind.CONSEQUENCE)

    @property
    def relation(self) -> Term:
        return build.relation(self.sign, self.left, self.right)

    def value(self, term: Term) -> Term:
        """The term with every name that is defined by this row, or before it, written out."""
        return self.definitions.written_out(term)

    def __repr__(self) -> str:
        if self.kind is RowKind.EXPRESSION:
            return plain(self.left)
        if self.sign == PLUS_CONSTANT:
            return f"{plain(self.left)} = {plain(self.right)} + const"
        return f"{plain(self.left)} {self.sign} {plain(self.right)}"


def parts_of(rows: Sequence[Row]) -> list[Term]:
    """Every subterm, in order of appearance."""
    terms = [term for row in rows for pair in ((row.left, row.right), *row.where) for term in pair]
    return list(build.group(*terms).walk())


def symbols_of(rows: Sequence[Row]) -> list[Term]:
    return [part for part in parts_of(rows) if part.op is Op.SYMBOL]


@dataclass(frozen=True)
class SectionTitle:
    text: str


Entry = Row | SectionTitle | Words
