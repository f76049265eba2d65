"""Seeded values for symbols, within their traits."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from flint import acb, fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.numeric.needs import DrawRole, Kind, Survey
from derive.maths.numeric.structured import structured
from derive.maths.numeric.values import (
    Scalar,
    Undefined,
    Value,
    complex_ball,
    exact,
    integer,
    is_complex,
)

# The name under which all sizes and indices are redrawn together.
SIZES = "#"
MOST_KEPT = 30_000
MOST_ENTRIES_KEPT = 64
_DRAWN: dict[Any, Value] = {}


class DrawStyle(IntEnum):
    VARIED = auto()
    POSITIVE = auto()
    SIMPLE = auto()


class Spread(Enum):
    MODERATE = auto()
    UNIT = auto()
    WIDE = auto()
    LARGE = auto()  # beyond every constant in the terms
    WHOLE = auto()


# Point by point: the spread, and whether signs are all positive (0), drawn (1), or reversed (-1).
_ROUND = (
    (Spread.MODERATE, 0),
    (Spread.MODERATE, 1),
    (Spread.LARGE, 0),
    (Spread.WIDE, -1),
    (Spread.UNIT, 0),
    (Spread.LARGE, 1),
    (Spread.WIDE, 0),
    (Spread.MODERATE, -1),
    (Spread.LARGE, -1),
    (Spread.UNIT, 1),
)
# What is added to the sizes at some points.
_STRETCHES = {13: 12, 27: 40, 37: 150}
_SECOND_TRIES = (Spread.UNIT, Spread.MODERATE, Spread.UNIT, Spread.WIDE, Spread.LARGE)
_SIMPLEST = tuple(
    fmpq(*pair) for pair in ((0, 1), (1, 1), (2, 1), (3, 1), (1, 2), (-1, 1), (1, 3), (-2, 1))
)
_SIMPLE_CHANCES = (fmpq(1, 2), fmpq(1, 3), fmpq(2, 3), fmpq(1, 4), fmpq(3, 4))
_SIMPLE_ENTRIES = tuple(map(fmpq, (0, 1, 2, -1, 3)))
# A complex value is drawn part by part, if that keeps its other traits.
_KEPT_BY_SUMS = frozenset(
    {Trait.COMPLEX, Trait.NONZERO, Trait.INVERTIBLE, Trait.SYMMETRIC, Trait.DIAGONAL, Trait.RANDOM}
)
_TESTS: Mapping[Trait, Callable[[Scalar], bool]] = {
    Trait.POSITIVE: lambda value: value > 0,
    Trait.NONNEGATIVE: lambda value: value >= 0,
    Trait.NEGATIVE: lambda value: value < 0,
    Trait.NONZERO: lambda value: value > 0 or value < 0,
    Trait.PROBABILITY: lambda value: 0 < value < 1,
    Trait.INTEGER: lambda value: integer(value) is not None,
    Trait.BINARY: lambda value: value == 0 or value == 1,
}


def permits(traits: frozenset[Trait], value: Scalar) -> bool:
    value = exact(value)
    if is_complex(value):  # it has no order, and of these traits can have only one
        return _TESTS.keys() & traits <= {Trait.NONZERO} and permits(traits, abs(value))
    return all(_TESTS[trait](value) for trait in traits if trait in _TESTS)


def scalar_traits(traits: frozenset[Trait]) -> frozenset[Trait]:
    """What the traits of a matrix mean for a 1×1 one."""
    if Trait.POSITIVE_DEFINITE in traits:
        return traits | {Trait.POSITIVE}
    return traits | {Trait.NONZERO} if Trait.INVERTIBLE in traits else traits


def uniform(*key: Any) -> float:
    """A number in [0, 1) that depends on the key alone, in every process."""
    return _uniform(repr(key))


@lru_cache(maxsize=16_384)
def _uniform(key: str) -> float:
    return int.from_bytes(blake2b(key.encode(), digest_size=6).digest()) / 2**48


def _four_digits(number: float) -> fmpq:
    shift = 3 - math.floor(math.log10(number))
    digits = math.floor(number * 10.0**shift)
    return fmpq(digits, 10**shift) if shift > 0 else fmpq(digits * 10**-shift)


@dataclass
class Draws:
    """The source of one point's values. `retries` counts the redraws of each name."""

    survey: Survey
    style: DrawStyle = DrawStyle.VARIED
    number: int = 0
    retries: Mapping[str, int] = field(default_factory=dict)
    cache: dict[Any, Value] = field(default_factory=dict)

    def uniform(self, name: str, *key: Any) -> float:
        return uniform(self.number, self.retries.get(name, 0), name, key)

    def pick(self, options: Any, name: str, *key: Any) -> Any:
        return options[int(self.uniform(name, *key) * len(options))]

    def value(
        self, name: str, key: Any, traits: frozenset[Trait], shape: tuple[int, int] | None
    ) -> Value:
        if Trait.COMPLEX in traits and traits <= _KEPT_BY_SUMS:
            real, imaginary = (
                complex_ball(self.value(name, (key, part), traits - {Trait.COMPLEX}, shape))
                for part in ("real", "imaginary")
            )
            return real + imaginary * acb(0, 1)
        if shape is None:
            return self.scalar(name, key, scalar_traits(traits))
        if shape[0] * shape[1] > MOST_ENTRIES_KEPT:
            return self._matrix(name, key, traits, shape)
        return self._kept(self._matrix, name, key, traits, shape)

    def _kept(
        self, draw: Callable[..., Value], name: str, key: Any, traits: frozenset[Trait], form: Any
    ) -> Value:
        """The steps of a page ask for the same values again and again."""
        is_scaled = self.style is DrawStyle.SIMPLE or self._manner(name)[0] is Spread.LARGE
        scale, tries = self.survey.largest_constant * is_scaled, self.retries.get(name, 0)
        address = self.style, self.number, tries, scale, name, repr(key), traits, form
        found = _DRAWN.get(address)
        if found is None:
            if len(_DRAWN) >= MOST_KEPT:
                _DRAWN.clear()
            found = _DRAWN[address] = draw(name, key, traits, form)
        return found

    def _matrix(
        self, name: str, key: Any, traits: frozenset[Trait], shape: tuple[int, int]
    ) -> Value:
        return structured(traits, shape, lambda tag, wanted: self._entry(name, (key, tag), wanted))

    def _entry(self, name: str, key: Any, traits: frozenset[Trait]) -> Scalar:
        if self.style is DrawStyle.SIMPLE and Trait.PROBABILITY not in traits:
            options = [value for value in _SIMPLE_ENTRIES if permits(traits, value)]
            return self.pick(options[: self._variety(name)], name, key)
        return self.scalar(name, key, traits, entry=True)

    def scalar(self, name: str, key: Any, traits: frozenset[Trait], entry: bool = False) -> Scalar:
        return self._kept(self._scalar, name, key, traits, entry)

    def _scalar(self, name: str, key: Any, traits: frozenset[Trait], entry: bool) -> Scalar:
        if Trait.BINARY in traits:
            return fmpq(self.uniform(name, key) < 0.5)
        if self.style is DrawStyle.SIMPLE:
            return self._simple(name, key, traits)
        spread, signs = self._manner(name)
        share = self.uniform(name, key)
        if Trait.PROBABILITY in traits:
            margin = 0.001 if spread is Spread.WIDE else 0.05
            return _four_digits(margin + share * (1 - 2 * margin))
        if Trait.INTEGER in traits or spread is Spread.WHOLE:
            beyond = self.survey.largest_constant if spread is Spread.LARGE else 0
            size = fmpq(beyond + 1 + int(share * 7))
        else:
            size = _four_digits(self._magnitude(spread, share))
        if self.style is DrawStyle.POSITIVE and not entry:
            signs = 0
        return -size if self._is_negative(name, key, traits, signs) else size

    def may_be_negative(self, name: str) -> bool:
        return self.style is DrawStyle.VARIED and self._manner(name)[1] != 0

    def _is_negative(self, name: str, key: Any, traits: frozenset[Trait], signs: int) -> bool:
        if not signs or traits & {Trait.POSITIVE, Trait.NONNEGATIVE, Trait.NEGATIVE}:
            return Trait.NEGATIVE in traits
        # Two points share each draw of signs, so that every symbol is negative at one of them.
        heads = uniform(self.number // 5, self.retries.get(name, 0), name, key, "sign") < 0.5
        return heads == (signs > 0)

    def _manner(self, name: str) -> tuple[Spread, int]:
        spread, signs = _ROUND[self.number % len(_ROUND)]
        tries = self.retries.get(name, 0)
        if tries < 2:
            return spread, signs
        if tries % 11 == 0:
            return Spread.WHOLE, 0
        signed = self.uniform(name, "signed") < (0.2 if tries < 6 else 0.4)
        return self.pick(_SECOND_TRIES, name, "spread"), int(signed)

    def _magnitude(self, spread: Spread, share: float) -> float:
        if spread is Spread.UNIT:
            return 0.03 + 0.94 * share
        if spread is Spread.WIDE:
            return 10 ** (6 * share - 3)
        if spread is Spread.LARGE:
            return max(self.survey.largest_constant, 4) * 1.5 * 10**share
        return 0.4 + 2.5 * share

    def _variety(self, name: str) -> int:
        """How many of the simplest values to choose from."""
        return 2 + (self.number + self.retries.get(name, 0) + 2) // 4

    def _simple(self, name: str, key: Any, traits: frozenset[Trait]) -> Scalar:
        beyond = fmpq(self.survey.largest_constant + 1)
        pool = _SIMPLE_CHANCES if Trait.PROBABILITY in traits else (*_SIMPLEST, beyond, -beyond)
        options = [value for value in pool if permits(traits, value)]
        if not options:
            raise Undefined("no number has all the properties stated")
        return self.pick(options[: self._variety(name)], name, key)

    def between(self, low: Any, high: Any, name: str, key: Any, whole: bool = False) -> Scalar:
        """A value inside a range. An end that is a float is infinite."""
        traits = frozenset({Trait.INTEGER} if whole else ())
        if type(low) is float and type(high) is float:
            return self.scalar(name, key, traits)
        if type(low) is float or type(high) is float:
            gap = self.scalar(name, key, traits | {Trait.POSITIVE}) - whole
            return high - gap if type(low) is float else low + gap
        if not high >= low:
            raise Undefined("a range is empty")
        if whole:
            return low + int(self.uniform(name, key) * ((integer(high - low) or 0) + 1))
        return low + (high - low) * self.scalar(name, key, frozenset({Trait.PROBABILITY}))

    def smallest_size(self) -> int:
        indices = sum(role is not DrawRole.SIZE for role in self.survey.roles.values())
        tries = self.retries.get(SIZES, 0)
        if self.style is DrawStyle.SIMPLE:
            return max(2 + (tries > 5), min(indices, 4))
        return max(3 - (self.number + tries // 3) % 2, min(indices, 4))

    def _stretch(self) -> int:
        """A false bound, such as n! ≤ 10ⁿ, may hold for every small n."""
        is_cheap = self.survey.cost_is_linear and SIZES not in self.retries
        return _STRETCHES.get(self.number, 0) if is_cheap else 0

    def _rank(self, symbol: Kind, indices: tuple[Any, ...], is_size: bool) -> int:
        """Its place in a shuffled order, in which p, p₀ and p₁ each have their own."""
        survey = self.survey
        numbered = survey.numbered_sizes if is_size else set()
        families = {
            other for other, role in survey.roles.items() if (role is DrawRole.SIZE) == is_size
        }
        own = (symbol, indices) if (symbol, indices) in numbered else (symbol, ())
        peers = {own, *numbered, *((other, ()) for other in families - dict(numbered).keys())}
        tall_first = self.number % 3 == 0 and SIZES not in self.retries

        def place(peer: tuple[Kind, tuple[int, ...]]) -> tuple[bool, float]:
            return tall_first and peer[0] in survey.row_counts, self.uniform(
                SIZES, peer[0], *peer[1]
            )

        offset = 0 if own[1] else sum(index for index in indices if isinstance(index, int))
        return sorted(peers, key=place).index(own) + offset

    def whole(self, symbol: Kind, indices: tuple[Any, ...]) -> int:
        """The value of a symbol that has a role."""
        roles, smallest = self.survey.roles, self.smallest_size()
        is_size = roles[symbol] is DrawRole.SIZE
        rank = self._rank(symbol, indices, is_size)
        if is_size and self.style is DrawStyle.SIMPLE:
            return smallest + (rank % 2 if self.number % 4 == 3 or SIZES in self.retries else 0)
        if is_size:
            return smallest + rank % 4 + (self.number % 5 == 4) + self._stretch()
        if self.survey.compares_indices and self.number % 3 == 2:
            rank = 0
        shift = 0 if self.style is DrawStyle.SIMPLE and self.number < 8 else self.number // 2 + 1
        return 1 + (rank + shift) % min(smallest, self.survey.largest_index or smallest)
