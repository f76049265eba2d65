"""A document in, a verdict on each of its steps out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.algebra.budget import WORK_PER_STEP
from derive.documents.model import Document
from derive.judging.page import decide_page
from derive.library.entries import Entry
from derive.library.shelf import Shelf
from derive.readings.isolation import read_around_failures
from derive.readings.page import read_page
from derive.results import FileReport


def check_document(
    document: Document,
    macros: str = "",
    declarations: Sequence[str] = (),
    work: int = WORK_PER_STEP,
    results: Sequence[Entry] = (),
) -> FileReport:
    """`macros` and `declarations` hold for the whole page, as if it began with them."""
    read = partial(read_page, macros=macros, declarations=declarations)
    page = read_around_failures(read, document)
    cited = (read_around_failures(read, passage).chains for passage in document.cited)
    page = replace(page, elsewhere=tuple(chain for chains in cited for chain in chains))
    judgement = decide_page(page, work, Shelf(page, results))
    return FileReport(
        document.path,
        judgement.steps,
        judgement.warnings,
        (*page.symbols, *judgement.definitions),
    )
