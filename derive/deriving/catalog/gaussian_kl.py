"""The Kullback-Leibler divergence between two Gaussians."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    return (
        Derivation("The divergence between two Gaussians", [r"$\sigma_1 > 0$", r"$\sigma_2 > 0$"])
        .define("p(x)", r"\mathcal{N}(x \mid \mu_1, \sigma_1^2)").because("Let")
        .define("q(x)", r"\mathcal{N}(x \mid \mu_2, \sigma_2^2)")
        .start(r"\int_{-\infty}^{\infty} p(x) \ln \frac{p(x)}{q(x)} \, dx", name="D")
        .because("The Kullback–Leibler divergence of {} from {} is defined as", "q(x)", "p(x)")
        .substitute()
        .split_logs()
        .integrate().because("by the moments of {}", "p(x)").box("divergence")
        .suppose({r"\sigma_2": r"\sigma_1"})
        .simplify().label("equal variances")
        .note("With equal variances it is half the squared Mahalanobis distance between the means.")
    )  # fmt: skip
