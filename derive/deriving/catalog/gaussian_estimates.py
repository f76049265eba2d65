"""The maximum-likelihood estimates of a Gaussian's mean and covariance."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    mean, covariance = r"\boldsymbol\mu", r"\boldsymbol\Sigma"
    sizes = [rf"${covariance}$ is a $d \times d$ positive definite matrix"]
    density = rf"\mathcal{{N}}(\mathbf{{x}}_n \mid {mean}, {covariance})"
    return (
        Derivation("Maximum likelihood for a Gaussian", assume=sizes)
        .start(rf"\sum_{{n=1}}^N \ln {density}", name=r"\ell")
        .because("The log-likelihood of independent samples is")
        .split_logs()
        .heading("The mean")
        .differentiate(mean).set_to_zero().solve(rf"\hat{{{mean}}}").box("mean")
        .heading("The covariance")
        .differentiate(covariance).set_to_zero().solve(rf"\hat{{{covariance}}}").box("covariance")
        .note("Both derivatives vanish together, so the mean in this is its estimate.")
    )  # fmt: skip
