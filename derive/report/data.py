"""The report as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from derive.results import FileReport, Notice, Step, SymbolNote
from derive.source import Span

VERSION = 1


def render(reports: Sequence[FileReport]) -> str:
    return json.dumps({"version": VERSION, "files": [_file(x) for x in reports]}, indent=1) + "\n"


def _file(report: FileReport) -> dict[str, Any]:
    return {
        "path": report.path,
        "error": report.error,
        "steps": [_step(step) for step in report.steps],
        "warnings": [_finding(warning) for warning in report.warnings],
        "symbols": [_symbol(note) for note in report.symbols],
    }


def _place(span: Span) -> dict[str, Any]:
    cell = {"cell": span.source.cell} if span.source.cell else {}
    return {**cell, "line": span.line, "end_line": span.end_line}


def _finding(finding: Step | Notice) -> dict[str, Any]:
    return {
        **_place(finding.span),
        "column": finding.span.column,
        "code": finding.code,
        "message": finding.message,
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        **_finding(step),
        "verdict": step.verdict,
        "latex": step.latex,
        "conditions": step.conditions,
        "counterexample": None if step.counterexample is None else dict(step.counterexample),
        "evaluation": step.evaluation,
        "fix": step.fix,
        "uses": [_place(span) for span in step.uses],
        "inherits": _place(step.inherits) if step.inherits else None,
    }


def _symbol(note: SymbolNote) -> dict[str, Any]:
    where = {"path": note.span.source.path, **_place(note.span)} if note.span else {"line": None}
    return {"symbol": note.symbol, "statement": note.statement, **where}
