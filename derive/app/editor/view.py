"""A report as an editor shows it, for one file or one cell of a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from derive.app.report.findings import (
    Finding,
    correction,
    details,
    findings,
    focus,
    kind,
    place,
    readings,
    repair,
)
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.text.documents.comments import comment_after
from derive.text.documents.formats import CONVERTED
from derive.text.results import Code, FileReport
from derive.text.source import Span

_SEVERITIES = {
    "wrong": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "unchecked": lsp.DiagnosticSeverity.Hint,
}
_DOUBTS = Code.POSSIBLE_SLIP, Code.POSSIBLE_TYPO
_START = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))
_LETTER = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")


@dataclass(frozen=True)
class View:
    uri: str
    format: str
    report: FileReport
    cell: int | None
    codec: PositionCodec

    def _findings(self) -> Iterator[Finding]:
        for finding in findings(self.report, every_step=True):
            source = finding.span.source
            is_here = (source.path, source.cell) == (self.report.path, self.cell)
            if is_here and finding.code is not Code.NO_MATHS:
                yield finding

    def _range(self, span: Span) -> lsp.Range:
        """Where the text was converted, only its lines are the file's own."""
        if self.format in CONVERTED:
            return lsp.Range(lsp.Position(span.line - 1, 0), lsp.Position(span.end_line, 0))
        return lsp.Range(*(self._position(span, offset) for offset in (span.start, span.end)))

    def _position(self, span: Span, offset: int) -> lsp.Position:
        line, column = span.source.position(offset)
        before = span.source.text[offset - column + 1 : offset]
        return lsp.Position(line - 1, self.codec.client_num_units(before))

    def diagnostics(self, with_unchecked: bool) -> list[lsp.Diagnostic]:
        if self.report.error is not None:
            message = f"This file was not checked: {self.report.error}"
            return [
                lsp.Diagnostic(_START, message, lsp.DiagnosticSeverity.Warning, source="derive")
            ]
        shown = {"wrong", "warning"} | ({"unchecked"} if with_unchecked else set())
        return [self._diagnostic(each) for each in self._findings() if kind(each) in shown]

    def _diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        lines = [finding.message, *(f"{label}: {text}" for label, text in details(finding))]
        severity, code = _SEVERITIES[kind(finding)], str(finding.code)
        where = self._range(focus(finding))
        return lsp.Diagnostic(where, "\n".join(lines), severity, code, source="derive")

    def actions(self, asked: lsp.Range) -> Iterator[lsp.CodeAction]:
        for finding in () if self.format in CONVERTED else self._findings():
            row = self._range(finding.span)
            on_row = row.start.line <= asked.end.line and asked.start.line <= row.end.line
            if not on_row or kind(finding) not in _SEVERITIES:
                continue
            edits = repair(finding)
            if edits and all(edit.span.source is finding.span.source for edit in edits):
                changes = [lsp.TextEdit(self._range(edit.span), edit.text) for edit in edits]
                yield self._action(f"Change to {correction(finding)}", finding, changes)
            is_exemptable = kind(finding) != "warning" or finding.code in _DOUBTS
            ignoring = comment_after(finding.span, "ignore", self.format) if is_exemptable else None
            offers = {finding.comment: f"Add {finding.comment}", ignoring: "Ignore this row"}
            for comment, title in offers.items():
                if comment:
                    yield self._action(title, finding, [self._pasting(finding.span, comment)])

    def _action(self, title: str, finding: Finding, edits: list[lsp.TextEdit]) -> lsp.CodeAction:
        return lsp.CodeAction(
            title,
            lsp.CodeActionKind.QuickFix,
            [self._diagnostic(finding)],
            edit=lsp.WorkspaceEdit(changes={self.uri: edits}),
        )

    def _pasting(self, row: Span, comment: str) -> lsp.TextEdit:
        """At the end of the row's line, or where the format cannot, before its paragraph."""
        text = row.source.text
        if comment.startswith(".."):
            start = text.rfind("\n\n", 0, row.start) + 2 if "\n\n" in text[: row.start] else 0
            indent = " " * (len(text[start : row.start]) - len(text[start : row.start].lstrip(" ")))
            at, pasted = start, f"{indent}{comment}\n\n"
        else:
            at, pasted = row.end + len(text[row.end :].partition("\n")[0]), f" {comment}"
        place = self._position(row, at)
        return lsp.TextEdit(lsp.Range(place, place), pasted)

    def hover(self, at: lsp.Position) -> lsp.Hover | None:
        for finding in self._findings():
            row = self._range(finding.span)
            if row.start <= at <= row.end:
                text = "\n".join([*self._account(finding), *self._symbol(finding.span, at)])
                return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), row)
        return None

    def _account(self, finding: Finding) -> Iterator[str]:
        yield f"{kind(finding)} [{finding.code}]: {finding.message}"
        if finding.uses:
            used = dict.fromkeys(place(span, self.report.path) for span in finding.uses)
            yield f"checked against: {', '.join(used)}"
        yield from (f"{label}: {text}" for label, text in details(finding))

    def _symbol(self, row: Span, at: lsp.Position) -> Iterator[str]:
        """How the letter under the pointer was read, with each of its subscripts."""
        for found in _LETTER.finditer(row.text) if self.format not in CONVERTED else ():
            where = self._range(
                Span(row.source, row.start + found.start(), row.start + found.end())
            )
            if where.start <= at < where.end:
                letter = plain(build.symbol(found[0]))
                known = readings(self.report).items()
                yield from (f"{name}: {said}" for name, said in known if name.startswith(letter))
