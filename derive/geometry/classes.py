"""Gaussian classes with exact parameters, and what makes a set of them valid."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log10
from typing import Any

from flint import fmpq, fmpq_mat

from derive.geometry.errors import ClassError
from derive.geometry.inertia import inertia
from derive.geometry.numerals import number, square_matrix

MAX_CLASSES = 100
MAX_LABEL = 80
MAX_WORK = 2 * 10**10


@dataclass(frozen=True)
class Gaussian:
    """`mean` is a column, and `prior` a weight: only ratios of priors matter."""

    name: str
    mean: fmpq_mat
    covariance: fmpq_mat
    prior: fmpq

    @property
    def dimension(self) -> int:
        return int(self.mean.nrows())


def check_count(count: int) -> None:
    if not 2 <= count <= MAX_CLASSES:
        raise ClassError(f"there must be from 2 to {MAX_CLASSES} classes, not {count:,}")


def default_name(index: int) -> str:
    return f"class {index + 1}"


def label(value: Any, key: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ClassError(f"{key} must be some text, in quotes")
    if len(value) > MAX_LABEL:
        raise ClassError(f"{key} is longer than {MAX_LABEL} characters")
    if any(unicodedata.category(mark) in ("Cc", "Cs", "Zl", "Zp") for mark in value):
        raise ClassError(f"{key} has a line break or control character; is a backslash unescaped?")
    return value.strip()


def prior(value: Any, key: str) -> fmpq:
    if (weight := number(value, key)) < 0:
        raise ClassError(f"{key} must not be negative")
    return weight


def covariance(value: Any, size: int, key: str, tolerance: float = 0) -> fmpq_mat:
    """Mirrored entries may differ by `tolerance` times their two standard deviations."""
    matrix = square_matrix(value, size, key)
    allowed = fmpq(*tolerance.as_integer_ratio()) ** 2 if tolerance else 0
    for row in range(size):
        if matrix[row, row] <= 0:
            raise ClassError(f"{key} is not positive definite: each variance must be above 0")
        for other in range(row):
            gap = matrix[row, other] - matrix[other, row]
            if gap**2 > allowed * matrix[row, row] * matrix[other, other]:
                raise ClassError(
                    f"{key} is not symmetric: [{other}][{row}] differs from [{row}][{other}]"
                )
    return (matrix + matrix.transpose()) / 2


def check_together(classes: Sequence[Gaussian], keys: Sequence[str]) -> None:
    """`keys` is what to call each covariance. Size comes first, since definiteness is work."""
    if not any(gaussian.prior for gaussian in classes):
        raise ClassError("every prior is 0")
    count, size = len(classes), classes[0].dimension
    digits = max(_digits(gaussian.covariance) for gaussian in classes)
    if count**2 * size**3 * digits**2 > MAX_WORK:
        raise ClassError(
            f"{count} covariances of size {size} with {digits} digits are too much for exact"
            " arithmetic; round them, or take fewer classes at a time"
        )
    for gaussian, key in zip(classes, keys, strict=True):
        positive, negative = inertia(gaussian.covariance)
        if positive < size:
            fault = "it has a negative eigenvalue" if negative else "it is singular"
            raise ClassError(f"{key} is not positive definite: {fault}")


def _digits(matrix: fmpq_mat) -> int:
    """Of the longest whole number, once the entries are over a common denominator."""
    whole, denominator = matrix.numer_denom()
    return ceil(max(entry.bit_length() for entry in [*whole.entries(), denominator]) * log10(2))
