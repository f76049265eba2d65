"""What a course holds: each formula's value against NumPy, and its gradients against JAX."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from derive.deriving.compiler.notes import Notes
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.text.documents import read
from tests.codegen.peers import assert_agrees_with_peers

random = np.random.default_rng(0)
u, v, w = random.uniform(0.5, 2, (3, 4))
A, B, X = random.normal(size=(4, 4)), random.normal(size=(2, 3)), random.normal(size=(3, 4))
labels = np.array([2, 1, 2])
W = random.normal(size=(2, 4))
LOSS = special.logsumexp(X @ W.T, axis=1).sum() - (X * W[labels - 1]).sum()
SQUARE = r"Let $\mathbf A \in \mathbb R^{n \times n}$ and $\mathbf b \in \mathbb R^n$. "

CASES = {
    "entrywise product": (
        r"Let $\mathbf h = \tanh(\mathbf z)$."
        r" $$\mathbf f = \mathbf v \odot (1 - \mathbf h \odot \mathbf h)$$",
        {"z": u, "v": v},
        v / np.cosh(u) ** 2,
    ),
    "differences": (
        r"$$f = x_1^2 + \sum_{t=2}^T (x_t - \phi x_{t-1})^2$$",
        {"x": u, "phi": 0.3},
        u[0] ** 2 + ((u[1:] - 0.3 * u[:-1]) ** 2).sum(),
    ),
    "two series in step": (
        r"$$f = \sum_{t=2}^T y_t x_{t-1}$$",
        {"x": u, "y": v},
        v[1:] @ u[:-1],
    ),
    "trapezoids": (
        r"$$f = \frac12 \sum_{i=0}^{n-1} (x_{i+1} - x_i)(y_i + y_{i+1})$$",
        {"x": u, "y": v},
        np.trapezoid(v, u),
    ),
    "a lag that is an argument": (
        r"$$f = \sum_{t=1}^{n-k} x_t x_{t+k}$$",
        {"x": u, "k": 2},
        u[:2] @ u[2:],
    ),
    "convolution": (
        r"$$f = \sum_{i=0}^n z^i \sum_{j=0}^i a_j b_{i-j}$$",
        {"a": u, "b": v, "z": 0.5},
        np.convolve(u, v)[:4] @ 0.5 ** np.arange(4),
    ),
    "pairs": (
        r"$$f = \sum_{i=1}^n \sum_{j=i+1}^n \frac{q_i q_j}{\|\mathbf r_i - \mathbf r_j\|}$$",
        {"q": u[:3], "r": X},
        sum(u[i] * u[j] / np.linalg.norm(X[i] - X[j]) for i in range(3) for j in range(i)),
    ),
    "the others": (
        r"$$f = \sum_{i=1}^n \sum_{j \ne i} \ln|x_i - x_j|$$",
        {"x": u},
        sum(np.log(abs(a - b)) for a in u for b in u if a != b),
    ),
    "running products": (
        r"$$f = \sum_{t=1}^T c_t \prod_{s=1}^{t-1} (1 - h_s)$$",
        {"c": u, "h": v},
        u @ np.cumprod([1, *(1 - v[:-1])]),
    ),
    "risk sets": (
        r"$$f = \sum_{i=1}^n \left(a_i - \ln\sum_{j=i}^n e^{a_j}\right)$$",
        {"a": 500 * u},
        sum(500 * u[i] - special.logsumexp(500 * u[i:]) for i in range(4)),
    ),
    "neighbouring entries": (
        r"Let $\mathbf w \in \mathbb R^d$."
        r" $$f = \|\mathbf w\|_1 + \sum_{j=1}^{d-1} (w_{j+1} - w_j)^2$$",
        {"w": w - 1},
        np.abs(w - 1).sum() + (np.diff(w) ** 2).sum(),
    ),
    "labels": (
        r"$$f = \sum_{i=1}^n \left(-\mathbf w_{y_i}^T \mathbf x_i"
        r" + \ln\sum_{k=1}^K e^{\mathbf w_k^T \mathbf x_i}\right)$$",
        {"w": W, "x": X, "y": labels},
        LOSS,
    ),
    "softmax of a vector": (
        r"$$f = -\sum_{i=1}^n \mathbf y_i^T \ln\operatorname{softmax}(\mathbf W \mathbf x_i)$$",
        {"W": W, "x": X, "y": np.eye(2)[labels - 1]},
        LOSS,
    ),
    "blocks": (
        SQUARE
        + r"$$f = \det\begin{pmatrix} \mathbf A & \mathbf b \\ \mathbf b^T & c \end{pmatrix}$$",
        {"A": A, "b": u, "c": 2},
        np.linalg.det(np.block([[A, u[:, None]], [u, 2]])),
    ),
    "a stacked vector": (
        SQUARE + r"$$\mathbf f = \begin{pmatrix} 1 \\ \mathbf A \mathbf b \end{pmatrix}$$",
        {"A": A, "b": u},
        [1, *A @ u],
    ),
    "Kronecker product": (
        r"Let $\mathbf A \in \mathbb R^{m \times n}$, $\mathbf B \in \mathbb R^{p \times q}$ and"
        r" $\mathbf X \in \mathbb R^{q \times n}$."
        r" $$\mathbf f = (\mathbf A \otimes \mathbf B) \operatorname{vec}(\mathbf X)$$",
        {"A": A, "B": B, "X": X},
        (B @ X @ A.T).ravel("F"),
    ),
    "digamma": (
        r"With the digamma function $\psi$, $$f = \psi(a) - \psi'(a + b) + \psi_1(b)$$",
        {"a": u, "b": v},
        special.digamma(u) - special.polygamma(1, u + v) + special.polygamma(1, v),
    ),
    "inverse error function": (
        r"$$f = \operatorname{erf}^{-1}(p) + \operatorname{erfinv}(p^2)$$",
        {"p": u / 2},
        special.erfinv(u / 2) + special.erfinv(u**2 / 4),
    ),
    "probit": (
        r"$$f = m + s \Phi^{-1}(p)$$",
        {"m": 1, "s": 2, "p": 1e-30},
        1 + 2 * special.ndtri(1e-30),
    ),
    "Huber's loss": (
        r"$$f = \begin{cases} r^2/2 & |r| \le c \\"
        r" c\sqrt{r^2} - c^2/2 & \text{otherwise} \end{cases}$$",
        {"r": 3 * u - 3, "c": 1},
        special.huber(1, 3 * u - 3),
    ),
    "mixture": (
        r"$$f = \sum_{i=1}^n \ln\sum_{k=1}^K \frac{\pi_k}{\sigma_k}"
        r" e^{-(x_i - \mu_k)^2/(2\sigma_k^2)}$$",
        {"x": 100 * u[:3], "pi": u, "mu": v, "sigma": w},
        special.logsumexp(-((100 * u[:3, None] - v) ** 2) / 2 / w**2, 1, u / w).sum(),
    ),
    "binomial": (
        r"$$f = \binom{n}{k} p^k (1-p)^{n-k} \sqrt[3]{p - 1}$$",
        {"n": 4, "k": 1, "p": 0.875},
        -2 * 0.875 / 512,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_value(compiled, case):
    note, arguments, expected = CASES[case]
    assert_allclose(compiled(note, "f")(**arguments), expected, rtol=1e-11)


@pytest.mark.parametrize("case", CASES)
def test_the_gradients(tmp_path, case):
    (path := tmp_path / "note.md").write_text(CASES[case][0], encoding="utf-8")
    notes = Notes(read(path, tmp_path), "", (), WORK_PER_STEP)
    assert_agrees_with_peers(notes.formula(notes.find("f", None)).request("f"))
