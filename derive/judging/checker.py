"""A document in, a verdict on each of its steps out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.judging.comments import with_comments
from derive.judging.library.entries import Entry
from derive.judging.library.matcher import LibraryMatcher
from derive.judging.lint.page import typos_in
from derive.judging.memory import Memory
from derive.judging.page import decide_page
from derive.judging.withdrawals import with_guesses_weighed
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.reading.candidates.isolation import read_around_failures
from derive.reading.candidates.page import read_page
from derive.reading.model import Page
from derive.text.documents.model import Document
from derive.text.results import FileReport, Notice

if TYPE_CHECKING:
    from derive.judging.model_readings import PlacedReading


def check_document(
    document: Document,
    macros: str = "",
    declarations: Sequence[str] = (),
    work: int = WORK_PER_STEP,
    results: Sequence[Entry] = (),
    rulings: dict[bytes, bytes] | None = None,
    readings: Sequence[PlacedReading] = (),
) -> FileReport:
    """`macros` and `declarations` hold for the whole page, as if it began with them.

    `rulings` are those of an earlier check with the same settings, and are brought up to date.
    `readings` are a language model's.
    """

    def read(document: Document) -> Page:
        page = read_page(document, macros, declarations)
        return replace(page, warnings=(*page.warnings, *typos_in(page.text)))

    page = read_around_failures(read, document)
    cited = (read_around_failures(read, passage).chains for passage in document.cited)
    page = replace(page, elsewhere=tuple(chain for chains in cited for chain in chains))
    memory = None if rulings is None else Memory(rulings)
    judgement = decide_page(page, work, LibraryMatcher(page, results, memory), memory)
    steps = with_guesses_weighed(page, judgement.steps)
    warnings: Sequence[Notice] = judgement.warnings
    # The reader of explicit claims is large, and few pages need it.
    if page.text.row_comments:
        from derive.judging.required_rows import with_required_rows

        steps, warnings = with_required_rows(page, steps, warnings)
    symbols = *page.symbols, *judgement.definitions
    report = FileReport(document.path, tuple(steps), tuple(warnings), symbols)
    if readings:
        from derive.judging.model_readings import with_readings

        report = with_readings(report, readings, page)
    return replace(
        report,
        steps=with_comments(page, report.steps, document.format),
        warnings=with_comments(page, report.warnings, document.format),
    )
