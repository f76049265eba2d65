"""Explicit claims, from their text to their verdict."""

import json
import pickle
from pathlib import Path

import pytest
from click.testing import CliRunner

import derive
from derive.app.cli import main
from derive.judging.explicit import UnreadableGiven, verify_claim

HOLDS = ("proved", "tested")
ROWS = [
    line.split(" ## ")
    for line in (Path(__file__).parent / "claims.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]


def verdict(claim, *given):
    return verify_claim(claim, given, repair=False).verdict


@pytest.mark.parametrize(("given", "true", "false"), ROWS, ids=[row[1][:50] for row in ROWS])
def test_a_claim_is_confirmed_and_its_false_twin_refuted(given, true, false):
    hypotheses = [] if given == "-" else given.split(" ;; ")
    assert verdict(true, *hypotheses) in HOLDS
    assert verdict(false, *hypotheses) == "wrong"


def test_a_sample_of_the_shared_claims_has_no_false_verdict(shared):
    cases = json.loads((shared / "cases" / "claims.json").read_text("utf-8"))[::12]
    found = [[verdict(case[k], *case["given"]) for k in ("true", "false")] for case in cases]
    assert not any(true == "wrong" or false in HOLDS for true, false in found)
    assert sum(true in HOLDS and false == "wrong" for true, false in found) >= 0.9 * len(cases)


@pytest.mark.parametrize(
    ("claim", "given", "said"),
    [
        ("x = x", ["x > 0", "x < 0"], "may contradict"),
        ("x = 1", ["e^x = 0"], "may contradict"),
        (r"\sum_{k=1}^n \frac1k > \ln(n + 1)", ["n is a positive integer"], "strict"),
        (r"\ln\ln x \le 10", ["x > 3"], "closing in"),
        (r"\ln\ln(1/x) \le 10", ["0 < x < 0.1"], "closing in"),
        (r"\sum_{k=1}^n 1/k^2 \le 1.6449", [], "closing in"),
        (r"\|x\|_1 \le 10 \|x\|_2", [r"x \in \mathbb{R}^n"], "larger n"),
        (r"\sin x + \sin(\sqrt2 x) + \sin(\sqrt3 x) \le 2.99", [], "waves"),
        (r"\min_{0 < x < 1} x = 0", [], "not reached"),
        (r"\arg\max_{x \in \{-1,1\}} x^2 = 1", [], "several places"),
        (r"\max_{0 \le x \le 1} \lfloor x \rfloor = 0", [], "jump"),
        ("f^{-1}(f(x)) = x", ["f(x) = x^3 - x"], "no inverse"),
        (r"\lim_{x \to a} f(x) = f(a)", ["f is a function"], "continuous"),
        (
            r"\mathrm{Var}(X + Y) = 2",
            [r"X \sim N(0, 1)", r"Y \sim N(0, 1)"],
            "depend on each other",
        ),
        (r"\sum_{i=1}^n (x_i - \bar x) = 0", [], "x̄"),
        (r"\sum_{n=0}^\infty (a_n - a_{n+1}) = a_0", [], "telescope"),
        ("f'(x) = 0", ["f(x + 1) = f(x) for all x"], "very simple functions"),
        (r"P(X \le a) = P(X < a)", ["X is a continuous random variable"], "few outcomes"),
        (r"\frac{d}{dx} y^2 = 0", ["e^y = x"], "function of x"),
        (r"\ln(x^2) = 2 \ln x", ["x < 0"], "no value"),
        (r"1/2x = x/2", [], "brackets"),
        (r"x + \frac{1}{ = 2", [], "never closed"),
        ("f(1) \\le f(2)", ["f is a bijection", "f(0) < f(1)"], "need not be monotone"),
        ("c = 0", ["f(x) = |x^2 - 1|", "$c$ is a critical point of $f$"], "kink"),
        ("a_1 = 0", ["$a_n$ is a geometric sequence with ratio $0$"], "starts at the index 0"),
        (r"\gcd(n^{17} + 9, (n + 1)^{17} + 9) = 1", ["n is an integer"], "too rare"),
        (r"|A| \le 5", ["$A$ is a set"], "larger A"),
        (r"|A| \le |B|", ["$A$ and $B$ are sets", r"A \subseteq B"], "what A is"),
        (r"\operatorname{corank} A = 0", ["A is a square matrix"], "what corank is"),
        (r"\mathcal{F}\{1\}(s) = 0", [], "does not say what"),
        ("F = m a", ["$F$ is the force", "$m$ is the mass"], "what F is"),
        ("y = 0", [r"y = \operatorname{erfi}(0)"], "what erfi is"),
        (r"x + y \to a + b", [r"x \to a", r"y \to b"], "several of its letters"),
        (
            r"P(\max_{1 \le i \le 2} U_i \le 1/2) = 1/4",
            [r"U_i \sim U(0, 1)", "U_i are iid"],
            "kinks",
        ),
        (r"\frac{d}{d\theta} E_\theta[X] = 0", ["X is random"], "how its law varies"),
        ("", [], "missing"),
    ],
)
def test_what_points_cannot_settle_is_unchecked_with_its_reason(claim, given, said):
    step = derive.verify(claim, given)
    assert step.verdict == "unchecked"
    assert said in step.message


@pytest.mark.parametrize(
    "given",
    [
        "x is nice",
        "$x$ is a vector in a cone",
        "x",
        "x > 0 usually",
        r"x \ll 1",
        "$x > $",
        "",
    ],
)
def test_a_given_that_cannot_be_read_is_named(given):
    with pytest.raises(UnreadableGiven) as caught:
        derive.verify("x = x", [given])
    assert f"“{given}”" in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_bound_by_pi_does_not_make_it_a_variable():
    assert verdict(r"\theta = 2\arctan t", r"-\pi < \theta < \pi", r"t = \tan(\theta/2)") in HOLDS


def test_a_wrong_claim_has_a_counterexample_and_a_fix_that_holds():
    step = derive.verify("p*q/(1 - q)**2 = q/p**2", ["q = 1 - p", "0 < p < 1"])
    assert set(step.counterexample) == {"p", "q"}
    assert step.fix == "p*q/(1 - q)**2 = q/p"


def test_a_chain_is_as_weak_as_its_weakest_link():
    assert verdict("x^2 - 1 = (x - 1)(x + 1) = (1 + x)(x - 1)") == "proved"
    assert verdict("x^2 - 1 = (x - 1)(x + 1) = (x - 1)^2") == "wrong"


def test_what_is_taken_for_granted_is_listed():
    assert "for all x" in "".join(derive.verify("f'(3) = 6", ["f(x) = x^2"]).conditions)
    assert (
        "y is a function of x" in derive.verify(r"\frac{d}{dx} y^2 = 2y \frac{dy}{dx}").conditions
    )
    assert "X is random" in derive.verify("E[aX] = a E[X]").conditions


def test_declared_shapes_that_clash_are_wrong():
    step = derive.verify("A x = x", ["A is an m x n matrix", r"x \in \mathbb{R}^m"])
    assert (step.verdict, step.code) == ("wrong", "shape-clash")


def test_macros_apply_to_the_claim_and_its_givens():
    macros = r"\newcommand{\sq}[1]{#1^2}"
    assert verify_claim(r"y = \sq{x}", [r"$y - \sq{x} = 0$"], macros).verdict in HOLDS


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["(a + b)² = a² + 2ab + b²"], 0, "proved"),
        (["-x**2 <= 0"], 0, "proved"),
        (["(a + b)² = a² − 2ab + b²"], 1, "counterexample"),
        (["x = x", "--given", "x is nice"], 2, "“x is nice”"),
        (["x = x", "--given", "x > 1", "--given", "x < 0"], 2, "contradict"),
    ],
)
def test_the_command_says_its_verdict_in_its_status(arguments, status, said):
    done = CliRunner().invoke(main, ["verify", *arguments])
    assert done.exit_code == status
    assert said in done.output


def test_the_json_is_one_step():
    done = CliRunner().invoke(main, ["verify", "2 + 2 = 5", "--format", "json"])
    assert json.loads(done.output)["verdict"] == "wrong"
