"""Assumed equations, constraints and solutions hold later, and nothing else does."""

import pytest

from derive import Derivation, FalseStep, StepError

SYMMETRIC = r"$\mathbf{S}$ is a symmetric $d \times d$ matrix"
DEFINITE = r"$\mathbf{S}$ is a $d \times d$ positive definite matrix"
u, w, m, S = (rf"\mathbf{{{letter}}}" for letter in "uwmS")


def test_an_assumed_equation_holds_and_is_given_as_the_reason():
    page = Derivation(assume=["$a = 1$"]).start("c a")
    assert str(page.then("c").last.reason) == "since a = 1"
    with pytest.raises(FalseStep) as raised:
        page.then("2 c")
    assert raised.value.counterexample["a"] == "1"


def test_assumptions_that_contradict_each_other_prove_nothing():
    with pytest.raises(StepError):
        Derivation(assume=["$a + b = 1$", "$a + b = 2$"]).start("c (a + b)").then("c")


def test_a_constraint_holds_in_later_steps():
    stationary = (
        Derivation(assume=SYMMETRIC).start(f"{u}^T{S}{u}").subject_to(f"1 = {u}^T{u}")
        .differentiate(u).set_to_zero()
    )  # fmt: skip
    assert stationary.then(rf"{u}^T{S}{u} = \lambda").last.kind == "consequence"
    with pytest.raises(FalseStep):
        stationary.then(rf"{u}^T{S}{u} = 2\lambda")


def test_a_condition_that_is_assumed_is_not_asked_for():
    page = Derivation(assume=[DEFINITE, rf"${w}^T {m} \ne 0$"])
    page = page.start(rf"\frac{{({w}^T {m})^2}}{{{w}^T {S} {w}}}").differentiate(w).set_to_zero()
    row = page.then(rf"{w} = \frac{{{w}^T {S} {w}}}{{{w}^T {m}}} {S}^{{-1}}{m}").last
    assert not row.provided


def test_a_solution_is_used_only_when_it_is_substituted():
    page = Derivation().start("x^2 - 2x", name="J").label("J")
    page = page.differentiate("x").set_to_zero().solve("x").resume("J")
    assert repr(page.substitute("x").simplify().last) == "J = −1"
    with pytest.raises(FalseStep):
        page.then("-1")


def test_a_row_that_used_a_constraint_is_not_the_function_to_differentiate():
    page = Derivation(assume="$x + y = 1$").start("x + y + x^2", name="J").then("1 + x^2")
    assert repr(page.differentiate("x").last) == "∂/∂x (1 + x²) = 2x"


def test_a_row_of_a_special_case_cannot_be_used_after_it():
    page = Derivation().start("a x + b").label("general").suppose({"a": 0}).simplify().label("flat")
    with pytest.raises(StepError, match="special case"):
        page.resume("general").use("flat")


def test_a_supposed_matrix_shares_its_size():
    page = Derivation(assume=r"$\mathbf{S}$ is a $d \times d$ matrix").start(f"{w}^T{S}{w}")
    assert repr(page.suppose({S: f"{m}{m}^T"}).last).endswith("wᵀmmᵀw")


@pytest.mark.parametrize(
    ("formula", "row"), [(r"\int_0^1 c \, dx", "c"), (r"\sum_{i=1}^n d", "n d"), ("E[y]", "y")]
)
def test_a_name_is_not_taken_for_a_constant(formula, row):
    page = (
        Derivation(assume="$X$ is random").define("c", "x^2").define("d", "i^2").define("y", "2X")
    )
    with pytest.raises(StepError):
        page.start(formula).then(row)


def test_only_therefore_may_gain_solutions():
    assert Derivation().start("x = 1").therefore("x^2 = 1").last.kind == "consequence"
    with pytest.raises(FalseStep):
        Derivation().start("x = 1").then("x^2 = 1")
    with pytest.raises(FalseStep):
        Derivation().start("x^2 = 1").therefore("x = 1")
