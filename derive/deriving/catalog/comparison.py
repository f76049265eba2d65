"""The formulas of the two reference notes, as printed, set against the derived ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib.resources import files

from derive.deriving.catalog import quadratic, univariate
from derive.deriving.catalog.vector_classes import x
from derive.deriving.derivation.entries import Row
from derive.deriving.typeset.derivation import Derivation
from derive.judging.checks.counterexamples import counterexample_to_equal, solution_that_fails
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.inference import prove_equal, prove_equivalent
from derive.reading.candidates.page import read_page
from derive.text.documents import read_text

NOTES = ("univariate", "quadratic")
Sides = tuple[Term, Term]


class Correspondence(StrEnum):
    SAME = "same"
    EQUIVALENT = "equivalent"
    DIFFERS = "differs"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Compared:
    """One formula. `final` marks a result, as opposed to a row on the way to one."""

    note: str
    name: str
    final: bool
    printed: str
    derived: str
    agreement: Correspondence
    evidence: str = ""

    @property
    def agrees(self) -> bool:
        return self.agreement in (Correspondence.SAME, Correspondence.EQUIVALENT)


@dataclass(frozen=True)
class _Derived:
    """`unknown` is None for a definition, whose sides must each agree."""

    name: str
    sides: Sides
    unknown: Term | None = None
    final: bool = False


def _sides(row: Row) -> Sides:
    return row.left, row.right


def _named(row: Row) -> Iterator[_Derived]:
    return (_Derived(plain(pair[0]), pair, final=True) for pair in row.where)


def _univariate_rows(derived: Derivation) -> Iterator[_Derived]:
    route = "tie densities cancelled logs separated doubled cleared squares expanded ordered"
    for label in (*route.split(), "collected", "roots"):
        final = label in ("collected", "roots")
        yield _Derived(label, _sides(derived[label]), univariate.x, final)
    yield from _named(derived["coefficients"])


def _quadratic_rows(derived: Derivation) -> Iterator[_Derived]:
    for label in ("discriminant", "weights"):
        yield _Derived(label, _sides(derived[label]), final=True)
    yield from _named(derived["weights"])
    yield _Derived("boundary", (derived["difference"].left, build.ZERO), x)


def note_text(name: str) -> str:
    return (files(__package__) / "notes" / f"{name}.md").read_text(encoding="utf-8")


def compare_notes() -> list[Compared]:
    return [
        *compare("univariate", note_text("univariate"), univariate.derivation()),
        *compare("quadratic", note_text("quadratic"), quadratic.derivation()),
    ]


def compare(note: str, text: str, derived: Derivation) -> Iterator[Compared]:
    """The displays of the text are taken in order, one for each derived row."""
    rows = list({"univariate": _univariate_rows, "quadratic": _quadratic_rows}[note](derived))
    chains = [chain for chain in read_page(read_text(text)).chains if chain.display]
    parts = build.group(*(side for row in rows for side in row.sides)).walk()
    ours = {_spelling(part): part for part in parts if part.op in (Op.SYMBOL, Op.PROBABILITY)}
    for row, link in zip(rows, (link for chain in chains for link in chain.links), strict=True):
        printed = f"{link.left.latex} = {link.right.latex}"
        verdict = Correspondence.UNDECIDED, "the printed formula could not be read"
        if link.left.term is not None and link.right.term is not None:
            sides = _in_our_symbols(link.left.term, ours), _in_our_symbols(link.right.term, ours)
            printed, verdict = _equation(sides), _agreement(sides, row, derived.assumptions)
        yield Compared(note, row.name, row.final, printed, _equation(row.sides), *verdict)


def _equation(sides: Sequence[Term]) -> str:
    return " = ".join(map(plain, sides))


def _spelling(term: Term) -> str:
    """The notes write a density with either `p` or `P`."""
    return "p" + plain(term)[1:] if term.op is Op.PROBABILITY else plain(term)


def _in_our_symbols(term: Term, ours: Mapping[str, Term]) -> Term:
    """Ours have the same letters, and a named dimension."""
    if term.op in (Op.SYMBOL, Op.PROBABILITY):
        return ours.get(_spelling(term), term)
    return build.rebuild(term, [_in_our_symbols(arg, ours) for arg in term.args])


def _agreement(
    printed: Sides, row: _Derived, assumptions: Assumptions
) -> tuple[Correspondence, str]:
    for sides in (printed, printed[::-1]):
        if all(prove_equal(*pair, assumptions) for pair in zip(sides, row.sides, strict=True)):
            return Correspondence.SAME, ""
    if row.unknown is None:
        found = counterexample_to_equal(printed[1], row.sides[1], assumptions)
    elif prove_equivalent(row.sides, printed, assumptions, row.unknown):
        return Correspondence.EQUIVALENT, ""
    else:
        found = solution_that_fails(
            row.sides, printed, assumptions, row.unknown, Budget(), "the derived row"
        )
    if found is None:
        return Correspondence.UNDECIDED, "neither a proof nor a counterexample was found"
    values = ", ".join(f"{name} = {value}" for name, value in found.values.items())
    return Correspondence.DIFFERS, f"at {values}, {found.summary}"
