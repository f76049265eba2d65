"""The one rule that turns the readings of a step into its verdict.

A reading that holds settles the step. Otherwise a refuted reading makes it wrong only if it
outweighs every rival that still stands. Its weight is its rank: one more if a telling repair mends
it, and one less if the repair only copies its source. Where a telling repair only draws level with
the rival, the step is a possible slip.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from derive.judging.checks.obligations import Obligation
from derive.judging.checks.outcomes import Holds, Met, Open, Outcome, Refuted
from derive.judging.checks.suppositions import Suppositions
from derive.reading.candidates.roles import Rank, Reading, Role
from derive.reading.model import Link, Side
from derive.text.results import Code, Verdict

_NO_READING = Open(Code.OUTSIDE_FACT, "no reading of it could be decided; add the steps before it")


@dataclass(frozen=True)
class Ruling:
    """`doubt` is a refutation that fell short of `wrong`, and `role` the reading that failed.

    `start` is the earlier side that a step goes back to.
    """

    outcome: Outcome
    role: Role | None = None
    doubt: Refuted | None = None
    start: Side | None = None

    @property
    def evidence(self) -> str | None:
        """The kind of evidence behind an alarm or a doubt. Precision is measured for each."""
        failure = self.doubt or self.outcome
        if self.role is None or not isinstance(failure, Refuted):
            return None
        return f"{self.role}, {'mended' if _is_telling(failure) else 'unmended'}"


def verdict_of(outcome: Outcome, link: Link) -> Verdict:
    """`proved` takes a theorem about this very link, or about the formula that it is part of."""
    if isinstance(outcome, Holds):
        theorem, term = outcome.theorem, link.right.term
        if theorem is None or term is None:
            return Verdict.TESTED
        fits = theorem.speaks_of(term) or outcome.code is Code.KNOWN_RESULT
        return Verdict.PROVED if fits else Verdict.TESTED
    if isinstance(outcome, Refuted):
        return Verdict.WRONG
    return Verdict.GIVEN if isinstance(outcome, Met) else Verdict.UNCHECKED


def rule(obligations: Sequence[Obligation], suppositions: Suppositions) -> Ruling:
    findings = list(_settled(obligations)) or list(_examined(obligations))
    for reading, outcome in findings:
        if isinstance(outcome, Holds):
            return _confirmed(outcome, reading, suppositions)
    return weigh(findings, suppositions)


def confirmation(obligations: Sequence[Obligation]) -> Holds | None:
    return next((found for _, found in _settled(obligations) if isinstance(found, Holds)), None)


def weigh(findings: Sequence[tuple[Reading, Outcome]], suppositions: Suppositions) -> Ruling:
    """`findings` are in order of preference, which settles ties."""
    refuted = [(reading, found) for reading, found in findings if isinstance(found, Refuted)]
    standing = [
        (reading.rank, found) for reading, found in findings if not isinstance(found, Refuted)
    ]
    if not refuted:
        return Ruling(_best(standing)[1])
    reading, failure = max(refuted, key=lambda each: _weight(*each))
    weight = _weight(reading, failure)
    # That another claim could not be decided says less than that a definition would do.
    rivals = [(rank - isinstance(found, Open), found) for rank, found in standing]
    if _best(rivals)[0] <= weight:
        rivals += suppositions.rivals(failure, reading.rank)
    rank, rival = _best(rivals)
    if rank < weight:
        return Ruling(failure, reading.role)
    if isinstance(rival, Met) and rank <= min(weight, reading.rank) and reading.announced:
        message = f"it is either a new statement or a slip, since {failure.message}"
        rival = Open(Code.OUTSIDE_FACT, f"{message}; say which", source=failure.source)
    doubted = rank == weight and _is_telling(failure)
    return Ruling(rival, reading.role, failure if doubted else None)


def _confirmed(held: Holds, reading: Reading, suppositions: Suppositions) -> Ruling:
    if unstated := suppositions.unstated(held):
        return Ruling(unstated)
    if failure := suppositions.rescued(held):
        lines = ", ".join(sorted({str(fact.span.line) for fact in held.facts}))
        message = f"it holds only at the values of line {lines}; cite that if it is meant"
        return Ruling(Open(Code.AMBIGUOUS, message), Role.OUTRIGHT, failure)
    if reading.start:
        held = replace(
            held, message=f"{held.message}, going back to line {reading.start.span.line}"
        )
    return Ruling(held, reading.role, start=reading.start)


def _settled(obligations: Sequence[Obligation]) -> Iterator[tuple[Reading, Outcome]]:
    """The first reading that is proved, or else the first that passes its test."""
    for owed in obligations:
        if outcome := owed.settle():
            yield _finding(owed, outcome)
            return
    for owed in obligations:
        if owed.reading.rank > Rank.REMOTE and (outcome := owed.test()):
            yield _finding(owed, outcome)
            return


def _examined(obligations: Sequence[Obligation]) -> Iterable[tuple[Reading, Outcome]]:
    """Strongest first, so that no work goes into a reading that could not change the verdict."""
    found: dict[Obligation, tuple[Reading, Outcome]] = {}
    floor = int(Rank.POSSIBLE)
    for owed in sorted(obligations, key=lambda each: -each.reading.rank):
        if owed.reading.rank >= floor and (outcome := owed.examine()):
            found[owed] = _finding(owed, outcome)
            if not isinstance(outcome, Open):
                floor = max(floor, owed.reading.rank - isinstance(outcome, Met))
    return [found[owed] for owed in obligations if owed in found]


def _finding(owed: Obligation, outcome: Outcome) -> tuple[Reading, Outcome]:
    return owed.reading, replace(outcome, source=owed.reading.source)


def _is_telling(failure: Refuted) -> bool:
    return failure.repair is not None and failure.repair.telling


def _weight(reading: Reading, failure: Refuted) -> int:
    return reading.rank + _is_telling(failure) - bool(failure.repair and failure.repair.copies)


def _best(ranked: Sequence[tuple[int, Outcome]]) -> tuple[int, Outcome]:
    return max(ranked, key=lambda each: each[0], default=(Rank.REMOTE, _NO_READING))
