"""The formulas of the two reference notes, as printed, set against the derived ones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files

from derive.deriving.catalog import load
from derive.deriving.comparing.agreement import Correspondence, agreement
from derive.deriving.comparing.renaming import same_letters
from derive.deriving.comparing.working import Statement, Working, statement_of_row, working_of_page
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.reading.candidates.page import read_page
from derive.text.documents import read_text

NOTES = ("univariate", "quadratic")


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


def _row(derived: Derivation, label: str, *, final: bool) -> Statement:
    return replace(statement_of_row(derived[label], derived.assumptions), label=label, boxed=final)


def _named(derived: Derivation, label: str) -> Iterator[Statement]:
    for name, value in derived[label].where:
        yield Statement(name, value, derived.assumptions, named=True, label=plain(name), boxed=True)


def _univariate_rows(derived: Derivation) -> Iterator[Statement]:
    route = "tie densities cancelled logs separated doubled cleared squares expanded ordered"
    yield from (_row(derived, label, final=False) for label in route.split())
    yield from (_row(derived, label, final=True) for label in ("collected", "roots"))
    yield from _named(derived, "coefficients")


def _quadratic_rows(derived: Derivation) -> Iterator[Statement]:
    yield from (_row(derived, label, final=True) for label in ("discriminant", "weights"))
    yield from _named(derived, "weights")
    yield Statement(derived["difference"].left, build.ZERO, derived.assumptions, label="boundary")


def note_text(name: str) -> str:
    return (files(__package__) / "notes" / f"{name}.md").read_text(encoding="utf-8")


def compare_notes() -> list[Compared]:
    return [row for name in NOTES for row in compare(name, note_text(name), load(name))]


def compare(note: str, text: str, derived: Derivation) -> Iterator[Compared]:
    """The displays of the text are taken in order, one for each derived row.

    No definition is put in, so that a slip is blamed on the formula that has it and on no other.
    """
    rows = {"univariate": _univariate_rows, "quadratic": _quadratic_rows}[note](derived)
    key, page = Working(tuple(rows)), working_of_page(read_page(read_text(text)))
    letters = same_letters(key, page)
    displays = (letters.statement(each) for each in page.statements if each.displayed)
    for row, printed in zip(key.statements, displays, strict=True):
        found = agreement(row, printed)
        own, ours = (" = ".join(map(plain, each.sides.args)) for each in (printed, row))
        yield Compared(note, row.label, row.boxed, own, ours, found.kind, found.evidence)
