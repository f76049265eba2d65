"""The gradient and the Hessian of logistic regression."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    w, x = r"\mathbf{w}", r"\mathbf{x}_i"
    samples = {r"\mathbf{X}": f"{x}^T", r"\mathbf{p}": "p_i", r"\mathbf{y}": "y_i"}
    return (
        Derivation("Logistic regression", indices=["i"])
        .start(rf"\frac{{1}}{{1 + e^{{-{w}^T {x}}}}}", name="p_i")
        .because("The model's probability that sample {} has the label {} is", x, "y_i = 1")
        .differentiate(w)
        .heading("The gradient")
        .start(r"-\sum_{i=1}^N (y_i \ln p_i + (1 - y_i) \ln(1 - p_i))", name="E")
        .because("The cross-entropy is")
        .differentiate(w).label("gradient sum")
        .in_matrix_form(samples).box("gradient")
        .heading("The Hessian")
        .differentiate(w, of="gradient sum").because("differentiate again")
        .in_matrix_form(diagonals={r"\mathbf{R}": "p_i (1 - p_i)"}).box("hessian")
        .note("The weights in {} are positive, so the cross-entropy is convex.", r"\mathbf{R}")
    )  # fmt: skip
