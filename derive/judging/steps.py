"""A decision as the step that the report shows."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.judging.decision import Decision
from derive.judging.verdict import Ruling, verdict_of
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
    return " ".join([left, sign, right][not (on_row or expanded) :]).strip()


def _fault(repair: Repair) -> Span:
    """The first edit, with any others on its line."""
    spans = [each.span for _, edit in repair.edits for each in edit.replacements]
    first = min(spans, key=lambda span: span.start, default=repair.edits[0][0].span)
    end = max((span.end for span in spans if span.line == first.line), default=first.end)
    return Span(first.source, first.start, end)


def as_step(decision: Decision) -> Step:
    link, ruling = decision.link, decision.quoted or decision.ruling
    outcome, latex = ruling.outcome, _row(link, expanded=True)
    message, conditions = outcome.message, outcome.conditions
    inherits = None if decision.quoted else decision.inherits
    if isinstance(outcome, Holds):
        if outcome.theorem and not decision.quoted:
            conditions = (*outcome.theorem.conditions, *conditions)
        here = (
            fact.span for fact in outcome.facts if fact.span.source.path == link.span.source.path
        )
        if lines := sorted({span.line for span in here}):
            message += f", using line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        if inherits:
            message += f"; it inherits the slip on line {inherits.line}"
    step = Step(
        *(link.span, verdict_of(outcome, link), outcome.code, message, latex),
        conditions=tuple(dict.fromkeys(conditions)),
        fault=outcome.fault,
        uses=_uses(outcome),
        inherits=inherits,
    )
    return _with_failure(step, link, outcome, ruling) if isinstance(outcome, Refuted) else step


def as_doubt(decision: Decision) -> Notice | None:
    link, failure = decision.link, decision.ruling.doubt
    if failure is None or decision.quoted:
        return None
    bare = Step(link.span, Verdict.WRONG, failure.code, "", _row(link, expanded=True))
    step = _with_failure(bare, link, failure, decision.ruling)
    return Notice(
        *(link.span, Code.POSSIBLE_SLIP, step.message),
        latex=step.latex,
        counterexample=step.counterexample,
        evaluation=step.evaluation,
        fault=step.fault,
        fix=step.fix,
        suggestion=step.edits,
        uses=_uses(failure),
        evidence=step.evidence,
    )


def _uses(outcome: Outcome) -> tuple[Span, ...]:
    source = [outcome.source.span] if outcome.source else []
    return tuple(dict.fromkeys((*(fact.span for fact in outcome.facts), *source)))


def _with_failure(step: Step, link: Link, failure: Refuted, ruling: Ruling) -> Step:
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
        evidence=ruling.evidence,
    )
