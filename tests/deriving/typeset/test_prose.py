"""What a lecturer would otherwise have to edit."""

import re

import pytest

from derive import Derivation, load_derivation

CHAIN = Derivation().start("(x + 1)^2 - 1", name="y").expand_powers().simplify().factor()


def test_a_chain_has_one_display_with_its_left_side_once_and_its_reasons_beside():
    text = CHAIN.export()
    assert text.count(r"\begin{") == text.count("y &=") == 1
    assert r"&= x (x + 2). && \text{(factor)}" in text


def test_a_sentence_stands_between_the_rows():
    assert r"\intertext{Take out the common factor:}" in (
        CHAIN.because("Take out the common factor").export()
    )


def test_in_brief_only_the_ends_of_a_chain_are_left():
    assert CHAIN.export().count("&=") == 4 and CHAIN.export(detail="brief").count("&=") == 2
    with pytest.raises(ValueError, match="the detail must be"):
        CHAIN.export(detail="short")


@pytest.mark.parametrize(
    ("format", "number", "citation"),
    [("latex", r"\label{roots}", r"By \eqref{roots}"), ("markdown", r"\tag{1}", "By (1)")],
)
def test_a_cited_row_is_numbered(format, number, citation):
    text = CHAIN.box("roots").note("By {}, there are two roots.", "@roots").export(format)
    assert number in text and citation in text and r"\boxed{x (x + 2)}" in text


def test_a_fragment_names_the_packages_that_it_needs():
    plain = Derivation().start("E[X^2]").label("L").then("E[X X]").resume("L").export()
    assert plain.startswith("% Needs \\usepackage{amsmath}\n") and r"\mathbb" not in plain
    assert plain.count("E[X^2]") == 1
    assert "{amsmath,amssymb}" in Derivation().start(r"\mathbb{E}[X^2]").export()


def test_nothing_obvious_is_said():
    text = (
        Derivation(assume=r"$\lambda > 0$")
        .start(r"\ln \prod_{i=1}^n \frac{\lambda^{x_i} e^{-\lambda}}{x_i!}", name=r"\ell")
        .split_logs().differentiate(r"\lambda").set_to_zero().solve(r"\hat\lambda").export()
    )  # fmt: skip
    assert not re.search("integer|provided|simplifies", text)


def test_a_condition_is_said_once():
    assert load_derivation("mixture-em").export().count(r"\lambda \neq 0") == 1


def test_a_hessian_is_a_second_derivative():
    hessian = r"\frac{\partial^2 E}{\partial \mathbf{w} \, \partial \mathbf{w}^T}"
    assert hessian in load_derivation("logistic-regression").export()


def test_slides_reveal_their_rows_in_order():
    slides = CHAIN.export("beamer", reveal=True)
    assert list(dict.fromkeys(re.findall(r"\\uncover<(\d)->", slides))) == ["2", "3", "4"]
    assert "uncover" not in CHAIN.export("beamer")


@pytest.mark.parametrize("detail", ["full", "brief"])
@pytest.mark.parametrize(
    "case",
    [
        lambda page: page.suppose({"q(x)": "p(x)"}),
        lambda page: page.suppose({"q(x)": "p(x)"}).because("the two agree"),
        lambda page: page.abbreviate("c", r"\int q(x) dx").suppose({"q(x)": "p(x)"}),
    ],
)
def test_a_supposition_is_always_stated(case, detail):
    page = case(Derivation().start(r"\int p(x) dx - \int q(x) dx", name="V")).then("0")
    assert "Suppose that $q(x) = p(x)$" in page.export(detail=detail)


def test_in_brief_a_step_still_says_what_it_rests_on():
    text = load_derivation("svm-dual").export(detail="brief")
    assert r"use \eqref{svm-balance} and use \eqref{svm-weights}" in text


def test_what_was_assumed_is_said():
    assumed = [
        r"$\mathbf{P}_{k+1}$ is a positive definite matrix",
        "$n$ is a positive integer",
        "the $X_i$ are independent",
    ]
    page = Derivation(assume=assumed, indices=["i"]).start(r"X_1 + \sum_{i=1}^n X_i")
    text = page.define(r"\mathbf{P}_k", r"2 \mathbf{P}_{k+1}").export()
    assert r"$\mathbf{P}_{k + 1}$ is a symmetric positive definite" in text
    assert "$n$ is a positive integer" in text and "the $X_i$ are independent" in text
