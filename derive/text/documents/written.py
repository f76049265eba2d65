"""Giving each finding its rows as the author wrote them, for reports that typeset them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from derive.text.documents.model import Document, MacroDefinitions, Maths, Prose
from derive.text.latex.macros import Macros
from derive.text.latex.recent import define
from derive.text.latex.tokens import render, tokenize
from derive.text.latex.vocabulary import RELATIONS
from derive.text.results import AsWritten, FileReport, Notice, Step, Verdict
from derive.text.source import Replacement, Source, Span

DEFINES = re.compile(r"\\(?:(?:re)?newcommand|providecommand|[gex]?def|let|Declare\w+)\b")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s|\n\n")
_OPEN_CALLS = re.compile(r"(?:\\[a-zA-Z]++\*?(?:\[[^\[\]]*+\]|\{[^{}]*+\})*+\{\s*+)++$")
_MAX_SENTENCE = 12  # pieces of prose and maths


def as_written(report: FileReport, document: Document, preamble: str) -> FileReport:
    page = _WrittenPage([document, *document.cited], preamble)
    previous = {
        step.span: before.span for before, step in zip(report.steps, report.steps[1:], strict=False)
    }
    return replace(
        report,
        steps=tuple(replace(x, written=page.of(x, previous.get(x.span))) for x in report.steps),
        warnings=tuple(
            replace(x, written=page.of(x, previous.get(x.span))) for x in report.warnings
        ),
    )


class _WrittenPage:
    """The prose and maths of each source in order, with the macros in force at each."""

    def __init__(self, documents: Sequence[Document], preamble: str) -> None:
        self._blocks: dict[Source, list[Maths | Prose]] = defaultdict(list)
        self._macros: dict[Span, Macros] = {}
        for document in documents:
            macros, in_use = Macros({}), False
            define(preamble, macros)
            for block in document.blocks:
                if isinstance(block, MacroDefinitions | Maths) and (
                    isinstance(block, MacroDefinitions) or DEFINES.search(block.latex)
                ):
                    macros, in_use = copy(macros) if in_use else macros, False
                    define(block.latex, macros)
                if isinstance(block, Maths):
                    self._macros[block.span], in_use = macros, True
                if isinstance(block, Maths | Prose):
                    self._blocks[block.span.source].append(block)
        for blocks in self._blocks.values():
            blocks.sort(key=lambda block: block.span.start)

    def of(self, finding: Step | Notice, previous: Span | None) -> AsWritten | None:
        touched = self._formulas(finding.span)
        if not touched:
            return None
        written = AsWritten(self._row(finding.span), touched[-1].display)
        if isinstance(finding, Notice):
            serious, edits = finding.is_doubt, finding.suggestion
        else:
            serious, edits = finding.verdict is Verdict.WRONG, finding.edits
        if not serious:
            return written
        opening = [token.text for token in tokenize(written.row) if token.text != "&"][:1]
        continues = previous and (RELATIONS.intersection(opening) or r"\overset" in opening)
        return replace(
            written,
            fix=self._fix(finding, edits, touched[-1]),
            previous=self._row(previous) if previous and continues else None,
            uses=tuple(map(self._sentence, finding.uses)),
        )

    def _fix(self, finding: Step | Notice, edits: Sequence[Replacement], at: Maths) -> str | None:
        row = finding.span
        if not finding.fix:
            return None
        if edits and all(
            edit.span.source is row.source
            and row.start <= edit.span.start <= edit.span.end <= row.end
            for edit in edits
        ):
            return self._row(row, edits)
        return self._expanded(finding.fix, at)

    def _place(self, span: Span) -> int:
        blocks = self._blocks[span.source]
        return max(0, bisect_right(blocks, span.start, key=lambda block: block.span.start) - 1)

    def _formulas(self, span: Span) -> list[Maths]:
        blocks, found = self._blocks[span.source], []
        for at in range(self._place(span), len(blocks)):
            if (block := blocks[at]).span.start >= span.end:
                break
            if isinstance(block, Maths) and block.span.end > span.start:
                found.append(block)
        return found

    def _expanded(self, latex: str, at: Maths) -> str:
        return render(self._macros[at.span].expand(tokenize(latex)))

    def _row(self, span: Span, edits: Sequence[Replacement] = ()) -> str:
        pieces = []
        for block in self._formulas(span):
            offset = block.span.start
            latex = block.latex[: span.end - offset]
            for edit in sorted(edits, key=lambda edit: -edit.span.start):
                if offset <= edit.span.start <= block.span.end:
                    first, last = edit.span.start - offset, edit.span.end - offset
                    latex = latex[:first] + edit.text + latex[last:]
            pieces.append(self._expanded(_from(latex, max(0, span.start - offset)), block))
        return " ".join(pieces)

    def _sentence(self, span: Span) -> str:
        """A row, or where a fact was read from words, those up to the end of their sentence."""
        blocks, first = self._blocks[span.source], self._place(span)
        if not blocks:
            return " ".join(span.text.split())
        if isinstance(blocks[first], Maths):
            return f"`{self._row(span)}`"
        pieces: list[str] = []
        for block in blocks[first : first + _MAX_SENTENCE]:
            if isinstance(block, Maths):
                pieces.append(f" `{self._expanded(block.latex, block)}`")
                if block.display:
                    break
                continue
            sentences = _SENTENCE_END.split(block.text.replace("`", ""))
            if not pieces:  # the last sentence that begins before the span does
                passed = _SENTENCE_END.findall(span.source.text, block.span.start, span.start)
                sentences = sentences[len(passed) if span.end < block.span.end else -1 :] or [""]
            pieces.append(sentences[0])
            if sentences[1:]:
                break
        return " ".join("".join(pieces).split())


def _from(latex: str, start: int) -> str:
    """A row that begins in a command's argument is taken with the command."""
    calls = _OPEN_CALLS.search(latex, max(0, start - 200), start)
    return latex[calls.start() if calls else start :]
