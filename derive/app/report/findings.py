"""What all the formats say alike: which results are findings, where they are, and the count."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from derive.text.results import Code, FileReport, Notice, Step, Verdict
from derive.text.source import Replacement, Span
from derive.text.wording import counted

Finding = Step | Notice
FEW_FILES = 3  # a report on more files than this is one on a course, and leads with a summary
# Neither a page without maths nor a cleared alarm leaves anything to mend.
_HARMLESS = (Code.NO_MATHS, Code.SET_ASIDE)
_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"\s*\n\s*", " ", text) if "\n" in text else text)


def width(text: str) -> int:
    """In the columns of a terminal."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text.replace("\t", "    ")
        if not unicodedata.combining(character)
    )


def findings(report: FileReport, every_step: bool = False) -> list[Finding]:
    """Warnings and the steps that need a look, in reading order."""
    found: list[Finding] = [
        step
        for step in report.steps
        if every_step or step.verdict in (Verdict.WRONG, Verdict.UNCHECKED)
    ]
    found += report.warnings
    return sorted(found, key=lambda item: (item.span.source.cell or 0, item.line))


def is_error(finding: Finding) -> bool:
    """A wrong step, or one that its author asked to have verified and that was not."""
    return isinstance(finding, Step) and (
        finding.verdict is Verdict.WRONG
        or (finding.required and finding.verdict is Verdict.UNCHECKED)
    )


def most_likely_first(reports: Sequence[FileReport]) -> list[tuple[FileReport, Finding]]:
    """The errors, then the doubts. One with no stated chance is certain."""
    serious = [
        (report, finding)
        for report in reports
        for finding in findings(report)
        if is_error(finding) or category(finding) == "doubt"
    ]
    return sorted(serious, key=lambda x: (not is_error(x[1]), -(x[1].chance or 1)))


def odds(finding: Finding) -> list[tuple[str, str]]:
    """How likely it is that the author slipped, and what speaks for and against that."""
    if finding.chance is None:
        return []
    reasons = "; ".join(f"{said} ({weight:+.1f})" for said, weight in finding.features)
    return [("chance", f"{min(finding.chance, 0.99):.0%}"), *[("because", reasons)] * bool(reasons)]


def is_untested(finding: Finding) -> bool:
    """A displayed step that was neither confirmed nor refuted, and that nobody set aside."""
    return (
        isinstance(finding, Step)
        and finding.verdict in (Verdict.GIVEN, Verdict.UNCHECKED)
        and finding.code is not Code.EXEMPT
        and bool(finding.written and finding.written.displayed)
    )


def untested(reports: Sequence[FileReport]) -> str:
    """How many of the displayed steps were never tested, or "" if all were."""
    steps = [step for report in reports for step in report.steps]
    count = sum(map(is_untested, steps))
    displayed = sum(bool(step.written and step.written.displayed) for step in steps)
    verb = "was" if count == 1 else "were"
    return f"{count:,} of {counted(displayed, 'displayed step')} {verb} never tested" * bool(count)


def kind(finding: Finding) -> str:
    return finding.verdict.value if isinstance(finding, Step) else "warning"


def category(finding: Finding) -> str:
    """As `kind`, but it tells the doubts from the other warnings."""
    return "doubt" if isinstance(finding, Notice) and finding.is_doubt else kind(finding)


def category_counts(reports: Sequence[FileReport]) -> Counter[str]:
    return Counter(category(x) for report in reports for x in findings(report, every_step=True))


def common_folder(reports: Sequence[FileReport]) -> str:
    """What the paths of a course's files all start with, up to a separator."""
    levels = zip(*(report.path.split(os.sep)[:-1] for report in reports), strict=False)
    shared = takewhile(lambda names: len(names) > 1 and len(set(names)) == 1, levels)
    return "".join(names[0] + os.sep for names in shared)


def focus(finding: Finding) -> Span:
    """The part to point at: the fault if that lies in the row, or else the whole row."""
    fault, row = finding.fault, finding.span
    inside = fault and fault.source is row.source and row.start <= fault.start <= row.end
    return fault if fault and inside else row


def place(span: Span, beside: str) -> str:
    """Such as "line 4", with the cell or file where that is needed."""
    cell = f"cell {span.source.cell}, " if span.source.cell else ""
    file = f"{span.source.path}, " if span.source.path != beside else ""
    return f"{file}{cell}line {span.line}"


def readings(report: FileReport) -> dict[str, str]:
    """All that was read about each symbol, with where it came from."""
    grouped: dict[str, dict[str, list[str]]] = {}
    for note in report.symbols:
        origin = place(note.span, report.path) if note.span else "by convention"
        grouped.setdefault(note.symbol, {}).setdefault(origin, []).append(note.statement)
    return {
        symbol: "; ".join(f"{', '.join(said)} ({origin})" for origin, said in origins.items())
        for symbol, origins in grouped.items()
    }


def details(finding: Finding) -> list[tuple[str, str]]:
    """What follows the message, as labelled lines."""
    values = (finding.counterexample or {}).items()
    lines = [
        ("counterexample", ", ".join(f"{name} = {value}" for name, value in values)),
        ("there" if values else "evaluated", finding.evaluation or ""),
        ("fix", correction(finding)),
    ]
    if isinstance(finding, Step):
        lines.append(("assuming", "; ".join(finding.conditions)))
        if finding.inherits:
            lines.append(
                ("inherits the slip of", place(finding.inherits, finding.span.source.path))
            )
    return [(label, text) for label, text in lines if text] + advice(finding)


def advice(finding: Finding) -> list[tuple[str, str]]:
    """The details that are shown even where a finding has only one line."""
    lines = [("as a model read it", finding.reading), ("to settle it", finding.comment)]
    return [(label, str(text)) for label, text in lines if text]


def repair(finding: Finding) -> tuple[Replacement, ...]:
    """The edits that would mend a finding, whether or not they change the mathematics."""
    return finding.edits or (finding.suggestion if isinstance(finding, Notice) else ())


def correction(finding: Finding) -> str:
    """The corrected row on one line, or "" if there is none."""
    if finding.fix or isinstance(finding, Step) or not repair(finding):
        return " ".join((finding.fix or "").split())
    edits = sorted(repair(finding), key=lambda edit: edit.span.start)
    text = edits[0].span.source.text
    position, pieces = min(finding.span.start, edits[0].span.start), []
    for edit in edits:
        pieces += [text[position : edit.span.start], edit.text]
        position = edit.span.end
    return " ".join("".join([*pieces, text[position : finding.span.end]]).split())


def level(finding: Finding) -> str:
    """How grave it is, for the formats that CI reads: "error", "warning" or "note"."""
    if is_error(finding):
        return "error"
    return "warning" if kind(finding) == "warning" and finding.code is not Code.NO_MATHS else "note"


def full_message(finding: Finding) -> str:
    """For formats that have one text field, and no place for a notebook's cell."""
    cell = f"{place(finding.span, finding.span.source.path)}: " * bool(finding.span.source.cell)
    lines = [cell + finding.message, *(f"{label}: {text}" for label, text in details(finding))]
    return "\n".join(lines)


def verdict_counts(reports: Sequence[FileReport]) -> Counter[Verdict]:
    return Counter(step.verdict for report in reports for step in report.steps)


def summary(reports: Sequence[FileReport]) -> str:
    counts = verdict_counts(reports)
    exempt = sum(step.code is Code.EXEMPT for report in reports for step in report.steps)
    warnings = sum(len(report.warnings) for report in reports)
    unread = sum(report.error is not None for report in reports)
    text = f"{counted(counts.total(), 'step')} in {counted(len(reports) - unread, 'file')}: "
    text += ", ".join(
        f"{counts[verdict]:,} {verdict}"
        + (f" ({exempt:,} set aside)" if exempt and verdict is Verdict.GIVEN else "")
        for verdict in Verdict
    )
    if read := sum(step.reading is not None for report in reports for step in report.steps):
        text += f"; {read:,} rest{'s' * (read == 1)} on a model's reading"
    if failed := sum(is_error(x) for each in reports for x in each.steps) - counts[Verdict.WRONG]:
        text += f"; {counted(failed, 'required step')} not confirmed"
    text += f"; {counted(warnings, 'warning')}" * bool(warnings)
    return text + f"; {counted(unread, 'file')} not checked" * bool(unread) + "."


def exit_status(reports: Sequence[FileReport], strict: bool = False) -> int:
    if any(report.error is not None for report in reports):
        return 2
    failing = (
        finding
        for report in reports
        for finding in findings(report)
        if is_error(finding) or (strict and finding.code not in _HARMLESS)
    )
    return int(any(failing))
