"""Cutting a checked note into the passages that a model is asked about."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from derive.app.readings.paragraphs import NoteText, NumberedLine, Paragraph, paragraph_of
from derive.app.readings.store import NoteReadings
from derive.text.latex.macros import Macros
from derive.text.results import Code, FileReport, Notice, Step, Verdict
from derive.text.source import Span

PASSAGE_SIZE = 12_000  # characters
EARLIER_SIZE = 3_000
_SYMBOL = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")
_SETTLED = (Verdict.PROVED, Verdict.TESTED)


@dataclass(frozen=True, eq=False)
class CheckedNote:
    """`name` is its path within the project at `root`, and `maths` its formulas."""

    root: Path
    name: str
    text: NoteText
    report: FileReport
    maths: Sequence[Span]
    headings: Sequence[Span]
    macros: Macros

    def lines_of(self, spans: Iterable[Span]) -> set[int]:
        return {number for span in spans for number in self.text.numbers_of(span)}

    @cached_property
    def open_lines(self) -> set[int]:
        """Those with a row that is neither confirmed nor settled by its author's comment."""
        steps = (
            step
            for step in self.report.steps
            if step.verdict not in _SETTLED and step.code is not Code.EXEMPT and not step.required
        )
        doubts = (warning for warning in self.report.warnings if warning.is_doubt)
        return self.lines_of([*(step.span for step in steps), *(doubt.span for doubt in doubts)])

    @cached_property
    def shown(self) -> set[str]:
        """Paragraphs of maths, those beside them, and headings. No other prose is sent."""
        paragraphs, maths = self.text.paragraphs, self.lines_of(self.maths)
        titles = self.lines_of(self.headings)
        has_maths = [_meets(paragraph, maths) for paragraph in paragraphs]
        return {
            paragraph.key
            for at, paragraph in enumerate(paragraphs)
            if any(has_maths[max(at - 1, 0) : at + 2]) or _meets(paragraph, titles)
        }


@dataclass(frozen=True)
class Passage:
    """The paragraphs that are asked about, and the `earlier` lines that they may rest on.

    It is asked about `again` where some of the first answer could not be decided.
    """

    note: CheckedNote
    paragraphs: Sequence[Paragraph]
    earlier: Sequence[NumberedLine]
    again: bool = False

    @cached_property
    def lines(self) -> list[NumberedLine]:
        shown = (each for each in self.paragraphs if each.key in self.note.shown)
        return [line for paragraph in shown for line in paragraph.lines]

    @property
    def numbers(self) -> range:
        return range(self.paragraphs[0].lines[0].number, self.paragraphs[-1].lines[-1].number + 1)

    def among(self, findings: Iterable[Step | Notice]) -> list[Step | Notice]:
        numbers = {line.number for line in self.lines}
        return [each for each in findings if self.note.text.numbers_of(each.span)[0] in numbers]


def passages_of(note: CheckedNote, stored: NoteReadings) -> Iterator[Passage]:
    """Those not yet read that hold an open row, and those whose readings met an objection."""
    stretches: list[list[Paragraph]] = [[]]
    for paragraph in note.text.paragraphs:
        if paragraph.key in stored.asked:
            stretches.append([])
        else:
            stretches[-1].append(paragraph)
    for stretch in stretches:
        for paragraphs in _cut(stretch, note.shown):
            if any(_meets(paragraph, note.open_lines) for paragraph in paragraphs):
                yield Passage(note, paragraphs, _earlier(note, paragraphs, ()))
    objected = note.lines_of(objection.span for objection in note.report.objections)
    once = stored.asked - stored.asked_again
    disputed = [
        each for each in note.text.paragraphs if each.key in once and _meets(each, objected)
    ]
    for paragraphs in _cut(disputed, note.shown):
        keys = {paragraph.key for paragraph in paragraphs}
        cited = {
            paragraph_of(hypothesis.at)
            for reading in stored.readings
            if paragraph_of(reading.at) in keys
            for hypothesis in reading.given
        }
        yield Passage(note, paragraphs, _earlier(note, paragraphs, cited - keys), again=True)


def _meets(paragraph: Paragraph, numbers: Collection[int]) -> bool:
    return any(line.number in numbers for line in paragraph.lines)


def _cut(paragraphs: Sequence[Paragraph], shown: Collection[str]) -> Iterator[list[Paragraph]]:
    passage: list[Paragraph] = []
    size = 0
    for paragraph in paragraphs:
        own = paragraph.size if paragraph.key in shown else 0
        if size and size + own > PASSAGE_SIZE:
            yield passage
            passage, size = [], 0
        passage.append(paragraph)
        size += own
    if passage:
        yield passage


def _earlier(
    note: CheckedNote, paragraphs: Sequence[Paragraph], cited: Collection[str]
) -> list[NumberedLine]:
    """The paragraphs cited and the one before, then what defines the symbols, nearest first."""
    text, first = note.text, paragraphs[0].lines[0].number
    own = {line.number for paragraph in paragraphs for line in paragraph.lines}
    steps = [(text.numbers_of(step.span), step) for step in note.report.steps]
    used = {x for at, step in steps if at[0] in own for x in _SYMBOL.findall(step.latex)}
    before = [each for each in text.paragraphs if each.lines[0].number < first]
    whole = [each for each in text.paragraphs if each.key in cited]
    whole += [each for each in before if each.key in note.shown][-1:]
    defining = [
        at
        for at, step in steps
        if step.verdict is Verdict.GIVEN
        and used.issuperset(_SYMBOL.findall(step.latex.partition("=")[0]))
    ]
    defining += [
        text.numbers_of(each.span)
        for each in note.report.symbols
        if each.span and each.span.source.path == note.report.path
    ]
    defining += [text.numbers_of(title) for title in note.headings]
    nearest = sorted((at for at in defining if at[0] < first), key=lambda at: -at[0])
    chosen: dict[int, NumberedLine] = {}
    room = EARLIER_SIZE + sum(each.size for each in whole if each.key in cited)
    for numbers in (*([line.number for line in each.lines] for each in whole), *nearest):
        lines = [text.lines[n] for n in numbers if n in text.lines and n not in chosen.keys() | own]
        size = sum(line.span.end - line.span.start for line in lines)
        if size <= room:
            room -= size
            chosen.update((line.number, line) for line in lines)
    return [chosen[number] for number in sorted(chosen)]
