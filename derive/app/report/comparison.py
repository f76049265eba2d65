"""A comparison with a key: the findings as `derive check` gives them, and one table."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from click import style, unstyle

from derive.app.report import data, terminal
from derive.app.report.findings import common_folder, exit_status, printable, width
from derive.text.results import Code, FileReport, Step
from derive.text.source import Span
from derive.text.wording import counted

_COLOURS = {"agrees": "green", "differs": "red", "missing": "yellow", "undecided": "cyan"}
_UNREAD = "not read"


@dataclass(frozen=True)
class ComparedResult:
    """`outcome` is "agrees", "differs", "missing" or "undecided".

    `leaves` is the first row at which a note that differs leaves the key.
    """

    name: str
    outcome: str
    step: Step
    leaves: Span | None = None

    def __str__(self) -> str:
        if self.leaves is None:
            return self.outcome
        cell = f"cell {self.leaves.source.cell}, " if self.leaves.source.cell else ""
        return f"{self.outcome} ({cell}line {self.leaves.line})"


@dataclass(frozen=True)
class ComparedFile:
    report: FileReport
    results: tuple[ComparedResult, ...] = ()

    @property
    def path(self) -> str:
        return self.report.path

    @property
    def error(self) -> str | None:
        return self.report.error


@dataclass(frozen=True, repr=False)
class Comparison:
    """Each note's results, in the order of the key's `names`. It prints as the terminal report."""

    key: str
    names: tuple[str, ...]
    files: tuple[ComparedFile, ...]

    @property
    def reports(self) -> list[FileReport]:
        return [file.report for file in self.files]

    @property
    def ok(self) -> bool:
        """True where `derive compare` would exit with 0."""
        return exit_status(self.reports) == 0

    def to_json(self) -> str:
        """What `derive compare --format json` prints."""
        whole = json.loads(data.render(self.reports))
        for fields, file in zip(whole["files"], self.files, strict=True):
            for step, result in zip(fields["steps"], file.results, strict=True):
                leaves = result.leaves and {
                    **({"cell": result.leaves.source.cell} if result.leaves.source.cell else {}),
                    "line": result.leaves.line,
                }
                step.update(result=result.name, outcome=result.outcome, leaves=leaves)
        return json.dumps({**whole, "key": self.key, "results": self.names}, indent=1) + "\n"

    def __str__(self) -> str:
        return unstyle(as_text(self)).rstrip()

    def __repr__(self) -> str:
        return f"<Comparison: {_summary(self)}>"


def _summary(comparison: Comparison) -> str:
    counts = Counter(result.outcome for file in comparison.files for result in file.results)
    notes = counted(sum(bool(file.results) for file in comparison.files), "note")
    unread = sum(file.error is not None for file in comparison.files)
    return (
        f"{counted(counts.total(), 'result')} in {notes}: {counts['agrees']:,} agreeing, "
        f"{counts['differs']:,} differing, {counts['missing']:,} missing, "
        f"{counts['undecided']:,} undecided"
        + f"; {counted(unread, 'file')} not read" * bool(unread)
        + "."
    )


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    folder = common_folder(comparison.reports)
    yield [folder or "note", *comparison.names]
    for file in comparison.files:
        cells = list(map(str, file.results)) or [_UNREAD] * len(comparison.names)
        if file.results or file.error:
            yield [file.path.removeprefix(folder), *cells]


def _table(comparison: Comparison) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in _rows(comparison)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            style(cell, fg=_COLOURS.get(cell.partition(" ")[0]), bold=row is rows[0])
            + " " * (room - width(cell))
            for cell, room in zip(row, widths, strict=True)
        ]
        yield "  ".join(cells).rstrip()


def as_text(comparison: Comparison, verbose: bool = False) -> str:
    """The table says what is missing, and the findings say the rest."""
    lines: list[str] = []
    for report in comparison.reports:
        steps = tuple(step for step in report.steps if verbose or step.code is not Code.MISSING)
        lines += terminal.file_lines(replace(report, steps=steps), verbose)
    lines += [""] if lines and lines[-1] else []
    return "\n".join([*lines, *_table(comparison), "", style(_summary(comparison), bold=True), ""])


def as_html(comparison: Comparison) -> str:
    from derive.app.report import html

    head, *rows = _rows(comparison)
    return html.from_template(
        "comparison.html.jinja",
        comparison.reports,
        key=comparison.key,
        outcome=_summary(comparison),
        head=head,
        rows=rows,
    )
