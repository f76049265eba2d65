import numpy as np
import pytest

h, v = np.array([0.5, 2.0, 3.0]), np.array([1.0, 4.0, 9.0])
H = np.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize(
    ("formula", "arguments", "expected"),
    [
        (r"\mathbf v \odot (1 - \mathbf h^2)", {"h": h, "v": v}, v * (1 - h**2)),
        (r"1 - \tanh^2(\mathbf h)", {"h": h}, np.cosh(h) ** -2),
        (r"\mathbf h^{\odot -1/2} + \mathbf h^{\odot a}", {"h": h, "a": 3}, h**-0.5 + h**3),
        (r"\mathbf H^{\circ 3}", {"H": H}, H**3),
        (r"\mathbf h \oslash \mathbf v", {"h": h, "v": v}, h / v),
        (
            r"\frac{\mathbf h}{\sqrt{\mathbf v} + \epsilon}",
            {"h": h, "v": v, "epsilon": 1},
            h / [2, 3, 4],
        ),
    ],
)
def test_entrywise_powers(compiled, formula, arguments, expected):
    np.testing.assert_allclose(compiled(rf"$$\mathbf f = {formula}$$", "f")(**arguments), expected)


def test_the_square_of_a_vector_is_not_guessed_at(compiled):
    with pytest.raises(ValueError, match="no powers"):
        compiled(r"$$f = \mathbf v^2$$", "f")


@pytest.mark.parametrize(
    "sums", [r"\sum_{1 \le i < j \le n}", r"\sum_{i=1}^n \sum_{j<i}", r"\sum_i \sum_{j>i}"]
)
def test_sums_over_pairs(compiled, sums):
    assert compiled(f"$$f = {sums} x_i x_j$$", "f")(x=[1, 2, 3]) == 11
