"""Matrices as sums of ordered words, in any dimension.

A word is a product of letters, and the empty word is an identity. No word holds an inner product:
that is a scalar, and moves into the coefficient.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple

from derive.maths.algebra import build
from derive.maths.algebra.ring import Polynomial, Rational, Ring, constant, plus, scaled, tidy
from derive.maths.algebra.signs import NONNEGATIVE, Signs
from derive.maths.algebra.terms import Shape, Term


class Letter(NamedTuple):
    key: int
    transposed: bool = False
    power: Rational = 1


Word = tuple[Letter, ...]
Words = dict[Word, Polynomial]


class Structure(Flag):
    GENERAL = 0
    SYMMETRIC = auto()
    POSITIVE = auto()  # positive definite
    DIAGONAL = auto()
    ORTHONORMAL = auto()
    IDEMPOTENT = auto()


def total(forms: Iterable[Words]) -> Words:
    parts: dict[Word, list[Polynomial]] = {}
    for form in forms:
        for word, coefficient in form.items():
            parts.setdefault(word, []).append(coefficient)
    return {word: whole for word, each in parts.items() if (whole := plus(*each))}


def negated(form: Words) -> Words:
    return {word: scaled(coefficient, -1) for word, coefficient in form.items()}


def single(word: Word) -> Words:
    return {word: constant(1)}


class WordAlgebra:
    def __init__(self, ring: Ring, signs: Signs) -> None:
        self.ring = ring
        self.signs = signs
        self.kinds: dict[int, Structure] = {}
        self.basis: dict[int, int] = {}  # a unit vector -> the position of its 1
        self.cycles: dict[int, Word] = {}  # an inner product or trace -> its word
        # the inverse of a sum -> that sum's longest word, whose coefficient is 1, and the others
        self.inverses: dict[int, tuple[Word, Words]] = {}
        self.transposes: dict[int, Words] = {}  # of those inverses
        self.lengths: dict[int, Polynomial] = {}  # a vector of ones -> its length

    def letter(self, term: Term, kind: Structure = Structure.GENERAL) -> Words:
        self.kinds[self.ring.register(term)] = kind
        return single((Letter(term.key),))

    def unit_vector(self, position: int, size: int) -> Words:
        if size == 1:
            return single(())
        term = build.matrix([[build.number(int(row == position))] for row in range(size)])
        self.basis[term.key] = position
        return self.letter(term)

    def shape(self, letter: Letter) -> Shape:
        rows, columns = build.dimensions(self.ring.atoms[letter.key])
        return (columns, rows) if letter.transposed else (rows, columns)

    def is_square(self, letter: Letter) -> bool:
        rows, columns = self.shape(letter)
        return rows == columns

    def scale(self, form: Words, factor: Polynomial) -> Words:
        products = ((word, self.ring.times(value, factor)) for word, value in form.items())
        return {word: value for word, value in products if value}

    def times(self, product: Words, *factors: Words) -> Words:
        for factor in factors:
            product = total(
                self.scale(self.reduce(first + second), self.ring.times(a, b))
                for first, a in product.items()
                for second, b in factor.items()
            )
        return product

    def reduce(self, word: Word) -> Words:
        self.ring.budget.spend(1 + len(word))
        for at in range(len(word) - 1):
            merged = self._merge(word[at], word[at + 1])
            if merged is not None:
                return self.reduce(word[:at] + merged + word[at + 2 :])
        for at, letter in enumerate(word):
            if letter.key not in self.inverses:
                continue
            longest, others = self.inverses[letter.key]
            for start, neighbours in ((at, at + 1), (at - len(longest), at - len(longest))):
                if start >= 0 and word[neighbours : neighbours + len(longest)] == longest:
                    # M⁻¹ (longest) = I − M⁻¹ (others), and likewise on the other side.
                    pair = (single((letter,)), others)
                    rest = self.times(*(pair if start == at else pair[::-1]))
                    after = word[start + len(longest) + 1 :]
                    middle = total([single(()), negated(rest)])
                    return self.times(single(word[:start]), middle, single(after))
        return self._without_inner_product(word)

    def _merge(self, first: Letter, second: Letter) -> Word | None:
        kind = self.kinds[first.key]
        if first.key != second.key:
            both_diagonal = Structure.DIAGONAL in kind & self.kinds[second.key]
            return (second, first) if both_diagonal and first.key > second.key else None
        if first.key in self.inverses:
            return None
        if first.transposed != second.transposed:
            return () if Structure.ORTHONORMAL in kind and first.transposed else None
        power = tidy(first.power + second.power)
        if Structure.IDEMPOTENT in kind and power > 0:
            power = 1
        return (first._replace(power=power),) if power else ()

    def _without_inner_product(self, word: Word) -> Words:
        start = None
        for at, letter in enumerate(word):
            rows, columns = self.shape(letter)
            if rows == build.ONE:
                start = at
            elif columns == build.ONE and start is not None:
                scalar = self._inner_product(word[start : at + 1])
                return self.scale(self.reduce(word[:start] + word[at + 1 :]), scalar)
        return single(word)

    def _inner_product(self, word: Word) -> Polynomial:
        first, last = word[0].key, word[-1].key
        if len(word) == 2 and first in self.basis and last in self.basis:
            return constant(int(first == last))
        if len(word) == 2 and first == last and first in self.lengths:
            return self.lengths[first]
        mirrored = self.mirror(word)
        word = min(word, mirrored or word)
        self.cycles[(term := self.word_term(word)).key] = word
        return self.signs.mark(self.ring.atom(term), NONNEGATIVE if self.is_gram(word) else None)

    def is_gram(self, word: Word) -> bool:
        """Whether it reads BᵀB, or BᵀSB with S positive definite."""
        even = len(word) % 2 == 0
        centred = even or Structure.POSITIVE in self.kinds[word[len(word) // 2].key]
        return centred and self.mirror(word) == word

    def mirror(self, word: Word) -> Word | None:
        """The transpose of a word, unless that is more than a word."""
        letters: list[Letter] = []
        for letter in reversed(word):
            kind = self.kinds[letter.key]
            if Structure.SYMMETRIC in kind:
                letters.append(letter)
            elif letter.key in self.inverses:
                return None
            elif Structure.ORTHONORMAL in kind and self.is_square(letter):
                letters.append(letter._replace(power=-letter.power))
            else:
                letters.append(letter._replace(transposed=not letter.transposed))
        return tuple(letters)

    def transpose(self, form: Words) -> Words:
        return total(
            self.times(
                {(): coefficient},
                *(
                    self.transposes[letter.key] if mirrored is None else single(mirrored)
                    for letter in reversed(word)
                    for mirrored in [self.mirror((letter,))]
                ),
            )
            for word, coefficient in form.items()
        )

    def word_term(self, word: Word) -> Term:
        factors = []
        for letter in word:
            term = self.ring.atoms[letter.key]
            if letter.power != 1:
                term = build.power(term, build.number(letter.power))
            factors.append(build.transpose(term) if letter.transposed else term)
        return build.multiply(*factors)

    def term(self, form: Words, shape: Shape) -> Term:
        parts = []
        for word in sorted(form):
            matrix = self.word_term(word) if word else build.identity(shape[0])
            for monomial, value in sorted(form[word].items()):
                scalar = self.ring.term({monomial: value})
                parts.append(matrix if scalar == build.ONE else build.multiply(scalar, matrix))
        return build.add(*parts) if parts else build.filled(0, shape)
