"""What rotations and shifts leave of g_i − g_j, found exactly or within a tolerance.

The matrix of the quadratic term is congruent to D = Σ_i − Σ_j, and the gradient vanishes at
μ_i + Σ_i y where D y = μ_j − μ_i. Working with D keeps the numbers as short as the user's.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat

from derive.geometry.classes import Gaussian
from derive.geometry.errors import ClassError
from derive.geometry.inertia import inertia
from derive.geometry.numerals import column, floats
from derive.geometry.quadrics import Quadric


@dataclass(frozen=True)
class Shape:
    """In its own axes the function is a sum of `positive` and `negative` squares, plus either a
    linear term in another direction (`centre` is None) or a constant of the sign `level`."""

    dimension: int
    positive: int
    negative: int
    centre: fmpq_mat | None
    level: int = 0
    round: bool = False  # the squares all have the same coefficient

    @property
    def rank(self) -> int:
        return self.positive + self.negative


def exact_shape(first: Gaussian, second: Gaussian, difference: Quadric) -> Shape:
    spread = first.covariance - second.covariance
    positive, negative = inertia(spread)
    solution = _solution(spread, second.mean - first.mean)
    if solution is None:
        return Shape(first.dimension, positive, negative, None)
    centre = first.mean + first.covariance * solution
    is_round = not (positive and negative) and _is_round(difference.quadratic, positive + negative)
    return Shape(first.dimension, positive, negative, centre, difference.at(centre).sign, is_round)


def approximate_shape(
    first: Gaussian, second: Gaussian, difference: Quadric, tolerance: float
) -> Shape:
    """Measured where the two covariances average to the identity, so units do not matter."""
    try:
        factor = np.linalg.cholesky(floats((first.covariance + second.covariance) / 2))
    except np.linalg.LinAlgError:
        raise ClassError(
            f"the covariances of {first.name} and {second.name} are too near singular for floats;"
            " pass tolerance=0 to take their digits as exact"
        ) from None
    whitener = np.linalg.inv(factor)
    spread = whitener @ floats(first.covariance - second.covariance) @ whitener.T
    curvatures, axes = np.linalg.eigh(spread)
    gap = axes.T @ whitener @ floats(second.mean - first.mean)[:, 0]
    curved = np.abs(curvatures) > tolerance
    positive, negative = (int((sign * curvatures > tolerance).sum()) for sign in (1, -1))
    if np.linalg.norm(gap[~curved]) > tolerance * max(1.0, float(np.linalg.norm(gap[curved]))):
        return Shape(first.dimension, positive, negative, None)
    steps = gap[curved] / curvatures[curved]
    solution = whitener.T @ axes[:, curved] @ steps
    centre = first.mean + first.covariance * column([fmpq(*y.as_integer_ratio()) for y in solution])
    level = float(difference.at(centre))
    sign = (
        int(np.sign(level))
        if abs(level) > tolerance * (1 + np.abs(steps * gap[curved]).sum())
        else 0
    )
    sizes = np.sort(np.abs(np.linalg.eigvalsh(floats(difference.quadratic))))[::-1][: curved.sum()]
    is_round = not (positive and negative) and bool((sizes >= sizes[:1] * (1 - tolerance)).all())
    return Shape(first.dimension, positive, negative, centre, sign, is_round)


def _solution(matrix: fmpq_mat, target: fmpq_mat) -> fmpq_mat | None:
    size = matrix.nrows()
    rows = [[*row, value] for row, value in zip(matrix.tolist(), target.entries(), strict=True)]
    reduced, rank = fmpq_mat(rows).rref()
    solution = fmpq_mat(size, 1)
    for row in reduced.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == size:
            return None
        solution[pivot, 0] = row[size]
    return solution


def _is_round(matrix: fmpq_mat, rank: int) -> bool:
    """Cauchy–Schwarz: r Σλ² = (Σλ)² only if the r nonzero eigenvalues are equal."""
    whole = matrix.numer_denom()[0]
    trace = sum(whole[k, k] for k in range(whole.nrows()))
    return bool(rank * sum(entry**2 for entry in whole.entries()) == trace**2)
