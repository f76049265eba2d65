import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.app.cli.compare import command
from derive.app.comparing import compare

EXPONENTIAL = Path(__file__).parent / "exponential"
KEY, ANSWERS = EXPONENTIAL / "key.md", EXPONENTIAL / "answers"
TABLE = {
    "answer-only.md": ["missing", "agrees"],
    "mean.typ": ["agrees", "agrees"],
    "negated.md": ["missing", "differs (line 4)"],
    "no-limits.wiki": ["agrees", "agrees"],
    "theta.tex": ["agrees", "agrees"],
    "total.md": ["agrees", "agrees"],
    "undefined-letter.md": ["missing", "undecided"],
    "unfinished.md": ["agrees", "missing"],
    "unknown-command.md": ["missing", "undecided"],
    "upside-down.md": ["agrees", "differs (line 3)"],
    "wrong-derivative.md": ["agrees", "differs (line 2)"],
    "wrong-start.md": ["differs (line 1)", "differs (line 1)"],
}
RIDGE = r"$$\mathbf{w} = (\mathbf{X}^T\mathbf{X} + \lambda \mathbf{I})^{-1}\mathbf{X}^T\mathbf{y}$$"
ROOTS = r"$$x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$"
VARIANCE = r"""$$\hat\mu = \frac1n\sum_{i=1}^n x_i$$
$$\hat\sigma^2 = \frac1n\sum_{i=1}^n (x_i - \hat\mu)^2$$"""
SHARE = r"$$m = \frac{p}{p + q}$$"
SPREAD = r"$$d = (\mu_1 - \mu_2)^2 / (\sigma_1^2 + \sigma_2^2)$$"
LINE = r"$$\boxed{2x + 4y = 6}$$"
POSTERIOR = r"$$p(\theta \mid D) \propto \theta^k (1 - \theta)^{n - k}$$"
CASES = [
    (RIDGE, r"$$w = X^T (X X^T + \lambda I)^{-1} y$$", "agrees"),
    (RIDGE, r"$$\hat w = (X^T X + \alpha I)^{-1} X^T y$$", "agrees"),
    (RIDGE, r"$$w = (X^T X - \lambda I)^{-1} X^T y$$", "differs"),
    (RIDGE, r"Let $\lambda = 0$. $$w = (X^T X)^{-1} X^T y$$", "differs"),
    (ROOTS, r"$$x = -\frac{b \mp \sqrt{D}}{2a}$$ where $D = b^2 - 4ac$.", "agrees"),
    (ROOTS, r"$$x = \frac{-b \pm \sqrt{D}}{2a}$$ where $D = b^2 + 4ac$.", "differs"),
    (ROOTS, r"$$x = \frac{-b + \sqrt{b^2 - 4ac}}{2a}$$", "differs"),
    (VARIANCE, r"$$\hat\sigma^2 = \frac1N\sum_{n=1}^N x_n^2 - \bar{x}^2$$", "agrees"),
    (VARIANCE, r"$$\hat\sigma = \sqrt{\frac1n\sum_{i=1}^n (x_i - \hat\mu)^2}$$", "agrees"),
    (VARIANCE, r"$$\hat\sigma = \frac1n\sum_{i=1}^n (x_i - \hat\mu)^2$$", "differs"),
    (VARIANCE, r"$$s^2 = \frac1n\sum_{i=1}^n (x_i - \bar x)^2$$", "agrees"),
    (VARIANCE, r"$$s = \frac1n\sum_{i=1}^n (x_i - \bar x)^2$$", "agrees"),
    (VARIANCE, r"$$s^2 = \frac1{n-1}\sum_{i=1}^n (x_i - \bar x)^2$$", "differs"),
    (SHARE, r"$$m = \frac{q}{p + q}$$", "differs"),
    (SHARE, r"$$m = \frac{u}{u + v}$$", "undecided"),
    (r"$$m = \frac{a}{a + b}$$", r"$$m = \frac{\alpha}{\alpha + \beta}$$", "agrees"),
    (r"$$m = \frac{a}{a + b}$$", r"$$m = \frac{\beta}{\alpha + \beta}$$", "not passed"),
    ("$$t = p + 2q$$" + SHARE, r"$$t = u + 2v$$ $$m = \frac{u}{u + v}$$", "agrees"),
    ("$$t = p + 2q$$" + SHARE, r"$$t = u + 2v$$ $$m = \frac{v}{u + v}$$", "not passed"),
    (SHARE, SHARE + r" So $$m = \frac{1}{1 + p/q}$$", "differs"),
    (SHARE, r"$$m = \frac{1}{1 + p/q}$$ or rather " + SHARE, "agrees"),
    (
        SPREAD,
        SPREAD + r"If $\sigma_2 = \sigma_1$, $$d = (\mu_1 - \mu_2)^2 / (2\sigma_1^2)$$",
        "agrees",
    ),
    (SPREAD, r"$$d = (m_1 - m_2)^2 / (v_1 + v_2)$$", "not failed"),
    (r"$$p = \frac13$$", r"$$p \approx 0.33$$", "agrees"),
    (r"$$p = \frac13$$", r"$$p = 0.35$$", "differs"),
    (LINE, "$$x + 2y - 3 = 0$$", "agrees"),
    (LINE, r"$$y = \frac{3 - x}{2}$$", "agrees"),
    (LINE, r"$$x + 2y = 3$$ so $$y = \frac{3 + x}{2}$$", "differs"),
    (POSTERIOR, r"$$p(\theta \mid D) = \binom{n}{k} \theta^k (1 - \theta)^{n - k}$$", "agrees"),
    (POSTERIOR, r"$$p(\theta \mid D) \propto \theta^k (1 - \theta)^n$$", "differs"),
    (r"$$\mathrm{Var}(X) = \lambda^2$$", r"$$E[X] = \lambda^2$$", "missing"),
    (r"$$R \le e^{-t^2}$$", r"$$R \ge e^{-t^2}$$", "undecided"),
    (SHARE, SHARE + r" On reflection, $$m = 1/2$$", "undecided"),
    (SHARE, SHARE + r" With $p = 1$ and $q = 1$, $$m = 1/2$$", "agrees"),
    ("$$f(x) = x^2 + c$$", "$$f(x) = c + x x$$ $$f(0) = c$$", "agrees"),
    ("$$f(x) = x^2 + c$$", "$$f(0) = c$$", "undecided"),
    (SHARE, "No maths here.", "missing"),
]


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


def test_one_table_covers_a_folder_of_answers():
    comparison = compare(KEY, ANSWERS)
    assert comparison.names == ("ℓ", "λ̂")
    assert {Path(f.path).name: list(map(str, f.results)) for f in comparison.files} == TABLE
    rows = [line.split() for line in str(comparison).splitlines()]
    assert ["unfinished.md", "agrees", "missing"] in rows


@pytest.mark.parametrize(("key", "note", "outcome"), CASES)
def test_the_last_result(tmp_path, key, note, outcome):
    (tmp_path / "key.md").write_text(key)
    (tmp_path / "note.md").write_text(note)
    comparison = compare(tmp_path / "key.md", tmp_path)
    (file,) = comparison.files
    assert file.error is None
    if outcome == "not passed":
        assert not comparison.ok
    elif outcome == "not failed":
        assert file.results[-1].outcome in ("agrees", "undecided")
    else:
        assert file.results[-1].outcome == outcome


def test_a_wrong_start_worked_correctly_is_caught_and_traced():
    result = run(KEY, ANSWERS / "wrong-start.md", "--format", "json")
    step = json.loads(result.stdout)["files"][0]["steps"][-1]
    assert (result.exit_code, step["verdict"], step["line"]) == (1, "wrong", 3)
    assert (step["result"], step["outcome"], step["leaves"]) == ("λ̂", "differs", {"line": 1})
    assert step["counterexample"]["n"] != "1"


@pytest.mark.parametrize(
    ("note", "status"),
    [("theta.tex", 0), ("answer-only.md", 0), ("unfinished.md", 1), ("undefined-letter.md", 1)],
)
def test_only_a_confirmed_answer_passes(note, status):
    assert run(KEY, ANSWERS / note).exit_code == status


@pytest.mark.parametrize("format", ["text", "json", "sarif", "github", "html"])
def test_a_bad_file_stops_no_other(tmp_path, format):
    (tmp_path / "a<b>.ipynb").write_text("{")
    shutil.copy(ANSWERS / "wrong-start.md", tmp_path)
    result = run(KEY, tmp_path, "--format", format)
    assert result.exit_code == 2 and "differs" in result.stdout and ".ipynb" in result.stdout
    assert format != "html" or "a<b>" not in result.stdout


@pytest.mark.parametrize(
    ("key", "message"),
    [(None, "neither a file"), ("Words.", "no result"), (r"$$y = \unknown{x}$$", "line 1")],
)
def test_a_key_that_cannot_be_used_is_refused(tmp_path, key, message):
    if key:
        (tmp_path / "key.md").write_text(key)
    result = run(tmp_path / "key.md", KEY)
    assert result.exit_code == 2 and message in result.stderr


def test_a_slip_in_one_result_is_not_blamed_for_another(tmp_path):
    (tmp_path / "key.md").write_text("$$u = a + b$$\n$$v = a b$$")
    (tmp_path / "note.md").write_text("$$u = a - b$$\n$$v = a / b$$")
    (file,) = compare(tmp_path / "key.md", tmp_path).files
    assert [result.leaves.line for result in file.results] == [1, 2]


def test_a_shipped_derivation_is_a_key(tmp_path):
    (note := tmp_path / "ridge.md").write_text(RIDGE)
    outcomes = [each.outcome for each in compare("least-squares", note).files[0].results]
    assert outcomes == ["missing", "agrees"]
    assert run("least-squares", note, "--result", "ridge").exit_code == 0
    assert "it has least-squares, ridge" in run("least-squares", note, "--result", "x").stderr
