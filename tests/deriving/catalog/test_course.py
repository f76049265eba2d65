"""The results of the course's derivations, as the textbooks give them."""

import numpy as np
import pytest

from derive import compile_formula, load_derivation

RESULTS = {
    ("fisher", "direction"): "w ∝ S_W⁻¹(m₂ − m₁)",
    ("pca", "pca-eigenvector"): "Su = λu",
    ("pca", "eigenvalue"): "V = λ",
    ("softmax", "jacobian"): "∂/∂aᵢ pₖ = pₖ(δₖᵢ − pᵢ)",
    ("softmax", "gradient"): "∂/∂aᵢ E = pᵢ − tᵢ",
    ("svm-dual", "dual"): "L = −½∑ᵢ₌₁^N ∑ⱼ₌₁^N αᵢαⱼyᵢyⱼxᵢᵀxⱼ + ∑ᵢ₌₁^N αᵢ",
    ("beta-bernoulli", "posterior"): "p(θ | D) = Beta(θ; a + m, b + N − m)",
    ("gaussian-kl", "divergence"): "D = ln(σ₂/σ₁) + (μ₁ − μ₂)²/(2σ₂²) + σ₁²/(2σ₂²) − ½",
    ("elbo", "bound"): "ln(p(x)) ≥ ∑_z q(z) ln(p(x, z)/q(z))",
    ("bias-variance", "decomposition"): "E[(y − f̂)²] = (f − E[f̂])² + σ² + Var(f̂)",
    ("chernoff-bound", "tail"): "P(X ≥ a) ≤ exp(−a²/(2σ²))",
    ("chernoff-bound", "bhattacharyya"): "R ≤ ½ exp(−(μ₁ − μ₂)²/(8σ²))",
    ("backpropagation", "hidden weights"): "∂/∂W E = δ₁xᵀ",
    ("mixture-em", "weight"): "πₖ = Nₖ/N",
    ("logistic-regression", "gradient"): "∂/∂w E = Xᵀ(p − y)",
    ("logistic-regression", "hessian"): "∂/∂w ∂/∂w E = XᵀRX",
    ("kalman", "mean"): "m_new = m + PHᵀ(R + HPHᵀ)⁻¹(z − Hm)",
    ("kalman", "covariance"): "P_new = P − KHP",
}


@pytest.mark.parametrize(("name", "label"), RESULTS)
def test_the_result_is_the_textbooks(name, label):
    assert repr(load_derivation(name)[label]) == RESULTS[name, label]


def test_the_risk_is_least_on_the_side_that_the_threshold_says():
    assert load_derivation("minimum-risk")["threshold"].sign == ">"


def test_backpropagation_agrees_with_finite_differences():
    random, page = np.random.default_rng(0), load_derivation("backpropagation")
    shapes = {"W": (3, 2), "V": (4, 3), "b": 3, "c": 4, "x": 2, "t": 4}
    values = {name: random.normal(size=shape) for name, shape in shapes.items()}
    loss, step = compile_formula(page, "loss"), 1e-6 * random.normal(size=(3, 2))
    up, down = (loss(**values | {"W": values["W"] + sign * step}) for sign in (1, -1))
    gradient = compile_formula(page, "hidden weights")(**values)
    assert np.sum(gradient * step) == pytest.approx((up - down) / 2, rel=1e-5)
