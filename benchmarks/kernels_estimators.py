"""LinearClassifier beside scikit-learn's LDA: python benchmarks/kernels_estimators.py

Each ratio is for single calls on two threads, and is followed by its target. The exit status is 1
if any is missed.
"""

from __future__ import annotations

import sys
from functools import partial

from kernels_timing import (
    against,
    duration,
    limit_threads,
    print_table,
    single_calls,
    working_megabytes,
)

limit_threads()

import numpy as np  # noqa: E402
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis  # noqa: E402

from derive.estimators import LinearClassifier  # noqa: E402

SHAPES = (200_000, 16, 10), (20_000, 128, 10)
TARGETS = {"fit": 3, "predict": 1}
SOLVERS = "svd", "lsqr", "eigen"


def linear_table() -> list[list[str]]:
    random, rows = np.random.default_rng(0), []
    for n, d, count in SHAPES:
        y = random.integers(count, size=n)
        X = random.normal(size=(count, d))[y] + random.normal(size=(n, d))
        estimators = {solver: LinearDiscriminantAnalysis(solver) for solver in SOLVERS}
        estimators["ours"] = LinearClassifier()
        for method, arguments in (("fit", (X, y)), ("predict", (X,))):
            runs = {
                name: partial(getattr(each, method), *arguments)
                for name, each in estimators.items()
            }
            times = single_calls(runs)
            peer = min(SOLVERS, key=times.__getitem__)
            ratio = against(times[peer] / times["ours"], TARGETS[method])
            memory = f"{working_megabytes(runs['ours']):.1f} MB"
            work = f"`{method}`: {n:,}, {d}, {count}"
            rows.append([work, f"`{peer}`, {duration(times[peer])}", ratio, memory])
        assert np.array_equal(estimators["ours"].predict(X), estimators["svd"].predict(X))
    print_table(["n, d, K", "Fastest solver", "`LinearClassifier`", "Working memory"], rows)
    return rows


if __name__ == "__main__":
    sys.exit(any("MISSED" in cell for row in linear_table() for cell in row))
