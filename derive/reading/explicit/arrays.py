"""What the words for vectors and matrices say, once their shapes are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ONE, ZERO, relation
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import (
    Distributed,
    ForAll,
    Given,
    Has,
)
from derive.reading.explicit.facts import EACH, OTHER


def is_identity(matrix: Term) -> list[Given]:
    return [relation("=", matrix, build.identity(build.dimensions(matrix)[0]))]


def has_spectrum(name: str, matrix: Term) -> list[Given]:
    """The sums of the first n powers of n numbers decide them."""
    size = build.dimensions(matrix)[0]
    powers = build.bind(Op.SUM, build.power(build.symbol(name, EACH), OTHER), EACH, ONE, size)
    where = claim.is_whole(OTHER), relation("≥", OTHER, ONE), relation("≤", OTHER, size)
    return [ForAll((OTHER,), relation("=", build.trace(build.power(matrix, OTHER)), powers), where)]


def has_eigenvalue(value: Term, matrix: Term) -> list[Given]:
    shift = build.multiply(value, build.identity(build.dimensions(matrix)[0]))
    return [relation("=", build.determinant(build.subtract(matrix, shift)), ZERO)]


def is_on_axis(axis: Term, vector: Term) -> list[Given]:
    """If e_i is the i-th basis vector, then e_j is the j-th."""
    entry = build.entry(vector, OTHER)
    stated = relation("=", entry, build.function("kronecker_delta", axis, OTHER))
    size = build.dimensions(vector)[0]
    if axis.op is Op.SYMBOL and axis in vector.args:
        return [ForAll((axis, OTHER), stated), *[relation("≤", axis, size)] * (axis != EACH)]
    return [ForAll((OTHER,), stated), relation("≤", ONE, axis), relation("≤", axis, size)]


def is_standard_normal(vector: Term) -> list[Given]:
    spread = build.identity(build.dimensions(vector)[0])
    return [
        Distributed(vector, build.distribution("normal", build.filled(0, vector.shape), spread))
    ]


def _has_full_rank(matrix: Term) -> list[Given]:
    smaller = build.function("min", *build.dimensions(matrix))
    return [relation("=", build.call(claim.RANK, matrix), smaller)]


def _adjoint(matrix: Term) -> Term:
    return build.transpose(build.entrywise(lambda x: build.function("conjugate", x), matrix))


def _ones(size: Term) -> Term:
    return build.filled(1, (size, ONE))


def _gram(matrix: Term) -> Term:
    return build.multiply(build.transpose(matrix), matrix)


def _sums_to_one(array: Term) -> list[Given]:
    rows, columns = build.dimensions(array)
    total = relation("=", build.multiply(array, _ones(columns)), _ones(rows))
    return [Has(array.args[0] if array.op is Op.TRANSPOSE else array, Trait.NONNEGATIVE), total]


OF_ARRAYS: dict[str, Callable[[Term], Sequence[Given]]] = {
    "orthogonal": lambda m: [Has(m, Trait.ORTHONORMAL)],
    "orthonormal": lambda m: [Has(m, Trait.ORTHONORMAL)],
    "skew": lambda m: [relation("=", build.transpose(m), build.negate(m))],
    "hermitian": lambda m: [relation("=", _adjoint(m), m)],
    "unitary": lambda m: is_identity(build.multiply(_adjoint(m), m)),
    "singular": lambda m: [relation("=", build.determinant(m), ZERO)],
    "orthonormal_rows": lambda m: is_identity(_gram(build.transpose(m))),
    "full_columns": lambda m: [Has(_gram(m), Trait.INVERTIBLE)],
    "full_rows": lambda m: [Has(_gram(build.transpose(m)), Trait.INVERTIBLE)],
    "stochastic": _sums_to_one,
    "column_stochastic": lambda m: _sums_to_one(build.transpose(m)),
    "full_rank": _has_full_rank,
    "simplex": lambda v: _sums_to_one(build.transpose(v)),
    "ones": lambda v: [relation("=", v, build.filled(1, v.shape))],
}
