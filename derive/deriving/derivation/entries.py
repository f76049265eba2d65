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
class Words:
    """Plain text with formulas in it, kept apart so that a notation can change them."""

    parts: tuple[str | Term, ...] = ()

    @classmethod
    def of(cls, text: str, *formulas: Term) -> Words:
        """Each formula fills the next `{}`."""
        pieces = text.split("{}") if formulas else [text]
        if len(pieces) != len(formulas) + 1:
            raise ValueError(f"the text needs one {{}} for each of its {len(formulas)} formulas")
        filled = (part for pair in zip(formulas, pieces[1:], strict=True) for part in pair)
        return cls((pieces[0], *filled))

    @classmethod
    def listing(cls, items: Sequence[Term | Words]) -> Words:
        """As in "a, b and c"."""
        parts: list[str | Term] = []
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
        return "".join(part if isinstance(part, str) else plain(part) for part in self.parts)


class RowKind(StrEnum):
    EXPRESSION = "expression"  # where a chain starts: both sides are the same term
    DEFINITION = "definition"
    PREMISE = "premise"
    EQUAL = "equal"  # an identity
    EQUIVALENT = "equivalent"  # has the solutions of the row before


@dataclass(frozen=True)
class Row:
    """`left = right`. `conditions` are all that its proof needs, and `provided` those among them
    that go beyond the derivation's assumptions. `where` are the names that it introduces.
    `domain` is what the rows that led to it need in order to have values.
    """

    kind: RowKind
    left: Term
    right: Term
    reason: Words
    definitions: Definitions
    conditions: tuple[str, ...] = ()
    provided: tuple[Term, ...] = ()
    where: tuple[tuple[Term, Term], ...] = ()
    labels: tuple[str, ...] = ()
    domain: tuple[Term, ...] = ()

    @property
    def is_equation(self) -> bool:
        return self.kind in (RowKind.PREMISE, RowKind.EQUIVALENT)

    def value(self, term: Term) -> Term:
        """The term with every name that is defined by this row, or before it, written out."""
        return self.definitions.written_out(term)

    def __repr__(self) -> str:
        sides = [self.left] if self.kind is RowKind.EXPRESSION else [self.left, self.right]
        return " = ".join(map(plain, sides))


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
