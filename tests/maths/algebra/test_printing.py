import pytest

from derive.maths.algebra import build as b
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Op, Operation

x, y, i, n = map(b.symbol, "xyin")
sigma = b.symbol(r"\sigma", b.TWO)
v = b.symbol(r"\mu", i, shape=(n, b.ONE))
A = b.symbol("A", shape=(n, n))
k, size = b.symbol("#7f"), b.symbol("#rows")
normal = b.distribution("normal", b.ZERO, b.ONE)
positive = b.relation(">", x, b.ZERO)

TABLE = [
    (b.power(sigma, b.TWO), r"\sigma_2^2", "σ₂²"),
    (b.symbol(r"\hat{\beta}", i, b.ZERO), r"\hat{\beta}_{i0}", "β̂ᵢ₀"),
    (b.power(b.symbol("x^{()}", n, i), b.TWO), "(x_n^{(i)})^2", "(xₙ⁽ⁱ⁾)²"),
    (b.call(b.symbol(r"\cup"), x, y), r"x \cup y", "x ∪ y"),
    (b.symbol(r"\Delta{\mu}"), r"\Delta{\mu}", "Δμ"),
    (b.subtract(y, b.add(x, b.PI)), r"y - (x + \pi)", "y − (x + π)"),
    (b.multiply(b.negate(b.HALF), x), r"-\frac{1}{2} x", "−½x"),
    (b.multiply(x, b.negate(y)), r"x (-1) y", "x(−1)y"),
    (b.multiply(b.TWO, b.HALF), r"2 \cdot \frac{1}{2}", "2·½"),
    (b.divide(x, b.multiply(b.TWO, y)), r"\frac{x}{2y}", "x/(2y)"),
    (b.add(x, b.multiply(b.PLUS_MINUS, b.sqrt(y))), r"x \pm \sqrt{y}", "x ± √y"),
    (b.power(b.negate(x), b.TWO), "(-x)^2", "(−x)²"),
    (b.multiply(b.function("log", x), y), r"(\ln x) y", "ln(x)y"),
    (b.multiply(b.transpose(v), b.inverse(A), v), r"\mu_i^T A^{-1} \mu_i", "μᵢᵀA⁻¹μᵢ"),
    (b.transpose(b.inverse(A)), "(A^{-1})^T", "(A⁻¹)ᵀ"),
    (b.add(b.identity(n), b.filled(1, A.shape)), r"I + \mathbf{1}", "I + 1"),
    (b.add(b.trace(A), b.determinant(A)), r"\operatorname{tr}(A) + |A|", "tr(A) + |A|"),
    (b.norm(b.vectorise(A)), r"\|\operatorname{vec}(A)\|", "‖vec(A)‖"),
    (b.entry(b.diagonal(A), i), r"[\operatorname{diag}(A)]_i", "[diag(A)]ᵢ"),
    (b.matrix([[x], [y]]), r"\begin{bmatrix} x \\ y \end{bmatrix}", "[x; y]"),
    (b.kronecker(A, b.hadamard(A, A)), r"A \otimes (A \odot A)", "A ⊗ (A ⊙ A)"),
    (b.bind(Op.SUM, b.multiply(i, k), k, b.ONE, size), r"\sum_{j=1}^n i j", "∑ⱼ₌₁ⁿ ij"),
    (b.bind(Op.PRODUCT, b.add(x, i), i), r"\prod_i (x + i)", "∏ᵢ (x + i)"),
    (b.bind(Op.INTEGRAL, y, x, b.ZERO, b.ONE), r"\int_0^1 y \, dx", "∫₀¹ y dx"),
    (b.bind(Op.LIMIT, y, x, b.INFINITY, data=""), r"\lim_{x \to \infty} y", "lim_(x → ∞) y"),
    (b.bind(Op.AT, y, x, b.ONE), r"\left. y \right|_{x=1}", "(y)|ₓ₌₁"),
    (b.bind(Op.OPTIMUM, y, x, data="argmax"), r"\arg\max_x y", "argmaxₓ y"),
    (b.derivative(b.call(y, x), x), r"\frac{\partial}{\partial x} y(x)", "∂/∂x y(x)"),
    (b.expectation(x, y), r"\mathbb{E}[x \mid y]", "E[x | y]"),
    (b.IMAGINARY, r"\mathrm{i}", "i"),
    (b.entrywise(lambda each: b.function("tanh", each), A), r"\tanh(A)", "tanh(A)"),
    (b.matrix_exponential(A), r"\exp(A)", "exp(A)"),
    (b.stack(x, x, b.ONE, y), r"\begin{bmatrix} 1 \\ \vdots \\ y \end{bmatrix}", "[1; …; y]"),
    (b.covariance(x, x), r"\operatorname{Var}(x)", "Var(x)"),
    (b.probability("p", [x], [y]), r"p(x \mid y)", "p(x | y)"),
    (b.density(x, normal), r"\mathcal{N}(x; 0, 1)", "N(x; 0, 1)"),
    (
        b.cases(x, positive, y),
        r"\begin{cases} x & x > 0 \\ y & \text{otherwise} \end{cases}",
        "{x if x > 0; y otherwise}",
    ),
]


@pytest.mark.parametrize(("term", "typeset", "text"), TABLE)
def test_terms_print_as_written(term, typeset, text):
    assert (latex(term), plain(term)) == (typeset, text)


def test_the_table_covers_every_operation():
    assert {part.op for term, *_ in TABLE for part in term.walk()} == set(Operation)


def test_style_sets_bold_and_the_transpose():
    term = b.multiply(x, b.transpose(v), A)
    assert latex(term, Style(bold=True, transpose="t")) == r"x \boldsymbol{\mu}_i^t \mathbf{A}"
