import numpy as np
import pytest
from scipy import special

Z = np.array([[0.3, -1.2, 2.0], [1000.0, 999.0, -1000.0]])
W = np.array([[0.5, -1.0, 0.2], [0.1, 0.3, -0.4]])


def test_softmax_does_not_overflow(compiled):
    s = compiled(r"$$\mathbf{s} = \operatorname{softmax}(\mathbf{z})$$", "s")
    np.testing.assert_allclose(s(z=Z), special.softmax(Z, axis=-1), rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        (r"\tanh", np.tanh),
        (r"\operatorname{sigmoid}", special.expit),
        (r"\operatorname{relu}", lambda a: np.maximum(a, 0)),
        (r"\operatorname{softplus}", lambda a: np.logaddexp(0, a)),
    ],
)
def test_a_function_acts_on_each_entry(compiled, name, function):
    h = compiled(rf"$$\mathbf{{h}} = {name}(\mathbf{{W}} \mathbf{{z}}) \odot \mathbf{{b}}$$", "h")
    np.testing.assert_allclose(h(W=W, z=Z, b=[2, 3]), function(Z @ W.T) * [2, 3], rtol=1e-12)


def test_a_complex_argument_is_given_as_its_parts(compiled):
    m = compiled(r"Let $w \in \mathbb{C}$. $$m = |w|^2 + \mathrm{Re}(e^{i t} \bar{w})$$", "m")
    w = 1.5 - 2j
    assert m(w_re=1.5, w_im=-2, t=0.7) == pytest.approx(
        abs(w) ** 2 + (np.exp(0.7j) * w.conjugate()).real
    )


def test_a_complex_sum_comes_back_as_its_parts(compiled):
    note = r"The Fourier transform is $$F = \sum_{n=0}^{N-1} x_n e^{-2 \pi i k n / N}$$"
    expected = np.fft.fft(Z[0])[1]
    np.testing.assert_allclose(compiled(note, "F")(x=Z[0], k=1), [expected.real, expected.imag])


def test_a_complex_matrix_is_refused(compiled):
    with pytest.raises(ValueError, match="only scalars"):
        compiled(r"Let $A \in \mathbb{C}^{n \times n}$. $$B = A A$$", "B")
