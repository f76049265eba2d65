"""Comparing the statement of a theorem with what its proof arrives at."""

from __future__ import annotations

from dataclasses import replace

from derive.judging.checks.comparisons import Comparison, in_either_layout
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.reading.facts.notebook import Notebook
from derive.reading.facts.rows import EQUALITIES


def compare_with_proof(position: int, notebook: Notebook) -> Outcome | None:
    """None unless the proof settles it: a match counts only if no step on the way is open."""
    link = notebook.page.chains[position].links[0]
    left, right = link.left, link.right
    readable = left.term and right.term and in_either_layout(left, right)
    if link.relation not in EQUALITIES or not readable:
        return None
    setting = notebook.setting(position, link, with_goals=True)
    about = [fact for fact in setting.facts if fact.left == left.term]
    results = [fact for fact in about if fact.span.start > link.span.start]
    if not results:
        return None
    facts = [*results, *(fact for fact in setting.facts if fact not in about)]
    comparison = Comparison(link.relation, left, right, replace(setting, facts=facts))
    outcome = comparison.holds() or comparison.diagnose((1,))
    if any(fact.inherits for fact in outcome.facts):
        return None
    if isinstance(outcome, Holds) and all(fact.sound for fact in outcome.facts):
        return replace(outcome, message="it is what the proof arrives at")
    if not isinstance(outcome, Refuted) or outcome.repair is None:
        return None
    message = f"it is not what the proof arrives at on line {results[0].span.line}"
    return replace(outcome, message=message)
