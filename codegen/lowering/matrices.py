"""Lowering of vectors and matrices: factorise once, never invert, multiply in the cheap order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import sympy

from codegen.errors import CodegenError
from codegen.expressions import (
    Blocks,
    Cholesky,
    DeterminantSign,
    Expression,
    Kronecker,
    LogAbsDeterminant,
    LogDeterminant,
    Reshaped,
    Softmax,
    axes,
    dimensions,
    is_matrix,
)
from codegen.lowering.scalars import ScalarLowering
from codegen.nodes import Node

# Stand-ins for sizes that are not known until the code runs.
_TYPICAL_SIZE = 32
_TYPICAL_BATCH = 100_000
_LARGEST_POWER = 16


@dataclass(frozen=True)
class Factor:
    """One factor of a product. `inverted` stands for the inverse of `node`."""

    node: Node
    rows: Expression
    columns: Expression
    inverted: bool = False


class MatrixLowering(ScalarLowering):
    def matrix(self, expression: Expression) -> Node:
        apply, shape = self.graph.apply, axes(expression)
        match expression:
            case sympy.MatrixSymbol():
                return self.input(expression.name, expression, shape)
            case sympy.MatAdd():
                return self.total(expression.args)
            case sympy.MatMul() | sympy.MatPow():
                scales, factors = self._factors(expression)
                return self._scaled(scales, self._chain(factors))
            case sympy.Transpose() if self.facts.is_symmetric(expression.arg):
                return self.lower(expression.arg)
            case sympy.Transpose():
                return self.transposed(self.lower(expression.arg))
            case sympy.Identity():
                return self.identity(expression.rows)
            case sympy.ZeroMatrix() | sympy.OneMatrix():
                value = int(isinstance(expression, sympy.OneMatrix))
                return apply("filled", *map(self.lower, shape), shape=shape, data=value)
            case sympy.HadamardProduct():
                return self._fold("multiply", map(self.lower, expression.args))
            case sympy.DiagMatrix():
                return apply("diagonal_matrix", self.lower(expression.args[0]), shape=shape)
            case sympy.DiagonalOf():
                return apply("diagonal_of", self.lower(expression.args[0]), shape=shape)
            case Softmax():
                return self._softmax(self.lower(expression.args[0]))
            case Reshaped():
                return self.reshaped(self.lower(expression.args[0]), shape)
            case Kronecker():
                pair = map(self._with_two_axes, expression.args)
                return self.reshaped(apply("kronecker", *pair, shape=expression.shape), shape)
            case Blocks():
                rows = (self._joined(map(self._with_two_axes, row), -1) for row in expression.args)
                return self.reshaped(self._joined(rows, -2), shape)
            case Cholesky():
                return apply("cholesky", self.lower(expression.args[0]), shape=shape)
            case sympy.MatrixBase():
                return apply("stack", *map(self.lower, expression), shape=shape, data=shape)
        raise CodegenError(f"there is no NumPy code for {type(expression).__name__}")

    def scalar(self, expression: Expression) -> Node:
        match expression:
            case sympy.Trace():
                return self._trace(expression.arg)
            case sympy.Determinant() if not axes(expression.arg):
                return self.lower(expression.arg)
            case sympy.Determinant():
                return self.graph.apply("determinant", self.lower(expression.arg))
            case LogDeterminant():
                return self._log_determinant(expression.args[0])
            case DeterminantSign():
                return self.graph.apply("determinant_sign", self.lower(expression.args[0]))
            case LogAbsDeterminant():
                return self.graph.apply("log_abs_determinant", self.lower(expression.args[0]))
        return super().scalar(expression)

    def _softmax(self, scores: Node) -> Node:
        apply, entrywise = self.graph.apply, self.graph.entrywise
        shift = entrywise("_shift", apply("largest_entry", scores))
        weights = entrywise("np.exp", entrywise("subtract", scores, shift))
        return entrywise("divide", weights, apply("total", weights))

    def reshaped(self, node: Node, shape: tuple[Expression, ...]) -> Node:
        if node.shape == tuple(shape):
            return node
        return self.graph.node(
            "reshape", (node, *map(self.lower, shape)), None, shape, node.indices
        )

    def _with_two_axes(self, block: Expression) -> Node:
        return self.reshaped(self.lower(block), dimensions(block))

    def _joined(self, blocks: Iterable[Node], axis: int) -> Node:
        first, *others = blocks
        shape = list(first.shape)
        shape[axis] += sum(other.shape[axis] for other in others)
        return (
            self.graph.apply("join", first, *others, shape=tuple(shape), data=axis)
            if others
            else first
        )

    def _log_determinant(self, matrix: Expression) -> Node:
        if not axes(matrix):
            return self.graph.entrywise("np.log", self.lower(matrix))
        if isinstance(matrix, sympy.MatPow) and self.facts.is_definite(matrix.base):
            return self.lower(matrix.exp * LogDeterminant(matrix.base))
        if isinstance(matrix, sympy.Identity):
            return self.number(0)
        if isinstance(matrix, sympy.MatMul):
            word, scales = sympy.sift(matrix.args, is_matrix, binary=True)
            scale = sympy.Mul(*scales)
            if scale.is_positive and all(map(self.facts.is_definite, word)):
                logs = sympy.Add(*map(LogDeterminant, word))
                return self.lower(matrix.rows * sympy.log(scale) + logs)
        if not self.facts.is_definite(matrix):
            return self.graph.apply("log_determinant", self.lower(matrix))
        half = self.graph.apply("log_diagonal", self.lower(Cholesky(matrix)))
        return self.graph.entrywise("multiply", self.number(2), half)

    def _trace(self, matrix: Expression) -> Node:
        if not axes(matrix):
            return self.lower(matrix)
        if isinstance(matrix, sympy.MatAdd):
            return self.total(map(sympy.Trace, matrix.args))
        scales, factors = self._factors(matrix)
        # Rotated to start at a row vector, the product is a scalar and no matrix is formed.
        start = next((place for place, factor in enumerate(factors) if factor.rows == 1), None)
        if start is not None:
            node = self._chain(factors[start:] + factors[:start])
        elif len(factors) == 1:
            node = self.graph.apply("trace", self._chain(factors))
        else:
            halves = self._chain(factors[:1]), self._chain(factors[1:])
            node = self.graph.apply("trace_of_product", *halves)
        return self._scaled(scales, node)

    def identity(self, size: Expression) -> Node:
        if size == 1:
            return self.number(1)
        return self.graph.apply("identity", self.lower(size), shape=(size, size), data=size)

    def transposed(self, node: Node) -> Node:
        if len(node.shape) < 2:
            return node
        if node.op == "transpose":
            return node.args[0]
        return self.graph.apply("transpose", node, shape=node.shape[::-1])

    def _scaled(self, scales: list[Expression], node: Node) -> Node:
        scale = sympy.Mul(*scales)
        if scale == 1:
            return node
        if scale == -1:
            return self.graph.entrywise("negate", node)
        return self.graph.entrywise("multiply", self.lower(scale), node)

    def _factors(self, product: Expression) -> tuple[list[Expression], list[Factor]]:
        """The scalars of a product, and its other factors in order."""
        if not is_matrix(product):
            return [product], []
        if isinstance(product, sympy.MatMul):
            parts = [self._factors(factor) for factor in product.args]
            scales = [scale for own, _ in parts for scale in own]
            factors = [factor for _, own in parts for factor in own]
            return scales, [f for f in factors if f.node.op != "identity"] or factors[:1]
        if not isinstance(product, sympy.MatPow):
            return [], [Factor(self.lower(product), *product.shape)]
        base, power = product.base, product.exp
        if not (power.is_Integer and abs(power) <= _LARGEST_POWER):
            raise CodegenError(f"a matrix needs a whole power up to {_LARGEST_POWER}, not {power}")
        once = self._inverse(base) if power < 0 else [Factor(self.lower(base), *base.shape)]
        return [], once * abs(int(power)) or [Factor(self.identity(base.rows), *base.shape)]

    def _inverse(self, matrix: Expression) -> list[Factor]:
        shape = matrix.shape
        if not axes(matrix):
            return [Factor(self._divided(self.number(1), [self.lower(matrix)]), *shape)]
        if isinstance(matrix, Cholesky):
            return [Factor(self.graph.apply("whitener", self.lower(matrix), shape=shape), *shape)]
        if self.facts.is_definite(matrix):
            (whitener,) = self._inverse(Cholesky(matrix))
            return [self._mirrored(whitener), whitener]
        return [Factor(self.lower(matrix), shape[0], shape[1], inverted=True)]

    def _mirrored(self, factor: Factor) -> Factor:
        return Factor(self.transposed(factor.node), factor.columns, factor.rows, factor.inverted)

    def _chain(self, factors: list[Factor]) -> Node:
        half = len(factors) // 2
        mirrored = [self._mirrored(factor) for factor in reversed(factors[half:])]
        if factors[0].rows == 1 and factors[:half] == mirrored:
            # A quadratic form is the squared length of its right half.
            right = self._cheapest(factors[half:])
            return self._multiplied(self._mirrored(right), right).node
        return self._explicit(self._cheapest(factors)).node

    def _cheapest(self, factors: list[Factor]) -> Factor:
        """The best bracketing, where work that is repeated along the batch counts for more."""
        sizes = [factors[0].rows, *(factor.columns for factor in factors)]
        guesses = [int(size) if sympy.S(size).is_Integer else _TYPICAL_SIZE for size in sizes]

        @cache
        def best(start: int, stop: int) -> tuple[int, int]:
            if stop - start == 1:
                return 0, start
            nodes = [factor.node for factor in factors[start:stop]]
            repeats = _TYPICAL_BATCH if any(map(self.varies, nodes)) else 1
            repeats *= _TYPICAL_SIZE ** len({index for node in nodes for index in node.indices})
            work = repeats * guesses[start] * guesses[stop]
            return min(
                (best(start, cut)[0] + best(cut, stop)[0] + work * guesses[cut], cut)
                for cut in range(start + 1, stop)
            )

        def build(start: int, stop: int) -> Factor:
            if stop - start == 1:
                return factors[start]
            cut = best(start, stop)[1]
            return self._multiplied(build(start, cut), build(cut, stop))

        return build(0, len(factors))

    def _explicit(self, factor: Factor) -> Factor:
        if not factor.inverted:
            return factor
        return self._multiplied(factor, Factor(self.identity(factor.rows), *factor.node.shape))

    def _multiplied(self, left: Factor, right: Factor) -> Factor:
        if not left.inverted and (
            right.inverted or (left.rows == 1 and len(right.node.shape) == 2)
        ):
            return self._mirrored(self._multiplied(self._mirrored(right), self._mirrored(left)))
        first, second = left.node, self._explicit(right).node
        shape = tuple(size for size in (left.rows, right.columns) if size != 1)
        if not (first.shape and second.shape):
            return Factor(self.graph.entrywise("multiply", first, second), left.rows, right.columns)
        if len(first.shape) == 1:
            op = "outer" if shape else "dot"
        elif len(second.shape) == 1:
            op = "solve_vector" if left.inverted else "matvec"
        else:
            op = "solve" if left.inverted else "matmul"
        return Factor(self.graph.apply(op, first, second, shape=shape), left.rows, right.columns)
