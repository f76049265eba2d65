"""Taking what is constant out of a sum, an integral or an expectation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.matrices import Matrices
from derive.maths.algebra.ring import Monomial, Polynomial
from derive.maths.algebra.terms import Term
from derive.maths.algebra.words import Structure, Word, Words, single, total


@dataclass(frozen=True)
class LinearOperator:
    """`varies` tells what cannot be taken out. `of_core` is the operator on what is left.

    A core is a product of atoms that all vary, times a word that starts and ends with one. Where
    `of_core` gives a term, that term is a new atom.
    """

    varies: Callable[[Term], bool]
    of_core: Callable[[Monomial, Word], Words | Term]


class Linearity:
    def __init__(self, matrices: Matrices) -> None:
        self.matrices = matrices
        self.words = matrices.words
        self.ring = matrices.ring

    def core_term(self, monomial: Monomial, word: Word) -> Term:
        matrix = [self.words.word_term(word)] if word else []
        return build.multiply(*self.ring.factor_terms(monomial), *matrix)

    def apply(self, operator: LinearOperator, form: Words) -> Words:
        parts = []
        for word, coefficient in form.items():
            varying = self._varying(operator, word)
            start, end = (varying[0], varying[-1] + 1) if varying else (0, 0)
            for monomial, value in coefficient.items():
                inside = tuple(p for p in monomial if operator.varies(self.ring.atoms[p[0]]))
                outside = {tuple(p for p in monomial if p not in inside): value}
                core = self._core(operator, inside, word[start:end])
                parts.append(self.words.times({word[:start]: outside}, core, single(word[end:])))
        return total(parts)

    def _varying(self, operator: LinearOperator, word: Word) -> list[int]:
        atoms = self.ring.atoms
        return [at for at, letter in enumerate(word) if operator.varies(atoms[letter.key])]

    def _core(self, operator: LinearOperator, monomial: Monomial, word: Word) -> Words:
        cycles = [(key, power) for key, power in monomial if key in self.words.cycles]
        if not word and len(cycles) == 1 and cycles[0][1] == 1:
            weight = tuple(part for part in monomial if part != cycles[0])
            opened = self._open_cycle(operator, weight, self.words.cycles[cycles[0][0]])
            if opened is not None:
                return {(): opened} if opened else {}
        mirrored = self.words.mirror(word)
        if mirrored is not None and self._is_backwards(word, mirrored):
            return self.words.transpose(self._core(operator, monomial, mirrored))
        result = operator.of_core(monomial, word)
        if not isinstance(result, Term):
            return result
        if not word:
            return {(): self.ring.atom(result)}
        return self.words.letter(
            result, Structure.SYMMETRIC if mirrored == word else Structure.GENERAL
        )

    @staticmethod
    def _is_backwards(word: Word, mirrored: Word) -> bool:
        def rank(letters: Word) -> tuple[int, Word]:
            return sum(letter.transposed for letter in letters), letters

        return rank(mirrored) < rank(word)

    def _open_cycle(
        self, operator: LinearOperator, weight: Monomial, cycle: Word
    ) -> Polynomial | None:
        """E[xᵀAx] = tr(A E[xxᵀ]): cut the cycle so that the fewest letters stay inside."""
        cuts = []
        for at in self._varying(operator, cycle):
            rotated = cycle[at:] + cycle[:at]
            end = self._varying(operator, rotated)[-1] + 1
            if self.words.reduce(rotated[:end]) == single(rotated[:end]):
                cuts.append((end, rotated))
        if not cuts:
            return None
        end, rotated = min(cuts)
        inside = self._core(operator, weight, rotated[:end])
        whole = self.words.times(inside, single(rotated[end:]))
        return self.matrices.trace(whole, self.words.shape(rotated[0])[0])
