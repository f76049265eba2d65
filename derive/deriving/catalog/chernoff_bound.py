"""Chernoff's bounds on a tail and on the Bayes error."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    assumed = [r"$X \sim \mathcal{N}(0, \sigma^2)$", "$a > 0$", "$t > 0$", r"$0 < \beta < 1$"]
    first, second = (rf"\mathcal{{N}}(x \mid \mu_{k}, \sigma^2)" for k in "12")
    return (
        Derivation("Chernoff bounds", assume=assumed)
        .heading("The tail of a Gaussian")
        .start(r"P(X \ge a)").because("For every {},", "t > 0")
        .then(r"P(e^{t X} \ge e^{t a})").because("the exponential is increasing")
        .markov()
        .evaluate().because("evaluate the expectation")
        .combine_powers().label("tail-bound")
        .differentiate("t").because("To find the best bound, differentiate")
        .set_to_zero().solve("t")
        .resume("tail-bound").substitute("t").simplify().box("tail")
        .heading("The Bayes error")
        .start(rf"\frac{{1}}{{2}} \int_{{-\infty}}^\infty \min({first}, {second}) \, dx", name="R")
        .because("For two equally likely Gaussian classes with one variance, the error is")
        .bound(r"\min(u, v) \le u^\beta v^{1 - \beta}")
        .integrate().box("chernoff")
        .suppose({r"\beta": r"\frac{1}{2}"}).simplify().label("bhattacharyya")
        .note("This is the Bhattacharyya bound, and with equal variances it is the tightest.")
    )  # fmt: skip
