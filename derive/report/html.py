"""The report as one self-contained page, or as a fragment for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.report import findings, mathml
from derive.results import FileReport, Verdict

# Each verdict has a sign and a word as well as a colour.
_SIGNS = {
    "wrong": "✗",
    "warning": "!",
    "unchecked": "?",
    "proved": "✓",
    "tested": "≈",
    "given": "•",
}


def render(reports: Sequence[FileReport]) -> str:
    return _render("page.html.jinja", reports)


def fragment(reports: Sequence[FileReport]) -> str:
    return _render("fragment.html.jinja", reports)


def _render(template: str, reports: Sequence[FileReport]) -> str:
    counts = {verdict.value: count for verdict, count in findings.verdict_counts(reports).items()}
    counts["warning"] = sum(len(report.warnings) for report in reports)
    return (
        _environment()
        .get_template(template)
        .render(
            reports=reports,
            counts=counts,
            summary=findings.summary(reports),
            unread=[report for report in reports if report.error is not None],
            wrong=[
                (report, step)
                for report in reports
                for step in report.steps
                if step.verdict is Verdict.WRONG
            ],
        )
    )


def _sentence(message: str) -> Markup:
    """Messages quote LaTeX between backticks."""
    return Markup("").join(
        Markup("<code>{}</code>").format(part) if number % 2 else part
        for number, part in enumerate(message.split("`"))
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["sentence"] = _sentence
    environment.globals.update(
        signs=_SIGNS,
        formula=mathml.formula,
        findings=findings.findings,
        kind=findings.kind,
        focus=findings.focus,
        place=findings.place,
        readings=findings.readings,
        details=findings.details,
    )
    return environment
