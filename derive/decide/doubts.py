"""Reasons to withdraw an alarm: the page may mean something under which the step holds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from derive.algebra.terms import Op
from derive.decide.outcome import Outcome, unchecked
from derive.meaning.claims import Chain, Cue, EditKind, Link, Side
from derive.results import Code

OTHER_READINGS_TRIED = 6


def doubt(
    chain: Chain, link: Link, alarm: Outcome, holds: Callable[[Side, Side], Outcome | None]
) -> Outcome | None:
    if Cue.UNREAD_CONDITION in chain.cues and not _is_plain_sign_slip(alarm):
        message = "it fails in general, but the prose sets a condition that we could not read"
        return unchecked(Code.UNSTATED_CONDITION, f"{message}; state it as a formula")
    for description, left, right in islice(link.other_readings(), OTHER_READINGS_TRIED):
        if holds(replace(link.left, term=left), replace(link.right, term=right)):
            return unchecked(Code.AMBIGUOUS, f"it holds only if {description}; say which is meant")
    return None


def _is_plain_sign_slip(alarm: Outcome) -> bool:
    """A special case makes terms vanish or coincide; it does not turn one + into a −.

    The exception is an even function, so the sign must stand outside every unknown call.
    """
    if alarm.code is not Code.NOT_EQUAL or not alarm.repair or len(alarm.repair.edits) > 1:
        return False
    side, edit = alarm.repair.edits[0]
    before, after = (
        {part for part in term.walk() if part.op is Op.CALL} if term else None
        for term in (side.term, edit.term())
    )
    return edit.kind is EditKind.SIGN and before == after
