"""Principal component analysis, as the direction of greatest variance."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    u, scatter, centred = r"\mathbf{u}", r"\mathbf{S}", r"(\mathbf{x}_n - \mathbf{m})"
    return (
        Derivation("Principal component analysis", assume=[f"${u}$ is a vector of length $d$"])
        .start(rf"\frac{{1}}{{N}} \sum_{{n=1}}^N ({u}^T {centred})^2", name="V")
        .because("Projected onto {}, the variance of the samples about {} is", u, r"\mathbf{m}")
        .abbreviate(scatter, rf"\frac{{1}}{{N}} \sum_{{n=1}}^N {centred} {centred}^T")
        .label("variance")
        .heading("The direction of greatest variance")
        .subject_to(f"{u}^T {u} = 1", maximise=True)
        .differentiate(u).set_to_zero()
        .eigenvalue_equation(u).box("pca-eigenvector")
        .resume("variance").because("At such a direction the variance is")
        .use("pca-eigenvector")
        .substitute(f"{u}^T {u}").because("since {}", f"{u}^T {u} = 1").box("eigenvalue")
        .note("So the first principal component is the eigenvector with the largest eigenvalue.")
    )  # fmt: skip
