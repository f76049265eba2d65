"""--fix changes only what has one possible meaning, and only inside the project."""

from pathlib import Path

import pytest

from tests.app.project.samples import WARNED, run


def fixed(course, formula):
    course({"a.md": f"$$y = {formula}$$"})
    report = run("check", "a.md", "--fix").output
    return Path("a.md").read_text()[6:-2], report


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\sqrt(x+1) + 2", r"\sqrt{x+1} + 2"),
        (r"\sqrt[3](x+1)", r"\sqrt[3]{x+1}"),
        (r"\frac(a+b)(c+d)", r"\frac{a+b}{c+d}"),
        ("e^(x+1) + e^(x)", "e^{x+1} + e^{x}"),
        ("2^(n+1)", "2^{n+1}"),
        ("x^(1/2) + x^(-1)", "x^{1/2} + x^{-1}"),
        ("x^(i) + e^(k)", "x^{(i)} + e^{(k)}"),
    ],
)
def test_brackets_with_one_meaning_are_mended(course, typed, meant):
    assert fixed(course, typed)[0] == meant


@pytest.mark.parametrize(
    "typed",
    [
        "x_(n) - x_(1)",
        "x_(k+1)",
        "f^(n+1)(x)",
        r"\theta^(t+1)",
        "(fg)^(n-1)",
        r"\sqrt(x)^2",
        r"\sqrt(x-1)(x+1)",
        r"\frac1(x+1)^2",
        r"\newcommand{\both}[1]{\sqrt#1 + #1^2} \both{(a+b)}",
    ],
)
def test_brackets_with_two_meanings_are_reported_and_left(course, typed):
    after, report = fixed(course, typed)
    assert after == typed
    assert "round-brackets" in report


def test_the_patch_for_an_order_statistic_keeps_its_brackets(course):
    course({"a.md": "$$R = x_(n) - x_(1)$$"})
    assert "+$$R = x_{(n)} - x_{(1)}$$" in run("check", "a.md", "--diff").output


@pytest.mark.parametrize("named", ["course", "course/a.md", "course/linked/b.md"])
def test_no_file_outside_the_project_is_rewritten(course, named):
    course({"outside/b.md": WARNED, "course/derive.toml": ""})
    Path("course/a.md").symlink_to("../outside/b.md")
    Path("course/linked").symlink_to("../outside")
    result = run("check", named, "--fix")
    assert Path("outside/b.md").read_text() == WARNED
    assert result.exit_code == 2
    assert "outside the project" in result.stderr


def test_a_link_inside_the_project_is_followed_and_kept(course):
    course({"course/sub/b.md": WARNED})
    Path("course/a.md").symlink_to("sub/b.md")
    Path("alias").symlink_to("course")
    assert run("check", "alias", "--fix").exit_code == 0
    assert Path("course/a.md").is_symlink()
    assert "sqrt{" in Path("course/sub/b.md").read_text()
