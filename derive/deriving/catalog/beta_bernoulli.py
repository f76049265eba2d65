"""The beta prior of a Bernoulli parameter, and its posterior."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    assumed = [r"$0 < \theta < 1$", "$a > 0$", "$b > 0$", "$x_n$ is binary"]
    return (
        Derivation("The beta prior for Bernoulli trials", assume=assumed, indices=["n"])
        .define(r"p(D \mid \theta)", r"\prod_{n=1}^N \mathrm{Bernoulli}(x_n \mid \theta)")
        .because("For data {} of {} independent trials, the likelihood and the prior are", "D", "N")
        .define(r"p(\theta)", r"\mathrm{Beta}(\theta \mid a, b)")
        .start(r"p(\theta \mid D)", variable=r"\theta").because("The posterior is")
        .bayes()
        .proportional()
        .substitute().because("substitute both")
        .proportional().because("write out the densities")
        .combine_powers()
        .abbreviate("m", r"\sum_{n=1}^N x_n").because("count the successes")
        .recognise().box("posterior")
        .heading("The next trial")
        .start(r"\int_0^1 \theta \, p(\theta \mid D) \, d\theta")
        .because("The chance of a success is the posterior mean")
        .substitute().because("substitute the posterior")
        .integrate().box("prediction")
        .note("The prior counts as {} earlier successes and {} earlier failures.", "a", "b")
    )  # fmt: skip
