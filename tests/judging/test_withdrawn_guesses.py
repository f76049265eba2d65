"""A guess stands while the page is silent, and falls when words that were not read bear on it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import check_text

PRODUCT = r"$$\frac{d}{dt}(L w t) = L w$$"
CANCELLED = "from\n$$3a = 3b$$\nwe get\n$$a = b$$"
# The words that leave the row confirmed, those that do not, and the row.
CASES = [
    ("A strip has the length $L$.", "The length $L$ shrinks in the cold.", PRODUCT),
    ("The length $L$ does not vary.", "Both $L$ and $w$ drift during the day.", PRODUCT),
    ("Here $L$ is the length.", "Here $L$ is adjusted at every moment.", PRODUCT),
    ("Let $T$ be the heat.", "The heat $T$ decays outwards.", r"$$\int_0^R T \, dr = T R$$"),
    ("Let $c$ be a constant.", "Here $c$ fluctuates with $X$.", "$$E[cX] = c E[X]$$"),
    ("For a gas,", "The gas keeps $p^2 V = 7$.", r"$$\frac{d}{dV}(p V^2) = 2 p V$$"),
    ("Let $G$ and $H$ be parameters.", "Let $G$ and $H$ be braids.", "$$G H = H G$$"),
    ("For any numbers $u$ and $v$,", "For any strings $u$ and $v$,", "$$u v = v u$$"),
    ("For any two numbers,", "For any two matrices,", "$$(a b)^2 = a^2 b^2$$"),
    ("Dividing,", "Working modulo 9,", CANCELLED),
    ("Let $\\sigma$ be the spread.", "The spin $\\sigma$ flips.", r"$$\sqrt{\sigma^2} = \sigma$$"),
    ("Let $t$ be positive.", "Let $t$ be negative or positive.", "$$|t| = t$$"),
    ("Let $M$ be a symmetric matrix.", "Let $M$ be an almost symmetric matrix.", "$$M^T = M$$"),
    ("Then", "We take logs to base 10.", r"$$\frac{d}{dx} \log x = \frac{1}{x}$$"),
    ("Let $v$ be a vector.", "Let $v$ be a vector, with the maximum norm.", r"$$\|v\|^2 = v^T v$$"),
    ("Then", "Take the trimmed mean.", r"$$\sum_{i=1}^n y_i = n \bar y$$"),
    ("Let $k = 1$.", "Let $k = 1$. Now let $k > 1$.", "$$k z + z = 2 z$$"),
]


def last_step(words, row):
    return check_text(f"{words}\n{row}\n").steps[-1]


@pytest.mark.parametrize(("silent", "speaking", "row"), CASES)
def test_words_that_bear_on_a_guess_withdraw_it(silent, speaking, row):
    assert last_step(silent, row).verdict in ("proved", "tested")
    assert last_step(speaking, row).verdict not in ("proved", "tested")


made_up_words = st.from_regex(r"(bl|gr|sn|thr)[aeiou](mb|lk|zz|rf)[aou](ck|mp|nt)", fullmatch=True)
SAID_OF_A_LETTER = [
    ("Here ${0}$ {1}s with $t$.", r"$$\frac{{d}}{{dt}}({0} t^2) = 2 {0} t$$"),
    ("The amount ${0}$ {1}s along the way.", r"$$\int_0^1 {0} \, dt = {0}$$"),
    ("Let ${0}$ and $q$ be {1}s.", "$${0} q = q {0}$$"),
]


@settings(max_examples=30)
@given(st.sampled_from(SAID_OF_A_LETTER), st.sampled_from("abckmL"), made_up_words)
def test_any_unread_word_about_a_letter_withdraws_its_guess(case, letter, word):
    words, row = (text.format(letter, word) for text in case)
    assert last_step("Then", row).verdict == "proved"
    assert last_step(words, row).verdict not in ("proved", "tested")


def test_a_guess_is_named_whether_it_stands_or_falls():
    assert "L does not change with t" in last_step("Then", PRODUCT).conditions
    message = last_step("The length $L$ shrinks in the cold.", PRODUCT).message
    assert "L does not change with t, but line 1" in message
    assert "shrinks in the cold" in message


def test_a_declaration_restores_it():
    words = "The length $L$ shrinks in the cold. <!-- derive: L is a constant -->"
    assert last_step(words, PRODUCT).verdict == "proved"
