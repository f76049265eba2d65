"""Formulas and definitions that have been read before."""

from dataclasses import astuple

import pytest

from derive.text.latex import recent
from derive.text.latex.cleanup import clean
from derive.text.latex.macros import RUNAWAY, Macros
from derive.text.latex.tokens import tokenize

LONG = r"\def\a{xxxxxxxxxx} \def\b{\a\a\a\a\a\a\a\a\a\a} \def\c{\b\b\b\b\b\b\b\b\b\b}"


@pytest.mark.parametrize(
    "formulas",
    [
        [r"x^{\prime\prime} + a ** 2, \dots b"] * 2,
        [r"\def\f#1{#1^2}", r"\f{a+b}", r"\def\f#1{#1^3}", r"\f{a+b}"],
        [r"\providecommand{\g}{1} \g", r"\providecommand{\g}{2} \g", r"\g"],
        [LONG, *[r"\c"] * 30],
    ],
)
def test_the_tokens_are_those_of_a_first_reading(formulas):
    for start in (0, 7):
        kept, fresh = Macros(), Macros()
        for offset, latex in enumerate(formulas, start):
            tokens = recent.tokens_of(latex, offset, kept)
            expected = clean(fresh.expand(tokenize(latex, offset)))
            assert [*map(astuple, tokens)] == [*map(astuple, expected)]
            for token in tokens:
                token.text = "changed by a later pass"
    assert (expected[0].text == RUNAWAY) == (LONG in formulas)


def test_only_so_much_is_kept(monkeypatch):
    monkeypatch.setattr(recent, "MOST_KEPT", 100)
    for number in range(200):
        recent.tokens_of(f"bounded + {number}", 0, Macros())
    assert len(recent._recent._kept) < 10
