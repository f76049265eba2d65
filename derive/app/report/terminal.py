"""The report as a compiler would print it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from click import style

from derive.app.report.findings import (
    FEW_FILES,
    Finding,
    advice,
    details,
    exit_status,
    findings,
    focus,
    is_error,
    is_untested,
    kind,
    odds,
    place,
    printable,
    readings,
    repair,
    summary,
    untested,
    width,
)
from derive.app.report.overview import overview
from derive.text.results import Code, FileReport, Verdict
from derive.text.source import Span

_COLOURS = {
    "error": "red",
    "warning": "yellow",
    "wrong": "red",
    "unchecked": "cyan",
    "proved": "green",
    "tested": "green",
    "given": "blue",
}
_MAX_LINES = 8
_MAX_WIDTH = 150


def render(
    reports: Sequence[FileReport],
    verbose: bool = False,
    strict: bool = False,
    list_untested: bool = False,
) -> str:
    """Always coloured; `click.echo` strips the colours where they are not wanted."""
    course = len(reports) > FEW_FILES
    brief = course and not (verbose or strict or list_untested)
    lines = [line for each in reports for line in file_lines(each, verbose, brief, list_untested)]
    lines += [""] if lines and lines[-1] else []
    lines += overview(reports, brief) if course else []
    # A run that fails is not taken for a clean one.
    if (count := untested(reports)) and (list_untested or not exit_status(reports)):
        lines.append(count + ("." if list_untested or verbose else "; --untested lists them."))
    return "\n".join([*lines, style(summary(reports), bold=True), ""])


def file_lines(
    report: FileReport, verbose: bool, brief: bool = False, list_untested: bool = False
) -> Iterator[str]:
    path = printable(report.path)
    if report.error is not None:
        yield _headline(path, "error", "", report.error)
    if verbose and report.symbols:
        yield from _symbols(report)
    for finding in findings(report, every_step=True):
        label, span = kind(finding), focus(finding)
        in_full = (
            label == "warning" or is_error(finding) or (list_untested and is_untested(finding))
        )
        if not (in_full or verbose or (label == Verdict.UNCHECKED and not brief)):
            continue
        cell = f"cell {span.source.cell}:" if span.source.cell else ""
        if finding.code is Code.NO_MATHS:
            yield _headline(path, label, finding.code, finding.message)
            continue
        origin = span.source.path if span.source.path.startswith("<") else path
        where = f"{origin}:{cell}{span.line}:{span.column}"
        yield _headline(where, label, finding.code, finding.message)
        if in_full:
            yield from _in_full(finding, verbose)
        elif verbose:
            yield from _notes(finding, "   ", verbose)
        else:
            yield from _labelled(advice(finding), "   ")


def _headline(where: str, label: str, code: str, message: str) -> str:
    tag = style(f"{label}[{code}]" if code else label, fg=_COLOURS[label], bold=True)
    return f"{style(where, bold=True)}: {tag}: {printable(message)}"


def _in_full(finding: Finding, verbose: bool) -> Iterator[str]:
    row, fault = finding.span, focus(finding)
    margin = " " * (len(str(row.end_line)) + 1)
    first = max(row.line, min(fault.line - 2, row.end_line - _MAX_LINES + 1))
    last = min(row.end_line, first + _MAX_LINES - 1)
    # A repair may also change the row's other lines.
    parts = [edit.span for edit in repair(finding) if edit.span.source is row.source]
    for number, line in enumerate(row.source.lines(first, last), start=first):
        here = (part for part in (fault, *parts) if part.line <= number <= part.end_line)
        if line.strip():
            text, marks = _underlined(line, number, next(here, fault))
            yield f"{style(f'{number:>{len(margin)}} |', fg='blue')} {text}"
            if marks.strip() and (fault != row or not is_untested(finding)):
                colour = _COLOURS[kind(finding)]
                yield f"{margin}{style(' |', fg='blue')} {style(marks, fg=colour, bold=True)}"
    yield from _notes(finding, margin, verbose)
    yield ""


def _notes(finding: Finding, margin: str, verbose: bool) -> Iterator[str]:
    notes = details(finding) + odds(finding) * verbose
    if finding.uses:
        used = dict.fromkeys(place(span, finding.span.source.path) for span in finding.uses)
        notes.insert(0, ("checked against", ", ".join(used)))
    return _labelled(notes, margin)


def _labelled(notes: Sequence[tuple[str, str]], margin: str) -> Iterator[str]:
    for label, text in notes:
        yield f"{margin} {style('=', fg='blue')} {style(label, bold=True)}: {printable(text)}"


def _underlined(line: str, number: int, fault: Span) -> tuple[str, str]:
    """A line, cut down to the neighbourhood of the fault if it is long, and the carets for it."""
    start = end = 0
    if fault.line <= number <= fault.end_line:
        start = fault.column - 1 if number == fault.line else len(line) - len(line.lstrip())
        end = fault.end_column - 1 if number == fault.end_line else len(line.rstrip())
        end = max(end, start + 1)
    left = max(0, min(start - _MAX_WIDTH // 4, len(line) - _MAX_WIDTH))
    right = left + _MAX_WIDTH
    lead = "…" * bool(left)
    shown = lead + line[left:right] + "…" * (right < len(line))
    carets = "^" * max(width(line[start : min(end, right)]), end > start)
    return printable(shown.replace("\t", "    ")), " " * width(lead + line[left:start]) + carets


def _symbols(report: FileReport) -> Iterator[str]:
    yield f"{style(printable(report.path), bold=True)}: how the page was read"
    symbols = readings(report)
    widest = min(20, max(map(width, symbols)))
    for symbol, reading in symbols.items():
        yield printable(f"    {symbol}{' ' * (widest - width(symbol))}  {reading}")
    yield ""
