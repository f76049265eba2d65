"""Rulings kept from the last check of a note, so that an edit costs only what depends on it."""

from __future__ import annotations

import io
import pickle
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeVar

from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Met, Open, Refuted
from derive.judging.fingerprint import Fingerprints, digest, lines_in, rows_in
from derive.judging.relocation import Relocation, Stranded, renumbered
from derive.judging.rivals import Rival
from derive.judging.verdict import Ruling
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.terms import Term
from derive.maths.decide.results import PARTS_OF_A_CONFIRMATION
from derive.reading.candidates.roles import Reading, Role
from derive.reading.model import Side
from derive.text.backstop import OUT_OF_TIME
from derive.text.results import Code

CHECKS_ALIVE = 3
_KEPT = (Ruling, Role, Holds, Met, Open, Code, Term, Fraction, *PARTS_OF_A_CONFIRMATION)
_BY_NAME = {(kind.__module__, kind.__name__): kind for kind in _KEPT}

_Result = TypeVar("_Result", bound=tuple[object, ...])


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


def _renumbered(ruling: Ruling, lines: Mapping[int, int]) -> Ruling:
    outcome = ruling.outcome
    if (message := renumbered(outcome.message, lines)) != outcome.message:
        outcome = replace(outcome, message=message)
    if isinstance(outcome, Holds) and outcome.warning:
        outcome = replace(outcome, warning=renumbered(outcome.warning, lines))
    return ruling if outcome is ruling.outcome else replace(ruling, outcome=outcome)


@dataclass(frozen=True)
class _Finding:
    """A result that cannot be written down, with the `parts` and `lines` of the page that it has.

    It keeps the reading of its `check` alive, so only a few recent checks are drawn on.
    """

    result: object
    parts: Sequence[object]
    lines: Sequence[int]
    check: object


_findings: dict[bytes, _Finding] = {}  # those of this process's last check


class Memory:
    """`kept` ends with the rulings of this check alone.

    Those with a refutation in them outlast a check only in its process, as in the editor's.
    """

    def __init__(self, kept: dict[bytes, bytes]) -> None:
        self._earlier, self.kept, self._prints = dict(kept), kept, Fingerprints()
        kept.clear()
        counts = Counter(each.check for each in _findings.values())
        recent = dict(counts.most_common(CHECKS_ALIVE))
        self._findings = {key: each for key, each in _findings.items() if each.check in recent}
        self._check = object()
        _findings.clear()

    def ruling(
        self,
        case: Case,
        readings: Sequence[Reading],
        context: object,
        decide: Callable[[], Ruling],
        special_case: Callable[[Refuted], Rival | None],
    ) -> Ruling:
        """`context` is whatever else `decide` goes by. `special_case` is asked when the page is
        done, and so may go by all of it: a suspect that is recalled gets that of this page.
        """
        lines = lines_in(case, readings)
        key = self._prints.of(case, readings, context, lines)
        starts = [each.start for each in readings if each.start]
        known = [*case.setting.facts, *rows_in(readings), *starts, *case.terms]
        ruling = self._read(key, known)
        if isinstance(ruling, str):
            raise OverBudget(ruling)
        if isinstance(ruling, Ruling):
            with suppress(Stranded):
                return _renumbered(ruling, dict(enumerate(lines)))
        link = case.link
        sides = [link.left, link.right, *(f.link.right for f in case.setting.pending if f.link)]
        parts = [*known, *readings, link.span, link.sign, *(side.span for side in sides)]
        if ruling := self._relocated(key, parts, lines):
            suspects = tuple(replace(each, special_case=special_case) for each in ruling.suspects)
            return replace(ruling, suspects=suspects)
        try:
            ruling = decide()
        except OverBudget as limit:
            if str(limit) != OUT_OF_TIME:  # work would run out again, but time may not
                self._write(key, str(limit), ())
            raise
        if ruling.suspects or isinstance(ruling.outcome, Refuted):
            self._hold(key, ruling, parts, lines)
        else:
            with suppress(Stranded):
                places = {line: at for at, line in enumerate(lines)}
                self._write(key, _renumbered(ruling, places), known)
        return ruling

    def result(
        self, grounds: object, sides: Sequence[Side], work: Callable[[], _Result]
    ) -> _Result:
        """What `work` makes of these sides. It goes by `grounds` alone, and names no line."""
        key, parts = digest(grounds), [*sides, *(side.span for side in sides)]
        found: _Result | None = self._read(key, ()) or self._relocated(key, parts, ())
        if found is None:
            found = work()
            if not self._write(key, found, ()):
                self._hold(key, found, parts, ())
        return found

    def _read(self, key: bytes, known: Sequence[object]) -> Any:
        if entry := self._earlier.get(key):
            with suppress(Exception):  # whatever is wrong with an entry, deciding again mends it
                result = _Reader(entry, known).load()
                self.kept[key] = entry
                return result
        return None

    def _write(self, key: bytes, result: object, known: Sequence[object]) -> bool:
        try:
            _Writer(file := io.BytesIO(), known).dump(result)
        except (pickle.PicklingError, RecursionError):
            return False
        self.kept[key] = file.getvalue()
        return True

    def _relocated(self, key: bytes, parts: Sequence[object], lines: Sequence[int]) -> Any:
        if key in self._earlier and (found := self._findings.get(key)):
            with suppress(Stranded):
                moved = dict(zip(found.lines, lines, strict=True))
                result = Relocation(found.parts, parts, moved)(found.result)
                self.kept[key], _findings[key] = b"", found
                return result
        return None

    def _hold(
        self, key: bytes, result: object, parts: Sequence[object], lines: Sequence[int]
    ) -> None:
        self.kept[key], _findings[key] = b"", _Finding(result, parts, lines, self._check)
