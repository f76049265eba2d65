"""Fisher's linear discriminant."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    w, within, between = r"\mathbf{w}", r"\mathbf{S}_W", r"\mathbf{S}_B"
    gap = r"(\mathbf{m}_2 - \mathbf{m}_1)"
    assumed = [rf"${within}$ is a $d \times d$ positive definite matrix", rf"${w}^T {gap} \ne 0$"]
    return (
        Derivation("Fisher's linear discriminant", assume=assumed)
        .note(
            "Two classes have means {} and {}, and the within-class scatter {}. We project them"
            " onto a direction {}.", r"\mathbf{m}_1", r"\mathbf{m}_2", within, w,
        )
        .start(rf"\frac{{({w}^T {gap})^2}}{{{w}^T {within} {w}}}", name="J")
        .because("The squared gap between the projected means, over their scatter, is")
        .abbreviate(between, f"{gap} {gap}^T").label("criterion")
        .heading("The best direction")
        .differentiate(w).set_to_zero().cancel()
        .eigenvalue_equation(w).label("fisher-eigenvector")
        .substitute(between)
        .solve_direction(w).box("direction")
    )  # fmt: skip
