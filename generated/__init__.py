# Written by `derive build` as __init__.py. The next build undoes any edit.
"""Kernels for Gaussian classifiers: `univariate` and `quadratic`. They need only NumPy."""
