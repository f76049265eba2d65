"""A document in, a verdict on each of its steps out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.algebra.budget import WORK_PER_STEP
from derive.documents.model import Document
from derive.judging.memory import Memory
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
    rulings: dict[bytes, bytes] | None = None,
) -> FileReport:
    """`macros` and `declarations` hold for the whole page, as if it began with them.

    `rulings` are those of an earlier check with the same settings, and are brought up to date.
    """
    read = partial(read_page, macros=macros, declarations=declarations)
    page = read_around_failures(read, document)
    cited = (read_around_failures(read, passage).chains for passage in document.cited)
    page = replace(page, elsewhere=tuple(chain for chains in cited for chain in chains))
    memory = None if rulings is None else Memory(rulings)
    judgement = decide_page(page, work, Shelf(page, results), memory)
    return FileReport(
        document.path,
        judgement.steps,
        judgement.warnings,
        (*page.symbols, *judgement.definitions),
    )
