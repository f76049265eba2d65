"""What is known about the inputs, beyond SymPy's own assumptions."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from codegen.expressions import Expression, IndexedMatrix, MatrixSum, is_matrix


@dataclass(frozen=True)
class Facts:
    """Each field holds names. `points` vary along the batch; what is free of them is hoisted."""

    positive_definite: frozenset[str] = frozenset()
    symmetric: frozenset[str] = frozenset()
    points: frozenset[str] = frozenset()

    def is_symmetric(self, matrix: Expression) -> bool:
        named = isinstance(matrix, sympy.MatrixSymbol | IndexedMatrix)
        return (named and matrix.name in self.symmetric) or self.is_definite(matrix, False)

    def is_definite(self, matrix: Expression, strictly: bool = True) -> bool:
        """Whether a matrix is surely symmetric and positive (semi)definite."""
        match matrix:
            case sympy.MatrixSymbol() | IndexedMatrix():
                return matrix.name in self.positive_definite
            case sympy.Identity():
                return True
            case sympy.MatPow() | sympy.Transpose() | MatrixSum():
                return self.is_definite(matrix.args[0], strictly)
            case sympy.MatAdd():
                return all(self.is_definite(term, False) for term in matrix.args) and any(
                    self.is_definite(term, strictly) for term in matrix.args
                )
            case sympy.MatMul():
                scale = sympy.Mul(*(factor for factor in matrix.args if not is_matrix(factor)))
                word = [factor for factor in matrix.args if is_matrix(factor)]
                return bool(scale.is_positive) and self._is_definite_word(word, strictly)
        return False

    def _is_definite_word(self, word: list[Expression], strictly: bool) -> bool:
        if len(word) < 2:
            return all(self.is_definite(factor, strictly) for factor in word)
        return not strictly and word[0] == word[-1].T and self._is_definite_word(word[1:-1], False)
