"""An entry's formulas as terms. Each is read when a row first needs it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from derive.judging.library.entries import Entry, spelled_out
from derive.judging.library.letters import letters_of, standard, without_limits
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.point import Point
from derive.maths.numeric.sampling import points
from derive.reading.candidates.formula import read_formula
from derive.reading.model import Relation

POINTS = 8


@dataclass(frozen=True, eq=False)
class Form:
    """One convention of an entry. A `loose` one is no slip, but confirms nothing."""

    entry: Entry
    relation: Relation
    left: Term
    right: Term
    assumptions: Assumptions
    loose: bool = False
    place: int = 0  # of its formula among the entry's

    @cached_property
    def letters(self) -> tuple[Term, ...]:
        return letters_of(self.right)

    @cached_property
    def points(self) -> list[Point]:
        return list(points([self.right], self.assumptions, Budget(10**12, float("inf")), POINTS))

    @cached_property
    def has_any_range(self) -> bool:
        """Whether it says the same whatever its sums run over, as an entropy does."""
        return len(self.unlimited.letters) < len(self.letters)

    @cached_property
    def unlimited(self) -> Form:
        """As a note writes it that gives its sums no limits."""
        right = without_limits(self.right)
        return Form(
            self.entry, self.relation, self.left, right, self.assumptions, self.loose, self.place
        )


@cache
def forms_of(entry: Entry) -> tuple[Form, ...]:
    """Raises ValueError if one cannot be read."""
    return tuple(
        _read(entry, latex, loose, place)
        for loose, formulas in ((False, entry.formula), (True, entry.loose))
        for place, formula in enumerate(formulas)
        for latex in spelled_out(formula)
    )


def _read(entry: Entry, latex: str, loose: bool, place: int) -> Form:
    terms, assumptions = read_formula(latex, [entry.where] if entry.where else ())
    relation = Relation.EQUAL
    if terms[0].op is Op.RELATION and terms[0].data != "and":
        relation, terms = Relation(terms[0].data), terms[0].args
    if len(terms) != 2:
        raise ValueError(f"`{latex[:80]}` must have two sides")
    left, right = terms if entry.law else standard(build.group(*terms)).args
    return Form(entry, relation, left, right, assumptions, loose, place)
