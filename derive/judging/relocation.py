"""Carry a ruling over from an earlier reading of a page to the same row in a later one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any

from derive.judging.checks.outcomes import Outcome, Refuted
from derive.judging.rivals import Rival
from derive.judging.suspects import Suspect
from derive.judging.verdict import Ruling
from derive.maths.decide.rows.counterexamples import Counterexample
from derive.reading.candidates.roles import Reading
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import StatedRow
from derive.reading.model import Edit, Side
from derive.reading.repair.repair import Repair
from derive.text.source import Replacement, Span

_REBUILT = (Ruling, Suspect, Outcome, Rival, Repair, Reading, Side, Replacement, Counterexample)
_IN_WORDS = frozenset({"message", "warning", "unless", "summary"})
_LINES = re.compile(r"(?<=\bline )\d+(?:, \d+\b)*")


class Stranded(Exception):
    """A part of the ruling has no counterpart on the new page."""


def renumbered(words: str, lines: Mapping[int, int]) -> str:
    """With the new number of each line that they name."""

    def moved(found: re.Match[str]) -> str:
        old = [int(line) for line in found[0].split(", ")]
        # A list is in the order of its numbers, which may no longer be the same.
        if any(line not in lines or (old[1:] and lines[line] != line) for line in old):
            raise Stranded
        return ", ".join(str(lines[line]) for line in old)

    return _LINES.sub(moved, words)


class Relocation:
    """`old` and `new` list the same facts, rows and spans of the two readings, in one order.

    `lines` takes the old number of each line that the ruling may name to the new.
    """

    def __init__(
        self, old: Sequence[object], new: Sequence[object], lines: Mapping[int, int]
    ) -> None:
        pairs = list(zip(old, new, strict=True))
        self._lines = lines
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
            moved = {f.name: self._field(f.name, getattr(part, f.name)) for f in fields(part)}
            return replace(part, **moved)
        if isinstance(part, Fact | StatedRow):
            raise Stranded
        return type(part)(map(self, part)) if type(part) in (tuple, list) else part

    def _field(self, name: str, value: Any) -> Any:
        if name in _IN_WORDS and value:
            return renumbered(value, self._lines)
        return partial(self._elaborated, value) if name == "elaborate" else self(value)

    def _elaborated(self, elaborate: Callable[[Refuted], Refuted], failure: Refuted) -> Refuted:
        """A counterexample that is found only now still speaks of the old page."""
        told = elaborate(failure)
        if told.counterexample is failure.counterexample:
            return told
        example = told.counterexample
        return replace(
            told,
            counterexample=example
            and replace(example, summary=renumbered(example.summary, self._lines)),
        )

    def _span(self, span: Span) -> Span:
        for before, after in self._spans:
            if (
                before.source is span.source
                and before.start <= span.start <= span.end <= before.end
            ):
                shift = after.start - before.start
                return Span(after.source, span.start + shift, span.end + shift)
        raise Stranded
