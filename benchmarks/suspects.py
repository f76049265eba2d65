"""Check the corpus once, and log the features of every suspect for `fit.py`.

    python benchmarks/suspects.py working[-NAME] [--only NAME...] [--sample N] [--plant N]

It checks the files as they stand, and keeps a run that `corpus.py score` and `diff` read too. A
name is a course, `courses`, `corrections`, or `cases` for the short labelled notes. `--plant`
also checks N notes of each course again, with slips planted in rows that hold.
"""

from __future__ import annotations

import argparse
import gzip
import json
import logging
import os
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import corpus_runs as runs
from corpus_runs import Record
from corrections import slips_in
from planted import with_slips

import derive
from derive.app.project import run as project_run
from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome, check_note
from derive.judging.model import SUSPECTS
from derive.text.source import Span

sys.path.append(str(runs.PROJECT))
from tests.judging.verdicts import MARK, notes_in

CASES = "cases"
ON_FORMATS = {"formats", "sources"}  # these cases test how files are read
FAILURES = {
    "wrong",
    "undefined",
    "lost-root",
    "wrong-definition",
    "shape-clash",
    "false-inequality",
}
FEWEST_STEPS, MOST_STEPS = 30, 150


class Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.suspects: list[Record] = []

    def emit(self, record: logging.LogRecord) -> None:
        found, row = vars(record), vars(record)["row"]
        if finding := found.get("finding"):
            if row.exempt:
                return
            failure = finding.suspect.failure
            edits = failure.repair.edits if failure.repair else ()
            shown = {
                "features": finding.features,
                "latex": f"{row.left.latex} {row.relation} {row.right.latex}",
                "message": failure.reason,
                "mended": [edit.latex() for _, edit in edits],
                "rivals": [each.unless for each in finding.suspect.rivals],
            }
        else:
            shown = {"features": found["features"], "latex": row.latex, "message": row.message}
        self.suspects.append(_place(row.span) | shown)


def _place(span: Span) -> Record:
    source = span.source
    return {"path": source.path, "cell": source.cell, "line": span.line, "end_line": span.end_line}


@contextmanager
def logged() -> Iterator[list[Record]]:
    SUSPECTS.setLevel(logging.DEBUG)
    SUSPECTS.addHandler(log := Log())
    try:
        yield log.suspects
    finally:
        SUSPECTS.removeHandler(log)


def check(folder: Path, paths: Sequence[str], checked: list[tuple[Note, RunOutcome]]) -> Record:
    """In this process, where the log is."""

    def check_all(
        notes: Sequence[Note], jobs: int | None, done: Callable[[Note, RunOutcome], None]
    ) -> None:
        for note in notes:
            checked.append((note, check_note(note)))
            done(*checked[-1])

    start = time.process_time()
    with chdir(folder), patch.object(project_run, "check_all", check_all), logged() as suspects:
        files = json.loads(derive.check(*paths, cache=False).to_json())["files"] if paths else []
    return {"files": files, "suspects": suspects, "seconds": time.process_time() - start}


def course(source: runs.Source, plant: int, kinds: dict[str, int]) -> Record:
    checked: list[tuple[Note, RunOutcome]] = []
    report = check(source.folder, source.paths, checked) | {"planted": []}
    fit = [each for each in checked if FEWEST_STEPS <= len(each[1].report.steps) <= MOST_STEPS]
    for note, outcome in random.Random(source.name).sample(fit, min(plant, len(fit))):
        changed, lines = with_slips(note, outcome.report, kinds)
        with chdir(source.folder), logged() as suspects:
            if lines:
                check_note(changed)
        here = (each for each in suspects if each["path"] == str(note.path))
        report["planted"] += [each for each in here if each["line"] in lines]
    return report


def corrections(source: runs.Source, errors: dict[str, Record]) -> Record:
    """A page is checked after its fix only if its row was a suspect before."""
    before = check(source.folder, source.paths[::2], [])
    flagged = {
        errors[each["path"]]["mended"]
        for each in before["suspects"]
        if covers(each, errors[each["path"]]["wrong"])
    }
    after = check(source.folder, sorted(flagged), [])
    return {key: before[key] + after[key] for key in before}


def covers(suspect: Record, lines: Sequence[int]) -> bool:
    return any(suspect["line"] <= line <= suspect["end_line"] for line in lines)


def cases(corpus: Path) -> Record:
    """The `slip` of a suspect is the line that must be `wrong`, or None if its row must not be."""
    found: list[Record] = []
    tests = runs.PROJECT / "tests" / "judging"
    folders = (tests / CASES, corpus.parent / CASES)
    listings = {path.parent.name: path for top in folders for path in top.glob("*/expected.json")}
    for listing in (listings[name] for name in sorted(listings.keys() - ON_FORMATS)):
        expected = json.loads(listing.read_text(encoding="utf-8"))
        for each in check(listing.parent, list(expected), [])["suspects"]:
            if labels := expected.get(each["path"]):
                slips = [s if isinstance(s, list) else [s] for s in labels["wrong"]]
                slip = next((lines for lines in slips if covers(each, lines)), None)
                if slip or not labels.get("partial"):
                    place = f"{listing.parent.name}/{each['path']}"
                    found.append(each | {"path": place, "slip": slip and slip[0]})
    for path in sorted((tests / "marked").glob("*.txt")):
        for name, note in notes_in(path).items():
            marks = {n: MARK.search(line) for n, line in enumerate(note.split("\n"), 1)}
            with logged() as suspects:
                derive.check_text(MARK.sub("", note))
            for each in suspects:
                here = (n for n, mark in marks.items() if mark and mark[1] in FAILURES)
                slip = next((n for n in here if covers(each, [n])), None)
                found.append(each | {"path": f"{path.stem}: {name}", "slip": slip})
    return {"suspects": found}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run")
    parser.add_argument("--corpus", type=Path, default=runs.PROJECT.parent / "shared" / "real")
    kept = os.environ.get("DERIVE_CORPUS_RESULTS", Path(__file__).with_name("results"))
    parser.add_argument("--results", type=Path, default=kept)
    parser.add_argument("--only", nargs="+", default=())
    parser.add_argument("--sample", type=int)
    parser.add_argument("--plant", type=int, default=1)
    options = parser.parse_args()
    folder, corpus = options.results / options.run, options.corpus.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if CASES in options.only or not options.only:
        (folder / f"{CASES}.json").write_text(json.dumps(cases(corpus)), encoding="utf-8")
    errors, kinds = runs.corrections_in(corpus), slips_in(corpus)
    for source in runs.choose(runs.sources_in(corpus), options.only, options.sample, 0):
        is_course = source.kind != runs.CORRECTIONS
        report = course(source, options.plant, kinds) if is_course else corrections(source, errors)
        (folder / f"{source.name}.json.gz").write_bytes(gzip.compress(json.dumps(report).encode()))
        print(f"{source.name}: {report['seconds']:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
