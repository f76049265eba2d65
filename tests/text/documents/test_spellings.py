import pytest

from derive.text.documents.spellings import unspelled


@pytest.mark.parametrize(
    ("stored", "ours"),
    [
        (r"\left(a+b\right)^{2}\leqc", r"(a+b)^{2}\lec"),
        (r"\mathbf{u}^{\top}=\overline{x}", r"\mathrm{\boldsymbol{u}}^{\top}=\bar{x}"),
        (r"\lim\limits_{h\rightarrow0}h=0", r"\lim_{h\to0}h=0"),
    ],
)
def test_a_row_that_an_earlier_release_converted_is_the_same_row(stored, ours):
    assert unspelled(stored) == unspelled(ours)
    assert unspelled(stored) != unspelled(ours + "-1")
