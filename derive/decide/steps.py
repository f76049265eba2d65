"""A decision as the step that the report shows."""

from __future__ import annotations

from derive.claims import Link
from derive.decide.decision import Decision
from derive.decide.outcome import Repair
from derive.results import Step
from derive.source import Span


def _row(link: Link, repair: Repair | None = None, expanded: bool = False) -> str:
    """The row on one line, with any repair made. A continuation starts at its sign."""
    changed = {side.span: edit.latex() for side, edit in repair.edits} if repair else {}
    left, right = (
        changed.get(side.span, side.expanded if expanded else side.latex)
        for side in (link.left, link.right)
    )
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
    link, outcome = decision.link, decision.outcome
    repair, example = outcome.repair, outcome.counterexample
    uses = [fact.span for fact in outcome.facts]
    uses += [outcome.source.span] if outcome.source else []
    message = outcome.message
    lines = sorted({fact.span.line for fact in outcome.facts})
    if lines and outcome.holds:
        message += f", using line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
    if decision.inherits and outcome.holds:
        message += f"; it inherits the slip on line {decision.inherits.line}"
    step = Step(
        link.span,
        outcome.verdict,
        outcome.code,
        message,
        latex=_row(link, expanded=True),
        conditions=tuple(dict.fromkeys(outcome.conditions)),
        counterexample=example.values if example else None,
        evaluation=example.summary if example else None,
        fault=_fault(repair) if repair else outcome.fault,
        fix=_row(link, repair) if repair else None,
        edits=tuple(each for _, edit in repair.edits for each in edit.replacements)
        if repair
        else (),
        only_repair=bool(repair and repair.unique),
        uses=tuple(dict.fromkeys(uses)),
        inherits=decision.inherits,
    )
    return outcome.proof.certify(step) if outcome.proof and outcome.holds else step
