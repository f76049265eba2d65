"""Conditioning one Gaussian vector on another, and the Kalman update."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    A, B, C, G, H, K, P, R, m, z = (rf"\mathbf{{{letter}}}" for letter in "ABCGHKPRmz")
    u, v = r"\boldsymbol{\xi}", r"\boldsymbol{\epsilon}"
    assumed = [
        rf"${A}$ and ${P}$ are $d \times d$ positive definite matrices",
        rf"${B}$ and ${R}$ are $k \times k$ positive definite matrices",
        rf"${C}$, ${G}$ and ${K}$ are $d \times k$ matrices",
        rf"${H}$ is a $k \times d$ matrix",
        rf"${u} \sim \mathcal{{N}}(0, {P})$", rf"${v} \sim \mathcal{{N}}(0, {R})$",
        f"${u}$ and ${v}$ are independent",
    ]  # fmt: skip
    residual, best = f"{A} - {G}{C}^T - {C}{G}^T + {G}{B}{G}^T", rf"\hat{{{G}}}"
    mean, covariance = (rf"{letter}_{{\mathrm{{new}}}}" for letter in (m, P))
    return (
        Derivation("Conditioning a Gaussian, and the Kalman update", assume=assumed)
        .note(
            "Two jointly Gaussian vectors have covariances {} and {}, and cross-covariance {}. The"
            " conditional mean of the first is its best linear estimate from the second.", A, B, C
        )
        .start(rf"\operatorname{{tr}}({residual})", name="E")
        .because("With a gain {}, the mean squared error is", G)
        .differentiate(G).set_to_zero().solve(best).label("regression")
        .start(residual.replace(G, best), name=r"\mathbf{S}")
        .because("The conditional covariance is that of the error")
        .substitute().expand().box("conditional-covariance")
        .heading("The Kalman gain")
        .note(
            "A state is predicted to be {}, with the error {}. Its measurement {} is {} times the"
            " state, plus the noise {}.", m, u, z, H, v,
        )
        .start(f"{m} + {K} ({z} - {H} {m})", name=mean).label("kalman-correction")
        .because("Correct the prediction with a gain {}, and define", K)
        .start(rf"\operatorname{{Cov}}({u} - {K} ({H} {u} + {v}))", name=covariance)
        .because("The innovation is {}, so the new error has the covariance", f"{H} {u} + {v}")
        .split_expectations()
        .evaluate().label("kalman-spread")
        .start(rf"\operatorname{{tr}}({covariance})", name="J").because("The mean squared error is")
        .differentiate(K).set_to_zero().cancel().label("kalman-stationary")
        .solve(K).box("gain")
        .heading("The updates")
        .resume("kalman-correction").substitute(K).box("mean")
        .resume("kalman-stationary").multiply(right=f"{K}^T").expand().label("kalman-balance")
        .resume("kalman-spread").expand().use("kalman-balance").box("covariance")
    )  # fmt: skip
