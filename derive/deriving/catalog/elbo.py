"""The evidence lower bound, and its gap."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    return (
        Derivation("The evidence lower bound")
        .note("A model has a latent variable {}. Let {} be any distribution over it.", "z", "q(z)")
        .start(r"\ln p(x)").because("The log-evidence is")
        .sum_rule("z")
        .jensen("q(z)").box("bound")
        .heading("The gap")
        .start(r"\sum_z q(z) \ln \frac{p(x, z)}{q(z)}", name=r"\mathcal{L}")
        .because("Define the lower bound")
        .product_rule("x")
        .split_logs().split_sums()
        .evaluate().because("since {} sums to 1", "q(z)")
        .combine_sums()
        .combine_logs().box("gap")
        .note(
            "The sum is minus the Kullback–Leibler divergence of the posterior from {}. So the"
            " bound is tight just when {} is the posterior.", "q(z)", "q(z)",
        )
    )  # fmt: skip
