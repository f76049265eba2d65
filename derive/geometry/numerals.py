"""Users' numbers as exact rationals. A float stands for the decimal that it prints as."""

from __future__ import annotations

import re
from decimal import Decimal, InvalidOperation
from numbers import Rational
from reprlib import repr as brief
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from derive.geometry.errors import ClassError

MAX_DIMENSION = 100
MAX_DIGITS = 40
MAX_EXPONENT = 60
_LARGEST = fmpq(10) ** MAX_EXPONENT
_OVERFLOW = fmpq(2) ** 1023
_NUMERAL = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_QUOTIENT = re.compile(f"{_NUMERAL}(?:/{_NUMERAL})?")
_RANGE = f"must be 0, or between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT} in size"


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def number(value: Any, key: str) -> fmpq:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, Rational) and not isinstance(value, bool):
        exact = fmpq(int(value.numerator), int(value.denominator))
    elif isinstance(value, Decimal | float | np.floating):
        exact = _decimal(str(value), key)
    elif isinstance(value, str) and (parts := _quotient(value)):
        top, bottom = (_decimal(part or "1", key) for part in parts.groups())
        if not bottom:
            raise ClassError(f"{key} divides by 0")
        exact = top / bottom
    else:
        shown = "a list" if is_list(value) else brief(value)
        raise ClassError(f'{key} must be a number such as 0.25 or "1/3", not {shown}')
    if exact and not 1 / _LARGEST <= abs(exact) <= _LARGEST:
        raise ClassError(f"{key} {_RANGE}")
    return exact


def vector(value: Any, key: str) -> list[fmpq]:
    """A lone number is a vector of length 1."""
    if not is_list(value):
        return [number(value, key)]
    if not 1 <= len(value) <= MAX_DIMENSION:
        raise ClassError(f"{key} must have from 1 to {MAX_DIMENSION} entries, not {len(value):,}")
    return [number(entry, f"{key}[{k}]") for k, entry in enumerate(value)]


def square_matrix(value: Any, size: int, key: str) -> fmpq_mat:
    rows = value if is_list(value) else [value]
    lengths = [len(row) if is_list(row) else 1 for row in rows]
    if lengths != [size] * size:
        raise ClassError(f"{key} must be {size} by {size}, a list of rows, to match the mean")
    return fmpq_mat([vector(row, f"{key}[{k}]") for k, row in enumerate(rows)])


def column(entries: list[fmpq]) -> fmpq_mat:
    return fmpq_mat(len(entries), 1, entries)


def floats(matrix: fmpq_mat) -> np.ndarray:
    """The nearest floats, and infinity for an entry beyond their range."""
    entries = [float(entry) if abs(entry) < _OVERFLOW else np.inf for entry in matrix.entries()]
    return np.array(entries).reshape(matrix.nrows(), -1)


def _quotient(text: str) -> re.Match[str] | None:
    return _QUOTIENT.fullmatch(text.replace("−", "-")) if len(text) <= 4 * MAX_DIGITS else None


def _decimal(text: str, key: str) -> fmpq:
    try:
        value = Decimal(text)
    except InvalidOperation:
        raise ClassError(f"{key} {_RANGE}") from None
    if not value.is_finite():
        raise ClassError(f"{key} must be finite, not {text.lower()}")
    if len(value.as_tuple().digits) > MAX_DIGITS:
        raise ClassError(f"{key} has more than {MAX_DIGITS} digits")
    if value and abs(value.adjusted()) > MAX_EXPONENT:
        raise ClassError(f"{key} {_RANGE}")
    return fmpq(*value.as_integer_ratio()) if value else fmpq(0)
