"""scikit-learn classifiers on the generated kernels."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("the estimators need scikit-learn; install derive-notes[sklearn]")

from derive.estimators.classifiers import LinearClassifier, QuadraticClassifier

__all__ = ["LinearClassifier", "QuadraticClassifier"]
