"""Fit the model of slips to a log from `suspects.py`, and test it on authors that it has not seen.

    python benchmarks/fit.py RUN [--write] [--list unlabelled|false|real|cases|features]

The figures come from ten fits, each of which leaves out a tenth of the authors. `--write` stores
the fit to all of them in `derive/judging/weights.toml`. The labels are model-labelled, and a
suspect with no label counts as a false one.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import corpus_runs as runs
import numpy as np
from corpus_runs import CORRECTIONS, Record
from corpus_scores import OWN_LABELS, line_of, read_labels
from corrections import row_of, slips_in, tokens
from scipy.optimize import minimize
from scipy.special import expit, logit
from suspects import CASES, covers

from derive.judging.model import described

WEIGHTS = runs.PROJECT / "derive" / "judging" / "weights.toml"
FOLDS, SEED, ROUNDS = 10, 0, 4
# The pull of each weight towards its prior, and the say of a planted slip and of a labelled case.
PULL, PLANTED, REQUIRED, MARGIN = 1.5, 0.1, 12.0, 0.25
# The share of real ones among alarms, doubts and fixes that the thresholds aim for.
AIMS = {"wrong": 0.8, "doubt": 0.4, "fix": 0.8}
# Past these, a threshold would buy its share by silence.
HIGHEST = {"wrong": 0.7, "doubt": 0.5, "fix": 0.7}
STEPS = [step / 100 for step in range(10, 100)]
NAMES = ["intercept", *described()]
GAPS = {name for name, own in described().items() if own["group"] == "gaps"}
GAPS |= {"merely_no_identity"}
PRIORS = np.array([-2.0, *(own["prior"] for own in described().values())])
FIX_PRIORS = np.array([1.0, *(own.get("fix", 0.0) for own in described().values())])


@dataclass
class Row:
    """A row is as suspect as the likeliest of its `suspects`."""

    kind: str  # course, correction, planted or case
    author: str
    place: str
    label: str  # real, false or unlabelled
    suspects: list[Record]
    fix_right: bool | None = None

    def __post_init__(self) -> None:
        tables = (each["features"] | {"intercept": 1} for each in self.suspects)
        self.matrix = np.array([[table.get(name, 0) for name in NAMES] for table in tables])
        self.is_real = self.label == "real"

    def best(self, weights: np.ndarray) -> int:
        return int(np.argmax(self.matrix @ weights))

    def vector(self, weights: np.ndarray) -> np.ndarray:
        return self.matrix[self.best(weights)]


def by_place(suspects: Sequence[Record]) -> Iterator[tuple[tuple[str, str], list[Record]]]:
    found = defaultdict(list)
    for each in suspects:
        found[each["path"], line_of(each)].append(each)
    yield from found.items()


def read_rows(run: str, results: Path, corpus: Path) -> list[Row]:
    with (corpus / "sources.tsv").open(encoding="utf-8", newline="") as table:
        listed = csv.DictReader(table, delimiter="\t")
        authors = {each["course"]: each["repository"].partition("/")[0] for each in listed}
    labels, errors, rows = read_labels(corpus), runs.corrections_in(corpus), []
    labels |= read_labels(OWN_LABELS.parent)  # ours judge today's repairs
    for name, report in runs.load(run, results).items():
        if name.startswith(CORRECTIONS):
            rows += _corrections(report["suspects"], errors, corpus / CORRECTIONS)
            continue
        for (path, line), found in by_place(report["suspects"]):
            label = labels.get((name, path, line), {})
            is_right = {"yes": True, "no": False}.get(label.get("fix_right") or "")
            place, said = f"{name}/{path}:{line}", label.get("label", "unlabelled")
            rows.append(Row("course", authors[name], place, said, found, is_right))
        for (path, line), found in by_place(report["planted"]):
            rows.append(Row("planted", authors[name], f"{name}/{path}:{line}", "real", found))
    cases = json.loads((results / run / f"{CASES}.json").read_text(encoding="utf-8"))["suspects"]
    placed = [each | {"line": each["slip"] or each["line"]} for each in cases]
    for (path, line), found in by_place(placed):
        label = "real" if found[0]["slip"] else "false"
        rows.append(
            Row("case", path, f"{path}:{line}", label, found, bool(found[0]["slip"]) or None)
        )
    return rows


def _corrections(suspects: list[Record], errors: dict[str, Record], folder: Path) -> Iterator[Row]:
    """A row that is still a suspect after its fix is a false one."""
    for name, error in errors.items():
        before, after = (
            [each for each in suspects if each["path"] == page and covers(each, error[lines])]
            for page, lines in ((name, "wrong"), (error["mended"], "mended_lines"))
        )
        author = error["source"].partition("/")[0]
        still = {each["message"] for each in after}
        if gone := [each for each in before if each["message"] not in still]:
            meant = " ".join(row_of(folder / error["mended"], error["mended_lines"]))
            fixes = [" ".join(tokens(fix)) for each in gone for fix in each.get("mended", ())]
            is_right = any(fix in meant for fix in fixes) if fixes else None
            yield Row("correction", author, name, "real", gone, is_right)
        if after:
            yield Row("correction", author, error["mended"], "false", after)


def logistic(
    matrix: np.ndarray,
    truth: np.ndarray,
    say: np.ndarray,
    priors: np.ndarray,
    required: np.ndarray | None = None,
    boundary: float = 0.0,
) -> np.ndarray:
    """Each weight keeps its prior's sign. `required` rows must be on their side of `boundary`."""
    side = np.where(truth, 1.0, -1.0)
    is_required = np.zeros(len(side), bool) if required is None else required
    offset, slope = is_required * (boundary + side * MARGIN), np.where(is_required, 8.0, 1.0)
    pull = np.where(np.arange(len(priors)) > 0, PULL, 0.01)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, away = slope * side * (matrix @ weights - offset), weights - priors
        value = (say / slope) @ np.logaddexp(0, -margins) + pull @ away**2 / 2
        return value, pull * away - matrix.T @ (say * side * expit(-margins))

    bounds = [(0 if prior >= 0 else None, 0 if prior <= 0 else None) for prior in priors[1:]]
    return minimize(loss, priors, jac=True, method="L-BFGS-B", bounds=[(None, None), *bounds]).x


def fit_slips(rows: Sequence[Row], upper: float) -> np.ndarray:
    truth = np.array([row.is_real for row in rows])
    say = np.array([_say(row) for row in rows])
    required, weights = np.array([row.kind == "case" for row in rows]), PRIORS
    for _ in range(ROUNDS):
        matrix = np.array([row.vector(weights) for row in rows])
        weights = logistic(matrix, truth, say, PRIORS, required, logit(upper))
        is_unmet = (matrix @ weights - logit(upper)) * np.where(truth, 1, -1) < MARGIN / 5
        say = np.where(is_unmet & (say >= REQUIRED), 3 * say, say)
    return weights


def _say(row: Row) -> float:
    """A labelled slip that has no telling repair, and a gap or no cue, need not be `wrong`."""
    if row.kind != "case":
        return PLANTED if row.kind == "planted" else 1.0
    if row.is_real and all("equation_to_solve" in each["features"] for each in row.suspects):
        return 0.0  # nothing in the note tells it from a right row
    shown = (
        "mended_tellingly" in each["features"] or GAPS.isdisjoint(each["features"])
        for each in row.suspects
    )
    return REQUIRED if any(shown) or not row.is_real else 1.0


def fit_fixes(rows: Sequence[Row], slips: np.ndarray, least: float) -> np.ndarray:
    """The slips of the labelled cases are plain ones, whose fixes are to be offered."""
    known = [row for row in rows if row.fix_right is not None and _has_repair(row, slips)]
    matrix = np.array([row.vector(slips) for row in known]).reshape(-1, len(NAMES))
    truth = np.array([row.fix_right for row in known], bool)
    required = np.array([row.kind == "case" for row in known], bool)
    say = np.where(required, REQUIRED / 4, 1.0)
    return logistic(matrix, truth, say, FIX_PRIORS, required, logit(least))


def _has_repair(row: Row, slips: np.ndarray) -> bool:
    return "mended" in row.suspects[row.best(slips)]["features"]


@dataclass
class Trial:
    """What a fit that never saw the row's author makes of it."""

    row: Row
    suspect: Record
    chance: float
    fix_chance: float

    @property
    def is_typo(self) -> bool:
        return any(name.startswith("typo_") for name in self.suspect["features"])

    def has_fix(self, thresholds: dict[str, float]) -> bool:
        """Whether it is reported with a repair, and we know if that is the author's."""
        is_known = self.row.kind != "case" and self.row.fix_right is not None
        return is_known and "mended" in self.suspect["features"] and bool(self.level(thresholds))

    def level(self, thresholds: dict[str, float]) -> str | None:
        if self.chance >= thresholds["wrong"] and not self.is_typo:
            return "wrong"
        return "doubt" if self.chance >= thresholds["doubt"] else None


def tried(row: Row, slips: np.ndarray, fixes: np.ndarray) -> Trial:
    vector = row.vector(slips)
    return Trial(row, row.suspects[row.best(slips)], expit(vector @ slips), expit(vector @ fixes))


def left_out(rows: Sequence[Row], thresholds: dict[str, float]) -> list[Trial]:
    """Each labelled case counts as an author of its own."""
    authors, cases = (
        sorted({row.author for row in rows if (row.kind == "case") == is_case})
        for is_case in (False, True)
    )
    random.Random(SEED).shuffle(authors)
    trials = []
    for fold in range(FOLDS):
        unseen = {*authors[fold::FOLDS], *cases[fold::FOLDS]}
        seen = [row for row in rows if row.author not in unseen]
        slips = fit_slips(seen, thresholds["wrong"])
        fixes = fit_fixes(seen, slips, thresholds["fix"])
        trials += [tried(row, slips, fixes) for row in rows if row.author in unseen]
    return trials


def lowest(found: Sequence[tuple[float, bool]], aim: float, limit: float) -> float:
    """The lowest threshold up to `limit` at which that share is real, or else the purest one."""

    def share(threshold: float) -> float:
        above = [is_real for chance, is_real in found if chance >= threshold]
        return min(sum(above) / (len(above) or 1), aim)

    return max((each for each in STEPS if each <= limit), key=share)


def choose_thresholds(rows: Sequence[Row]) -> tuple[dict[str, float], list[Trial]]:
    """Only the courses set them. The labelled cases must clear two, so the fit is made twice."""
    thresholds = dict(HIGHEST)
    for _ in range(2):
        trials = left_out(rows, thresholds)
        natural = [each for each in trials if each.row.kind == "course"]
        refuted = [(each.chance, each.row.is_real) for each in natural if not each.is_typo]
        thresholds["wrong"] = lowest(refuted, AIMS["wrong"], HIGHEST["wrong"])
        others = [(t.chance, t.row.is_real) for t in natural if t.level(thresholds) != "wrong"]
        thresholds["doubt"] = lowest(others, AIMS["doubt"], HIGHEST["doubt"])
        fixes = [(t.fix_chance, bool(t.row.fix_right)) for t in natural if t.has_fix(thresholds)]
        thresholds["fix"] = lowest(fixes, AIMS["fix"], HIGHEST["fix"])
    return thresholds, trials


def report(trials: Sequence[Trial], thresholds: dict[str, float], errors: int) -> None:
    count = Counter((each.row.kind, each.level(thresholds), each.row.label) for each in trials)
    for level in ("wrong", "doubt"):
        real, false, unlabelled = (
            count["course", level, x] for x in ("real", "false", "unlabelled")
        )
        total = real + false + unlabelled
        print(f"{level}: {_share(real, total)} are real; {unlabelled} have no label")
    still = {
        each.row.place.replace(".mended", "")
        for each in trials
        if each.row.kind == "correction" and not each.row.is_real and each.level(thresholds)
    }
    flagged = Counter(
        each.level(thresholds)
        for each in trials
        if each.row.kind == "correction" and each.row.is_real and each.row.place not in still
    )
    found = _share(flagged["wrong"] + flagged["doubt"], errors)
    print(f"corrections: {found} are flagged, {flagged['wrong']} as wrong")
    for kind in ("planted", "case"):
        wrong, doubted, missed = (count[kind, level, "real"] for level in ("wrong", "doubt", None))
        caught = _share(wrong, wrong + doubted + missed)
        print(f"{kind}: {caught} refuted slips are wrong, and {doubted} are doubted")
    offered = [
        each.row.fix_right
        for each in trials
        if each.has_fix(thresholds) and each.fix_chance >= thresholds["fix"]
    ]
    print(f"fixes: {_share(sum(offered), len(offered))} are the author's")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / (whole or 1):.0%})"


def write(
    thresholds: dict[str, float], slips: np.ndarray, fixes: np.ndarray, kinds: Record
) -> None:
    tables = {
        "thresholds": thresholds,
        "slip": {name: round(float(x), 2) + 0.0 for name, x in zip(NAMES, slips, strict=True)},
        "fix": {name: round(float(x), 2) for name, x in zip(NAMES, fixes, strict=True) if x},
        "slips": kinds,
    }
    lines = ["# Written by benchmarks/fit.py. features.toml says what the names mean."]
    for title, table in tables.items():
        lines += ["", f"[{title}]", *(f"{name} = {value}" for name, value in table.items())]
    WEIGHTS.write_text("\n".join([*lines, ""]), encoding="utf-8")


def show(trial: Trial) -> None:
    said = f"{trial.suspect['latex'][:300]} :: {trial.suspect['message'][:120]}"
    print(f"{trial.chance:.2f} {trial.row.label} {trial.row.place}: {said}")


def show_features(rows: Sequence[Row], weights: np.ndarray) -> None:
    """With the real and the other rows that have each, and the authors of those that it suits."""
    natural = [row for row in rows if row.kind in ("course", "correction")]
    matrix = np.array([row.vector(weights) for row in natural])
    for at, name in enumerate(NAMES):
        rows_with = [row for row, value in zip(natural, matrix[:, at], strict=True) if value > 0]
        real = sum(row.is_real for row in rows_with)
        authors = {row.author for row in rows_with if row.is_real == (PRIORS[at] > 0)}
        print(f"{name:28}{weights[at]:6.2f}{real:6}{len(rows_with) - real:6}{len(authors):4}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run")
    parser.add_argument("--corpus", type=Path, default=runs.PROJECT.parent / "shared" / "real")
    kept = os.environ.get("DERIVE_CORPUS_RESULTS", Path(__file__).with_name("results"))
    parser.add_argument("--results", type=Path, default=kept)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--list", choices=("unlabelled", "false", "real", "cases", "features"))
    options = parser.parse_args()
    rows = read_rows(options.run, options.results, options.corpus)
    thresholds, trials = choose_thresholds(rows)
    print("thresholds:", ", ".join(f"{name} {least}" for name, least in thresholds.items()))
    report(trials, thresholds, len(runs.corrections_in(options.corpus)))
    slips = fit_slips(rows, thresholds["wrong"])
    fixes = fit_fixes(rows, slips, thresholds["fix"])
    cases = [tried(row, slips, fixes) for row in rows if row.kind == "case"]
    unmet = [each for each in cases if (each.level(thresholds) == "wrong") != each.row.is_real]
    print(f"cases: {len(unmet)} of {len(cases)} suspects are on the wrong side of the threshold")
    listed = [t for t in trials if t.row.kind == "course" and t.row.label == options.list]
    for each in sorted(unmet if options.list == "cases" else listed, key=lambda t: -t.chance):
        if options.list in ("cases", "real") or each.level(thresholds):
            show(each)
    if options.list == "features":
        show_features(rows, slips)
    if options.write:
        write(thresholds, slips, fixes, slips_in(options.corpus))


if __name__ == "__main__":
    main()
