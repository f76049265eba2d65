"""The Jacobian of the softmax, and the gradient of its cross-entropy."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    return (
        Derivation("The softmax and its cross-entropy", r"$\sum_{k=1}^K t_k = 1$", indices=["k"])
        .start(r"\frac{e^{a_k}}{\sum_{j=1}^K e^{a_j}}", name="p_k")
        .because("From a score {} for each class, the softmax defines the probabilities", "a_k")
        .differentiate("a_i").box("jacobian")
        .heading("The gradient of the loss")
        .start(r"-\sum_{k=1}^K t_k \ln p_k", name="E")
        .because("With targets {}, the cross-entropy is", "t_k")
        .differentiate("a_i")
        .substitute(r"\sum_{k=1}^K t_k").because("the targets sum to 1").box("gradient")
        .note("The gradient is the prediction less the target, as it is for least squares.")
    )  # fmt: skip
