"""Hold a run's reports against the labels, or against another run's."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpus_runs import CORRECTIONS, Record, corrections_in

OWN_LABELS = Path(__file__).with_name("course_labels.tsv")
DOUBTS = ("possible-slip", "possible-typo")
UNREAD = ("syntax", "unknown-command", "unsupported", "ambiguous", "internal-error")

Place = tuple[str, str, str]  # source, path, and `line` or `cell:line`


def line_of(record: Record) -> str:
    return ":".join(str(record[key]) for key in ("cell", "line") if record.get(key))


def read_labels(corpus: Path) -> dict[Place, Record]:
    labels = {}
    for path in (OWN_LABELS, corpus / "labels.tsv"):
        if path.exists():
            with path.open(encoding="utf-8", newline="") as table:
                for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
                    labels[row["course"], row["path"], line_of(row)] = row
    return labels


def findings_in(file: Record) -> Iterator[tuple[str, Record]]:
    yield from (("alarm", step) for step in file["steps"] if step["verdict"] == "wrong")
    yield from (("doubt", each) for each in file["warnings"] if each["code"] in DOUBTS)


def courses_of(run: dict[str, Record]) -> dict[str, Record]:
    return {name: report for name, report in run.items() if not name.startswith(CORRECTIONS)}


def count_steps(run: dict[str, Record]) -> Counter[str]:
    count: Counter[str] = Counter()
    for report in courses_of(run).values():
        count.update(courses=1, seconds=round(report["seconds"]))
        for step in (step for file in report["files"] for step in file["steps"]):
            count.update(["steps", step["verdict"]])
            count.update(unread=int(step["code"] in UNREAD))
            count.update(internal_errors=int(step["code"] == "internal-error"))
    return count


def labelled_findings(
    run: dict[str, Record], labels: dict[Place, Record]
) -> Iterator[tuple[Place, str, str, Record]]:
    """Each alarm and doubt of the courses, as `real`, `false` or `unlabelled`."""
    for name, report in courses_of(run).items():
        for file in report["files"]:
            for level, finding in findings_in(file):
                place = name, file["path"], line_of(finding)
                yield place, level, labels.get(place, {}).get("label", "unlabelled"), finding


def count_corrections(run: dict[str, Record], corpus: Path) -> Counter[str]:
    """An error counts as found if its row is flagged before the author's fix, and not after."""
    files = {
        file["path"]: file
        for name, report in run.items()
        if name.startswith(CORRECTIONS)
        for file in report["files"]
    }

    def levels(name: str, lines: list[int]) -> set[str]:
        return {
            level
            for level, found in findings_in(files[name])
            if any(found["line"] <= line <= found["end_line"] for line in lines)
        }

    count: Counter[str] = Counter()
    for name, error in corrections_in(corpus).items():
        if name in files:
            count["errors"] += 1
            if before := levels(name, error["wrong"]):
                after = levels(error["mended"], error["mended_lines"])
                count["still flagged" if after else min(before)] += 1
    return count


def differences(
    old: dict[str, Record], new: dict[str, Record]
) -> Iterator[tuple[Place, str, str, str]]:
    """Each row whose verdicts differ, in the sources that both runs checked."""
    for name in sorted(old.keys() & new.keys()):
        before, after = _rows(name, old[name]), _rows(name, new[name])
        for place in {**before, **after}:
            was, now = _verdicts(before.get(place, [])), _verdicts(after.get(place, []))
            if was != now:
                said = after.get(place) or before[place]
                yield place, was, now, " | ".join(each["message"] for each in said)


def _rows(name: str, report: Record) -> dict[Place, list[Record]]:
    rows: dict[Place, list[Record]] = {}
    for file in report["files"]:
        doubts = (each for each in file["warnings"] if each["code"] in DOUBTS)
        for each in (*file["steps"], *doubts):
            rows.setdefault((name, file["path"], line_of(each)), []).append(each)
    return rows


def _verdicts(row: list[Record]) -> str:
    return ",".join(each.get("verdict", "doubt") for each in row) or "none"
