"""The M step of EM for a mixture of Gaussians."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    joint = r"\ln \pi_j + \ln \mathcal{N}(x_n \mid \mu_j, \sigma_j^2)"
    return (
        Derivation("EM for a mixture of Gaussians", assume=[r"$\sigma_k > 0$"], indices=["k"])
        .note("The E step gives component {} a share {} of sample {}.", "j", "r_{nj}", "n")
        .start(rf"\sum_{{n=1}}^N \sum_{{j=1}}^K r_{{nj}} ({joint})", name="Q")
        .because("With these held fixed, the expected log-likelihood is")
        .split_logs()
        .heading("The means and variances")
        .differentiate(r"\mu_k").set_to_zero().solve(r"\hat\mu_k").label("mean")
        .differentiate(r"\sigma_k^2").set_to_zero().solve(r"\hat\sigma_k^2").label("variance")
        .heading("The weights")
        .subject_to(r"\sum_{j=1}^K \pi_j = 1")
        .differentiate(r"\pi_k").set_to_zero().solve(r"\pi_k")
        .eliminate_multipliers().label("weight")
    )  # fmt: skip
