"""The library as a note meets it, beyond the Gaussian classifier."""

import pytest

from derive import check_text
from derive.text.results import Code, Verdict
from tests.app.project.samples import run

GAMMA = "For the gamma distribution with shape $k$ and {} $c$, the variance is"


def last(prose, formula):
    return check_text(f"{prose}\n\n$${formula}$$\n").steps[-1]


@pytest.mark.parametrize(
    ("prose", "formula", "right", "slip"),
    [
        ("The Poisson distribution is", r"P(N = k) = \frac{e^{-r} r^k}{k!}", "{-r}", "{r}"),
        ("A binomial distribution has", r"P(Y = k) = \binom{m}{k} q^k (1-q)^{m-k}", "m-k", "m+k"),
        ("The variance of a uniform law is", r"\mathrm{Var}(X) = \frac{(b-a)^2}{12}", "b-a", "b+a"),
        (GAMMA.format("rate"), r"\mathrm{Var}(X) = \frac{k}{c^2}", "c^2", "c"),
        ("The sigmoid is", r"\sigma(z) = \frac{1}{1 + e^{-z}}", "-z", "z"),
        ("The cross-entropy is", r"L = -y \log q - (1-y) \log(1-q)", "- (1-y)", "+ (1-y)"),
        ("The Kalman gain is", r"K = P C^T (C P C^T + R)^{-1}", "+ R", "- R"),
        ("Ridge regression gives", r"\hat\beta = (X^T X + \lambda I)^{-1} X^T y", "+", "-"),
        ("Adam corrects the bias:", r"\hat m_t = \frac{m_t}{1 - \beta_1^t}", "1 -", "1 +"),
        ("Its kinetic energy is", r"E = \frac{1}{2} m u^2", "u^2", "u"),
        ("For any events,", r"P(E \cup F) = P(E) + P(F) - P(E \cap F)", "- P", "+ P"),
        ("The sum is", r"\sum_{n=1}^\infty \frac{1}{n^4} = \frac{\pi^4}{90}", "pi^4", "pi^2"),
    ],
)
def test_a_result_is_confirmed_and_its_slip_is_caught(prose, formula, right, slip):
    assert last(prose, formula).verdict in (Verdict.PROVED, Verdict.TESTED)
    assert last(prose, formula.replace(right, slip)).verdict is Verdict.WRONG


def test_the_prose_chooses_between_rival_conventions():
    formula = r"\mathrm{Var}(X) = k c^2"
    assert last(GAMMA.format("scale"), formula).code is Code.KNOWN_RESULT
    assert last(GAMMA.format("rate"), formula).code is not Code.KNOWN_RESULT


def test_a_law_justifies_a_part_of_a_step():
    formula = r"90 \sum_{n=1}^\infty \frac{1}{n^4} + 1 = \pi^4 + 1"
    assert last("", formula).code is Code.KNOWN_RESULT


def test_explain_lists_and_shows_entries():
    assert "kalman.gain" in run("explain", "--results").stdout
    assert r"a \theta^2" in run("explain", "gamma").stdout
    assert "did you mean 'kalman.gain'" in run("explain", "kalman.gian").stderr


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("called = ['x']", "results.mine needs a formula"),
        ("formula = 'a = \\frac{'", "results.mine: cannot read"),
        ("formula = 'a = b'\nleft = '('", "results.mine: missing )"),
        ("formula = 'a = b'\ncaled = 'x'", "did you mean 'called'"),
        ("formula = 3", "results.mine.formula must be text"),
    ],
)
def test_a_bad_entry_in_the_settings_is_named(table, complaint, tmp_path):
    (tmp_path / "derive.toml").write_text(f"[results.mine]\n{table}\n")
    (tmp_path / "note.md").write_text("$$a = a$$")
    result = run("check", str(tmp_path / "note.md"))
    assert (result.exit_code, complaint in result.stderr) == (2, True), result.stderr
