"""Discriminants and their differences, from the derived W, w and w₀ in exact arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from flint import fmpq, fmpq_mat

from derive.deriving.catalog import quadratic
from derive.geometry.classes import Gaussian
from derive.geometry.constants import Constant
from derive.maths.algebra.terms import Op, Term

_derived = cache(quadratic.results)


@dataclass(frozen=True)
class Quadric:
    """The function xᵀ `quadratic` x + `linear`ᵀ x + `constant`."""

    quadratic: fmpq_mat
    linear: fmpq_mat
    constant: Constant

    def __sub__(self, other: Quadric) -> Quadric:
        constant = self.constant + other.constant * fmpq(-1)
        return Quadric(self.quadratic - other.quadratic, self.linear - other.linear, constant)

    def at(self, point: fmpq_mat) -> Constant:
        return self.constant + (point.transpose() * (self.quadratic * point + self.linear))[0, 0]


def discriminant(gaussian: Gaussian) -> Quadric:
    """g_i, for a class whose prior is above 0."""
    derived = _derived()
    known = {
        derived.mean: gaussian.mean,
        derived.covariance: gaussian.covariance,
        derived.prior: gaussian.prior,
    }
    return Quadric(*(_value(term, known) for term in (derived.W, derived.w, derived.w0)))


def _value(term: Term, known: dict[Term, Any]) -> Any:
    """Adds to `known`, so that the covariance is inverted once."""
    if term not in known:
        for part in term.args:
            _value(part, known)
        value = _applied(term, known)
        is_scalar = term.shape is None and isinstance(value, fmpq_mat)
        known[term] = value[0, 0] if is_scalar else value
    return known[term]


def _applied(term: Term, known: Mapping[Term, Any]) -> Any:
    parts = [known[part] for part in term.args]
    match term.op:
        case Op.NUMBER:
            return fmpq(term.data.numerator, term.data.denominator)
        case Op.ADD:
            return reduce(operator.add, parts)
        case Op.MULTIPLY:
            return reduce(lambda right, left: left * right, reversed(parts))
        case Op.DIVIDE:
            return parts[0] / parts[1]
        case Op.POWER if parts[1] == -1 and term.shape is not None:
            return parts[0].inv()
        case Op.TRANSPOSE:
            return parts[0].transpose()
        case Op.DETERMINANT:
            return parts[0].det()
        case Op.FUNCTION if term.data == "log":
            return Constant.log(parts[0])
    raise NotImplementedError(f"{term!r} has no exact value")
