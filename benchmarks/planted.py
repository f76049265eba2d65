"""How many slips are caught when they are planted in the rows of whole courses.

    python benchmarks/planted.py FOLDER [--each 2]

One `+` or `-` is flipped in the last side of a displayed step that holds. Each flip is checked in
its own copy of the note, with the macros of its book. Flips that are not `wrong` are listed.
"""

from __future__ import annotations

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from derive.app.project.notes import Note, find_notes
from derive.app.project.outcome import check_note
from derive.text.results import FileReport, Step, Verdict

BINARY_SIGN = re.compile(r"(?<=[\w})\]] )[+-](?= )")
HOLDING = Verdict.PROVED, Verdict.TESTED
TEXT_SUFFIXES = ".md", ".qmd", ".Rmd", ".tex", ".rst"
STEPS_APART = 12
# Where each kind of slip can be made, and what is typed there. `other` is from another such place.
SLIPS: dict[str, tuple[str, Callable[[str, str], str]]] = {
    "sign": (r"[+-]", lambda own, other: "+-"[own == "+"]),
    "number": (r"(?<![\d^_])(?<![_^]\{)\d(?!\d)", lambda own, other: str(int(own) % 9 + 1)),
    "factor": (r"(?<![\w^_.])(?<![_^]\{)\d ?(?=[a-zA-Z(])", lambda own, other: ""),
    "exponent": (r"\^(\d|\{\d\})", lambda own, other: ""),
    "index": (r"_(\w|\{\w\})", lambda own, other: other),
    "letter": (r"(?<![\\a-zA-Z_^])[a-zA-Z](?![a-zA-Z])", lambda own, other: other),
    "function": (r"\\(log|ln|sqrt)\b", lambda own, other: ""),
}


def signs_in(step: Step) -> list[int]:
    """The offsets of the signs after the `&=` of an aligned row."""
    row = re.match(r"[^=]*& ?=", step.span.text)
    before = step.span.source.text[: step.span.start].rstrip()
    if step.verdict not in HOLDING or not (row or before.endswith("&")):
        return []
    signs = BINARY_SIGN.finditer(step.span.text, row.end() if row else 0)
    return [step.span.start + sign.start() for sign in signs]


def with_slips(note: Note, report: FileReport, kinds: Mapping[str, int]) -> tuple[Note, set[int]]:
    """The note with a slip every so many steps, of kinds in those proportions, and their lines."""
    own = [step for step in report.steps if Path(step.span.source.path) == note.path]
    chance, lines, last = random.Random(note.path.name), set[int](), len(own) + STEPS_APART
    if note.path.suffix not in TEXT_SUFFIXES or not own:
        return note, lines
    text, weights = own[0].span.source.text, [kinds[kind] for kind in SLIPS]
    for at, step in reversed([*enumerate(own)]):
        if step.verdict in HOLDING and last - at >= STEPS_APART and "=" in step.span.text:
            start, end = step.span.start + step.span.text.index("="), step.span.end
            pattern, slipped = SLIPS[chance.choices([*SLIPS], weights)[0]]
            if places := [*re.finditer(pattern, text[start:end])]:
                place = chance.choice(places)
                new = slipped(place[0], chance.choice(places)[0])
                if new != place[0]:
                    text = text[: start + place.start()] + new + text[start + place.end() :]
                    lines.add(step.line)
                    last = at
    return replace(note, unsaved=text), lines


def outcome_at(report: FileReport, path: str, offset: int) -> str:
    def covers(start: int, end: int, own: str) -> bool:
        return own == path and start <= offset < end

    verdicts = {
        s.verdict for s in report.steps if covers(s.span.start, s.span.end, s.span.source.path)
    }
    doubts = (w.span for w in report.warnings if w.is_doubt)
    if Verdict.WRONG in verdicts:
        return "caught"
    if any(covers(span.start, span.end, span.source.path) for span in doubts):
        return "doubted"
    return "passed" if verdicts and verdicts <= set(HOLDING) else "missed"


def plant(each: int, note: Note) -> Counter[str]:
    first = check_note(replace(note, rulings={}))
    own = [s for s in first.report.steps if Path(s.span.source.path) == note.path and signs_in(s)]
    chance, counts = random.Random(note.path.name), Counter[str]()
    for step in chance.sample(own, min(each, len(own))):
        source, at = step.span.source, chance.choice(signs_in(step))
        text = source.text[:at] + "+-"[source.text[at] == "+"] + source.text[at + 1 :]
        report = check_note(replace(note, unsaved=text, rulings=first.rulings)).report
        found = outcome_at(report, source.path, at)
        counts[found] += 1
        if found != "caught":
            print(f"{note.path}:{text.count(chr(10), 0, at) + 1}: {found}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=2, help="flips in each note")
    options = parser.parse_args()
    found = find_notes(options.folders)
    notes = [n for n in found if isinstance(n, Note) and n.path.suffix in TEXT_SUFFIXES]
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(partial(plant, options.each), notes), Counter[str]())
    print(f"{counts.total()} flips:", ", ".join(f"{n} {what}" for what, n in counts.most_common()))


if __name__ == "__main__":
    main()
