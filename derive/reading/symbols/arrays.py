"""Operations on whole arrays, written in the terms that the algebra has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, ShapeError
from derive.maths.algebra.functions import applied
from derive.maths.algebra.terms import Term
from derive.reading.notation import drafts

_THREE = build.number(3)


def function_of(name: str, arguments: Sequence[Term]) -> Term:
    """Of an array it acts on each entry, except that the exponential of a square is its series."""
    operand = arguments[0]
    if name == drafts.SOFTMAX:
        return _softmax(operand)
    if len(arguments) > 1 or operand.shape is None:
        return applied(name, *arguments)
    if name == "exp" and operand.shape[0] == operand.shape[1]:
        return build.matrix_exponential(operand)
    return build.entrywise(partial(applied, name), operand)


def is_vector(term: Term) -> bool:
    return term.shape is not None and ONE in term.shape


def power_by_entry(base: Term, exponent: Term) -> Term:
    if base.shape is None:
        raise ShapeError("an entrywise power is read only of a vector or a matrix")
    return build.entrywise(lambda entry: build.power(entry, exponent), base)


def quotient_by_entry(above: Term, below: Term) -> Term:
    return build.hadamard(above, power_by_entry(below, build.MINUS_ONE))


def _softmax(scores: Term) -> Term:
    if scores.shape is None or ONE not in scores.shape:
        raise ShapeError(f"the softmax of {build.describe_shape(scores.shape)} is not read")
    weights = build.entrywise(partial(applied, "exp"), scores)
    ones = build.transpose(build.filled(1, scores.shape))
    total = build.multiply(*(ones, weights)[:: 1 if scores.shape[1] == ONE else -1])
    return build.divide(weights, total)


def stacked(arguments: Sequence[Term], sideways: bool) -> Term:
    part, index, low, high = arguments
    if low not in (build.ZERO, ONE):
        raise ShapeError("an array written with dots is read only if it counts from 0 or 1")
    if sideways:
        return build.transpose(build.stack(build.transpose(part), index, low, high))
    return build.stack(part, index, low, high)


def crossed(left: Term, right: Term) -> Term:
    if left.shape is None or right.shape is None:
        return build.multiply(left, right)
    if left.shape != right.shape or set(left.shape) != {ONE, _THREE}:
        raise ShapeError("a cross product needs two vectors with three entries", left, right)
    a, b = ([build.entry(side, build.number(n)) for n in (1, 2, 3)] for side in (left, right))
    rows = [
        [build.subtract(build.multiply(a[n - 2], b[n - 1]), build.multiply(a[n - 1], b[n - 2]))]
        for n in range(3)
    ]
    return build.matrix(rows) if left.shape[1] == ONE else build.transpose(build.matrix(rows))
