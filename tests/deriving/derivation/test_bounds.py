"""Inequalities, proportionality and argmax."""

import pytest

from derive import Derivation, FalseStep, StepError


def start(formula, assume=(), **options):
    return Derivation(assume=assume).start(formula, **options)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (lambda: start(r"\ln E[X]", "$X > 0$").jensen(), "ln(E[X]) ≥ E[ln(X)]"),
        (lambda: start(r"-E[e^X]").jensen(), "−E[exp(X)] ≤ −exp(E[X])"),
        (lambda: start(r"-\sum_x p(x) \ln \frac{q(x)}{p(x)}").jensen().evaluate(), "≥ 0"),
        (lambda: start(r"P(X^2 \ge a)", "$a > 0$").markov(), "≤ E[X²]/a"),
        (lambda: start(r"E[X Y]^2").cauchy_schwarz(), "≤ E[X²]E[Y²]"),
        (lambda: start(r"\mathbf{a}^T \mathbf{b}").cauchy_schwarz(), "aᵀb ≤ ‖a‖‖b‖"),
        (lambda: start(r"1 - \ln x", "$x > 0$").bound(r"\ln u \le u - 1").simplify(), "≥ 2 − x"),
        (lambda: start("x^2 + 1").then(r"\ge 2x").then("> 2x - 1"), "x² + 1 > 2x − 1"),
        (lambda: start(r"a e^{b - x^2}").proportional("x"), "∝ exp(−x²)"),
        (lambda: start("a x + b").drop_constants("x"), "= ax + const"),
        (lambda: start("a x + b", variable="x").then(r"a (x + 1) + \text{const}"), "+ const"),
        (lambda: start(r"\arg\max_x (c - 2 f(x))").drop_constants(), "= argminₓ f(x)"),
        (lambda: start("b - a x < 0", "$a > 0$").solve("x"), "x > b/a"),
        (lambda: start("x < y").scale(-2), "−2x > −2y"),
    ],
)
def test_a_bound_has_the_right_sign(page, expected):
    assert repr(page().last).endswith(expected)


@pytest.mark.parametrize(
    "page",
    [
        lambda: start(r"\ln \sum_{i=1}^n w_i a_i", ["$w_i > 0$", "$a_i > 0$"]).jensen(),
        lambda: start(r"E[X^3]").jensen(),
        lambda: start(r"c \ln E[X]", "$X > 0$").jensen(),
        lambda: start(r"P(X \ge a)", "$a > 0$").markov(),
        lambda: start(r"P(X^2 \ge a)").markov(),
        lambda: start(r"\ln x", "$x > 0$").bound(r"\ln u \le u - 2"),
        lambda: start("x^2 + 1").then(r"\le 2x"),
        lambda: start("x^2 + 1").then(r"\ge 2x").then(r"\le 2x + 1"),
        lambda: start("a x + b", variable="x").then(r"\propto x"),
        lambda: start("a x + b", variable="x").then(r"x + \text{const}"),
        lambda: start(r"\arg\max_x c f(x)").then(r"\arg\max_x f(x)"),
        lambda: start("a x < b").solve("x"),
        lambda: start("x < y").scale("c"),
        lambda: start("x < y").then("-x < -y"),
    ],
)
def test_a_bound_whose_conditions_fail_is_refused(page):
    with pytest.raises(StepError):
        page()


def test_probabilities_agree_if_their_events_do():
    tail = start(r"P(X \ge a)", "$t > 0$")
    assert repr(tail.then(r"P(tX \ge ta)").last) == "P(X ≥ a) = P(tX ≥ ta)"
    with pytest.raises(FalseStep):
        tail.then(r"P(tX \ge a)")


def test_constraints_in_a_row_share_a_lagrangian_with_the_signs_of_a_minimum():
    page = start("x^2").subject_to(r"x \ge 1", "a").subject_to(r"x \le 3", "b")
    assert [repr(row) for row in page][1:] == ["L = x² − a(x − 1) + b(x − 3)"]
    assert repr(page.complementary_slackness().last) == "b(x − 3) = 0"
