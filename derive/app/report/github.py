"""The report as GitHub Actions workflow commands, which become annotations."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from derive.app.report.findings import findings, focus, full_message, level, printable, summary
from derive.text.files import relative
from derive.text.results import FileReport

_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"}


def render(reports: Sequence[FileReport]) -> str:
    lines = [line for report in reports for line in _annotations(report)]
    # GitHub shows only the first few annotations of a job, so errors lead.
    lines.sort(key=lambda line: not line.startswith("::error"))
    return "\n".join([*lines, summary(reports), ""])


def _annotations(report: FileReport) -> Iterator[str]:
    file = relative(report.path, os.environ.get("GITHUB_WORKSPACE") or ".").as_posix()
    if report.error is not None:
        yield _command("error", {"file": file, "title": "derive: not checked"}, report.error)
    for finding in findings(report):
        span, properties = focus(finding), {"file": file}
        if not span.source.cell:
            properties |= {"line": str(span.line), "endLine": str(span.end_line)}
        if not span.source.cell and span.line == span.end_line:
            properties |= {"col": str(span.column), "endColumn": str(span.end_column)}
        properties["title"] = f"derive: {finding.code}"
        yield _command(level(finding).replace("note", "notice"), properties, full_message(finding))


def _command(name: str, properties: dict[str, str], message: str) -> str:
    escapes = str.maketrans(_PROPERTY_ESCAPES)
    listed = ",".join(f"{name}={value.translate(escapes)}" for name, value in properties.items())
    return printable(f"::{name} {listed}::{message.translate(str.maketrans(_MESSAGE_ESCAPES))}")
