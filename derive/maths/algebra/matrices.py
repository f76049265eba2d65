"""Inverses, traces and determinants of sums of words."""

from __future__ import annotations

from collections.abc import Callable

from derive.maths.algebra import build
from derive.maths.algebra.factoring import cancelled
from derive.maths.algebra.powers import Powers
from derive.maths.algebra.ring import Polynomial, Rational, Undefined, constant, plus, scaled, tidy
from derive.maths.algebra.signs import POSITIVE
from derive.maths.algebra.terms import Shape, Term
from derive.maths.algebra.words import Letter, Structure, Word, WordAlgebra, Words, single, total

Grid = list[list[Polynomial]]

LARGEST_EXPLICIT = 6


def _length(word: Word) -> float:
    return sum(abs(float(letter.power)) for letter in word)


class Matrices:
    def __init__(
        self, words: WordAlgebra, powers: Powers, scalar: Callable[[Term], Polynomial]
    ) -> None:
        self.words = words
        self.powers = powers
        self.ring = words.ring
        self._scalar = scalar

    def from_entries(self, grid: Grid) -> Words:
        unit = self.words.unit_vector
        return total(
            self.words.times(
                {(): value}, unit(i, len(grid)), self.words.transpose(unit(j, len(row)))
            )
            for i, row in enumerate(grid)
            for j, value in enumerate(row)
            if value
        )

    def entries(self, form: Words, shape: Shape) -> Grid | None:
        """The entries of a small matrix that was written out, at least in part."""
        rows, columns = (int(size.number or 0) for size in shape)
        explicit = any(letter.key in self.words.basis for word in form for letter in word)
        if not explicit or not rows or not columns or max(rows, columns) > LARGEST_EXPLICIT:
            return None
        unit, times = self.words.unit_vector, self.words.times
        picked = [times(self.words.transpose(unit(i, rows)), form) for i in range(rows)]
        return [
            [times(row, unit(j, columns)).get((), {}) for j in range(columns)] for row in picked
        ]

    def _cofactor(self, grid: Grid, row: int, column: int) -> Polynomial:
        minor = [line[:column] + line[column + 1 :] for i, line in enumerate(grid) if i != row]
        return scaled(self._expand_determinant(minor), (-1) ** (row + column))

    def _expand_determinant(self, grid: Grid) -> Polynomial:
        if not grid:
            return constant(1)
        first = enumerate(grid[0])
        return plus(*(self.ring.times(v, self._cofactor(grid, 0, j)) for j, v in first if v))

    def _monic(self, form: Words) -> tuple[Polynomial, Word, Words]:
        """Take out the coefficient of the longest word."""
        form = {w: value for w, c in form.items() if (value := cancelled(self.ring, c))}
        if not form:
            raise Undefined("the matrix is 0")
        longest = max(form, key=lambda word: (_length(word), word))
        divided = self.words.scale(form, self.powers.inverse(form[longest]))
        return form[longest], longest, {w: cancelled(self.ring, c) for w, c in divided.items()}

    def _square_ends(self, word: Word) -> tuple[Word, Word, Word]:
        inner = [at for at, letter in enumerate(word) if not self.words.is_square(letter)]
        start, end = (inner[0], inner[-1] + 1) if inner else (0, 0)
        return word[:start], word[start:end], word[end:]

    def _kind(self, form: Words) -> Structure:
        """Of a matrix that is taken to be invertible."""
        if self.words.transpose(form) != form:
            return Structure.GENERAL
        positive = all(
            self.words.signs.of(coefficient) == POSITIVE and self.words.is_gram(word)
            for word, coefficient in form.items()
        )
        return Structure.SYMMETRIC | Structure.POSITIVE if positive else Structure.SYMMETRIC

    def inverse(self, form: Words, size: Term) -> Words:
        if grid := self.entries(form, (size, size)):
            order = range(len(grid))
            adjugate = self.from_entries(
                [[self._cofactor(grid, j, i) for j in order] for i in order]
            )
            return self.words.scale(adjugate, self.powers.inverse(self._expand_determinant(grid)))
        coefficient, longest, form = self._monic(form)
        if len(form) > 1:
            parts = [self._inverse_of_whole(longest, form, size)]
        else:
            before, middle, after = self._square_ends(longest)
            parts = [self._inverse_of_letter(letter) for letter in reversed(after)]
            parts += [self._inverse_of_whole(middle, single(middle), size)] if middle else []
            parts += [self._inverse_of_letter(letter) for letter in reversed(before)]
        return self.words.times({(): self.powers.inverse(coefficient)}, *parts)

    def _inverse_of_letter(self, letter: Letter) -> Words:
        if letter.key not in self.words.inverses:
            return single((letter._replace(power=-letter.power),))
        longest, others = self.words.inverses[letter.key]
        return total([single(longest), others])

    def _inverse_of_whole(self, longest: Word, form: Words, size: Term) -> Words:
        term = build.inverse(self.words.term(form, (size, size)))
        if term.key not in self.words.inverses:
            kind = self._kind(form)
            self.words.letter(term, kind)
            self.words.inverses[term.key] = (
                longest,
                {w: c for w, c in form.items() if w != longest},
            )
            if Structure.SYMMETRIC not in kind:
                self.words.transposes[term.key] = self.inverse(self.words.transpose(form), size)
        return single((Letter(term.key),))

    def power(self, form: Words, exponent: Rational, size: Term) -> Words | None:
        """A fractional power is taken only of a positive multiple of a positive definite letter."""
        if exponent.denominator == 1:
            base = form if exponent >= 0 else self.inverse(form, size)
            self.ring.budget.spend(abs(int(exponent)))
            return self.words.times(single(()), *[base] * abs(int(exponent)))
        if len(form) != 1:
            return None
        ((word, coefficient),) = form.items()
        plain = all(
            Structure.POSITIVE in self.words.kinds[letter.key]
            and letter.key not in self.words.inverses
            for letter in word
        )
        if len(word) > 1 or not plain or self.words.signs.of(coefficient) != POSITIVE:
            return None
        raised = tuple(letter._replace(power=tidy(letter.power * exponent)) for letter in word)
        return {raised: self.powers.power(coefficient, constant(exponent))}

    def trace(self, form: Words, size: Term) -> Polynomial:
        times = self.ring.times
        return plus(*(times(value, self._trace_of_word(w, size)) for w, value in form.items()))

    def _trace_of_word(self, word: Word, size: Term) -> Polynomial:
        if not word:
            return self._scalar(size)
        rotations = [word[at:] + word[:at] for at in range(len(word))]
        for rotated in rotations[1:]:
            reduced = self.words.reduce(rotated)
            # Diagonal letters only change places, which would go round for ever.
            if [sorted(other) for other in reduced] != [sorted(word)]:
                return self.trace(reduced, self.words.shape(rotated[0])[0])
        word = min(rotations + [m for rotated in rotations if (m := self.words.mirror(rotated))])
        self.words.cycles[(term := build.trace(self.words.word_term(word))).key] = word
        return self.ring.atom(term)

    def determinant(self, form: Words, size: Term) -> Polynomial:
        if grid := self.entries(form, (size, size)):
            return self._expand_determinant(grid)
        if not form:
            return {}
        coefficient, longest, form = self._monic(form)
        if len(form) > 1:
            parts = [self._determinant_of_whole(form, size)]
        else:
            before, middle, after = self._square_ends(longest)
            parts = [self._determinant_of_letter(letter, size) for letter in before + after]
            parts += [self._determinant_of_whole(single(middle), size)] if middle else []
        length = self._scalar(size)
        self.powers.integers.update(key for monomial in length for key, _ in monomial)
        return self.ring.times(self.powers.power(coefficient, length), *parts)

    def _determinant_of_letter(self, letter: Letter, size: Term) -> Polynomial:
        if letter.key in self.words.inverses:
            return self.powers.inverse(self.determinant(self._inverse_of_letter(letter), size))
        whole = self._determinant_of_whole(single((Letter(letter.key),)), size)
        return self.powers.power(whole, constant(letter.power))

    def _determinant_of_whole(self, form: Words, size: Term) -> Polynomial:
        atom = self.ring.atom(build.determinant(self.words.term(form, (size, size))))
        return self.words.signs.mark(
            atom, POSITIVE if Structure.POSITIVE in self._kind(form) else None
        )
