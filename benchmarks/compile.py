"""Compiled formulas beside lambdify and SciPy, on two threads: python benchmarks/compile.py

Each ratio is followed by its target. The exit status is 1 if any is missed.
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kernels_timing import against, duration, limit_threads, print_table, race, single_calls

limit_threads()

import numpy as np  # noqa: E402
import sympy  # noqa: E402
from scipy import stats  # noqa: E402

from codegen.standalone import Standalone  # noqa: E402
from derive.deriving.compiler.api import compile_formula  # noqa: E402
from derive.maths.algebra.bridge import to_sympy  # noqa: E402
from derive.reading.candidates.formula import read_formula  # noqa: E402

POINTS = 1_000_000
SIGMA = r"\frac{1}{1+e^{-z}}"
# Formulas from the notes that the tests use: the left side, the right, and what varies.
SCALAR_FORMULAS = {
    "normal density": ("f(x)", r"\frac{1}{\sqrt{2\pi} s} e^{-(x-a)^2/(2s^2)}", "x"),
    "log density ratio": (
        "f(x)",
        r"\ln\frac{t}{s} - \frac{(x-a)^2}{2s^2} + \frac{(x-b)^2}{2t^2}",
        "x",
    ),
    "KL divergence": (
        "f",
        r"\frac12 \left(\frac{s^2}{t^2} - 1 - \ln\frac{s^2}{t^2} + \frac{(a-b)^2}{t^2}\right)",
        "a b s t",
    ),
    "sigmoid": ("f(z)", SIGMA, "z"),
    "its derivative": ("f(z)", r"\frac{e^{-z}}{(1+e^{-z})^2}", "z"),
    "cross-entropy": ("f(z)", rf"-y \ln{SIGMA} - (1-y)\ln\left(1-{SIGMA}\right)", "z y"),
    "threshold": (
        "f",
        r"\frac{m_1+m_2}{2} + \frac{v}{m_2-m_1}\ln\frac{\pi_1}{\pi_2}",
        "m_1 m_2 v pi_1 pi_2",
    ),
    "quartic loss": ("f(w)", r"\frac14 (w^2 - c)^2", "w"),
    "beta posterior": (r"f(\theta)", r"20\theta^3(1-\theta)", "theta"),
}
SPECIAL_DENSITIES = {
    "gamma density": r"\frac{b^a x^{a-1} e^{-b x}}{\Gamma(a)}",
    "Student's density": (
        r"\frac{\Gamma((v+1)/2)}{\sqrt{v\pi}\,\Gamma(v/2)} \left(1 + x^2/v\right)^{-(v+1)/2}"
    ),
    "Poisson mass": r"\frac{a^x e^{-a}}{\Gamma(x+1)}",
    "skew normal density": (
        r"\frac{1}{\sqrt{2\pi}} e^{-x^2/2} \left(1 + \operatorname{erf}(a x/\sqrt2)\right)"
    ),
}
SCORE = r"""Here $\mathbf{C}$ is a symmetric positive definite matrix.
$$f(\mathbf{x}) = \log\pi_k - \frac12\log\det\mathbf{C}
- \frac12 (\mathbf{x}-\mathbf{m})^T \mathbf{C}^{-1} (\mathbf{x}-\mathbf{m})$$"""
random = np.random.default_rng(0)


def compiled(text: str) -> Standalone:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "formula.md")
        path.write_text(text, encoding="utf-8")
        return compile_formula(path, "f")


def beside_lambdify(left: str, right: str, varying: str) -> dict[str, Callable[[], object]]:
    ours = compiled(f"$${left} = {right}$$")
    (term,), assumptions = read_formula(right)
    expression = to_sympy(term, assumptions)
    symbols = sorted(expression.free_symbols, key=str)
    theirs = sympy.lambdify(symbols, expression, ["scipy", "numpy"], cse=True)
    values = {
        argument: random.uniform(0.1, 3, POINTS if argument in varying.split() else None)
        for argument in ours.arguments
    }
    np.testing.assert_allclose(ours(**values), theirs(**values), rtol=1e-7, atol=1e-12)
    return {"ours": partial(ours, **values), "theirs": partial(theirs, **values)}


def scalar_rows() -> list[list[str]]:
    rows, ratios = [], []
    for name, formula in SCALAR_FORMULAS.items():
        times = race(beside_lambdify(*formula))
        ratios.append(times["theirs"] / times["ours"])
        rows.append([name, f"`lambdify`, {duration(times['theirs'])}", against(ratios[-1], 1)])
    return [*rows, ["geometric mean", "", against(statistics.geometric_mean(ratios), 2)]]


def special_rows() -> list[list[str]]:
    rows = []
    for name, right in SPECIAL_DENSITIES.items():
        times = single_calls(beside_lambdify("f(x)", right, "x"))
        ratio = against(times["theirs"] / times["ours"], 1.5)
        rows.append([name, f"`lambdify`, {duration(times['theirs'])}", ratio])
    return rows


def mahalanobis_rows() -> list[list[str]]:
    rows, ours = [], compiled(SCORE)
    for d in (2, 16, 64):
        mixing, mean = random.normal(size=(d, 2 * d)), random.normal(size=d)
        covariance, x = mixing @ mixing.T / d, random.normal(size=(POINTS, d))
        run = partial(ours, x=x, m=mean, C=covariance, pi_k=(2 * np.pi) ** (-d / 2))
        peer = partial(stats.multivariate_normal(mean, covariance).logpdf, x)
        np.testing.assert_allclose(run(), peer(), rtol=1e-10)
        times = race({"ours": run, "theirs": peer})
        ratio = against(times["theirs"] / times["ours"], 1)
        rows.append(
            [f"Mahalanobis score, d = {d}", f"`logpdf`, {duration(times['theirs'])}", ratio]
        )
    return rows


if __name__ == "__main__":
    table = scalar_rows() + special_rows() + mahalanobis_rows()
    print_table(["Formula, at 1e6 points", "Peer", "Compiled"], table)
    sys.exit(any("MISSED" in row[-1] for row in table))
