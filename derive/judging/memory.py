"""Rulings kept from the last check of a note, so that an edit costs only what depends on it."""

from __future__ import annotations

import io
import pickle
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Met, Open, Refuted
from derive.judging.fingerprint import Fingerprints, lines_in, rows_in
from derive.judging.relocation import Relocation
from derive.judging.verdict import Ruling
from derive.maths.algebra.terms import Term
from derive.maths.decide.results import PARTS_OF_A_CONFIRMATION
from derive.reading.candidates.roles import Reading, Role
from derive.text.results import Code

CHECKS_ALIVE = 3
_LINE = re.compile(r"(?<=\bline )\d+")
_KEPT = (Ruling, Role, Holds, Met, Open, Code, Term, Fraction, *PARTS_OF_A_CONFIRMATION)
_BY_NAME = {(kind.__module__, kind.__name__): kind for kind in _KEPT}


class _Writer(pickle.Pickler):
    """What belongs to the page is written as its place in `known`."""

    def __init__(self, file: io.BytesIO, known: Sequence[object]) -> None:
        super().__init__(file)
        self._places = {id(each): at for at, each in enumerate(known)}

    def persistent_id(self, obj: Any) -> int | None:
        return self._places.get(id(obj))

    def reducer_override(self, obj: Any) -> Any:
        if not isinstance(obj, type) and type(obj) not in _KEPT:
            raise pickle.PicklingError(f"a {type(obj).__name__} belongs to this reading")
        return NotImplemented


class _Reader(pickle.Unpickler):
    """Builds rulings and nothing else, so an entry cannot run code."""

    def __init__(self, entry: bytes, known: Sequence[object]) -> None:
        super().__init__(io.BytesIO(entry))
        self._known = known

    def persistent_load(self, pid: Any) -> object:
        return self._known[pid]

    def find_class(self, module: str, name: str) -> Any:
        return _BY_NAME[module, name]


def _renumbered(ruling: Ruling, number: Callable[[int], int]) -> Ruling:
    def moved(text: str) -> str:
        return _LINE.sub(lambda line: str(number(int(line[0]))), text)

    outcome = replace(ruling.outcome, message=moved(ruling.outcome.message))
    if isinstance(outcome, Holds) and outcome.warning:
        outcome = replace(outcome, warning=moved(outcome.warning))
    return replace(ruling, outcome=outcome)


@dataclass(frozen=True)
class _Finding:
    """A ruling that cannot be written down, with the `parts` and `lines` of the page that it has.

    It keeps the reading of its `check` alive, so only a few recent checks are drawn on.
    """

    ruling: Ruling
    parts: list[object]
    lines: list[int]
    check: object


_findings: dict[bytes, _Finding] = {}  # those of this process's last check


class Memory:
    """`kept` ends with the rulings of this check alone.

    Those with a refutation in them outlast a check only in its process, as in the editor's.
    """

    def __init__(self, kept: dict[bytes, bytes]) -> None:
        self._earlier, self.kept, self._prints = dict(kept), kept, Fingerprints()
        kept.clear()
        recent = Counter(each.check for each in _findings.values()).most_common(CHECKS_ALIVE)
        self._findings = {k: each for k, each in _findings.items() if each.check in dict(recent)}
        self._check = object()
        _findings.clear()

    def ruling(
        self, case: Case, readings: Sequence[Reading], context: object, decide: Callable[[], Ruling]
    ) -> Ruling:
        """`context` is whatever else `decide` goes by."""
        key, lines = self._prints.of(case, readings, context), lines_in(case, readings)
        starts = [each.start for each in readings if each.start]
        known = [*case.setting.facts, *rows_in(readings), *starts, *case.terms]
        link = case.link
        sides = [link.left, link.right, *(f.link.right for f in case.setting.pending if f.link)]
        parts = [*known, *readings, link.span, link.sign, *(side.span for side in sides)]
        entry, found = self._earlier.get(key), self._findings.get(key)
        with suppress(Exception):  # whatever is wrong with an entry, deciding again mends it
            if entry:
                ruling = _renumbered(_Reader(entry, known).load(), lines.__getitem__)
                self.kept[key] = entry
                return ruling
            if entry is not None and found and found.lines == lines:
                ruling = Relocation(found.parts, parts)(found.ruling)
                self.kept[key], _findings[key] = entry, found
                return ruling
        ruling = decide()
        if ruling.suspects or isinstance(ruling.outcome, Refuted):
            self.kept[key], _findings[key] = b"", _Finding(ruling, parts, lines, self._check)
            return ruling
        with suppress(pickle.PicklingError, ValueError, RecursionError):
            _Writer(file := io.BytesIO(), known).dump(_renumbered(ruling, lines.index))
            self.kept[key] = file.getvalue()
        return ruling
