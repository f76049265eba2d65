"""Comparing files and folders of notes with a key."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from derive.app.project.notes import Note, find_notes
from derive.app.report.comparison import ComparedFile, ComparedResult, Comparison
from derive.deriving.catalog import SUMMARIES, load
from derive.deriving.comparing.agreement import Correspondence
from derive.deriving.comparing.marking import KeyResult, Mark, mark, results_of
from derive.deriving.comparing.working import Working, working_of_page, working_of_rows
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Term
from derive.reading.candidates.isolation import read_around_failures
from derive.reading.candidates.page import read_page
from derive.text.backstop import OUT_OF_MEMORY, limited
from derive.text.documents import Document, DocumentError, read
from derive.text.documents.written import as_written
from derive.text.results import Code, FileReport, Step, Verdict
from derive.text.source import Source, Span

__all__ = ["UnusableKey", "compare"]

_ROWS_PER_FILE = 2  # the time and memory that one note may take


class UnusableKey(ValueError):
    """Nothing can be compared with it."""


@dataclass(frozen=True)
class _Key:
    working: Working
    results: Sequence[KeyResult]


def compare(
    key: str | os.PathLike[str], *notes: str | os.PathLike[str], results: Iterable[str] = ()
) -> Comparison:
    """Hold files and folders of notes against a key: a file, or a shipped derivation's name.

    `results` are the names or labels of those to compare, if not all. A note that cannot be read
    has its `error` set. A key that cannot be used, or invalid settings, raise ValueError.
    """
    if not notes:
        raise TypeError("compare() needs at least one file or folder of notes")
    name, paths = os.fspath(key), list(map(Path, notes))
    found = _read_key(name)
    found = replace(found, results=_chosen(found.results, list(results)))
    entries = [
        entry
        for entry in find_notes(paths)
        # The key may lie in the folder of answers.
        if entry.path in paths or os.path.realpath(entry.path) != os.path.realpath(name)
    ]
    if not entries:
        raise UnusableKey("the folder holds no notes but the key")
    files = (_compared(found, x) if isinstance(x, Note) else ComparedFile(x) for x in entries)
    return Comparison(name, tuple(result.name for result in found.results), tuple(files))


def _read_key(name: str) -> _Key:
    def key() -> _Key:
        if os.path.isfile(name):
            (note,) = find_notes([Path(name)])
            assert isinstance(note, Note)
            working = _read(note)[1]
        else:
            derivation = load(name)
            working = working_of_rows(derivation.rows, derivation.assumptions)
        return _Key(working, results_of(working))

    if not os.path.isfile(name) and name not in SUMMARIES:
        raise UnusableKey(f"the key {name} is neither a file nor one that `derive show` lists")
    try:
        found = limited(key, rows=_ROWS_PER_FILE)
    except (DocumentError, TimeoutError, MemoryError) as error:
        raise UnusableKey(f"the key {name} could not be read: {error}") from error
    for each in found.working.statements:
        # A result of the key that went unread would never be asked for.
        is_result = each.left is None or any(each is result.statement for result in found.results)
        if each.span and each.displayed and is_result and not (each.left and each.right):
            where = f"line {each.span.line} of the key {name}"
            raise UnusableKey(f"{where} could not be read: {each.problem}")
    if not found.results:
        raise UnusableKey(f"the key {name} states no result")
    return found


def _chosen(results: Sequence[KeyResult], names: Sequence[str]) -> Sequence[KeyResult]:
    def spellings(result: KeyResult) -> set[object]:
        name = result.statement.name
        return {result.name, result.statement.label, name and name.data}

    for name in names:
        if not any(name in spellings(result) for result in results):
            listed = ", ".join(result.statement.label or result.name for result in results)
            raise UnusableKey(f"the key has no result {name!r}; it has {listed}")
    chosen = [replace(each, final=True) for each in results if spellings(each) & set(names)]
    return chosen or results


def _read(note: Note, known: Sequence[Term] = ()) -> tuple[Document, Working]:
    settings = note.settings
    document = read(note.path, settings.root)
    page = read_around_failures(
        lambda each: read_page(each, settings.macros, settings.declarations, known), document
    )
    return document, working_of_page(page)


def _compared(key: _Key, note: Note) -> ComparedFile:
    path = str(note.path)

    def compared() -> ComparedFile:
        arrays = [symbol for symbol in key.working.inputs.values() if symbol.shape]
        document, working = _read(note, arrays)
        marks = mark(key.working, key.results, working)
        report = FileReport(path, tuple(_step(each, path) for each in marks))
        report = as_written(report, document, note.settings.macros)
        return ComparedFile(report, tuple(map(_result, marks, report.steps)))

    try:
        return limited(compared, rows=_ROWS_PER_FILE)
    except (DocumentError, TimeoutError, MemoryError) as error:
        reason = str(error) or OUT_OF_MEMORY
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        reason = f"derive failed on it, which is a bug in derive ({cause})"
    return ComparedFile(FileReport(path, error=reason))


def _result(found: Mark, step: Step) -> ComparedResult:
    outcome = "agrees" if found.agreement.agrees else found.agreement.kind.value
    leaves = found.leaves.span if found.leaves else None
    return ComparedResult(found.result.name, outcome, step, leaves)


def _step(found: Mark, path: str) -> Step:
    name, wanted, agreement = found.result.name, found.result.statement, found.agreement
    span = found.answer.span if found.answer else None
    stated = f" {wanted.sign} ".join(map(plain, wanted.sides.args))
    step = Step(
        span or Span(Source(path, ""), 0, 0),
        Verdict.TESTED if agreement.tested else Verdict.PROVED,
        Code.AGREES,
        f"{name} agrees with the key",
        latex=" ".join(span.text.split()) if span else "",
        conditions=(*found.renamed, *agreement.conditions),
        required=found.result.final or span is not None,
    )
    if agreement.agrees:
        return step
    step = replace(step, verdict=Verdict.UNCHECKED)
    if agreement.kind is Correspondence.MISSING:
        return replace(step, code=Code.MISSING, message=f"{name} is missing; the key has {stated}")
    if not agreement.differs:
        message = f"{name} could not be compared with the key's {stated}: {agreement.reason}"
        return replace(step, code=Code.UNDECIDED, message=message, conditions=())
    leaves = found.leaves.span if found.leaves else None
    return replace(
        step,
        verdict=Verdict.WRONG,
        code=Code.DIFFERS,
        message=f"{name} differs from the key, which has {stated}",
        counterexample=agreement.counterexample or None,
        evaluation=agreement.reason,
        inherits=leaves if leaves != span else None,
    )
