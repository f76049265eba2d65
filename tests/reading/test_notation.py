from fractions import Fraction

import pytest

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op
from derive.reading.candidates.formula import read_formula
from tests.reading.pages import last_link, side_of, term_of

ARRAYS = r"Let $x$ and $y$ be vectors of length $d$, and $A$ a $d \times d$ matrix."


@pytest.mark.parametrize(
    "spellings",
    [
        (r"x^T y", r"x^\top y", r"x^{\mathsf{T}} y", r"x^t y", r"x^\intercal y", "xᵀy"),
        (r"x^T y", r"\langle x, y \rangle", r"x \cdot y", r"\vec{x}^T \mathbf{y}"),
        (r"x^T A y", r"x' A y", r"{x}^{T}{A}{y}", r"x^{\prime} A y"),
        (r"\det A", "|A|", r"\lvert A \rvert", r"\det(A)", r"\operatorname{det}[A]"),
        (r"\|x\|", "||x||", "|x|", r"\left\lVert x \right\rVert_2"),
        (r"\mathrm{tr}(A)", r"\operatorname{Tr} A", r"\text{trace}\{A\}", "tr(A)"),
        (r"(A^T)^{-1}", r"A^{-T}", r"{A^T}^{-1}"),
        (r"e^{-a}", r"\exp(-a)", r"\exp\{-a\}", r"\mathrm{e}^{-a}", "exp(-a)"),
        (r"\ln a", r"\log(a)", r"\log_e a", r"\ln{a}", "ln(a)"),
        (r"\log_2 a", r"\frac{\ln a}{\ln 2}"),
        (r"\frac{a}{2b}", "a/2b", r"{a \over 2b}", r"\dfrac a{2b}"),
        (r"\frac12 a", "1/2 a"),
        (r"\ln(2\pi) \sin(a)", r"\ln 2\pi \sin a"),
        (r"\ln(a) b", r"\ln a \cdot b", r"\ln a \, b"),
        (r"\ln\left((2\pi)^{d}\right)", r"\ln(2\pi)^d"),
        (r"(\cos a)^2", r"\cos^2 a", r"\cos(a)^2"),
        (r"a - b", r"\underbrace{a}_{\text{one}} \cancel{- b}", r"\color{red} a {-} \boxed{b}"),
        (r"\hat{\mu}_1", r"\widehat{\mu_1}", r"\hat\mu_{1}", "μ̂₁"),
        (r"\binom{n}{k}", r"{n \choose k}"),
        ("0.5", "0{,}5", ".5"),
        (r"[a^2 - a]_0^1", r"a^2 - a \Big|_0^1"),
        (r"p(a \mid b)", "p(a|b)", r"\Pr[a \vert b]", r"\mathbb{P}(a \, | \, b)"),
        (r"N(x; y, A)", r"\mathcal{N}(x \mid y, A)", r"\mathrm{Normal}(x | y, A)"),
        (r"E[Z]", r"\mathbb{E}(Z)", r"\langle Z \rangle", r"\mathrm{E}\{Z\}", r"\mathbb{E} Z"),
        (r"\mathrm{Var}(Z)", r"\operatorname{Cov}[Z, Z]", r"\mathbb{V}[Z]", "Var(Z)"),
        (r"\frac{d}{da} f(a)", "f'(a)", r"\frac{\partial f(a)}{\partial a}", "df(a)/da"),
        (r"\frac{d^2}{da^2} f(a)", "f''(a)", r"\partial_a^2 f(a)"),
        (r"\nabla_x f(x)", r"\nabla f(x)", r"\frac{\partial}{\partial x} f(x)"),
        (r"\int_0^1 (a + 1) \, \mathrm{d}a", r"\int_0^1 a + 1 \, da", r"\int\limits_0^1 da (a+1)"),
        (r"\int \frac{1}{a} da", r"\int \frac{da}{a}"),
        (r"[a^2]_0^1", r"\left. a^2 \right|_0^1", r"a^2 \Big|_{a=0}^{a=1}"),
        (r"\sum_{i=1}^n (a_i + b_i)", r"\sum_{i=1}^n a_i + b_i"),
        (r"(\sum_{i=1}^n a_i) + b", r"\sum_{i=1}^n a_i + b"),
        (r"(\prod_i a_i) (\prod_i b_i)", r"\prod_i a_i \prod_i b_i"),
        (r"a_1 + \dots + a_n", r"a_1 + a_2 + \cdots + a_{n}"),
        (r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}", r"\left[\begin{array}{c}1\\2\end{array}\right]"),
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_agree(spellings):
    first, *others = (term_of(latex, ARRAYS) for latex in spellings)
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("before", "latex", "op"),
    [
        ("", "k(k + 3)", Op.MULTIPLY),
        ("", "p(1 - p)", Op.MULTIPLY),
        ("", r"\sigma(a - b)", Op.MULTIPLY),
        (r"$\sigma(z) = 1/z$", r"\sigma(a - b)", Op.CALL),
        ("", "f(a + b)", Op.CALL),
        ("$f = 2a$", "f(a + b)", Op.MULTIPLY),
        ("", "p(x)", Op.PROBABILITY),
        ("$p(x) = 2x$", "p(x)", Op.CALL),
        ("", r"\pi", Op.CONSTANT),
        ("", r"\pi_k", Op.SYMBOL),
        (r"Take the prior $\pi$.", r"\pi", Op.SYMBOL),
        ("", "x'", Op.SYMBOL),
        ("$x'Ax = 1$", "x'", Op.TRANSPOSE),
        ("", "|A|", Op.FUNCTION),
        ("$x^T A x = 1$", "|A|", Op.DETERMINANT),
        (r"$\sum_{t=1}^T a_t = 1$", r"\gamma^T", Op.POWER),
        ("", "a^t", Op.POWER),
        (r"$x^T x = \sum_{i=1}^n x_i^2$", "x_i", Op.ENTRY),
        (r"$\mathbf{w}^T \mathbf{x} + w_0 = 0$", "w_0", Op.SYMBOL),
        ("", r"\mathrm{const}", Op.CONSTANT),
        ("", r"\Gamma(a)", Op.FUNCTION),
        ("", r"\mathrm{KL}[P||Q]", Op.CALL),
        ("", r"a_1 b_1 \cdots a_n b_n", Op.PRODUCT),
        ("", "f'(2a)", Op.AT),
        ("", r"\frac{d f(\hat\mu)}{d\mu}", Op.AT),
        ("", r"\arg\max_k g_k", Op.OPTIMUM),
        ("", r"\begin{cases} 1 & \text{if } a > 0, \\ 0 & \text{otherwise} \end{cases}", Op.CASES),
    ],
)
def test_the_page_decides(before, latex, op):
    assert term_of(latex, before).op is op


def test_a_constant_of_integration_is_unnamed():
    assert last_link(r"$$ \int 2x \, dx = x^2 + C $$").right.term.args[-1] == build.UNNAMED_CONSTANT
    assert term_of("A x^2 + B x + C", "With constant coefficients:").args[-1].op is Op.SYMBOL


def test_expectations_need_no_brackets():
    before = "The variance is"
    assert term_of("E(X - m)^2 + EX^2", before) == term_of("E[(X - m)^2] + E[X^2]", before)


def test_a_page_has_one_letter_for_probability():
    term = term_of("P(a) P(b) p(c)", "We have")
    assert {factor.data for factor in term.args} == {"P"}


def test_subscripts_are_indices_or_part_of_the_name():
    i = build.symbol("i")
    assert term_of("w_{i0}") == build.symbol("w", i, build.ZERO)
    assert term_of(r"\mu_n") == build.symbol(r"\mu_{n}")
    assert term_of(r"\mu_n", r"$\sum_{i=1}^n \mu_i = 1$") == build.symbol(r"\mu", build.symbol("n"))
    assert term_of(r"\sigma_{ML}") == term_of(r"\sigma_\text{ML}")
    assert term_of("B^{(i)}").args == (i,)


def test_decimals_are_exact_and_know_their_last_digit():
    side = side_of("0.54 + 1.125")
    assert side.term.args[0] == build.number(Fraction(27, 50))
    assert side.last_digit == Fraction(1, 100)


@pytest.mark.parametrize(
    ("written", "other"),
    [
        (r"\ln a b", r"\ln(a) b"),
        (r"1/2 a", r"\frac{1}{2a}"),
        (r"\log a", r"\log_2 a"),
        (r"\sum_{i=1}^n a_i + b", r"\sum_{i=1}^n (a_i + b)"),
    ],
)
def test_open_readings_are_offered(written, other):
    link = last_link(f"$$ c = {written} $$")
    assert term_of(other) in [right for _, _, right in link.other_readings()]


def test_a_stated_base_closes_the_reading():
    link = last_link(r"Here $\log$ is the natural logarithm. $$ c = \log a $$")
    assert not list(link.other_readings())


def test_read_formula_keeps_given_shapes():
    d = build.symbol("d")
    x, matrix = build.symbol("x", shape=(d, build.ONE)), build.symbol("A", shape=(d, d))
    (left, right), known = read_formula(r"A \mathbf{x} = s x", ["s > 0"], [x, matrix])
    assert (left, right) == (build.multiply(matrix, x), build.multiply(build.symbol("s"), x))
    assert known.holds(build.symbol("s"), Trait.POSITIVE)


def test_read_formula_does_not_take_an_inequality_for_an_equation():
    assert read_formula("x > 0")[0] == (build.relation(">", build.symbol("x"), build.ZERO),)


@pytest.mark.parametrize("latex", ["", r"a = \foo", "a = 1, b = 2", r"a \approx b"])
def test_read_formula_refuses(latex):
    with pytest.raises(ValueError, match="`"):
        read_formula(latex)
