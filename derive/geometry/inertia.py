"""The signs of a symmetric rational matrix's eigenvalues, exactly."""

from __future__ import annotations

from itertools import pairwise

from flint import fmpq_mat


def inertia(matrix: fmpq_mat) -> tuple[int, int]:
    """How many eigenvalues are positive, and how many negative.

    All are real, so Descartes' rule of signs counts them exactly.
    """
    coefficients = matrix.numer_denom()[0].charpoly().coeffs()
    signs = [coefficient > 0 for coefficient in coefficients if coefficient]
    positive = sum(first != second for first, second in pairwise(signs))
    zeros = next(power for power, coefficient in enumerate(coefficients) if coefficient)
    return positive, matrix.nrows() - zeros - positive
