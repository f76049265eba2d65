"""A decision as the step that the report shows."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.judging.decision import Decision
from derive.judging.model import shipped
from derive.judging.verdict import verdict_of
from derive.judging.weighing import Finding, likewise, reasons
from derive.reading.model import Link
from derive.reading.repair.repair import Repair
from derive.text.results import Code, Notice, Step, Verdict
from derive.text.source import Span


def _row(link: Link, repair: Repair | None = None, expanded: bool = False) -> str:
    """The row on one line, with any repair made. A continuation starts at its sign."""
    changed = {side.span: edit.latex() for side, edit in repair.edits} if repair else {}
    left, right = (
        changed.get(side.span, side.expanded if expanded else side.latex)
        for side in (link.left, link.right)
    )
    if link.left is link.right:
        return left
    sign = changed.get(
        link.sign, link.expanded_sign if expanded else " ".join(link.sign.text.split())
    )
    on_row = link.left.span.source is link.span.source and link.left.span.start >= link.span.start
    return " ".join(
        [left, sign, right][not (on_row or expanded or link.left.span in changed) :]
    ).strip()


def _fault(repair: Repair) -> Span:
    """The first edit, with any others on its line."""
    spans = [each.span for _, edit in repair.edits for each in edit.replacements]
    first = min(spans, key=lambda span: span.start, default=repair.edits[0][0].span)
    end = max((span.end for span in spans if span.line == first.line), default=first.end)
    return Span(first.source, first.start, end)


def as_step(decision: Decision, finding: Finding | None) -> Step:
    link, ruling = decision.link, decision.quoted or decision.ruling
    outcome, latex = ruling.outcome, _row(link, expanded=True)
    message, conditions = outcome.message, outcome.conditions
    inherits = None if decision.quoted else decision.inherits
    if isinstance(outcome, Holds):
        if not decision.quoted:
            conditions = (*outcome.result.conditions, *conditions)
        here = (
            fact.span for fact in outcome.facts if fact.span.source.path == link.span.source.path
        )
        if lines := sorted({span.line for span in here}):
            message += f", using line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        if inherits:
            message += f"; it inherits the slip on line {inherits.line}"
        elif decision.doubted:
            message += f"; it rests on line {decision.doubted.line}, which is in doubt"
    step = Step(
        *(link.span, verdict_of(outcome, link), outcome.code, message, latex),
        conditions=tuple(dict.fromkeys(conditions)),
        fault=outcome.fault,
        uses=_uses(outcome),
        inherits=inherits,
    )
    if finding and finding.is_wrong:
        return _with_finding(step, link, finding)
    return _with_failure(step, link, outcome) if isinstance(outcome, Refuted) else step


def as_doubt(link: Link, finding: Finding) -> Notice:
    bare = Step(link.span, Verdict.WRONG, finding.failure.code, "", _row(link, expanded=True))
    step, clearing = _with_finding(bare, link, finding), finding.clearing
    message = f"unless {clearing.unless}, {step.message}{likewise(finding.likewise)}"
    return Notice(
        *(link.span, Code.POSSIBLE_SLIP, message),
        latex=step.latex,
        counterexample=step.counterexample,
        evaluation=step.evaluation,
        fault=step.fault,
        fix=step.fix,
        suggestion=step.edits,
        uses=_uses(finding.failure),
        evidence=step.evidence,
        comment=clearing.comment,
        chance=step.chance,
        features=step.features,
    )


def _with_finding(step: Step, link: Link, finding: Finding) -> Step:
    """A repair that is probably not the author's still shows where the sides differ."""
    failure, repair = finding.failure, finding.failure.repair
    if repair and repair.definition and repair.definition.link is not link:
        failure = replace(failure, repair=None)
    elif repair and not shipped().offers_fix(finding.features):
        failure = replace(failure, repair=None, fault=_fault(repair))
    mended = "mended" if repair and repair.telling else "unmended"
    return replace(
        _with_failure(step, link, failure),
        evidence=f"{finding.suspect.reading.role}, {mended}",
        chance=finding.chance,
        features=reasons(finding.features),
    )


def _uses(outcome: Outcome) -> tuple[Span, ...]:
    source = [outcome.source.span] if outcome.source else []
    return tuple(dict.fromkeys((*(fact.span for fact in outcome.facts), *source)))


def _with_failure(step: Step, link: Link, failure: Refuted) -> Step:
    repair, example = failure.repair, failure.counterexample
    edits = repair.edits if repair else ()
    return replace(
        step,
        message=failure.reason,
        counterexample=example.values if example else None,
        evaluation=example.summary if example else None,
        fault=_fault(repair) if repair else failure.fault,
        fix=_row(link, repair) if repair else failure.fix,
        edits=tuple(each for _, edit in edits for each in edit.replacements),
        only_repair=bool(repair and repair.unique),
    )
