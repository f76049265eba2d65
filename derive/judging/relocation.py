"""Carry a ruling over from an earlier reading of a page to the same row in a later one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from derive.judging.checks.outcomes import Outcome
from derive.judging.rivals import Rival
from derive.judging.suspects import Suspect
from derive.judging.verdict import Ruling
from derive.reading.candidates.roles import Reading
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import StatedRow
from derive.reading.model import Edit, Side
from derive.reading.repair.repair import Repair
from derive.text.source import Replacement, Span

_REBUILT = (Ruling, Suspect, Outcome, Rival, Repair, Reading, Side, Replacement)


class Stranded(Exception):
    """A part of the ruling has no counterpart on the new page."""


class Relocation:
    """`old` and `new` list the same facts, rows and spans of the two readings, in one order."""

    def __init__(self, old: Sequence[object], new: Sequence[object]) -> None:
        pairs = list(zip(old, new, strict=True))
        self._done: dict[int, Any] = {id(before): after for before, after in pairs}
        self._spans = [
            (before, after)
            for before, after in pairs
            if isinstance(before, Span) and isinstance(after, Span) and before.text == after.text
        ]

    def __call__(self, part: Any) -> Any:
        if id(part) not in self._done:
            self._done[id(part)] = self._moved(part)
        return self._done[id(part)]

    def _moved(self, part: Any) -> Any:
        if isinstance(part, Span):
            return self._span(part)
        if isinstance(part, Edit):
            return replace(part, place=self(part.replacements))
        if isinstance(part, _REBUILT):
            return replace(part, **{f.name: self(getattr(part, f.name)) for f in fields(part)})
        if isinstance(part, Fact | StatedRow):
            raise Stranded
        return type(part)(map(self, part)) if type(part) in (tuple, list) else part

    def _span(self, span: Span) -> Span:
        for before, after in self._spans:
            if (
                before.source is span.source
                and before.start <= span.start <= span.end <= before.end
            ):
                shift = after.start - before.start
                return Span(after.source, span.start + shift, span.end + shift)
        raise Stranded
