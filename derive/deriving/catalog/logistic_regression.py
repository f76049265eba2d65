"""The gradient and the Hessian of logistic regression."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    score, w = r"\mathbf{w}^T \mathbf{x}_i", r"\mathbf{w}"
    return (
        Derivation("Logistic regression", indices=["i"])
        .define("p_i", rf"\frac{{1}}{{1 + \exp(-{score})}}")
        .because("The model's probability for sample {} is", "i")
        .start(rf"\sum_{{i=1}}^N (\ln(1 + \exp({score})) - y_i {score})", name="E")
        .because("The cross-entropy is")
        .differentiate(w)
        .then(r"\sum_{i=1}^N (p_i - y_i) \mathbf{x}_i").because("The gradient is").label("gradient")
        .differentiate(w).because("Differentiate again, for the Hessian").label("hessian")
        .start("p_i (1 - p_i)").because("Each sample's weight in it is")
        .substitute()
        .then(rf"\frac{{\exp(-{score})}}{{(1 + \exp(-{score}))^2}}")
    )  # fmt: skip
