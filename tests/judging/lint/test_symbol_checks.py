import pytest

from derive import check_text

# Each slip, its kind, and the row as it was meant.
SLIPS = [
    (r"m = \sum_{a} \sum_{a} g(a, b)", "bound-twice", r"m = \sum_{a} \sum_{b} g(a, b)"),
    (r"s = \sum_{i=1}^n g(w_j)", "unused-variable", r"s = \sum_{i=1}^n g(w_i)"),
    (r"L = \lim_{n \to \infty} G(x)", "unused-variable", r"L = \lim_{x \to \infty} G(x)"),
    (r"m = \frac{1}{n} \sum_{i=1}^N w_i", "miscounted", r"m = \frac{1}{N} \sum_{i=1}^N w_i"),
    (
        r"s = a_1 b_1 + a_2 b_2 + a_3 b_2 + a_4 b_4",
        "broken-pattern",
        r"s = a_1 b_1 + a_2 b_2 + a_3 b_3 + a_4 b_4",
    ),
]


def typos(note):
    return [each for each in check_text(note).warnings if each.code == "possible-typo"]


@pytest.mark.parametrize(("slip", "kind", "meant"), SLIPS)
def test_the_slip_is_doubted_and_the_row_that_was_meant_is_not(slip, kind, meant):
    assert [each.evidence for each in typos(f"$${slip}$$")] == [kind]
    assert not typos(f"$${meant}$$")


def test_a_typo_suggests_its_fix_and_applies_none():
    (typo,) = typos(r"$$m = \frac{1}{n} \sum_{i=1}^N w_i$$")
    assert (typo.fix, typo.edits) == (r"\frac{1}{n} \sum_{i=1}^n w_i", ())


def test_an_exemption_covers_a_typo():
    assert not check_text(r"$$m = \sum_{a} \sum_{a} g(a, b)$$ <!-- derive: ignore -->").warnings


def test_a_set_binds_the_letter_of_its_condition():
    page = r"Consider $$\sum_n s_n$$ Put $$t_n = \max \{ s_k : %s \le n \}$$"
    assert not typos(page % "k")
    assert typos(page % "j")
