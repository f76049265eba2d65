"""Which suspects of a page are reported, and as what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.judging.checks.outcomes import Gap, Holds, Open, Outcome, Refuted
from derive.judging.corroboration import Corroboration, cause_of, growing
from derive.judging.decision import Decision
from derive.judging.model import SUSPECTS, Features, described, shipped
from derive.judging.rivals import Rival
from derive.judging.suspects import Suspect
from derive.judging.verdict import Ruling
from derive.maths.algebra import build
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Undefined
from derive.reading.model import Link
from derive.text.results import Code, Notice
from derive.text.source import Span


@dataclass(frozen=True)
class Finding:
    """`likewise` are the later rows that have the same cause, and are not reported themselves."""

    suspect: Suspect
    features: Features
    likewise: tuple[Span, ...] = ()

    @cached_property
    def chance(self) -> float:
        return shipped().chance(self.features)

    @property
    def is_wrong(self) -> bool:
        return self.chance >= shipped().thresholds["wrong"]

    def says_the_same_as(self, other: Finding) -> bool:
        """Of alarms with one repair the page's first reading is shown, whatever the weights."""
        mine, theirs = self.suspect.failure.repair, other.suspect.failure.repair
        is_alike = bool(mine and theirs and mine.description == theirs.description)
        return self is other or (self.is_wrong and is_alike)

    @cached_property
    def failure(self) -> Refuted:
        failure = self.suspect.failure
        with suppress(OverBudget):
            return failure.elaborate(failure)
        return failure

    @property
    def clearing(self) -> Rival:
        """What would make the row right."""
        if self.suspect.rivals:
            return min(self.suspect.rivals, key=lambda each: shipped().slip.get(each.feature, 0))
        if "may_be_stated" in self.features and not self.suspect.reading.cues:
            return Rival("", Code.PREMISE, "it is a new definition or condition")
        with suppress(OverBudget, Undefined, build.ShapeError):
            if rival := self.suspect.special_case(self.failure):
                return rival
        if self.failure.gaps - {Gap.HOLDS_SOMEWHERE}:
            return Rival("", Code.OUTSIDE_FACT, "it uses a fact that we could not apply")
        return Rival("", Code.AMBIGUOUS, "its notation means something else")


def reasons(features: Features) -> tuple[tuple[str, float], ...]:
    found = shipped().contributions(features)
    return tuple((described()[name]["about"], round(part, 2)) for name, part in found)


def weigh(decisions: Sequence[Decision]) -> tuple[list[Decision], dict[Link, Finding]]:
    """The decisions as they are to be shown, and the alarms and doubts among them."""
    page, findings = Corroboration(decisions), dict[Link, Finding]()
    for at, decision in enumerate(decisions):
        own = [
            Finding(each, {**each.features, **page.features(at, each)})
            for each in decision.ruling.suspects
        ]
        for each in own:
            SUSPECTS.debug("suspect", extra={"row": decision.link, "finding": each})
        best = max(own, key=lambda each: each.chance, default=None)
        if best and best.chance >= shipped().thresholds["doubt"]:
            findings[decision.link] = next(each for each in own if each.says_the_same_as(best))
    slips: dict[Span, Span] = {}
    shown = [_shown(each, findings.get(each.link), slips) for each in decisions]
    shown = _presuming(shown, {link.span for link in findings})
    doubted = {k.span: each for k, each in findings.items() if not (each.is_wrong or k.exempt)}
    return list(_resting_on(doubted, shown)), _once_each(findings)


def _used(outcome: Outcome) -> list[Span]:
    return [fact.span for fact in outcome.facts] + ([outcome.source.span] if outcome.source else [])


def _resting_on(doubted: dict[Span, Finding], decisions: list[Decision]) -> Iterator[Decision]:
    """A row that follows from a doubted one, at any remove, holds only if that one does.

    It is not confirmed if that row may be a false law, which would make it false as well.
    """
    behind = {span: span for span in doubted}
    for decision in decisions:
        outcome = decision.outcome
        doubt = next(filter(None, map(behind.get, _used(outcome))), None)
        if doubt is None or not isinstance(outcome, Holds):
            yield decision
            continue
        behind[decision.link.span] = doubt
        if doubted[doubt].suspect.is_a_false_law:
            message = f"it holds only by line {doubt.line}, which is in doubt; settle that first"
            yield Decision(decision.link, Ruling(Open(Code.OUTSIDE_FACT, message)))
            continue
        held = replace(outcome, conditions=(*outcome.conditions, f"line {doubt.line} is right"))
        yield replace(decision, ruling=replace(decision.ruling, outcome=held), doubted=doubt)


def _shown(decision: Decision, finding: Finding | None, slips: dict[Span, Span]) -> Decision:
    """`slips` has, for each row so far that carries one, the row that is wrong."""
    link, ruling, outcome = decision.link, decision.ruling, decision.outcome
    if finding and finding.is_wrong:
        slips[link.span] = link.span
        return Decision(link, Ruling(finding.failure, finding.suspect.reading.role))
    if isinstance(outcome, Refuted) and ruling.suspects:
        taken = next(each for each in ruling.suspects if each.is_direct)
        return Decision(link, Ruling(taken.undecided))
    behind = (slips.get(span) for span in (decision.inherits, *_used(outcome)) if span)
    inherits = next(filter(None, behind), None) if isinstance(outcome, Holds) else None
    if inherits or isinstance(outcome, Refuted):
        slips[link.span] = inherits or link.span
    is_ahead = decision.presumes is not None and decision.presumes == decision.inherits
    return replace(decision, inherits=decision.inherits if is_ahead else inherits)


def _presuming(decisions: list[Decision], reported: set[Span]) -> list[Decision]:
    """A row that holds only past a slip is not confirmed unless that slip is reported."""

    def checked(decision: Decision) -> Decision:
        if decision.presumes is None or decision.presumes in reported:
            return decision
        message = f"it holds only if line {decision.presumes.line} is a slip; check that one first"
        return Decision(decision.link, Ruling(Open(Code.OUTSIDE_FACT, message)))

    return [*map(checked, decisions)]


def _once_each(findings: dict[Link, Finding]) -> dict[Link, Finding]:
    """Of the doubts that have one cause, the first stands for all."""
    first: dict[Hashable, Link] = {}
    kept: dict[Link, Finding] = {}
    for link, finding in findings.items():
        is_alone = finding.is_wrong or link.exempt
        head = link if is_alone else first.setdefault(cause_of(finding.suspect), link)
        if head is link:
            kept[link] = finding
        else:
            kept[head] = replace(kept[head], likewise=(*kept[head].likewise, link.span))
    return kept


def likewise(rows: Sequence[Span]) -> str:
    lines = list(dict.fromkeys(str(row.line) for row in rows))
    return f"; likewise on line{'s' * (len(lines) > 1)} {', '.join(lines)}" if lines else ""


def weigh_typos(warnings: Sequence[Notice]) -> list[Notice]:
    """The symbol checks refute nothing, so what they find is at most a doubt."""
    typos = [each for each in warnings if each.code is Code.POSSIBLE_TYPO]
    kinds, kept = Counter(each.evidence for each in typos), dict[str, list[Notice]]()
    for typo in typos:
        features = {f"typo_{typo.evidence}".replace("-", "_"): 1.0}
        if kinds[typo.evidence] > 1:
            features["typo_repeats"] = growing(kinds[typo.evidence] - 1)
        SUSPECTS.debug("typo", extra={"row": typo, "features": features})
        if (chance := shipped().chance(features)) >= shipped().thresholds["doubt"]:
            weighed = replace(typo, chance=chance, features=reasons(features))
            kept.setdefault(typo.message, []).append(weighed)
    return [each for each in warnings if each.code is not Code.POSSIBLE_TYPO] + [
        replace(first, message=first.message + likewise([each.span for each in rest]))
        for first, *rest in kept.values()
    ]
