"""Formulas that a note only quotes."""

import pytest

from derive import check_text
from derive.text.results import Code, Verdict

SCALAR = "The normal density with mean $m$ and standard deviation $s$ is"
VARIANCE = "The normal density with mean $m$ and variance $v$ is"
VECTOR = r"For a vector $\mathbf{x}$ with $d$ features, the Gaussian density is"
CLASSES = "The classes are Gaussian, and the discriminant of class $k$ is"
BELL = r"\exp\left(-\frac{(x-m)^2}{2s^2}\right)"
OFFSET = r"(\mathbf{x}-\boldsymbol\mu_k)"
FORM = rf"{OFFSET}^T \Sigma_k^{{-1}} {OFFSET}"
DENSITY = (
    rf"p(\mathbf{{x}}) = \frac{{1}}{{(2\pi)^{{d/2}} |\Sigma_k|^{{1/2}}}} \exp(-\frac12 {FORM})"
)
QDA = rf"g_k(\mathbf{{x}}) = -\frac12 {FORM} - \frac12 \ln|\Sigma_k| + \ln \pi_k"
LDA = (
    r"\delta_k(\mathbf{x}) = \mathbf{x}^T \Sigma^{-1} \boldsymbol\mu_k"
    r" - \frac12 \boldsymbol\mu_k^T \Sigma^{-1} \boldsymbol\mu_k + \log \pi_k"
)
LINE = r"\delta_k(x) = x \frac{\mu_k}{\sigma^2} - \frac{\mu_k^2}{2\sigma^2} + \log \pi_k"
BALLS = rf"g_k(\mathbf{{x}}) = -\frac{{\|{OFFSET[1:-1]}\|^2}}{{2\sigma^2}} + \ln P(\omega_k)"
LOG = r"\ln p(x) = -\frac12 \ln(2\pi) - \ln s - \frac{(x-m)^2}{2 s^2}"
CONSTANT = r"\ln p(x) = -\frac{(x-m)^2}{2 s^2} + \text{const}"
WEIGHTS = (
    r"g_k(\mathbf{x}) = \mathbf{x}^T \mathbf{A}_k \mathbf{x} + \mathbf{b}_k^T \mathbf{x} + c_k$$"
    "\nwhere\n"
    r"$$\mathbf{A}_k = -\frac12 \Sigma_k^{-1}$$ $$\mathbf{b}_k = \Sigma_k^{-1} \boldsymbol\mu_k$$"
    "\n"
    r"$$c_k = -\frac12 \boldsymbol\mu_k^T \Sigma_k^{-1} \boldsymbol\mu_k"
    r" - \frac12 \ln|\Sigma_k| + \ln\pi_k"
)
UNIVARIATE = rf"f(x) = \frac{{1}}{{s\sqrt{{2\pi}}}} {BELL}"
BY_VARIANCE = r"f(x) = \frac{1}{\sqrt{2\pi v}} e^{-(x-m)^2/(2v)}"


def known(prose, formula):
    steps = check_text(f"{prose}\n\n$${formula}$$\n").steps
    return [step for step in steps if step.code in (Code.KNOWN_RESULT, Code.WRONG_FORMULA)]


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (SCALAR, UNIVARIATE),
        (VARIANCE, BY_VARIANCE),
        ("The standard normal density is", r"\phi(z) = \frac{1}{\sqrt{2\pi}} e^{-z^2/2}"),
        (VECTOR, DENSITY),
        (VECTOR, rf"p(\mathbf{{x}}) = \det(2\pi\Sigma_k)^{{-1/2}} \exp(-\frac12 {FORM})"),
        (SCALAR, LOG),
        (SCALAR, CONSTANT + r" + \ln s"),
        ("The Laplace density is", r"p(x) = \frac{1}{2b} \exp(-|x-m|/b)"),
        (CLASSES, QDA),
        (CLASSES, QDA + r" - \frac{d}{2} \ln 2\pi"),
        (CLASSES, QDA.replace(r"g_k(\mathbf{x})", "q_k")),
        (CLASSES, LDA + r" + \text{const}"),
        (SCALAR, CONSTANT),
        (CLASSES, LDA),
        (CLASSES, LINE),
        (CLASSES, BALLS),
        (CLASSES, WEIGHTS),
    ],
)
def test_a_right_formula_is_proved(prose, formula):
    steps = known(prose, formula)
    assert {(step.verdict, step.code) for step in steps} == {(Verdict.PROVED, Code.KNOWN_RESULT)}


@pytest.mark.parametrize(
    ("prose", "formula", "right", "slip"),
    [
        (SCALAR, UNIVARIATE, "{2s^2}", "{s^2}"),
        (SCALAR, UNIVARIATE, r"s\sqrt{2\pi}", r"\sqrt{2\pi s}"),
        (SCALAR, UNIVARIATE, r"s\sqrt{2\pi}", r"2\pi s^2"),
        (SCALAR, UNIVARIATE, "(-", "("),
        (SCALAR, UNIVARIATE, "x-m", "x+m"),
        (VARIANCE, BY_VARIANCE, r"2\pi v", r"2\pi v^2"),
        (VECTOR, DENSITY, "^{1/2}", ""),
        (VECTOR, DENSITY, "^{d/2}", "^{d}"),
        (VECTOR, DENSITY, "^{-1}", ""),
        (VECTOR, DENSITY, r"-\frac12", "-"),
        (SCALAR, LOG, r"- \ln s", r"+ \ln s"),
        (CLASSES, QDA, r"- \frac12 \ln", r"- \ln"),
        (CLASSES, QDA, r"+ \ln \pi", r"- \ln \pi"),
        (SCALAR, CONSTANT, "{2 s^2}", "{s^2}"),
        (CLASSES, QDA, r"\pi_k", r"\pi_j"),
        (CLASSES, QDA.replace("_k", "_1"), r"\pi_1", r"\pi_2"),
        (CLASSES, LDA, r"- \frac12", "-"),
        (CLASSES, LINE, r"{2\sigma^2}", r"{\sigma^2}"),
        (r"The variance is $\sigma^2$. " + CLASSES, BALLS, r"{2\sigma^2}", r"{2\sigma}"),
        (CLASSES, WEIGHTS, r"_k = -\frac12 \Sigma", r"_k = \frac12 \Sigma"),
        (CLASSES, WEIGHTS, r"- \frac12 \ln", r"+ \frac12 \ln"),
    ],
)
def test_a_slip_is_caught_once_and_its_fix_is_right(prose, formula, right, slip):
    wrong = formula.replace(right, slip)
    (step,) = known(prose, wrong)
    assert (step.verdict, step.code) == (Verdict.WRONG, Code.WRONG_FORMULA)
    assert step.counterexample
    mended = known(prose, wrong.replace(step.span.text.strip(), step.fix))
    assert {step.verdict for step in mended} == {Verdict.PROVED}


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (CLASSES, rf"g_k(\mathbf{{x}}) = {FORM} + \ln|\Sigma_k| - 2\ln \pi_k"),
        (CLASSES, QDA.replace(r" + \ln \pi_k", "")),
        (CLASSES, QDA + r" - \frac12 \ln 2\pi"),
        (CLASSES, r"g_k(x) = -(x - \mu_k)^2 + 2\sigma^2 \ln \pi_k"),
        (CLASSES, rf"g_k(\mathbf{{x}}) = -{FORM}".replace(r"\Sigma_k", r"\Sigma")),
        (SCALAR, f"f(x) = {BELL}"),
        (CLASSES, QDA.replace("g_k", "g_j")),
        (SCALAR, LOG.replace(r"-\frac12 \ln(2\pi)", "")),
        (r"The bivariate Gaussian density is", DENSITY.replace("^{d/2}", "")),
        ("The second class is Gaussian about $-m$, with density", UNIVARIATE.replace("x-m", "x+m")),
        ("The half-normal density is", UNIVARIATE.replace("{1}", "{2}")),
        ("Define a bump, like a Gaussian:", UNIVARIATE.replace("{2s^2}", "{s^2}")),
        ("The score of a player is", LINE.replace(r"{2\sigma^2}", r"{\sigma^2}")),
    ],
)
def test_a_legitimate_or_unnamed_variant_is_left_alone(prose, formula):
    assert not known(prose, formula)


def test_a_discriminant_that_follows_from_a_wrong_density_is_not_blamed_again():
    density, score = DENSITY.replace("^{1/2}", ""), QDA.replace(r"- \frac12 \ln", r"- \ln")
    steps = known(VECTOR, f"{density}$$\n\n{CLASSES}\n\n$${score}")
    assert [(step.line, step.verdict) for step in steps] == [(3, Verdict.WRONG)]


def test_a_precision_matrix_needs_no_inverse():
    formula = QDA.replace("^{-1}", "").replace(r"- \frac12 \ln", r"+ \frac12 \ln")
    (step,) = known(
        r"Let $\Lambda_k$ be the precision matrix. " + CLASSES, formula.replace("Sigma", "Lambda")
    )
    assert step.verdict is Verdict.PROVED


def test_the_prose_decides_whether_a_letter_is_a_variance():
    formula = BY_VARIANCE.replace("v", "s")
    assert [step.verdict for step in known(SCALAR, formula)] == [Verdict.WRONG]
    assert [step.verdict for step in known("The normal density is", formula)] == [Verdict.PROVED]
