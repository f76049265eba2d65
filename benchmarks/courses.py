"""How many of the checker's alarms and warnings are real, on whole courses.

    python benchmarks/courses.py FOLDER [COURSE ...]

FOLDER holds a folder for each course. Findings are matched against `course_labels.tsv`, which is
model-labelled. One that has no label is listed, and counts as false. The exit status is 1 if fewer
than nine alarms in ten are real, or fewer than half of the warnings.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LABELS = Path(__file__).with_name("course_labels.tsv")
DOUBTS = ("possible-slip", "possible-typo")
UNREAD = ("syntax", "unknown-command", "unsupported", "ambiguous", "internal-error")
REAL_ALARMS, REAL_WARNINGS = 0.9, 0.5

Place = tuple[str, str, str]


@dataclass(frozen=True)
class Finding:
    place: Place
    is_alarm: bool
    evidence: str
    message: str


def read_labels() -> dict[Place, bool]:
    with LABELS.open(encoding="utf-8", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["course"], row["path"], row["line"]): row["label"] == "real" for row in rows}


def report_on(course: Path) -> list[dict[str, Any]]:
    command = [sys.executable, "-P", "-m", "derive", "check", "--format", "json", "--no-cache", "."]
    run = subprocess.run(command, cwd=course, stdout=subprocess.PIPE, check=False)
    files: list[dict[str, Any]] = json.loads(run.stdout)["files"]
    return files


def findings_in(course: str, files: Iterable[dict[str, Any]]) -> Iterator[Finding]:
    """In a notebook, a line is given as `cell:line`."""
    for file in files:
        alarms = [step for step in file["steps"] if step["verdict"] == "wrong"]
        for each in (*alarms, *(w for w in file["warnings"] if w["code"] in DOUBTS)):
            line = ":".join(str(each[key]) for key in ("cell", "line") if each.get(key))
            place = course, file["path"], line
            yield Finding(place, "verdict" in each, each["evidence"], each["message"])


def real_share(
    findings: Iterable[Finding], labels: dict[Place, bool], alarms: bool
) -> Counter[bool]:
    return Counter(labels.get(f.place, False) for f in findings if f.is_alarm == alarms)


def shares(findings: list[Finding], labels: dict[Place, bool]) -> str:
    counts = (real_share(findings, labels, alarms) for alarms in (True, False))
    cells = (f"{c[True]}/{c.total()} {c[True] / c.total():4.0%}" if c else "-" for c in counts)
    return "".join(f"{cell:>16}" for cell in cells)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("courses", nargs="*")
    options = parser.parse_args()
    labels = read_labels()
    names = options.courses or sorted(
        each.name for each in options.folder.iterdir() if each.is_dir()
    )
    columns = f"{'real alarms':>16}{'real warnings':>16}"
    print(f"{'course':<26}{columns}{'steps':>8}{'confirmed':>11}{'unread':>8}")
    findings: list[Finding] = []
    totals: Counter[str] = Counter()
    for name in names:
        files = report_on(options.folder / name)
        own = list(findings_in(name, files))
        steps = [step for file in files for step in file["steps"]]
        counts = Counter(
            steps=len(steps),
            confirmed=sum(step["verdict"] in ("proved", "tested") for step in steps),
            unread=sum(s["verdict"] == "unchecked" and s["code"] in UNREAD for s in steps),
        )
        print(f"{name:<26}{shares(own, labels)}{_counts(counts)}", flush=True)
        findings += own
        totals += counts
    print(f"{'all':<26}{shares(findings, labels)}{_counts(totals)}\n\n{'evidence':<26}{columns}")
    by_kind = defaultdict(list)
    for finding in findings:
        by_kind[finding.evidence].append(finding)
    for kind, own in sorted(by_kind.items()):
        print(f"{kind:<26}{shares(own, labels)}")
    for finding in findings:
        if finding.place not in labels:
            print("no label:", *finding.place, finding.message, sep="\t")
    alarms, warnings = (real_share(findings, labels, kind) for kind in (True, False))
    met = alarms[True] >= REAL_ALARMS * alarms.total()
    return 0 if met and warnings[True] >= REAL_WARNINGS * warnings.total() else 1


def _counts(counts: Counter[str]) -> str:
    return f"{counts['steps']:>8}{counts['confirmed']:>11}{counts['unread']:>8}"


if __name__ == "__main__":
    sys.exit(main())
