"""The dual of the hard-margin support vector machine."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    w, margin = r"\mathbf{w}", r"y_i (\mathbf{w}^T \mathbf{x}_i + b) \ge 1"
    return (
        Derivation("The dual of the support vector machine", indices=["i"])
        .note("Each sample {} has a label {}, which is 1 or {}.", r"\mathbf{x}_i", "y_i", "-1")
        .start(rf"\frac{{1}}{{2}} \|{w}\|^2", name="J")
        .because("The margin is widest at the minimum of")
        .subject_to(margin, multiplier=r"\alpha_i", for_each="i = 1..N")
        .expand().split_sums().label("lagrangian")
        .heading("The stationary point")
        .differentiate(w).set_to_zero().solve(w).box("svm-weights")
        .differentiate("b").set_to_zero().scale(-1)
        .label("svm-balance")
        .complementary_slackness()
        .note("So only the samples on the margin, the support vectors, have a nonzero multiplier.")
        .heading("The dual problem")
        .resume("lagrangian")
        .use("svm-balance")
        .use("svm-weights", reverse=True)
        .simplify()
        .use("svm-weights")
        .combine_sums().box("dual")
        .note("This is maximised over all {} that meet {}.", r"\alpha_i \ge 0", "@svm-balance")
    )  # fmt: skip
