"""Conditioning one Gaussian vector on another, and the Kalman update."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    A, B, C, G, H, K, P, R = (rf"\mathbf{{{letter}}}" for letter in "ABCGHKPR")
    sizes = [
        rf"${A}$ and ${P}$ are $d \times d$ positive definite matrices",
        rf"${B}$ and ${R}$ are $m \times m$ positive definite matrices",
        rf"${C}$, ${G}$ and ${K}$ are $d \times m$ matrices",
        rf"${H}$ is an $m \times d$ matrix",
    ]
    residual, best = f"{A} - {G}{C}^T - {C}{G}^T + {G}{B}{G}^T", rf"\hat{{{G}}}"
    kept = rf"(\mathbf{{I}} - {K}{H})"
    updated = f"{kept}{P}{kept}^T + {K}{R}{K}^T"
    return (
        Derivation("Conditioning a Gaussian, and the Kalman update", assume=sizes)
        .note(
            "Two jointly Gaussian vectors have covariances {} and {}, and cross-covariance {}. The"
            " conditional mean of the first is its best linear estimate from the second.", A, B, C
        )
        .start(rf"\operatorname{{tr}}({residual})", name="E")
        .because("With a gain {}, the mean squared error is", G)
        .differentiate(G).set_to_zero().solve(best).label("regression")
        .start(residual.replace(G, best), name=r"\mathbf{S}")
        .because("The conditional covariance is that of the error")
        .substitute().expand().label("conditional-covariance")
        .heading("The Kalman update")
        .note("A state of covariance {} is measured through {}, with noise covariance {}.", P, H, R)
        .start(rf"\operatorname{{tr}}({updated})", name="J")
        .because("With a gain {}, the mean squared error is", K)
        .differentiate(K).set_to_zero().solve(K).label("gain")
    )  # fmt: skip
