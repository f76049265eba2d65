"""The numbers that a point is made of. Each is drawn when it is first needed."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from flint import arb, fmpq, fmpz

from derive.maths.numeric.draws import uniform
from derive.maths.numeric.values import Scalar, Undefined, exact, integer


class Style(Enum):
    PLAIN = auto()  # small positive numbers that a reader can work with
    POSITIVE = auto()
    SIGNED = auto()
    UNIT = auto()  # between -1 and 1
    EDGE = auto()  # 0, ±1, equal values, the ends of closed ranges, the smallest sizes
    WIDE = auto()  # from a thousandth to a thousand
    LARGE = auto()  # about and beyond the numbers in the claim

    @property
    def is_generic(self) -> bool:
        """Whether a coincidence between its values is unlikely."""
        return self not in (Style.PLAIN, Style.EDGE)


class EmptyRange(Undefined):
    """The values drawn so far leave no room for this one."""


@dataclass(frozen=True)
class Range:
    """An end that is None is infinite. A `count` says how many of something there are."""

    low: Scalar | None = None
    high: Scalar | None = None
    has_low: bool = False
    has_high: bool = False
    whole: bool = False
    nonzero: bool = False
    prime: bool = False
    count: bool = False
    choices: tuple[Scalar, ...] = ()
    fixed: bool = False  # it is a sample, which no solver may move

    @property
    def is_continuous(self) -> bool:
        return not (self.whole or self.choices or self.fixed)

    @property
    def edges(self) -> list[Scalar]:
        """The values in it at which a claim is most likely to be an exception."""
        if self.choices or self.fixed:
            return [] if self.fixed else list(self.choices)
        ends = [end for end in (self.low, self.high) if type(end) is fmpq]
        small = map(fmpq, (0, 1, -1, 2, -2, 3) if self.whole else (0, 1, -1))
        return [value for value in dict.fromkeys((*ends, *small)) if self.admits(value)]

    def narrowed(self, sign: str, end: Scalar) -> Range:
        closed = sign in "≤≥"
        if sign in ">≥" and (
            self.low is None or end > self.low or (end == self.low and not closed)
        ):
            return replace(self, low=end, has_low=closed)
        if sign in "<≤" and (
            self.high is None or end < self.high or (end == self.high and not closed)
        ):
            return replace(self, high=end, has_high=closed)
        return self

    def admits(self, value: Scalar) -> bool:
        above = self.low is None or value > self.low or (self.has_low and value == self.low)
        below = self.high is None or value < self.high or (self.has_high and value == self.high)
        if not (above and below) or (self.nonzero and not abs(value) > 0):
            return False
        whole = integer(value) if self.whole else 0
        return whole is not None and (not self.prime or bool(whole > 1 and fmpz(whole).is_prime()))


ANY, POSITIVE, NONNEGATIVE = Range(), Range(fmpq(0)), Range(fmpq(0), has_low=True)
_PLAIN = tuple(fmpq(*pair) for pair in ((2, 1), (3, 1), (1, 1), (4, 1), (5, 1), (1, 2)))
_SHARES = tuple(fmpq(*pair) for pair in ((1, 2), (1, 4), (3, 4), (1, 5), (2, 5), (4, 5)))
_EDGES = tuple(map(fmpq, (0, 1, 0, -1, 2, 1, -2)))
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23)


def rounded(number: float, digits: int = 3) -> fmpq:
    if not number:
        return fmpq(0)
    shift = digits - 1 - math.floor(math.log10(abs(number)))
    whole = round(number * 10.0**shift)
    return fmpq(whole, 10**shift) if shift > 0 else fmpq(whole * 10**-shift)


@dataclass
class Unknowns:
    """`constants` are the numbers that the claim mentions, and `longest` caps a large count."""

    style: Style
    seed: Hashable
    constants: Sequence[fmpq] = ()
    longest: int = 8
    values: dict[Hashable, Scalar] = field(default_factory=dict)
    ranges: dict[Hashable, Range] = field(default_factory=dict)
    redraws: Mapping[Hashable, int] = field(default_factory=dict)
    is_cornered: bool = False  # an equation was met by setting something to 0, not by sliding

    def with_values(self, values: Mapping[Hashable, Scalar]) -> Unknowns:
        return replace(self, values={**self.values, **values})

    def without(self, keys: Sequence[Hashable]) -> Unknowns:
        """These will be drawn afresh, and from further afield each time."""
        kept = {key: value for key, value in self.values.items() if key not in keys}
        redraws = {**self.redraws, **{key: self.redraws.get(key, 0) + 1 for key in keys}}
        return replace(self, values=kept, redraws=redraws)

    def in_style(self, style: Style, seed: Hashable) -> Unknowns:
        return replace(self, style=style, seed=seed)

    def draw(self, key: Hashable, lasting: Range, now: Range) -> Scalar:
        """`now` is the `lasting` range, narrowed by the values that others happen to have."""
        self.ranges[key] = lasting
        tries = self.redraws.get(key, 0)
        for attempt in range(12):
            style = Style.SIGNED if lasting.fixed else self.style
            if tries + attempt > 2 and (tries + attempt) % 2:
                styles = Style.SIGNED, Style.UNIT, Style.POSITIVE, Style.LARGE
                style = styles[(tries + attempt) // 2 % len(styles)]

            def chance(tag: str, turn: int = attempt) -> float:
                return uniform(self.seed, key, tries, turn, tag)

            if now.choices:
                value = _pick(now.choices, chance("choice"))
            else:
                value = (self._whole if now.whole else self._real)(now, style, chance)
            if now.admits(value):
                self.values[key] = value
                return value
        raise EmptyRange("no number lies in the range that is given")

    def _whole(self, bounds: Range, style: Style, chance: Callable[[str], float]) -> Scalar:
        low, high = (
            None if end is None else step * _least_whole(step * end, closed)
            for end, closed, step in (
                (bounds.low, bounds.has_low, 1),
                (bounds.high, bounds.has_high, -1),
            )
        )
        share = chance("size")
        if bounds.prime:
            return fmpq(_pick(_PRIMES[: 2 if style is Style.EDGE else 9], share) + _far(low))
        if low is not None and high is not None and high - low < 12:
            ends = style is Style.EDGE and chance("end") < 0.8
            return fmpq(_pick((low, high), share) if ends else low + int(share * (high - low + 1)))
        if style is Style.EDGE:
            step = _pick((0, 0, 1, 2), share)
        elif style in (Style.WIDE, Style.LARGE):
            step = round((self.longest if bounds.count else 200) ** (0.4 + 0.6 * share))
            if not bounds.count and self.constants and chance("near") < 0.5:
                step = int(abs(_pick(self.constants, share)).floor()) + _pick(
                    (0, 1, 2), chance("by")
                )
        else:
            step = 1 + int(share * (min(self.longest - 1, 3) if bounds.count else 7))
        is_negative = style not in (Style.PLAIN, Style.POSITIVE) and chance("sign") < 0.4
        if low is not None and (low >= 0 or not is_negative or high is not None):
            return fmpq((low if style is Style.EDGE or low >= 0 else 0) + step)
        if high is not None:
            return fmpq(high - step)
        return fmpq(-step if is_negative else step)

    def _real(self, bounds: Range, style: Style, chance: Callable[[str], float]) -> Scalar:
        low, high, share = bounds.low, bounds.high, chance("size")
        if style is Style.EDGE:
            ends = [low] * bounds.has_low + [high] * bounds.has_high
            others = [value for value in self.values.values() if type(value) is fmpq][-3:]
            pool = [*ends * 4, *_EDGES, *others, fmpq(1, 2), *self.constants[:2]]
            if pool := [value for value in pool if bounds.admits(value)]:
                return _pick(pool, share)
        if low is not None and high is not None:
            if not style.is_generic:
                part = _pick(_SHARES, share)
            elif style is Style.WIDE:
                part = rounded(10 ** (-1 - 3 * share))
                part = 1 - part if chance("sign") < 0.5 else part
            else:
                part = rounded(0.04 + 0.92 * share)
            return _short(low + (high - low) * part, bounds)
        size = self._size(style, chance)
        is_negative = style not in (Style.PLAIN, Style.POSITIVE) and chance("sign") < 0.5
        free = -size if is_negative else size
        if (low is None and high is None) or (bounds.admits(free) and chance("end") < 0.5):
            return free
        return _short(high - size if low is None else low + size, bounds)

    def _size(self, style: Style, chance: Callable[[str], float]) -> fmpq:
        share = chance("size")
        if not style.is_generic:
            return _pick(_PLAIN, share)
        if style is Style.UNIT:
            return rounded(0.05 + 0.9 * share)
        if style is Style.WIDE:
            return rounded(10 ** (6 * share - 3))
        if style is Style.LARGE:
            near = abs(_pick((*self.constants, fmpq(3)), chance("near")))
            return near * rounded(0.7 * 12**share)
        return rounded(0.3 + 2.6 * share)


def _pick(options: Sequence[Scalar], share: float) -> Scalar:
    return options[int(share * len(options))]


def _far(low: int | None) -> int:
    return low if low is not None and low > _PRIMES[-3] else 0


def _least_whole(end: Scalar, closed: bool) -> int:
    whole = integer(end)
    return whole + (not closed) if whole is not None else math.ceil(float(arb(end)))


def _short(value: Scalar, bounds: Range) -> Scalar:
    """A rational near the value, since exact points give exact comparisons."""
    if type(value) is fmpq and value.height_bits() < 40:
        return value
    if abs(arb(value)) < 1e300 and bounds.admits(near := rounded(float(arb(value)), 5)):
        return near
    return exact(arb(value).mid())
