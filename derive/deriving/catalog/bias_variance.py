"""The bias-variance decomposition of the squared error."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    assumed = [
        r"$\epsilon$ and $\hat{f}$ are independent", "$f$ is a constant",
        r"$\mathbb{E}[\epsilon] = 0$", r"$\mathbb{E}[\epsilon^2] = \sigma^2$",
    ]  # fmt: skip
    return (
        Derivation("Bias and variance", assume=assumed)
        .define("y", r"f + \epsilon")
        .because("At a fixed input, the target is a true value {} plus noise, so define", "f")
        .start(r"\mathbb{E}[(y - \hat{f})^2]")
        .because("The prediction {} varies with the data. Its mean squared error is", r"\hat{f}")
        .substitute()
        .expand()
        .split_expectations()
        .substitute(r"\mathbb{E}[\epsilon]", r"\mathbb{E}[\epsilon^2]")
        .use_variances()
        .complete_square("f").box("decomposition")
        .note("These are the squared bias, the noise, and the variance of the prediction.")
    )  # fmt: skip
