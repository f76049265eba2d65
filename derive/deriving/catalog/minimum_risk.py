"""The decision rule of minimum risk, and its case of zero-one loss."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    risk = r"\lambda_{i1} P(\omega_1 \mid x) + \lambda_{i2} P(\omega_2 \mid x)"
    dearer = [r"$\lambda_{21} > \lambda_{11}$", r"$\lambda_{12} > \lambda_{22}$"]
    return (
        Derivation("Decisions of minimum risk", assume=dearer, indices=["i", "j"])
        .define(r"R_i(x)", risk)
        .because(
            "To decide for class {} costs {} when the truth is {}. Define its conditional risk as",
            r"\omega_i", r"\lambda_{ij}", r"\omega_j",
        )
        .start(r"R_1(x) < R_2(x)").because("We decide for the first class if")
        .substitute().because("substitute both risks")
        .bayes()
        .cancel()
        .solve(r"\frac{p(x \mid \omega_1)}{p(x \mid \omega_2)}")
        .because("Rearrange, to compare the likelihood ratio with a threshold").box("threshold")
        .heading("Zero-one loss")
        .start(r"\arg\min_i (1 - P(\omega_i \mid x))")
        .because("If every error costs 1, the risk is the chance of an error. The best class is")
        .drop_constants()
        .bayes()
        .drop_constants().because("drop {}", "p(x)")
        .take_logs().box("map")
    )  # fmt: skip
