"""Products taken apart, and put together again as a textbook would write them.

Nothing here is trusted: whatever an operation proposes is proved before it becomes a row.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, prod

from derive.algebra import build
from derive.algebra.assumptions import Assumptions, Trait
from derive.algebra.budget import Budget
from derive.algebra.normal import Normalizer
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.derivation.errors import StepError

LARGEST_POWER = 64
_LETTERS = (Op.SYMBOL, Op.CONSTANT, Op.PROBABILITY, Op.CALL, Op.NUMBER)


@dataclass(frozen=True)
class Monomial:
    """A number, times scalars to rational powers, times a word of vectors and matrices."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Term, Fraction], ...] = ()
    word: tuple[Term, ...] = ()

    @classmethod
    def of(cls, term: Term) -> Monomial:
        if term.op is Op.NUMBER:
            return cls(term.data)
        if term.op is Op.MULTIPLY:
            return prod(map(cls.of, term.args), start=cls())
        if term.op is Op.DIVIDE and cls.of(term.args[1]).coefficient:
            return cls.of(term.args[0]) * cls.of(term.args[1]) ** -1
        if term.shape is not None:
            return cls(word=(term,))
        if term.op is Op.POWER and (exponent := term.args[1].number):
            base = cls.of(term.args[0])
            if exponent.denominator == 1 and abs(exponent) <= LARGEST_POWER and base.coefficient:
                return base ** int(exponent)
            return cls(powers=((term.args[0], exponent),))
        return cls(powers=((term, Fraction(1)),))

    def __mul__(self, other: Monomial) -> Monomial:
        powers = dict(self.powers)
        for base, exponent in other.powers:
            powers[base] = powers.get(base, Fraction(0)) + exponent
        kept = tuple(pair for pair in powers.items() if pair[1])
        return Monomial(self.coefficient * other.coefficient, kept, self.word + other.word)

    def __pow__(self, exponent: int) -> Monomial:
        """Of a scalar only."""
        closed = ((build.multiply(*self.word), Fraction(1)),) if self.word else ()
        powers = tuple((base, own * exponent) for base, own in self.powers + closed)
        return Monomial(self.coefficient**exponent, powers)

    def __neg__(self) -> Monomial:
        return replace(self, coefficient=-self.coefficient)

    def holds(self, symbol: Term | None) -> bool:
        return any(symbol in part.symbols for part in (*dict(self.powers), *self.word))

    def split(self, symbol: Term | None) -> tuple[Monomial, Monomial]:
        """The scalar factors free of the symbol, and the rest."""
        free = tuple(pair for pair in self.powers if symbol not in pair[0].symbols)
        bound = tuple(pair for pair in self.powers if pair not in free)
        return Monomial(self.coefficient, free), Monomial(powers=bound, word=self.word)


def summands(term: Term) -> list[Monomial]:
    """The terms of a sum. A bracket that is only added or subtracted is opened."""
    if term.op is Op.ADD:
        return [monomial for arg in term.args for monomial in summands(arg)]
    if term.op is Op.MULTIPLY and len(term.args) == 2 and term.args[0] == build.MINUS_ONE:
        return [-monomial for monomial in summands(term.args[1])]
    monomial = Monomial.of(term)
    is_zero = not monomial.coefficient or (term.op is Op.FILLED and not term.data)
    return [] if is_zero else [monomial]


def common_factor(monomials: Sequence[Monomial]) -> Monomial:
    """The greatest scalar that divides them all and leaves no symbol in a denominator."""
    tables = [dict(monomial.powers) for monomial in monomials]
    bases = sorted({base for table in tables for base in table}, key=lambda b: (plain(b), b.key))
    least = ((base, min(table.get(base, Fraction(0)) for table in tables)) for base in bases)
    above = gcd(*(monomial.coefficient.numerator for monomial in monomials))
    below = gcd(*(monomial.coefficient.denominator for monomial in monomials))
    return Monomial(Fraction(above or 1, below or 1), tuple(pair for pair in least if pair[1]))


def _raised(base: Term, exponent: Fraction) -> Term:
    return base if exponent == 1 else build.power(base, build.number(exponent))


@dataclass(frozen=True)
class Setting:
    """What the operations may rely on, and the variable that is written last in a product."""

    assumptions: Assumptions
    variable: Term | None = None

    @property
    def unknown(self) -> Term:
        """The variable, for an operation that cannot do without one."""
        if self.variable is None:
            raise StepError("no variable is named; pass one, as in start(formula, variable='x')")
        return self.variable

    def sign(self, term: Term) -> int | None:
        return Normalizer(self.assumptions, Budget()).sign(term)

    def equal(self, left: Term, right: Term) -> bool:
        normalizer = Normalizer(self.assumptions, Budget())
        return left.shape == right.shape and normalizer.is_zero(build.subtract(left, right))

    def transposed(self, word: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(self._transpose(factor) for factor in reversed(word))

    def _transpose(self, factor: Term) -> Term:
        if factor.op is Op.TRANSPOSE:
            return factor.args[0]
        base = factor.args[0] if factor.op is Op.POWER else factor
        symmetric = base.op is Op.IDENTITY or self.assumptions.holds(base, Trait.SYMMETRIC)
        return factor if symmetric else build.transpose(factor)

    def _rank(self, pair: tuple[Term, Fraction]) -> int:
        base = pair[0]
        if base == build.PLUS_MINUS:
            return 0
        if not base.symbols and base.op is not Op.FUNCTION:
            return 1
        if base.op in _LETTERS:
            return 4 if base == self.variable else 2
        if base.op in (Op.FUNCTION, Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.DERIVATIVE):
            return 6 if base.op is Op.FUNCTION else 7
        return 5 if self.variable in base.symbols else 3

    def product(self, monomial: Monomial) -> Term:
        """Letters go over the fraction bar; matrices, functions and long brackets go after it."""
        ordered = sorted(monomial.powers, key=self._rank)
        above, below = (
            [build.number(part)] if part != 1 else []
            for part in abs(monomial.coefficient).as_integer_ratio()
        )
        below += [_raised(base, -exponent) for base, exponent in ordered if exponent < 0]
        upper = [pair for pair in ordered if pair[1] > 0]
        signs = [_raised(*pair) for pair in upper if self._rank(pair) == 0]
        above += [_raised(*pair) for pair in upper if 0 < self._rank(pair) < 5]
        after = [_raised(*pair) for pair in upper if self._rank(pair) == 5]
        after += [*monomial.word, *(_raised(*pair) for pair in upper if self._rank(pair) > 5)]
        if below:
            above = [build.divide(build.multiply(*above), build.multiply(*below))]
        if monomial.coefficient < 0:
            signs.insert(0, build.MINUS_ONE)
        factors = signs + above + after
        if len(factors) == 2 and factors[0] == build.MINUS_ONE:
            return build.negate(factors[1])
        return build.multiply(*factors)

    def sum(self, monomials: Iterable[Monomial]) -> Term:
        return build.add(*map(self.product, monomials))

    def gathered(self, monomials: Iterable[Monomial], transposing: bool = True) -> list[Monomial]:
        """Like terms added, each where the first of them stood."""
        alike: dict[object, Monomial] = {}
        for monomial in monomials:
            words = {monomial.word}
            if transposing and monomial.word and build.multiply(*monomial.word).shape is None:
                mirror = self.transposed(monomial.word)
                words.add(mirror)
                if mirror[-1] == self.variable != monomial.word[-1]:
                    monomial = replace(monomial, word=mirror)
            key = frozenset(monomial.powers), frozenset(words)
            first = alike.get(key, replace(monomial, coefficient=Fraction(0)))
            alike[key] = replace(first, coefficient=first.coefficient + monomial.coefficient)
        return [monomial for monomial in alike.values() if monomial.coefficient]
