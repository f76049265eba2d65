"""Run the checker on whole courses and on authors' corrections, and compare commits.

    python benchmarks/corpus.py run REVISION [--only NAME...] [--sample N] [--seed S]
    python benchmarks/corpus.py score REVISION [--list real|false|unlabelled]
    python benchmarks/corpus.py diff OLD NEW

A revision is a commit, or `working` (or `working-NAME`) for the files as they stand. A name is a
course, `courses` or `corrections`. The labels are model-labelled.
"""

from __future__ import annotations

import argparse
import os
from collections import Counter
from pathlib import Path

import corpus_runs as runs
import corpus_scores as scores


def run(options: argparse.Namespace) -> None:
    sources = runs.sources_in(options.corpus)
    chosen = runs.choose(sources, options.only, options.sample, options.seed)
    runs.run(options.revision, chosen, options.results)


def score(options: argparse.Namespace) -> None:
    reports = runs.load(options.revision, options.results)
    findings: Counter[str] = Counter()
    labels = scores.read_labels(options.corpus)
    for place, level, label, finding in scores.labelled_findings(reports, labels):
        findings[f"{level} {label}"] += 1
        if label == options.list:
            print(f"{place[0]}/{place[1]}:{place[2]}: {level}: {finding['message']}")
    print("courses:", _listed(scores.count_steps(reports)))
    print("findings:", _listed(findings))
    print("corrections:", _listed(scores.count_corrections(reports, options.corpus)))


def diff(options: argparse.Namespace) -> None:
    old, new = (runs.load(each, options.results) for each in (options.old, options.new))
    changes: Counter[str] = Counter()
    for (name, path, line), was, now, message in scores.differences(old, new):
        print(f"{name}/{path}:{line}: {was} -> {now}: {message}")
        changes[f"{was} -> {now}"] += 1
    for change, rows in changes.most_common(20):
        print(f"{rows:7} {change}")
    shared = old.keys() & new.keys()
    before, after = (sum(each[name]["seconds"] for name in shared) for each in (old, new))
    print(f"{len(shared)} sources; processor time {before:.0f} s -> {after:.0f} s")


def _listed(count: Counter[str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in sorted(count.items()))


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--corpus", type=Path, default=runs.PROJECT.parent / "shared" / "real")
    kept = os.environ.get("DERIVE_CORPUS_RESULTS", Path(__file__).with_name("results"))
    common.add_argument("--results", type=Path, default=kept)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    running, scoring, comparing = (
        commands.add_parser(job.__name__, parents=[common]) for job in (run, score, diff)
    )
    running.set_defaults(job=run)
    running.add_argument("revision")
    running.add_argument("--only", nargs="+", default=())
    running.add_argument("--sample", type=int)
    running.add_argument("--seed", type=int, default=0)
    scoring.set_defaults(job=score)
    scoring.add_argument("revision")
    scoring.add_argument("--list", choices=("real", "false", "unlabelled"))
    comparing.set_defaults(job=diff)
    comparing.add_argument("old")
    comparing.add_argument("new")
    options = parser.parse_args()
    options.job(options)


if __name__ == "__main__":
    main()
