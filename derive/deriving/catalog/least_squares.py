"""Least squares, and ridge regression."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    error, w = r"\|\mathbf{y} - \mathbf{X}\mathbf{w}\|^2", r"\mathbf{w}"
    sizes = [r"$\mathbf{X}$ is an $n \times d$ matrix", r"$\lambda > 0$"]
    return (
        Derivation("Least squares and ridge regression", assume=sizes)
        .start(error, name="E").because("The squared error is")
        .differentiate(w).set_to_zero().solve(w).box("least-squares")
        .heading("Ridge regression")
        .start(rf"{error} + \lambda \|{w}\|^2", name="J").because("With a penalty it is")
        .differentiate(w).set_to_zero().solve(w).box("ridge")
        .note("The penalty makes the matrix positive definite, so the inverse always exists.")
    )  # fmt: skip
