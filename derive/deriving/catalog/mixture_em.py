"""EM for a mixture of Gaussians."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    joint = r"\ln \pi_j + \ln \mathcal{N}(x_n \mid \mu_j, \sigma_j^2)"
    return (
        Derivation("EM for a mixture of Gaussians", [r"$\sigma_k > 0$"], indices=["k", "n"])
        .define("P(z_n = k)", r"\pi_k")
        .because("Each sample {} comes from a hidden component {}. Define", "x_n", "z_n")
        .define(r"p(x_n \mid z_n = k)", r"\mathcal{N}(x_n \mid \mu_k, \sigma_k^2)")
        .heading("The E step")
        .start(r"P(z_n = k \mid x_n)", name="r_{nk}")
        .because("Define the responsibility of a component for a sample as")
        .bayes()
        .sum_rule("z_n = j", "p(x_n)", over="j").product_rule("z_n = j")
        .substitute().because("substitute the model").box("responsibility")
        .start(r"\sum_k r_{nk}").because("Each sample is shared out in full")
        .substitute().then("1").label("shared-out")
        .heading("The M step")
        .hold_fixed("r_{nk}")
        .start(rf"\sum_{{n=1}}^N \sum_j r_{{nj}} ({joint})", name="Q")
        .because("The expected log-likelihood is")
        .split_logs()
        .differentiate(r"\mu_k").set_to_zero().solve(r"\hat\mu_k")
        .abbreviate("N_k", r"\sum_{n=1}^N r_{nk}").box("mean")
        .differentiate(r"\sigma_k^2").set_to_zero().solve(r"\hat\sigma_k^2")
        .abbreviate("N_k").box("variance")
        .heading("The mixing weights")
        .subject_to(r"\sum_j \pi_j = 1")
        .differentiate(r"\pi_k").set_to_zero().solve(r"\pi_k")
        .eliminate_multipliers(using="shared-out")
        .abbreviate("N_k").box("weight")
    )  # fmt: skip
