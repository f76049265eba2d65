"""A suggested mend, and how much it says about the row."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from derive.maths.decide.results import Confirmed
from derive.reading.facts.fact import Fact
from derive.reading.model import Edit, EditKind, Side


@dataclass(frozen=True)
class Repair:
    """Edits that make a step hold. With a `definition`, they are to that fact's right side.

    `result` is the engine's on the mended step. A repair is `telling` unless a
    right row would be as likely to have one: any restatement can be edited into a copy of what it
    restates, and small numbers are always one edit apart. One that `copies` makes the row the same
    text as an earlier one, which suggests a parallel statement: nobody derives a row from itself.
    `rivals` are the other repairs that were found.
    """

    edits: tuple[tuple[Side, Edit], ...]
    definition: Fact | None = None
    unique: bool = False
    telling: bool = True
    copies: bool = False
    result: Confirmed | None = None
    rivals: tuple[Repair, ...] = ()

    @property
    def kind(self) -> EditKind:
        return self.edits[0][1].kind

    def among(self, found: Iterable[Repair]) -> Repair:
        """`found` may hold this one too."""
        own = [edit.replacements for _, edit in self.edits]
        rivals = tuple(r for r in found if [edit.replacements for _, edit in r.edits] != own)
        return replace(self, rivals=rivals, unique=not rivals)

    @property
    def description(self) -> str:
        return ", and ".join(edit.description for _, edit in self.edits)
