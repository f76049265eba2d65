"""The derivations that we ship. Each starts from a density or an objective."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.deriving.typeset.derivation import Derivation

SUMMARIES = {
    "univariate": "The boundary points of two univariate Gaussian classes",
    "quadratic": "The quadratic discriminant, for a covariance matrix per class",
    "linear": "The linear discriminant and its hyperplane, for a shared covariance",
    "nearest-mean": "The nearest-mean classifier, for the covariance σ²I",
    "naive-bayes": "Gaussian naive Bayes, for diagonal covariances",
    "logistic": "The logistic form of the two-class posterior",
    "bayes-error": "The Bayes error of two univariate Gaussian classes",
    "gaussian-estimates": "The maximum-likelihood mean and covariance",
    "least-squares": "Least squares and ridge regression",
    "logistic-regression": "The gradient and the Hessian of logistic regression",
    "kalman": "Conditioning a Gaussian, and the Kalman update",
    "mixture-em": "EM for a mixture of Gaussians",
    "fisher": "Fisher's linear discriminant",
    "pca": "Principal component analysis",
    "softmax": "The Jacobian of the softmax, and the gradient of its cross-entropy",
    "svm-dual": "The dual of the support vector machine",
    "beta-bernoulli": "The beta posterior of Bernoulli trials",
    "gaussian-kl": "The Kullback–Leibler divergence between two Gaussians",
    "elbo": "The evidence lower bound",
    "bias-variance": "The bias–variance decomposition",
    "minimum-risk": "Decisions of minimum risk",
    "chernoff-bound": "Chernoff bounds on a tail and on the Bayes error",
    "backpropagation": "Backpropagation through one hidden layer",
}


def load(name: str) -> Derivation:
    """One of the derivations that `derive show` lists."""
    if name not in SUMMARIES:
        raise ValueError(f"there is no derivation {name!r}; choose from {', '.join(SUMMARIES)}")
    derivation: Derivation = import_module(f"{__name__}.{name.replace('-', '_')}").derivation()
    return derivation
