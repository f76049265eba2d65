"""The kernels beside their fastest peers, on two threads: python benchmarks/kernels.py

Each ratio is for single calls, and is followed by its target. A miss gives exit status 1.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from kernels_timing import (
    THREADS,
    against,
    duration,
    limit_threads,
    print_table,
    race,
    single_calls,
    working_megabytes,
)

limit_threads()

import numpy as np  # noqa: E402
import sympy  # noqa: E402
from scipy import stats  # noqa: E402
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis  # noqa: E402
from sklearn.mixture import GaussianMixture  # noqa: E402

from derive.estimators import QuadraticClassifier  # noqa: E402
from generated import quadratic, univariate  # noqa: E402

# (n, d, K): the least ratios for NumPy and for Numba.
TARGETS = {
    (1_000_000, 2, 2): (10, 40),
    (1_000_000, 3, 5): (15, 30),
    (200_000, 16, 10): (5, 10),
    (20_000, 128, 10): (2.3, 2.3),
    (4_000, 784, 10): (1.9, 1.9),
}
# d: the least ratio to QDA for `predict` and `posteriors`.
DECIDING = {2: 10, 3: 10, 16: 4, 128: 2.3, 784: 1.9}
BACKENDS = ("numpy", "numba")
MOST_MEGABYTES = 16
# No library's own way, and so outside the targets, but the best that a user can write in a line.
TUNED = "einsum by a hand-picked path"
random = np.random.default_rng(0)


class Problem:
    """Random classes and points, with each library's model of the same parameters."""

    def __init__(self, n: int, d: int, count: int) -> None:
        self.means = random.normal(size=(count, d))
        mixing = random.normal(size=(count, d, 2 * d))
        self.covariances = mixing @ mixing.mT / (2 * d) + np.eye(d) / 2
        self.priors = random.dirichlet(np.full(count, 5))
        self.X = self.means[random.integers(count, size=n)] + random.normal(size=(n, d))
        parameters = self.means, self.covariances, self.priors
        self.models = {name: quadratic.prepare(*parameters, backend=name) for name in BACKENDS}
        self.qda = QuadraticDiscriminantAnalysis()
        self.qda.scalings_, self.qda.rotations_ = map(list, np.linalg.eigh(self.covariances))
        self.qda.means_, self.qda.priors_ = self.means, self.priors
        self.qda.classes_, self.qda.n_features_in_ = np.arange(count), d
        for model in self.models.values():
            assert np.array_equal(quadratic.predict(model, self.X), self.qda.predict(self.X))

    def ours(self, function: Callable[..., object]) -> dict[str, Callable[[], object]]:
        return {name: partial(function, model, self.X) for name, model in self.models.items()}

    def peers(self) -> dict[str, Callable[[], object]]:
        X, log_priors = self.X, np.log(self.priors)
        mixture = GaussianMixture(len(self.means))
        mixture.means_, mixture.weights_ = self.means, self.priors
        mixture.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(self.covariances)).mT.copy()
        laws = list(map(stats.multivariate_normal, self.means, self.covariances))
        W, w, w0 = quadratic.weights(self.means, self.covariances, self.priors)

        def einsum(path: bool | list[object]) -> object:
            return np.einsum("ni,kij,nj->nk", X, W, X, optimize=path) + X @ w.T + w0

        peers: dict[str, Callable[[], object]] = {
            "QDA": lambda: self.qda.decision_function(X),
            "mixture": lambda: mixture._estimate_weighted_log_prob(X),
            "SciPy": lambda: np.array([law.logpdf(X) for law in laws]).T + log_priors,
            TUNED: partial(einsum, ["einsum_path", (0, 1), (0, 1)]),
        }
        # Left to choose its own path, einsum misses BLAS, and in many dimensions takes minutes.
        return peers | ({"einsum": partial(einsum, True)} if X.shape[1] <= 16 else {})


def machine_rates() -> tuple[float, float]:
    """Floating-point operations a second in dgemm, and bytes a second read or written by a copy."""
    square = random.normal(size=(1500, 1500))
    source, target = np.ones((2, THREADS, 8_000_000))
    with ThreadPoolExecutor(THREADS) as pool:
        times = race(
            {
                "dgemm": lambda: square @ square,
                "copy": lambda: list(pool.map(np.copyto, target, source)),
            }
        )
    return 2 * 1500**3 / times["dgemm"], 2 * source.nbytes / times["copy"]


def quadratic_tables() -> list[list[str]]:
    flops, bandwidth = machine_rates()
    print(f"dgemm: {flops / 1e9:.0f} GFLOP/s; memory: {bandwidth / 1e9:.0f} GB/s\n")
    scores, decisions = [], []
    for (n, d, count), targets in TARGETS.items():
        problem, shape = Problem(n, d, count), f"{n:,}, {d}, {count}"
        peers = problem.peers()
        times = single_calls(peers | problem.ours(quadratic.discriminants))
        peer = min(peers.keys() - {TUNED}, key=times.__getitem__)
        limits = {
            "dgemm": n * count * d * (d + 1) / flops,
            "memory": 8 * n * (d + count) / bandwidth,
        }
        limit = max(limits, key=limits.__getitem__)
        scores.append([shape, f"{peer}, {duration(times[peer])}"])
        for name, target in zip(BACKENDS, targets, strict=True):
            share = f"{limits[limit] / times[name]:.0%} of {limit}"
            scores[-1] += [against(times[peer] / times[name], target), share]
        scores[-1].append(", ".join(f"{times[TUNED] / times[name]:.1f}×" for name in BACKENDS))
        decisions.append([shape])
        least = DECIDING[d]
        for ours, theirs in (
            (quadratic.predict, problem.qda.predict),
            (quadratic.posteriors, problem.qda.predict_proba),
        ):
            times = single_calls({"QDA": partial(theirs, problem.X)} | problem.ours(ours))
            decisions[-1] += [against(times["QDA"] / times[name], least) for name in BACKENDS]
        functions = quadratic.discriminants, quadratic.predict, quadratic.posteriors
        most = max(working_megabytes(run) for f in functions for run in problem.ours(f).values())
        decisions[-1].append(f"{most:.1f} MB{'' if most < MOST_MEGABYTES else ', MISSED'}")
    heading = ["`discriminants`: n, d, K", "Fastest peer", "NumPy", "Share", "Numba", "Share"]
    print_table([*heading, "Both against tuned einsum"], scores)
    heading = [f"`{f}`, {name}" for f in ("predict", "posteriors") for name in ("NumPy", "Numba")]
    print_table(["Against QDA: n, d, K", *heading, "Working memory"], decisions)
    return scores + decisions


def wiki_roots() -> Callable[..., object]:
    symbols = mu1, sigma1, mu2, sigma2, prior1, prior2 = sympy.symbols("m1 s1 m2 s2 p1 p2")
    odds = sympy.log(prior2 * sigma1 / (prior1 * sigma2))
    a, b = sigma1**2 - sigma2**2, 2 * (sigma2**2 * mu1 - sigma1**2 * mu2)
    c = sigma1**2 * mu2**2 - sigma2**2 * mu1**2 - 2 * sigma1**2 * sigma2**2 * odds
    roots = [(-b + sign * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for sign in (-1, 1)]
    return np.errstate(invalid="ignore")(sympy.lambdify(symbols, roots, cse=True))


def small_table() -> list[list[str]]:
    one = Problem(1, 16, 10)
    means, sigmas = random.normal(size=(2, 1_000_000)), random.uniform(0.5, 2, (2, 1_000_000))
    prior = random.uniform(0.1, 0.9, 1_000_000)
    sets = means[0], sigmas[0], means[1], sigmas[1], prior, 1 - prior
    x, logpdf = random.normal(size=10_000_000), stats.norm.logpdf
    contests = (
        (
            "one point, d = 16, K = 10",
            "QDA",
            partial(one.qda.decision_function, one.X),
            partial(quadratic.discriminants, one.models["numpy"], one.X[0]),
            15,
        ),
        (
            "`boundaries`, 1e6 parameter sets",
            "`lambdify(cse=True)`",
            partial(wiki_roots(), *sets),
            partial(univariate.boundaries, *sets),
            1.5,
        ),
        (
            "`classify`, 1e7 points",
            "`norm.logpdf`",
            lambda: logpdf(x, 0, 1) + np.log(0.3) > logpdf(x, 1, 2) + np.log(0.7),
            partial(univariate.classify, x, 0, 1, 1, 2, 0.3, 0.7),
            50,
        ),
    )
    rows = []
    for work, peer, theirs, ours, target in contests:
        # Waking up takes longer than one point does, so that call is timed in a loop.
        timing = race if work.startswith("one point") else single_calls
        times = timing({"theirs": theirs, "ours": ours})
        ratio = against(times["theirs"] / times["ours"], target)
        memory = f"{working_megabytes(ours):.1f} MB"
        rows.append([work, f"{peer}, {duration(times['theirs'])}", ratio, memory])
    print_table(["Work", "Peer", "NumPy", "Working memory"], rows)
    return rows


def fit_table() -> list[list[str]]:
    rows = []
    for n, d, count in TARGETS:
        n = max(n, 2 * d * count)  # QDA refuses a class with fewer samples than features
        y = random.integers(count, size=n)
        X = random.normal(size=(count, d))[y] + random.normal(size=(n, d))
        fits = {"QDA": QuadraticDiscriminantAnalysis().fit, "ours": QuadraticClassifier().fit}
        times = single_calls({name: partial(fit, X, y) for name, fit in fits.items()})
        memory = working_megabytes(partial(quadratic.estimate, X.astype(np.float32), y))
        ratio = against(times["QDA"] / times["ours"], 3)
        rows.append([f"{n:,}, {d}, {count}", duration(times["QDA"]), ratio, f"{memory:.1f} MB"])
    print_table(["`fit`: n, d, K", "QDA", "NumPy", "Working memory of `estimate`"], rows)
    return rows


def single_table() -> list[list[str]]:
    rows = []
    for n, d, count in (shape for shape in TARGETS if shape[1] >= 128):
        problem = Problem(n, d, count)
        single = quadratic.prepare(problem.means, problem.covariances, problem.priors, dtype="f4")
        X = problem.X.astype(np.float32)
        runs = {
            "float64": partial(quadratic.discriminants, problem.models["numpy"], X.astype(float)),
            "float32": partial(quadratic.discriminants, single, X),
        }
        times, error = single_calls(runs), np.abs(runs["float32"]() / runs["float64"]() - 1).max()
        ratio = against(times["float64"] / times["float32"], 1.7)
        rows.append([f"{n:,}, {d}, {count}", ratio, f"{error:.0e}"])
    print_table(["float32: n, d, K", "Against our float64", "Largest relative error"], rows)
    return rows


if __name__ == "__main__":
    rows = small_table() + quadratic_tables() + fit_table() + single_table()
    sys.exit(any("MISSED" in cell for row in rows for cell in row))
