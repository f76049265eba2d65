"""The report as one self-contained page, or as a fragment for a notebook."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.app.report import findings
from derive.app.report.findings import Finding
from derive.app.report.maths import mathml, sentences
from derive.app.report.maths.font import embedded_font
from derive.app.report.maths.marking import without_part
from derive.text.results import Code, FileReport, Verdict
from derive.text.wording import counted

# Each verdict has a sign and a word as well as a colour.
_SIGNS = {
    "wrong": "✗",
    "doubt": "⁈",
    "warning": "!",
    "unchecked": "?",
    "proved": "✓",
    "tested": "≈",
    "given": "•",
}
# These messages are about the source as it was typed, so their quotes are not typeset.
_ABOUT_SOURCE = {
    *(Code.SYNTAX, Code.UNKNOWN_COMMAND, Code.ROUND_BRACKETS, Code.BAD_DIRECTIVE),
    *(Code.NOT_READ, Code.UNUSED_EXEMPTION, Code.OVER_LIMIT, Code.INTERNAL_ERROR),
}


def render(reports: Sequence[FileReport], only_untested: bool = False) -> str:
    """`only_untested` opens the page with that filter on."""
    return from_template("page.html.jinja", reports, only_untested)


def fragment(reports: Sequence[FileReport]) -> str:
    return from_template("fragment.html.jinja", reports)


def from_template(
    template: str, reports: Sequence[FileReport], only_untested: bool = False, **more: object
) -> str:
    shared = {"folder": findings.common_folder(reports)}
    body = _environment().get_template("parts.html.jinja").make_module(shared)
    text = (
        _environment()
        .get_template(template)
        .render(
            **shared,
            **more,
            parts=body,
            reports=reports,
            numbers={report.path: number for number, report in enumerate(reports, start=1)},
            heading=_heading(reports),
            summary=findings.summary(reports),
            untested=findings.untested(reports),
            only_untested=only_untested,
            serious=findings.most_likely_first(reports),
            few=len(reports) <= findings.FEW_FILES,
        )
    )
    # The first style sheet comes before any text of the user's.
    return text.replace("<style>", f"<style>{_font_face(text)}", 1) if "<math" in text else text


def _font_face(page: str) -> str:
    """Several reports may share a notebook, so each font says which characters it has."""
    url, characters = embedded_font(page)
    ranges = ",".join(f"U+{character:X}" for character in characters)
    return f'@font-face {{ font-family: "derive maths"; src: url({url}); unicode-range: {ranges} }}'


def _heading(reports: Sequence[FileReport]) -> str:
    counts = findings.category_counts(reports)
    aside = sum(step.code is Code.EXEMPT for report in reports for step in report.steps)
    if counts[Verdict.WRONG]:
        text = counted(counts[Verdict.WRONG], "wrong step")
    elif failed := sum(findings.is_error(step) for report in reports for step in report.steps):
        text = f"{counted(failed, 'required step')} not confirmed"
    elif any(report.error is not None for report in reports):
        text = "Not every file was checked"
    else:
        text = "No new wrong step" if aside else "No wrong step found"
    text += f", {counted(counts['doubt'], 'doubt')}" * bool(counts["doubt"])
    return text + f", {counted(aside, 'step')} set aside" * bool(aside)


def _row(finding: Finding) -> str:
    return finding.written.row if finding.written else finding.latex or finding.span.text


def _use(finding: Finding, number: int) -> Markup:
    """A row or a sentence that the finding was checked against."""
    said = finding.written.uses[number : number + 1] if finding.written else ()
    if row := re.fullmatch("`([^`]*)`", said[0] if said else f"`{finding.uses[number].text}`"):
        return mathml.formula(row[1])
    return sentences.sentence(said[0] if said else finding.uses[number].text, quoted=False)


def _as_written(finding: Finding) -> Markup:
    """Marks what the fix changes, or else the fault."""
    row, fault, latex = finding.span, findings.focus(finding), _row(finding)
    against = _fix(finding)
    if not against and fault != row:
        text = row.source.text
        before, after = text[row.start : fault.start], text[fault.end : row.end]
        against = without_part(latex, before, fault.text, after)
    return mathml.formula(latex, against)


def _fix(finding: Finding) -> str | None:
    return finding.written.fix if finding.written else finding.fix


def _reason(finding: Finding) -> Markup:
    return sentences.sentence(finding.message, typeset=finding.code not in _ABOUT_SOURCE)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.app.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests.update(error=findings.is_error, untested=findings.is_untested)
    environment.globals.update(
        signs=_SIGNS,
        formula=mathml.formula,
        as_written=_as_written,
        reason=_reason,
        fix=_fix,
        row=_row,
        use=_use,
        focus=findings.focus,
        odds=findings.odds,
        widths=mathml.WIDTHS[1:],
        sentence=sentences.sentence,
        assignments=sentences.assignments,
        evaluation=sentences.evaluation,
        findings=findings.findings,
        category=findings.category,
        is_error=findings.is_error,
        is_untested=findings.is_untested,
        with_dollars=sentences.with_dollars,
        counts=findings.category_counts,
        place=findings.place,
        readings=findings.readings,
        details=findings.details,
    )
    return environment
