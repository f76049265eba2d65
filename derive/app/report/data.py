"""The report as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from derive.text.results import FileReport, Notice, Step, SymbolNote
from derive.text.source import Span

VERSION = 1


def render(reports: Sequence[FileReport]) -> str:
    return json.dumps({"version": VERSION, "files": [_file(x) for x in reports]}, indent=1) + "\n"


def _file(report: FileReport) -> dict[str, Any]:
    return {
        "path": report.path,
        "error": report.error,
        "steps": [step_fields(step) for step in report.steps],
        "warnings": [_finding(warning) for warning in report.warnings],
        "symbols": [_symbol(note) for note in report.symbols],
    }


def _place(span: Span) -> dict[str, Any]:
    cell = {"cell": span.source.cell} if span.source.cell else {}
    return {**cell, "line": span.line, "end_line": span.end_line}


def _used(span: Span, by: Step | Notice) -> dict[str, Any]:
    """A row in another file also names that file."""
    elsewhere = span.source.path != by.span.source.path
    return ({"path": span.source.path} if elsewhere else {}) | _place(span)


def _finding(finding: Step | Notice) -> dict[str, Any]:
    return {
        **_place(finding.span),
        "column": finding.span.column,
        "code": finding.code,
        "message": finding.message,
        "latex": finding.latex,
        "counterexample": None if finding.counterexample is None else dict(finding.counterexample),
        "evaluation": finding.evaluation,
        "fix": finding.fix,
        "uses": [_used(span, finding) for span in finding.uses],
        "evidence": finding.evidence,
        "chance": None if finding.chance is None else round(finding.chance, 2),
        "comment": finding.comment,
        "reading": asdict(finding.reading) if finding.reading else None,
    }


def step_fields(step: Step) -> dict[str, Any]:
    return {
        **_finding(step),
        "verdict": step.verdict,
        "required": step.required,
        "displayed": bool(step.written and step.written.displayed),
        "conditions": step.conditions,
        "inherits": _used(step.inherits, step) if step.inherits else None,
    }


def _symbol(note: SymbolNote) -> dict[str, Any]:
    where = {"path": note.span.source.path, **_place(note.span)} if note.span else {"line": None}
    return {"symbol": note.symbol, "statement": note.statement, **where}
