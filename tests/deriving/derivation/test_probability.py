"""The rules of probability, expectations, kernels and integrals against densities."""

import pytest

from derive import Derivation, FalseStep, StepError
from derive.maths.algebra.printing import plain

POSITIVE = ["$a > 0$", "$b > 0$"]
WAITING = [*POSITIVE, "$c > 0$", r"$X \sim \mathrm{Exp}(b)$"]


def start(formula, assume=POSITIVE, **options):
    return Derivation(assume=assume).start(formula, **options)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (lambda: start(r"P(A \mid B)").bayes(), "P(B | A)P(A)/P(B)"),
        (lambda: start(r"p(y \mid x, m)").bayes(), "p(x | y, m)p(y | m)/p(x | m)"),
        (lambda: start("p(x)").sum_rule("z", integral=True).product_rule("z"), "∫ p(x | z)p(z) dz"),
        (lambda: start(r"E[(X - E[X])^2]").split_expectations(), "E[X²] − (E[X])²"),
        (lambda: start(r"\operatorname{Var}(aX + b)").split_expectations(), "a² Var(X)"),
        (lambda: start(r"E[X^2]").use_variances(), "(E[X])² + Var(X)"),
        (lambda: start("E[X^2]", r"$X \sim \mathrm{Exp}(b)$").evaluate(), "2/b²"),
        (lambda: start(r"\int_0^1 t^{a-1}(1-t)^{b-1} dt").integrate(), "Γ(a)Γ(b)/Γ(a + b)"),
        (lambda: start(r"\int_0^\infty t^{a-1} e^{-bt} dt").integrate(), "Γ(a)/b^a"),
        (lambda: start(r"P(X \ge a + c \mid X \ge c)", WAITING).evaluate(), "exp(−ba)"),
        (lambda: start("a x^2 + b x").complete_square("x"), "a(x + b/(2a))² − b²/(4a)"),
        (lambda: start("e^{-a x^2 + b x}").recognise("x"), "N(x; b/(2a), 1/(2a))"),
        (lambda: start("x^a e^{-b x}").recognise("x"), "Gamma(x; a + 1, b)"),
    ],
)
def test_an_operation_gives_the_textbooks_form(page, expected):
    assert plain(page().last.right) == expected


def test_a_stated_row_may_use_bayes_rule():
    tie = Derivation().start(r"a P(\omega_1 \mid x) = b P(\omega_2 \mid x)")
    tie.then(r"a p(x \mid \omega_1) P(\omega_1) = b p(x \mid \omega_2) P(\omega_2)")
    with pytest.raises(FalseStep):
        tie.then(r"a p(x \mid \omega_1) = b p(x \mid \omega_2)")


def test_a_product_splits_only_under_independence():
    assert plain(start("E[X Y]").split_expectations().last.right) == "E[XY]"
    apart = start("E[X Y]", "$X$ and $Y$ are independent").split_expectations()
    assert plain(apart.last.right) in ("E[X]E[Y]", "E[Y]E[X]")


def test_a_vector_square_is_completed_and_recognised():
    sizes = r"$\mathbf{A}$ is a $d \times d$ positive definite matrix"
    kernel = r"\exp(-\frac{1}{2} \mathbf{x}^T \mathbf{A} \mathbf{x} + \mathbf{b}^T \mathbf{x})"
    page = start(kernel, sizes, variable=r"\mathbf{x}").complete_square(name=r"\mathbf{m}")
    assert plain(page.last.where[0][1]) == "A⁻¹b"
    assert plain(page.recognise().last.right) == "N(x; m, A⁻¹)"


@pytest.mark.parametrize(
    ("kernel", "assume"), [("e^{x^2}", ()), ("e^{-x^4}", ()), ("e^{-x^2}", "$x > 0$")]
)
def test_a_kernel_of_no_named_density_is_refused(kernel, assume):
    with pytest.raises(StepError):
        start(kernel, assume).recognise("x")
