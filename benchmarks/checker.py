"""Speed and memory of `derive check`, each beside a peer measured in the same run.

    python benchmarks/checker.py FOLDER [--chapter NOTE] [--courses FOLDER]

FOLDER holds notes. NOTE is a long one to edit, and each course is compared with FOLDER by the step.
The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive.app.api import check_text
from derive.app.project.notes import Note, find_notes
from derive.app.project.outcome import check_note
from derive.text.results import Verdict

ONE_PAGE = Path(__file__).parents[1] / "derive/deriving/catalog/notes/univariate.md"
CHECK = [sys.executable, "-m", "derive", "check", "--format", "json"]


def run(command: list[str], cache: str = "") -> tuple[float, float, bytes]:
    """Seconds, the peak megabytes of the process or of any one of its workers, and the output."""
    start = time.perf_counter()
    environment = {**os.environ, "XDG_CACHE_HOME": cache}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, megabytes, output


def best_of(count: int, *jobs: Callable[[], object]) -> list[float]:
    """The least time of each job. They take turns, so that other load falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(count):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def rows_of(report: bytes) -> list[str]:
    """Each row that got a verdict, once, without the alignment marks that ANTLR cannot read."""
    rows = {
        (file["path"], step.get("cell"), step["line"], step["latex"]): step["latex"]
        for file in json.loads(report)["files"]
        for step in file["steps"]
    }
    return [row.replace("&", " ").strip().removeprefix("=") for row in rows.values() if row]


def antlr_seconds(rows: list[str], sample: int) -> tuple[float, int]:
    """The time to parse all the rows, scaled up from an even sample, and that sample's size."""
    from sympy.parsing.latex import parse_latex

    chosen = rows[:: max(1, len(rows) // sample)] if sample else rows
    parse_latex("x", backend="antlr")
    start = time.perf_counter()
    for row in chosen:
        with suppress(Exception):  # a row that it rejects costs only the time until it does
            parse_latex(row, backend="antlr")
    return (time.perf_counter() - start) * len(rows) / len(chosen), len(chosen)


def long_note(sections: int, first: int) -> str:
    """No two sections are alike, so nothing can be recalled from an earlier one."""
    return "".join(
        f"Now expand the next square.\n\n$$\\begin{{aligned}}\n"
        f"y_{{{n}}} &= (a + {n} b)^2 \\\\\n"
        f"&= (a + {n} b)(a + {n} b) \\\\\n"
        f"&= a^2 + {2 * n} ab + {n * n} b^2\n\\end{{aligned}}$$\n\n"
        for n in range(first, first + sections)
    )


def edit_costs(chapter: Path) -> tuple[float, float, float, float, int]:
    """Seconds for a cold run, and after a one-row edit for a run and for the server; those for the
    server after a blank line is put in above; the steps.
    """
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(chapter.parent, Path(scratch, "notes")), chapter.name)
        cold, _, report = run([*CHECK, str(copy)], scratch)
        (note,) = find_notes([copy])
        assert isinstance(note, Note)
        last = check_note(replace(note, rulings={}))
        held = [step for step in last.report.steps if step.verdict is Verdict.PROVED]
        row = held[len(held) // 2].span
        text = row.source.text
        edited = f"{text[: row.end]} + 0{text[row.end :]}"
        moved = edited.replace("\n\n", "\n\n\n", 1)
        seconds = []
        for unsaved in (edited, moved):  # once each, since the process recalls what it has seen
            start = time.perf_counter()
            last = check_note(replace(note, unsaved=unsaved, rulings=last.rulings))
            seconds.append(time.perf_counter() - start)
        copy.write_text(edited, encoding="utf-8")
        return cold, run([*CHECK, str(copy)], scratch)[0], seconds[0], seconds[1], steps_in(report)


def steps_in(report: bytes) -> int:
    return sum(len(file["steps"]) for file in json.loads(report)["files"])


def seconds_a_step(folder: Path) -> float:
    """Of processor time, so that one long chapter does not count the idle cores."""
    before = os.times()
    report = run([*CHECK, "--no-cache", str(folder)])[2]
    return (sum(os.times()[2:4]) - sum(before[2:4])) / steps_in(report)


def optional_verdicts(arguments: argparse.Namespace) -> Iterator[bool]:
    if arguments.chapter:
        cold, cached, server, moved, steps = edit_costs(arguments.chapter)
        detail = f"{steps} steps, cold {cold:.1f} s"
        yield verdict("After an edit, % of cold: the server", 100 * server / cold, 5, detail)
        yield verdict("After a new line, % of cold: server", 100 * moved / cold, 5, detail)
        yield verdict("After an edit, % of cold: the cache", 100 * cached / cold, 25, detail)
    if arguments.courses:
        usual = seconds_a_step(Path(arguments.folder))
        for course in sorted(each for each in arguments.courses.iterdir() if each.is_dir()):
            own = seconds_a_step(course)
            yield verdict(f"A step of {course.name}", own / usual, 2, f"{1e3 * own:.0f} ms")


def verdict(name: str, figure: float, target: float, detail: str, at_most: bool = True) -> bool:
    met = figure <= target if at_most else figure >= target
    bound = f"{'at most' if at_most else 'at least'} {target:g}"
    print(f"{name:<38}{figure:>7.1f}  {bound:<13}{'met' if met else 'MISSED':<8}{detail}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description="Speed and memory of derive check.")
    parser.add_argument("folder")
    parser.add_argument("--sample", type=int, default=0, help="rows for ANTLR (default: all)")
    parser.add_argument("--chapter", type=Path)
    parser.add_argument("--courses", type=Path)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as cache:
        cold, megabytes, report = run([*CHECK, arguments.folder], cache)
        warm = run([*CHECK, arguments.folder], cache)[0]
    rows = rows_of(report)
    if not rows:
        parser.error(f"{arguments.folder} holds no rows to check")
    page, sympy = best_of(
        5,
        lambda: run([*CHECK, "--no-cache", str(ONE_PAGE)]),
        lambda: run([sys.executable, "-c", "import sympy"]),
    )
    starts = iter(range(1000, 10**6, 1000))
    short, long = best_of(
        3,
        lambda: check_text(long_note(40, next(starts))),
        lambda: check_text(long_note(400, next(starts))),
    )
    antlr, parsed = antlr_seconds(rows, arguments.sample)

    files = len(json.loads(report)["files"])
    print(f"{files} files and {len(rows)} rows, on {os.cpu_count()} cores")
    print(f"Cold {cold:.2f} s; unchanged, from the cache, {warm:.2f} s")
    against = f"ANTLR {antlr:.1f} s, timed on {parsed} rows"
    results = [
        verdict("Times as fast as ANTLR parsing", antlr / cold, 8, against, at_most=False),
        verdict("Peak megabytes of a process", megabytes, 500, ""),
        verdict("One page, over `import sympy`", page / sympy, 3, f"{page:.2f} s, {sympy:.2f} s"),
        verdict("Cost of ten times the rows", long / short, 12, f"{long:.2f} s, {short:.2f} s"),
        *optional_verdicts(arguments),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
