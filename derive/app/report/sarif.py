"""The report as SARIF 2.1.0."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from derive.app.report.codes import explanations
from derive.app.report.findings import Finding, findings, focus, full_message, level
from derive.text.files import relative
from derive.text.results import Code, FileReport
from derive.text.source import Span
from derive.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# Braces would be placeholders. Square brackets make a link only round text that a target follows.
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_LINK = re.compile(r"\[([^\[\]]*)\](?=\()")


def render(reports: Sequence[FileReport]) -> str:
    found = [(report.path, finding) for report in reports for finding in findings(report)]
    codes = sorted({finding.code for _, finding in found})
    failures = [
        {"level": "error", "message": _message(report.error), "locations": [_location(report.path)]}
        for report in reports
        if report.error is not None
    ]
    driver = {"name": "derive", "version": __version__, "rules": [_rule(code) for code in codes]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": failures}
        ],
        "results": [_result(path, finding, codes) for path, finding in found],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _rule(code: Code) -> dict[str, Any]:
    entry = explanations()[code]
    return {
        "id": code,
        "shortDescription": _message(entry.summary),
        "fullDescription": _message(entry.text),
        "help": _message(entry.text),
    }


def _message(text: str) -> dict[str, str]:
    return {"text": _LINK.sub(r"\\[\1\\]", text).translate(_BRACES)}


def _result(path: str, finding: Finding, codes: list[Code]) -> dict[str, Any]:
    return {
        "ruleId": finding.code,
        "ruleIndex": codes.index(finding.code),
        "level": level(finding),
        "message": _message(full_message(finding)),
        "locations": [_location(path, focus(finding))],
    }


def _location(path: str, span: Span | None = None) -> dict[str, Any]:
    name = relative(path)
    outside = name.is_absolute() or name.parts[:1] == ("..",)
    uri = Path(path).resolve().as_uri() if outside else quote(os.fsencode(name.as_posix()))
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if span and span.source.cell:
        location["region"] = {"startLine": 1}  # the message names the cell
    elif span:
        location["region"] = {
            "startLine": span.line,
            "startColumn": span.column,
            "endLine": span.end_line,
            "endColumn": span.end_column,
        }
    return {"physicalLocation": location}
