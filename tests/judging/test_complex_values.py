"""Checks that measure or order values also meet complex ones."""

import pytest

from derive import check_text

COMPLEX = r"Let $z \in \mathbb{C}$"


@pytest.mark.parametrize(
    ("note", "verdicts"),
    [
        (COMPLEX + r". $$e^{iz} = 1 + iz + O(z^2)$$", {"tested", "proved"}),
        (COMPLEX + r". $$e^{iz} = 1 + iz + O(z^3)$$", {"wrong"}),
        (COMPLEX + r" and $r > 0$ with $r < z$. $$|z + r| \le |z| + r$$", {"tested", "proved"}),
        (r"$$e^{i\pi/4} = 0.707 + 0.707i$$", {"tested", "given", "unchecked"}),
        (r"$$\int_0^1 e^{ix} dx = 0.84 + 0.46 i$$", {"tested", "given", "unchecked"}),
    ],
)
def test_a_complex_value_is_no_failure(note, verdicts):
    step = check_text(note).steps[-1]
    assert step.code != "internal-error"
    assert step.verdict in verdicts
