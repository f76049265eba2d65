"""The readings of a step, decided, and the fixed policy for what the row leaves behind.

A reading that holds settles the step. Otherwise every refuted reading is a suspect, which
`weighing.py` judges once the page is done. Until then later rows need to know what this one is: a
statement if the page poses it as one, a slip if a suspect is direct and has no rival, or else open.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.judging.checks.obligations import Obligation
from derive.judging.checks.outcomes import Holds, Met, Open, Outcome, Refuted
from derive.judging.model import SUSPECTS, shipped
from derive.judging.rivals import Rival
from derive.judging.suspects import Examiner, Suspect
from derive.reading.candidates.roles import Reading, Role
from derive.reading.model import Link, Side
from derive.text.results import Code, Verdict

_NO_READING = Open(Code.OUTSIDE_FACT, "no reading of it could be decided; add the steps before it")
_STATEMENTS = Role.DEFINITION, Role.CONSTRAINT, Role.SOLVED


@dataclass(frozen=True)
class Ruling:
    """`role` is the reading that held or failed, and `start` an earlier side that it goes back to.

    It `differs` if the reading that the page presents is refuted.
    """

    outcome: Outcome
    role: Role | None = None
    suspects: tuple[Suspect, ...] = ()
    start: Side | None = None
    differs: bool = False


def verdict_of(outcome: Outcome, link: Link) -> Verdict:
    """`proved` takes a theorem about this very link, or about the formula that it is part of."""
    if isinstance(outcome, Holds):
        theorem, term = outcome.theorem, link.right.term
        if theorem is None or term is None:
            return Verdict.TESTED
        fits = theorem.is_about(outcome.start or link.left.term, term)
        return Verdict.PROVED if fits else Verdict.TESTED
    if isinstance(outcome, Refuted):
        return Verdict.WRONG
    return Verdict.GIVEN if isinstance(outcome, Met) else Verdict.UNCHECKED


def rule(obligations: Sequence[Obligation], examiner: Examiner) -> Ruling:
    findings = list(_settled(obligations)) or _examined(obligations)
    for reading, outcome in findings:
        if isinstance(outcome, Holds):
            return _confirmed(outcome, reading, examiner)
    return unconfirmed(findings, examiner)


def confirmation(obligations: Sequence[Obligation]) -> Holds | None:
    return next((found for _, found in _settled(obligations) if isinstance(found, Holds)), None)


def unconfirmed(findings: Sequence[tuple[Reading, Outcome]], examiner: Examiner) -> Ruling:
    """`findings` are in order of preference."""
    statements = [(reading, found) for reading, found in findings if isinstance(found, Met)]
    suspects, undecided = [], []
    for reading, found in findings:
        if isinstance(found, Refuted):
            suspects.append(each := examiner.suspect(reading, found, [r for r, _ in statements]))
            if each.is_direct or _is_worth_saying(reading, found, bool(statements)):
                undecided.append(each.undecided)
        elif isinstance(found, Open):
            undecided.append(found)
    kept = tuple(filter(_is_worth_weighing, suspects))
    differs = any(each.reading.presented for each in suspects)
    for each in suspects:
        if each.is_direct and not each.rivals:
            return Ruling(each.failure, each.reading.role, kept, differs=True)
    posed = [found for reading, found in statements if reading.cues]
    outcomes = *posed, *undecided, *(found for _, found in statements), _NO_READING
    return Ruling(outcomes[0], suspects=kept, differs=differs and not posed)


def _is_worth_saying(reading: Reading, failure: Refuted, may_be_stated: bool) -> bool:
    has_reason = not (failure.gaps and failure.source and failure.missing is None)
    return reading.presented and ((reading.announced and has_reason) or not may_be_stated)


def _is_worth_weighing(suspect: Suspect) -> bool:
    """A ruling with no suspects can be kept for the next check."""
    is_logged = SUSPECTS.isEnabledFor(logging.DEBUG)
    return suspect.is_direct or is_logged or shipped().may_report(suspect.features)


def _confirmed(held: Holds, reading: Reading, examiner: Examiner) -> Ruling:
    if unstated := examiner.suppositions.unstated(held):
        return Ruling(unstated)
    if failure := examiner.suppositions.rescued(held):
        lines = ", ".join(sorted({str(fact.span.line) for fact in held.facts}))
        rival = Rival("holds_at_values", Code.AMBIGUOUS, f"the values of line {lines} are meant")
        suspect = examiner.suspect(Reading(Role.IDENTITY), failure).with_rival(rival)
        return Ruling(rival.as_open(failure), suspects=(suspect,))
    if reading.start:
        message = f"{held.message}, going back to line {reading.start.span.line}"
        held = replace(held, message=message, start=reading.start.term)
    return Ruling(held, reading.role, start=reading.start)


def _settled(obligations: Sequence[Obligation]) -> Iterator[tuple[Reading, Outcome]]:
    """The first reading that is proved, or else the first that passes its test."""
    for owed in obligations:
        if outcome := owed.settle():
            yield _finding(owed, outcome)
            return
    for owed in obligations:
        if owed.reading.presented and (outcome := owed.test()):
            yield _finding(owed, outcome)
            return


def _examined(obligations: Sequence[Obligation]) -> list[tuple[Reading, Outcome]]:
    """A reading that the page does not present counts only if it is refuted."""
    found = {owed: owed.examine() for owed in obligations if owed.reading.role in _STATEMENTS}
    is_posed = any(isinstance(found[owed], Met) and owed.reading.cues for owed in found)
    for owed in obligations:
        if owed in found:
            continue
        if owed.reading.presented and not is_posed:
            found[owed] = owed.examine()
        elif isinstance(outcome := owed.glance(), Refuted):
            found[owed] = outcome
    return [_finding(owed, each) for owed in obligations if (each := found.get(owed))]


def _finding(owed: Obligation, outcome: Outcome) -> tuple[Reading, Outcome]:
    return owed.reading, replace(outcome, source=owed.reading.source)
